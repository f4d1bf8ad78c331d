#pragma once

#include "model/analysis/charts/flame_tree.h"

#include <memory>
#include <optional>
#include <stop_token>

namespace wideshot {

class Pattern;

enum class FlameDirection : std::uint8_t {
    TopDown, // below a frame lies what it calls
    BottomUp // the first row has each label's own weight, and below a frame lie its callers
};

// The frame that fills the width.
struct FlameFocus
{
    std::vector<LabelId> labels; // from the first row down; none for the whole graph
    // If there is a count: only so many of the frames below that one, from the `first` heaviest on.
    std::uint32_t first = 0;
    std::uint32_t count = 0;

    bool operator==(const FlameFocus &) const = default;
};

struct FlameFrame
{
    enum class Kind : std::uint8_t {
        Root,
        Named,
        Merged // siblings that are too narrow to tell apart
    };

    Kind kind = Kind::Root;
    // One that has its label; top-down, the very node that it shows. If merged, that of the heaviest in it.
    NodeId node = rootNode;
    FlameSums sums;
    std::uint32_t parent = 0; // in the layout's frames
    std::uint32_t row = 0;    // 0 for the root
    double left = 0;          // as shares of the width
    double width = 1;
    std::uint32_t firstSibling = 0; // its place among its siblings, by weight
    std::uint32_t siblingCount = 1; // how many it stands for
    std::uint32_t firstMember = 0;  // bottom-up: the part of the layout's members that it sums
    std::uint32_t lastMember = 0;
    bool isCut = false; // it has callers, which only a zoom into it shows
};

// The frames of a tree that can be made out at one zoom. Its cost is linear in the tree's nodes, however deep.
class FlameLayout
{
public:
    // Bottom-up, the rows below the focus stop here: all the callers of every path would be quadratic in the depth.
    static constexpr std::uint32_t mostCallerRows = 64;

    // Frames under `narrowest`, a share of the width, are merged. Of a focus that the tree lacks, it takes the part
    // that it has. Throws Cancelled.
    FlameLayout(std::shared_ptr<const FlameTree> tree, FlameDirection direction, const FlameFocus &focus,
                double narrowest, const std::stop_token &stop = {});

    [[nodiscard]] const FlameTree &tree() const { return *m_tree; }
    [[nodiscard]] FlameDirection direction() const { return m_direction; }
    // By row, then from the left. The first is the root; those down to the focus have the whole width.
    [[nodiscard]] const std::vector<FlameFrame> &frames() const { return m_frames; }
    [[nodiscard]] std::uint32_t focusFrame() const { return m_focusFrame; }
    [[nodiscard]] std::uint32_t rowCount() const { return m_frames.back().row + 1; }
    [[nodiscard]] std::span<const FlameFrame> row(std::uint32_t row) const;
    [[nodiscard]] std::span<const FlameFrame> childrenOf(std::uint32_t frame) const;
    [[nodiscard]] std::uint32_t indexOf(const FlameFrame &frame) const
    {
        return static_cast<std::uint32_t>(&frame - m_frames.data());
    }

    // What zooms into the frame.
    [[nodiscard]] FlameFocus focusOn(std::uint32_t frame) const;
    // The nodes whose calls the frame counts. Bottom-up, they all have the label of its ancestor in the first row.
    [[nodiscard]] std::span<const NodeId> nodesOf(const FlameFrame &frame) const;
    // Of those nodes, without their children.
    [[nodiscard]] double ownWeightOf(const FlameFrame &frame) const;
    // Top-down, the frame that shows the node, or the merged one that hides it. Bottom-up, the lowest that counts it.
    [[nodiscard]] std::optional<std::uint32_t> frameOf(NodeId node) const;

private:
    class Builder;

    std::shared_ptr<const FlameTree> m_tree;
    FlameDirection m_direction;
    std::vector<FlameFrame> m_frames;
    std::vector<NodeId> m_members;
    std::uint32_t m_focusFrame = 0;
};

// What a search finds. It does not depend on the zoom.
struct FlameMatches
{
    std::vector<bool> ofFrames; // its label matches; for a merged frame, any that it hides
    double weight = 0;          // of all matching nodes with what they call, each counted once
};

[[nodiscard]] std::vector<bool> matchingLabels(const FlameTree &tree, const Pattern &pattern);
[[nodiscard]] FlameMatches matchFrames(const FlameLayout &layout, const std::vector<bool> &matchingLabels);

} // namespace wideshot
