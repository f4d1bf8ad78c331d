#pragma once

#include "model/analysis/causes/waits.h"

namespace wideshot {

// What waitsOf() keeps. On all cores, linear in the events; throws Cancelled.
[[nodiscard]] Waits findWaits(const Trace &trace, const std::stop_token &stop);

// The part of a collective that a call of it has to wait for.
enum class Awaited : std::uint8_t { Nobody, Everybody, Root };
[[nodiscard]] Awaited awaitedBy(LaneId lane, const Operation &operation);

} // namespace wideshot
