#pragma once

#include "model/analysis/steps/steps.h"
#include "views/common/theme.h"

#include <QRectF>

class QPainter;

namespace wideshot {

// Positions in Steps::steps; half-open.
struct StepSpan
{
    std::size_t first = 0;
    std::size_t last = 0;

    [[nodiscard]] std::size_t size() const { return last - first; }
    [[nodiscard]] bool contains(std::size_t step) const { return first <= step && step < last; }
    bool operator==(const StepSpan &) const = default;
};

// One stacked bar per step. Where steps outnumber the pixels, a bar is the mean of several, and a paler one behind it
// reaches up to the longest of them.
class StepChart
{
public:
    struct Bar
    {
        StepSpan span;
        std::size_t longest = 0; // of its steps
        std::size_t slowCount = 0;
        double meanDuration = 0;
        Division division;
        double left = 0;
        double right = 0;
    };
    struct Emphasis
    {
        std::optional<std::size_t> hovered, current; // steps
        std::optional<TimeRange> visible;            // on the timeline
    };
    enum class Heading : std::uint8_t { OverviewAndKey, None };

    // `shown` is not empty. Linear in it.
    StepChart(std::shared_ptr<const Steps> steps, StepSpan shown, const QRect &area, Theme theme, qreal pixelRatio,
              Heading heading = Heading::OverviewAndKey);

    [[nodiscard]] const std::vector<Bar> &bars() const { return m_bars; }
    // The nearest, unless the point is well away from the bars. Narrow bars give way to a slow one close by.
    [[nodiscard]] const Bar *barAt(QPointF point) const;
    [[nodiscard]] const Bar *barOf(std::size_t step) const;
    // What its colours mean.
    [[nodiscard]] std::vector<std::pair<QRgb, QString>> keyEntries() const;
    // Rich text.
    [[nodiscard]] QString toolTipOf(const Bar &bar, const Trace &trace) const;
    void paint(QPainter &painter, const Emphasis &emphasis = {}, bool hasLegend = true) const;

private:
    void makeBars(StepSpan shown, qreal pixelRatio);
    [[nodiscard]] double yOf(double duration) const;
    void paintKey(QPainter &painter, bool hasLegend) const;
    void paintAxes(QPainter &painter) const;
    void paintBars(QPainter &painter) const;
    void paintSlowMarks(QPainter &painter) const;
    void paintEmphasis(QPainter &painter, const Emphasis &emphasis) const;

    std::shared_ptr<const Steps> m_steps;
    Theme m_theme;
    Heading m_heading;
    QRect m_area;
    QRect m_plot;
    int m_line; // the height of a line of text
    Time m_tick = 1;
    Time m_top = 1; // the duration at the top of the plot
    std::vector<Bar> m_bars;
};

} // namespace wideshot
