#include "loaders/chrome_json/syntax.h"

#include <array>
#include <utility>

namespace wideshot::chrome {
namespace {

bool isNumber(std::string_view word)
{
    const auto skipOneOf = [word](std::size_t &position, char a, char b) {
        const bool isThere = position < word.size() && (word[position] == a || word[position] == b);
        position += isThere ? 1 : 0;
        return isThere;
    };
    const auto skipSomeDigits = [word](std::size_t &position) {
        const std::size_t first = std::exchange(position, skipDigits(word, position));
        return position != first;
    };
    std::size_t position = 0;
    skipOneOf(position, '-', '-');
    if (!skipOneOf(position, '0', '0') && !skipSomeDigits(position))
        return false;
    if (skipOneOf(position, '.', '.') && !skipSomeDigits(position))
        return false;
    if (skipOneOf(position, 'e', 'E')) {
        skipOneOf(position, '+', '-');
        if (!skipSomeDigits(position))
            return false;
    }
    return position == word.size();
}

} // namespace

Section sectionAt(std::string_view text)
{
    static constexpr std::array<std::pair<std::string_view, Section>, 6> sections{{
        {"traceEvents\"", Section::Events},
        {"baseTimeNanoseconds\"", Section::BaseNanoseconds},
        {"beginningOfTime\"", Section::BaseMicroseconds},
        {"schemaVersion\"", Section::Schema},
        {"distributedInfo\"", Section::Distributed},
        {"host_name\"", Section::Host},
    }};
    for (const auto &[key, section] : sections) {
        if (text.starts_with(key))
            return section;
    }
    return Section::Unknown;
}

bool isLiteral(std::string_view word)
{
    return isNumber(word) || word == "true" || word == "false" || word == "null";
}

std::size_t closingQuote(std::string_view text, std::size_t position)
{
    for (++position; position < text.size(); ++position) {
        if (text[position] == '"')
            return position;
        if (text[position] == '\\')
            ++position;
    }
    return std::string_view::npos;
}

std::string_view keyAt(std::string_view text, std::size_t position)
{
    position = skipSpace(text, position);
    if (!text.substr(position).starts_with('"'))
        return {};
    const std::size_t end = text.find('"', position + 1);
    const bool hasColon = end != std::string_view::npos && text.substr(skipSpace(text, end + 1)).starts_with(':');
    return hasColon ? text.substr(position + 1) : std::string_view();
}

bool startsLikeJson(std::string_view text)
{
    const std::size_t inside = skipSpace(text, 1);
    return (text.starts_with('{') || text.starts_with('[')) &&
           (inside == text.size() || std::string_view("\"{[]}").find(text[inside]) != std::string_view::npos);
}

std::size_t bannerSize(std::string_view head)
{
    std::size_t size = 0;
    while (size < head.size() && !startsLikeJson(head.substr(skipSpace(head, size)))) {
        const std::string_view line = head.substr(size, head.find('\n', skipSpace(head, size)) - size);
        if (line.find("\":") != std::string_view::npos || line.find('\0') != std::string_view::npos)
            return 0;
        size += line.size() + 1;
    }
    return size < head.size() ? size : 0;
}

} // namespace wideshot::chrome
