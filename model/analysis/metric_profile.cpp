#include "model/analysis/metric_profile.h"

#include "model/analysis/arithmetic.h"
#include "model/analysis/chunked_tallies.h"
#include "model/memo.h"
#include "model/thread_lanes.h"

#include <cmath>

namespace wideshot {
namespace {

// Moves forwards through a counter's readings, and gives its growth on the way.
class ReadingCursor
{
public:
    ReadingCursor(const Counter &counter, Time start)
        : m_counter(counter), m_scale(counter.unit == "s" ? 1e9 : 1), m_next(counter.times.lowerBound(start)),
          m_nextBreak(counter.breaks.lowerBound(static_cast<std::int64_t>(m_next)))
    {
        advanceTo(start);
    }

    // Up to the first reading at that time, or a part of the way to the next one.
    std::int64_t advanceTo(Time time)
    {
        std::int64_t growth = 0;
        while (m_next < m_counter.size()) {
            const Time next = m_counter.times[m_next];
            if (next > time)
                return growth + takePartUpTo(time, next);
            growth += takeNext();
            if (next == time)
                break;
        }
        return growth;
    }

    // For a further event at the time that it has reached.
    std::int64_t repeatAt(Time time)
    {
        return m_next < m_counter.size() && m_counter.times[m_next] == time ? takeNext() : 0;
    }

private:
    [[nodiscard]] bool isAtBreak() const
    {
        return m_nextBreak < m_counter.breaks.size() && std::cmp_equal(m_counter.breaks[m_nextBreak], m_next);
    }

    [[nodiscard]] std::int64_t amountAt(std::size_t sample) const
    {
        constexpr auto limit = static_cast<double>(maxTime);
        if (m_counter.isIntegral && m_scale == 1)
            return std::clamp(m_counter.values[sample], -maxTime, maxTime);
        return std::llround(std::clamp(m_counter.value(sample) * m_scale, -limit, limit));
    }

    [[nodiscard]] std::int64_t wholeStep() const
    {
        return m_next == 0 || isAtBreak() ? 0 : std::max<std::int64_t>(amountAt(m_next) - amountAt(m_next - 1), 0);
    }

    std::int64_t takeNext()
    {
        const std::int64_t rest = wholeStep() - std::exchange(m_taken, 0);
        m_nextBreak += isAtBreak() ? 1 : 0;
        ++m_next;
        return rest;
    }

    std::int64_t takePartUpTo(Time time, Time next)
    {
        if (m_next == 0)
            return 0;
        const Time previous = m_counter.times[m_next - 1];
        const std::int64_t part =
            std::llround(static_cast<double>(wholeStep()) * ratioOf(time - previous, next - previous));
        return part - std::exchange(m_taken, part);
    }

    const Counter &m_counter;
    double m_scale;
    std::size_t m_next;
    std::size_t m_nextBreak;
    std::int64_t m_taken = 0; // of the growth up to the next reading
};

// By the innermost path.
void tallyGrowth(const Trace &trace, const Stack &stack, const Counter &counter, TimeRange range, Tallies &tallies)
{
    const std::size_t first = stack.times.lowerBound(range.begin);
    ReadingCursor cursor(counter, range.begin);
    const auto add = [&](std::size_t position, std::int64_t growth) {
        if (growth != 0)
            tallies[openPath(trace, stack, position)].add({.amount = growth});
    };
    const std::size_t last = stack.times.lowerBoundFrom(range.end, first);
    Time now = range.begin;
    stack.times.forEach(first, last, [&](std::size_t position, Time time) {
        if (time > now)
            add(position, cursor.advanceTo(time));
        else if (position > first)
            add(position, cursor.repeatAt(time));
        now = time;
    });
    add(last, cursor.advanceTo(range.end));
}

struct MetricSeries
{
    const Counter *counter = nullptr;
    ChunkedTallies tallies;
};

// By the counter's name and lane.
struct MetricIndex : absl::flat_hash_map<std::pair<std::string_view, LaneId>, std::vector<MetricSeries>>
{
};

std::span<const MetricSeries> metricSeriesOf(const Trace &trace, LaneId lane, MetricId metric)
{
    // Made on one thread, so a task of a parallel loop may wait for it.
    const auto &index = trace.memo->get<MetricIndex>({}, [&] {
        MetricIndex made;
        for (const Counter &counter : trace.counters) {
            if (counter.isMetric && counter.lane && holdsStates(trace, *counter.lane)) {
                const Column &times = trace.stacks[trace.lanes[*counter.lane].firstStack].times;
                made[{counter.name, *counter.lane}].push_back({&counter, ChunkedTallies({times})});
            }
        }
        return made;
    });
    const auto found = index.find({metricsOf(trace)[metric].name, lane});
    return found == index.end() ? std::span<const MetricSeries>() : found->second;
}

} // namespace

bool hasMetric(const Trace &trace, LaneId lane, MetricId metric)
{
    return metricsOf(trace)[metric].basis != Metric::Basis::Counter || !metricSeriesOf(trace, lane, metric).empty();
}

std::vector<PathProfile> counterProfileOfLane(const Trace &trace, LaneId lane, TimeRange range, MetricId metric,
                                              const std::stop_token &stop)
{
    const std::span<const MetricSeries> allSeries = metricSeriesOf(trace, lane, metric);
    if (allSeries.empty())
        return {};
    const StackId stack = trace.lanes[lane].firstStack;
    std::vector<PathProfile> rows = profileOfStacks(trace, {&stack, 1}, range);
    for (PathProfile &row : rows)
        row.totals = {.whole = {.calls = row.totals.whole.calls}};
    const auto addTo = [&](PathId path, Time ProfileTotals::*field, std::int64_t amount) {
        if (const auto row = std::ranges::lower_bound(rows, path, {}, &PathProfile::path);
            row != rows.end() && row->path == path)
            row->totals.*field = saturatingAdd(row->totals.*field, amount);
    };
    for (const MetricSeries &series : allSeries) {
        const auto scan = [&](TimeRange part, Tallies &tallies) {
            tallyGrowth(trace, trace.stacks[stack], *series.counter, part, tallies);
        };
        for (const auto &[path, tally] : series.tallies.sum(range, scan, stop))
            addTo(static_cast<PathId>(path), &ProfileTotals::exclusive, tally.amount);
    }
    for (auto &[path, totals] : rows | std::views::reverse) {
        totals.whole.sum = totals.inclusive = saturatingAdd(totals.inclusive, totals.exclusive);
        addTo(trace.paths[path].parent, &ProfileTotals::inclusive, totals.inclusive);
    }
    return rows;
}

} // namespace wideshot
