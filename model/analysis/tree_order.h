#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace wideshot {

// The nodes of a forest in pre-order, with siblings in the order that they have in `preferred`, which lists every
// node once. A node's parent comes before it in `parents`; that of a root is parents.size(). O(n), at any depth.
[[nodiscard]] std::vector<std::size_t> inPreOrder(std::span<const std::size_t> parents,
                                                  std::span<const std::size_t> preferred);

// The rest are for nodes with an optional `parent`, which is the place of an earlier one.

// Siblings go by keyOf(place), and equals stay as they came.
template <typename Node, typename KeyOf = std::identity>
[[nodiscard]] std::vector<std::size_t> preOrderOf(const std::vector<Node> &nodes, KeyOf keyOf = {})
{
    std::vector<std::size_t> parents;
    parents.reserve(nodes.size());
    for (const Node &node : nodes)
        parents.push_back(node.parent.value_or(nodes.size()));
    std::vector<std::size_t> preferred(nodes.size());
    std::iota(preferred.begin(), preferred.end(), 0);
    if (!std::ranges::is_sorted(preferred, {}, keyOf))
        std::ranges::stable_sort(preferred, {}, keyOf);
    return inPreOrder(parents, preferred);
}

// The nodes themselves in that order, with the new places of their parents.
template <typename Node, typename KeyOf = std::identity>
[[nodiscard]] std::vector<Node> putInPreOrder(std::vector<Node> nodes, KeyOf keyOf = {})
{
    std::vector<Node> ordered;
    ordered.reserve(nodes.size());
    std::vector<std::uint32_t> places(nodes.size());
    for (const std::size_t node : preOrderOf(nodes, keyOf)) {
        places[node] = static_cast<std::uint32_t>(ordered.size());
        if (auto &parent = ordered.emplace_back(std::move(nodes[node])).parent)
            parent = places[*parent];
    }
    return ordered;
}

// Their places, ascending.
template <typename Node, typename IsWanted>
[[nodiscard]] std::vector<std::uint32_t> wantedWithAncestors(const std::vector<Node> &nodes, IsWanted isWanted)
{
    std::vector<bool> isAncestor(nodes.size());
    std::vector<std::uint32_t> listed;
    for (auto place = static_cast<std::uint32_t>(nodes.size()); place-- > 0;) {
        if (!isAncestor[place] && !isWanted(nodes[place]))
            continue;
        listed.push_back(place);
        if (const auto parent = nodes[place].parent)
            isAncestor[*parent] = true;
    }
    std::ranges::reverse(listed);
    return listed;
}

} // namespace wideshot
