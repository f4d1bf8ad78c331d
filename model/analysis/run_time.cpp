#include "model/analysis/run_time.h"

#include "model/analysis/breakdown/breakdown.h"
#include "model/stored_profile.h"
#include "model/trace.h"

namespace wideshot {
namespace {

std::optional<Time> runTimeOf(const Breakdown &breakdown, const std::vector<LaneId> &lanes, bool areAll)
{
    if (breakdown.intervals().empty())
        return std::nullopt;
    if (areAll)
        return breakdown.intervals().front().figures[Characteristic::Execution];
    std::optional<Time> longest;
    for (const Member &member : breakdown.members(0, {})) {
        const std::optional<LaneId> lane = breakdown.processors()[member.processor].lane;
        if (lane && std::ranges::binary_search(lanes, *lane))
            longest = std::max(longest, member.figures[Characteristic::Execution]);
    }
    return longest;
}

std::optional<Time> runTimeOf(const StoredLane &lane)
{
    std::optional<Time> sum;
    for (const NodeAmounts &node : std::span(lane.amounts).first(lane.calls.size())) {
        if (node.exclusive != unknownAmount)
            sum = saturatingAdd(sum.value_or(0), node.exclusive);
    }
    return sum;
}

} // namespace

std::optional<Time> storedRunTime(const Trace &trace, const std::vector<LaneId> &lanes)
{
    if (trace.storedBreakdown)
        return runTimeOf(*trace.storedBreakdown, lanes, lanes.size() == trace.lanes.size());
    if (!trace.storedProfile || !hasTimes(trace))
        return std::nullopt;
    std::optional<Time> longest;
    for (const LaneId lane : lanes)
        longest = std::max(longest, runTimeOf(trace.storedProfile->lanes[lane]));
    return longest;
}

} // namespace wideshot
