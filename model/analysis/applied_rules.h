#pragma once

#include "model/trace.h"
#include "model/user_rules.h"

#include <stop_token>

namespace wideshot {

// The run as the user sees it: a shallow copy with the same ids, whose names have the rules' categories and colours.
// They replace any rules that it had. Its ratios come with its other derived counters. Reads the states once if names
// change their groups. Throws PatternError and Cancelled.
[[nodiscard]] std::shared_ptr<const Trace> withRules(const std::shared_ptr<const Trace> &trace, const UserRules &rules,
                                                     const std::stop_token &stop = {});

// Those that withRules() gave it.
[[nodiscard]] const UserRules &rulesOf(const Trace &trace);

// The run that it was made from, or itself.
[[nodiscard]] const Trace &withoutRules(const Trace &trace);

// A pattern that matches this name alone.
[[nodiscard]] std::string exactPattern(const std::string &name);

// For each rule, how many of the run's names it decides. Throws PatternError and Cancelled.
[[nodiscard]] std::vector<std::size_t> namesPerRule(const Trace &trace, std::span<const CategoryRule> rules,
                                                    const std::stop_token &stop = {});

} // namespace wideshot
