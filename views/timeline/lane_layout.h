#pragma once

#include "model/types.h"

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace wideshot {

struct State;
struct Trace;
struct ViewState;

// In logical pixels.
constexpr double thinnestNamedRow = 7.5;

// One line of the name column, and what lies to the right of it.
struct Row
{
    enum class Kind : std::uint8_t {
        Host,
        Process,
        Lane,
        Neighbours // lanes that share a pixel row
    };

    Kind kind = Kind::Lane;
    std::span<const LaneId> lanes;  // of a Lane: the one whose states it shows, then any of its thread that have no row
    bool isHeader = false;          // of a host or process whose lanes follow; otherwise they are folded into this row
    bool isMinor = false;           // a header, or a lane that shows no work: it does not grow
    bool isCompanion = false;       // a Sampled or Kernel lane under its thread's row
    bool hasCompanionBelow = false; // so no line parts them
    bool hasKernelBand = false;     // it is folded, and its Kernel lanes share a band
    bool isPinned = false;
    bool isUnderProcess = false;
    int indent = 0;
    int depths = 0; // of an expanded lane, over all its stacks; else 0
    int top = 0;
    int height = 0;

    [[nodiscard]] int bottom() const { return top + height; }
};

// A band of pixels that shows one stack, one depth of it, or the shares of several stacks together.
struct Strip
{
    int top = 0;
    int height = 0;
    absl::InlinedVector<StackId, 2> stacks;
    std::optional<std::uint32_t> depth;
    std::size_t laneCount = 1; // it is full where this many stacks are busy

    [[nodiscard]] int bottom() const { return top + height; }
};

// A row as it lies on the screen.
struct PlacedRow
{
    const Row *row = nullptr;
    int top = 0;
    // The part that is not scrolled out of sight.
    int visibleTop = 0;
    int visibleBottom = 0;
};

// Where each lane goes. All lengths are device pixels, from the top of the first row.
class LaneLayout
{
public:
    // In logical pixels. Anything thinner has no gaps, and blends its shares instead of stacking them.
    static constexpr int thinnestDetailed = 7;

    // With `fits`, nothing lies below `height`.
    LaneLayout(const ViewState &state, int height, double pixelRatio, bool fits);
    LaneLayout(const LaneLayout &) = delete;
    LaneLayout &operator=(const LaneLayout &) = delete;

    // In logical pixels.
    [[nodiscard]] static int comfortableHeight(const ViewState &state);

    // Whether a line lies at the row's bottom.
    [[nodiscard]] bool isUnderlined(const Row &row) const
    {
        return !row.isHeader && !row.hasCompanionBelow && row.height >= pixels(row.isCompanion ? 10 : 16);
    }
    [[nodiscard]] std::span<const Row> rows() const { return m_rows; }
    [[nodiscard]] const Trace &trace() const { return m_trace; }
    // The shown lanes, from the top.
    [[nodiscard]] std::span<const LaneId> lanes() const { return m_lanes; }
    [[nodiscard]] int height() const { return m_height; }
    [[nodiscard]] double pixelRatio() const { return m_pixelRatio; }
    // Logical pixels as whole device pixels, at least one.
    [[nodiscard]] int pixels(double logical) const;
    [[nodiscard]] bool isThin(int height) const { return height < pixels(thinnestDetailed); }
    [[nodiscard]] int pinnedHeight() const { return m_pinnedHeight; }
    [[nodiscard]] int maxScroll() const;

    // The row that shows the lane's states; null if the lane is not shown.
    [[nodiscard]] const Row *rowOf(LaneId lane) const { return m_rowOfLane[lane]; }
    [[nodiscard]] PlacedRow place(const Row &row, int scroll) const;
    [[nodiscard]] std::vector<PlacedRow> visibleRows(int scroll) const;
    [[nodiscard]] std::optional<PlacedRow> rowAt(int y, int scroll) const;

    // Those in sight, from the top.
    [[nodiscard]] std::vector<Strip> stripsOf(const PlacedRow &placed) const;
    // Where a state of the row is drawn, in sight or not. Only `top` and `height` are set.
    [[nodiscard]] Strip bandOf(const PlacedRow &placed, const State &state) const;
    // The same for the lane's own states in a collapsed row, and for the top depth in an expanded one.
    [[nodiscard]] Strip firstBandOf(const PlacedRow &placed) const;

private:
    [[nodiscard]] int gapBelow(const Row &row) const;
    [[nodiscard]] int overlapHeight(const Row &row) const;
    [[nodiscard]] Strip depthBand(const PlacedRow &placed, int index) const;
    [[nodiscard]] Strip overlapBand(const PlacedRow &placed) const;
    [[nodiscard]] std::vector<Strip> depthStrips(const PlacedRow &placed) const;

    std::shared_ptr<const Trace> m_ownedTrace; // a picture or a menu may outlast its snapshot
    const Trace &m_trace;
    int m_height;
    double m_pixelRatio;
    int m_pinnedHeight = 0;
    std::vector<LaneId> m_lanes;
    std::vector<Row> m_rows;
    std::vector<const Row *> m_rowOfLane;
};

// How many rows the lane has when it is expanded; at least 1.
[[nodiscard]] int depthCount(const Trace &trace, LaneId lane);

} // namespace wideshot
