#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

// Of at least one value.
inline double percentile(std::vector<double> values, double share)
{
    std::ranges::sort(values);
    return values[static_cast<std::size_t>(std::ceil(share * static_cast<double>(values.size()))) - 1];
}
