#include "model/counter.h"

#include "model/trace.h"

namespace wideshot {

namespace {

void mergeSummaries(Counter::Summary &into, const Counter::Summary &other)
{
    into.values.merge(other.values);
    into.rates.merge(other.rates);
    into.sum += other.sum;
}

void scan(const Counter &counter, Quantity quantity, std::size_t first, std::size_t last, Counter::Summary &summary)
{
    for (std::size_t sample = first; sample < last; ++sample) {
        if (counter.isMark(sample))
            continue;
        if (quantity == Quantity::Value) {
            summary.values.add(counter.value(sample));
            summary.sum += counter.value(sample);
        } else if (const auto rate = counter.rate(sample)) {
            summary.rates.add(*rate);
        }
    }
}

// Of the samples [first, last); only the part for `quantity` is complete.
Counter::Summary summaryOf(const Counter &counter, Quantity quantity, std::size_t first, std::size_t last)
{
    const LeafSplit split(first, last, Counter::summaryShift, counter.summaries.leafCount());
    Counter::Summary summary;
    scan(counter, quantity, first, split.headEnd, summary);
    counter.summaries.cover(split.firstLeaf, split.lastLeaf, [&](auto node) { mergeSummaries(summary, node[0]); });
    scan(counter, quantity, split.tailBegin, last, summary);
    return summary;
}

// Of a total from one sample to another, without its jumps at breaks.
double growthOver(const Counter &counter, std::size_t from, std::size_t to)
{
    const auto firstAfter = [&](std::size_t sample) {
        return counter.breaks.lowerBound(static_cast<std::int64_t>(sample) + 1);
    };
    double growth = 0;
    counter.breaks.forEach(firstAfter(from), firstAfter(to), [&](std::size_t, std::size_t sample) {
        growth += counter.value(sample - 1) - counter.value(from);
        from = sample;
    });
    return growth + (counter.value(to) - counter.value(from));
}

bool holdsBackwards(const Counter &counter, Quantity quantity)
{
    return quantity == Quantity::Rate || counter.holdsBackwards || counter.holdsChanges();
}

} // namespace

bool Counter::isBreak(std::size_t sample) const
{
    if (breaks.isEmpty())
        return false;
    const std::size_t found = breaks.lowerBound(static_cast<std::int64_t>(sample));
    return found < breaks.size() && static_cast<std::size_t>(breaks[found]) == sample;
}

std::size_t Counter::measuredAmong(std::size_t first, std::size_t last) const
{
    if (kind != CounterKind::Amount || first >= last)
        return last - first;
    const auto breaksBefore = [&](std::size_t sample) { return breaks.lowerBound(static_cast<std::int64_t>(sample)); };
    first = std::max<std::size_t>(first, 1);
    return last - first - (breaksBefore(last) - breaksBefore(first));
}

std::optional<double> Counter::rate(std::size_t sample) const
{
    if (sample == 0 || isBreak(sample))
        return std::nullopt;
    const Time time = times[sample];
    const Time elapsed = time - times[sample - 1];
    if (elapsed == 0)
        return std::nullopt;
    std::size_t last = sample;
    double changes = value(sample);
    while (last + 1 < size() && times[last + 1] == time)
        changes += value(++last);
    const double amount = holdsChanges() ? changes : value(last) - value(sample - 1);
    return amount * 1e9 / static_cast<double>(elapsed);
}

// The samples of the last time are left out, as a later snapshot may add to them.
void Counter::summarise()
{
    const std::size_t count = size() == 0 ? 0 : times.lowerBound(times.back()) >> summaryShift;
    if (count < 2)
        return;
    const std::size_t kept = summaries.leafCount();
    std::vector<Summary> leaves(count - kept);
    for (std::size_t leaf = kept; leaf < count; ++leaf) {
        for (const Quantity quantity : {Quantity::Value, Quantity::Rate})
            scan(*this, quantity, leaf << summaryShift, (leaf + 1) << summaryShift, leaves[leaf - kept]);
    }
    summaries.extend(kept, std::move(leaves), mergeSummaries);
}

CounterStatistics counterStatistics(const Counter &counter, TimeRange range)
{
    const std::size_t first = counter.times.lowerBound(range.begin);
    const std::size_t last = counter.times.lowerBound(range.end);
    const std::size_t count = first < last ? counter.measuredAmong(first, last) : 0;
    if (count == 0)
        return {};
    const Counter::Summary summary = summaryOf(counter, Quantity::Value, first, last);
    CounterStatistics statistics{count, summary.values.min, summary.sum / static_cast<double>(count),
                                 summary.values.max};
    if (counter.kind == CounterKind::Total)
        statistics.sum = growthOver(counter, first == 0 ? 0 : first - 1, last - 1);
    else if (counter.holdsChanges())
        statistics.sum = summary.sum;
    return statistics;
}

void counterBands(const Counter &counter, Quantity quantity, std::span<const Time> edges, std::vector<ValueBand> &out)
{
    out.assign(edges.empty() ? 0 : edges.size() - 1, {});
    const bool isBackwards = holdsBackwards(counter, quantity);
    std::size_t next = 0; // the first sample that is not before the column
    for (std::size_t column = 0; column < out.size();) {
        next = counter.times.lowerBoundFrom(edges[column], next);
        if (next == counter.size())
            return;
        // Deep in a zoom, several columns share one nanosecond.
        const auto endOf = [&](std::size_t each) { return std::max(edges[each + 1], edges[each] + 1); };
        const Time nextTime = counter.times[next];
        std::size_t first = next;
        std::size_t last = counter.times.lowerBoundFrom(endOf(column), next);
        if (endOf(column) == edges[column + 1])
            next = last;
        if (isBackwards && last > 0 && last < counter.size() && counter.times[last - 1] + 1 < endOf(column))
            last += counter.isBreak(last) ? 0 : 1;
        else if (!isBackwards && first > 0 && nextTime > edges[column])
            first -= counter.isBreak(first) ? 0 : 1;
        const Counter::Summary summary = summaryOf(counter, quantity, first, last);
        const ValueBand band = quantity == Quantity::Rate ? summary.rates : summary.values;
        out[column++] = band;
        while (column < out.size() && endOf(column) <= nextTime)
            out[column++] = band;
    }
}

std::vector<CounterId> countersOfLanes(const Trace &trace, std::span<const LaneId> lanes)
{
    std::vector<bool> hasLane(trace.lanes.size());
    std::vector<bool> hasProcess(trace.processes.size());
    for (const LaneId lane : lanes) {
        hasLane[lane] = true;
        hasProcess[trace.lanes[lane].process] = true;
    }
    std::vector<CounterId> counters;
    for (CounterId id = 0; id < trace.counters.size(); ++id) {
        const Counter &counter = trace.counters[id];
        if (counter.lane
                ? hasLane[*counter.lane]
                : !counter.process || hasProcess[*counter.process] || trace.processes[*counter.process].laneCount == 0)
            counters.push_back(id);
    }
    return counters;
}

} // namespace wideshot
