#include "model/analysis/diagnosis/verdict_words.h"
#include "model/analysis/recorded_kernel.h"
#include "model/text.h"
#include "model/thread_lanes.h"

#include <fmt/format.h>

#include <numeric>

// What the Kernel lanes add to a verdict. The division cannot show it: a thread that sleeps, is preempted or is in a
// system call seems to go on with its function.
namespace wideshot {

namespace {

constexpr auto sleepPart = static_cast<std::size_t>(KernelGroup::Scheduler);

using TimesByName = std::map<NameId, Time>;

struct KernelRoutineTimes
{
    TimesByName working;
    TimesByName sleeping; // by the routine that the sleep lies in
};

KernelRoutineTimes timesOfRoutines(const Trace &trace, const Scope &scope)
{
    Scope ofKernel{scope.range};
    for (const LaneId thread : threadsOf(trace, scope.lanes)) {
        if (const std::optional<LaneId> lane = companionOf(trace, thread, LaneKind::Kernel))
            ofKernel.lanes.push_back(*lane);
    }
    KernelRoutineTimes times;
    for (const auto &[path, totals] : profileByPath(trace, ofKernel)) {
        const std::optional<std::size_t> part = kernelPartOf(trace.nameOfPath(path));
        const PathId routine = part == sleepPart ? trace.paths[path].parent : path;
        if (part && part != preemptedPart && routine != rootPath) {
            Time &sum = (part == sleepPart ? times.sleeping : times.working)[trace.paths[routine].name];
            sum = saturatingAdd(sum, totals.exclusive);
        }
    }
    return times;
}

// ", mostly in sys_write", if one routine has most of the time.
std::string mainRoutine(const Trace &trace, const TimesByName &times, Time all)
{
    const auto most = std::ranges::max_element(times, {}, &TimesByName::value_type::second);
    return most == times.end() || most->second <= all / 2 ? ""
                                                          : ", mostly in " + quotable(trace.names[most->first].text);
}

} // namespace

std::string preemptionRemark(const Investigation &run)
{
    Time preempted = 0;
    for (const LaneId thread : run.threads) {
        if (!holdsStates(run.trace, thread))
            continue;
        const Column &times = run.trace.stacks[run.trace.lanes[thread].firstStack].times;
        const TimeRange life = clippedTo({times.front(), times.back()}, run.scope.range);
        preempted = saturatingAdd(preempted, timesOfParts(run.trace, {life, {thread}})[preemptedPart]);
    }
    if (preempted == 0 || run.division.share(preempted) < leastMentionedShare)
        return {};
    return fmt::format(" Preemption by other work on the same CPUs takes {} ({}), which is counted as part of whatever "
                       "it interrupts.",
                       formatDuration(preempted), percentOf(run.division, preempted));
}

std::string kernelRemark(const Investigation &run)
{
    const Trace &trace = run.trace;
    const Scope scope{run.scope.range, run.threads.empty() ? run.scope.lanes : run.threads};
    const Time watched = trace.kernelCoverage.groups.empty() ? 0 : watchedTime(trace, scope);
    if (watched == 0)
        return {};
    const auto amount = [&](Time time) {
        return fmt::format("{} ({})", formatDuration(time), formatShare(ratioOf(time, watched)));
    };
    const KernelRoutineTimes routines = timesOfRoutines(trace, scope);
    std::array times = timesOfParts(trace, scope);
    const Time asleep = std::exchange(times[sleepPart], 0);
    const Time preempted = std::exchange(times[preemptedPart], 0);
    const Time working = std::reduce(times.begin(), times.end(), Time{0}, saturatingAdd);

    std::string remark;
    if (ratioOf(asleep, watched) >= leastMentionedShare) {
        remark += fmt::format(" {} asleep or blocked for {}{}{}.",
                              threadsOf(trace, scope.lanes).size() == 1 ? "The thread is" : "The threads are",
                              amount(asleep), mainRoutine(trace, routines.sleeping, asleep),
                              run.threads.empty() ? "" : "; the efficiency does not count that as lost");
    }
    if (ratioOf(preempted, watched) >= leastMentionedShare)
        remark += fmt::format(" Preemption by other work on the same CPUs takes {}.", amount(preempted));
    if (std::ranges::count(unrecordedGroups(trace), KernelGroup::Syscall) > 0)
        return remark + " The time of system calls is unknown: 'sudo wideshot record --kernel' records it.";
    return remark +
           fmt::format(" The kernel works for {}{}.", amount(working), mainRoutine(trace, routines.working, working));
}

} // namespace wideshot
