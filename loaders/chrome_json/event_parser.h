#pragma once

#include "loaders/chrome_json/plain_time.h"
#include "loaders/chrome_json/syntax.h"
#include "model/types.h"

#include <absl/functional/function_ref.h>

#include <array>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace wideshot::chrome {

// One event as written. A string's text is unescaped and without quotes; null is the same as absent.
// Eight bytes after each text may be read.
struct EventFields
{
    // Of `args`. An object or an array has no text.
    struct Member
    {
        std::string_view key;
        std::string_view text;
    };

    std::size_t position = 0; // of its brace in the parsed text
    std::uint32_t present = 0;
    std::array<std::string_view, static_cast<std::size_t>(Field::Unknown) + 1> texts;
    Time time = noTime;
    Time duration = noTime;
    std::vector<Member> members;

    [[nodiscard]] bool isEmpty() const { return present == 0; }
    [[nodiscard]] bool has(Field field) const { return ((present >> static_cast<unsigned>(field)) & 1U) != 0; }
    [[nodiscard]] std::string_view text(Field field, std::string_view otherwise = {}) const
    {
        return has(field) ? texts[static_cast<std::size_t>(field)] : otherwise;
    }
    void set(Field field, std::string_view text)
    {
        present |= 1U << static_cast<unsigned>(field);
        texts[static_cast<std::size_t>(field)] = text;
    }
    // Empty if there is none.
    [[nodiscard]] std::string_view member(std::string_view key) const;
};

// Parses strictly, with simdjson.
class EventParser
{
public:
    EventParser();
    ~EventParser();
    EventParser(const EventParser &) = delete;
    EventParser &operator=(const EventParser &) = delete;

    // Gives `take` each valid event from the text's start on, while commas or lines part them, and returns the position
    // of what follows the last. The text needs a Chunk's margins.
    std::size_t parse(std::span<char> text, absl::FunctionRef<void(const EventFields &)> take);

private:
    class Walker;
    std::unique_ptr<Walker> m_walker;
};

} // namespace wideshot::chrome
