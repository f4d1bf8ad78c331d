#pragma once

#include <limits>
#include <string>
#include <string_view>

// Valid UTF-8 in the cells of a terminal, whatever the user's locale.
namespace wideshot {

struct TextExtent
{
    std::size_t bytes = 0;
    std::size_t width = 0;
};

// Of the longest beginning that is no wider than `limit`.
[[nodiscard]] TextExtent measureText(std::string_view text,
                                     std::size_t limit = std::numeric_limits<std::size_t>::max());

// Breaks between words where it can. The first line begins with `lead`, and the others with as many spaces.
// The last `unitRoom` cells of a line are kept for a unit, which then stays with its number.
[[nodiscard]] std::string wrappedParagraph(std::string_view lead, std::string_view text, std::size_t width,
                                           std::size_t unitRoom = 0);

} // namespace wideshot
