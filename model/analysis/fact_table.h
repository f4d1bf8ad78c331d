#pragma once

#include "model/table.h"

#include <memory>
#include <span>

namespace wideshot {

// A row per fact of the whole run, then of each of these lanes. Keys: name, value, lane, rank.
[[nodiscard]] std::shared_ptr<const Table> factTable(std::shared_ptr<const Trace> trace, std::span<const LaneId> lanes);

} // namespace wideshot
