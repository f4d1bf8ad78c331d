#include "model/build/call_tree_plan.h"

#include "model/build/dominators.h"
#include "model/stored_profile.h"

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>
#include <absl/types/span.h>

namespace wideshot {
namespace {

std::uint64_t hashOfNames(std::span<const NameId> names)
{
    return absl::HashOf(absl::MakeConstSpan(names.data(), names.size()));
}

// Its first vertices are the chains. The others are *contexts*: the callers that a chain names, which each chain that
// ends in those leads to. The place of a chain is then given by its dominators.
class ContextGraph
{
public:
    ContextGraph(std::span<const CallChain> chains, std::span<const ChainUse> uses) : m_chains(chains), m_uses(uses)
    {
        m_graph.successors.resize(chains.size());
        m_graph.predecessors.resize(chains.size());
        m_top = m_graph.addVertex();
        m_unknown = m_graph.addVertex();
        for (const CallChain &chain : chains) {
            m_depth = std::max(m_depth, chain.length);
            m_hasPhases = m_hasPhases || chain.isPhase;
        }
        connect();
        reachAll();
    }

    [[nodiscard]] CallTreePlan plan() const
    {
        CallTreePlan plan;
        absl::flat_hash_map<std::pair<std::uint32_t, NameId>, std::uint32_t> children;
        const auto child = [&](std::uint32_t parent, NameId name) {
            const auto [found, isNew] = children.try_emplace({parent, name}, plan.names.size());
            if (isNew) {
                plan.names.push_back(name);
                plan.parents.push_back(parent);
            }
            return found->second;
        };
        const auto [order, nearest] = dominatorsOf(m_graph, m_top);
        plan.nodes.resize(nearest.size(), StoredTree::noParent);
        for (const std::uint32_t vertex : order) {
            std::uint32_t node = plan.nodes[nearest[vertex]];
            if (vertex < m_chains.size())
                node = child(hasOneCaller(vertex) ? node : child(node, CallTreePlan::gap), m_chains[vertex].label);
            plan.nodes[vertex] = node;
        }
        plan.nodes.resize(m_chains.size());
        return plan;
    }

private:
    void connect()
    {
        absl::flat_hash_map<std::uint64_t, std::uint32_t> contexts;
        for (std::uint32_t index = 0; index < m_chains.size(); ++index) {
            if (!m_uses[index].isPlaced || !m_uses[index].hasCallees)
                continue;
            // The callee of a chain of the full depth no longer names its first caller.
            const CallChain &chain = m_chains[index];
            const auto [found, isNew] = contexts.try_emplace(chain.length < m_depth ? chain.whole : chain.withoutFirst);
            if (isNew)
                found->second = m_graph.addVertex();
            m_graph.addEdge(index, found->second);
        }
        std::uint32_t root = m_top;
        for (std::uint32_t index = 0; index < m_chains.size(); ++index) {
            const auto context =
                m_chains[index].length > 1 ? contexts.find(m_chains[index].withoutLast) : contexts.end();
            if (m_uses[index].isRoot)
                m_graph.addEdge(m_top, root = index);
            else if (m_uses[index].isPlaced)
                m_graph.addEdge(context == contexts.end() ? m_unknown : context->second, index);
        }
        m_graph.addEdge(root, m_unknown);
        m_areFlatRowsOnTop = root == m_top && (m_depth > 1 || contexts.empty());
    }

    // In a damaged file, chains may call each other with nothing calling them.
    void reachAll()
    {
        std::vector<std::uint32_t> parents(m_graph.successors.size(), Digraph::none);
        m_graph.explore(m_top, parents);
        for (std::uint32_t index = 0; index < m_chains.size(); ++index) {
            if (m_uses[index].isPlaced && parents[index] == Digraph::none) {
                m_graph.addEdge(m_unknown, index);
                m_graph.explore(index, parents);
            }
        }
    }

    [[nodiscard]] bool hasOneCaller(std::uint32_t chain) const
    {
        const Digraph::Neighbours &contexts = m_graph.predecessors[chain];
        if (contexts.front() == m_top)
            return true;
        if (contexts.back() == m_unknown)
            return m_areFlatRowsOnTop && m_chains[chain].length == 1;
        return !m_hasPhases && m_graph.predecessors[contexts.front()].size() == 1;
    }

    std::span<const CallChain> m_chains;
    std::span<const ChainUse> m_uses;
    Digraph m_graph;
    std::uint32_t m_top = 0;     // the context of the root
    std::uint32_t m_unknown = 0; // that of the chains whose callers the lane does not have
    std::uint32_t m_depth = 0;
    bool m_hasPhases = false;
    bool m_areFlatRowsOnTop = false;
};

} // namespace

CallChain::CallChain(std::span<const NameId> names)
    : last(names.back()), label(last), length(static_cast<std::uint32_t>(names.size())), whole(hashOfNames(names)),
      withoutLast(hashOfNames(names.first(length - 1))), withoutFirst(hashOfNames(names.subspan(1)))
{
}

CallTreePlan planCallTree(std::span<const CallChain> chains, std::span<const ChainUse> uses)
{
    return ContextGraph(chains, uses).plan();
}

} // namespace wideshot
