#pragma once

#include "model/analysis/breakdown/stored_statistics.h"

#include <string>
#include <string_view>

// What DVM's numbers and abbreviations are called.
namespace wideshot::dvm {

// The number of an interval that has none.
constexpr std::int64_t noNumber = 2'000'000'000;

// Such as "parallel loop".
[[nodiscard]] std::string typeOfCode(std::int64_t code, bool isRoot);
// From a report's "PAR".
[[nodiscard]] std::string typeOfAbbreviation(std::string_view abbreviation, bool isRoot);

// Such as "interval 2 at jacobi.cdv:26".
[[nodiscard]] std::string fullName(const IntervalKey &key);
// A numbered interval is named without its line where that is clear, so that it keeps its name when the source changes.
void nameIntervals(std::span<StoredInterval> intervals);

// Slots count from 0.
[[nodiscard]] std::string gpuLabel(std::size_t slot, std::string_view name);
// Sets the name and unit. What a position means depends on how many metrics the file has for each GPU.
void nameMetric(GpuFigures &metric, std::size_t position, std::size_t metricCount);

} // namespace wideshot::dvm
