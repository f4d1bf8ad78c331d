#include "views/breakdown/worst_instance.h"

#include "model/analysis/causes/waits.h"
#include "model/analysis/profile.h"

namespace wideshot {

std::optional<State> worstInstance(const ScopedBreakdown &source, const RowSubject &subject,
                                   const std::stop_token &stop)
{
    const Trace &trace = *source.trace();
    const Breakdown &breakdown = *source.breakdown(stop);
    std::optional<std::uint32_t> processor;
    if (subject.lane)
        processor =
            std::ranges::find(breakdown.processors(), subject.lane, &Processor::lane) - breakdown.processors().begin();
    const std::optional<Visit> visit = breakdown.worstVisit(subject.interval.value_or(0), processor, stop);
    if (!visit)
        return std::nullopt;
    if (!subject.name) {
        return longestState(trace, {visit->range, {visit->lane}},
                            [&](PathId path) { return trace.paths[path].length == 1; });
    }
    // By name, as a worker's call paths are not the interval's.
    std::optional<State> state = stateAround(trace, visit->lane, visit->range.begin + (visit->range.length() / 2));
    const auto isTheVisit = [&](const State &around) {
        return around.name == subject.name && around.begin <= visit->range.begin && around.end >= visit->range.end;
    };
    while (state && !isTheVisit(*state))
        state = parentState(trace, *state);
    return state;
}

std::optional<State> longestWaiter(const ScopedBreakdown &source, const RowSubject &subject,
                                   const std::stop_token &stop)
{
    const Trace &trace = *source.trace();
    const Scope scope = subject.lane ? Scope{source.scope().range, {*subject.lane}} : source.scope();
    const std::vector<WaitTotal> totals = waitTotals(trace, scope, stop);
    const auto worst =
        std::ranges::max_element(totals, {}, [](const WaitTotal &total) { return total.longest.length(); });
    if (worst == totals.end())
        return std::nullopt;
    return stateAt(trace, trace.lanes[worst->lane].firstStack, worst->longest.begin,
                   trace.paths[worst->path].length - 1);
}

} // namespace wideshot
