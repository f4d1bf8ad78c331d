#include "views/common/copied_regions.h"

#include "model/progress.h"

namespace wideshot {

bool isCopiedRegion(const Trace &trace, StackId stack, PathId path)
{
    return trace.lanes[trace.stacks[stack].lane].kind == LaneKind::Stream &&
           trace.nameOfPath(path).group.ends_with("user_annotation");
}

bool hasCopiedRegions(const Trace &trace, StackId stack)
{
    return trace.lanes[trace.stacks[stack].lane].kind == LaneKind::Stream &&
           std::ranges::any_of(trace.stacks[stack].paths,
                               [&](PathId path) { return isCopiedRegion(trace, stack, path); });
}

std::vector<PathProfile> profileWithoutCopies(const Trace &trace, const Scope &scope, const std::stop_token &stop)
{
    std::vector<PathProfile> profile = profileByPath(trace, scope, stop);
    for (const LaneId lane : scope.lanes) {
        for (const StackId stack : trace.lanes[lane].stacks()) {
            if (!hasCopiedRegions(trace, stack))
                continue;
            throwIfStopped(stop);
            for (const auto &[path, totals] : profileOfStacks(trace, std::array{stack}, scope.range)) {
                const auto sum = std::ranges::lower_bound(profile, path, {}, &PathProfile::path);
                if (sum != profile.end() && sum->path == path && isCopiedRegion(trace, stack, path))
                    sum->totals.exclusive -= totals.exclusive;
            }
        }
    }
    return profile;
}

} // namespace wideshot
