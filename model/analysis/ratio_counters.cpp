#include "model/analysis/ratio_counters.h"

#include "model/progress.h"
#include "model/storage.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/match.h>
#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>

#include <cmath>

namespace wideshot {
namespace {

std::vector<CounterId> seriesNamed(const Trace &trace, const std::string &name)
{
    auto first = std::ranges::find(trace.counters, name, &Counter::name);
    if (first == trace.counters.end()) {
        first = std::ranges::find_if(trace.counters,
                                     [&](const Counter &each) { return absl::EqualsIgnoreCase(each.name, name); });
    }
    std::vector<CounterId> series;
    for (auto each = first; each != trace.counters.end() && each->name == first->name; ++each)
        series.push_back(static_cast<CounterId>(each - trace.counters.begin()));
    return series;
}

// Goes forwards along a counter's step curve.
class OperandCurve
{
public:
    static constexpr Time never = std::numeric_limits<Time>::max();

    explicit OperandCurve(const Counter &counter, Time from = 0)
        : m_counter(counter), m_next(counter.times.lowerBound(from))
    {
    }

    [[nodiscard]] bool isRate() const { return m_counter.kind != CounterKind::Level; }
    [[nodiscard]] bool holdsBackwards() const { return isRate() || m_counter.holdsBackwards; }
    [[nodiscard]] Time nextTime() const { return m_next < m_counter.size() ? m_counter.times[m_next] : never; }
    [[nodiscard]] Time lastTime() const { return m_next > 0 ? m_counter.times[m_next - 1] : 0; }

    // Between the sample that was passed last and the next.
    [[nodiscard]] std::optional<double> between() const
    {
        if (m_next == 0 || m_next == m_counter.size() || m_counter.isBreak(m_next))
            return std::nullopt;
        return isRate() ? m_counter.rate(m_next) : m_counter.value(holdsBackwards() ? m_next : m_next - 1);
    }

