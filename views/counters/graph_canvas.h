#pragma once

#include "views/counters/heading_controls.h"
#include "views/counters/plot_cache.h"
#include "views/counters/plot_cursor.h"
#include "views/counters/plot_painter.h"

#include <QPixmap>
#include <QWidget>

class QScrollBar;

namespace wideshot {

class Succession;
class TimeNavigator;
class Viewport;

// The viewport's graphs, scrolled, with the pointer's line and readout, the selection and the marks over them.
class GraphCanvas : public QWidget
{
    Q_OBJECT

public:
    explicit GraphCanvas(Viewport &viewport, QWidget *parent = nullptr);

    [[nodiscard]] GraphScene scene() const;
    // Whether a worker is still measuring what it should show.
    [[nodiscard]] bool isBusy() const { return m_cache.isBusy(); }
    // Of a heading; a plot has none.
    [[nodiscard]] std::vector<GraphControl> controlsOf(std::size_t row) const;
    // What the readout of a plot says at the viewport's hover time; empty if nothing.
    [[nodiscard]] QString readoutText(std::size_t row) const;

Q_SIGNALS:
    void layoutChanged();
    void chooserRequested();

protected:
    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void leaveEvent(QEvent *event) override;

private:
    void followTrace(const Succession &succession);
    void rebuildLayout();
    void fitLayout();
    void invalidate();
    void followPointer();
    void redrawGraphs(const GraphScene &shown);
    [[nodiscard]] std::optional<std::size_t> rowAt(QPoint position) const;
    [[nodiscard]] std::optional<GraphControl> controlAt(QPoint position) const;
    [[nodiscard]] QString toolTipAt(QPoint position) const;
    [[nodiscard]] std::optional<PlotCursor> cursorOn(std::size_t row) const;
    void startRangeDrag(const QMouseEvent &press);
    void showMenu(QPoint position);
    void paintOverPlot(QPainter &painter, const GraphScene &shown, std::size_t row) const;

    Viewport &m_viewport;
    TimeNavigator *m_navigator;
    QScrollBar *m_scrollBar;
    std::unique_ptr<GraphLayout> m_layout;
    std::vector<std::string> m_graphNames; // of the layout, to tell which graph is new
    PlotCache m_cache;
    PlotPainter m_plotPainter;
    QPixmap m_graphs; // without what follows the pointer
    bool m_areGraphsStale = true;
    bool m_awaitsPlots = false; // of a new snapshot, until which the picture of the last stays
    std::optional<QPoint> m_pointer;
    std::optional<TimeRange> m_draggedRange;
};

} // namespace wideshot
