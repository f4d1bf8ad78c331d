#include "views/timeline/point_marks.h"

#include "views/common/view_state.h"
#include "views/timeline/shading.h"
#include "views/timeline/time_buckets.h"

#include <QPainter>

#include <algorithm>
#include <array>

namespace wideshot {

namespace {

// A row full of triangles would hide its states.
void subdue(std::span<InstantMark> marks, int height)
{
    for (InstantMark &mark : marks) {
        const int cut = std::max(0, mark.rect.height() - height);
        mark.rect.adjust(cut, 0, -cut, -cut);
        mark.outline = qRgba(qRed(mark.outline), qGreen(mark.outline), qBlue(mark.outline), 80);
        mark.fill = mark.outline;
    }
}

} // namespace

std::vector<InstantMark> layOutInstants(const StripContext &context, const PlacedRow &placed, const TimeAxis &axis)
{
    const LaneLayout &layout = context.layout;
    const Palette &palette = *context.state.palette;
    const Strip band = layout.firstBandOf(placed);
    const int height = std::clamp(band.height * 2 / 5, 1, layout.pixels(6));
    std::vector<InstantMark> marks;
    if (band.top < placed.visibleTop || band.top + height > placed.visibleBottom)
        return marks;

    const TimeBuckets buckets(axis, 2.0 * height + layout.pixels(2));
    for (const LaneId lane : placed.row->lanes) {
        const Instants &instants = context.state.trace->lanes[lane].instants;
        buckets.forEach(instants.times, axis.range(), [&](TimeRange, std::size_t first, std::size_t count) {
            const std::size_t last = first + count;
            const auto nameAt = [&](std::size_t position) { return static_cast<NameId>(instants.names[position]); };
            const Time begin = context.edges.front();
            first = instants.times[first] < begin ? instants.times.lowerBound(begin, first, last) : first;
            while (first < last && palette.isHidden(nameAt(first)))
                ++first;
            if (first == last || instants.times[first] >= context.edges.back())
                return;
            const Time time = instants.times[first];
            const Event event{.time = time, .kind = EventKind::Instant, .lane = lane, .owner = lane, .position = first};
            const bool isLit = !context.state.hits || context.state.hits->contains(event);
            const auto shaded = [&](QRgb colour) { return isLit ? colour : context.shading.dimmed(colour); };
            const int column = std::clamp(static_cast<int>(axis.x(time)), 0, axis.columnCount() - 1);
            marks.push_back({.rect = {column - height + 1, band.top, 2 * height - 1, height},
                             .lane = lane,
                             .position = first,
                             .count = last - first,
                             .fill = shaded(palette.colour(nameAt(first))),
                             .outline = shaded(context.state.theme.arrow.rgb())});
        });
    }
    if (!context.state.hits && marks.size() * 40 > static_cast<std::size_t>(axis.columnCount() / layout.pixelRatio()))
        subdue(marks, layout.pixels(band.height >= layout.pixels(20) ? 3 : 2));
    return marks;
}

void paintInstants(const Pixels &pixels, std::span<const InstantMark> marks)
{
    for (const InstantMark &mark : marks) {
        for (int line = 0; line < mark.rect.height(); ++line) {
            const QRect part(mark.rect.left() + line, mark.rect.top() + line, mark.rect.width() - 2 * line, 1);
            pixels.fill(part, mark.outline);
            if (line > 0 && part.width() > 2)
                pixels.fill(part.adjusted(1, 0, -1, 0), mark.fill);
        }
    }
}

void paintInstants(QPainter &painter, std::span<const InstantMark> marks)
{
    for (const InstantMark &mark : marks) {
        const QRectF rect = mark.rect;
        const std::array corners{rect.topLeft(), rect.topRight(), QPointF(rect.center().x(), rect.bottom())};
        painter.setPen(QPen(QColor::fromRgba(mark.outline), 1));
        painter.setBrush(QColor::fromRgba(mark.fill));
        painter.drawConvexPolygon(corners.data(), static_cast<int>(corners.size()));
    }
}

void paintHits(const StripContext &context, const PlacedRow &placed)
{
    std::vector<std::uint64_t> counts(context.edges.size() - 1);
    for (const LaneId lane : placed.row->lanes)
        context.state.hits->addColumnCounts(lane, context.edges, counts);

    const Strip band = context.layout.firstBandOf(placed);
    const bool isThin = context.layout.isThin(band.height);
    const int flagHeight = isThin ? band.height : std::clamp(band.height / 4, 2, context.layout.pixels(4));
    const int flagWidth = context.layout.pixels(isThin ? 1 : 3);
    const QRect inSight(0, placed.visibleTop, context.pixels.width, placed.visibleBottom - placed.visibleTop);
    for (int column = 0; column < context.pixels.width; ++column) {
        if (counts[static_cast<std::size_t>(column)] > 0)
            context.pixels.fill(QRect(column, band.top, flagWidth, flagHeight) & inSight,
                                context.state.theme.hit.rgb());
    }
}

} // namespace wideshot
