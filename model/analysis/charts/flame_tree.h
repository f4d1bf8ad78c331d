#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace wideshot {

// Positions in a FlameTree's nodes and labels.
using NodeId = std::uint32_t;
using LabelId = std::uint32_t;
constexpr NodeId rootNode = 0;

// What a flame graph adds up.
struct FlameSums
{
    double weight = 0;   // gives the width, so it is never negative
    double baseline = 0; // the same in another run, for a differential graph
    std::uint64_t calls = 0;
    bool isSampled = false; // so its calls are unknown

    void add(const FlameSums &other)
    {
        weight += other.weight;
        baseline += other.baseline;
        calls += other.calls;
        isSampled = isSampled || other.isSampled;
    }
    bool operator==(const FlameSums &) const = default;
};

struct FlameNode
{
    NodeId parent = rootNode;
    LabelId label = 0;
    FlameSums own;         // without its children
    std::uint32_t tag = 0; // for whoever made the tree, such as a call path
};

// A further tag of a node that stands for several things.
struct FlameAlias
{
    std::uint32_t tag = 0;
    NodeId node = rootNode;
};

// A call tree of labels and weights, tied to no trace. Immutable, so any thread may read it.
class FlameTree
{
public:
    // The first node is the root, which stands for everything and has no label. Parents come before their children,
    // and siblings differ in label. O(n log n).
    FlameTree(std::vector<std::string> labels, std::vector<FlameNode> nodes, std::vector<FlameAlias> aliases = {});

    [[nodiscard]] const std::vector<std::string> &labels() const { return m_labels; }
    [[nodiscard]] const std::vector<FlameNode> &nodes() const { return m_nodes; }
    [[nodiscard]] const std::vector<FlameAlias> &aliases() const { return m_aliases; }
    // With all that lies below it, but for the calls, which are the node's own.
    [[nodiscard]] const FlameSums &total(NodeId node) const { return m_totals[node]; }
    // The heaviest first.
    [[nodiscard]] std::span<const NodeId> children(NodeId node) const
    {
        return std::span(m_children).subspan(m_firstChild[node], m_firstChild[node + 1] - m_firstChild[node]);
    }

private:
    std::vector<std::string> m_labels;
    std::vector<FlameNode> m_nodes;
    std::vector<FlameAlias> m_aliases;
    std::vector<FlameSums> m_totals;
    std::vector<NodeId> m_children; // by parent
    std::vector<std::uint32_t> m_firstChild;
};

} // namespace wideshot
