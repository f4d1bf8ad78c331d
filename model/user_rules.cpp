#include "model/user_rules.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <charconv>

namespace wideshot {

std::optional<Category> categoryNamed(std::string_view name)
{
    const auto is = [&](std::string_view word) {
        return absl::EqualsIgnoreCase({name.data(), name.size()}, {word.data(), word.size()});
    };
    for (std::size_t index = 0; index < categoryCount; ++index) {
        if (is(categoryName(static_cast<Category>(index))))
            return static_cast<Category>(index);
    }
    if (is("io"))
        return Category::Io;
    return is("synchronisation") ? std::optional(Category::Synchronization) : std::nullopt;
}

std::optional<Rgb> colourFromText(std::string_view text)
{
    Rgb colour = 0;
    const char *end = text.data() + text.size();
    if (text.size() != 7 || text.front() != '#' || std::from_chars(&text[1], end, colour, 16).ptr != end)
        return std::nullopt;
    return colour;
}

std::string colourText(Rgb colour)
{
    return fmt::format("#{:06x}", colour);
}

} // namespace wideshot
