#include "app/commands/part.h"

#include "app/commands/option_values.h"
#include "app/commands/saved_view/view_input.h"
#include "app/commands/saved_view/view_part.h"
#include "model/analysis/steps/step_index.h"
#include "model/pattern.h"
#include "model/text.h"
#include "views/output/run_contents.h"
#include "views/output/shown_lanes.h"

#include <fmt/format.h>

namespace wideshot {
namespace {

constexpr std::size_t maxRangesNamed = 8;

// As --lanes takes them.
std::string ranksOf(const Trace &trace)
{
    std::vector<RankRange> ranges;
    for (const Process &process : trace.processes) {
        if (ranges.empty() || process.rank - 1 > ranges.back().last)
            ranges.push_back({process.rank, process.rank});
        ranges.back().last = process.rank;
    }
    const std::string named = ranksText(std::span(ranges).first(std::min(ranges.size(), maxRangesNamed)));
    return ranges.size() > maxRangesNamed ? named + ",…" : named;
}

void checkRanks(const Trace &trace, std::span<const RankRange> ranks)
{
    for (const RankRange &range : ranks) {
        const auto first = std::ranges::lower_bound(trace.processes, range.first, {}, &Process::rank);
        if (first == trace.processes.end() || first->rank > range.last) {
            throw UsageError(fmt::format("--lanes: the run has no rank {}{}. Its ranks are {}.",
                                         range.first == range.last ? "" : "in ", ranksText({&range, 1}),
                                         ranksOf(trace)));
        }
    }
}

// From when the first of the lanes begins the first of them, until the last has ended the last.
TimeRange rangeOfSteps(const Trace &trace, std::span<const LaneId> lanes, const PartRequest &request)
{
    const bool isNamed = request.namesSteps && !request.pattern.empty();
    const NameSet names = isNamed ? Pattern(request.pattern).matchingNames(trace) : NameSet();
    const std::shared_ptr<const StepIndex> index = stepIndexOfLanes(trace, lanes, isNamed ? &names : nullptr);
    if (index->steps.empty()) {
        throw UsageError(fmt::format("--steps: there are no steps. {}{}", index->lackText(trace),
                                     hasWholeTrace(trace) ? " Choose the time with --from and --to." : ""));
    }
    const StepNumbers wanted = *request.steps;
    for (const std::int64_t number : {wanted.first, wanted.last == StepNumbers().last ? wanted.first : wanted.last}) {
        const std::size_t place = placeOfStep(index->steps, number);
        if (place == index->steps.size() || index->steps[place].number != number) {
            throw UsageError(fmt::format("--steps: {} no step {}. The steps {} are {}.",
                                         request.ranks.empty() ? "the run has" : "these ranks have", number,
                                         index->pattern.phrase, index->numbersText()));
        }
    }
    TimeRange range{maxTime, 0};
    for (const RunStep &step : index->steps) {
        if (wanted.contains(step.number))
            range = {std::min(range.begin, step.range.begin), std::max(range.end, step.range.end)};
    }
    return {range.begin, std::max(range.end, range.begin + 1)};
}

// To what the window's panels cover with that view.
void narrowToView(Scope &scope, const Trace &trace, const PartRequest &request)
{
    const SavedPlace &place = request.view->place;
    const ViewPart part(place, trace, lanesToHide(trace));
    tellLacks(*request.view, trace, part.lacks);
    scope.range = part.area ? part.area->range : part.range.value_or(scope.range);
    if (request.ranks.empty() && (part.area || place.lanes.leavesSomeOut()))
        scope.lanes = part.area ? part.area->lanes : part.shown;
}

} // namespace

Scope scopeOf(const Trace &trace, const PartRequest &request)
{
    if (!hasTimeline(trace) && (request.from || request.to)) {
        throw UsageError("the run holds only sums, without a time axis, so --from and --to cannot cut it. "
                         "--lanes and --name can.");
    }
    if (request.from > trace.duration) {
        throw UsageError(fmt::format("--from is at {}, but the run lasts only {}.", formatDuration(*request.from),
                                     formatDuration(trace.duration)));
    }
    Scope scope{
        .range = {request.from.value_or(0), std::min(request.to.value_or(trace.range().end), trace.range().end)}};
    checkRanks(trace, request.ranks);
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        if (request.holdsRank(trace.rankOf(lane)))
            scope.lanes.push_back(lane);
    }
    if (request.steps)
        scope.range = rangeOfSteps(trace, scope.lanes, request);
    return scope;
}

Part::Part(std::shared_ptr<const Trace> trace, const PartRequest &request)
    : m_trace(std::move(trace)), m_request(request), m_scope(scopeOf(*m_trace, request))
{
    if (request.view)
        narrowToView(m_scope, *m_trace, request);
    if (!request.pattern.empty())
        m_names = Pattern(request.pattern).matchingNames(*m_trace);
}

bool Part::holdsProcess(const Process &process) const
{
    if (!m_request.ranks.empty() || m_scope.lanes.size() == m_trace->lanes.size())
        return m_request.holdsRank(process.rank);
    const auto lane = std::ranges::lower_bound(m_scope.lanes, process.firstLane);
    return lane != m_scope.lanes.end() && *lane < process.firstLane + process.laneCount;
}

std::vector<CounterId> Part::counters() const
{
    std::vector<CounterId> counters = countersOfLanes(*m_trace, m_scope.lanes);
    std::erase_if(counters, [&](CounterId id) {
        const std::optional<ProcessId> process = m_trace->counters[id].process;
        return process && !holdsProcess(m_trace->processes[*process]);
    });
    if (m_names) {
        const Pattern pattern(m_request.pattern);
        std::erase_if(counters, [&](CounterId id) { return !pattern.matches(m_trace->counters[id].name); });
    }
    return counters;
}

EventFilter Part::eventFilter() const
{
    const bool hasAllLanes = m_request.ranks.empty() && m_scope.lanes.size() == m_trace->lanes.size();
    return {.lanes = hasAllLanes ? std::nullopt : std::optional(m_scope.lanes), .pattern = m_request.pattern};
}

} // namespace wideshot
