#pragma once

#include "model/analysis/diagnosis/rules.h"

// What the verdicts on programs, on the kernel and on GPUs share.
namespace wideshot {

// Of all the time: a smaller loss is not worth a sentence.
constexpr double leastMentionedShare = 0.05;

using NamedTimes = std::vector<std::pair<Time, std::string_view>>;

[[nodiscard]] std::string percentOf(const Division &division, Time time);
// "a (2 s), then b (1 s)": the first few, after `lead`. Empty if there are none.
[[nodiscard]] std::string listLongest(std::string_view lead, NamedTimes times);

// These two begin with a space, and are empty without kernel time. The second has sleep and the kernel's work too.
[[nodiscard]] std::string preemptionRemark(const Investigation &run);
[[nodiscard]] std::string kernelRemark(const Investigation &run);

[[nodiscard]] std::string deviceVerdict(const Investigation &run, const Division &division);

} // namespace wideshot
