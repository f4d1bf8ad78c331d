#pragma once

#include "model/column.h"
#include "model/summary_tree.h"
#include "model/types.h"

#include <limits>
#include <vector>

namespace wideshot {

// The whole states of one call path.
struct CallTotals
{
    std::uint64_t calls = 0;
    Time sum = 0;
    Time min = std::numeric_limits<Time>::max();
    Time max = 0;

    void add(Time duration)
    {
        ++calls;
        sum += duration;
        min = std::min(min, duration);
        max = std::max(max, duration);
    }
    void merge(const CallTotals &other)
    {
        calls += other.calls;
        sum = saturatingAdd(sum, other.sum);
        min = std::min(min, other.min);
        max = std::max(max, other.max);
    }
    bool operator==(const CallTotals &) const = default;
};

// Properly nested states, as the sequence of their enters and leaves. A *position* counts events in that sequence.
// Between two events the innermost state is constant, so a frame or a profile reads the columns straight through.
struct Stack
{
    // Events per leaf of `lowestDepths`.
    static constexpr std::size_t depthShift = 6;

    LaneId lane = 0;
    std::uint32_t height = 0; // the most states that are open at once
    // In a growing trace, the states that are still open. The last events are ends that were made up for them.
    std::uint32_t runningCount = 0;

    Column times;              // of each event, ascending
    Column codes;              // of each event: twice its state's place in `paths`, plus 1 for a leave
    std::vector<PathId> paths; // those that occur here, parents first

    Column arguments;                        // of each state, in the order of the enters
    Column annotatedEnters, annotations;     // further arguments, by the position of their state's enter
    Column repairedEnters;                   // of the states whose end the builder had to choose
    SummaryTree<std::uint32_t> lowestDepths; // the fewest states left open by any event of a leaf

    // Of the states entered in each leaf of 2^totalsShift events; a node has one value per entry of `paths`.
    SummaryTree<CallTotals> totals;
    std::size_t totalsShift = 0;

    [[nodiscard]] std::size_t eventCount() const { return times.size(); }
    // Of those that no later snapshot will change.
    [[nodiscard]] std::size_t settledCount() const { return eventCount() - runningCount; }
    static void keepLower(std::uint32_t &depth, std::uint32_t other) { depth = std::min(depth, other); }
    [[nodiscard]] static bool isLeave(std::int64_t code) { return (code & 1) != 0; }
    [[nodiscard]] static std::size_t placeOf(std::int64_t code) { return static_cast<std::size_t>(code >> 1); }
    [[nodiscard]] PathId pathOf(std::size_t position) const { return paths[placeOf(codes[position])]; }
};

} // namespace wideshot
