#include "collectors/collect/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstdio>

namespace wideshot::collect {

namespace {

std::string shellWord(const std::string &word)
{
    const auto isPlain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("_-+=.,:/@%").find(letter) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, isPlain))
        return word;
    std::string quoted = "'";
    for (const char letter : word)
        quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    return quoted + '\'';
}

// The length of the character that the text begins with, if a terminal would obey it; else 0.
std::size_t controlBytesAt(std::string_view text)
{
    const auto isWithin = [&](std::string_view first, std::string_view last) {
        return text >= first && text.substr(0, last.size()) <= last;
    };
    if (isWithin("\xe2\x80\xa8", "\xe2\x80\xae") || isWithin("\xe2\x81\xa6", "\xe2\x81\xa9")) // these steer the layout
        return 3;
    if (isWithin("\xc2\x80", "\xc2\x9f"))
        return 2;
    return std::iscntrl(static_cast<unsigned char>(text.front())) != 0 ? 1 : 0;
}

} // namespace

void tell(std::string_view message)
{
    std::string line = "wideshot: ";
    for (std::size_t place = 0, spelledUntil = 0; place < message.size(); ++place) {
        const auto letter = static_cast<unsigned char>(message[place]);
        spelledUntil = std::max(spelledUntil, place + controlBytesAt(message.substr(place)));
        line += place < spelledUntil ? fmt::format("\\x{:02x}", letter) : std::string(1, letter);
    }
    std::fputs((line + '\n').c_str(), stderr);
}

std::string sizeText(std::uint64_t bytes)
{
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
    auto size = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; size >= 1024 && unit + 1 < units.size(); ++unit)
        size /= 1024;
    return fmt::format("{:.{}f} {}", size, unit == 0 ? 0 : 1, units[unit]);
}

std::string countText(std::uint64_t count, std::string_view noun, std::string_view ending)
{
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : ending);
}

std::string remedyForWriting(int error)
{
    switch (error) {
    case EFBIG:
        return "Raise ulimit -f";
    case EMFILE:
        return "Raise ulimit -n";
    case EACCES:
        return "Keep the program from changing its user";
    default:
        return "Make room, or choose another place with -o";
    }
}

std::string shellText(const std::vector<std::string> &words)
{
    std::string text;
    for (const std::string &word : words)
        text += (text.empty() ? "" : " ") + shellWord(word);
    return text;
}

} // namespace wideshot::collect
