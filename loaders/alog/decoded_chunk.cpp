#include "loaders/alog/decoded_chunk.h"

#include <absl/strings/ascii.h>

#include <array>
#include <utility>

namespace wideshot::alog {

namespace {

// False for what is no message: a peer of MPI_PROC_NULL, or one of p4's clock marks, which have the same types.
bool decodeMessage(const Record &record, TimedRecord &timed)
{
    MessageText message;
    if (record.data < 0 || !std::in_range<std::int32_t>(record.data) || !parseMessageText(record.text, message))
        return false;
    timed.peer = static_cast<std::int32_t>(record.data);
    timed.tag = static_cast<std::uint32_t>(message.tag);
    timed.value = static_cast<std::uint64_t>(message.bytes);
    return true;
}

// A record cannot leave out its data, so 0 stands for none.
ArgumentsId argumentsOf(const Record &record, DataArguments &numbers, ArgumentList &list, ArgumentPool &pool)
{
    if (record.text.empty() && DataArguments::covers(record.data)) [[likely]]
        return record.data == 0 ? noArguments : numbers.idOf(record.data);
    if (record.data != 0)
        list.addInteger(dataKey, record.data);
    if (!record.text.empty())
        list.addText("text", record.text);
    return pool.take(list);
}

// Spares most look-ups in the set.
class TypeNoter
{
public:
    explicit TypeNoter(absl::flat_hash_set<std::int32_t> &types) : m_types(types) { m_recent.fill(sendType); }

    void note(std::int32_t type)
    {
        if (std::exchange(m_recent[static_cast<std::uint32_t>(type) % m_recent.size()], type) != type)
            m_types.insert(type);
    }

private:
    absl::flat_hash_set<std::int32_t> &m_types;
    std::array<std::int32_t, 2048> m_recent{};
};

} // namespace

void DecodedChunk::decode(std::string_view text, DataArguments &numbers, ArgumentPool &pool)
{
    headers.clear();
    records.clear();
    types.clear();
    lineCount = eventCount = 0;
    leading = later = {};

    TypeNoter noter(types);
    ArgumentList list;
    Record record;
    for (LineReader lines(text); !lines.atEnd(); ++lineCount) {
        const LineKind kind = lines.next(record);
        if (kind == LineKind::Nothing)
            continue;
        if (kind == LineKind::Record && record.isHeader()) {
            headers.push_back(record);
        } else if (kind == LineKind::Malformed || record.process < 0 || record.cycle < 0) {
            MalformedLines &malformed = hasRecords() ? later : leading;
            if (malformed.count++ == 0)
                malformed = {1, lineCount, kind == LineKind::Malformed ? record.text : "a negative process or cycle"};
        } else {
            ++eventCount;
            TimedRecord &timed = records.emplace_back(record.timestamp, record.cycle, record.process, record.type);
            timed.line = lineCount;
            if (!timed.isMessage()) {
                timed.value = argumentsOf(record, numbers, list, pool);
                noter.note(record.type);
            } else if (!decodeMessage(record, timed)) {
                records.pop_back();
            }
        }
    }
    endsInTimestamp = !records.empty() && records.back().line + 1 == lineCount && record.text.empty() &&
                      absl::ascii_isdigit(static_cast<unsigned char>(text.back()));
}

} // namespace wideshot::alog
