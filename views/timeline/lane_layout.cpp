#include "views/timeline/lane_layout.h"

#include "model/thread_lanes.h"
#include "views/common/view_state.h"
#include "views/timeline/row_lister.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace wideshot {
namespace {

// Heights in logical pixels.
constexpr double minorHeight = 18;
constexpr double comfortableRow = 19;
constexpr double tallestRow = 72;
constexpr double tallestDepth = 32;
constexpr double thinnestLabelledRow = 14;
constexpr double thinnestUngroupedRow = 9;
constexpr double thinnestDepth = 2;
constexpr double thinnestCompanion = 2;
constexpr double comfortableCompanion = 12;
constexpr double tallestCompanion = 20;
constexpr double companionShare = 0.5; // of a lane's height

using Lanes = std::span<const LaneId>;

struct RowCounts
{
    double minors = 0;
    double companions = 0;
    double collapsed = 0;
    double expanded = 0;
    double depths = 0;

    explicit RowCounts(std::span<const Row> rows)
    {
        for (const Row &row : rows) {
            ++(row.isMinor ? minors : row.depths > 0 ? expanded : row.isCompanion ? companions : collapsed);
            depths += row.depths;
        }
    }
    [[nodiscard]] double lines() const { return minors + collapsed + depths + companionShare * companions; }
};

// In device pixels.
struct RowHeights
{
    double minor = 0;
    double collapsed = 0;
    double depth = 0;
    double companion = 0;

