#include "model/analysis/counter_table.h"

#include "model/analysis/gpu/device_counters.h"
#include "model/analysis/lazy_table.h"
#include "model/analysis/ratio_counters.h"
#include "model/derived_counters.h"
#include "model/pattern.h"
#include "model/state_event.h"
#include "model/stored_profile.h"

#include <cmath>

namespace wideshot {
namespace {

// The samples of one series that have rows.
struct Stretch
{
    CounterId counter = 0;
    std::size_t firstSample = 0;
    std::uint64_t firstRow = 0;
    std::uint64_t lastRow = 0; // exclusive
};

std::string_view kindName(CounterKind kind)
{
    if (kind == CounterKind::Level)
        return "level";
    return kind == CounterKind::Total ? "total" : "change";
}

std::vector<TableColumn> seriesColumns(const Trace &trace, std::initializer_list<TableColumn> further)
{
    std::vector<TableColumn> columns{{"name", "Counter", "The name of the counter.", CellType::Name},
                                     laneColumn("The lane, process or host that the series belongs to."),
                                     rankColumn(trace),
                                     {"unit", "Unit", "The unit of the values, as the file gives it.", CellType::Name}};
    columns.insert(columns.end(), further);
    return columns;
}

std::vector<TableColumn> statisticsColumns(const Trace &trace, const char *helpOnSum)
{
    return seriesColumns(
        trace, {{"kind", "Kind", "A level, a total that only grows, or the change since the last sample.",
                 CellType::Name, trace.storedProfile != nullptr},
                {"samples", "Samples", "The samples in the range.", CellType::Count},
                {"min", "Min", "The lowest sample.", CellType::Number},
                {"mean", "Mean", "The mean of the samples; of a ratio of two totals, the ratio of their growth.",
                 CellType::Number},
                {"max", "Max", "The highest sample.", CellType::Number},
                {"sum", "Sum", helpOnSum, CellType::Number}});
}

void writeStoredCounter(const Trace &trace, LaneId lane, const StoredCounter &counter, RowWriter &writer)
{
    const CounterName &name = trace.storedProfile->counterNames[counter.name];
    writer.text(name.text);
    writer.lane(trace, lane);
    writer.text(name.unit.empty() ? std::nullopt : std::optional<std::string_view>(name.unit));
    writer.text(std::nullopt);
    writer.integer(counter.samples);
    for (const double value : {counter.min, counter.mean, counter.max, counter.sum(), counter.deviation()})
        writer.number(name.hasValues && std::isfinite(value) ? std::optional(value) : std::nullopt);
    writer.finish({.lane = lane});
}

void writeSeries(const Trace &trace, const Counter &counter, RowWriter &writer)
{
    writer.text(counter.name);
    writer.owner(trace, counter);
    writer.text(counter.unit.empty() ? std::nullopt : std::optional<std::string_view>(counter.unit));
}

void writeStatistics(const Trace &trace, CounterId id, TimeRange range, bool listsPeaks, RowWriter &writer)
{
    const Counter &counter = trace.counters[id];
    const CounterStatistics statistics = statisticsOfSeries(trace, id, range);
    writeSeries(trace, counter, writer);
    writer.text(kindName(counter.kind));
    writer.count(statistics.samples);
    writer.number(statistics.min);
    writer.number(statistics.mean);
    writer.number(statistics.max);
    writer.number(statistics.sum);
    RowSubject subject{.lane = counter.lane, .counter = id};
    if (listsPeaks) {
        const std::optional<CounterPeak> peak = peakOf(trace, id, range);
        const std::optional<State> cause = peak ? peak->cause : std::nullopt;
        writer.integer(peak ? std::optional(peak->time) : std::nullopt);
        writer.text(cause ? std::optional<std::string_view>(trace.names[cause->name].text) : std::nullopt);
        if (cause)
            subject.event = enterOf(*cause);
    }
    writer.finish(subject);
}

void writeSample(const Trace &trace, CounterId id, std::size_t sample, RowWriter &writer)
{
    const Counter &counter = trace.counters[id];
    const Event event{counter.times[sample], EventKind::Sample, counter.lane, id, sample};
    writeSeries(trace, counter, writer);
    writer.integer(event.time);
    writer.number(counter.isMark(sample) || onlyBoundsRatio(trace, id, sample) ? std::nullopt
                                                                               : std::optional(counter.value(sample)));
    writer.number(counter.kind == CounterKind::Level ? std::nullopt : counter.rate(sample));
    writer.finish({.lane = counter.lane, .counter = id, .event = event});
}

} // namespace

std::shared_ptr<const Table> counterTable(std::shared_ptr<const Trace> trace, std::vector<CounterId> counters,
                                          TimeRange range)
{
    std::vector<TableColumn> columns =
        statisticsColumns(*trace, "A total's growth, or the sum of changes. A level has none.");
    const bool listsPeaks =
        &ownTraceOf(*trace) != trace.get() && isDeviceCounter(*trace, ownTraceOf(*trace).counters.size());
    if (listsPeaks) {
        std::ranges::find(columns, "kind", &TableColumn::key)->isDetail = ownTraceOf(*trace).counters.empty();
        columns.insert(columns.end(),
                       {{"peak_s", "Peak at", "When a GPU's counter is first at its highest.", CellType::Moment},
                        {"peak_operator", "Peak in", "The operator that brought that peak about."}});
    }
    const std::size_t rowCount = counters.size();
    return lazyTable(std::move(columns), rowCount,
                     [trace = std::move(trace), counters = std::move(counters), range,
                      listsPeaks](auto first, auto last, RowWriter &writer) {
                         for (; first < last; ++first)
                             writeStatistics(*trace, counters[first], range, listsPeaks, writer);
                     });
}

std::shared_ptr<const Table> storedCounterTable(std::shared_ptr<const Trace> trace, std::span<const LaneId> lanes,
                                                const Pattern *pattern)
{
    const StoredProfile &stored = *trace->storedProfile;
    std::vector<bool> isWanted;
    isWanted.reserve(stored.counterNames.size());
    for (const CounterName &name : stored.counterNames)
        isWanted.push_back(pattern == nullptr || pattern->matches(name.text));
    std::vector<std::pair<LaneId, const StoredCounter *>> series;
    for (const LaneId lane : lanes) {
        for (const StoredCounter &counter : stored.lanes[lane].counters) {
            if (isWanted[counter.name])
                series.emplace_back(lane, &counter);
        }
    }
    std::ranges::stable_sort(series, {}, [](const auto &each) { return each.second->name; });
    std::vector<TableColumn> columns = statisticsColumns(*trace, "The sum of the samples.");
    columns.push_back({"deviation", "Deviation", "The standard deviation of the samples.", CellType::Number});
    const std::size_t rowCount = series.size();
    return lazyTable(std::move(columns), rowCount,
                     [trace = std::move(trace), series = std::move(series)](auto first, auto last, RowWriter &writer) {
                         for (const auto &[lane, counter] : std::span(series).subspan(first, last - first))
                             writeStoredCounter(*trace, lane, *counter, writer);
                     });
}

std::shared_ptr<const Table> sampleTable(std::shared_ptr<const Trace> trace, const std::vector<CounterId> &counters,
                                         TimeRange range)
{
    std::vector<Stretch> stretches;
    std::uint64_t rowCount = 0;
    for (const CounterId id : counters) {
        const Column &times = trace->counters[id].times;
        const std::size_t first = times.lowerBound(range.begin);
        const std::size_t count = times.lowerBound(range.end, first, times.size()) - first;
        if (count > 0)
            stretches.push_back({id, first, rowCount, rowCount + count});
        rowCount += count;
    }
    std::vector<TableColumn> columns = seriesColumns(
        *trace,
        {{"time_s", "Time", "The time from the run's start.", CellType::Moment},
         {"value", "Value", "The sample, as the file gives it.", CellType::Number},
         {"rate", "Per second", "The growth per second since the sample before. A level has none.", CellType::Number}});
    return lazyTable(
        std::move(columns), rowCount,
        [trace = std::move(trace), stretches = std::move(stretches)](auto row, auto last, RowWriter &writer) {
            auto stretch = std::ranges::upper_bound(stretches, row, {}, &Stretch::lastRow);
            for (; row < last; ++row) {
                if (row == stretch->lastRow)
                    ++stretch;
                writeSample(*trace, stretch->counter, stretch->firstSample + (row - stretch->firstRow), writer);
            }
        });
}

} // namespace wideshot
