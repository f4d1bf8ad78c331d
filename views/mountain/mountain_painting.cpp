#include "views/mountain/mountain_painting.h"

#include "model/text.h"
#include "views/chart/chart_painting.h"
#include "views/common/fill_rects.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/export/picture_frame.h"

#include <QPainter>

#include <numeric>

namespace wideshot {

namespace {

constexpr float dimmedBand = 0.7F;

int legendLinesIn(const QRect &area)
{
    return area.height() > 360 ? 2 : 1;
}

int legendLineHeight(const Theme &theme)
{
    return QFontMetrics(theme.smallFont()).height() + 3;
}

// Where the band leaves the most room for it, if that is enough. `rects` are the band's, from the left.
void labelBand(QPainter &painter, std::span<const QRectF> rects, const QString &label, const QColor &fill)
{
    const QFontMetrics metrics = painter.fontMetrics();
    const double width = metrics.horizontalAdvance(label) + 8;
    QRectF best(0, 0, 0, metrics.height());
    for (std::size_t first = 0; first < rects.size(); ++first) {
        QRectF room = rects[first];
        for (std::size_t next = first + 1; next < rects.size() && room.width() < width &&
                                           room.height() > best.height() && rects[next].left() - room.right() < 0.01;
             ++next) {
            room.setCoords(room.left(), std::max(room.top(), rects[next].top()), rects[next].right(),
                           std::min(room.bottom(), rects[next].bottom()));
        }
        if (room.width() >= width && room.height() > best.height())
            best = room;
    }
    if (best.isEmpty())
        return;
    painter.setPen(textColourOn(fill));
    drawLabel(painter, best.center(), Qt::AlignCenter, label);
}

QString shortBandLabel(const QFontMetrics &metrics, const ViewState &state, const MountainBand &band)
{
    return metrics.elidedText(bandLabel(state, band).left(400), Qt::ElideRight, 32 * metrics.averageCharWidth());
}

// Columns of one height make one rectangle.
void paintBands(QPainter &painter, const ViewState &state, const Mountain &mountain, const TimeAxis &axis,
                const QRectF &plot, const std::vector<bool> &stressed)
{
    const double perLane = plot.height() / static_cast<double>(std::max<std::size_t>(mountain.lanes.size(), 1));
    const bool isOwnAxis = axis.columnEdges() == mountain.edges;
    const auto xOf = [&](std::size_t edge) {
        const double x = isOwnAxis ? axis.columnX(static_cast<int>(edge)) : axis.x(mountain.edges[edge]);
        return std::clamp(x, plot.left(), plot.right());
    };
    const double pixel = axis.columnWidth();
    const auto yOf = [&](double count) { return plot.bottom() - (std::round(count * perLane / pixel) * pixel); };
    std::vector<double> below(mountain.columnCount());
    std::vector<QRectF> rects;
    for (std::size_t band = 0; band < mountain.bands.size(); ++band) {
        rects.clear();
        for (std::size_t column = 0; column < below.size(); ++column) {
            const double bottom = yOf(below[column]);
            below[column] += mountain.countsOf(column)[band];
            const QRectF rect(QPointF(xOf(column), yOf(below[column])), QPointF(xOf(column + 1), bottom));
            if (rect.isEmpty())
                continue;
            if (!rects.empty() && rects.back().topRight() == rect.topLeft() &&
                rects.back().bottomRight() == rect.bottomLeft())
                rects.back().setRight(rect.right());
            else
                rects.push_back(rect);
        }
        const QColor fill = blend(bandColour(state, mountain.bands[band]), state.theme.background,
                                  stressed.empty() || stressed[band] ? 0 : dimmedBand);
        fillRects(painter, rects, fill);
        labelBand(painter, rects, shortBandLabel(painter.fontMetrics(), state, mountain.bands[band]), fill);
    }
}

// The most time first, as many as fit.
void paintBandLegend(QPainter &painter, const ViewState &state, const Mountain &mountain, const QRect &area, int left)
{
    std::vector<std::size_t> order(mountain.bands.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t band) { return mountain.times[band]; });
    const double all = std::reduce(mountain.times.begin(), mountain.times.end());
    const QFontMetrics metrics = painter.fontMetrics();
    const int lineCount = legendLinesIn(area);
    std::size_t place = 0;
    for (int index = 0; index < lineCount; ++index) {
        TextLine line(painter, QRect(left, area.top() + (index * legendLineHeight(state.theme)),
                                     area.right() - left - 4, legendLineHeight(state.theme)));
        for (; place < order.size(); ++place) {
            const MountainBand &band = mountain.bands[order[place]];
            const QString rest =
                index + 1 < lineCount ? QString() : QObject::tr("and %1 more").arg(order.size() - place);
            const QString text = shortBandLabel(metrics, state, band) + u' ' +
                                 plainText(formatShare(all > 0 ? mountain.times[order[place]] / all : 0));
            if (!line.addEntry(bandColour(state, band).rgb(), text, state.theme.text,
                               place + 1 < order.size() ? TextLine::widthOf(metrics, rest, false) : 0)) {
                line.add(rest, state.theme.mutedText);
                break;
            }
        }
    }
}

void paintMountainRuler(QPainter &painter, const Theme &theme, const TimeAxis &axis, const QRectF &plot)
{
    const Ruler ruler(axis);
    painter.setPen(theme.text);
    drawLabel(painter, {plot.left() - 6, plot.top() - 9}, Qt::AlignRight | Qt::AlignBottom, QObject::tr("Lanes"));
    drawLabel(painter, {plot.left() - 18, plot.bottom() + 3}, Qt::AlignRight | Qt::AlignTop, plainText(ruler.offset));
    painter.setPen(theme.mutedText);
    for (const Ruler::Tick &tick : ruler.ticks) {
        const double x = std::floor(std::max(axis.x(tick.time), plot.left()));
        const QString label = plainText(tick.label);
        painter.fillRect(QRectF(x, plot.bottom(), 1, 6), theme.mutedText);
        if (x + 4 + painter.fontMetrics().horizontalAdvance(label) <= plot.right())
            drawLabel(painter, {x + 4, plot.bottom() + 3}, Qt::AlignLeft | Qt::AlignTop, label);
    }
}

} // namespace

