#include "model/analysis/diagnosis/delays.h"

#include "model/analysis/causes/busy_time.h"
#include "model/analysis/diagnosis/rules.h"
#include "model/analysis/diagnosis/workload.h"

#include <absl/container/flat_hash_map.h>

namespace wideshot {

namespace {

// With more of the waits ending before their cause begins, no wait is believed.
constexpr double mostUnsoundShare = 0.25;

// Of the lost time that is not known to be a wait, the most that can be another rank's doing.
Time roomForSums(const Investigation &run)
{
    const Division &left = run.unexplained;
    Time room = left[TimePart::Idle];
    // Aligned clocks are only as good as the bounds that they rest on.
    if (!run.knowsAllWaits() || run.exceeds(run.untracedWaits, leastFindingShare) ||
        std::ranges::any_of(run.trace.processes, &Process::clockOffset)) {
        // A wait that goes back to a communication call may go on through an unknown wait in it.
        const Time waiting = std::max<Time>(0, left[TimePart::Waiting] - run.productiveDelay());
        return saturatingAdd(room, saturatingAdd(left[TimePart::Communication], waiting));
    }
    for (const auto &[name, time] : run.transfers)
        room = saturatingAdd(room, mayHideWaits(run, name) ? time : 0);
    return room;
}

std::vector<RankTime> productiveTimes(const Investigation &run)
{
    std::vector<RankTime> times;
    run.breakdown->forEachMember(run.program.value_or(0), run.stop, [&](const Member &member) {
        const std::optional<LaneId> lane = run.breakdown->processors()[member.processor].lane;
        if (lane && std::ranges::binary_search(run.ranks, *lane))
            times.push_back({*lane, member.figures[Characteristic::Productive].value_or(0)});
    });
    return times;
}

// A kernel's wait costs nothing while its GPU computes. The waits that were not counted are taken to be exposed.
double exposedShareOf(const Investigation &run, Time counted)
{
    Time ofStreams = 0;
    for (const WaitTotal &total : waitTotals(run.trace, run.scope, run.stop))
        ofStreams = saturatingAdd(ofStreams, run.roles.lanes[total.lane] == LaneRole::Stream ? total.time : 0);
    const Time hidden = ofStreams - run.deviceTime(DeviceTime::Waiting).value_or(0);
    return std::clamp(1 - ratioOf(hidden, counted), 0.0, 1.0);
}

} // namespace

void traceWaitsBack(Investigation &run, const std::function<bool(const Wait &)> &counts)
{
    if (run.division[TimePart::Waiting] == 0 && !run.roles.isOfPyTorch)
        return;
    DelayCosts costs = delayCosts(run.trace, scopeOfCauses(run.trace, run.scope), counts, run.stop);
    const double unsoundShare = ratioOf(costs.unexplained, saturatingAdd(costs.explained, costs.unexplained));
    if (unsoundShare > mostUnsoundShare && run.exceeds(costs.unexplained, leastFindingShare) &&
        hasClockViolations(run.trace))
        run.trustsClocks = false;
    if (!run.trustsClocks)
        return;
    run.untracedWaits = costs.unexplained;
    for (LaneId lane = 0; lane < costs.operations.size(); ++lane)
        run.lateCalls[run.roles.ownerOf(run.trace, lane)] += costs.operations[lane];
    run.delays = std::move(costs.costs);
    const double share = run.isJudgedByDevices ? exposedShareOf(run, costs.explained) : 1;
    for (Delay &delay : run.delays) {
        delay.lane = run.roles.ownerOf(run.trace, delay.lane);
        delay.cost = share < 1 ? scaledTime(delay.cost, share) : delay.cost;
    }
}

bool mayHideWaits(const Investigation &run, NameId name)
{
    if (!run.knowsAllWaits())
        return true;
    // Calls such as MPI_Finalize have no partners.
    const Role role = roleOf(run.trace.names[name]);
    return role.isMpi && !role.isInit && (role.kind == OperationKind::StartUp || role.kind == OperationKind::Other);
}

void addDelaysOfSums(Investigation &run)
{
    const Time room = roomForSums(run);
    // The ranks of PyTorch begin and end with their profilers, so their sums do not compare.
    if (!run.hasPeers || run.roles.isOfPyTorch || (run.isTraced && isCutShort(run.trace)) ||
        !run.exceeds(room, leastFindingShare))
        return;
    const std::vector<RankTime> times = productiveTimes(run);
    if (times.size() < 2)
        return;
    const RankTime busiest = std::ranges::max(times, {}, &RankTime::time);
    const std::vector<WorkExcess> excesses = Workload(run).excessesOf(busiest.lane);
    const Time allExcess = sumOfExcesses(excesses);
    // A rank that did far less has another role: that is not the busiest one's fault.
    Time cost = -run.productiveDelay();
    for (const RankTime &each : times)
        cost = saturatingAdd(cost, std::min(busiest.time - each.time, scaledTime(allExcess, 2)));
    for (const WorkExcess &excess : cost > 0 ? excesses : std::vector<WorkExcess>())
        run.delays.push_back({.lane = busiest.lane,
                              .path = excess.own.path,
                              .cost = scaledTime(std::min(cost, room), ratioOf(excess.amount(), allExcess))});
}

std::vector<DelaySum> sumDelaysBy(const Investigation &run, absl::FunctionRef<std::uint32_t(const Delay &)> keyOf)
{
    absl::flat_hash_map<std::uint32_t, Time> byKey;
    for (const Delay &delay : run.delays) {
        if (run.isProductive(delay.path)) {
            Time &sum = byKey[keyOf(delay)];
            sum = saturatingAdd(sum, delay.cost);
        }
    }
    std::vector<DelaySum> sums;
    sums.reserve(byKey.size());
    for (const auto &[id, cost] : byKey)
        sums.push_back({id, cost});
    std::ranges::sort(sums, {}, [](const DelaySum &sum) { return std::pair(-sum.cost, sum.key); });
    return sums;
}

const Delay *costliestDelay(const Investigation &run, absl::FunctionRef<bool(const Delay &)> isWanted)
{
    const Delay *costliest = nullptr;
    for (const Delay &delay : run.delays) {
        if (isWanted(delay) && (!costliest || delay.cost > costliest->cost))
            costliest = &delay;
    }
    return costliest;
}

Finding findingAbout(const Investigation &run, FindingKind kind, LaneId lane, WorkId work)
{
    Finding finding{kind, lane, run.nameOf(work)};
    if (run.trace.storedBreakdown)
        finding.interval = work;
    if (!run.isTraced)
        return finding;
    const Delay *delay = costliestDelay(run, [&](const Delay &each) {
        return each.lane == lane && run.workOf(each.path) == work && !each.worst.isEmpty();
    });
    const TimeRange stretch = delay ? delay->worst : run.scope.range;
    const std::optional<State> state = run.longestOf(work, {stretch, {lane}});
    finding.worst =
        state ? TimeRange{std::max(state->begin, stretch.begin), std::min(state->end, stretch.end)} : stretch;
    return finding;
}

} // namespace wideshot
