#pragma once

#include "collectors/counters/event_series.h"
#include "collectors/counters/followed_process.h"
#include "collectors/counters/thread_ends.h"
#include "collectors/recording/target.h"

namespace wideshot {

// One event or group of -e, with a series for each process or for each thread.
//
// A task can be given events of its own only once a sample has found it. So by process, an inherited event counts
// everything, and the target's series is what the others leave of that. By thread, ThreadEnds completes each series.
class EventCounters
{
public:
    struct Request
    {
        std::vector<CountedEvent> events;
        bool isByThread = false;
    };

    // Opens them in `threads`, which are all of the target's. Throws RecordError.
    EventCounters(Request request, const Target &target, std::span<const CounterOwner> threads, bool waitsForExec,
                  CounterLog &log);

    void sample(const TaskChanges &changes, bool isLast);
    // Before it is removed, so that a later one of its name starts anew after a gap.
    void interrupt();
    // Tells what was not counted.
    void writeNotices() const;

    // Those that have not been dropped.
    [[nodiscard]] std::vector<std::string> names() const;
    void drop(const std::string &name) { m_selection.choose(name, false); }

private:
    struct Part
    {
        Part(EventCounters &counters, CounterOwner owner, std::uint64_t since);

        OpenGroup group;
        EventSeries series;
        std::vector<std::uint64_t> endCounts;
        std::size_t endsTold = 0;
        bool hasEnded = false;
    };

    void openWhole(std::span<const CounterOwner> threads, bool waitsForExec);
    int openPart(CounterOwner owner, bool waitsForExec);
    void check(int error, perf::Place place) const;
    void drainEnds(std::uint64_t before);
    void samplePart(Part &part, std::uint64_t time, bool isLast);
    void note(OpenGroup::Progress progress);

    Request m_request;
    Target m_target;
    CounterLog &m_log;
    std::vector<CounterInfo> m_counters;
    CounterSelection m_selection;

    std::optional<Part> m_whole;
    std::map<CounterOwner, Part> m_parts;
    std::vector<std::uint64_t> m_totalsOfEnded;
    std::vector<ThreadEnds> m_ends; // one for each event

    std::uint64_t m_sampledAt = 0;
    std::uint64_t m_missedThreads = 0;
    bool m_hasCounted = false;
    bool m_wasStarved = false;
};

} // namespace wideshot
