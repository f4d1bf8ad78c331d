#pragma once

#include "model/derived_counters.h"
#include "model/user_rules.h"

#include <stop_token>

// Counters that are one counter over another, such as instructions per cycle.
namespace wideshot {

// The series of both counters that have the same owner. A name's case counts only where that tells two apart.
[[nodiscard]] std::vector<RatioOperands> operandsOf(const Trace &trace, const RatioRule &rule);

// Why the rule gives the run no counter, as a sentence; nothing if it gives one. Of a run with its derived counters.
[[nodiscard]] std::optional<std::string> whyNoRatio(const Trace &trace, const RatioRule &rule);

// A level takes part with its value, any other counter with its rate. The ratio is unknown where either is, and where
// the denominator is 0. Throws Cancelled.
void addRatios(DerivedCounters &derived, std::span<const RatioRule> rules, Storage &storage,
               const std::stop_token &stop);

// Whether it is a sample of a ratio that only begins or ends a stretch of the curve, and has no value of its own.
[[nodiscard]] bool onlyBoundsRatio(const Trace &trace, CounterId id, std::size_t sample);

// As counterStatistics(), but without those samples. The mean of a ratio of two rates is the ratio of their growth,
// since that of the samples would count a short interval like a long one. For a ratio, O(samples in the range).
[[nodiscard]] CounterStatistics statisticsOfSeries(const Trace &trace, CounterId id, TimeRange range);

} // namespace wideshot
