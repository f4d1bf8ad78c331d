#include "model/analysis/collectives/collective_list.h"
#include "model/analysis/diagnosis/rules.h"
#include "model/text.h"

#include <fmt/format.h>

// The straggler among lanes that hold only the work of GPUs, where no thread stands for a rank.
namespace wideshot {

namespace {

constexpr std::size_t leastLateCollectives = 3;
constexpr double leastShareOfWaiting = 0.8;
constexpr std::size_t mostDevicesCompared = 9;

// Of the collectives in which a process came last.
struct Lateness
{
    std::size_t count = 0;
    Time wait = 0;
    CollectiveFigures worst;
};

using KernelTimes = std::map<NameId, Time>;

KernelTimes computationOf(const Investigation &run, ProcessId process)
{
    KernelTimes times;
    for (const LaneId lane : run.trace.processes[process].lanes()) {
        if (run.roles.lanes[lane] != LaneRole::Stream)
            continue;
        for (const auto &[path, totals] : profileOfLane(run.trace, lane, run.scope.range)) {
            if (run.isProductive(path) && run.roles.paths[path].isDeviceWork) {
                Time &sum = times[run.trace.paths[path].name];
                sum = saturatingAdd(sum, totals.exclusive);
            }
        }
    }
    return times;
}

// Names the kernel that takes longer there than elsewhere, if that is enough to explain the waiting.
std::string causeOnDevice(const Investigation &run, ProcessId late, Finding &finding)
{
    std::vector<ProcessId> others;
    for (const LaneId lane : run.scope.lanes) {
        const ProcessId process = run.trace.lanes[lane].process;
        if (run.roles.lanes[lane] == LaneRole::Stream && process != late &&
            (others.empty() || others.back() != process))
            others.push_back(process);
    }
    std::vector<KernelTimes> peers;
    for (std::size_t index = 0; index < others.size(); index += (others.size() / mostDevicesCompared) + 1)
        peers.push_back(computationOf(run, others[index]));
    std::tuple<Time, Time, NameId> largest;
    for (const auto &[name, own] : peers.empty() ? KernelTimes() : computationOf(run, late)) {
        std::vector<Time> times;
        times.reserve(peers.size());
        for (KernelTimes &peer : peers)
            times.push_back(peer[name]);
        largest = std::max(largest, {own - medianOf(std::move(times)), own, name});
    }
    const auto [excess, own, name] = largest;
    if (scaledTime(excess, static_cast<double>(others.size())) <= finding.cost / 2)
        return "No one kernel explains that, so the cause may lie on its host.";
    finding.name = run.nameOf(name);
    return fmt::format("Its GPU spends {} in {}, where the others spend {}.", formatDuration(own), run.phraseOf(name),
                       formatDuration(own - excess));
}

} // namespace

void findLateDevice(Investigation &run)
{
    const Time exposed = run.deviceTime(DeviceTime::Waiting).value_or(0);
    if (exposed == 0 || hasClockViolations(run.trace))
        return;
    const CollectiveList list(run.trace, run.scope, nullptr, run.stop);
    std::map<ProcessId, Lateness> byProcess;
    Time all = 0;
    for (std::size_t position = 0; position < list.size(); ++position) {
        const CollectiveFigures figures = list[position];
        if (!figures.lastLane || figures.wait.value_or(0) == 0)
            continue;
        Lateness &late = byProcess[run.trace.lanes[*figures.lastLane].process];
        late = {late.count + 1, saturatingAdd(late.wait, *figures.wait),
                figures.wait > late.worst.wait ? figures : late.worst};
        all = saturatingAdd(all, *figures.wait);
    }
    if (byProcess.empty())
        return;
    const auto &[process, late] =
        *std::ranges::max_element(byProcess, {}, [](const auto &each) { return each.second.wait; });
    // A wait costs nothing while its GPU computes.
    Finding finding{.lane = late.worst.lastLane, .cost = scaledTime(std::min(exposed, all), ratioOf(late.wait, all))};
    finding.share = divisionOf(run.breakdown->intervals()[run.devices.value_or(0)]).share(finding.cost);
    // One long wait, as for a rank that starts late, makes no straggler.
    const Time worstWait = late.worst.wait.value_or(0);
    if (late.count < leastLateCollectives || ratioOf(late.wait, all) < leastShareOfWaiting ||
        worstWait > late.wait / 2 || finding.share < leastDelayShare)
        return;
    finding.worst = TimeRange{late.worst.collective->firstBegin, late.worst.collective->lastBegin};
    const std::string cause = causeOnDevice(run, process, finding);
    finding.text =
        fmt::format("The straggler is {}: it comes last in {} of {}, which holds up the others for {} in "
                    "all. {}",
                    quotable(run.trace.processes[process].name), formatCount(static_cast<std::int64_t>(late.count)),
                    formatCountOf(list.size(), "collective"), formatDuration(finding.cost), cause);
    run.report(std::move(finding));
}

} // namespace wideshot
