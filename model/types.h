#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace wideshot {

// Nanoseconds. In a finished trace, 0 is the run's first event.
using Time = std::int64_t;

// Loaders reject times beyond this (the year 2065 as a date), so that no difference of two times overflows.
constexpr Time maxTime = 3'000'000'000'000'000'000;

// Each id is a position in the list of that name in the Trace.
using SourceId = std::uint32_t;
using ProcessId = std::uint32_t;
using LaneId = std::uint32_t;
using StackId = std::uint32_t;
using NameId = std::uint32_t;
using PathId = std::uint32_t;
using CounterId = std::uint32_t;
using CommunicatorId = std::uint32_t;

// A position in a Breakdown's intervals.
using IntervalId = std::uint32_t;
// A position in a run's metrics. The first is the one that is shown unasked: time, where the run has it.
using MetricId = std::uint32_t;

using ArgumentsId = std::uint64_t;
constexpr ArgumentsId noArguments = 0;

// The call path of no state: the parent of every top-level state.
constexpr PathId rootPath = 0;

// 0xRRGGBB.
using Rgb = std::uint32_t;

// Half-open.
struct TimeRange
{
    Time begin = 0;
    Time end = 0;

    [[nodiscard]] constexpr Time length() const { return end - begin; }
    [[nodiscard]] constexpr bool isEmpty() const { return end <= begin; }
    [[nodiscard]] constexpr bool contains(Time time) const { return begin <= time && time < end; }
    constexpr bool operator==(const TimeRange &) const = default;
};

// The part of a run that a query covers.
struct Scope
{
    TimeRange range;
    std::vector<LaneId> lanes; // ascending

    bool operator==(const Scope &) const = default;
};

// One flag per name of a trace.
using NameSet = std::vector<bool>;

// For sums over lanes, which a file with absurd times could otherwise overflow.
[[nodiscard]] constexpr Time saturatingAdd(Time a, Time b)
{
    Time sum = 0;
    if (__builtin_add_overflow(a, b, &sum))
        return b > 0 ? std::numeric_limits<Time>::max() : std::numeric_limits<Time>::min();
    return sum;
}

} // namespace wideshot