    [[nodiscard]] double of(const Row &row) const
    {
        return row.isMinor ? minor : row.depths > 0 ? depth * row.depths : row.isCompanion ? companion : collapsed;
    }
    [[nodiscard]] double total(const RowCounts &counts) const
    {
        return minor * counts.minors + collapsed * counts.collapsed + depth * counts.depths +
               companion * counts.companions;
    }
};

// Rows grow to use the height, and shrink only if that saves scrolling and leaves room for labels.
RowHeights naturalHeights(const RowCounts &counts, double height, double ratio)
{
    const double comfortable = std::round(comfortableRow * ratio);
    RowHeights heights;
    heights.companion = std::floor(std::clamp(companionShare * height / std::max(1.0, counts.lines()),
                                              comfortableCompanion * ratio, tallestCompanion * ratio));
    height -= heights.companion * counts.companions;
    const double even = height / std::max(1.0, counts.minors + counts.collapsed + counts.expanded);
    const double least = even >= thinnestLabelledRow * ratio ? std::min(even, comfortable) : comfortable;

    heights.minor = std::floor(std::min(minorHeight * ratio, least + 2 * ratio));
    const double rest = height - heights.minor * counts.minors;
    const double perLine = rest / std::max(1.0, counts.collapsed + counts.depths);
    const double perLane = rest / std::max(1.0, counts.collapsed + counts.expanded);
    heights.depth = std::floor(std::clamp(perLine, comfortable - ratio, tallestDepth * ratio));
    const double left = (rest - heights.depth * counts.depths) / std::max(1.0, counts.collapsed);
    const double lowest = even >= thinnestLabelledRow * ratio ? std::min(least, perLane) : least;
    heights.collapsed = std::floor(std::clamp(left, lowest, tallestRow * ratio));
    return heights;
}

void stackRows(std::span<Row> rows, const RowHeights &heights)
{
    double y = 0;
    for (Row &row : rows) {
        row.top = static_cast<int>(std::lround(y));
        y += heights.of(row);
        row.height = static_cast<int>(std::lround(y)) - row.top;
    }
}

// One pixel row for each few neighbours.
std::vector<Row> mergedRows(std::span<const Row> rows, int height)
{
    std::vector<Row> merged;
    const auto count = static_cast<std::size_t>(height);
    for (std::size_t y = 0; y < count; ++y) {
        const std::size_t first = rows.size() * y / count;
        const std::size_t last = rows.size() * (y + 1) / count - 1;
        Row row = rows[first];
        if (last > first)
            row = {.kind = Row::Kind::Neighbours, .lanes = {row.lanes.data(), &rows[last].lanes.back() + 1}};
        row.top = static_cast<int>(y);
        row.height = 1;
        merged.push_back(row);
    }
    return merged;
}

void mergeCompanions(std::vector<Row> &rows)
{
    Row *thread = nullptr;
    for (Row &row : rows) {
        row.hasCompanionBelow = false;
        if (!row.isCompanion)
            thread = &row;
        else if (thread != nullptr)
            thread->lanes = {thread->lanes.data(), &row.lanes.back() + 1};
    }
    std::erase_if(rows, [](const Row &row) { return row.isCompanion; });
}

// Gives up the headers, then Sampled and Kernel lanes, then the depths, then a row for each lane, as far as it must.
void fitRows(std::vector<Row> &rows, int height, double ratio)
{
    const auto unit = [&] { return height / std::max(1.0, RowCounts(rows).lines()); };
    if (unit() < thinnestUngroupedRow * ratio) {
        std::erase_if(rows, [](const Row &row) { return row.isHeader; });
        for (Row &row : rows) {
            row.indent = row.isCompanion ? 1 : 0;
            row.isUnderProcess = false;
        }
    }
    if (unit() * companionShare < thinnestCompanion * ratio)
        mergeCompanions(rows);
    if (unit() < thinnestDepth * ratio) {
        for (Row &row : rows)
            row.depths = 0;
    }
    // Rows that are tall enough for details are all alike; thinner ones share out every pixel.
    const double each = unit() > (LaneLayout::thinnestDetailed - 1) * ratio ? std::floor(unit()) : unit();
    if (each < 1)
        rows = mergedRows(rows, height);
    else
        stackRows(rows,
                  {.minor = each, .collapsed = each, .depth = each, .companion = std::floor(each * companionShare)});
}

void arrange(std::vector<Row> &rows, const RowHeights &heights, int height, double ratio, bool fits)
{
    if (fits && heights.total(RowCounts(rows)) > height)
        fitRows(rows, height, ratio);
    else
        stackRows(rows, heights);
}

// Each thread counts once, and lanes that show no work would only dilute the shares of a folded group.
std::vector<LaneId> lanesDrawnIn(const Trace &trace, const Row &row)
{
    if (row.kind == Row::Kind::Lane)
        return {row.lanes.front()};
    std::vector<LaneId> lanes(row.lanes.begin(), row.lanes.end());
    std::ranges::sort(lanes);
    lanes = countedLanes(trace, lanes);
    const auto isOverview = [&](LaneId lane) { return trace.lanes[lane].kind == LaneKind::Overview; };
    if (row.kind != Row::Kind::Neighbours && !std::ranges::all_of(lanes, isOverview))
        std::erase_if(lanes, isOverview);
    return lanes;
}

} // namespace

int depthCount(const Trace &trace, LaneId lane)
{
    std::uint32_t count = 0;
    for (const StackId stack : trace.lanes[lane].stacks())
        count += trace.stacks[stack].height;
    return std::max(1, static_cast<int>(count));
}

