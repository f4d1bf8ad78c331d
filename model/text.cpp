#include "model/text.h"

#include "model/unprintable.h"

#include <fmt/format.h>
#include <utf8.h>

#include <array>
#include <cmath>
#include <iterator>

namespace wideshot {

namespace {

struct TimeUnit
{
    std::string_view suffix;
    int digits;
    std::uint64_t length;
};

constexpr std::array<TimeUnit, 4> timeUnits{
    {{"ns", 0, 1}, {"µs", 3, 1000}, {"ms", 6, 1'000'000}, {"s", 9, 1'000'000'000}}};

constexpr auto powersOfTen = [] {
    std::array<std::uint64_t, 20> powers{1};
    for (std::size_t index = 1; index < powers.size(); ++index)
        powers[index] = powers[index - 1] * 10;
    return powers;
}();

std::uint64_t magnitude(std::int64_t value)
{
    return value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
}

bool isDigit(char character)
{
    return character >= '0' && character <= '9';
}

int digitCount(std::uint64_t value)
{
    return static_cast<int>(std::ranges::upper_bound(powersOfTen, value) - powersOfTen.begin());
}

// Rounds the last `dropped` digits of the nanoseconds away, and shows the rest in the largest unit that it fills.
std::string formatRounded(Time time, int dropped)
{
    const std::uint64_t step = powersOfTen[static_cast<std::size_t>(std::clamp(dropped, 0, 9))];
    const std::uint64_t rounded = (magnitude(time) + step / 2) / step * step;
    if (rounded == 0)
        return "0";
    const TimeUnit &unit = timeUnits[static_cast<std::size_t>(std::min((digitCount(rounded) - 1) / 3, 3))];
    const std::string whole = formatCount(static_cast<std::int64_t>(rounded / unit.length));
    const int decimals = unit.digits - std::clamp(dropped, 0, 9);
    const std::string fraction = decimals > 0 ? fmt::format(".{:0{}}", rounded % unit.length / step, decimals) : "";
    return fmt::format("{}{}{} {}", time < 0 ? "-" : "", whole, fraction, unit.suffix);
}

std::string threeDigits(double value)
{
    const double size = std::abs(value);
    return fmt::format("{:.{}f}", value, size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

// Takes an exponent's sign and digits, capped far beyond any that leaves a usable number.
std::optional<int> parseExponent(std::string_view text)
{
    const bool isNegative = text.starts_with('-');
    text.remove_prefix(isNegative || text.starts_with('+') ? 1 : 0);
    if (text.empty() || !std::ranges::all_of(text, isDigit))
        return std::nullopt;
    int exponent = 0;
    for (const char digit : text)
        exponent = std::min(exponent * 10 + (digit - '0'), 1'000'000);
    return isNegative ? -exponent : exponent;
}

std::string_view takeDigits(std::string_view &text)
{
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, isDigit));
    text.remove_prefix(digits.size());
    return digits;
}

// The digits of `whole` and `fraction` in a row, with the point moved `scale` places to the right.
std::optional<std::uint64_t> roundDigits(std::string_view whole, std::string_view fraction, std::int64_t scale)
{
    const std::int64_t kept = std::ssize(whole) + scale;
    const auto digitAt = [&](std::int64_t place) {
        const auto index = static_cast<std::size_t>(place);
        if (index < whole.size())
            return whole[index] - '0';
        return index - whole.size() < fraction.size() ? fraction[index - whole.size()] - '0' : 0;
    };
    std::uint64_t value = 0;
    for (std::int64_t place = 0; place < kept; ++place) {
        if (value > maxTime / 10)
            return std::nullopt;
        if (value == 0 && place >= std::ssize(whole) + std::ssize(fraction))
            break;
        value = value * 10 + static_cast<std::uint64_t>(digitAt(place));
    }
    return value + (kept >= 0 && digitAt(kept) >= 5 ? 1 : 0);
}

// The common case in one pass: up to 19 digits, no sign, no exponent, and nothing to round.
std::optional<std::uint64_t> parsePlain(std::string_view text, int scale)
{
    std::uint64_t value = 0;
    std::size_t point = text.size();
    for (std::size_t index = 0; index < text.size(); ++index) {
        if (isDigit(text[index]))
            value = value * 10 + static_cast<std::uint64_t>(text[index] - '0');
        else if (text[index] == '.' && point == text.size() && index > 0)
            point = index;
        else
            return std::nullopt;
    }
    const std::size_t decimals = point == text.size() ? 0 : text.size() - point - 1;
    const auto places = static_cast<std::size_t>(scale);
    if (text.empty() || scale < 0 || decimals > places || point + places > 19)
        return std::nullopt;
    return value * powersOfTen[places - decimals];
}

} // namespace

std::string formatDuration(Time duration)
{
    return formatRounded(duration, digitCount(magnitude(duration)) - 3);
}

std::string formatSeconds(Time time)
{
    const std::uint64_t size = magnitude(time);
    return fmt::format("{}{}.{:09}", time < 0 ? "-" : "", size / 1'000'000'000, size % 1'000'000'000);
}

std::string formatMoment(Time time, Time resolution)
{
    return formatRounded(time, digitCount(magnitude(resolution)) - 1);
}

std::string formatRange(TimeRange range)
{
    const Time resolution = range.length() / 100;
    return fmt::format("{} to {}", formatMoment(range.begin, resolution), formatMoment(range.end, resolution));
}

std::string formatCount(std::int64_t count)
{
    return fmt::format("{}{}", count < 0 ? "-" : "", fmt::group_digits(magnitude(count)));
}

std::string formatCountOf(std::uint64_t count, std::string_view noun, std::string_view plural)
{
    const bool addsS = count != 1 && plural.empty();
    return fmt::format("{} {}{}", fmt::group_digits(count), count == 1 || addsS ? noun : plural, addsS ? "s" : "");
}

std::string formatBytes(std::int64_t bytes)
{
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (magnitude(bytes) < 1024)
        return fmt::format("{} B", bytes);
    double value = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; std::abs(value) >= 1023.5; ++unit)
        value /= 1024;
    return fmt::format("{} {}", threeDigits(value), units[unit]);
}

std::string formatShare(double share)
{
    return share > 0 && share < 0.0005 ? "<0.1%" : fmt::format("{:.1f}%", share * 100);
}

std::string formatQuantity(double value, std::string_view unit)
{
    constexpr std::array<std::string_view, 7> prefixes{"", "k", "M", "G", "T", "P", "E"};
    // A prefix on "ms" or "%" would make nonsense, so only plain units take one.
    constexpr std::array<std::string_view, 9> plainUnits{"", "B", "W", "J", "Hz", "V", "A", "bit", "flop"};
    const bool takesPrefix = std::ranges::count(plainUnits, unit.substr(0, unit.find('/'))) > 0;
    std::size_t prefix = 0;
    for (; std::abs(value) >= (prefix == 0 ? 9999.5 : 999.5) && prefix + 1 < prefixes.size(); ++prefix)
        value /= 1000;
    const std::string number = fmt::format("{:.{}g}", value, prefix == 0 ? 4 : 3);
    if (prefix > 0 && !takesPrefix)
        return fmt::format("{}{} {}", number, prefixes[prefix], unit);
    return prefix == 0 && unit.empty() ? number : fmt::format("{} {}{}", number, prefixes[prefix], unit);
}

std::optional<Time> parseScaled(std::string_view text, int scale)
{
    std::optional<std::uint64_t> value = parsePlain(text, scale);
    const bool isNegative = !value && text.starts_with('-');
    if (!value) [[unlikely]] {
        text.remove_prefix(isNegative || text.starts_with('+') ? 1 : 0);
        const std::string_view whole = takeDigits(text);
        std::string_view fraction;
        if (text.starts_with('.')) {
            text.remove_prefix(1);
            fraction = takeDigits(text);
        }
        const bool hasExponent = text.starts_with('e') || text.starts_with('E');
        const std::optional<int> exponent = hasExponent ? parseExponent(text.substr(1)) : 0;
        if ((whole.empty() && fraction.empty()) || !exponent || (!hasExponent && !text.empty()))
            return std::nullopt;
        value = roundDigits(whole, fraction, scale + *exponent);
    }
    if (!value || *value > maxTime)
        return std::nullopt;
    return isNegative ? -static_cast<Time>(*value) : static_cast<Time>(*value);
}

std::optional<Time> parseDuration(std::string_view text)
{
    constexpr std::array<std::pair<std::string_view, int>, 6> suffixes{
        {{"ns", 0}, {"us", 3}, {"µs", 3}, {"μs", 3}, {"ms", 6}, {"s", 9}}};
    for (const auto &[suffix, scale] : suffixes) {
        if (text.ends_with(suffix)) {
            text.remove_suffix(suffix.size());
            return parseScaled(text.substr(0, text.find_last_not_of(' ') + 1), scale);
        }
    }
    return parseScaled(text, 9);
}

bool naturalLess(std::string_view a, std::string_view b)
{
    const auto takeNumber = [](std::string_view &text) {
        std::string_view digits = takeDigits(text);
        digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
        return std::pair(digits.size(), digits);
    };
    // Paths have long beginnings in common.
    auto common = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
    while (common > 0 && isDigit(a[common - 1]))
        --common;
    std::string_view restOfA = a.substr(common);
    std::string_view restOfB = b.substr(common);
    while (!restOfA.empty() && !restOfB.empty()) {
        if (isDigit(restOfA[0]) && isDigit(restOfB[0])) {
            if (const auto order = takeNumber(restOfA) <=> takeNumber(restOfB); order != 0)
                return order < 0;
        } else if (restOfA[0] != restOfB[0]) {
            return restOfA < restOfB;
        } else {
            restOfA.remove_prefix(1);
            restOfB.remove_prefix(1);
        }
    }
    return restOfA.empty() == restOfB.empty() ? a < b : restOfA.empty();
}

std::string validUtf8(std::string_view bytes)
{
    std::string text;
    text.reserve(bytes.size());
    // The library's replace_invalid() throws on a sequence that the end cuts short.
    for (const auto *next = bytes.begin();; ++next) {
        const auto *invalid = utf8::find_invalid(next, bytes.end());
        text.append(next, invalid);
        if (invalid == bytes.end())
            return text;
        text += "\uFFFD";
        next = invalid;
    }
}

std::string printable(std::string_view text)
{
    if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; }))
        return std::string(text);
    const std::string valid = validUtf8(text);
    std::string line;
    for (auto next = valid.begin(); next != valid.end();) {
        const auto start = next;
        const std::uint32_t point = utf8::unchecked::next(next);
        if (!isUnprintable(point))
            line.append(start, next);
        else if (point == '\n' || point == '\r' || point == '\t')
            line += point == '\n' ? "\\n" : point == '\r' ? "\\r" : "\\t";
        else if (point <= 0xFF)
            fmt::format_to(std::back_inserter(line), "\\x{:02x}", point);
        else
            fmt::format_to(std::back_inserter(line), "\\u{:04x}", point);
    }
    return line;
}

} // namespace wideshot
