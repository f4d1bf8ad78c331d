#pragma once

#include "model/build/stack_writer.h"

#include <vector>

namespace wideshot {

// Takes whole states in any order, and nests them on as few stacks as trying each in turn gives.
class SpanNester
{
public:
    // With `nestsByOrder`, enters and leaves come in the order of their times, and that order settles what equal
    // times cannot: whether an empty state lies before, in or after its neighbour.
    // Room for `mostStates` spares a long lane the copies of growing.
    void start(bool nestsByOrder, std::size_t mostStates);

    // Gives a handle for the functions below.
    std::size_t enter(Time time, NameId name, ArgumentsId arguments)
    {
        const Time begin = keyOf(time);
        m_spans.push_back({begin, begin, arguments, name});
        return m_spans.size() - 1;
    }
    // False if that is before its begin, which leaves it empty.
    bool close(std::size_t handle, Time time)
    {
        Span &span = m_spans[handle];
        const Time end = keyOf(time);
        span.end = std::max(span.begin, end);
        return end >= span.begin;
    }
    [[nodiscard]] NameId nameOf(std::size_t handle) const { return m_spans[handle].name; }
    void annotate(std::size_t handle, ArgumentsId arguments);
    void markRepaired(std::size_t handle) { annotate(handle, noArguments); }

    void finish(StackWriter &writer, std::vector<SealedStack> &stacks, LaneId lane);

private:
    struct Span
    {
        Time begin = 0; // keys: times, or else places in m_times
        Time end = 0;
        ArgumentsId arguments = noArguments;
        NameId name = 0;
        std::uint32_t lastNote = 0; // a place + 1, or 0
    };
    // Further arguments or, with none, the fact of a repair.
    struct Note
    {
        ArgumentsId arguments = noArguments;
        std::uint32_t previous = 0;
    };

    Time keyOf(Time time)
    {
        if (!m_nestsByOrder)
            return time;
        m_times.push_back(time);
        return std::ssize(m_times) - 1;
    }
    [[nodiscard]] Time timeOf(Time key) const { return m_nestsByOrder ? m_times[static_cast<std::size_t>(key)] : key; }

    // Writes those that nest, and gives the rest.
    std::vector<Span> write(const std::vector<Span> &spans, StackWriter &writer) const;
    void writeNotes(const Span &span, std::size_t enter, StackWriter &writer) const;
    [[nodiscard]] static std::vector<std::vector<Span>> spreadOverStacks(const std::vector<Span> &spans);

    bool m_nestsByOrder = false;
    std::vector<Span> m_spans;
    std::vector<Time> m_times;
    std::vector<Note> m_notes;
};

} // namespace wideshot
