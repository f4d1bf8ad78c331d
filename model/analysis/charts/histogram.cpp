#include "model/analysis/charts/histogram.h"

#include "model/analysis/charts/instance_scanner.h"
#include "model/analysis/profile.h"
#include "model/progress.h"
#include "model/thread_lanes.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_sort.h>

#include <bit>

namespace wideshot {

namespace {

// A run of samples is no call.
std::vector<LaneId> lanesOfCalls(const Trace &trace, const Scope &scope)
{
    std::vector<LaneId> lanes = scope.lanes;
    std::erase_if(lanes, [&](LaneId lane) { return trace.lanes[lane].kind == LaneKind::Sampled; });
    return lanes;
}

// What makeItem(stack, enter, duration) gives for the states, where it gives anything: a list for each lane.
template <typename Item, typename MakeItem>
std::vector<std::vector<Item>> collectInstances(const Trace &trace, const Scope &scope, const NameSet &names,
                                                const std::stop_token &stop, MakeItem makeItem)
{
    struct Worker
    {
        InstanceScanner scanner;
        std::vector<Item> items;
    };
    const std::vector<LaneId> lanes = lanesHolding(trace, lanesOfCalls(trace, scope),
                                                   [&](PathId path) -> bool { return names[trace.paths[path].name]; });
    std::vector<std::vector<Item>> byLane(lanes.size());
    tbb::enumerable_thread_specific<Worker> workers([&] { return Worker{{trace, names}}; });
    tbb::parallel_for(std::size_t{0}, byLane.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        Worker &worker = workers.local();
        worker.items.clear();
        for (const StackId stack : trace.lanes[lanes[index]].stacks()) {
            worker.scanner.forEach(stack, scope.range, [&](std::size_t enter, Time duration) {
                if (const std::optional<Item> item = makeItem(stack, enter, duration))
                    worker.items.push_back(*item);
            });
        }
        byLane[index] = worker.items;
    });
    return byLane;
}

using DurationLists = std::vector<std::vector<Time>>;

// Calls add(sums, duration) for every duration, with one copy of `empty` for each thread.
template <typename Sums, typename Add>
tbb::enumerable_thread_specific<Sums> sumDurations(const DurationLists &lists, const Sums &empty, Add add)
{
    tbb::enumerable_thread_specific<Sums> threads(empty);
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, lists.size()), [&](const auto &part) {
        Sums sums = std::move(threads.local());
        for (std::size_t index = part.begin(); index < part.end(); ++index) {
            for (const Time duration : lists[index])
                add(sums, duration);
        }
        threads.local() = std::move(sums);
    });
    return threads;
}

// Cuts the durations from the shortest on into buckets that grow with their distance from it, 128 to each doubling.
// They find a duration's bin in a step or two, and leave few durations to search for a percentile.
class DurationBuckets
{
public:
    DurationBuckets(Time shortest, Time longest) : m_shortest(shortest), m_count(of(longest) + 1) {}

    [[nodiscard]] std::size_t count() const { return m_count; }
    [[nodiscard]] std::size_t of(Time duration) const
    {
        const auto distance = static_cast<std::uint64_t>(duration - m_shortest);
        const auto shift = static_cast<std::size_t>(std::bit_width(distance | (2 * perDoubling - 1))) - bits - 1;
        return (shift << bits) + (distance >> shift);
    }
    [[nodiscard]] Time shortestIn(std::size_t bucket) const
    {
        const std::size_t shift = std::max<std::size_t>(bucket >> bits, 1) - 1;
        return m_shortest + static_cast<Time>((bucket - (shift << bits)) << shift);
    }

private:
    static constexpr std::size_t bits = 7;
    static constexpr std::uint64_t perDoubling = 1U << bits;

    Time m_shortest;
    std::size_t m_count;
};

// Fills the bins, and gives the count of each bucket.
std::vector<std::uint64_t> fillBins(const DurationLists &lists, const DurationBuckets &buckets, std::vector<Bin> &bins)
{
    struct Sums
    {
        std::vector<Bin> bins; // with one more at each end, for what lies outside
        std::vector<std::uint64_t> counts;
    };
    Sums empty{bins, std::vector<std::uint64_t>(buckets.count())};
    empty.bins.insert(empty.bins.begin(), {{0, bins.front().values.low}});
    empty.bins.push_back({{bins.back().values.high, std::numeric_limits<Time>::max()}});
    std::vector<std::uint32_t> firstBins;
    for (std::uint32_t bin = 0; firstBins.size() < buckets.count();) {
        if (buckets.shortestIn(firstBins.size()) < empty.bins[bin].values.high)
            firstBins.push_back(bin);
        else
            ++bin;
    }
    const auto add = [buckets, first = firstBins.data()](Sums &sums, Time duration) {
        const std::size_t bucket = buckets.of(duration);
        Bin *bin = &sums.bins[first[bucket]];
        while (duration >= bin->values.high)
            ++bin;
        ++sums.counts[bucket];
        ++bin->count;
        bin->sum = saturatingAdd(bin->sum, duration);
    };
    std::vector<std::uint64_t> counts(buckets.count());
    for (const Sums &sums : sumDurations(lists, empty, add)) {
        std::ranges::transform(counts, sums.counts, counts.begin(), std::plus());
        for (std::size_t index = 0; index < bins.size(); ++index) {
            bins[index].count += sums.bins[index + 1].count;
            bins[index].sum = saturatingAdd(bins[index].sum, sums.bins[index + 1].sum);
        }
    }
    return counts;
}

