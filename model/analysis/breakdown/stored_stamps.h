#pragma once

#include "model/analysis/breakdown/stored_statistics.h"

namespace wideshot::dvm {

struct StampFigures
{
    Time synchronization = 0;
    Time variation = 0;
    Time overlap = 0;
};
using StampFiguresByKind = std::array<StampFigures, kindCount>;

struct StampComparison
{
    std::vector<StampFiguresByKind> members;
    bool isUneven = false; // some had more stamps than others, and the surplus was left out
};

// Takes the k-th stamps of all members of an interval as one operation. In O(stamps).
[[nodiscard]] StampComparison compareStamps(std::span<const Record *const> members);

} // namespace wideshot::dvm
