#pragma once

#include "model/types.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace wideshot {

struct Trace;

// What a profile counts. Its amounts are integers: nanoseconds for a time, and else units of 10^-decimals.
struct Metric
{
    std::string name;
    std::string unit; // "s" for a time; empty for a plain count
    bool isTime = false;
    int decimals = 0;
};

// Never empty. A trace has the one metric "time".
[[nodiscard]] std::span<const Metric> metricsOf(const Trace &trace);
// Whether the first metric is a time. If not, the run's times are unknown, and the amounts in its profile are counts.
[[nodiscard]] bool hasTimes(const Trace &trace);
// By its exact name, or else in any letter case.
[[nodiscard]] std::optional<MetricId> findMetric(const Trace &trace, std::string_view name);

// In the metric's unit.
[[nodiscard]] double valueOfAmount(const Metric &metric, std::int64_t amount);
// "1.25 s", "340 M".
[[nodiscard]] std::string formatAmount(const Metric &metric, std::int64_t amount);

} // namespace wideshot
