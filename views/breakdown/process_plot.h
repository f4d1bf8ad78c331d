#pragma once

#include "views/breakdown/process_bars.h"

#include <QRect>

#include <memory>

class QCustomPlot;
class QPaintDevice;

namespace wideshot {

struct Theme;

// Where the parts of one picture of the chart lie.
struct ProcessLayout
{
    ProcessLayout(const ProcessBars &bars, BarSpan shown, QSize whole, const Theme &theme);

    // Of a place among the bars; bar n reaches from n to n + 1.
    [[nodiscard]] double x(double place) const;
    [[nodiscard]] double placeAt(double x) const;
    [[nodiscard]] const ProcessBin *binAt(double x) const;
    [[nodiscard]] QRectF columnOf(BarSpan bars) const;

    BarSpan span;
    QSize size;
    QRect area;        // between the axes
    double top = 1;    // in nanoseconds
    double margin = 0; // in places, on either side, so that a few bars are not too wide
    std::vector<std::pair<double, QString>> ticks;
    std::vector<ProcessBin> bins;
};

// Draws the chart per process with QCustomPlot, for the widget and for pictures. Only for the GUI thread.
class ProcessPlot
{
public:
    ProcessPlot();
    ~ProcessPlot();
    ProcessPlot(const ProcessPlot &) = delete;
    ProcessPlot &operator=(const ProcessPlot &) = delete;

    // From the device's top left corner, and over what is there.
    void paint(QPaintDevice &device, const ProcessBars &bars, const ProcessLayout &layout, const Theme &theme);

private:
    std::unique_ptr<QCustomPlot> m_plot;
};

[[nodiscard]] QRgb characteristicColour(Characteristic which, const Theme &theme);

} // namespace wideshot
