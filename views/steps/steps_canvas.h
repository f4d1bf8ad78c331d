#pragma once

#include "views/steps/step_chart.h"

#include <QWidget>

namespace wideshot {

class Viewport;

// Shows a StepChart. A click or Enter activates a step, the arrow keys go from one to the next, and the wheel zooms.
class StepsCanvas : public QWidget
{
    Q_OBJECT

public:
    explicit StepsCanvas(const Viewport &viewport);

    void setSteps(std::shared_ptr<const Steps> steps);
    // Null while there are no steps.
    [[nodiscard]] const StepChart *chart() const { return m_chart ? &*m_chart : nullptr; }
    [[nodiscard]] StepSpan shown() const { return m_shown; }
    void showAll();
    // The one after the current step, going round.
    void activateNextSlow();

Q_SIGNALS:
    void stepActivated(std::size_t index);

protected:
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseReleaseEvent(QMouseEvent *event) override;
    void leaveEvent(QEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;

private:
    void addKeys();
    void layOut();
    [[nodiscard]] const StepChart::Bar *barAt(QPointF point) const;
    // `about` stays where it is; a factor below 1 zooms in.
    void zoom(double factor, std::size_t about);
    void showSpan(double first, std::size_t count);
    void activate(std::size_t index);

    const Viewport &m_viewport;
    std::shared_ptr<const Steps> m_steps;
    StepSpan m_shown;
    std::optional<StepChart> m_chart;
    std::optional<std::size_t> m_hovered, m_current;
    QAction *m_reveal = nullptr;
    QAction *m_zoomOut = nullptr;
    QAction *m_zoomIn = nullptr;
    QAction *m_whole = nullptr;
};

} // namespace wideshot
