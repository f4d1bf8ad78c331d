#include "model/terminal_text.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <clocale>
#include <cwchar>

namespace wideshot {

namespace {

TextExtent firstGlyph(std::string_view text)
{
    if (static_cast<unsigned char>(text.front()) < 0x80)
        return {1, 1};
    static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t previous = uselocale(unicode);
    std::mbstate_t state{};
    wchar_t character = 0;
    const std::size_t bytes = std::mbrtowc(&character, text.data(), text.size(), &state);
    const int width = wcwidth(character);
    uselocale(previous);
    return bytes > text.size() ? TextExtent{1, 1} : TextExtent{bytes, width < 0 ? 1 : static_cast<std::size_t>(width)};
}

// Where the first line ends, if `fits` bytes of the text fit into it.
std::size_t endOfWrappedLine(std::string_view text, std::size_t fits, std::size_t unitRoom)
{
    const std::size_t space = text.rfind(' ', fits);
    if (space == std::string_view::npos || space == 0)
        return fits;
    const std::string_view rest = text.substr(space + 1);
    const std::string_view word = rest.substr(0, rest.find(' '));
    const bool isUnit = absl::ascii_isdigit(text[space - 1]) && measureText(word).width < unitRoom;
    return isUnit ? space + 1 + word.size() : space;
}

} // namespace

TextExtent measureText(std::string_view text, std::size_t limit)
{
    TextExtent all;
    while (all.bytes < text.size()) {
        const TextExtent next = firstGlyph(text.substr(all.bytes));
        if (all.width + next.width > limit)
            break;
        all = {all.bytes + next.bytes, all.width + next.width};
    }
    return all;
}

std::string wrappedParagraph(std::string_view lead, std::string_view text, std::size_t width, std::size_t unitRoom)
{
    constexpr std::size_t widestGlyph = 2;
    const std::size_t taken = lead.size() + unitRoom;
    const std::size_t room = std::max(width, taken + widestGlyph) - taken;
    std::string lines(lead);
    for (std::size_t fits = 0; (fits = measureText(text, room).bytes) < text.size();) {
        const std::size_t end = endOfWrappedLine(text, fits, unitRoom);
        if (end == text.size())
            break;
        lines.append(text.substr(0, end)).append("\n").append(lead.size(), ' ');
        text.remove_prefix(text[end] == ' ' ? end + 1 : end);
    }
    return lines.append(text) + '\n';
}

} // namespace wideshot
