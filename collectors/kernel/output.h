#pragma once

#include "collectors/recording/record_writer.h"

#include <sys/types.h>

#include <limits>
#include <string>
#include <unordered_map>
#include <vector>

namespace wideshot::tracing {

// The names of a Kernel file, each defined when it is first used.
class Names
{
public:
    explicit Names(wsrec::RecordWriter &writer) : m_writer(writer) {}

    [[nodiscard]] std::uint32_t idOf(wsrec::NameKind kind, const std::string &text);
    // The same, of one that --probe asked for.
    std::uint32_t probed(wsrec::NameKind kind, const std::string &text);

private:
    wsrec::RecordWriter &m_writer;
    std::unordered_map<std::string, std::uint32_t> m_ids;
};

// The enters and leaves of one lane that are not yet written. Written lane by lane, they need few Lane records.
class Steps
{
public:
    // Counts all steps that the lane has had.
    using Index = std::uint64_t;
    static constexpr Index none = std::numeric_limits<Index>::max();

    struct Step
    {
        std::uint64_t time = 0;
        std::uint32_t name = 0;
        bool enters = false;
        bool leaves = false;
    };

    // A time before the last counts as the last.
    void enter(std::uint64_t time, std::uint32_t name) { add({time, name, true, false}); }
    void leave(std::uint64_t time) { add({time, 0, false, true}); }

    [[nodiscard]] Index last() const { return m_writtenCount + m_steps.size() - 1; }
    [[nodiscard]] bool isEmpty() const { return m_steps.empty(); }
    [[nodiscard]] Step &operator[](Index index) { return m_steps[index - m_writtenCount]; }

    // Those before `end`.
    void write(wsrec::RecordWriter &writer, pid_t pid, pid_t tid, wsrec::LaneRole role, Index end = none);

private:
    void add(Step step)
    {
        step.time = m_time = step.time > m_time ? step.time : m_time;
        m_steps.push_back(step);
    }

    std::vector<Step> m_steps;
    Index m_writtenCount = 0;
    std::uint64_t m_time = 0;
};

} // namespace wideshot::tracing
