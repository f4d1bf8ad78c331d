#pragma once

#include "model/analysis/breakdown/breakdown.h"
#include "model/table.h"

namespace wideshot {

class Pattern;

// Beside each, its keys beyond those of terms.h.
enum class BreakdownBy : std::uint8_t {
    Interval,  // the tree, in pre-order: name, level, type, number, file, line, end_line, processors, threads, entries
    Process,   // a row per member: lane, rank
    Operation, // per kind of operation that occurs: operation, calls
    Group,     // per group of the run-time system, or class of time: group, calls
    Extremes,  // per known time: characteristic, key, operation, min_s, min_lane, mean_s, max_s, max_lane
    Transfer,  // for sends and for receives: direction, count, seconds, min_s, max_s
    Thread,    // per timed thread of each member: lane, rank, thread, user_s, system_s
    Gpu        // per metric of each member's GPUs: lane, rank, gpu, metric, count, unit, min, mean, max, sum
};

struct BreakdownQuery
{
    BreakdownBy by = BreakdownBy::Interval;
    // The one that any table but the tree is about. Without it, the table has the rows of all intervals in turn, with
    // the further keys name, level and interval, and makes them on demand.
    std::optional<IntervalId> interval;
    // Only intervals of these names have rows, and in the tree their ancestors. Read during the call alone.
    const Pattern *names = nullptr;
    // From idealTime(), which is slower than the rest. Without it, serialisation and transfer are unknown.
    std::optional<Time> idealTime;
};

// Subjects have the interval, its path and name if it has them, and the lane of a member.
// Call it on a worker; throws Cancelled.
[[nodiscard]] std::shared_ptr<const Table> breakdownTable(std::shared_ptr<const Trace> trace,
                                                          std::shared_ptr<const Breakdown> breakdown,
                                                          const BreakdownQuery &query = {},
                                                          const std::stop_token &stop = {});

} // namespace wideshot
