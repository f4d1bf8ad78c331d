#include "model/analysis/charts/flame_layout.h"

#include "model/pattern.h"
#include "model/progress.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

namespace wideshot {

// Adds the frames row by row. Bottom-up, a frame's members lie together, and those of its children within them.
class FlameLayout::Builder
{
public:
    Builder(FlameLayout &layout, double narrowest, const std::stop_token &stop)
        : m_layout(layout), m_tree(*layout.m_tree), m_frames(layout.m_frames), m_narrowest(narrowest), m_stop(stop)
    {
        m_frames.push_back({.sums = m_tree.total(rootNode)});
        if (isTopDown())
            return;
        for (NodeId node = rootNode + 1; node < m_tree.nodes().size(); ++node)
            m_members.push_back({node, node});
        m_frames.front().lastMember = static_cast<std::uint32_t>(m_members.size());
        m_slotOfLabel.assign(m_tree.labels().size(), noSlot);
    }

    void build(const FlameFocus &focus)
    {
        std::span<const FlameFrame> below = descendTo(focus);
        const auto focusFrame = static_cast<std::uint32_t>(m_frames.size() - 1);
        const std::uint32_t lastRow = m_frames.back().row + mostCallerRows;
        m_layout.m_focusFrame = focusFrame;
        m_fullWeight = m_frames.back().sums.weight;
        place(below, focusFrame);
        for (std::uint32_t frame = focusFrame + 1; frame < m_frames.size(); ++frame) {
            throwIfStopped(m_stop);
            if (m_frames[frame].kind == FlameFrame::Kind::Merged)
                continue;
            below = childrenOf(m_frames[frame]);
            if (isTopDown() || m_frames[frame].row < lastRow)
                place(below, frame);
            else
                m_frames[frame].isCut = !below.empty();
        }
        for (const Member &member : m_members)
            m_layout.m_members.push_back(member.node);
    }

private:
    static constexpr std::uint32_t noSlot = std::numeric_limits<std::uint32_t>::max();
    // So that a zoom into a merged frame always shows more.
    static constexpr double widestMerged = 0.125;

    struct Member
    {
        NodeId node = rootNode;
        NodeId caller = rootNode; // the next one up its path that has no frame yet
    };

    [[nodiscard]] bool isTopDown() const { return m_layout.m_direction == FlameDirection::TopDown; }
    [[nodiscard]] LabelId labelOf(const FlameFrame &frame) const { return m_tree.nodes()[frame.node].label; }

    // Adds the frames down to the focus, and gives those that belong below it.
    std::span<const FlameFrame> descendTo(const FlameFocus &focus)
    {
        std::span<const FlameFrame> below = childrenOf(m_frames.back());
        for (const LabelId label : focus.labels) {
            throwIfStopped(m_stop);
            const auto found = std::ranges::find_if(below, [&](const auto &frame) { return labelOf(frame) == label; });
            if (found == below.end())
                return below;
            append(*found, static_cast<std::uint32_t>(m_frames.size() - 1), 0, 1);
            below = childrenOf(m_frames.back());
        }
        if (focus.count == 0 || focus.first >= below.size())
            return below;
        below = below.subspan(focus.first, std::min<std::size_t>(focus.count, below.size() - focus.first));
        append(merged(below), static_cast<std::uint32_t>(m_frames.size() - 1), 0, 1);
        return below;
    }

    // Those with weight, the heaviest first. Valid until the next call. Ask once for each frame.
    std::span<const FlameFrame> childrenOf(const FlameFrame &frame)
    {
        m_children.clear();
        if (isTopDown()) {
            for (const NodeId node : m_tree.children(frame.node))
                m_children.push_back({FlameFrame::Kind::Named, node, m_tree.total(node)});
        } else {
            groupByCaller(frame);
        }
        std::erase_if(m_children, [](const FlameFrame &child) { return child.sums.weight <= 0; });
        for (std::uint32_t place = 0; FlameFrame & child : m_children)
            child.firstSibling = place++;
        return m_children;
    }

