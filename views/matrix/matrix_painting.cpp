#include "views/matrix/matrix_painting.h"

#include "views/chart/chart_painting.h"
#include "views/common/fill_rects.h"
#include "views/common/qt_text.h"
#include "views/matrix/heat_scale.h"

#include <QPainter>

#include <array>
#include <cmath>

namespace wideshot {

namespace {

constexpr int smallestCell = 2;
constexpr int largestCell = 120;
constexpr int labelledCellWidth = 58;
constexpr int labelledCellHeight = 14;
constexpr int mostWidenedLanes = 8;
constexpr int widestSenderLabel = 150;
constexpr int heatBarWidth = 10;
constexpr int heatScaleWidth = 96;

ChartUnit unitOf(MatrixAmount amount)
{
    return amount == MatrixAmount::Count   ? ChartUnit::Count
           : amount == MatrixAmount::Bytes ? ChartUnit::Bytes
                                           : ChartUnit::Time;
}

// If so, its labels are ranks.
bool hasLanePerProcess(const Trace &trace, const MessageMatrix &matrix)
{
    const auto processOf = [&](LaneId lane) { return trace.lanes[lane].process; };
    return std::ranges::adjacent_find(matrix.lanes, {}, processOf) == matrix.lanes.end();
}

// What the axes' labels and the scale leave of an area.
QMargins matrixMargins(const Theme &theme, bool hasRanks)
{
    const int line = QFontMetrics(theme.smallFont()).height();
    return {line + (hasRanks ? 44 : widestSenderLabel), (2 * line) + 6, heatScaleWidth, 8};
}

// Square, but wider in a low dock, and where that lets a few lanes have their figures in the cells.
QSize gridSize(int laneCount, QSize room)
{
    constexpr int narrowest = 260;
    const int side = std::max(1, std::min({room.width(), room.height(), laneCount * largestCell}));
    const int wanted = laneCount <= mostWidenedLanes && side >= laneCount * labelledCellHeight
                           ? laneCount * labelledCellWidth
                           : std::min(2 * side, narrowest);
    return {std::max(side, std::min(room.width(), wanted)), side};
}

class MatrixPainter
{
public:
    MatrixPainter(QPainter &painter, const Trace &trace, const MatrixCells &cells, const Theme &theme,
                  const QRect &area)
        : m_painter(painter), m_trace(trace), m_cells(cells), m_theme(theme), m_area(area),
          m_geometry(trace, cells, theme, area), m_grid(m_geometry.grid()), m_unit(unitOf(cells.amount)),
          m_hasRanks(hasLanePerProcess(trace, *cells.matrix))
    {
        painter.setFont(theme.smallFont());
    }

    void paint()
    {
        survey();
        const HeatScale scale(m_leastPositive, m_greatest.value_or(0), m_unit);
        drawOutline(m_painter, m_grid.adjusted(-1, -1, 1, 1), m_theme.border);
        paintCells(scale);
        paintFigures(scale);
        ringHottest();
        paintAxis(Qt::Horizontal);
        paintAxis(Qt::Vertical);
        paintScale(scale);
    }

private:
    // Calls visit(cell, its amount) for those with a message.
    template <typename Visit>
    void forEachCell(Visit visit) const
    {
        for (int row = 0; row < m_cells.side; ++row) {
            for (int column = 0; column < m_cells.side; ++column) {
                if (const Traffic *pair = m_cells.at(row, column).greatest)
                    visit(QPoint(column, row), amountOf(*pair, m_cells.amount));
            }
        }
    }

    void survey()
    {
        forEachCell([this](QPoint, std::optional<std::int64_t> amount) {
            m_hasUnknown |= !amount;
            m_greatest = std::max(m_greatest, amount);
            if (amount > 0)
                m_leastPositive = std::min(m_leastPositive, *amount);
        });
    }

