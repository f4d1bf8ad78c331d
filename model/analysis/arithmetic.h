#pragma once

#include "model/types.h"

#include <optional>

// Sums, shares and ranges that neither overflow nor divide by zero, whatever times a file holds.
namespace wideshot {

// Empty where they do not meet, and never of negative length.
[[nodiscard]] constexpr TimeRange clippedTo(TimeRange extent, TimeRange range)
{
    const Time begin = std::max(extent.begin, range.begin);
    return {begin, std::max(begin, std::min(extent.end, range.end))};
}

[[nodiscard]] constexpr Time saturatingProduct(Time time, std::uint32_t count)
{
    Time product = 0;
    if (__builtin_mul_overflow(time, Time{count}, &product))
        return time > 0 ? std::numeric_limits<Time>::max() : std::numeric_limits<Time>::min();
    return product;
}

// With a `sign` of -1, the difference.
[[nodiscard]] constexpr std::optional<Time> sumIfKnown(std::optional<Time> a, std::optional<Time> b, Time sign = 1)
{
    return a && b ? std::optional(saturatingAdd(*a, sign * *b)) : std::nullopt;
}

// Nothing unless both are known and the whole is above 0.
[[nodiscard]] constexpr std::optional<double> knownRatio(std::optional<double> part, std::optional<double> whole)
{
    return part && whole && *whole > 0 ? std::optional(*part / *whole) : std::nullopt;
}

[[nodiscard]] constexpr double ratioOf(Time part, Time whole)
{
    return knownRatio(part, whole).value_or(0);
}

// Within maxTime.
[[nodiscard]] constexpr Time scaledTime(Time time, double factor)
{
    constexpr auto limit = static_cast<double>(maxTime);
    return static_cast<Time>(std::clamp(static_cast<double>(time) * factor, -limit, limit));
}

// Of an even number, the greater of the two in the middle; 0 of none.
[[nodiscard]] inline Time medianOf(std::vector<Time> times)
{
    if (times.empty())
        return 0;
    const auto middle = times.begin() + (std::ssize(times) / 2);
    std::ranges::nth_element(times, middle);
    return *middle;
}

} // namespace wideshot
