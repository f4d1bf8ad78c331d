#pragma once

#include "model/types.h"

#include <span>
#include <vector>

namespace wideshot {

struct LaneWaits;

// Ascending, disjoint stretches of time, in the form in which LaneWaits keeps its own.
struct Stretches
{
    std::vector<Time> begins;
    std::vector<Time> totals; // the length of this stretch and all before it

    void append(TimeRange range)
    {
        begins.push_back(range.begin);
        totals.push_back((totals.empty() ? 0 : totals.back()) + range.length());
    }
};

// Adds to each column `weight` times the exact share of it that is covered, and says whether any is.
// n + 1 edges make n columns. O(columns log stretches).
bool addCoveredShares(const Stretches &stretches, std::span<const Time> edges, float weight, std::span<float> shares);
bool addCoveredShares(const LaneWaits &waits, std::span<const Time> edges, float weight, std::span<float> shares);

} // namespace wideshot
