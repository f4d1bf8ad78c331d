#pragma once

#include "model/analysis/compare/run_times.h"

namespace wideshot {

// runTimesOf() for another metric than the first: an interval for each call path. On all cores; throws Cancelled.
[[nodiscard]] std::shared_ptr<const RunTimes> runAmountsOf(const std::shared_ptr<const Trace> &trace,
                                                           const Scope &scope, MetricId metric,
                                                           const std::stop_token &stop);

} // namespace wideshot
