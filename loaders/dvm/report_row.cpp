#include "loaders/dvm/report_row.h"

#include "model/analysis/breakdown/stored_breakdown.h"
#include "model/text_scan.h"

#include <absl/strings/ascii.h>

#include <cmath>

namespace wideshot::dvm {
namespace {

constexpr std::ptrdiff_t tightWordSize = 4;

std::string_view withoutBox(std::string_view line)
{
    constexpr std::string_view side = "│";
    line = trimmed(line);
    if (line.starts_with(side))
        line.remove_prefix(side.size());
    if (line.ends_with(side))
        line.remove_suffix(side.size());
    return trimmed(line);
}

// A time of 10,000 seconds or more can follow these without a space.
bool isTightWord(std::string_view text)
{
    return text.starts_with("Tmin") || text.starts_with("Tmax") || text.starts_with("Tmid");
}

} // namespace

ReportRow::ReportRow(std::string_view line) : text(withoutBox(line))
{
    const auto isSeparator = [](char c) {
        return c == ' ' || c == '\t' || c == '=' || c == '(' || c == ')' || c == ':';
    };
    for (auto first = std::ranges::find_if_not(text, isSeparator); first != text.end();) {
        const auto last =
            isTightWord({first, text.end()}) ? first + tightWordSize : std::find_if(first, text.end(), isSeparator);
        const std::string_view word = words.emplace_back(first, last);
        if (const std::optional<double> number = parseNumber<double>(word))
            numbers.push_back(*number);
        else if (numbers.empty())
            label.append(label.empty() ? "" : " ").append(word);
        first = std::find_if_not(last, text.end(), isSeparator);
    }
    absl::AsciiStrToLower(&label);
}

std::optional<std::uint32_t> ReportRow::indexAt(std::size_t position, std::int64_t most) const
{
    const double number = position < numbers.size() ? numbers[position] : 0;
    if (number < 1 || number > static_cast<double>(most) || number != std::floor(number))
        return std::nullopt;
    return static_cast<std::uint32_t>(number) - 1;
}

Time ReportRow::timeAt(std::size_t position) const
{
    return timeOfSeconds(numbers[position]);
}

} // namespace wideshot::dvm
