#include "views/timeline/lane_edits.h"

#include "model/thread_lanes.h"
#include "views/timeline/timeline_frame.h"

#include <algorithm>

namespace wideshot {
namespace {

constexpr std::size_t manyRanks = 8; // their pattern says more than the names of their lanes

template <typename Value>
void toggle(std::set<Value> &set, const Value &value)
{
    if (set.erase(value) == 0)
        set.insert(value);
}

} // namespace

LaneArrangement withRanksInSight(ViewState state, int height)
{
    const Trace &trace = *state.trace;
    const int room = height - TimelineFrame::rulerHeight;
    const bool hasRoom = LaneLayout::comfortableHeight(state) * 3 / 4 <= room;
    std::set<LaneId> &expanded = state.lanes.expanded;
    // The depths of a program with a thread or two are worth scrolling for.
    if (!hasRoom && (expanded.size() > 2 || (expanded.size() == 2 && trace.lanes[*expanded.begin()].process !=
                                                                         trace.lanes[*expanded.rbegin()].process)))
        expanded.clear();
    const bool keepsNames = static_cast<double>(threadsOf(trace, state.shownLanes()).size()) * thinnestNamedRow <= room;
    state.lanes.fitsAll = hasRoom || (expanded.empty() && (keepsNames || trace.processes.size() >= manyRanks));
    return std::move(state.lanes);
}

LaneArrangement withRowToggled(const ViewState &state, const Row &row)
{
    LaneArrangement lanes = state.lanes;
    const LaneId first = row.lanes.front();
    const ProcessId process = state.trace->lanes[first].process;
    if (row.kind == Row::Kind::Host)
        toggle(lanes.foldedHosts, state.trace->processes[process].host);
    else if (row.kind == Row::Kind::Process)
        toggle(lanes.foldedProcesses, process);
    else if (row.kind == Row::Kind::Lane)
        toggle(lanes.expanded, first);
    if (lanes.expanded.size() > state.lanes.expanded.size())
        lanes.fitsAll = false;
    return lanes;
}

LaneArrangement withTallerRows(LaneArrangement lanes)
{
    lanes.fitsAll = false;
    return lanes;
}

LaneArrangement withPinToggled(LaneArrangement lanes, LaneId lane)
{
    if (std::erase(lanes.pinned, lane) == 0)
        lanes.pinned.push_back(lane);
    return lanes;
}

LaneArrangement withHidden(LaneArrangement lanes, std::span<const LaneId> hidden)
{
    lanes.hidden.insert(hidden.begin(), hidden.end());
    return lanes;
}

LaneArrangement withOnly(LaneArrangement lanes, std::span<const LaneId> kept)
{
    lanes.hidden.insert(lanes.order.begin(), lanes.order.end());
    for (const LaneId lane : kept)
        lanes.hidden.erase(lane);
    return lanes;
}

LaneArrangement withAllExpanded(const ViewState &state)
{
    LaneArrangement lanes = state.lanes;
    lanes.expanded.insert(lanes.order.begin(), lanes.order.end());
    lanes.foldedProcesses.clear();
    lanes.foldedHosts.clear();
    lanes.fitsAll = false;
    return lanes;
}

LaneArrangement withMoved(LaneArrangement lanes, std::span<const LaneId> moved, LaneId beside, bool isBelow)
{
    const std::set<LaneId> movedSet(moved.begin(), moved.end());
    if (movedSet.contains(beside))
        return lanes;
    const auto isMoved = [&](LaneId lane) { return movedSet.contains(lane); };
    std::erase_if(lanes.pinned, isMoved);
    std::vector<LaneId> &list = std::ranges::count(lanes.pinned, beside) > 0 ? lanes.pinned : lanes.order;
    std::erase_if(list, isMoved);
    list.insert(std::ranges::find(list, beside) + (isBelow ? 1 : 0), moved.begin(), moved.end());
    return lanes;
}

} // namespace wideshot
