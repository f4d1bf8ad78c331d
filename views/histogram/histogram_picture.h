#pragma once

#include "model/analysis/charts/histogram.h"
#include "views/chart/bin_chart.h"
#include "views/export/view_pictures.h"

namespace wideshot {

struct HistogramChoices
{
    std::optional<NameId> name;
    std::optional<NameSet> names; // without a name: all of these together, or else the telling name
    HistogramOptions options;
    BinChart::Plots plots = BinChart::Plots::Both;
};

// A histogram with all that is shown of it.
struct NamedHistogram
{
    // On all cores; throws Cancelled.
    NamedHistogram(const ViewState &state, const Scope &scope, const HistogramChoices &choices,
                   const std::stop_token &stop = {});

    std::vector<NameId> names;
    Histogram numbers;
    BinChart chart;
};

[[nodiscard]] Picture chosenHistogramPicture(ViewState state, Scope scope, QSize size, HistogramChoices choices);
[[nodiscard]] Picture histogramPicture(ViewState state, QSize size, const PictureOptions &options);

} // namespace wideshot