LaneLayout::LaneLayout(const ViewState &state, int height, double pixelRatio, bool fits)
    : m_ownedTrace(state.trace), m_trace(*state.trace), m_height(std::max(2, height)), m_pixelRatio(pixelRatio),
      m_rowOfLane(m_trace.lanes.size(), nullptr)
{
    const std::vector<LaneId> shown = state.shownLanes();
    std::vector<bool> isUnplaced(m_trace.lanes.size());
    for (const LaneId lane : shown)
        isUnplaced[lane] = true;
    const auto takeFrom = [&](Lanes lanes) {
        for (const LaneId lane : lanes) {
            if (isUnplaced[lane])
                m_lanes.push_back(lane);
            isUnplaced[lane] = false;
        }
    };
    std::vector<LaneId> pinned = state.lanes.pinned;
    std::erase_if(pinned, [this](LaneId lane) { return m_trace.lanes[lane].thread.has_value(); });
    takeFrom(withCompanions(m_trace, pinned));
    const std::size_t pinnedCount = m_lanes.size();
    takeFrom(shown);
    putStandInsFirst(m_trace, m_lanes);

    m_rows = ungroupedRows(state, lanes().first(pinnedCount));
    std::vector<Row> rest = groupedRows(state, lanes().subspan(pinnedCount));
    if (!m_rows.empty()) {
        const int room = rest.empty() ? m_height : m_height / 2;
        const double share = std::ceil(m_height * static_cast<double>(pinnedCount) / static_cast<double>(shown.size()));
        const double wanted = std::max(share, RowCounts(m_rows).lines() * pixels(comfortableRow + 3));
        arrange(m_rows, naturalHeights(RowCounts(m_rows), std::min<double>(wanted, room), pixelRatio), room, pixelRatio,
                true);
        for (Row &row : m_rows)
            row.isPinned = true;
        m_pinnedHeight = m_rows.back().bottom();
    }
    const int room = m_height - m_pinnedHeight;
    arrange(rest, naturalHeights(RowCounts(rest), room, pixelRatio), room, pixelRatio, fits);
    for (Row &row : rest) {
        row.top += m_pinnedHeight;
        m_rows.push_back(row);
    }
    for (const Row &row : m_rows) {
        for (const LaneId lane : row.isHeader ? Lanes() : row.lanes)
            m_rowOfLane[lane] = &row;
    }
}

int LaneLayout::comfortableHeight(const ViewState &state)
{
    std::vector<LaneId> shown = state.shownLanes();
    putStandInsFirst(*state.trace, shown);
    const RowHeights heights{.minor = minorHeight,
                             .collapsed = comfortableRow + 3,
                             .depth = comfortableRow + 3,
                             .companion = comfortableCompanion + 2};
    return static_cast<int>(heights.total(RowCounts(groupedRows(state, shown))));
}

int LaneLayout::pixels(double logical) const
{
    return std::max(1, static_cast<int>(logical * m_pixelRatio));
}

int LaneLayout::maxScroll() const
{
    return m_rows.empty() ? 0 : std::max(0, m_rows.back().bottom() - m_height);
}

PlacedRow LaneLayout::place(const Row &row, int scroll) const
{
    const int top = row.isPinned ? row.top : row.top - scroll;
    return {.row = &row,
            .top = top,
            .visibleTop = std::max(top, row.isPinned ? 0 : m_pinnedHeight),
            .visibleBottom = std::min(top + row.height, m_height)};
}

std::vector<PlacedRow> LaneLayout::visibleRows(int scroll) const
{
    std::vector<PlacedRow> placed;
    for (auto row = m_rows.begin(); row != m_rows.end() && row->isPinned; ++row)
        placed.push_back(place(*row, scroll));
    auto row = std::ranges::upper_bound(m_rows, m_pinnedHeight + scroll, {}, &Row::bottom);
    for (; row != m_rows.end() && row->top - scroll < m_height; ++row)
        placed.push_back(place(*row, scroll));
    return placed;
}

std::optional<PlacedRow> LaneLayout::rowAt(int y, int scroll) const
{
    const auto row = std::ranges::upper_bound(m_rows, y < m_pinnedHeight ? y : y + scroll, {}, &Row::bottom);
    if (y < 0 || y >= m_height || row == m_rows.end())
        return std::nullopt;
    return place(*row, scroll);
}

int LaneLayout::gapBelow(const Row &row) const
{
    if (row.hasCompanionBelow)
        return isThin(row.height) ? 0 : pixels(1);
    if (row.isCompanion && row.height >= pixels(10))
        return pixels(row.height >= pixels(16) ? 4 : 2);
    if (row.height >= pixels(30))
        return pixels(4);
    if (row.height >= pixels(16))
        return pixels(2);
    return isThin(row.height) ? 0 : pixels(1);
}

