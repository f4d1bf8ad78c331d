#include "model/analysis/tree_order.h"

namespace wideshot {

std::vector<std::size_t> inPreOrder(std::span<const std::size_t> parents, std::span<const std::size_t> preferred)
{
    const std::size_t count = parents.size();
    std::vector<std::size_t> sizes(count + 1, 1);
    for (std::size_t node = count; node-- > 0;)
        sizes[parents[node]] += sizes[node];

    // A node's place is first found among the descendants of its parent, and then among all nodes.
    std::vector<std::size_t> places(count);
    std::vector<std::size_t> placed(count + 1);
    for (const std::size_t node : preferred) {
        places[node] = placed[parents[node]];
        placed[parents[node]] += sizes[node];
    }
    std::vector<std::size_t> order(count);
    for (std::size_t node = 0; node < count; ++node) {
        if (parents[node] != count)
            places[node] += places[parents[node]] + 1;
        order[places[node]] = node;
    }
    return order;
}

} // namespace wideshot
