#include "model/analysis/diagnosis/rules.h"
#include "model/text.h"

#include <fmt/format.h>

// Work that does not run in parallel.
namespace wideshot {

namespace {

struct SerialWork
{
    WorkId id = betweenStates;
    Time lost = 0;
};

// The insufficient parallelism of each piece of productive work itself, without what it calls; the most first.
std::vector<SerialWork> serialWorkOf(const Investigation &run)
{
    const std::vector<Interval> &intervals = run.breakdown->intervals();
    std::map<WorkId, Time> byWork;
    const auto add = [&](IntervalId id, Time time) {
        const PathId path = run.trace.storedBreakdown ? id : intervals[id].path.value_or(rootPath);
        if (time != 0 && run.isProductive(path)) {
            Time &sum = byWork[run.workOf(path)];
            sum = saturatingAdd(sum, time);
        }
    };
    for (IntervalId id = 0; id < intervals.size(); ++id) {
        const Time lost = divisionOf(intervals[id])[TimePart::Insufficient];
        add(id, lost);
        if (const std::optional<IntervalId> parent = intervals[id].parent)
            add(*parent, -lost);
    }
    std::vector<SerialWork> works;
    works.reserve(byWork.size());
    for (const auto &[id, lost] : byWork)
        works.push_back({id, lost});
    std::ranges::stable_sort(works, std::greater(), &SerialWork::lost);
    return works;
}

Finding describeSerialWork(const Investigation &run, const SerialWork &work)
{
    Finding finding{FindingKind::SerialRegion, std::nullopt, run.nameOf(work.id), work.lost};
    if (run.trace.storedBreakdown) {
        finding.interval = work.id;
        finding.text = fmt::format("The processors repeat each other's work in {}, instead of sharing it. That loses "
                                   "{} in all.",
                                   run.phraseOf(work.id), formatDuration(work.lost));
        return finding;
    }
    const auto workers =
        std::ranges::count_if(run.scope.lanes, [&](LaneId lane) { return run.roles.lanes[lane] == LaneRole::Worker; });
    finding.text =
        fmt::format("The work in {} runs on master threads alone, outside any parallel region, while {} for {} in all.",
                    run.phraseOf(work.id), workers == 1 ? "the worker stands by" : "the workers stand by",
                    formatDuration(work.lost));
    if (const std::optional<State> longest = run.longestOf(work.id, {run.scope.range, run.ranks})) {
        finding.lane = longest->lane;
        finding.worst = {longest->begin, longest->end};
    }
    return finding;
}

} // namespace

void findSerialRegions(Investigation &run)
{
    if (run.division[TimePart::Insufficient] == 0)
        return;
    const std::vector<SerialWork> works = serialWorkOf(run);
    for (const SerialWork &work : works | std::views::take(mostFindingsOfKind)) {
        if (run.division.share(work.lost) < leastFindingShare)
            return;
        run.takeUnexplained(work.lost, {TimePart::Insufficient});
        run.report(describeSerialWork(run, work));
    }
}

} // namespace wideshot
