#pragma once

#include "collectors/counters/counter_log.h"
#include "collectors/counters/open_group.h"

namespace wideshot {

// The totals of a group of events for one owner. They start at 0, and have a gap wherever the group was starved.
class EventSeries
{
public:
    // With `needsProof`, nothing is written until the group has been seen to count.
    EventSeries(CounterLog &log, CounterOwner owner, std::span<const CounterInfo> counters,
                const CounterSelection &selection, std::uint64_t since, bool needsProof);

    // A total never falls: it keeps its value until `totals` have passed it.
    void write(std::uint64_t time, OpenGroup::Progress progress, std::span<const std::uint64_t> totals);
    void flush() { m_series.flush(); }
    void interrupt() { m_series.interrupt(m_time); }

private:
    SeriesSet m_series;
    std::vector<CounterValue> m_totals;
    std::uint64_t m_time; // of those
    bool m_needsProof;
    bool m_areWritten = false;
};

} // namespace wideshot
