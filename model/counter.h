#pragma once

#include "model/column.h"
#include "model/summary_tree.h"
#include "model/types.h"

#include <bit>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace wideshot {

enum class CounterKind : std::uint8_t {
    Level,  // such as memory in use
    Total,  // only grows, such as bytes sent so far
    Change, // each sample is the amount since the one before
    Amount  // the same, but the first sample and each after a break are marks, which only say when counting begins
};

struct ValueBand
{
    double min = std::numeric_limits<double>::infinity();
    double max = -std::numeric_limits<double>::infinity();

    [[nodiscard]] bool isEmpty() const { return min > max; }
    void add(double value) { merge({value, value}); }
    void merge(const ValueBand &other)
    {
        min = std::min(min, other.min);
        max = std::max(max, other.max);
    }
    bool operator==(const ValueBand &) const = default;
};

// One series of samples.
struct Counter
{
    static constexpr std::size_t summaryShift = 4;
    struct Summary
    {
        ValueBand values;
        ValueBand rates;
        double sum = 0;
    };

    std::string name;
    std::string unit; // empty if unknown
    std::string description;
    std::string owner; // in words: the label of its lane, its process, or something else such as a host
    CounterKind kind = CounterKind::Level;
    bool holdsBackwards = false; // a value describes the time since the sample before, not until the next
    std::optional<ProcessId> process;
    std::optional<LaneId> lane;
    bool isMetric = false; // a total that was read at each enter and leave of its lane

    Column times;  // ascending
    Column values; // integers, or else the bits of doubles
    Column breaks; // the samples that do not continue from the one before: nothing is known between the two
    bool isIntegral = false;
    SummaryTree<Summary> summaries;

    [[nodiscard]] std::size_t size() const { return times.size(); }
    [[nodiscard]] double value(std::size_t sample) const
    {
        return isIntegral ? static_cast<double>(values[sample]) : std::bit_cast<double>(values[sample]);
    }
    // Per second, over the time from the sample before. Samples of one time count as one, whose rate the first of
    // them has; the rest, and those at the very start or after a break, have none.
    [[nodiscard]] std::optional<double> rate(std::size_t sample) const;
    [[nodiscard]] bool isBreak(std::size_t sample) const;
    [[nodiscard]] bool holdsChanges() const { return kind == CounterKind::Change || kind == CounterKind::Amount; }
    [[nodiscard]] bool isMark(std::size_t sample) const
    {
        return kind == CounterKind::Amount && (sample == 0 || isBreak(sample));
    }
    // How many of the samples [first, last) are not marks.
    [[nodiscard]] std::size_t measuredAmong(std::size_t first, std::size_t last) const;
    // For the builder, once the columns are there or have grown.
    void summarise();
};

enum class Quantity : std::uint8_t { Value, Rate };

// Of the samples in a range. Without samples, nothing is known.
struct CounterStatistics
{
    std::uint64_t samples = 0;
    std::optional<double> min;
    std::optional<double> mean;
    std::optional<double> max;
    // A total's growth since the sample before the range (or its first), or the sum of changes. Levels have none.
    std::optional<double> sum;
};

// O(log n).
[[nodiscard]] CounterStatistics counterStatistics(const Counter &counter, TimeRange range);

// The lowest and highest point of the step curve in each column, so that a spike survives any zoom; empty where
// there is no curve. `edges` ascend; n + 1 of them make n columns. O(columns log n).
void counterBands(const Counter &counter, Quantity quantity, std::span<const Time> edges, std::vector<ValueBand> &out);

struct Trace;

// Those of the scope's lanes, of their processes, and of no process that has lanes.
[[nodiscard]] std::vector<CounterId> countersOfLanes(const Trace &trace, std::span<const LaneId> lanes);

} // namespace wideshot
