#pragma once

#include "views/common/time_axis.h"
#include "views/counters/value_scale.h"

#include <stop_token>
#include <vector>

namespace wideshot {

// More series than this cannot be told apart by colour, and are drawn as a crowd.
constexpr std::size_t mostColouredSeries = 10;

// All that the curves of one plot depend on.
struct PlotRequest
{
    std::vector<CounterId> series;
    Quantity quantity = Quantity::Value;
    TimeAxis axis;
    int levels = 1;            // the device pixels from the low end of the value axis to the high one
    std::uint64_t edition = 0; // of the trace, which differs for each snapshot of a growing run

    [[nodiscard]] bool isCrowd() const { return series.size() > mostColouredSeries; }
    bool operator==(const PlotRequest &) const = default;
};

// Neighbouring columns in which a curve covers the same levels.
struct Step
{
    int firstColumn = 0;
    int lastColumn = 0; // exclusive
    int low = 0;
    int high = 0; // inclusive

    bool operator==(const Step &) const = default;
};

// The curves of one plot. Its size depends on the pixels, not on the samples.
struct PlotData
{
    PlotRequest request;
    ValueScale scale;
    // One for each series. A crowd has three: where one series passes, where several do, and where most do.
    std::vector<std::vector<Step>> layers;

    [[nodiscard]] bool isEmpty() const { return std::ranges::all_of(layers, &std::vector<Step>::empty); }
};

// A crowd is measured on all cores. Throws Cancelled.
[[nodiscard]] PlotData measurePlot(const Trace &trace, PlotRequest request, const std::stop_token &stop = {});
// One series of it, on a scale that is given.
[[nodiscard]] std::vector<Step> measureSeries(const Counter &counter, const PlotRequest &request,
                                              const ValueScale &scale);
// Roughly in searches of a column of samples.
[[nodiscard]] std::size_t measuringCost(const Trace &trace, const PlotRequest &request);

// The lowest and highest point of a curve in a range.
[[nodiscard]] ValueBand bandIn(const Counter &counter, Quantity quantity, TimeRange range);

} // namespace wideshot
