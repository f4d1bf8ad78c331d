#pragma once

#include "model/states.h"

#include <absl/functional/function_ref.h>

#include <optional>
#include <span>
#include <vector>

// A thread's own lane, its Sampled lane and its Kernel lane are three accounts of the same time.
namespace wideshot {

// These take any of a thread's lanes, and cost O(1).
[[nodiscard]] LaneId threadOf(const Trace &trace, LaneId lane);
// Its Sampled or Kernel lane.
[[nodiscard]] std::optional<LaneId> companionOf(const Trace &trace, LaneId lane, LaneKind kind);
// The lane that has its functions: its own, or else the Sampled one. Its own if neither has states.
[[nodiscard]] LaneId standInOf(const Trace &trace, LaneId lane);

// Of a state of a Kernel lane: the innermost function of its thread as it begins.
[[nodiscard]] std::optional<State> functionAround(const Trace &trace, const State &state);

[[nodiscard]] bool holdsStates(const Trace &trace, LaneId lane);
// Whether any lane has states but those that are Sampled or Kernel lanes.
[[nodiscard]] bool hasOwnStates(const Trace &trace);
[[nodiscard]] bool hasLaneOfKind(const Trace &trace, LaneKind kind);

// These take lanes among which those of a thread stand together, and keep the order of the threads.
[[nodiscard]] std::vector<LaneId> threadsOf(const Trace &trace, std::span<const LaneId> lanes);
// With all the other lanes of their threads.
[[nodiscard]] std::vector<LaneId> withCompanions(const Trace &trace, std::span<const LaneId> lanes);
// These two take ascending lanes.
// Those that count each moment of a thread once. A Sampled lane gives way to its thread's own states, and Kernel lanes
// count only where no other of the lanes has any.
[[nodiscard]] std::vector<LaneId> countedLanes(const Trace &trace, std::span<const LaneId> lanes);
// Where to look for some states: on the counted lanes, or else on the rest.
[[nodiscard]] std::vector<LaneId> lanesHolding(const Trace &trace, std::span<const LaneId> lanes,
                                               absl::FunctionRef<bool(PathId)> isWanted);

} // namespace wideshot
