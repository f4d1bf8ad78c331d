#include "model/analysis/kernel_search.h"

#include "model/analysis/charts/instance_scanner.h"
#include "model/analysis/recorded_kernel.h"
#include "model/analysis/stateless_threads.h"
#include "model/progress.h"
#include "model/thread_lanes.h"

namespace wideshot {
namespace {

enum class SubjectFit : std::uint8_t { None, InCallee, InItself };

// By call path.
std::vector<SubjectFit> fitsOfPaths(const Trace &trace, const KernelSubject &subject)
{
    const bool takesAny = !subject.function && !subject.isOutside;
    std::vector<SubjectFit> fits(trace.paths.size(), takesAny ? SubjectFit::InItself : SubjectFit::None);
    for (PathId id = rootPath + 1; subject.function && id < fits.size(); ++id) {
        const Path &path = trace.paths[id];
        fits[id] =
            path.name == subject.function ? SubjectFit::InItself : std::min(fits[path.parent], SubjectFit::InCallee);
    }
    if (subject.isOutside)
        fits[rootPath] = SubjectFit::InItself;
    return fits;
}

} // namespace

std::optional<State> longestKernelState(const Trace &trace, const Scope &scope, UserFunctions functions,
                                        const KernelSubject &subject, const std::stop_token &stop)
{
    NameSet names;
    for (const Name &name : trace.names)
        names.push_back((subject.group.empty() || name.group == subject.group) &&
                        (subject.routine.empty() || name.text == subject.routine));
    const std::vector<SubjectFit> fits = fitsOfPaths(trace, subject);
    const std::vector<LaneId> stateless = statelessThreadsAmong(trace, scope.lanes);
    InstanceScanner scanner(trace, names);
    std::optional<State> found;
    std::pair best{SubjectFit::None, maxTime};
    for (const LaneId thread : threadsOf(trace, scope.lanes)) {
        throwIfStopped(stop);
        const std::optional<LaneId> lane = companionOf(trace, thread, LaneKind::Kernel);
        if (!lane || !holdsStates(trace, *lane) || (subject.isOutside && std::ranges::binary_search(stateless, thread)))
            continue;
        const StackId kernel = trace.lanes[*lane].firstStack;
        const LaneId userLane = laneOfFunctions(trace, thread, functions);
        const Stack *user = holdsStates(trace, userLane) ? &trace.stacks[trace.lanes[userLane].firstStack] : nullptr;
        scanner.forEach(kernel, scope.range, [&](std::size_t enter, Time duration) {
            if (std::pair(SubjectFit::InItself, duration) <= best)
                return;
            const Time begin = trace.stacks[kernel].times[enter];
            const SubjectFit fit = fits[user ? openPath(trace, *user, user->times.lowerBound(begin + 1)) : rootPath];
            if (std::pair(fit, duration) > best) {
                best = {fit, duration};
                found = stateOfEvent(trace, kernel, enter);
            }
        });
    }
    return found;
}

} // namespace wideshot
