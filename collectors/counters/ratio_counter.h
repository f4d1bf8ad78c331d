#pragma once

#include "collectors/counters/followed_process.h"
#include "collectors/counters/open_group.h"
#include "collectors/recording/target.h"

namespace wideshot {

// The growth of one event over that of another, in each interval and for each process, or for the host.
class RatioCounter
{
public:
    [[nodiscard]] static const CounterInfo &instructionsPerCycle();
    // Instructions and cycles. They need no library to encode.
    [[nodiscard]] static std::array<CountedEvent, 2> eventsOfInstructionsPerCycle();

    // Opens them in `threads`, which are all of the target's. Where that fails, there is no series.
    RatioCounter(const CounterInfo &counter, std::array<CountedEvent, 2> events, const Target &target,
                 std::span<const CounterOwner> threads, bool waitsForExec, CounterLog &log);

    void sample(const TaskChanges &changes, bool isLast);
    // Before it is removed.
    void interrupt();

private:
    struct Part
    {
        Part(RatioCounter &counter, pid_t pid);

        OpenGroup group;
        SeriesSet series;
        std::array<std::uint64_t, 2> totals{};
        std::uint64_t time = clockTime(); // of those
        CounterValue ratio;
    };

    void open(pid_t pid, bool waitsForExec);
    void samplePart(Part &part, bool isLast) const;

    const CounterInfo &m_counter;
    std::array<CountedEvent, 2> m_events;
    CounterLog &m_log;
    std::map<pid_t, Part> m_parts;
};

} // namespace wideshot
