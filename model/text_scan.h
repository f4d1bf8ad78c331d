#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>
#include <type_traits>

// Small enough to be inlined into the loops of the loaders.
namespace wideshot {

[[nodiscard]] constexpr bool isAsciiSpace(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

[[nodiscard]] constexpr std::string_view trimmed(std::string_view text)
{
    while (!text.empty() && isAsciiSpace(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && isAsciiSpace(text.back()))
        text.remove_suffix(1);
    return text;
}

// Nothing unless the whole text is a finite number that the type can hold. An integer may be given a base.
template <typename Number>
[[nodiscard]] std::optional<Number> parseNumber(std::string_view text, auto... base)
{
    Number number{};
    const char *end = text.data() + text.size();
    const auto [next, error] = std::from_chars(text.data(), end, number, base...);
    const bool isFinite = std::is_integral_v<Number> || std::isfinite(number);
    return error == std::errc() && next == end && isFinite ? std::optional(number) : std::nullopt;
}

} // namespace wideshot
