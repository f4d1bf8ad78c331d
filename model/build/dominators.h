#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <vector>

namespace wideshot {

// Of a directed graph whose vertices are numbered from 0.
struct Digraph
{
    using Neighbours = absl::InlinedVector<std::uint32_t, 2>;

    std::vector<Neighbours> successors;
    std::vector<Neighbours> predecessors;

    std::uint32_t addVertex();
    void addEdge(std::uint32_t from, std::uint32_t to);
    // Those that `start` leads to and that were not yet seen, each after all that it discovers. Marks them as seen.
    [[nodiscard]] std::vector<std::uint32_t> postOrder(std::uint32_t start, std::vector<bool> &isSeen) const;
};

struct Dominators
{
    std::vector<std::uint32_t> order;   // the vertices that the start leads to, each after its dominators
    std::vector<std::uint32_t> nearest; // by vertex: the last one that every way from the start to it passes
};

[[nodiscard]] Dominators dominatorsOf(const Digraph &graph, std::uint32_t start);

} // namespace wideshot
