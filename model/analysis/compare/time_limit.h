#pragma once

#include "model/analysis/compare/comparison.h"

#include <string_view>

// Whether B is slower than A by more than is allowed.
namespace wideshot {

struct TimeLimit
{
    std::int64_t amount = 0; // nanoseconds, or billionths of A's time
    bool isShare = false;

    // "5%", "0.5 %", "200ms", "1.5s". Nothing for a negative one, and for a bare number, which could mean either.
    [[nodiscard]] static std::optional<TimeLimit> parse(std::string_view text);
};

struct LimitVerdict
{
    enum class Outcome : std::uint8_t { Within, Exceeded, Untested };

    Outcome outcome = Outcome::Untested;
    std::string text; // a sentence with the times, or with why there are none to test
};

// Tests the run's time, or that of the names that match. Theirs includes the states inside them, each moment once: by
// name as a mean over the processors, and by interval as the sum of the outermost intervals' execution times.
// Throws PatternError.
[[nodiscard]] LimitVerdict testLimit(const Comparison &comparison, TimeLimit limit, CompareBy by,
                                     std::string_view pattern = {});

} // namespace wideshot
