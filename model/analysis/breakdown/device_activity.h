#pragma once

#include "model/analysis/breakdown/layout.h"

// What a GPU does, over all its streams: it computes while any of them does, else communicates while any does.
namespace wideshot {

// The slots of Party::activity. In the first the device is idle; from the last on, there is one for each kind.
enum ActivitySlot : std::uint8_t { OnlyComputing = 1, ComputingAndCommunicating, OnlyCommunicating };
constexpr std::array<Slot, OnlyCommunicating + operationKindCount> activitySlots{};

// From the device's tracks, which have no nested visits; linear in their events.
[[nodiscard]] Track activityOf(const Party &device, std::span<const IntervalNode> nodes, Storage &storage);

} // namespace wideshot
