#pragma once

#include "views/timeline/lane_layout.h"

// Which rows some shown lanes have, before they have a place. The rows refer to the lanes.
namespace wideshot {

// Puts the first Sampled or Kernel lane of a thread that has no states before the thread's own, whose row it takes.
void putStandInsFirst(const Trace &trace, std::span<LaneId> lanes);

// These take lanes in that order.
[[nodiscard]] std::vector<Row> ungroupedRows(const ViewState &state, std::span<const LaneId> lanes);
// Under their processes and hosts.
[[nodiscard]] std::vector<Row> groupedRows(const ViewState &state, std::span<const LaneId> lanes);

} // namespace wideshot
