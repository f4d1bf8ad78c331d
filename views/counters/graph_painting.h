#pragma once

#include "views/counters/graph_layout.h"
#include "views/counters/plot_data.h"

#include <QPicture>

#include <map>

namespace wideshot {

class PlotPainter;

// The rows of a layout that reach into a device, and their data.
struct GraphScene
{
    const ViewState &state;
    const GraphLayout &layout;
    TimeAxis axis;
    QSize size;
    int scroll = 0;

    [[nodiscard]] auto rowsInSight() const
    {
        return std::views::iota(
            layout.rowAt(scroll),
            std::min(layout.rowAt(scroll + std::max(size.height() - 1, 0)) + 1, layout.rows().size()));
    }
    // Of the plots in sight, by row.
    [[nodiscard]] std::map<std::size_t, PlotRequest> requests() const;
};

// By row.
using Plots = std::map<std::size_t, PlotData>;

[[nodiscard]] Plots measurePlots(const Trace &trace, const std::map<std::size_t, PlotRequest> &requests,
                                 const std::stop_token &stop = {});

// Headings and plots; a plot without data stays blank. Headings leave `controlsWidth` free before the axis's end.
void paintGraphs(QPaintDevice &device, PlotPainter &plotPainter, const GraphScene &scene, const Plots &plots,
                 int controlsWidth);

// Measures and paints a scene for later, when any thread may play it.
[[nodiscard]] QPicture recordGraphs(const GraphScene &scene);

// Whose series it is: its owner, or else its name.
[[nodiscard]] QString seriesLabel(const Counter &counter);

} // namespace wideshot
