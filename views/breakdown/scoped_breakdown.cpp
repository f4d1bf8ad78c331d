#include "views/breakdown/scoped_breakdown.h"

#include "model/analysis/causes/replay.h"
#include "views/output/run_contents.h"

namespace wideshot {

ScopedBreakdown::ScopedBreakdown(std::shared_ptr<const Trace> trace, Scope scope)
    : m_trace(std::move(trace)), m_scope(std::move(scope))
{
}

const std::shared_ptr<const Breakdown> &ScopedBreakdown::breakdown(const std::stop_token &stop) const
{
    return m_memo.get<std::shared_ptr<const Breakdown>>(stop, [&] { return breakdownOf(m_trace, m_scope, stop); });
}

std::optional<Time> ScopedBreakdown::findIdealTime(const std::stop_token &stop) const
{
    if (!hasWholeTrace(*m_trace))
        return std::nullopt;
    return m_memo.get<std::optional<Time>>(stop, [&] { return idealTime(*m_trace, m_scope, stop); });
}

const Breakdown *ScopedBreakdown::finishedBreakdown() const
{
    const auto *made = m_memo.find<std::shared_ptr<const Breakdown>>();
    return made != nullptr ? made->get() : nullptr;
}

bool ScopedBreakdown::isIdealTimePending() const
{
    return hasWholeTrace(*m_trace) && m_memo.find<std::optional<Time>>() == nullptr;
}

std::optional<Time> ScopedBreakdown::idealTimeOf(IntervalId interval) const
{
    const auto *found = m_memo.find<std::optional<Time>>();
    return found != nullptr && interval == 0 ? *found : std::nullopt;
}

const Interval *ChosenInterval::interval() const
{
    const Breakdown *breakdown = source ? source->finishedBreakdown() : nullptr;
    return breakdown != nullptr && id < breakdown->intervals().size() ? &breakdown->intervals()[id] : nullptr;
}

} // namespace wideshot
