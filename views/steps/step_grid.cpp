#include "views/steps/step_grid.h"

#include "model/analysis/arithmetic.h"
#include "views/chart/chart_painting.h"
#include "views/common/fill_rects.h"
#include "views/common/qt_text.h"

#include <QPainter>

namespace wideshot {
namespace {

constexpr int gridMargin = 10;
constexpr int smallestGridCell = 2;
constexpr QSize largestGridCell(140, 44);
constexpr int widestRowLabel = 160;
constexpr int gridScaleWidth = 96;
constexpr int gridScaleBarWidth = 10;

// The first of `length` things that falls to a part, when they are dealt in order to `parts`.
int firstOfPart(int part, int parts, int length)
{
    return static_cast<int>(std::int64_t{part} * length / parts);
}

int partHolding(int thing, int parts, int length)
{
    return static_cast<int>((((thing + std::int64_t{1}) * parts) - 1) / length);
}

QString figureOfCell(std::optional<Time> time)
{
    return time ? durationText(time) : QStringLiteral("?");
}

} // namespace

QRect wholeWindowOf(const StepMap &map)
{
    return {0, 0, static_cast<int>(map.columns.size()), static_cast<int>(map.rows.size())};
}

StepGrid::StepGrid(std::shared_ptr<const Trace> trace, std::shared_ptr<const StepMap> map, const QRect &window,
                   const QRect &area, Theme theme)
    : m_trace(std::move(trace)), m_map(std::move(map)), m_window(window & wholeWindowOf(*m_map)), m_area(area),
      m_theme(std::move(theme))
{
    if (m_window.isEmpty())
        m_window = wholeWindowOf(*m_map);
    layOut();
    fillCells();
}

QString StepGrid::labelOf(int row) const
{
    const auto processOf = [this](int other) { return m_trace->lanes[m_map->rows[other].lane].process; };
    const bool sharesProcess = (row > 0 && processOf(row - 1) == processOf(row)) ||
                               (row + 1 < std::ssize(m_map->rows) && processOf(row + 1) == processOf(row));
    const LaneId lane = m_map->rows[row].lane;
    return sharesProcess ? plainText(m_trace->lanes[lane].label).left(400)
                         : QObject::tr("rank %1").arg(m_trace->rankOf(lane));
}

void StepGrid::layOut()
{
    const QFontMetrics metrics(m_theme.smallFont());
    const int labels = std::min(widestRowLabel, std::max(metrics.horizontalAdvance(labelOf(m_window.top())),
                                                         metrics.horizontalAdvance(labelOf(m_window.bottom()))));
    m_plot = m_area.adjusted(gridMargin + labels + 8, metrics.height() + 10, -gridScaleWidth, -gridMargin);
    const auto fitted = [](int room, int count, int largest) {
        return static_cast<int>(std::clamp<std::int64_t>(room, 1, std::int64_t{count} * largest));
    };
    m_plot.setSize({fitted(m_plot.width(), m_window.width(), largestGridCell.width()),
                    fitted(m_plot.height(), m_window.height(), largestGridCell.height())});
    m_counts = {std::clamp(m_plot.width() / smallestGridCell, 1, m_window.width()),
                std::clamp(m_plot.height() / smallestGridCell, 1, m_window.height())};
}

void StepGrid::fillCells()
{
    for (int y = 0; y < m_counts.height(); ++y) {
        for (int x = 0; x < m_counts.width(); ++x)
            m_cells.push_back({firstPlaceOf({x, y})});
    }
    for (int row = m_window.top(); row <= m_window.bottom(); ++row) {
        const StepMap::Row &times = m_map->rows[row];
        const int first = std::max(m_window.left(), static_cast<int>(times.firstColumn));
        const int last = std::min(m_window.right() + 1, static_cast<int>(times.firstColumn + times.times.size()));
        Cell *line = &m_cells[static_cast<std::size_t>(cellOf({first, row}).y()) * m_counts.width()];
        for (int column = first, x = 0; column < last; ++column) {
            while (x + 1 < m_counts.width() &&
                   column - m_window.left() >= firstOfPart(x + 1, m_counts.width(), m_window.width()))
                ++x;
            if (const std::optional<Time> time = times.at(column); time > line[x].time)
                line[x] = {{column, row}, time};
        }
    }
    m_hottest = std::ranges::max_element(m_cells, {}, &Cell::time)->place;
}

QPoint StepGrid::cellOf(QPoint place) const
{
    return {partHolding(place.x() - m_window.left(), m_counts.width(), m_window.width()),
            partHolding(place.y() - m_window.top(), m_counts.height(), m_window.height())};
}

QPoint StepGrid::cellAt(QPoint point) const
{
    return {partHolding(point.x() - m_plot.left(), m_counts.width(), m_plot.width()),
            partHolding(point.y() - m_plot.top(), m_counts.height(), m_plot.height())};
}

QPoint StepGrid::firstPlaceOf(QPoint cell) const
{
    return m_window.topLeft() + QPoint(firstOfPart(cell.x(), m_counts.width(), m_window.width()),
                                       firstOfPart(cell.y(), m_counts.height(), m_window.height()));
}

QRect StepGrid::rectOfCell(QPoint cell) const
{
    const auto cornerOf = [this](QPoint of) {
        return m_plot.topLeft() + QPoint(firstOfPart(of.x(), m_counts.width(), m_plot.width()),
                                         firstOfPart(of.y(), m_counts.height(), m_plot.height()));
    };
    return {cornerOf(cell), cornerOf(cell + QPoint(1, 1)) - QPoint(1, 1)};
}

QRect StepGrid::rectOf(QPoint place) const
{
    return m_window.contains(place) ? rectOfCell(cellOf(place)) : QRect();
}

QPointF StepGrid::placeAt(QPointF point) const
{
    const auto along = [](double offset, int length, int count) {
        return std::clamp(offset / length * count, 0.0, count - 0.001);
    };
    return m_window.topLeft() + QPointF(along(point.x() - m_plot.left(), m_plot.width(), m_window.width()),
                                        along(point.y() - m_plot.top(), m_plot.height(), m_window.height()));
}

std::optional<QPoint> StepGrid::shownAt(QPoint point) const
{
    return m_plot.contains(point) ? std::optional(at(cellAt(point)).place) : std::nullopt;
}

QRect StepGrid::placesIn(const QRect &area) const
{
    const QRect inside = area & m_plot;
    if (inside.isEmpty())
        return {};
    return {firstPlaceOf(cellAt(inside.topLeft())),
            firstPlaceOf(cellAt(inside.bottomRight()) + QPoint(1, 1)) - QPoint(1, 1)};
}

QString StepGrid::toolTipOf(QPoint place) const
{
    const RunStep &step = m_map->columns[place.x()];
    const std::optional<Time> time = m_map->rows[place.y()].at(place.x());
    QString rows = figureRow(plainText(m_map->subject), durationText(time));
    if (m_map->rows.size() > 1)
        rows += figureRow(QObject::tr("Median of the ranks"), durationText(m_map->medianIn(place.x())));
    QString tip = tipTitle(QObject::tr("Step %1 on %2").arg(step.number).arg(labelOf(place.y()))) + figureTable(rows);
    if (!time)
        tip += tipHint(QObject::tr("This rank did not record this step."));
    else if (step.isPartial)
        tip += tipHint(QObject::tr("This step may be incomplete."));
    if (isBinned())
        tip += tipHint(QObject::tr("A cell shows the greatest of several. Drag to zoom in."));
    return tip;
}

void StepGrid::paint(QPainter &painter) const
{
    Time least = maxTime;
    const Time greatest = m_map->rows[m_hottest.y()].at(m_hottest.x()).value_or(0);
    for (const Cell &cell : m_cells) {
        least = std::min(least, cell.time.value_or(greatest));
    }
    // Times that hardly differ must look alike.
    const HeatScale scale =
        HeatScale::between(least, std::max({greatest, scaledTime(least, 1.25), least + 1}), ChartUnit::Time);
    painter.setFont(m_theme.smallFont());
    paintCells(painter, scale);
    paintFigures(painter, scale);
    paintLabels(painter);
    paintScale(painter, scale);
}

void StepGrid::paintCells(QPainter &painter, const HeatScale &scale) const
{
    const int gapX = m_plot.width() >= 10 * m_counts.width() ? 1 : 0;
    const int gapY = m_plot.height() >= 10 * m_counts.height() ? 1 : 0;
    std::array<std::vector<QRectF>, HeatScale::shadeCount + 1> byShade;
    for (int y = 0; y < m_counts.height(); ++y) {
        for (int x = 0, before = -1; x < m_counts.width(); ++x) {
            const std::optional<Time> time = at({x, y}).time;
            const int shade = time ? scale.shadeOf(*time) : HeatScale::shadeCount;
            const QRectF rect = rectOfCell({x, y}).adjusted(0, 0, -gapX, -gapY);
            if (std::exchange(before, shade) == shade && gapX == 0)
                byShade.at(shade).back().setRight(rect.right());
            else
                byShade.at(shade).push_back(rect);
        }
    }
    for (int shade = 0; shade < HeatScale::shadeCount; ++shade)
        fillRects(painter, byShade.at(shade), HeatScale::colourOf(shade, m_theme));
    HeatScale::fillUnknown(painter, m_theme, byShade.back());
}

// In every cell or in none.
void StepGrid::paintFigures(QPainter &painter, const HeatScale &scale) const
{
    const QFontMetrics metrics = painter.fontMetrics();
    const auto fits = [&](const Cell &cell) {
        return metrics.horizontalAdvance(figureOfCell(cell.time)) + 6 < m_plot.width() / m_counts.width();
    };
    if (m_plot.height() / m_counts.height() < metrics.height() || !std::ranges::all_of(m_cells, fits))
        return;
    for (const Cell &cell : m_cells) {
        painter.setPen(textColourOn(cell.time ? HeatScale::colourOf(scale.shadeOf(*cell.time), m_theme)
                                              : HeatScale::unknownColour(m_theme)));
        drawLabel(painter, QRectF(rectOf(cell.place)).center(), Qt::AlignCenter, figureOfCell(cell.time));
    }
}

void StepGrid::paintLabels(QPainter &painter) const
{
    const QFontMetrics metrics = painter.fontMetrics();
    const double right = m_plot.left() - 8;
    painter.setPen(m_theme.text);
    drawLabel(painter, {right, m_plot.top() - 3.0}, Qt::AlignRight | Qt::AlignBottom, QObject::tr("Step"));
    painter.setPen(m_theme.mutedText);
    const auto strideFor = [](double spacing, int count, int length) {
        return roundAmount(std::max(1.0, spacing * count / length), ChartUnit::Count);
    };
    const int widest = metrics.horizontalAdvance(QString::number(m_map->columns[m_window.right()].number));
    const std::int64_t columns = strideFor((1.5 * widest) + 10, m_window.width(), m_plot.width());
    const std::int64_t toRound = (columns - (m_map->columns[m_window.left()].number % columns)) % columns;
    for (std::int64_t column = m_window.left() + toRound; column <= m_window.right(); column += columns) {
        const QRectF cell = rectOf({static_cast<int>(column), m_window.top()});
        if (column > m_window.left() &&
            cell.center().x() + (widest / 2.0) > m_plot.right() + 8) // the scale has that room
            break;
        drawLabel(painter, {cell.center().x(), m_plot.top() - 3.0}, Qt::AlignBottom,
                  QString::number(m_map->columns[column].number));
    }
    const std::int64_t rows = strideFor(metrics.height(), m_window.height(), m_plot.height());
    for (std::int64_t row = (m_window.top() + rows - 1) / rows * rows; row <= m_window.bottom(); row += rows) {
        const QRectF cell = rectOf({m_window.left(), static_cast<int>(row)});
        drawLabel(painter, {right, cell.center().y()}, Qt::AlignRight,
                  metrics.elidedText(labelOf(static_cast<int>(row)), Qt::ElideMiddle,
                                     static_cast<int>(right) - m_area.left() - 2));
    }
}

void StepGrid::paintScale(QPainter &painter, const HeatScale &scale) const
{
    const int line = painter.fontMetrics().height();
    const int left = m_plot.right() + 14;
    const bool hasUnknown = std::ranges::any_of(m_cells, [](const Cell &cell) { return !cell.time; });
    painter.setPen(m_theme.text);
    drawLabel(painter, QPointF(left, m_plot.top() - 3), Qt::AlignLeft | Qt::AlignBottom,
              isBinned() ? QObject::tr("Max in a cell") : QObject::tr("Time"));
    const int room = std::min(m_area.bottom() - gridMargin - m_plot.top(), std::clamp(m_plot.height(), 130, 320));
    const QRect bar(left, m_plot.top(), gridScaleBarWidth, room - (hasUnknown ? line + 8 : 0));
    if (bar.height() >= 2 * line)
        scale.paint(painter, m_theme, bar);
    if (hasUnknown)
        scale.paintUnknown(painter, m_theme, {left, bar.bottom() + 12, gridScaleBarWidth, gridScaleBarWidth});
}

} // namespace wideshot