    // A counting sort of the frame's members. Those without a further caller end up last.
    void groupByCaller(const FlameFrame &frame)
    {
        const std::vector<FlameNode> &nodes = m_tree.nodes();
        m_unsorted.assign(m_members.begin() + frame.firstMember, m_members.begin() + frame.lastMember);
        for (const Member &member : m_unsorted) {
            if (member.caller == rootNode)
                continue;
            std::uint32_t &slot = m_slotOfLabel[nodes[member.caller].label];
            if (slot == noSlot) {
                slot = static_cast<std::uint32_t>(m_children.size());
                m_children.push_back({FlameFrame::Kind::Named, member.caller});
            }
            m_children[slot].sums.add(nodes[member.node].own);
            ++m_children[slot].lastMember;
        }
        std::ranges::sort(m_children, {},
                          [this](const FlameFrame &child) { return std::pair(-child.sums.weight, labelOf(child)); });
        std::uint32_t next = frame.firstMember;
        for (std::uint32_t slot = 0; FlameFrame & child : m_children) {
            m_slotOfLabel[labelOf(child)] = slot++;
            child.firstMember = next;
            next += std::exchange(child.lastMember, next);
        }
        for (const Member &member : m_unsorted) {
            const FlameNode &caller = nodes[member.caller];
            if (member.caller == rootNode)
                m_members[next++] = member;
            else
                m_members[m_children[m_slotOfLabel[caller.label]].lastMember++] = {member.node, caller.parent};
        }
        for (const FlameFrame &child : m_children)
            m_slotOfLabel[labelOf(child)] = noSlot;
    }

    static FlameFrame merged(std::span<const FlameFrame> siblings)
    {
        FlameFrame frame{.kind = FlameFrame::Kind::Merged,
                         .node = siblings.front().node,
                         .firstSibling = siblings.front().firstSibling,
                         .siblingCount = static_cast<std::uint32_t>(siblings.size()),
                         .firstMember = siblings.front().firstMember,
                         .lastMember = siblings.back().lastMember};
        for (const FlameFrame &sibling : siblings)
            frame.sums.add(sibling.sums);
        return frame;
    }

    void place(std::span<const FlameFrame> siblings, std::uint32_t parent)
    {
        double left = m_frames[parent].left;
        while (!siblings.empty()) {
            const bool isNarrow = siblings.front().sums.weight < m_narrowest * m_fullWeight;
            std::size_t count = 0;
            double weight = 0;
            do {
                weight += siblings[count++].sums.weight;
            } while (isNarrow && count < siblings.size() && weight < widestMerged * m_fullWeight);
            append(isNarrow ? merged(siblings.first(count)) : siblings.front(), parent, left, weight / m_fullWeight);
            left += m_frames.back().width;
            siblings = siblings.subspan(count);
        }
    }

    void append(FlameFrame frame, std::uint32_t parent, double left, double width)
    {
        frame.parent = parent;
        frame.row = m_frames[parent].row + 1;
        frame.left = left;
        frame.width = width;
        m_frames.push_back(frame);
    }

