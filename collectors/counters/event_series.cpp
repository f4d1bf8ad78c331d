#include "collectors/counters/event_series.h"

namespace wideshot {

EventSeries::EventSeries(CounterLog &log, CounterOwner owner, std::span<const CounterInfo> counters,
                         const CounterSelection &selection, std::uint64_t since, bool needsProof)
    : m_series(log, owner, counters, &selection), m_totals(counters.size(), 0), m_time(since), m_needsProof(needsProof)
{
}

void EventSeries::write(std::uint64_t time, OpenGroup::Progress progress, std::span<const std::uint64_t> totals)
{
    using Progress = OpenGroup::Progress;
    if (progress == Progress::Unread)
        return;
    const bool isKnown = progress == Progress::Counted || (progress == Progress::Idle && !m_needsProof);
    if (!isKnown)
        m_series.interrupt(time);
    else if (!m_areWritten && m_time < time)
        m_series.write(m_time, m_totals);
    for (std::size_t index = 0; index < totals.size(); ++index)
        m_totals[index] = std::max(*m_totals[index], totals[index]);
    if (isKnown)
        m_series.write(time, m_totals);
    m_time = time;
    m_areWritten = isKnown;
    m_needsProof = m_needsProof && !isKnown;
}

} // namespace wideshot
