#pragma once

#include "model/table.h"

#include <memory>
#include <span>
#include <vector>

// Values keep the file's unit. Subjects have the counter, and its lane if it has one.
namespace wideshot {

class Pattern;

// A row per series, in the given order. Keys: name, lane, rank, kind, unit, samples, min, mean, max, sum.
// In a run withDerivedCounters(), also peak_s and peak_operator, whose enter is the subject's event.
[[nodiscard]] std::shared_ptr<const Table> counterTable(std::shared_ptr<const Trace> trace,
                                                        std::vector<CounterId> counters, TimeRange range);

// The same for the counters of a stored profile on some lanes, of all names or of those that match. The keys are
// those, and deviation. Subjects have the lane alone.
[[nodiscard]] std::shared_ptr<const Table>
storedCounterTable(std::shared_ptr<const Trace> trace, std::span<const LaneId> lanes, const Pattern *pattern = nullptr);

// A row per sample in the range, series by series, made on demand. Keys: name, lane, rank, time_s, value, unit, rate.
[[nodiscard]] std::shared_ptr<const Table> sampleTable(std::shared_ptr<const Trace> trace,
                                                       const std::vector<CounterId> &counters, TimeRange range);

} // namespace wideshot
