#include "model/build/span_nester.h"

#include "model/build/sorting.h"

#include <bit>
#include <queue>

namespace wideshot {

namespace {

constexpr Time never = std::numeric_limits<Time>::max();

// Where each stack's innermost open state ends, so as to find the first with room in O(log n): with n states that
// all overlap, trying them in turn would be quadratic.
class Ceilings
{
public:
    explicit Ceilings(std::size_t stacks) : m_leaves(std::bit_ceil(stacks)), m_latest(2 * m_leaves, never) {}

    void set(std::size_t stack, Time end)
    {
        std::size_t node = m_leaves + stack;
        m_latest[node] = end;
        while ((node /= 2) > 0)
            m_latest[node] = std::max(m_latest[2 * node], m_latest[2 * node + 1]);
    }

    [[nodiscard]] std::size_t firstWithRoom(Time end) const
    {
        std::size_t node = 1;
        while (node < m_leaves)
            node = m_latest[2 * node] >= end ? 2 * node : 2 * node + 1;
        return node - m_leaves;
    }

private:
    std::size_t m_leaves;
    std::vector<Time> m_latest;
};

} // namespace

void SpanNester::start(bool nestsByOrder, std::size_t mostStates)
{
    m_nestsByOrder = nestsByOrder;
    m_spans.clear();
    m_spans.reserve(mostStates);
    m_times.clear();
    m_notes.clear();
}

void SpanNester::annotate(std::size_t handle, ArgumentsId arguments)
{
    m_notes.push_back({arguments, m_spans[handle].lastNote});
    m_spans[handle].lastNote = static_cast<std::uint32_t>(m_notes.size());
}

void SpanNester::writeNotes(const Span &span, std::size_t enter, StackWriter &writer) const
{
    std::vector<ArgumentsId> latestFirst;
    for (std::uint32_t note = span.lastNote; note != 0; note = m_notes[note - 1].previous)
        latestFirst.push_back(m_notes[note - 1].arguments);
    if (std::erase(latestFirst, noArguments) > 0)
        writer.markRepaired(enter);
    for (; !latestFirst.empty(); latestFirst.pop_back())
        writer.annotate(enter, latestFirst.back());
}

std::vector<SpanNester::Span> SpanNester::write(const std::vector<Span> &spans, StackWriter &writer) const
{
    std::vector<Span> overlapping;
    std::vector<Time> ends{never};
    const auto leaveUntil = [&](Time key) {
        for (; ends.back() <= key; ends.pop_back())
            writer.leave(timeOf(ends.back()));
    };
    for (const Span &span : spans) {
        leaveUntil(span.begin);
        // One that is left after its parent but at the same time, as at the end of a cut file, still lies within it.
        if (ends.back() < span.end && timeOf(ends.back()) < timeOf(span.end)) [[unlikely]] {
            overlapping.push_back(span);
            continue;
        }
        const std::size_t enter = writer.enter(timeOf(span.begin), span.name, span.arguments);
        ends.push_back(std::min(span.end, ends.back()));
        if (span.lastNote != 0)
            writeNotes(span, enter, writer);
    }
    leaveUntil(never - 1);
    return overlapping;
}

std::vector<std::vector<SpanNester::Span>> SpanNester::spreadOverStacks(const std::vector<Span> &spans)
{
    std::vector<std::vector<Span>> stacks;
    std::vector<std::vector<Time>> openEnds;
    Ceilings ceilings(spans.size());
    using Ending = std::pair<Time, std::size_t>;
    std::priority_queue<Ending, std::vector<Ending>, std::greater<>> endings;
    for (const Span &span : spans) {
        for (; !endings.empty() && endings.top().first <= span.begin; endings.pop()) {
            const std::size_t stack = endings.top().second;
            openEnds[stack].pop_back();
            ceilings.set(stack, openEnds[stack].back());
        }
        const std::size_t stack = ceilings.firstWithRoom(span.end);
        if (stack == stacks.size()) {
            stacks.emplace_back();
            openEnds.push_back({never});
        }
        stacks[stack].push_back(span);
        openEnds[stack].push_back(span.end);
        ceilings.set(stack, span.end);
        endings.emplace(span.end, stack);
    }
    return stacks;
}

void SpanNester::finish(StackWriter &writer, std::vector<SealedStack> &stacks, LaneId lane)
{
    if (!m_nestsByOrder)
        sortStably(m_spans, [](const Span &span) { return std::pair(span.begin, -span.end); });
    const std::vector<Span> overlapping = write(m_spans, writer);
    writer.sealInto(stacks, lane);
    if (overlapping.empty())
        return;
    for (const std::vector<Span> &spans : spreadOverStacks(overlapping)) {
        write(spans, writer);
        writer.sealInto(stacks, lane);
    }
}

} // namespace wideshot
