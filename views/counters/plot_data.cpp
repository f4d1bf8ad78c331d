#include "views/counters/plot_data.h"

#include "model/progress.h"
#include "model/trace.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <array>
#include <cmath>

namespace wideshot {

namespace {

std::vector<Step> stepsOf(const Counter &counter, const PlotRequest &request, std::span<const Time> edges,
                          const ValueScale &scale)
{
    std::vector<ValueBand> bands;
    counterBands(counter, request.quantity, edges, bands);
    const auto levelOf = [&](double value) {
        return static_cast<int>(std::lrint(scale.fraction(value) * request.levels));
    };

    std::vector<Step> steps;
    Step before; // the last column's own levels, without its riser
    for (int column = 0; column < std::ssize(bands); ++column) {
        if (column > 0 && edges[column] == edges[column + 1]) // it lies within the nanosecond of the one before
            bands[column] = bands[column - 1];
        if (bands[column].isEmpty())
            continue;
        const bool continues = !steps.empty() && steps.back().lastColumn == column;
        const bool repeats = continues && bands[column] == bands[column - 1];
        const Step own = repeats ? Step{column, column + 1, before.low, before.high}
                                 : Step{column, column + 1, levelOf(bands[column].min), levelOf(bands[column].max)};
        Step step = own;
        if (continues) { // a change on the very edge of a column needs its riser too
            step.low = std::min(step.low, before.high);
            step.high = std::max(step.high, before.low);
        }
        before = own;
        if (continues && steps.back().low == step.low && steps.back().high == step.high)
            ++steps.back().lastColumn;
        else
            steps.push_back(step);
    }
    return steps;
}

// How many series pass through each pixel, kept as differences in both directions, so that a step costs four entries.
class Crowd
{
public:
    Crowd(int columns, int levels) : m_stride(levels + 2), m_changes(static_cast<std::size_t>(columns + 1) * m_stride)
    {
    }

    void add(const Step &step)
    {
        ++m_changes[(step.firstColumn * m_stride) + step.low];
        --m_changes[(step.firstColumn * m_stride) + step.high + 1];
        --m_changes[(step.lastColumn * m_stride) + step.low];
        ++m_changes[(step.lastColumn * m_stride) + step.high + 1];
    }

    void merge(const Crowd &other)
    {
        std::ranges::transform(m_changes, other.m_changes, m_changes.begin(), std::plus());
    }

    // The pixels through which at least so many series pass.
    [[nodiscard]] std::vector<Step> stepsWith(int least) const
    {
        std::vector<Step> steps;
        std::vector<int> changes(m_stride);
        std::vector<std::size_t> latestFrom(m_stride); // by low level: one more than its last step's position
        for (int column = 0; (column + 1) * m_stride < m_changes.size(); ++column) {
            int count = 0;
            int low = 0;
            for (int level = 0; level < std::ssize(changes); ++level) {
                const bool wasInside = count >= least;
                count += changes[level] += m_changes[(column * m_stride) + level];
                if (!wasInside)
                    low = level;
                else if (count < least)
                    append(steps, latestFrom[low], {column, column + 1, low, level - 1});
            }
        }
        return steps;
    }

private:
    static void append(std::vector<Step> &steps, std::size_t &latest, const Step &step)
    {
        if (latest > 0 && steps[latest - 1].lastColumn == step.firstColumn && steps[latest - 1].high == step.high) {
            steps[latest - 1].lastColumn = step.lastColumn;
        } else {
            steps.push_back(step);
            latest = steps.size();
        }
    }

    std::size_t m_stride;
    std::vector<int> m_changes;
};

std::vector<std::vector<Step>> crowdLayers(const Trace &trace, const PlotData &plot, std::span<const Time> edges,
                                           const std::stop_token &stop)
{
    const PlotRequest &request = plot.request;
    tbb::enumerable_thread_specific<Crowd> parts(request.axis.columnCount(), request.levels);
    tbb::parallel_for(std::size_t{0}, request.series.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        Crowd &part = parts.local();
        for (const Step &step : stepsOf(trace.counters[request.series[index]], request, edges, plot.scale))
            part.add(step);
    });
    Crowd &crowd = *parts.begin();
    std::for_each(std::next(parts.begin()), parts.end(), [&](const Crowd &part) { crowd.merge(part); });
    const auto count = static_cast<int>(request.series.size());
    return {crowd.stepsWith(1), crowd.stepsWith(std::max(2, count / 10)), crowd.stepsWith(count / 2)};
}

} // namespace

ValueBand bandIn(const Counter &counter, Quantity quantity, TimeRange range)
{
    thread_local std::vector<ValueBand> bands;
    counterBands(counter, quantity, std::array{range.begin, range.end}, bands);
    return bands.front();
}

PlotData measurePlot(const Trace &trace, PlotRequest request, const std::stop_token &stop)
{
    const std::vector<Time> edges = request.axis.columnEdges();
    ValueBand all;
    for (const CounterId counter : request.series)
        all.merge(bandIn(trace.counters[counter], request.quantity, {edges.front(), edges.back()}));

    PlotData plot{std::move(request), ValueScale(all)};
    if (plot.request.isCrowd()) {
        plot.layers = crowdLayers(trace, plot, edges, stop);
        return plot;
    }
    for (const CounterId counter : plot.request.series) {
        throwIfStopped(stop);
        plot.layers.push_back(stepsOf(trace.counters[counter], plot.request, edges, plot.scale));
    }
    return plot;
}

std::vector<Step> measureSeries(const Counter &counter, const PlotRequest &request, const ValueScale &scale)
{
    return stepsOf(counter, request, request.axis.columnEdges(), scale);
}

std::size_t measuringCost(const Trace &trace, const PlotRequest &request)
{
    const auto columns = static_cast<std::size_t>(request.axis.columnCount());
    std::size_t cost = request.isCrowd() ? columns * request.levels / 32 : 0;
    for (const CounterId counter : request.series)
        cost += std::min(trace.counters[counter].size(), columns) + (columns / 16);
    return cost;
}

} // namespace wideshot
