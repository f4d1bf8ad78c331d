#pragma once

#include <algorithm>
#include <numeric>
#include <string_view>
#include <vector>

namespace wideshot {

// How many letters must be added, removed or replaced to turn one text into the other.
[[nodiscard]] inline std::size_t editDistance(std::string_view a, std::string_view b)
{
    std::vector<std::size_t> distances(b.size() + 1);
    std::iota(distances.begin(), distances.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = distances[0]++;
        for (std::size_t at = 1; at <= b.size(); ++at) {
            const std::size_t replaced = diagonal + (letter == b[at - 1] ? 0 : 1);
            diagonal = distances[at];
            distances[at] = std::min({replaced, distances[at] + 1, distances[at - 1] + 1});
        }
    }
    return distances.back();
}

} // namespace wideshot
