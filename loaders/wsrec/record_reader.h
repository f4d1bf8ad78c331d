#pragma once

#include "loaders/wsrec/record_file.h"
#include "model/progress.h"
#include "model/types.h"

#include <memory>

namespace wideshot::wsrec {

struct Fields
{
    std::array<std::uint64_t, 6> numbers{};
    std::array<std::string_view, 3> texts;
};

// Takes a file's records apart, and goes on from where it was when the file has grown. A sink has
//     void enter(Time, std::uint64_t name);
//     void leave(Time);
//     bool take(Time, Record, const Fields &); // false if the record makes no sense
//     void loseWay(std::uint64_t byte);        // what lies between there and the next Sync is skipped
class RecordReader
{
public:
    static constexpr Time forever = std::numeric_limits<Time>::max();

    // `offset` is added to all times.
    RecordReader(const RecordFile &file, Time offset) : m_file(file), m_offset(offset) {}

    // Reads to the file's limit, or else gives the time of the first record after `until`. Throws ReadFault, and
    // Cancelled between two records.
    template <typename Sink>
    std::optional<Time> read(Sink &sink, Time until, Progress &progress, const std::stop_token &stop)
    {
        for (Outcome outcome = m_buffer ? Outcome::Goes : Outcome::NeedsBytes;;) {
            if (outcome == Outcome::NeedsBytes && !refill(progress, stop))
                break;
            outcome = m_isLost ? findSync() : decode(sink, until);
            if (outcome == Outcome::Waits)
                return m_next;
            if (outcome == Outcome::NeedsBytes && endsWithinRecord())
                outcome = Outcome::Fails;
            if (outcome == Outcome::Fails) {
                sink.loseWay(position());
                m_isLost = true;
                ++m_cursor;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] bool hasNews() const { return m_buffer || m_end < m_file.limit; }
    [[nodiscard]] std::uint64_t bytesLeft() const { return std::max(m_file.limit, m_end) - m_end; }
    [[nodiscard]] std::uint64_t position() const { return m_end - static_cast<std::uint64_t>(m_limit - m_cursor); }
    // Of the bytes that it has fetched, where that is known.
    [[nodiscard]] std::optional<std::uint32_t> sum() const { return m_sum; }
    // Of the latest record.
    [[nodiscard]] std::optional<Time> time() const { return m_hasTime ? std::optional(m_time) : std::nullopt; }

private:
    enum class Outcome : std::uint8_t { Goes, Waits, NeedsBytes, Fails };

    // Zeros follow the buffer, so numbers are read without a look at its end.
    [[gnu::always_inline]] static std::uint64_t number(const std::uint8_t *&cursor)
    {
        std::uint64_t value = *cursor++;
        if (value < 0x80)
            return value;
        value &= 0x7F;
        for (unsigned shift = 7; shift < 64; shift += 7) {
            const std::uint64_t byte = *cursor++;
            value |= (byte & 0x7F) << shift;
            if (byte < 0x80)
                break;
        }
        return value;
    }

    template <typename Sink>
    Outcome decode(Sink &sink, Time until)
    {
        const std::uint8_t *const limit = m_limit;
        while (m_cursor < limit) {
            const std::uint8_t *cursor = m_cursor;
            const std::uint64_t head = number(cursor);
            const auto form = static_cast<Form>(head % (1U << formBits));
            const std::uint64_t id = form == Form::Leave ? 0 : number(cursor);
            if (cursor > limit) [[unlikely]]
                break;
            if (form == Form::Invalid || head >> formBits > maxStep || (!m_hasTime && !isAtSync())) [[unlikely]]
                return refuse();
            const Time time = m_time + static_cast<Time>(head >> formBits);
            if (time > until && m_hasTime) [[unlikely]] {
                m_next = time;
                return Outcome::Waits;
            }
            if (form == Form::Enter) {
                sink.enter(time, id);
            } else if (form == Form::Leave) {
                sink.leave(time);
            } else {
                if (const Outcome outcome = readFields(id, cursor); outcome != Outcome::Goes)
                    return outcome;
                if (id == static_cast<std::uint64_t>(Record::Sync)) {
                    if (!synchronise())
                        return Outcome::Fails;
                    m_cursor = cursor;
                    continue;
                }
                if (!sink.take(time, static_cast<Record>(id), m_fields))
                    return Outcome::Fails;
            }
            m_time = time;
            m_cursor = cursor;
        }
        return Outcome::NeedsBytes;
    }

    [[nodiscard]] Outcome readFields(std::uint64_t record, const std::uint8_t *&cursor);
    [[nodiscard]] bool isAtSync() const;
    [[nodiscard]] bool synchronise();
    [[nodiscard]] Outcome refuse();
    [[nodiscard]] Outcome findSync();
    [[nodiscard]] bool endsWithinRecord() const;
    // False if the file has no more.
    [[nodiscard]] bool refill(Progress &progress, const std::stop_token &stop);

    const RecordFile &m_file;
    Time m_offset;
    Time m_time = 0;
    Time m_next = 0;
    bool m_hasTime = false;
    bool m_isLost = false;
    bool m_isStalled = false;

    std::unique_ptr<std::uint8_t[]> m_buffer; // only while there is something to read
    const std::uint8_t *m_cursor = nullptr;
    const std::uint8_t *m_limit = nullptr;
    std::uint64_t m_position = sizeof(FileHeader); // while there is no buffer
    std::uint64_t m_end = sizeof(FileHeader);      // of the bytes that have been fetched
    std::optional<std::uint32_t> m_sum = 0;
    Fields m_fields;
};

// What a file begins with, in its own times.
struct Opening
{
    struct HostRecord
    {
        Time time = 0;
        std::uint64_t realTime = 0;
        std::string name;
        std::string bootId; // and the network namespace
    };

    std::optional<Time> start;
    std::optional<HostRecord> host;
};

[[nodiscard]] Opening openingOf(const RecordFile &file);

} // namespace wideshot::wsrec
