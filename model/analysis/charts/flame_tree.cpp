#include "model/analysis/charts/flame_tree.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace wideshot {

FlameTree::FlameTree(std::vector<std::string> labels, std::vector<FlameNode> nodes, std::vector<FlameAlias> aliases)
    : m_labels(std::move(labels)), m_nodes(std::move(nodes)), m_aliases(std::move(aliases)), m_totals(m_nodes.size()),
      m_children(m_nodes.size() - 1), m_firstChild(m_nodes.size() + 1)
{
    m_totals[rootNode].add(m_nodes[rootNode].own);
    for (std::size_t node = m_nodes.size(); node-- > rootNode + 1;) {
        const NodeId parent = m_nodes[node].parent;
        m_totals[node].add(m_nodes[node].own);
        m_totals[parent].add({m_totals[node].weight, m_totals[node].baseline});
        ++m_firstChild[parent];
    }
    std::inclusive_scan(m_firstChild.begin(), m_firstChild.end(), m_firstChild.begin());
    for (NodeId node = rootNode + 1; node < m_nodes.size(); ++node)
        m_children[--m_firstChild[m_nodes[node].parent]] = node;
    for (NodeId node = rootNode; node < m_nodes.size(); ++node) {
        std::sort(m_children.begin() + m_firstChild[node], m_children.begin() + m_firstChild[node + 1],
                  [this](NodeId a, NodeId b) {
                      return std::tie(m_totals[b].weight, m_nodes[a].label) <
                             std::tie(m_totals[a].weight, m_nodes[b].label);
                  });
    }
}

} // namespace wideshot
