#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <vector>

namespace wideshot {

// Of a directed graph whose vertices are numbered from 0.
struct Digraph
{
    static constexpr std::uint32_t none = ~std::uint32_t{0};
    using Neighbours = absl::InlinedVector<std::uint32_t, 2>;

    std::vector<Neighbours> successors;
    std::vector<Neighbours> predecessors;

    std::uint32_t addVertex();
    void addEdge(std::uint32_t from, std::uint32_t to);
    // Depth first, from `start` to all that have no parent yet. Gives them in order, and sets their parents.
    std::vector<std::uint32_t> explore(std::uint32_t start, std::vector<std::uint32_t> &parents) const;
};

struct Dominators
{
    std::vector<std::uint32_t> order;   // the vertices that the start leads to, each after its dominators
    std::vector<std::uint32_t> nearest; // by vertex: the last one that every way from the start to it passes
};

// O(edges log vertices).
[[nodiscard]] Dominators dominatorsOf(const Digraph &graph, std::uint32_t start);

} // namespace wideshot
