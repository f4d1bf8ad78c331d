#pragma once

#include "views/common/time_axis.h"
#include "views/common/view_state.h"

#include <QImage>
#include <QWidget>

#include <memory>

namespace wideshot {

class LatestJob;
class TimeNavigator;
class Viewport;

// The whole run as stacked shares of the shown lanes, with the visible range as a window to drag, resize and redraw.
// It has a fixed height, and keeps the viewport's margins.
class OverviewStrip : public QWidget
{
    Q_OBJECT

public:
    explicit OverviewStrip(Viewport &viewport, QWidget *parent = nullptr);

    // Of the whole run.
    [[nodiscard]] TimeAxis axis() const;
    // Whether a worker is still measuring what it should show.
    [[nodiscard]] bool isBusy() const;

protected:
    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;

private:
    enum class Grip : std::uint8_t { None, Begin, Middle, End };
    // What the shares depend on.
    struct Subject
    {
        std::vector<LaneId> lanes; // ascending
        std::shared_ptr<const Palette> palette;
        QSize pixels;
        std::optional<CounterGraph> graph; // stands in for the shares in a run without states

        bool operator==(const Subject &) const = default;
    };

    void refreshChart();
    void followTrace();
    void refreshHits();
    [[nodiscard]] QRectF chartArea() const;
    [[nodiscard]] QRectF spanOf(TimeRange range, double leastWidth) const;
    [[nodiscard]] Grip gripAt(double x) const;
    void showToolTip(QPoint position);
    void centreOn(double x);
    void paintCaption(QPainter &painter) const;
    void paintWindow(QPainter &painter) const;
    void paintPlaces(QPainter &painter) const;

    Viewport &m_viewport;
    TimeNavigator *m_navigator;
    LatestJob *m_chartJob;
    LatestJob *m_hitsJob;
    LatestJob *m_toolTipJob;
    Subject m_subject; // of the chart that is shown or on its way
    QImage m_chart;
    std::vector<std::uint64_t> m_hits; // by column
};

} // namespace wideshot
