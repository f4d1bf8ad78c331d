#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace wideshot {

struct JsonFault : std::runtime_error
{
    JsonFault(std::size_t line, const std::string &cause) : std::runtime_error(cause), line(line) {}

    std::size_t line;
};

// A value of a JSON text that people edit, so it knows its line.
struct JsonNode
{
    enum class Kind : std::uint8_t { Null, Flag, Number, Text, List, Object };

    Kind kind = Kind::Null;
    std::size_t line = 1;
    std::string key;  // in its object; in a list, that of the list
    std::string text; // a flag or a number as it was written
    std::vector<JsonNode> children;
    bool isRead = false;
};

// Throws JsonFault.
[[nodiscard]] JsonNode jsonTreeOf(std::string_view text);

} // namespace wideshot
