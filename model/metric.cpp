#include "model/metric.h"

#include "model/stored_profile.h"
#include "model/text.h"
#include "model/trace.h"

#include <absl/strings/match.h>

#include <cmath>

namespace wideshot {

std::span<const Metric> metricsOf(const Trace &trace)
{
    static const Metric time{"time", "s", true};
    return trace.storedProfile ? std::span<const Metric>(trace.storedProfile->metrics) : std::span(&time, 1);
}

bool hasTimes(const Trace &trace)
{
    return metricsOf(trace).front().isTime;
}

std::optional<MetricId> findMetric(const Trace &trace, std::string_view name)
{
    const std::span<const Metric> metrics = metricsOf(trace);
    auto found = std::ranges::find(metrics, name, &Metric::name);
    if (found == metrics.end()) {
        found = std::ranges::find_if(metrics, [&](const Metric &metric) {
            return absl::EqualsIgnoreCase(metric.name, {name.data(), name.size()});
        });
    }
    return found == metrics.end() ? std::nullopt : std::optional(static_cast<MetricId>(found - metrics.begin()));
}

double valueOfAmount(const Metric &metric, std::int64_t amount)
{
    constexpr int decimalsOfTime = 9;
    return static_cast<double>(amount) / std::pow(10.0, metric.isTime ? decimalsOfTime : metric.decimals);
}

std::string formatAmount(const Metric &metric, std::int64_t amount)
{
    return metric.isTime ? formatDuration(amount) : formatQuantity(valueOfAmount(metric, amount), metric.unit);
}

} // namespace wideshot
