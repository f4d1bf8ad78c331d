#include "loaders/wsrec/record_reader.h"

#include "loaders/input/input_file.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace wideshot::wsrec {

namespace {

constexpr std::size_t bytesReadAtOnce = std::size_t{128} * 1024; // more than the longest record
constexpr std::size_t zerosAfterBuffer = 16;                     // more than a record has numbers

struct OpeningSink
{
    Opening &opening;

    void enter(Time /*time*/, std::uint64_t /*name*/) {}
    void leave(Time /*time*/) {}
    void loseWay(std::uint64_t /*byte*/) {}
    bool take(Time time, Record record, const Fields &fields)
    {
        if (record == Record::Host && !opening.host)
            opening.host = {time, fields.numbers[0], std::string(fields.texts[0]), std::string(fields.texts[1])};
        return true;
    }
};

} // namespace

RecordReader::Outcome RecordReader::readFields(std::uint64_t record, const std::uint8_t *&cursor)
{
    if (record >= recordCount)
        return Outcome::Fails;
    const Shape shape = shapeOf(static_cast<Record>(record));
    for (std::size_t index = 0; index < shape.numbers; ++index)
        m_fields.numbers[index] = number(cursor);
    for (std::size_t index = 0; index < shape.texts; ++index) {
        const std::uint64_t size = number(cursor);
        if (size > maxTextSize)
            return Outcome::Fails;
        if (static_cast<std::ptrdiff_t>(size) > m_limit - cursor)
            return Outcome::NeedsBytes;
        m_fields.texts[index] = {reinterpret_cast<const char *>(cursor), size};
        cursor += size;
    }
    return cursor <= m_limit ? Outcome::Goes : Outcome::NeedsBytes;
}

// As far as the buffer goes.
bool RecordReader::isAtSync() const
{
    return std::memcmp(m_cursor, syncStart.data(), std::min<std::size_t>(syncStart.size(), m_limit - m_cursor)) == 0;
}

bool RecordReader::synchronise()
{
    const std::uint64_t time = m_fields.numbers[1];
    if (!isAtSync() || m_fields.numbers[2] != checkOfTime(time) || time > static_cast<std::uint64_t>(maxTime) ||
        static_cast<Time>(time) + m_offset > maxTime)
        return false;
    m_time = static_cast<Time>(time) + m_offset;
    m_hasTime = true;
    return true;
}

// Over a network file system, a length may arrive before the bytes that it counts.
RecordReader::Outcome RecordReader::refuse()
{
    m_isStalled = m_file.isLive && *m_cursor == 0;
    return m_isStalled ? Outcome::NeedsBytes : Outcome::Fails;
}

RecordReader::Outcome RecordReader::findSync()
{
    const auto left = static_cast<std::size_t>(m_limit - m_cursor);
    if (const void *found = memmem(m_cursor, left, syncStart.data(), syncStart.size())) {
        m_cursor = static_cast<const std::uint8_t *>(found);
        m_isLost = false;
        return Outcome::Goes;
    }
    m_cursor = m_limit - std::min(left, syncStart.size() - 1);
    return Outcome::NeedsBytes;
}

bool RecordReader::endsWithinRecord() const
{
    return m_cursor < m_limit && m_end >= m_file.limit && !m_isLost && !m_file.isLive && !m_file.isCut;
}

bool RecordReader::refill(Progress &progress, const std::stop_token &stop)
{
    const bool isAtLimit = m_end >= m_file.limit;
    if (m_buffer)
        m_position = position();
    m_buffer.reset();
    m_cursor = m_limit = nullptr;
    if (std::exchange(m_isStalled, false)) {
        m_end = m_position;
        m_sum.reset();
        return false;
    }
    if (isAtLimit)
        return false;
    throwIfStopped(stop);

    const std::size_t wanted = std::min<std::uint64_t>(bytesReadAtOnce, m_file.limit - m_position);
    auto buffer = std::make_unique_for_overwrite<std::uint8_t[]>(wanted + zerosAfterBuffer);
    const std::uint64_t fetched = std::exchange(m_end, m_file.limit); // after a fault there is no more
    const std::optional<std::uint32_t> sum = std::exchange(m_sum, std::nullopt);
    if (m_file.read(m_position, {buffer.get(), wanted}) != wanted)
        throw ReadFault("it became shorter while it was read");
    std::fill_n(buffer.get() + wanted, zerosAfterBuffer, 0);
    m_buffer = std::move(buffer);
    m_cursor = m_buffer.get();
    m_limit = m_cursor + wanted;
    m_end = m_position + wanted;
    if (sum)
        m_sum = std::accumulate(m_cursor + (fetched - m_position), m_limit, *sum);
    progress.advance(m_end - fetched);
    return true;
}

Opening openingOf(const RecordFile &file)
{
    constexpr std::uint64_t usualSize = 1024;
    Opening opening;
    OpeningSink sink{opening};
    Progress unseen;
    RecordFile head = file;
    for (const std::uint64_t size : {usualSize, std::uint64_t{bytesReadAtOnce}}) {
        head.limit = std::min(file.limit, size);
        RecordReader reader(head, 0);
        try {
            reader.read(sink, -1, unseen, {});
            opening.start = reader.time();
            if (file.header.kind == FileKind::Collector)
                reader.read(sink, RecordReader::forever, unseen, {});
        } catch (const ReadFault &) {
            // Its decoder will meet that too, and say so.
        }
        if (opening.start && (opening.host || file.header.kind != FileKind::Collector))
            break;
    }
    return opening;
}

} // namespace wideshot::wsrec
