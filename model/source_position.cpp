#include "model/source_position.h"

#include <re2/re2.h>

#include <charconv>

namespace wideshot {

std::optional<SourcePosition> sourcePositionIn(std::string_view name)
{
    constexpr std::string_view opening = " [{";
    constexpr std::string_view closing = "}]";
    const std::size_t start = name.rfind(opening);
    const std::size_t end = name.find(closing, start);
    if (end == std::string_view::npos)
        return std::nullopt;
    const std::string_view inside = name.substr(0, end).substr(start + opening.size());
    const std::size_t split = inside.find("} {");
    if (split == std::string_view::npos)
        return std::nullopt;
    SourcePosition position{name.substr(0, start), inside.substr(0, split), 0, name.substr(end + closing.size())};
    std::from_chars(inside.data() + split + 3, inside.data() + inside.size(), position.line);
    return position;
}

std::optional<SourcePosition> pythonPositionIn(std::string_view name)
{
    static const RE2 frame(R"((.+?)\((\d+)\): .*)");
    re2::StringPiece file;
    std::uint32_t line = 0;
    if (!RE2::FullMatch(name, frame, &file, &line))
        return std::nullopt;
    return SourcePosition{.file = {file.data(), file.size()}, .line = line};
}

} // namespace wideshot