    void paintCells(const HeatScale &scale) const
    {
        const int gap = m_grid.height() >= 10 * m_cells.side ? 1 : 0;
        for (int line = 1; gap > 0 && line < m_cells.side; ++line) {
            const QPoint corner = m_geometry.rectOf({line, line}).topLeft();
            // Processes of several lanes are set apart.
            const auto colourBefore = [&](int place) {
                return !m_hasRanks && laneAt(place).process != laneAt(place - 1).process ? m_theme.mutedText
                                                                                         : m_theme.grid;
            };
            const int offset = line * m_cells.lanesPerCell;
            m_painter.fillRect(m_grid.left(), corner.y() - 1, m_grid.width(), 1,
                               withAlpha(colourBefore(m_cells.window.firstRow + offset), 0.7F));
            m_painter.fillRect(corner.x() - 1, m_grid.top(), 1, m_grid.height(),
                               withAlpha(colourBefore(m_cells.window.firstColumn + offset), 0.7F));
        }
        std::array<std::vector<QRectF>, HeatScale::shadeCount + 1> byShade;
        forEachCell([&](QPoint cell, std::optional<std::int64_t> amount) {
            const auto gapAfter = [&](int place) { return place + 1 < m_cells.side ? gap : 0; };
            byShade.at(amount ? scale.shadeOf(*amount) : HeatScale::shadeCount)
                .emplace_back(m_geometry.rectOf(cell).adjusted(0, 0, -gapAfter(cell.x()), -gapAfter(cell.y())));
        });
        for (int shade = 0; shade < HeatScale::shadeCount; ++shade)
            fillRects(m_painter, byShade.at(shade), HeatScale::colourOf(shade, m_theme));
        HeatScale::fillUnknown(m_painter, m_theme, byShade.back());
    }

    // In every cell or in none.
    void paintFigures(const HeatScale &scale) const
    {
        const QSize room = m_grid.size() / m_cells.side;
        const QFontMetrics metrics = m_painter.fontMetrics();
        const auto textOf = [this](std::optional<std::int64_t> amount) {
            return amount ? amountText(amount, m_unit) : QStringLiteral("?");
        };
        if (room.height() < metrics.height())
            return;
        bool allFit = true;
        forEachCell([&](QPoint, auto amount) {
            allFit = allFit && metrics.horizontalAdvance(textOf(amount)) + 3 < room.width();
        });
        forEachCell([&](QPoint cell, std::optional<std::int64_t> amount) {
            m_painter.setPen(textColourOn(amount ? HeatScale::colourOf(scale.shadeOf(*amount), m_theme)
                                                 : HeatScale::unknownColour(m_theme)));
            if (allFit)
                drawLabel(m_painter, QRectF(m_geometry.rectOf(cell)).center(), Qt::AlignCenter, textOf(amount));
        });
    }

    // A few cells far above the rest would be lost among thousands of their size.
    void ringHottest() const
    {
        constexpr std::size_t mostRings = 5;
        std::vector<QPoint> hot;
        std::size_t count = 0;
        forEachCell([&](QPoint cell, std::optional<std::int64_t> amount) {
            ++count;
            if (amount && *amount > *m_greatest / 2 && hot.size() <= mostRings)
                hot.push_back(cell);
        });
        if (m_grid.height() >= 8 * m_cells.side || hot.size() > mostRings || hot.size() == count)
            return;
        m_painter.save();
        m_painter.setRenderHint(QPainter::Antialiasing);
        m_painter.setPen(QPen(m_theme.text, 1.2));
        m_painter.setBrush(Qt::NoBrush);
        for (const QPoint cell : hot)
            m_painter.drawEllipse(QRectF(m_geometry.rectOf(cell)).center(), 7.5, 7.5);
        m_painter.restore();
    }

    [[nodiscard]] const Lane &laneAt(int place) const { return m_trace.lanes[m_cells.matrix->lanes[place]]; }

