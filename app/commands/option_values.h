#pragma once

#include "app/commands/request.h"

#include <span>
#include <string_view>

// The values of options as people type them. Each throws a UsageError that says what it expected.
namespace wideshot {

[[nodiscard]] Time parseTime(std::string_view text);
// "perf.csv=+1.5ms".
[[nodiscard]] SourceShift parseShift(std::string_view text);
// "0-3,7".
[[nodiscard]] std::vector<RankRange> parseRanks(std::string_view text);
[[nodiscard]] std::string ranksText(std::span<const RankRange> ranks);
// "3-5", "3", "3-".
[[nodiscard]] StepNumbers parseSteps(std::string_view text);
[[nodiscard]] std::int64_t parseWholeNumber(std::string_view text, std::int64_t min, std::int64_t max);
// "500M", "1.5G", "2GiB".
[[nodiscard]] std::size_t parseBytes(std::string_view text);
// "1920x1080", "85x60mm", "3.5x2.5in": the sides and the unit of the page.
void parseSize(std::string_view text, PicturePage &page);
[[nodiscard]] double parseDecimal(std::string_view text, double min, double max);
// The position of `text` among the words, in any case.
[[nodiscard]] std::size_t parseChoice(std::string_view text, std::span<const std::string_view> words);

// The word that `typed` is likely to be a slip for.
[[nodiscard]] std::optional<std::string> nearestWord(std::string_view typed, std::span<const std::string> words);

} // namespace wideshot
