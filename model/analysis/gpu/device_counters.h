#pragma once

#include "model/derived_counters.h"
#include "model/states.h"

#include <stop_token>

// Counters of each GPU that no file holds as such: its memory, from PyTorch's "[memory]" instants, and its queue depth.
namespace wideshot {

// O(lanes + names).
[[nodiscard]] bool mayHaveDeviceCounters(const Trace &trace);
// On all cores. Throws Cancelled.
void addDeviceCounters(DerivedCounters &derived, Storage &storage, const std::stop_token &stop);

[[nodiscard]] bool isDeviceCounter(const Trace &trace, CounterId id);

struct CounterPeak
{
    Time time = 0;
    double value = 0;
    std::optional<State> cause; // the operator that allocated, or launched
};

// The first highest sample in the range. Nothing for a counter of the file's own. O(log² n).
[[nodiscard]] std::optional<CounterPeak> peakOf(const Trace &trace, CounterId id, TimeRange range);

} // namespace wideshot
