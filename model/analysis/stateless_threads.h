#pragma once

#include "model/types.h"

#include <span>
#include <vector>

namespace wideshot {

struct Trace;

// The threads of the lanes that have no states of their own, such as a launcher's or a library's, in ascending order.
// None if that is all of them. They mostly sleep, which would drown what the others do outside their functions.
[[nodiscard]] std::vector<LaneId> statelessThreadsAmong(const Trace &trace, std::span<const LaneId> lanes);

} // namespace wideshot
