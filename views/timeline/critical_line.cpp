#include "views/timeline/critical_line.h"

#include "model/analysis/causes/critical_path.h"
#include "model/column_edges.h"
#include "views/common/view_state.h"
#include "views/timeline/strip_painter.h"

#include <cmath>

namespace wideshot {
namespace {

// Columns of one row in which the path has about the same share.
struct CriticalRun
{
    QRect rect;
    int alpha = 0;
};

constexpr int solidAlpha = 255;

QRgb translucent(const QColor &colour, int alpha)
{
    return qRgba(colour.red(), colour.green(), colour.blue(), alpha);
}

// No share is too small to see.
int alphaOfShare(float share)
{
    constexpr float faintest = 48;
    return share > 0 ? static_cast<int>(std::lround(std::lerp(faintest, float{solidAlpha}, std::min(share, 1.0F)))) : 0;
}

// The lines of pixels that the path takes on a row: all its depths, which it outlines, or the middle of a thin one.
Strip trackOf(const LaneLayout &layout, const PlacedRow &placed)
{
    const int height = placed.row->depths > 0 ? placed.row->height - 1 : layout.firstBandOf(placed).height;
    if (layout.isThin(height))
        return {.top = placed.top + (height - layout.pixels(2)) / 2, .height = layout.pixels(2)};
    const int clearOfLabels = height < layout.pixels(14) ? layout.pixels(1) : 0;
    return {.top = placed.top - clearOfLabels, .height = height + 2 * clearOfLabels};
}

void addRuns(std::span<const float> shares, const Strip &track, int pen, std::vector<CriticalRun> &runs)
{
    const auto count = static_cast<int>(shares.size());
    const bool isOutlined = track.height > 2 * pen;
    for (int first = 0, last = 1; first < count; first = last++) {
        const float share = shares[static_cast<std::size_t>(first)];
        while (last < count && shares[static_cast<std::size_t>(last)] == share)
            ++last;
        if (share <= 0)
            continue;
        runs.push_back({{first, track.top, last - first, isOutlined ? pen : track.height}, alphaOfShare(share)});
        if (isOutlined)
            runs.push_back({{first, track.bottom() - pen, last - first, pen}, alphaOfShare(share)});
    }
}

// The upright line in one column over the rows of the pieces; of many, over those of the first, the last and a sample.
QRect jumpOver(const LaneLayout &layout, std::span<const CriticalPiece> pieces, int column, int scroll)
{
    constexpr std::size_t mostSteps = 16;
    const std::size_t steps = std::min(pieces.size() - 1, mostSteps);
    QRect line;
    for (std::size_t step = 0; step <= steps; ++step) {
        if (const Row *row = layout.rowOf(pieces[(pieces.size() - 1) * step / steps].lane)) {
            const Strip track = trackOf(layout, layout.place(*row, scroll));
            const int top = row->isPinned ? track.top : std::max(track.top, layout.pinnedHeight() - track.height);
            line |= QRect(column, top, 1, track.height);
        }
    }
    return line;
}

// They fade as they crowd, and are gone where every column has one.
void fadeJumps(std::span<CriticalRun> jumps, const LaneLayout &layout)
{
    constexpr std::size_t reach = 4;
    const auto roomy = static_cast<float>(layout.pixels(12));
    for (std::size_t index = 0; index < jumps.size(); ++index) {
        const std::size_t first = index - std::min(index, reach);
        const std::size_t last = std::min(index + reach, jumps.size() - 1);
        const auto width = static_cast<float>(jumps[last].rect.x() - jumps[first].rect.x());
        const float spacing = last - first < reach ? roomy : width / static_cast<float>(last - first);
        jumps[index].alpha = static_cast<int>(solidAlpha * std::min(1.0F, (spacing - 1) / (roomy - 1)));
        if (jumps[index].alpha == solidAlpha)
            jumps[index].rect.setWidth(layout.pixels(2));
    }
}

std::vector<CriticalRun> jumpsOf(const StripContext &context, std::span<const CriticalPiece> pieces, int scroll)
{
    const ColumnEdges columns(context.edges);
    std::vector<CriticalRun> jumps;
    while (pieces.size() > 1) {
        const std::size_t column = columns.columnOf(pieces[1].range.begin);
        const auto isBegun = [&](const CriticalPiece &piece) { return piece.range.begin < context.edges[column + 1]; };
        const auto count = static_cast<std::size_t>(std::ranges::partition_point(pieces, isBegun) - pieces.begin());
        if (const QRect line = jumpOver(context.layout, pieces.first(count), static_cast<int>(column), scroll);
            !line.isNull())
            jumps.push_back({line});
        pieces = pieces.subspan(count - 1);
    }
    fadeJumps(jumps, context.layout);
    std::erase_if(jumps, [](const CriticalRun &jump) { return jump.alpha == 0; });
    return jumps;
}

} // namespace

CriticalLine::CriticalLine(const CriticalPath &path, std::size_t laneCount) : m_path(path), m_lanes(laneCount)
{
    for (const CriticalPiece &piece : path.pieces)
        m_lanes[piece.lane].append(piece.range);
}

void CriticalLine::paint(const StripContext &context, std::span<const PlacedRow> rows, int scroll) const
{
    std::vector<CriticalRun> runs =
        jumpsOf(context, m_path.overlapping({context.edges.front(), context.edges.back()}), scroll);
    std::vector<float> shares(context.edges.size() - 1);
    for (const PlacedRow &placed : rows) {
        Strip track = trackOf(context.layout, placed);
        if (placed.row->isHeader || track.bottom() <= placed.visibleTop)
            continue;
        if (placed.top < placed.visibleTop && track.top < placed.visibleTop) { // under the pinned lanes, or the ruler
            track.height = track.bottom() - placed.visibleTop;
            track.top = placed.visibleTop;
        }
        bool isOnPath = false;
        for (const LaneId lane : placed.row->lanes)
            isOnPath |= addCoveredShares(m_lanes[lane], context.edges, 1, shares);
        if (isOnPath) {
            addRuns(shares, track, context.layout.pixels(2), runs);
            std::ranges::fill(shares, 0);
        }
    }

    // A rim in the background's colour sets it off from any state.
    const Theme &theme = context.state.theme;
    const int rim = context.layout.pixels(1);
    for (const CriticalRun &run : runs) {
        if (run.alpha == solidAlpha)
            context.pixels.fill(run.rect.adjusted(-rim, -rim, rim, rim), translucent(theme.background, 200));
    }
    for (const CriticalRun &run : runs)
        context.pixels.fill(run.rect, translucent(theme.text, run.alpha));
}

} // namespace wideshot
