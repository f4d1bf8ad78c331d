#pragma once

#include "app/commands/request.h"

#include <set>
#include <span>

namespace wideshot {

// The lanes of some ranks, or else those from one label to another, in the run's order.
struct LaneChoice
{
    std::vector<RankRange> ranks;
    std::string name; // of the ranks' lanes, only those of this name
    std::string firstLabel;
    std::string lastLabel;
};

using LaneList = std::vector<LaneChoice>;

// Both are short where whole ranks, neighbours, or the like lanes of many ranks are concerned. O(lanes).
[[nodiscard]] LaneList laneListOf(const Trace &trace, const std::set<LaneId> &lanes);
[[nodiscard]] LaneList orderedLaneListOf(const Trace &trace, std::span<const LaneId> lanes);

// In the list's order, each once. What the run lacks is added to `missing`. O((lanes + choices) log lanes).
[[nodiscard]] std::vector<LaneId> lanesOfList(const Trace &trace, const LaneList &list,
                                              std::vector<std::string> &missing);

} // namespace wideshot
