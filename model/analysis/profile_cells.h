#pragma once

#include "model/analysis/lazy_table.h"
#include "model/metric.h"

#include <string>
#include <vector>

// What the tables of a profile have in common.
namespace wideshot {

// `key` gets "_s" if the metric is a time.
[[nodiscard]] TableColumn amountColumn(const Metric &metric, std::string key, std::string title, std::string help);
void writeAmount(RowWriter &writer, const Metric &metric, std::optional<std::int64_t> amount);

// For a recording without functions: how to get them.
[[nodiscard]] std::optional<std::string> adviceOnFunctions(const Trace &trace);

// Which metric it is, where that is not plain, and what the run says of its profile.
[[nodiscard]] std::vector<std::string> profileNotes(const Trace &trace, std::span<const LaneId> lanes, MetricId id);

} // namespace wideshot
