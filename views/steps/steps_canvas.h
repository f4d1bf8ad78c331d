#pragma once

#include "views/chart/bar_canvas.h"
#include "views/steps/step_chart.h"

namespace wideshot {

// Shows a StepChart. A click or Enter activates a step, the arrow keys go from one to the next, and the wheel zooms.
class StepsCanvas : public BarCanvas
{
    Q_OBJECT

public:
    explicit StepsCanvas(const Viewport &viewport);

    void setSteps(std::shared_ptr<const Trace> trace, std::shared_ptr<const Steps> steps, bool keepsPlace);
    // Null while there are no steps.
    [[nodiscard]] const StepChart *chart() const { return m_chart ? &*m_chart : nullptr; }
    [[nodiscard]] StepSpan shown() const { return {span().first, span().end()}; }
    [[nodiscard]] QString toolTipAt(QPoint point) const override;
    // The one after the current step, going round.
    void activateNextSlow();

Q_SIGNALS:
    void stepActivated(std::size_t index);

protected:
    void arrange() override;
    [[nodiscard]] std::optional<std::size_t> barAt(QPoint point) const override;
    [[nodiscard]] std::optional<double> placeAt(QPointF point) const override;
    [[nodiscard]] std::optional<std::size_t> currentBar() const override { return m_current; }
    [[nodiscard]] std::size_t startingBar() const override { return span().first; }
    void makeCurrent(std::size_t bar, bool isActivated) override;
    // The marks lie under the bars, so all is painted with them.
    void paintChart(QPainter & /*painter*/) const override {}
    void paintMarks(QPainter &painter) const override;
    void finishDrag(const QRect &area) override;
    void mouseMoveEvent(QMouseEvent *event) override;

private:
    [[nodiscard]] const StepChart::Bar *drawnBarAt(QPointF point) const;

    const Viewport &m_viewport;
    std::shared_ptr<const Trace> m_trace;
    std::shared_ptr<const Steps> m_steps;
    std::optional<StepChart> m_chart;
    std::optional<std::size_t> m_current;
};

} // namespace wideshot
