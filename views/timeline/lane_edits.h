#pragma once

#include "views/common/view_state.h"
#include "views/timeline/lane_layout.h"

// What the user can do to the arrangement of the lanes. Each gives the new arrangement.
namespace wideshot {

// For a first look in a timeline of this height: every rank in sight, and depths only where there is room for them.
[[nodiscard]] LaneArrangement withRanksInSight(ViewState state, int height);
// Expands or collapses a lane; folds or unfolds a process or a host. Expanding ends fitting, so that the depths can be
// read.
[[nodiscard]] LaneArrangement withRowToggled(const ViewState &state, const Row &row);
[[nodiscard]] LaneArrangement withTallerRows(LaneArrangement lanes);
[[nodiscard]] LaneArrangement withPinToggled(LaneArrangement lanes, LaneId lane);
[[nodiscard]] LaneArrangement withHidden(LaneArrangement lanes, std::span<const LaneId> hidden);
[[nodiscard]] LaneArrangement withOnly(LaneArrangement lanes, std::span<const LaneId> kept);
[[nodiscard]] LaneArrangement withAllExpanded(const ViewState &state);
// Puts the lanes just above or below another, and pins or unpins them to match that one.
[[nodiscard]] LaneArrangement withMoved(LaneArrangement lanes, std::span<const LaneId> moved, LaneId beside,
                                        bool isBelow);

} // namespace wideshot
