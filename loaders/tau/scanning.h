#pragma once

#include "model/stored_profile.h"
#include "model/text.h"
#include "model/text_scan.h"

#include <optional>
#include <string_view>

// Each take… function moves the start of its text past what it gives.
namespace wideshot::tau {

[[nodiscard]] constexpr bool isBlank(char byte)
{
    return byte == ' ' || byte == '\t';
}

[[nodiscard]] constexpr bool contains(std::string_view text, std::string_view part)
{
    return text.find(part) != std::string_view::npos;
}

constexpr bool takePrefix(std::string_view &text, std::string_view prefix)
{
    const bool hasIt = text.starts_with(prefix);
    text.remove_prefix(hasIt ? prefix.size() : 0);
    return hasIt;
}

template <typename Test>
constexpr std::string_view takeWhile(std::string_view &text, Test test)
{
    std::size_t size = 0;
    while (size < text.size() && test(text[size]))
        ++size;
    const std::string_view taken(text.data(), size);
    text.remove_prefix(size);
    return taken;
}

// Also takes the separator. Without one, all the text.
constexpr std::string_view takeUntil(std::string_view &text, std::string_view separator)
{
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + separator.size(), text.size()));
    return taken;
}

// Within the line.
constexpr std::string_view takeWord(std::string_view &text)
{
    takeWhile(text, isBlank);
    return takeWhile(text, [](char byte) { return !isAsciiSpace(byte); });
}

// The next word as a number, times 10^scale.
inline std::optional<std::int64_t> takeScaled(std::string_view &text, int scale = 0)
{
    return parseScaled(takeWord(text), scale);
}

// "count max min mean sumsqr", as the text and XML forms have it.
inline std::optional<StoredCounter> takeEventSums(std::string_view &text)
{
    const auto samples = takeScaled(text);
    if (samples == 0)
        return StoredCounter();
    StoredCounter counter{.samples = samples.value_or(-1)};
    for (double *field : {&counter.max, &counter.min, &counter.mean, &counter.sumOfSquares}) {
        const auto number = parseNumber<double>(takeWord(text));
        if (!number)
            return std::nullopt;
        *field = *number;
    }
    return counter.samples > 0 ? std::optional(counter) : std::nullopt;
}

} // namespace wideshot::tau
