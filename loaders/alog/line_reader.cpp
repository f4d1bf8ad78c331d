#include "loaders/alog/line_reader.h"

#include "model/text.h"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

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
[[gnu::always_inline]] inline std::string_view readRestOfLine(const char *&at, const char *textEnd)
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

#ifdef __SSE2__

// Of one to eight digits; eight bytes must be readable.
std::int32_t valueOfDigits(const char *first, int count)
{
    std::uint64_t digits = 0;
    std::memcpy(&digits, first, sizeof digits);
    digits = (digits & 0x0f0f0f0f0f0f0f0f) << (64 - 8 * count);
    digits = ((digits * (1 + (10 << 8))) >> 8) & 0x00ff00ff00ff00ff;
    digits = ((digits * (1 + (100 << 16))) >> 16) & 0x0000ffff0000ffff;
    return static_cast<std::int32_t>((digits * (1 + (std::uint64_t{10'000} << 32))) >> 32);
}

// Most lines are six short numbers, one space apart. Their lengths vary, which makes a loop over the digits guess
// wrong at every turn, so this finds all of them at once. False, with nothing read, for any other line.
bool readPlainFields(const char *&at, const char *textEnd, Record &record)
{
    constexpr int window = 32;
    if (textEnd - at < window + 8)
        return false;
    std::uint64_t digits = 0;
    std::uint64_t spaces = 0;
#pragma GCC unroll 2
    for (int offset = 0; offset < window; offset += 16) {
        const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i *>(at + offset));
        const __m128i areDigits =
            _mm_and_si128(_mm_cmpgt_epi8(bytes, _mm_set1_epi8('0' - 1)), _mm_cmplt_epi8(bytes, _mm_set1_epi8('9' + 1)));
        digits |= static_cast<std::uint64_t>(_mm_movemask_epi8(areDigits)) << offset;
        spaces |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(' ')))) << offset;
    }

    const int first = *at == '-' ? 1 : 0;
    std::uint64_t ends = ~digits & ~static_cast<std::uint64_t>(first);
    int begin = first;
    std::array<std::int32_t, 5> fields{};
#pragma GCC unroll 5
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const int end = std::countr_zero(ends);
        const bool isSingleDigit = i == 2 || i == 4; // task and cycle are nearly always 0
        if (((spaces >> end) & 1) == 0 || end == begin || end - begin > (isSingleDigit ? 1 : 8))
            return false;
        fields[i] = isSingleDigit ? at[begin] - '0' : valueOfDigits(at + begin, end - begin);
        begin = end + 1;
        ends &= ends - 1;
    }
    const int end = std::countr_zero(ends);
    const int length = end - begin;
    if (length == 0 || length > 15 || !endsField(at[end])) // also where the number runs on beyond the window
        return false;
    const Time microseconds =
        length <= 8 ? valueOfDigits(at + begin, length)
                    : Time{valueOfDigits(at + begin, length - 8)} * 100'000'000 + valueOfDigits(at + end - 8, 8);
    record.type = fields[0] * (1 - 2 * first);
    record.process = fields[1];
    record.task = fields[2];
    record.data = fields[3];
    record.cycle = fields[4];
    record.timestamp = microseconds * nanosecondsPerMicrosecond;
    at += end;
    return true;
}

#else

bool readPlainFields(const char *&, const char *, Record &)
{
    return false;
}

#endif

bool readFields(const char *&at, Record &record)
{
    return readInteger(at, record.type) && readInteger(at, record.process) && readInteger(at, record.task) &&
           readInteger(at, record.data) && readInteger(at, record.cycle) && readTimestamp(at, record.timestamp);
}

} // namespace

LineKind LineReader::next(Record &record)
{
    const char *at = m_at;
    if (!readPlainFields(at, m_end, record))
        return nextOfAnyForm(record);
    if (*at == '\n') {
        record.text = {};
        ++at;
    } else {
        record.text = readRestOfLine(at, m_end);
    }
    m_at = at;
    return LineKind::Record;
}

[[gnu::noinline]] LineKind LineReader::nextOfAnyForm(Record &record)
{
    if (const char *at = m_at; readFields(at, record)) {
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
