#pragma once

#include "views/timeline/lane_layer.h"

#include <optional>
#include <variant>

namespace wideshot {

// A column that holds several states, or the states of several lanes.
struct Summary
{
    const Row *row = nullptr;
    Strip strip;
    TimeRange range;
};

// What lies at a point of the lanes.
using Target = std::variant<std::monostate, State, Summary, InstantMark, Arrow, Burst>;

// `layer` is the frame's own, or null; without it only states and summaries are found.
[[nodiscard]] Target targetAt(const ViewState &state, const TimelineFrame &frame, const LaneLayer *layer,
                              QPointF point);

// What a click on it selects.
[[nodiscard]] Selection selectionOf(const ViewState &state, const Target &target);

// The begin or end of a state near the point; failing that, the time of the point. Always within the run.
[[nodiscard]] Time snappedTime(const ViewState &state, const TimelineFrame &frame, QPointF point, bool snaps);

// A height in device pixels of the lanes, with the scroll position at the time.
struct RowAnchor
{
    int y = 0;
    int scroll = 0;
};
// Both are ascending, as a Scope needs them, and have all the shown lanes of a thread or none.
[[nodiscard]] std::vector<LaneId> allLanes(const LaneLayout &layout);
[[nodiscard]] std::vector<LaneId> lanesBetween(const LaneLayout &layout, RowAnchor from, RowAnchor to);

} // namespace wideshot
