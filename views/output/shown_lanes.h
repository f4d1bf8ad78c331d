#pragma once

#include "model/pattern.h"

#include <optional>
#include <set>

// Which lanes the timeline shows. Commands ask too, for the lanes of a saved view.
namespace wideshot {

// By rank, but with the ranks of a host together even where they were dealt out in turn.
[[nodiscard]] std::vector<LaneId> lanesByHost(const Trace &trace);
// Marks, sums and sleepers would crowd out the work and swell its totals, unless they are all there is.
[[nodiscard]] std::set<LaneId> lanesToHide(const Trace &trace);

// Nothing for an expression that is empty, or not valid: it may be half typed.
[[nodiscard]] std::optional<Pattern> lanePattern(std::string_view expression);
// By its thread's label or its host.
[[nodiscard]] bool lanePasses(const Trace &trace, const std::optional<Pattern> &pattern, LaneId lane);

// Those that are neither hidden nor filtered out, in their order. O(lanes).
[[nodiscard]] std::vector<LaneId> shownAmong(const Trace &trace, std::vector<LaneId> lanes,
                                             const std::set<LaneId> &hidden, std::string_view filter);

} // namespace wideshot
