#pragma once

#include "model/table.h"
#include "views/breakdown/process_bars.h"
#include "views/breakdown/scoped_breakdown.h"
#include "views/export/view_pictures.h"

namespace wideshot {

// What a picture of the breakdown shows, all of it computed.
struct BreakdownScene
{
    ChosenInterval chosen;
    std::shared_ptr<const Table> rows;       // of IntervalRows; those that take longest are kept
    std::shared_ptr<const ProcessBars> bars; // null for no chart
    BarSpan span;
};

// With a chart, only for the GUI thread.
[[nodiscard]] Picture breakdownScenePicture(ViewState state, BreakdownScene scene, QSize size);
// Without a chart, so that all the work can be left to the thread that paints.
[[nodiscard]] Picture breakdownTreePicture(ViewState state, QSize size);
// It computes its scene at once, so it is for the command line.
[[nodiscard]] Picture breakdownPicture(ViewState state, QSize size, const PictureOptions &options);

} // namespace wideshot