void findPercentiles(const DurationLists &lists, const DurationBuckets &buckets, std::span<const std::uint64_t> counts,
                     Histogram &result)
{
    std::vector<std::uint8_t> isSearched(buckets.count());
    std::array<std::uint64_t, Histogram::percents.size()> ranks{}; // among the durations of the searched buckets
    std::size_t bucket = 0;
    std::uint64_t before = 0;
    std::uint64_t passedOver = 0;
    for (std::size_t index = 0; index < ranks.size(); ++index) {
        const std::uint64_t rank = ((result.totals.calls * Histogram::percents.at(index)) - 1) / 100;
        for (; before + counts[bucket] <= rank; ++bucket) {
            before += counts[bucket];
            passedOver += isSearched[bucket] != 0 ? 0 : counts[bucket];
        }
        isSearched[bucket] = 1;
        ranks.at(index) = rank - passedOver;
    }
    const auto keep = [buckets, isKept = isSearched.data()](std::vector<Time> &kept, Time duration) {
        if (isKept[buckets.of(duration)] != 0)
            kept.push_back(duration);
    };
    std::vector<Time> searched;
    for (const std::vector<Time> &kept : sumDurations(lists, std::vector<Time>(), keep))
        searched.insert(searched.end(), kept.begin(), kept.end());
    auto first = searched.begin();
    for (std::size_t index = 0; index < ranks.size(); ++index) {
        const auto nth = searched.begin() + static_cast<std::ptrdiff_t>(ranks.at(index));
        std::nth_element(first, nth, searched.end());
        result.percentiles.at(index) = *nth;
        first = nth;
    }
}

} // namespace

Histogram histogram(const Trace &trace, const Scope &scope, const NameSet &names, const HistogramOptions &options,
                    const std::stop_token &stop)
{
    const DurationLists lists =
        collectInstances<Time>(trace, scope, names, stop, [](StackId, std::size_t, Time duration) { return duration; });
    struct Extent
    {
        CallTotals totals;
        Time leastPositive = maxTime;
    };
    const auto extend = [](Extent &extent, Time duration) {
        extent.totals.merge({1, duration, duration, duration});
        extent.leastPositive = std::min(extent.leastPositive, duration > 0 ? duration : maxTime);
    };
    Histogram result;
    Time leastPositive = maxTime;
    for (const Extent &extent : sumDurations(lists, Extent(), extend)) {
        result.totals.merge(extent.totals);
        leastPositive = std::min(leastPositive, extent.leastPositive);
    }
    if (result.totals.calls == 0)
        return result;
    throwIfStopped(stop);
    const ValueRange durations = options.durations.value_or(ValueRange{result.totals.min, result.totals.max + 1});
    result.bins =
        roundBins(durations, durations.low > 0 ? durations.low : leastPositive, options.scale, options.mostBins);
    const DurationBuckets buckets(result.totals.min, result.totals.max);
    findPercentiles(lists, buckets, fillBins(lists, buckets, result.bins), result);
    return result;
}

std::vector<Instance> instancesOf(const Trace &trace, const Scope &scope, const NameSet &names, ValueRange durations,
                                  const std::stop_token &stop)
{
    const auto ifInBin = [durations](StackId stack, std::size_t enter, Time duration) {
        return durations.contains(duration) ? std::optional(Instance{duration, stack, enter}) : std::nullopt;
    };
    std::vector<Instance> instances;
    for (const std::vector<Instance> &ofLane : collectInstances<Instance>(trace, scope, names, stop, ifInBin))
        instances.insert(instances.end(), ofLane.begin(), ofLane.end());
    throwIfStopped(stop);
    tbb::parallel_sort(instances, [](const Instance &a, const Instance &b) {
        return std::tie(b.duration, a.stack, a.enter) < std::tie(a.duration, b.stack, b.enter);
    });
    return instances;
}

std::optional<NameId> tellingName(const Trace &trace, const Scope &scope, const std::stop_token &stop)
{
    constexpr std::uint64_t enoughCalls = 20;
    const Scope called{scope.range, countedLanes(trace, lanesOfCalls(trace, scope))};
    const auto worth = [&](const NameProfile &row) {
        const CallTotals &whole = row.totals.whole;
        const bool varies = whole.calls > 1 && whole.min < whole.max;
        const bool isRepeated = whole.calls >= enoughCalls && whole.calls > called.lanes.size();
        const double beyondFastest =
            static_cast<double>(whole.sum) - (static_cast<double>(whole.calls) * static_cast<double>(whole.min));
        return std::tuple(whole.calls > 0, varies, isRepeated, trace.names[row.name].category != Category::Idle,
                          std::min(static_cast<double>(row.totals.exclusive), beyondFastest), row.totals.exclusive);
    };
    const std::vector<NameProfile> profile = profileByName(trace, profileByPath(trace, called, stop));
    if (profile.empty())
        return std::nullopt;
    return std::ranges::max_element(profile, {}, worth)->name;
}

std::vector<NameId> stateNames(const Trace &trace)
{
    NameSet isUsed(trace.names.size());
    for (const Path &path : trace.paths | std::views::drop(1))
        isUsed[path.name] = true;
    std::vector<NameId> names;
    for (NameId name = 0; name < isUsed.size(); ++name) {
        if (isUsed[name])
            names.push_back(name);
    }
    return names;
}

NameSet nameSetOf(const Trace &trace, std::span<const NameId> names)
{
    NameSet set(trace.names.size());
    for (const NameId name : names)
        set[name] = true;
    return set;
}

} // namespace wideshot