    [[nodiscard]] QString labelAt(int place, bool isRank, int room) const
    {
        const Lane &lane = laneAt(place);
        if (isRank)
            return QString::number(m_trace.processes[lane.process].rank);
        const std::string &text = m_trace.processes.size() == 1 && !lane.name.empty() ? lane.name : lane.label;
        return m_painter.fontMetrics().elidedText(plainText(text).left(400), Qt::ElideMiddle, room);
    }

    // Of the lanes in [first, last), those that get a label, at least `least` apart.
    [[nodiscard]] std::vector<int> labelledPlaces(int first, int last, double least, bool isRank) const
    {
        std::vector<int> places;
        const auto stride = static_cast<int>(roundAmount(least, ChartUnit::Bytes));
        for (int place = first; place < last; ++place) {
            const bool beginsProcess = place == 0 || laneAt(place).process != laneAt(place - 1).process;
            if (isRank && !m_hasRanks ? (places.empty() || (beginsProcess && place - places.back() >= least))
                                      : place % stride == 0)
                places.push_back(place);
        }
        return places;
    }

    // Lanes that have no room for their names are known by their ranks.
    void paintAxis(Qt::Orientation orientation) const
    {
        const bool isAbove = orientation == Qt::Horizontal;
        const QFontMetrics metrics = m_painter.fontMetrics();
        const int first = isAbove ? m_cells.window.firstColumn : m_cells.window.firstRow;
        const int last = first + m_cells.window.size;
        const double perLane =
            (isAbove ? m_grid.width() : m_grid.height()) / (1.0 * m_cells.side * m_cells.lanesPerCell);
        const bool isRank =
            m_hasRanks || (m_trace.processes.size() > 1 && perLane < (isAbove ? 110 : metrics.height()));
        const int room = isAbove ? std::max(labelledCellWidth, static_cast<int>(perLane)) - 8 : widestSenderLabel - 12;
        const int spacing = !isAbove ? metrics.height()
                                     : (isRank ? metrics.horizontalAdvance(labelAt(last - 1, true, room)) : room) + 7;
        // Where not every lane has its label, the few that do get some air.
        const int air = perLane < spacing ? metrics.height() / 2 : 0;
        m_painter.setPen(m_theme.mutedText);
        for (const int place : labelledPlaces(first, last, (spacing + air) / perLane, isRank)) {
            const double offset = (place - first + 0.5) * perLane;
            const QString label = labelAt(place, isRank, room);
            if (isAbove)
                drawLabel(m_painter, {m_grid.left() + offset, m_grid.top() - 3.0}, Qt::AlignBottom, label);
            else
                drawLabel(m_painter, {m_grid.left() - 6.0, m_grid.top() + offset}, Qt::AlignRight, label);
        }
        paintAxisTitle(isAbove, isRank);
    }

    void paintAxisTitle(bool isAbove, bool isRank) const
    {
        m_painter.setPen(m_theme.text);
        if (isAbove) {
            drawLabel(m_painter, QPointF(m_grid.center().x(), m_area.top() + 2), Qt::AlignTop,
                      isRank ? QObject::tr("To rank") : QObject::tr("To"));
            return;
        }
        m_painter.save();
        m_painter.translate(m_grid.left() - matrixMargins(m_theme, isRank).left() + 6, m_grid.center().y());
        m_painter.rotate(-90);
        drawLabel(m_painter, {}, Qt::AlignTop, isRank ? QObject::tr("From rank") : QObject::tr("From"));
        m_painter.restore();
    }

