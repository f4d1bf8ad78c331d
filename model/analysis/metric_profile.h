#pragma once

#include "model/analysis/profile.h"

// Profiles of the counters that were read at each enter and leave.
namespace wideshot {

// Whether the lane has the metric's counter. Every lane has the other metrics.
[[nodiscard]] bool hasMetric(const Trace &trace, LaneId lane, MetricId metric);

// As profileOfLane(), with the counter's growth for time; nothing if the lane lacks it. Where the range ends between
// two readings, their difference is shared out by time. On all cores; throws Cancelled.
[[nodiscard]] std::vector<PathProfile> counterProfileOfLane(const Trace &trace, LaneId lane, TimeRange range,
                                                            MetricId metric, const std::stop_token &stop);

} // namespace wideshot