std::vector<LaneId> mountainLanes(const ViewState &state)
{
    std::vector<LaneId> lanes;
    std::ranges::set_intersection(state.scope().lanes, state.workLanes(), std::back_inserter(lanes));
    return lanes;
}

Mountain shownMountain(const ViewState &state, std::vector<Time> edges, const std::stop_token &stop)
{
    return mountainRange(
        *state.trace, mountainLanes(state), std::move(edges),
        [&](PathId path) { return state.palette->visiblePath(path); }, stop);
}

QString bandLabel(const ViewState &state, const MountainBand &band)
{
    return band.name ? state.palette->label(*band.name) : plainText(restLabel(band.category));
}

QColor bandColour(const ViewState &state, const MountainBand &band)
{
    if (band.name)
        return {state.palette->colour(*band.name)};
    return blend(Palette::categoryColour(band.category, state.theme), state.theme.border, 0.65F);
}

QRectF mountainPlot(const Theme &theme, const TimeAxis &axis, const QRect &area)
{
    const int line = legendLineHeight(theme);
    const double above = (legendLinesIn(area) * line) + 7;
    return {axis.left(), area.top() + above, axis.width(), std::max(1.0, area.height() - above - line - 3)};
}

void paintMountain(QPainter &painter, const ViewState &state, const Mountain &mountain, const TimeAxis &axis,
                   const QRect &area, const std::vector<bool> &stressed)
{
    const QRectF plot = mountainPlot(state.theme, axis, area);
    paintAmountAxis(painter, state.theme, plot, static_cast<double>(std::max<std::size_t>(mountain.lanes.size(), 1)),
                    ChartUnit::Count);
    paintBands(painter, state, mountain, axis, plot, stressed);
    paintMountainRuler(painter, state.theme, axis, plot);
    if (state.showsLegend)
        paintBandLegend(painter, state, mountain, area, static_cast<int>(plot.left()) + 8);
    if (mountain.bands.empty())
        paintEmptyText(painter, state.theme, plot.toRect(), QObject::tr("No state takes time in this range."));
}

Picture mountainPicture(ViewState state, QSize size, const PictureOptions &options)
{
    return {size, [state = std::move(state), size, options](QPainter &painter, const std::stop_token &stop) {
                constexpr int leftMargin = 56;
                const TimeAxis axis(state.visible, leftMargin, size.width() - leftMargin - PictureFrame::indent,
                                    options.pixelRatio);
                const Mountain mountain = shownMountain(state, axis.columnEdges(), stop);
                std::vector<bool> stressed;
                for (std::size_t band = 0; options.names && band < mountain.bands.size(); ++band)
                    stressed.push_back(mountain.bands[band].name && (*options.names)[*mountain.bands[band].name]);
                const PictureFrame frame(state, size, PictureFrame::Legend::None);
                frame.paintTitle(
                    painter, state,
                    QObject::tr("Mountain range %1").arg(scopeWords(*state.trace, {state.visible, mountain.lanes})),
                    {});
                paintMountain(painter, state, mountain, axis, frame.body().adjusted(0, 6, 0, -2), stressed);
            }};
}

} // namespace wideshot