    void paintScale(const HeatScale &scale) const
    {
        const int line = m_painter.fontMetrics().height();
        const int left = m_grid.right() + 14;
        const std::array titles{QObject::tr("Messages"), QObject::tr("Size"), QObject::tr("Time")};
        const QString &title = titles.at(static_cast<std::size_t>(m_cells.amount));
        const bool isBinned = m_cells.lanesPerCell > 1;
        m_painter.setPen(m_theme.text);
        drawLabel(m_painter, QPointF(left, m_grid.top() - 4 - (isBinned ? line : 0)), Qt::AlignLeft | Qt::AlignBottom,
                  scale.isLogarithmic() ? QObject::tr("%1, log").arg(title) : title);
        m_painter.setPen(m_theme.mutedText);
        if (isBinned) {
            drawLabel(m_painter, QPointF(left, m_grid.top() - 4), Qt::AlignLeft | Qt::AlignBottom,
                      QObject::tr("max of %1×%1").arg(m_cells.lanesPerCell));
        }
        QRect bar(left, m_grid.top(), heatBarWidth, std::min(m_grid.height(), 320) - (m_hasUnknown ? line + 8 : 0));
        if (m_greatest && bar.height() >= 2 * line - 6)
            scale.paint(m_painter, m_theme, bar);
        if (m_hasUnknown)
            scale.paintUnknown(m_painter, m_theme,
                               {left, m_greatest ? bar.bottom() + 12 : bar.top(), heatBarWidth, heatBarWidth});
    }

    QPainter &m_painter;
    const Trace &m_trace;
    const MatrixCells &m_cells;
    const Theme &m_theme;
    QRect m_area;
    MatrixGeometry m_geometry;
    QRect m_grid;
    ChartUnit m_unit;
    bool m_hasRanks;
    std::optional<std::int64_t> m_greatest;
    std::int64_t m_leastPositive = std::numeric_limits<std::int64_t>::max();
    bool m_hasUnknown = false;
};

} // namespace

MatrixGeometry::MatrixGeometry(const Trace &trace, const MatrixCells &cells, const Theme &theme, const QRect &area)
    : m_grid(area - matrixMargins(theme, hasLanePerProcess(trace, *cells.matrix))), m_side(std::max(cells.side, 1))
{
    m_grid.setSize(gridSize(static_cast<int>(cells.matrix->lanes.size()), m_grid.size()));
}

int MatrixGeometry::mostCellsIn(const Theme &theme, QSize area)
{
    const QSize room = area.shrunkBy(matrixMargins(theme, true));
    return std::min(room.width(), room.height()) / smallestCell;
}

int MatrixGeometry::widthFor(const Trace &trace, const MessageMatrix &matrix, const Theme &theme, QSize area)
{
    const QMargins margins = matrixMargins(theme, hasLanePerProcess(trace, matrix));
    return gridSize(static_cast<int>(matrix.lanes.size()), area.shrunkBy(margins)).grownBy(margins).width();
}

QRect MatrixGeometry::rectOf(QPoint cell) const
{
    const auto cornerOf = [this](QPoint of) {
        return m_grid.topLeft() + QPoint(of.x() * m_grid.width() / m_side, of.y() * m_grid.height() / m_side);
    };
    const QPoint extent = cornerOf(cell + QPoint(1, 1)) - cornerOf(cell);
    return {cornerOf(cell), QSize(std::max(1, extent.x()), std::max(1, extent.y()))};
}

QPoint MatrixGeometry::cellAt(QPoint point) const
{
    const auto placeOf = [this](int offset, int length) {
        return std::clamp((((offset + 1) * m_side) - 1) / length, 0, m_side - 1);
    };
    return {placeOf(point.x() - m_grid.left(), m_grid.width()), placeOf(point.y() - m_grid.top(), m_grid.height())};
}

std::optional<QPoint> cellOfPair(const MatrixCells &cells, LaneId from, LaneId to)
{
    const QPoint place(cells.matrix->placeOf(to) - cells.window.firstColumn,
                       cells.matrix->placeOf(from) - cells.window.firstRow);
    if (!QRect(0, 0, cells.window.size, cells.window.size).contains(place))
        return std::nullopt;
    return QPoint(place.x() / cells.lanesPerCell, place.y() / cells.lanesPerCell);
}

void paintMatrix(QPainter &painter, const Trace &trace, const MatrixCells &cells, const Theme &theme, const QRect &area)
{
    if (cells.side > 0)
        MatrixPainter(painter, trace, cells, theme, area).paint();
}

} // namespace wideshot
