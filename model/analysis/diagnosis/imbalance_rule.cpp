#include "model/analysis/diagnosis/delays.h"
#include "model/analysis/diagnosis/rules.h"
#include "model/analysis/diagnosis/workload.h"
#include "model/text.h"

#include <fmt/format.h>

// Time lost because work is uneven, with no rank that is always to blame.
namespace wideshot {

namespace {

// Of the budget, for delays of which no function has enough for a finding of its own.
constexpr double leastScatteredShare = 0.1;

std::string describeImbalance(const Investigation &run, const Workload &workload, const Finding &finding, WorkId work)
{
    const LaneId lane = finding.lane.value_or(0);
    const std::string name = run.phraseOf(work);
    const std::string cost = fmt::format("That holds up the others for {} in all.", formatDuration(finding.cost));
    const bool isEarlier = finding.worst && finding.worst->end <= run.scope.range.begin;
    std::string plain = fmt::format("{} in {}, most of all on {}, makes calls late. {}",
                                    isEarlier ? "Earlier work" : "Work", name, run.labelOf(lane), cost);
    if (isEarlier || !std::ranges::binary_search(run.ranks, lane))
        return plain;
    const std::optional<WorkExcess> excess = workload.excessIn(work, lane);
    if (excess && excess->isOneCall() && canAccountFor(run, excess->amount(), finding.cost))
        return fmt::format("One call of {} on {} takes {}, far longer than the rest. {}", name, run.labelOf(lane),
                           formatDuration(excess->own.calls.max), cost);
    if (excess && std::ranges::binary_search(serviceWorkOf(run, lane), work))
        return fmt::format(
            "The others are served one after another by {}, which spends {} in {} between its many MPI calls. {}",
            run.labelOf(lane), formatDuration(excess->own.time), name, cost);
    std::vector<RankTime> times = workload.timesIn(work, run.ranks);
    const RankTime most = times.front();
    const std::int64_t runners = std::ranges::count_if(times, &RankTime::time);
    if (runners == 0)
        return plain;
    if (runners == 1)
        return fmt::format("Only {} runs {}, for {}. {}", run.labelOf(most.lane), name, formatDuration(most.time),
                           cost);
    if (scaledTime(most.time, static_cast<double>(std::ssize(times) - runners)) >= finding.cost / 2)
        return fmt::format("Only {} of the {} ranks run {}, for up to {} on {}. {}", formatCount(runners),
                           formatCount(std::ssize(times)), name, formatDuration(most.time), run.labelOf(most.lane),
                           cost);
    times.resize(static_cast<std::size_t>(runners));
    Time uneven = 0;
    for (const RankTime &each : times)
        uneven = saturatingAdd(uneven, most.time - each.time);
    if (uneven >= finding.cost / 2)
        return fmt::format("The work in {} is uneven, from {} on {} to {} on {}. That holds up the faster ranks for "
                           "{} in all.",
                           name, formatDuration(times.back().time), run.labelOf(times.back().lane),
                           formatDuration(most.time), run.labelOf(most.lane), formatDuration(finding.cost));
    return fmt::format(
        "The ranks take turns to be late in {}, and hold each other up for {} in all. Their totals there, "
        "from {} to {}, differ too little to explain that.",
        name, formatDuration(finding.cost), formatDuration(times.back().time), formatDuration(most.time));
}

Finding imbalanceIn(const Investigation &run, WorkId work)
{
    const Delay *costliest = costliestDelay(run, [&](const Delay &delay) { return run.workOf(delay.path) == work; });
    return findingAbout(run, FindingKind::Imbalance, costliest->lane, work);
}

// `byWork` is all that is left.
void reportScatteredDelays(Investigation &run, std::span<const DelaySum> byWork)
{
    const DelaySum worstLane = sumDelaysBy(run, std::mem_fn(&Delay::lane)).front();
    const bool isRest = std::ranges::count(run.findings, FindingKind::Imbalance, &Finding::kind) > 0;
    Finding finding = imbalanceIn(run, byWork.front().key);
    // One of PyTorch's many short calls would show nothing.
    if (run.roles.isOfPyTorch)
        finding.worst = costliestDelay(run, [&](const Delay &delay) { return run.isProductive(delay.path); })->worst;
    finding.cost = run.takeDelays([&](const Delay &delay) { return run.isProductive(delay.path); });
    finding.text = fmt::format(
        "The ranks hold each other up for {} in all through uneven work in {}{}. The costliest is {}, with {}.",
        formatDuration(finding.cost), formatCountOf(byWork.size(), "place"),
        isRest ? " that no other finding names" : "", run.phraseOf(byWork.front().key),
        formatDuration(byWork.front().cost));
    const double share = ratioOf(worstLane.cost, finding.cost);
    if (share > std::max(0.15, ratioOf(4, std::ssize(run.ranks))))
        finding.text += fmt::format(" Of all ranks, {} causes most: {}.", run.labelOf(worstLane.key),
                                    formatDuration(worstLane.cost));
    run.report(std::move(finding));
}

} // namespace

void findImbalances(Investigation &run)
{
    if (!run.hasPeers || !run.exceeds(run.productiveDelay(), leastDelayShare))
        return;
    const Workload workload(run);
    std::vector<DelaySum> byWork = sumDelaysBy(run, [&](const Delay &delay) { return run.workOf(delay.path); });
    std::size_t done = 0;
    for (; done < std::min(byWork.size(), mostFindingsOfKind) && run.exceeds(byWork[done].cost, leastDelayShare);
         ++done) {
        const WorkId work = byWork[done].key;
        Finding finding = imbalanceIn(run, work);
        finding.cost = run.takeDelays(
            [&](const Delay &delay) { return run.isProductive(delay.path) && run.workOf(delay.path) == work; });
        finding.text = describeImbalance(run, workload, finding, work);
        run.report(std::move(finding));
    }
    if (run.exceeds(run.productiveDelay(), leastScatteredShare))
        reportScatteredDelays(run, std::span(byWork).subspan(done));
}

} // namespace wideshot
