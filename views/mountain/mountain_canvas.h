#pragma once

#include "model/analysis/charts/mountain.h"
#include "views/chart/chart_canvas.h"
#include "views/common/time_axis.h"
#include "views/common/view_state.h"

namespace wideshot {

class Viewport;

// Shows a mountain range on the timeline's axis, and zooms and pans that as the timeline does.
class MountainCanvas : public ChartCanvas
{
    Q_OBJECT

public:
    // One band at one time.
    struct Spot
    {
        std::size_t column = 0;
        std::optional<std::size_t> band; // none above the highest
    };

    explicit MountainCanvas(Viewport &viewport);

    // With the state that it was made for.
    void setMountain(std::shared_ptr<const Mountain> mountain, ViewState state);
    // Null at first.
    [[nodiscard]] const std::shared_ptr<const Mountain> &mountain() const { return m_mountain; }
    [[nodiscard]] std::optional<Spot> chosen() const { return m_chosen; }
    [[nodiscard]] TimeAxis axis() const;
    [[nodiscard]] QRectF plot() const;
    [[nodiscard]] QString toolTipAt(QPoint point) const override;

Q_SIGNALS:
    // A band at a time.
    void spotChosen();
    void spotActivated();
    void axisResized();

protected:
    void paintChart(QPainter &painter) const override;
    void paintMarks(QPainter &painter) const override;
    void chooseAt(QPoint point) override;
    void activate() override;
    void finishDrag(const QRect &area) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void leaveEvent(QEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;

private:
    [[nodiscard]] std::optional<Spot> spotAt(QPoint point) const;
    [[nodiscard]] QString toolTipOf(Spot spot) const;
    [[nodiscard]] QPointF pointOf(Spot spot) const;
    void choose(std::optional<Spot> spot);
    void step(QPoint direction);

    Viewport &m_viewport;
    std::shared_ptr<const Mountain> m_mountain;
    std::optional<ViewState> m_state; // of the mountain
    std::optional<Spot> m_chosen;
    QAction *m_reveal;
};

} // namespace wideshot
