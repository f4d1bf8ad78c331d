#pragma once

#include "model/types.h"

#include <optional>

namespace wideshot {

struct Trace;

// How long the lanes ran, as the stored sums of a run say. Nothing if it has none, or they hold no time.
[[nodiscard]] std::optional<Time> storedRunTime(const Trace &trace, const std::vector<LaneId> &lanes);

} // namespace wideshot
