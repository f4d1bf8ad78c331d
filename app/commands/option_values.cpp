#include "app/commands/option_values.h"

#include "collectors/control/spelling.h"
#include "model/text.h"
#include "model/text_scan.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <cmath>

namespace wideshot {
namespace {

constexpr double maxBytes = 0x1p60;

std::vector<std::string> split(std::string_view text, char separator)
{
    return absl::StrSplit(std::string(text), separator);
}

} // namespace

Time parseTime(std::string_view text)
{
    const std::optional<Time> time = parseDuration(text);
    if (!time || *time < 0)
        throw UsageError("expected a time from the run's start, such as 1.5s, 200ms or 30us");
    return *time;
}

SourceShift parseShift(std::string_view text)
{
    const std::size_t sign = text.rfind('=');
    const std::optional<Time> amount =
        sign > 0 && sign < text.size() ? parseDuration(text.substr(sign + 1)) : std::nullopt;
    if (!amount)
        throw UsageError("expected a source and a time, such as perf.csv=+1.5ms or perf.csv=-2s");
    return {text.substr(0, sign), *amount};
}

std::vector<RankRange> parseRanks(std::string_view text)
{
    std::vector<RankRange> ranks;
    for (const std::string &item : split(text, ',')) {
        const std::vector<std::string> ends = split(item, '-');
        RankRange &range = ranks.emplace_back();
        if (ends.size() > 2 || !absl::SimpleAtoi(ends.front(), &range.first) ||
            !absl::SimpleAtoi(ends.back(), &range.last))
            throw UsageError("expected ranks such as 0-3,7");
        if (range.first > range.last)
            throw UsageError(fmt::format("expected the lower rank first, as in {}-{}", range.last, range.first));
    }
    return ranks;
}

std::string ranksText(std::span<const RankRange> ranks)
{
    const auto textOf = [](RankRange range) {
        return range.first == range.last ? std::to_string(range.first) : fmt::format("{}-{}", range.first, range.last);
    };
    return fmt::to_string(fmt::join(ranks | std::views::transform(textOf), ","));
}

StepNumbers parseSteps(std::string_view text)
{
    const std::vector<std::string> ends = split(text, '-');
    StepNumbers steps;
    if (ends.size() > 2 || !absl::SimpleAtoi(ends.front(), &steps.first) ||
        (!ends.back().empty() && !absl::SimpleAtoi(ends.back(), &steps.last)))
        throw UsageError("expected steps such as 3-5, 3, or 3- for all from there on");
    if (steps.first > steps.last)
        throw UsageError(fmt::format("expected the lower step first, as in {}-{}", steps.last, steps.first));
    return steps;
}

std::int64_t parseWholeNumber(std::string_view text, std::int64_t min, std::int64_t max)
{
    std::int64_t number = 0;
    if (absl::SimpleAtoi(std::string(text), &number) && min <= number && number <= max)
        return number;
    const bool isBounded = max < std::numeric_limits<std::int64_t>::max();
    throw UsageError(
        fmt::format("expected a whole number from {} {}", min, isBounded ? fmt::format("to {}", max) : "up"));
}

std::size_t parseBytes(std::string_view text)
{
    const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::optional<double> number = parseNumber<double>(text.substr(0, digits));
    const std::string unit = absl::AsciiStrToUpper(std::string(trimmed(text.substr(digits))));
    double factor = 1;
    for (const std::string prefix : {"K", "M", "G", "T"}) {
        factor *= 1024;
        if (number && (unit == prefix || unit == prefix + "B" || unit == prefix + "IB"))
            return static_cast<std::size_t>(std::min(*number * factor, maxBytes));
    }
    throw UsageError("expected a size with K, M, G or T, such as 500M or 2G");
}

void parseSize(std::string_view text, PicturePage &page)
{
    constexpr double longestSide = 1e9;
    const std::string size = absl::AsciiStrToLower(std::string(text));
    page.unit = size.ends_with("mm")   ? LengthUnit::Millimetres
                : size.ends_with("in") ? LengthUnit::Inches
                                       : LengthUnit::Pixels;
    const bool isPixels = page.unit == LengthUnit::Pixels;
    const std::string unit = isPixels ? "px" : size.substr(size.size() - 2);
    const std::vector<std::string> sides = split(absl::StrReplaceAll(size, {{unit, ""}}), 'x');
    const auto take = [&](const std::string &side, double &length) {
        return absl::SimpleAtod(side, &length) && std::abs(length) < longestSide &&
               (!isPixels || length == std::floor(length));
    };
    if (sides.size() != 2 || !take(sides[0], page.width) || !take(sides[1], page.height))
        throw UsageError("expected a width and a height, such as 1920x1080 (pixels), 85x60mm or 3.5x2.5in");
}

double parseDecimal(std::string_view text, double min, double max)
{
    double number = 0;
    if (absl::SimpleAtod(std::string(text), &number) && min <= number && number <= max)
        return number;
    throw UsageError(fmt::format("expected a number from {} to {}", min, max));
}

std::size_t parseChoice(std::string_view text, std::span<const std::string_view> words)
{
    const auto word = std::ranges::find(words, absl::AsciiStrToLower(std::string(text)));
    if (word != words.end())
        return word - words.begin();
    const std::string_view conjunction = words.size() > 1 ? " or " : "";
    throw UsageError(
        fmt::format("expected {}{}{}", fmt::join(words.first(words.size() - 1), ", "), conjunction, words.back()));
}

std::optional<std::string> nearestWord(std::string_view typed, std::span<const std::string> words)
{
    const std::string lower = absl::AsciiStrToLower(std::string(typed));
    const auto distanceTo = [&](const std::string &word) {
        return lower.size() >= 4 && word.starts_with(lower) ? 1 : editDistance(lower, word);
    };
    const auto nearest = std::ranges::min_element(words, {}, distanceTo);
    if (nearest == words.end() || distanceTo(*nearest) > (lower.size() < 4 ? 1U : 2U))
        return std::nullopt;
    return *nearest;
}

} // namespace wideshot
