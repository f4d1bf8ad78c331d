#pragma once

#include "model/types.h"

#include <cstdint>
#include <string_view>

namespace wideshot::alog {

// "type process task data cycle timestamp [text]".
struct Record
{
    std::int32_t type = 0;
    std::int32_t process = 0;
    std::int64_t task = 0;
    std::int64_t data = 0;
    std::int32_t cycle = 0;
    Time timestamp = 0;    // in nanoseconds
    std::string_view text; // trimmed

    [[nodiscard]] bool isHeader() const { return type < 0 && type >= -100; }
};

enum class LineKind : std::uint8_t {
    Record,
    Nothing, // blank, or a comment
    Malformed
};

// Splits text into lines, and lines into fields.
class LineReader
{
public:
    // The byte after the text must be readable, and a line feed.
    explicit LineReader(std::string_view text) : m_at(text.data()), m_end(text.data() + text.size()) {}

    [[nodiscard]] bool atEnd() const { return m_at >= m_end; }
    // Fills `record` if the next line is one; for a malformed line, its text is the whole line.
    LineKind next(Record &record);

private:
    LineKind nextOfAnyForm(Record &record);

    const char *m_at;
    const char *m_end;
};

// The "tag bytes" of a message.
struct MessageText
{
    std::int64_t tag = 0;
    std::int64_t bytes = 0;
};

// For a Record::text. False unless it begins with two integers.
[[nodiscard]] bool parseMessageText(std::string_view text, MessageText &message);

} // namespace wideshot::alog