    FlameLayout &m_layout;
    const FlameTree &m_tree;
    std::vector<FlameFrame> &m_frames;
    double m_narrowest;
    const std::stop_token &m_stop;
    double m_fullWeight = 0;
    std::vector<FlameFrame> m_children;
    std::vector<Member> m_members;
    std::vector<Member> m_unsorted;
    std::vector<std::uint32_t> m_slotOfLabel; // in m_children
};

FlameLayout::FlameLayout(std::shared_ptr<const FlameTree> tree, FlameDirection direction, const FlameFocus &focus,
                         double narrowest, const std::stop_token &stop)
    : m_tree(std::move(tree)), m_direction(direction)
{
    Builder(*this, narrowest, stop).build(focus);
}

std::span<const FlameFrame> FlameLayout::row(std::uint32_t row) const
{
    return std::ranges::equal_range(m_frames, row, {}, &FlameFrame::row);
}

std::span<const FlameFrame> FlameLayout::childrenOf(std::uint32_t frame) const
{
    return std::ranges::equal_range(std::span(m_frames).subspan(1), frame, {}, &FlameFrame::parent);
}

FlameFocus FlameLayout::focusOn(std::uint32_t frame) const
{
    FlameFocus focus;
    if (m_frames[frame].kind == FlameFrame::Kind::Merged) {
        focus.first = m_frames[frame].firstSibling;
        focus.count = m_frames[frame].siblingCount;
    }
    for (; frame != 0; frame = m_frames[frame].parent) {
        if (m_frames[frame].kind == FlameFrame::Kind::Named)
            focus.labels.push_back(m_tree->nodes()[m_frames[frame].node].label);
    }
    std::ranges::reverse(focus.labels);
    return focus;
}

std::span<const NodeId> FlameLayout::nodesOf(const FlameFrame &frame) const
{
    if (m_direction == FlameDirection::BottomUp)
        return std::span(m_members).subspan(frame.firstMember, frame.lastMember - frame.firstMember);
    if (frame.kind != FlameFrame::Kind::Merged)
        return {&frame.node, 1};
    const FlameFrame *parent = &m_frames[frame.parent];
    if (parent->kind == FlameFrame::Kind::Merged)
        parent = &m_frames[parent->parent];
    return m_tree->children(parent->node).subspan(frame.firstSibling, frame.siblingCount);
}

double FlameLayout::ownWeightOf(const FlameFrame &frame) const
{
    double weight = 0;
    for (const NodeId node : nodesOf(frame))
        weight += m_tree->nodes()[node].own.weight;
    return weight;
}

std::optional<std::uint32_t> FlameLayout::frameOf(NodeId node) const
{
    const auto lastWhere = [this](auto isWanted) -> std::optional<std::uint32_t> {
        const auto frames = m_frames | std::views::drop(1) | std::views::reverse;
        const auto found = std::ranges::find_if(frames, isWanted);
        return found == frames.end() ? std::nullopt : std::optional(indexOf(*found));
    };
    if (m_direction == FlameDirection::BottomUp) {
        const auto place = std::ranges::find(m_members, node) - m_members.begin();
        return lastWhere([&](const auto &frame) { return frame.firstMember <= place && place < frame.lastMember; });
    }
    std::vector<bool> isOnPath(m_tree->nodes().size());
    for (NodeId step = node; step != rootNode; step = m_tree->nodes()[step].parent)
        isOnPath[step] = true;
    return lastWhere([&](const FlameFrame &frame) {
        if (frame.kind == FlameFrame::Kind::Named)
            return frame.node == node;
        return std::ranges::any_of(nodesOf(frame), [&](NodeId hidden) { return isOnPath[hidden]; });
    });
}

std::vector<bool> matchingLabels(const FlameTree &tree, const Pattern &pattern)
{
    std::vector<bool> matches;
    for (const std::string &label : tree.labels())
        matches.push_back(pattern.matches(label));
    return matches;
}

FlameMatches matchFrames(const FlameLayout &layout, const std::vector<bool> &matchingLabels)
{
    const std::vector<FlameNode> &nodes = layout.tree().nodes();
    const bool isTopDown = layout.direction() == FlameDirection::TopDown;
    FlameMatches matches;

    std::vector<std::uint32_t> depths(nodes.size());
    std::vector<std::uint32_t> highestMatches(nodes.size()); // the depth of the first match on its path, or 0
    for (NodeId node = rootNode + 1; node < nodes.size(); ++node) {
        depths[node] = depths[nodes[node].parent] + 1;
        highestMatches[node] = highestMatches[nodes[node].parent];
        if (highestMatches[node] == 0 && matchingLabels[nodes[node].label]) {
            highestMatches[node] = depths[node];
            matches.weight += layout.tree().total(node).weight;
        }
    }
    std::vector<bool> holdsMatch(nodes.size());
    for (std::size_t node = nodes.size(); node-- > rootNode + 1;) {
        if (holdsMatch[node] || (matchingLabels[nodes[node].label] && layout.tree().total(node).weight > 0))
            holdsMatch[node] = holdsMatch[nodes[node].parent] = true;
    }
    const FlameFrame &focus = layout.frames()[layout.focusFrame()];
    for (const FlameFrame &frame : layout.frames()) {
        // Bottom-up, a merged frame hides the callers from its own row on. A merged focus takes a row but no caller.
        const std::uint32_t shownCallers = frame.row - (focus.kind == FlameFrame::Kind::Merged ? 2 : 1);
        const auto hidesMatch = [&](NodeId node) {
            return isTopDown ? holdsMatch[node]
                             : nodes[node].own.weight > 0 && highestMatches[node] != 0 &&
                                   highestMatches[node] + shownCallers <= depths[node];
        };
        if (frame.kind == FlameFrame::Kind::Merged && &frame != &focus)
            matches.ofFrames.push_back(std::ranges::any_of(layout.nodesOf(frame), hidesMatch));
        else
            matches.ofFrames.push_back(frame.kind == FlameFrame::Kind::Named &&
                                       matchingLabels[nodes[frame.node].label]);
    }
    return matches;
}

} // namespace wideshot
