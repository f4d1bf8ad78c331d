#pragma once

#include "model/analysis/charts/bins.h"
#include "views/chart/chart_text.h"
#include "views/common/theme.h"

#include <QRect>

#include <optional>

class QPainter;

namespace wideshot {

// A distribution of durations or sizes, as bars of equal width.
struct BinChart
{
    enum class Plots : std::uint8_t { Both, Count, Sum };
    struct Figure
    {
        QString name;
        QString value;
    };
    struct Marker
    {
        std::int64_t value = 0;
        QString label;
    };

    std::vector<Bin> bins;
    ChartUnit unit = ChartUnit::Time;
    Plots plots = Plots::Both;
    QColor colour;
    QString countName;           // "Calls"
    QString sumName;             // "Time"
    Bin total;                   // of what the bins leave out too
    std::vector<Figure> figures; // the line above the plots
    std::vector<Marker> markers; // lines through the plots; the first has the first right to a label
    QString emptyText;           // in place of no bins

    // "1 ms to 1.26 ms".
    [[nodiscard]] QString rangeText(ValueRange values) const;
    [[nodiscard]] QString toolTip(const Bin &bin) const;
};

// Where a chart's parts lie in an area.
class BinGeometry
{
public:
    // It refers to the chart.
    BinGeometry(const BinChart &chart, const Theme &theme, const QRect &area);

    [[nodiscard]] QRect heading() const { return m_heading; }
    // Around all the plots.
    [[nodiscard]] QRectF body() const { return m_body; }
    [[nodiscard]] int plotCount() const { return m_chart.plots == BinChart::Plots::Both ? 2 : 1; }
    [[nodiscard]] QRectF plot(int index) const;
    // Through all the plots.
    [[nodiscard]] QRectF columnOf(std::size_t bin) const;
    // The nearest.
    [[nodiscard]] std::size_t binAt(double x) const;
    // Nothing outside the bins.
    [[nodiscard]] std::optional<double> xOf(std::int64_t value) const;
    [[nodiscard]] bool isLogarithmic() const;

private:
    const BinChart &m_chart;
    int m_lineHeight;
    QRect m_heading;
    QRectF m_body;
};

// A bin that holds anything has a bar that can be seen, however tall the others are.
void paintBinChart(QPainter &painter, const BinChart &chart, const Theme &theme, const QRect &area);

} // namespace wideshot
