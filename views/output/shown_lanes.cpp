#include "views/output/shown_lanes.h"

#include "model/analysis/recorded_kernel.h"
#include "model/thread_lanes.h"

#include <map>
#include <numeric>

namespace wideshot {
namespace {

// As the threads of a launcher and of libraries do, beside a program that has states.
bool onlySleeps(const Trace &trace, LaneId lane)
{
    constexpr Time mostAwake = 10; // one part in so many
    const std::optional<LaneId> kernel = companionOf(trace, lane, LaneKind::Kernel);
    if (trace.lanes[lane].thread || holdsStates(trace, lane) || !kernel || !holdsStates(trace, *kernel) ||
        !trace.lanes[lane].instants.times.isEmpty())
        return false;
    const Column &times = trace.stacks[trace.lanes[*kernel].firstStack].times;
    const Time life = times.back() - times.front();
    const Time asleep = timesOfParts(trace, {trace.range(), {lane}})[static_cast<std::size_t>(KernelGroup::Scheduler)];
    return life - asleep < life / mostAwake;
}

} // namespace

std::vector<LaneId> lanesByHost(const Trace &trace)
{
    std::map<std::string_view, LaneId> firstOfHost;
    std::vector<LaneId> keys;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        const std::string &host = trace.processes[trace.lanes[lane].process].host;
        keys.push_back(host.empty() ? lane : firstOfHost.try_emplace(host, lane).first->second);
    }
    std::vector<LaneId> order(trace.lanes.size());
    std::iota(order.begin(), order.end(), LaneId{0});
    std::ranges::stable_sort(order, {}, [&](LaneId lane) { return keys[lane]; });
    return order;
}

std::set<LaneId> lanesToHide(const Trace &trace)
{
    const bool hidesSleepers = hasOwnStates(trace);
    std::set<LaneId> lanes;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        if (trace.lanes[lane].kind == LaneKind::Overview || (hidesSleepers && onlySleeps(trace, lane)))
            lanes.insert(lane);
    }
    const auto isWork = [&](const Stack &stack) { return stack.height > 0 && !lanes.contains(stack.lane); };
    return std::ranges::any_of(trace.stacks, isWork) ? lanes : std::set<LaneId>{};
}

std::optional<Pattern> lanePattern(std::string_view expression)
try {
    return expression.empty() ? std::nullopt : std::optional(Pattern(expression));
} catch (const PatternError &) {
    return std::nullopt;
}

bool lanePasses(const Trace &trace, const std::optional<Pattern> &pattern, LaneId lane)
{
    if (!pattern || pattern->matches(trace.lanes[threadOf(trace, lane)].label))
        return true;
    const std::string &host = trace.processes[trace.lanes[lane].process].host;
    return !host.empty() && pattern->matches(host);
}

std::vector<LaneId> shownAmong(const Trace &trace, std::vector<LaneId> lanes, const std::set<LaneId> &hidden,
                               std::string_view filter)
{
    const std::optional<Pattern> pattern = lanePattern(filter);
    const auto isHidden = [&](LaneId lane) { return hidden.contains(lane); };
    // Sampled and Kernel lanes go where their threads do.
    std::erase_if(lanes, [&](LaneId lane) {
        return trace.lanes[lane].thread || isHidden(lane) || !lanePasses(trace, pattern, lane);
    });
    lanes = withCompanions(trace, lanes);
    std::erase_if(lanes, isHidden);
    return lanes;
}

} // namespace wideshot
