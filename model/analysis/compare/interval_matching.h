#pragma once

#include "model/analysis/compare/name_matching.h"
#include "model/analysis/compare/run_times.h"

namespace wideshot {

// For each interval of B, the same one in A, if there is any; none of A's is given twice. Intervals match if they have
// the same name and their parents match. Levels that only one run has, such as `main`, are passed over, and a name that
// is one interval in each run matches wherever it is. Linear at any depth; throws Cancelled.
[[nodiscard]] std::vector<std::optional<IntervalId>>
matchIntervals(const RunTimes &a, const RunTimes &b, const MatchedNames &names, const std::stop_token &stop = {});

} // namespace wideshot