// Of the band below a collapsed lane's own states, for those that overlap them; of a folded row, for the kernel's.
int LaneLayout::overlapHeight(const Row &row) const
{
    const bool hasBand =
        row.kind == Row::Kind::Lane ? m_trace.lanes[row.lanes.front()].stackCount > 1 : row.hasKernelBand;
    return hasBand && !isThin(row.height) ? row.height / 3 : 0;
}

Strip LaneLayout::depthBand(const PlacedRow &placed, int index) const
{
    const Row &row = *placed.row;
    const auto edge = [&](std::int64_t line) { return placed.top + static_cast<int>(line * row.height / row.depths); };
    const int height = edge(index + 1) - edge(index);
    const int gap = isThin(height) ? 0 : pixels(index + 1 == row.depths && height >= pixels(16) ? 2 : 1);
    return {.top = edge(index), .height = height - gap};
}

Strip LaneLayout::overlapBand(const PlacedRow &placed) const
{
    const int top = firstBandOf(placed).bottom() + 1;
    return {.top = top, .height = overlapHeight(*placed.row) - 1};
}

Strip LaneLayout::firstBandOf(const PlacedRow &placed) const
{
    const Row &row = *placed.row;
    if (row.depths > 0)
        return depthBand(placed, 0);
    return {.top = placed.top, .height = row.height - gapBelow(row) - overlapHeight(row)};
}

Strip LaneLayout::bandOf(const PlacedRow &placed, const State &state) const
{
    const StackId firstStack = m_trace.lanes[state.lane].firstStack;
    const Row &row = *placed.row;
    if (row.depths == 0 || state.lane != row.lanes.front()) {
        const bool isBelow =
            row.hasKernelBand ? m_trace.lanes[state.lane].kind == LaneKind::Kernel : state.stack > firstStack;
        return isBelow && overlapHeight(row) > 0 ? overlapBand(placed) : firstBandOf(placed);
    }
    std::uint32_t index = state.depth;
    for (StackId stack = firstStack; stack < state.stack; ++stack)
        index += m_trace.stacks[stack].height;
    return depthBand(placed, static_cast<int>(index));
}

std::vector<Strip> LaneLayout::depthStrips(const PlacedRow &placed) const
{
    std::vector<Strip> strips;
    int index = 0;
    for (const StackId stack : m_trace.lanes[placed.row->lanes.front()].stacks()) {
        for (std::uint32_t depth = 0; depth < m_trace.stacks[stack].height; ++depth) {
            Strip strip = depthBand(placed, index++);
            if (strip.top >= placed.visibleBottom)
                return strips;
            if (strip.bottom() <= placed.visibleTop)
                continue;
            strip.stacks = {stack};
            strip.depth = depth;
            strips.push_back(std::move(strip));
        }
    }
    return strips;
}

std::vector<Strip> LaneLayout::stripsOf(const PlacedRow &placed) const
{
    const Row &row = *placed.row;
    if (row.isHeader)
        return {};
    if (row.depths > 0)
        return depthStrips(placed);

    std::vector<Strip> strips{firstBandOf(placed)};
    const std::vector<LaneId> lanes = lanesDrawnIn(m_trace, row);
    strips.front().laneCount = lanes.size();
    if (overlapHeight(row) > 0)
        strips.push_back(overlapBand(placed));
    for (const LaneId lane : lanes) {
        for (const StackId stack : m_trace.lanes[lane].stacks()) {
            const bool isBelow = stack != m_trace.lanes[lane].firstStack && !row.hasKernelBand;
            (isBelow ? strips.back() : strips.front()).stacks.push_back(stack);
        }
    }
    if (row.hasKernelBand && strips.size() > 1) {
        for (const LaneId lane : row.lanes) {
            if (m_trace.lanes[lane].kind == LaneKind::Kernel && holdsStates(m_trace, lane))
                strips.back().stacks.push_back(m_trace.lanes[lane].firstStack);
        }
        strips.back().laneCount = strips.back().stacks.size();
    }
    std::erase_if(strips, [&](const Strip &strip) {
        return strip.stacks.empty() || strip.bottom() <= placed.visibleTop || strip.top >= placed.visibleBottom;
    });
    return strips;
}

} // namespace wideshot