    // Gives a level's value at that time.
    std::optional<double> pass(Time time)
    {
        if (nextTime() != time)
            return between();
        while (nextTime() == time)
            ++m_next;
        return m_counter.value(m_next - 1);
    }

private:
    const Counter &m_counter;
    std::size_t m_next;
};

// They come last among its counters.
std::size_t ratiosIn(const Trace &trace, const DerivedCounters *derived)
{
    return derived != nullptr && &derived->trace == &trace ? derived->operands.size() : 0;
}

std::optional<double> quotientOf(std::optional<double> above, std::optional<double> below)
{
    if (!above || !below || *below == 0 || !std::isfinite(*above / *below))
        return std::nullopt;
    return *above / *below;
}

// A rate's "per second" cancels another's.
std::string unitOfRatio(const Counter &above, const Counter &below)
{
    const bool isRateAbove = above.kind != CounterKind::Level;
    if (isRateAbove != (below.kind != CounterKind::Level) || above.unit.empty() || below.unit.empty() ||
        above.unit == below.unit)
        return {};
    return above.unit + '/' + below.unit;
}

Counter ratioCounter(const std::string &name, const Counter &above, const Counter &below, Column &bounds,
                     Storage &storage, const std::stop_token &stop)
{
    OperandCurve upper(above);
    OperandCurve lower(below);
    const auto term = [](const Counter &counter) {
        return counter.kind == CounterKind::Level ? counter.name : counter.name + " per second";
    };
    Counter ratio{.name = name,
                  .unit = unitOfRatio(above, below),
                  .description = fmt::format("{} over {}", term(above), term(below)),
                  .owner = above.owner,
                  .holdsBackwards = upper.holdsBackwards() || lower.holdsBackwards(),
                  .process = above.process,
                  .lane = above.lane};
    ColumnWriter times(storage.threadArena());
    ColumnWriter values(storage.threadArena());
    ColumnWriter breaks(storage.threadArena());
    ColumnWriter bounding(storage.threadArena());
    std::int64_t count = 0;
    const auto add = [&](Time time, double value, bool isBreak) {
        if (isBreak && count > 0)
            breaks.add(count);
        times.add(time);
        values.add(std::bit_cast<std::int64_t>(value));
        if (++count % 4096 == 0)
            throwIfStopped(stop);
    };
    bool wasKnown = false;
    for (Time before = 0, time = 0; (time = std::min(upper.nextTime(), lower.nextTime())) != OperandCurve::never;
         before = time) {
        const std::optional<double> since = quotientOf(upper.between(), lower.between());
        const std::optional<double> now = quotientOf(upper.pass(time), lower.pass(time));
        // A curve lies between samples, so a stretch of it needs one at each end.
        const std::optional<double> own = ratio.holdsBackwards ? since : now;
        if (since && (ratio.holdsBackwards ? !wasKnown : !own)) {
            bounding.add(count);
            add(ratio.holdsBackwards ? before : time, *since, ratio.holdsBackwards);
        }
        if (own)
            add(time, *own, !since);
        wasKnown = since.has_value();
    }
    ratio.times = times.seal();
    ratio.values = values.seal();
    ratio.breaks = breaks.seal();
    bounds = bounding.seal();
    ratio.summarise();
    return ratio;
}

std::optional<double> ratioOfGrowth(const Counter &above, const Counter &below, TimeRange range)
{
    // Over the intervals where both are known, also those in which the denominator stood still.
    OperandCurve upper(above, range.begin);
    OperandCurve lower(below, range.begin);
    double sumAbove = 0;
    double sumBelow = 0;
    Time before = std::max(upper.lastTime(), lower.lastTime());
    for (Time time = 0; (time = std::min(upper.nextTime(), lower.nextTime())) < range.end; before = time) {
        if (const auto over = upper.between(), under = lower.between(); over && under) {
            sumAbove += *over * static_cast<double>(time - before);
            sumBelow += *under * static_cast<double>(time - before);
        }
        upper.pass(time);
        lower.pass(time);
    }
    return quotientOf(sumAbove, sumBelow);
}

// Null for any other counter.
const RatioOperands *ratioBehind(const Trace &trace, CounterId id)
{
    const auto *derived = trace.memo->find<DerivedCounters>();
    const std::size_t firstRatio = trace.counters.size() - ratiosIn(trace, derived);
    return id < firstRatio ? nullptr : &derived->operands[id - firstRatio];
}

} // namespace

std::vector<RatioOperands> operandsOf(const Trace &trace, const RatioRule &rule)
{
    absl::flat_hash_map<std::string_view, CounterId> belowByOwner;
    for (const CounterId id : seriesNamed(trace, rule.denominator))
        belowByOwner.emplace(trace.counters[id].owner, id);
    std::vector<RatioOperands> pairs;
    for (const CounterId id : seriesNamed(trace, rule.numerator)) {
        if (const auto below = belowByOwner.find(trace.counters[id].owner); below != belowByOwner.end())
            pairs.push_back({id, below->second});
    }
    return pairs;
}

std::optional<std::string> whyNoRatio(const Trace &trace, const RatioRule &rule)
{
    const auto *derived = trace.memo->find<DerivedCounters>();
    const auto others = std::span(trace.counters).first(trace.counters.size() - ratiosIn(trace, derived));
    if (std::ranges::count(others, rule.name, &Counter::name) > 0)
        return fmt::format("The run has a counter named '{}' already.", rule.name);
    for (const std::string &operand : {rule.numerator, rule.denominator}) {
        if (seriesNamed(trace, operand).empty())
            return fmt::format("The run has no counter over time named '{}'.", operand);
    }
    if (operandsOf(trace, rule).empty())
        return fmt::format("No lane, process or host has both '{}' and '{}'.", rule.numerator, rule.denominator);
    return std::nullopt;
}

void addRatios(DerivedCounters &derived, std::span<const RatioRule> rules, Storage &storage,
               const std::stop_token &stop)
{
    std::vector<Counter> &counters = derived.trace.counters;
    for (const RatioRule &rule : rules) {
        if (std::ranges::count(counters, rule.name, &Counter::name) > 0)
            continue;
        std::vector<RatioOperands> pairs = operandsOf(derived.trace, rule);
        const std::size_t first = counters.size();
        counters.resize(first + pairs.size());
        tbb::parallel_for(std::size_t{0}, pairs.size(), [&](std::size_t index) {
            auto &[above, below, bounds] = pairs[index];
            counters[first + index] = ratioCounter(rule.name, counters[above], counters[below], bounds, storage, stop);
        });
        derived.operands.insert(derived.operands.end(), pairs.begin(), pairs.end());
    }
}

bool onlyBoundsRatio(const Trace &trace, CounterId id, std::size_t sample)
{
    const RatioOperands *ratio = ratioBehind(trace, id);
    const auto place = static_cast<std::int64_t>(sample);
    return ratio != nullptr && ratio->bounds.lowerBound(place) != ratio->bounds.lowerBound(place + 1);
}

CounterStatistics statisticsOfSeries(const Trace &trace, CounterId id, TimeRange range)
{
    const Counter &counter = trace.counters[id];
    const RatioOperands *ratio = ratioBehind(trace, id);
    if (ratio == nullptr)
        return counterStatistics(counter, range);
    std::uint64_t count = 0;
    ValueBand band;
    double sum = 0;
    const std::size_t first = counter.times.lowerBound(range.begin);
    std::size_t bound = ratio->bounds.lowerBound(static_cast<std::int64_t>(first));
    for (std::size_t sample = first, last = counter.times.lowerBound(range.end); sample < last; ++sample) {
        if (bound < ratio->bounds.size() && std::cmp_equal(ratio->bounds[bound], sample)) {
            ++bound;
            continue;
        }
        ++count;
        band.add(counter.value(sample));
        sum += counter.value(sample);
    }
    if (count == 0)
        return {};
    const Counter &above = trace.counters[ratio->above];
    const Counter &below = trace.counters[ratio->below];
    const bool areRates = above.kind != CounterKind::Level && below.kind != CounterKind::Level;
    return {count, band.min, areRates ? ratioOfGrowth(above, below, range) : sum / static_cast<double>(count),
            band.max};
}

} // namespace wideshot
