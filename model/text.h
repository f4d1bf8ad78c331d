#pragma once

#include "model/types.h"

#include <optional>
#include <string>
#include <string_view>

// Numbers and names as people read and write them, the same in every locale.
namespace wideshot {

// Three or four digits in a fitting unit: "1.25 s", "830 µs", "12 ns", "0".
[[nodiscard]] std::string formatDuration(Time duration);
// Every digit: "1.250000003".
[[nodiscard]] std::string formatSeconds(Time time);
// With as many digits as tell apart two times `resolution` apart: "1.2503 s".
[[nodiscard]] std::string formatMoment(Time time, Time resolution);
// "1.2 s to 1.9 s".
[[nodiscard]] std::string formatRange(TimeRange range);
// "1,204,311".
[[nodiscard]] std::string formatCount(std::int64_t count);
// "1 state", "1,204 states". `plural` is for nouns that do not just add an s.
[[nodiscard]] std::string formatCountOf(std::uint64_t count, std::string_view noun, std::string_view plural = {});
// "512 B", "1.50 MiB".
[[nodiscard]] std::string formatBytes(std::int64_t bytes);
// "12.5%", and "<0.1%" for a share that would round to none.
[[nodiscard]] std::string formatShare(double share);
// With an SI prefix on the unit, which may be empty: "1.25 G", "340 MB/s", "0.02 W".
[[nodiscard]] std::string formatQuantity(double value, std::string_view unit);

// A decimal number, with any fraction or exponent, times 10^scale, to the nearest integer and never through a double.
// Nothing unless the whole text is such a number and the result is within maxTime.
[[nodiscard]] std::optional<Time> parseScaled(std::string_view text, int scale);
// "1.5s", "200ms", "30us", "30 µs", "5ns"; a bare number is seconds.
[[nodiscard]] std::optional<Time> parseDuration(std::string_view text);

// Runs of digits compare as numbers, so "rank 2" comes before "rank 10".
[[nodiscard]] bool naturalLess(std::string_view a, std::string_view b);

// Each invalid byte becomes U+FFFD.
[[nodiscard]] std::string validUtf8(std::string_view bytes);
// One line with nothing that a terminal or a layout would obey: control characters become "\n", "\x1b" and so on.
[[nodiscard]] std::string printable(std::string_view text);

} // namespace wideshot
