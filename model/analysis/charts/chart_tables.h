#pragma once

#include "model/analysis/charts/histogram.h"
#include "model/table.h"

#include <memory>

// The numbers behind the charts.
namespace wideshot {

class FlameLayout;
struct Metric;
struct MessageMatrix;
struct Mountain;

// A row per frame, in pre-order. Keys: level, name, calls, inclusive_s (top-down only), exclusive_s, share. The two
// amounts have no "_s" unless the metric is a time.
[[nodiscard]] std::shared_ptr<const Table> flameTable(std::shared_ptr<const FlameLayout> layout, const Metric &metric);

// A row per bin. Keys: from_s, below_s, calls, time_s.
[[nodiscard]] std::shared_ptr<const Table> histogramTable(const Histogram &histogram);

// A row per instance, in their order. Keys: duration_s, lane, rank, time_s.
[[nodiscard]] std::shared_ptr<const Table> instanceTable(std::shared_ptr<const Trace> trace,
                                                         std::shared_ptr<const std::vector<Instance>> instances);

// A row per bin of sizes. Keys: from_bytes, below_bytes, count, bytes. The messages of unknown size come last.
[[nodiscard]] std::shared_ptr<const Table> sizeTable(const MessageMatrix &matrix);

// A row per column and band that it holds. Keys: from_s, to_s, name, category, lanes.
[[nodiscard]] std::shared_ptr<const Table> mountainTable(std::shared_ptr<const Trace> trace,
                                                         std::shared_ptr<const Mountain> mountain);

} // namespace wideshot
