#pragma once

#include "views/counters/graph_layout.h"
#include "views/counters/plot_data.h"

#include <memory>

class QCPPainter;
class QCustomPlot;

namespace wideshot {

class StepCurves;

// Paints one plot after another, with a QCustomPlot that is never shown. For the application's thread only.
class PlotPainter
{
public:
    PlotPainter();
    ~PlotPainter();
    Q_DISABLE_COPY_MOVE(PlotPainter)

    // The painter that paint() will use, until the caller ends it. QCustomPlot takes only its own kind.
    [[nodiscard]] QPainter &begin(QPaintDevice &device);
    // The value axis, the grid and the curves of a row whose top lies at `top` on the device. The data may have been
    // measured for another range than the axis shows.
    void paint(const ViewState &state, const TimeAxis &axis, const GraphLayout::Row &row, int top,
               const PlotData &plot);

private:
    void setTimeAxis(const TimeAxis &axis, const TimeAxis &measured);
    void setValueAxis(const ViewState &state, const GraphLayout::Row &row, const PlotData &plot);

    std::unique_ptr<QCustomPlot> m_plot;
    std::unique_ptr<QCPPainter> m_painter;
    StepCurves *m_curves;
};

// Where steps lie on a device: `origin` is the lowest level of the first column, `unit` the way to the next of both.
// Each is at least as wide and high as the whole device pixels that are nearest to a logical one.
[[nodiscard]] std::vector<QRectF> stepRects(std::span<const Step> steps, QPointF origin, QSizeF unit,
                                            double devicePixel);
// With the gaps of seriesDashes() cut into the flat ones. A spike stays whole.
[[nodiscard]] std::vector<QRectF> dashedRects(std::span<const QRectF> rects, const QList<qreal> &dashes);

} // namespace wideshot
