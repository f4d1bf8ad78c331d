#include "model/build/dominators.h"

#include <algorithm>
#include <span>

namespace wideshot {

std::uint32_t Digraph::addVertex()
{
    successors.emplace_back();
    predecessors.emplace_back();
    return static_cast<std::uint32_t>(successors.size() - 1);
}

void Digraph::addEdge(std::uint32_t from, std::uint32_t to)
{
    successors[from].push_back(to);
    predecessors[to].push_back(from);
}

std::vector<std::uint32_t> Digraph::postOrder(std::uint32_t start, std::vector<bool> &isSeen) const
{
    std::vector<std::uint32_t> order;
    std::vector<std::pair<std::uint32_t, std::size_t>> open{{start, 0}};
    isSeen[start] = true;
    while (!open.empty()) {
        auto &[vertex, done] = open.back();
        if (done == successors[vertex].size()) {
            order.push_back(vertex);
            open.pop_back();
        } else if (const std::uint32_t next = successors[vertex][done++]; !isSeen[next]) {
            isSeen[next] = true;
            open.emplace_back(next, 0);
        }
    }
    return order;
}

// By the iteration of Cooper, Harvey and Kennedy.
Dominators dominatorsOf(const Digraph &graph, std::uint32_t start)
{
    constexpr std::uint32_t none = ~std::uint32_t{0};
    const std::size_t count = graph.successors.size();
    std::vector<bool> isSeen(count);
    Dominators result{graph.postOrder(start, isSeen), std::vector(count, none)};
    auto &[order, nearest] = result;
    std::ranges::reverse(order);
    std::vector<std::uint32_t> places(count);
    for (std::uint32_t place = 0; place < order.size(); ++place)
        places[order[place]] = place;

    const auto meet = [&](std::uint32_t a, std::uint32_t b) {
        while (a != b) {
            std::uint32_t &later = places[a] > places[b] ? a : b;
            later = result.nearest[later];
        }
        return a;
    };
    nearest[start] = start;
    for (bool hasChanged = true; std::exchange(hasChanged, false);) {
        for (const std::uint32_t vertex : std::span(order).subspan(1)) {
            std::uint32_t common = none;
            for (const std::uint32_t predecessor : graph.predecessors[vertex]) {
                if (nearest[predecessor] != none)
                    common = common == none ? predecessor : meet(common, predecessor);
            }
            hasChanged = std::exchange(nearest[vertex], common) != common || hasChanged;
        }
    }
    return result;
}

} // namespace wideshot
