#include "loaders/alog/line_reader.h"

#include "model/text.h"

#include <limits>
#include <utility>

namespace wideshot::alog {

namespace {

constexpr Time nanosecondsPerMicrosecond = 1000;

// Every loop here stops at a line's end, and the text ends with one.

bool isBlank(char c)
{
    return c == ' ' || c == '\t';
}

bool isLineEnd(char c)
{
    return c == '\n' || c == '\r';
}

bool endsField(char c)
{
    return c == ' ' || isLineEnd(c) || c == '\t';
}

const char *skipBlanks(const char *at)
{
    while (isBlank(*at))
        ++at;
    return at;
}

// Reads a field that is a whole integer.
[[gnu::always_inline]] inline bool readInteger(const char *&at, std::int64_t &value)
{
    constexpr std::ptrdiff_t mostDigits = 19; // these cannot wrap round
    const char *digit = skipBlanks(at);
    const bool isNegative = *digit == '-';
    digit += isNegative ? 1 : 0;
    const char *const first = digit;
    std::uint64_t magnitude = 0;
    for (unsigned next = 0; (next = static_cast<unsigned char>(*digit) - unsigned{'0'}) < 10; ++digit)
        magnitude = magnitude * 10 + next;
    if (digit == first || !endsField(*digit) || digit - first > mostDigits || !std::in_range<std::int64_t>(magnitude))
        return false;
    value = isNegative ? -static_cast<std::int64_t>(magnitude) : static_cast<std::int64_t>(magnitude);
    at = digit;
    return true;
}

[[gnu::always_inline]] inline bool readInteger(const char *&at, std::int32_t &value)
{
    std::int64_t wide = 0;
    const bool isRead = readInteger(at, wide) && std::in_range<std::int32_t>(wide);
    value = static_cast<std::int32_t>(wide);
    return isRead;
}

bool readTimestamp(const char *&at, Time &time)
{
    constexpr Time latest = maxTime / nanosecondsPerMicrosecond;
    if (std::int64_t microseconds = 0; readInteger(at, microseconds)) [[likely]] {
        if (microseconds > latest || microseconds < -latest)
            return false;
        time = microseconds * nanosecondsPerMicrosecond;
        return true;
    }
    const char *const first = skipBlanks(at);
    for (at = first; !endsField(*at);)
        ++at;
    const std::optional<Time> withFraction = parseScaled({first, at}, 3);
    time = withFraction.value_or(0);
    return withFraction.has_value();
}

// Moves past the line's end.
std::string_view readRestOfLine(const char *&at, const char *textEnd)
{
    const char *const first = skipBlanks(at);
    const char *last = first;
    while (!isLineEnd(*last))
        ++last;
    at = last + (*last == '\r' && last < textEnd && last[1] == '\n' ? 2 : 1);
    while (last > first && isBlank(last[-1]))
        --last;
    return {first, last};
}

} // namespace

LineKind LineReader::next(Record &record)
{
    const char *at = m_at;
    if (readInteger(at, record.type) && readInteger(at, record.process) && readInteger(at, record.task) &&
        readInteger(at, record.data) && readInteger(at, record.cycle) && readTimestamp(at, record.timestamp))
        [[likely]] {
        record.text = readRestOfLine(at, m_end);
        m_at = at;
        return LineKind::Record;
    }
    record.text = readRestOfLine(m_at, m_end);
    // TAU's converter breaks its print patterns, and leaves ": %d" on a line of its own.
    const bool isNothing = record.text.empty() || record.text.starts_with('#') || record.text.starts_with(": %");
    return isNothing ? LineKind::Nothing : LineKind::Malformed;
}

bool parseMessageText(std::string_view text, MessageText &message)
{
    const char *at = text.data();
    return !text.empty() && readInteger(at, message.tag) && readInteger(at, message.bytes);
}

} // namespace wideshot::alog
