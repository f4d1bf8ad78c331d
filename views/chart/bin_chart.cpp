#include "views/chart/bin_chart.h"

#include "model/analysis/arithmetic.h"
#include "model/text.h"
#include "views/chart/chart_painting.h"
#include "views/common/fill_rects.h"
#include "views/common/qt_text.h"

#include <QPainter>

#include <cmath>

namespace wideshot {

namespace {

constexpr int binAxisWidth = 62;
constexpr int binChartPadding = 10;
constexpr double lowestBar = 3;
constexpr double widestBar = 64;

// With all its digits but the trailing zeros.
QString edgeText(std::int64_t value, ChartUnit unit)
{
    if (unit != ChartUnit::Time || value == 0)
        return tickText(value, unit);
    Time resolution = 1;
    while (value / resolution % 10 == 0 && resolution < 1'000'000'000)
        resolution *= 10;
    return plainText(formatMoment(value, resolution));
}

// Those first that have the first right to a label.
std::vector<std::int64_t> tickValues(const BinChart &chart, const BinGeometry &geometry, double spacing)
{
    const ValueRange all{chart.bins.front().values.low, chart.bins.back().values.high};
    std::vector<std::int64_t> ticks;
    if (chart.unit == ChartUnit::Bytes) {
        const auto stride = static_cast<std::size_t>(std::ceil(spacing / geometry.columnOf(0).width()));
        for (std::size_t bin = 0; bin <= chart.bins.size(); bin += stride)
            ticks.push_back(bin < chart.bins.size() ? chart.bins[bin].values.low : all.high);
    } else if (geometry.isLogarithmic()) {
        const std::int64_t least = all.low > 0 ? all.low : chart.bins.front().values.high;
        const bool isShort = all.high / least < 30;
        for (const std::int64_t tenths :
             isShort ? std::vector{10, 20, 50, 30, 15, 40, 70, 60, 80} : std::vector{10, 20, 50}) {
            for (std::int64_t power = 1; power <= maxTime / tenths; power *= 10) {
                if (tenths * power % 10 == 0 && tenths * power / 10 >= least)
                    ticks.push_back(tenths * power / 10);
            }
            ticks.push_back(0);
        }
    } else {
        const std::int64_t step =
            roundCount(static_cast<double>(all.high - all.low) * spacing / geometry.body().width());
        for (std::int64_t number = all.low / step; number <= all.high / step; ++number)
            ticks.push_back(number * step);
    }
    return ticks;
}

// Draws labels in a line, each only if it keeps clear of those before it and stays in the area.
class LabelLine
{
public:
    LabelLine(QPainter &painter, const QRect &area) : m_painter(painter), m_area(area) {}

    bool add(QPointF point, Qt::Alignment sides, const QString &text)
    {
        const QRectF room = labelRect(m_painter, point, sides, text);
        const auto isInTheWay = [&](const QRectF &taken) { return taken.adjusted(-8, 0, 8, 0).intersects(room); };
        if (room.left() < m_area.left() || room.right() > m_area.right() || std::ranges::any_of(m_taken, isInTheWay))
            return false;
        m_taken.push_back(drawLabel(m_painter, point, sides, text));
        return true;
    }

private:
    QPainter &m_painter;
    QRect m_area;
    std::vector<QRectF> m_taken;
};

void paintValueAxis(QPainter &painter, const BinChart &chart, const Theme &theme, const QRect &area)
{
    const BinGeometry geometry(chart, theme, area);
    const double bottom = geometry.body().bottom();
    const int widest = painter.fontMetrics().horizontalAdvance(edgeText(chart.bins.back().values.high, chart.unit));
    LabelLine labels(painter, area);
    painter.setPen(theme.mutedText);
    for (const std::int64_t value : tickValues(chart, geometry, std::max(widest, 40) + 16)) {
        const std::optional<double> x = geometry.xOf(value);
        if (x && labels.add({*x, bottom + 5}, Qt::AlignTop, edgeText(value, chart.unit)))
            painter.fillRect(QRectF(std::round(*x), bottom, 1, 4), theme.mutedText);
    }
}

void paintBars(QPainter &painter, const BinChart &chart, const Theme &theme, const BinGeometry &geometry, int index)
{
    const bool isSum = index == 1 || chart.plots == BinChart::Plots::Sum;
    const auto heightOf = [isSum](const Bin &bin) {
        return isSum ? static_cast<double>(bin.sum) : static_cast<double>(bin.count);
    };
    const double top = std::max(1.0, heightOf(std::ranges::max(chart.bins, {}, heightOf)));
    const QRectF plot = geometry.plot(index);
    paintAmountAxis(painter, theme, plot, top, isSum ? chart.unit : ChartUnit::Count);
    std::vector<QRectF> bars;
    for (std::size_t bin = 0; bin < chart.bins.size(); ++bin) {
        if (heightOf(chart.bins[bin]) <= 0)
            continue;
        const QRectF column = geometry.columnOf(bin);
        const double height = std::max(lowestBar, std::round(plot.height() * heightOf(chart.bins[bin]) / top));
        const double gap = column.width() >= 4 ? 1 : 0;
        bars.emplace_back(column.left() + gap, plot.bottom() - height, std::max(1.0, column.width() - gap), height);
    }
    fillRects(painter, bars, chart.colour);
    // A rim, so that a low bar of a pale colour shows.
    for (QRectF &bar : bars)
        bar.setHeight(1);
    fillRects(painter, bars, blend(chart.colour, theme.text, 0.3F));
}

void paintPlotLabels(QPainter &painter, const BinChart &chart, const Theme &theme, const QRect &area)
{
    const BinGeometry geometry(chart, theme, area);
    const QRectF body = geometry.body();
    LabelLine labels(painter, area);
    painter.setPen(theme.text);
    for (int index = 0; index < geometry.plotCount(); ++index) {
        labels.add({body.left() - 6, geometry.plot(index).top() - 6}, Qt::AlignRight | Qt::AlignBottom,
                   index == 1 || chart.plots == BinChart::Plots::Sum ? chart.sumName : chart.countName);
    }
    for (const BinChart::Marker &marker : chart.markers) {
        const std::optional<double> x = geometry.xOf(marker.value);
        painter.setPen(theme.mutedText);
        if (!x || !labels.add({*x, body.top() - 3}, Qt::AlignBottom, marker.label))
            continue;
        painter.setPen(QPen(theme.mutedText, 1, Qt::DashLine));
        painter.drawLine(QLineF(std::round(*x), body.top() - 2, std::round(*x), body.bottom() - 1));
    }
}

// Those at the end give way if there is no room.
void paintFigures(QPainter &painter, const BinChart &chart, const Theme &theme, const QRect &line)
{
    painter.setFont(theme.font);
    QPointF next(line.left(), line.center().y());
    for (const BinChart::Figure &figure : chart.figures) {
        if (labelRect(painter, next, Qt::AlignLeft, figure.name + u' ' + figure.value).right() > line.right())
            break;
        painter.setPen(theme.mutedText);
        next.setX(drawLabel(painter, next, Qt::AlignLeft, figure.name).right() + 5);
        painter.setPen(theme.text);
        next.setX(drawLabel(painter, next, Qt::AlignLeft, figure.value).right() + 16);
    }
}

} // namespace

QString BinChart::rangeText(ValueRange values) const
{
    if (values.high - values.low == 1)
        return edgeText(values.low, unit);
    return QObject::tr("%1 to under %2").arg(edgeText(values.low, unit), edgeText(values.high, unit));
}

QString BinChart::toolTip(const Bin &bin) const
{

    const bool areAllLowest = bin.count > 0 && static_cast<double>(bin.sum) / static_cast<double>(bin.count) ==
                                                   static_cast<double>(bin.values.low);
    return tipTitle(areAllLowest ? edgeText(bin.values.low, unit) : rangeText(bin.values)) +
           figureTable(figureRow(countName, amountText(static_cast<std::int64_t>(bin.count), ChartUnit::Count),
                                 knownRatio(bin.count, total.count)) +
                       figureRow(sumName, amountText(bin.sum, unit), knownRatio(bin.sum, total.sum)));
}

BinGeometry::BinGeometry(const BinChart &chart, const Theme &theme, const QRect &area)
    : m_chart(chart), m_lineHeight(QFontMetrics(theme.smallFont()).height()),
      m_heading(area.left() + binChartPadding, area.top() + 2, area.width() - (2 * binChartPadding), m_lineHeight + 6)
{
    const double width = std::min<double>(area.width() - binAxisWidth - (2.5 * binChartPadding),
                                          widestBar * static_cast<double>(std::max<std::size_t>(chart.bins.size(), 1)));
    const int top = m_heading.bottom() + m_lineHeight + (area.height() > 250 ? 12 : 6);
    m_body = QRectF(area.left() + binAxisWidth, top, std::max(1.0, width),
                    std::max(2, area.bottom() - m_lineHeight - 7 - top));
}

QRectF BinGeometry::plot(int index) const
{
    const double gap =
        plotCount() == 1 ? 0 : std::min(m_lineHeight + (m_body.height() > 200 ? 22.0 : 12.0), m_body.height() / 2);
    const double height = std::floor((m_body.height() - gap) / plotCount());
    return {m_body.left(), index + 1 == plotCount() ? m_body.bottom() - height : m_body.top(), m_body.width(), height};
}

QRectF BinGeometry::columnOf(std::size_t bin) const
{
    const auto edge = [this](std::size_t index) {
        return m_body.left() + (m_body.width() * static_cast<double>(index) / static_cast<double>(m_chart.bins.size()));
    };
    const double left = std::round(edge(bin));
    return {left, m_body.top(), std::max(1.0, std::round(edge(bin + 1)) - left), m_body.height()};
}

std::size_t BinGeometry::binAt(double x) const
{
    const auto count = static_cast<double>(m_chart.bins.size());
    return static_cast<std::size_t>(std::clamp((x - m_body.left()) / m_body.width() * count, 0.0, count - 1));
}

bool BinGeometry::isLogarithmic() const
{
    const auto widthOf = [](const Bin &bin) { return bin.values.high - bin.values.low; };
    return std::ranges::adjacent_find(m_chart.bins, std::not_equal_to(), widthOf) != m_chart.bins.end();
}

std::optional<double> BinGeometry::xOf(std::int64_t value) const
{
    const auto bin = std::ranges::lower_bound(m_chart.bins, value, {}, [](const Bin &of) { return of.values.high; });
    if (bin == m_chart.bins.end() || value < bin->values.low)
        return std::nullopt;
    const auto low = static_cast<double>(bin->values.low);
    const auto width = static_cast<double>(bin->values.high - bin->values.low);
    const auto offset = static_cast<double>(value - bin->values.low);
    double part = offset / width;
    if (isLogarithmic())
        part = low > 0 ? std::log1p(offset / low) / std::log1p(width / low) : std::ceil(part);
    const QRectF column = columnOf(static_cast<std::size_t>(bin - m_chart.bins.begin()));
    return column.left() + (part * column.width());
}

void paintBinChart(QPainter &painter, const BinChart &chart, const Theme &theme, const QRect &area)
{
    if (chart.bins.empty()) {
        paintEmptyText(painter, theme, area, chart.emptyText);
        return;
    }
    const BinGeometry geometry(chart, theme, area);
    paintFigures(painter, chart, theme, geometry.heading());
    for (int index = 0; index < geometry.plotCount(); ++index)
        paintBars(painter, chart, theme, geometry, index);
    paintPlotLabels(painter, chart, theme, area);
    paintValueAxis(painter, chart, theme, area);
}

} // namespace wideshot
