#pragma once

#include <cstdint>
#include <vector>

namespace wideshot {

// Durations or sizes from `low` up to, but without, `high`.
struct ValueRange
{
    std::int64_t low = 0;
    std::int64_t high = 0;

    [[nodiscard]] bool contains(std::int64_t value) const { return low <= value && value < high; }
    bool operator==(const ValueRange &) const = default;
};

struct Bin
{
    ValueRange values;
    std::uint64_t count = 0;
    std::int64_t sum = 0;

    bool operator==(const Bin &) const = default;
};

enum class BinScale : std::uint8_t { Logarithmic, Linear };

// Empty bins with round edges that adjoin and hold all of `values`: about `most` or fewer.
// Logarithmic ones begin near `leastPositive`, after one for 0 if that is among the values.
[[nodiscard]] std::vector<Bin> roundBins(ValueRange values, std::int64_t leastPositive, BinScale scale, int most);

// The first of 1, 2, 5, 10, 20 and so on that is not below `least`.
[[nodiscard]] std::int64_t roundCount(double least);

} // namespace wideshot
