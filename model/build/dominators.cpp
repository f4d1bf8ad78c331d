#include "model/build/dominators.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace wideshot {
namespace {

class SemidominatorForest
{
public:
    explicit SemidominatorForest(std::span<const std::uint32_t> semis)
        : m_semis(semis), m_ancestors(semis.size(), Digraph::none), m_least(semis.size())
    {
        std::iota(m_least.begin(), m_least.end(), 0);
    }

    void link(std::uint32_t vertex, std::uint32_t parent) { m_ancestors[vertex] = parent; }

    // Of the vertex and its ancestors below their root, the one with the earliest semidominator. Shortens the way.
    std::uint32_t leastAbove(std::uint32_t vertex)
    {
        for (std::uint32_t each = vertex; !isRoot(each) && !isRoot(m_ancestors[each]); each = m_ancestors[each])
            m_way.push_back(each);
        for (; !m_way.empty(); m_way.pop_back()) {
            const std::uint32_t each = m_way.back();
            const std::uint32_t ancestor = m_ancestors[each];
            if (m_semis[m_least[ancestor]] < m_semis[m_least[each]])
                m_least[each] = m_least[ancestor];
            m_ancestors[each] = m_ancestors[ancestor];
        }
        return m_least[vertex];
    }

private:
    [[nodiscard]] bool isRoot(std::uint32_t vertex) const { return m_ancestors[vertex] == Digraph::none; }

    std::span<const std::uint32_t> m_semis;
    std::vector<std::uint32_t> m_ancestors;
    std::vector<std::uint32_t> m_least;
    std::vector<std::uint32_t> m_way;
};

} // namespace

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

std::vector<std::uint32_t> Digraph::explore(std::uint32_t start, std::vector<std::uint32_t> &parents) const
{
    std::vector<std::uint32_t> order{start};
    std::vector<std::pair<std::uint32_t, std::size_t>> open{{start, 0}};
    parents[start] = start;
    while (!open.empty()) {
        auto &[vertex, done] = open.back();
        if (done == successors[vertex].size()) {
            open.pop_back();
        } else if (const std::uint32_t next = successors[vertex][done++]; parents[next] == none) {
            parents[next] = vertex;
            order.push_back(next);
            open.emplace_back(next, 0);
        }
    }
    return order;
}

// By the algorithm of Lengauer and Tarjan.
Dominators dominatorsOf(const Digraph &graph, std::uint32_t start)
{
    const std::size_t count = graph.successors.size();
    std::vector<std::uint32_t> parents(count, Digraph::none);
    Dominators result{graph.explore(start, parents), std::vector(count, start)};
    auto &[order, nearest] = result;
    std::vector<std::uint32_t> semis(count, Digraph::none); // places in the order
    for (std::uint32_t place = 0; place < order.size(); ++place)
        semis[order[place]] = place;

    SemidominatorForest forest(semis);
    std::vector<Digraph::Neighbours> waiting(count); // for their semidominator
    for (std::size_t place = order.size() - 1; place > 0; --place) {
        const std::uint32_t vertex = order[place];
        const std::uint32_t parent = parents[vertex];
        for (const std::uint32_t predecessor : graph.predecessors[vertex])
            semis[vertex] = std::min(semis[vertex], semis[forest.leastAbove(predecessor)]);
        waiting[order[semis[vertex]]].push_back(vertex);
        forest.link(vertex, parent);
        for (const std::uint32_t other : waiting[parent]) {
            const std::uint32_t least = forest.leastAbove(other);
            nearest[other] = semis[least] < semis[other] ? least : parent;
        }
        waiting[parent].clear();
    }
    for (const std::uint32_t vertex : std::span(order).subspan(1)) {
        if (nearest[vertex] != order[semis[vertex]])
            nearest[vertex] = nearest[nearest[vertex]];
    }
    return result;
}

} // namespace wideshot
