#pragma once

#include "model/trace.h"

#include <stop_token>

// The counters that no file holds: those of GPUs, and the user's ratios.
namespace wideshot {

// Whether withDerivedCounters() may have something to add. O(lanes + names).
[[nodiscard]] bool lacksDerivedCounters(const Trace &trace);

// The same run as DerivedCounters has it, or itself. On all cores the first time, then at once. Throws Cancelled.
[[nodiscard]] std::shared_ptr<const Trace> withDerivedCounters(const std::shared_ptr<const Trace> &trace,
                                                               const std::stop_token &stop = {});

// A sentence for each rule that does nothing to a run withRules().
[[nodiscard]] std::vector<std::string> idleRulesOf(const std::shared_ptr<const Trace> &trace);

} // namespace wideshot
