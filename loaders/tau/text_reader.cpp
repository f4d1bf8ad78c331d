#include "loaders/tau/text_reader.h"

#include "loaders/input/input_file.h"
#include "loaders/tau/scanning.h"

#include <fmt/format.h>

namespace wideshot::tau {
namespace {

constexpr std::string_view headerWord = "templated_functions";

// Lines may end in LF, CRLF or CR.
std::string_view firstLineOf(std::string_view text)
{
    // Looks only so far at a time, or a file with no LF would be searched whole for every line.
    constexpr std::size_t stride = 1024;
    for (std::size_t start = 0; start < text.size(); start += stride) {
        std::string_view part = text.substr(start, stride);
        part = part.substr(0, part.find('\n'));
        part = part.substr(0, part.find('\r'));
        if (part.size() < stride)
            return text.substr(0, start + part.size());
    }
    return text;
}

// Of "12 userevents".
std::optional<std::uint64_t> countBefore(std::string_view word, std::string_view line)
{
    const auto count = parseNumber<std::uint64_t>(takeWord(line));
    return takeWord(line).starts_with(word) ? count : std::nullopt;
}

void readTitles(TextHeader &header)
{
    takeWhile(header.rows, isAsciiSpace);
    if (!header.rows.starts_with('#'))
        return;
    std::string_view line = firstLineOf(header.rows);
    std::string_view metadata = line;
    header.hasSquares = contains(takeUntil(metadata, "<metadata>"), "SumExclSqr");
    // A value may hold line breaks.
    constexpr std::string_view closing = "</metadata>";
    if (!metadata.empty() && !trimmed(metadata).ends_with(closing)) {
        if (const std::size_t end = header.rows.find(closing); end != std::string_view::npos && end > line.size()) {
            metadata = header.rows.substr(0, end + closing.size()).substr(line.size() - metadata.size());
            line = header.rows.substr(0, end + closing.size());
        }
    }
    header.metadata = metadata.substr(0, metadata.rfind(closing));
    header.rows.remove_prefix(line.size());
}

} // namespace

std::string TextHeader::metricName() const
{
    if (const MetadataModel model(metadata); !model.valueOf("Metric Name").empty())
        return std::string(model.valueOf("Metric Name"));
    std::string_view name = kind.substr(headerWord.size());
    if (takePrefix(name, "_MULTI_"))
        return validUtf8(name);
    return name == "_hw_counters" ? "Hardware counter" : "Time";
}

std::optional<TextHeader> textHeaderOf(std::string_view text)
{
    constexpr int longestBanner = 100;
    for (int index = 0; index < longestBanner && !text.empty(); ++index) {
        takeWhile(text, isAsciiSpace);
        std::string_view line = firstLineOf(text);
        text.remove_prefix(line.size());
        if (const auto count = countBefore(headerWord, line)) {
            takeWord(line);
            TextHeader header{.rowCount = *count, .kind = trimmed(line), .rows = text};
            readTitles(header);
            return header;
        }
    }
    return std::nullopt;
}

void TextReader::read(const InputFile &file, std::string_view text, const TextHeader &header, MetricId metric,
                      Faults &faults)
{
    m_file = &file;
    m_header = &header;
    m_faults = &faults;
    m_text = text;
    m_rest = header.rows;
    m_metric = metric;
    m_scale = m_run.metrics.scaleOf(metric);
    readTimers();
    readEvents();
}

std::string_view TextReader::peekLine()
{
    takeWhile(m_rest, isAsciiSpace);
    return firstLineOf(m_rest);
}

void TextReader::report(const ProblemKind &kind, std::string_view note)
{
    m_faults->add(kind, [&] {
        const std::string_view before = m_text.substr(0, m_text.size() - m_rest.size());
        const auto breaks = std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
        return Place{.file = m_file->name(), .line = breaks + 1, .note = std::string(note)};
    });
}

void TextReader::readTimers()
{
    std::uint64_t count = 0;
    for (KnownRow *previous = &m_rows.front();; ++count) {
        takeWhile(m_rest, isAsciiSpace);
        if (previous->next != nullptr && readAs(*previous->next)) {
            previous = previous->next;
            continue;
        }
        const std::string_view line = peekLine();
        if (line.empty() || countBefore("aggregates", line) || countBefore("userevents", line))
            break;
        // A last line with no end may lack digits, or the groups that say what it is.
        const bool mayBeCut = line.size() == m_rest.size() && !trimmed(line).ends_with('"');
        KnownRow *row = mayBeCut ? nullptr : identify(line);
        if (row != nullptr && readAs(*row)) {
            previous = previous->next = row;
            continue;
        }
        if (line.size() == m_rest.size())
            break;
        if (line.starts_with('#'))
            --count;
        else
            report(malformedRow, line);
        m_rest.remove_prefix(line.size());
    }
    if (count < m_header->rowCount)
        report(cutProfile, fmt::format("{} of {} timers are there", count, m_header->rowCount));
    else if (!countBefore("aggregates", peekLine()))
        report(cutProfile, "it ends after its timers");
}

// Moves on only if the next line is that row.
bool TextReader::readAs(const KnownRow &row)
{
    std::string_view rest = m_rest;
    const std::string_view known = row.text;
    if (!takePrefix(rest, known.substr(0, row.numbersAt)))
        return false;
    const auto calls = takeScaled(rest);
    const auto subroutines = takeScaled(rest);
    const auto exclusive = takeScaled(rest, m_scale);
    const auto inclusive = takeScaled(rest, m_scale);
    if (m_header->hasSquares)
        takeWord(rest);
    if (!calls || !subroutines || !exclusive || !inclusive || !takeScaled(rest))
        return false;
    takeWhile(rest, isBlank);
    if (!takePrefix(rest, known.substr(row.numbersAt)))
        return false;
    // KTAU takes the time in the kernel out of the exclusive time, and gives it here.
    const std::string_view trailer = takeWord(rest);
    const auto inKernel = trailer.empty() ? 0 : parseScaled(trailer, m_scale);
    if (!inKernel || !takeWord(rest).empty())
        return false;
    if (!m_collector.add(row.timer, m_metric, {*calls, *subroutines, *exclusive + *inKernel, *inclusive}))
        report(negativeAmount, firstLineOf(m_rest));
    m_rest = rest;
    return true;
}

// Quotes within a name are not escaped.
TextReader::KnownRow *TextReader::identify(std::string_view line)
{
    constexpr std::string_view groupsMark = "GROUP=\"";
    const std::size_t groupsAt = std::min(line.rfind(groupsMark), line.size());
    const std::string_view name = line.substr(0, line.substr(0, groupsAt).rfind('"') + 1);
    std::string_view groups = line.substr(groupsAt);
    groups = groups.substr(0, groups.rfind('"') + 1);
    if (name.size() < 2 || !name.starts_with('"') || groups == groupsMark)
        return nullptr;
    m_key.assign(name).append(groups);
    if (const auto found = m_rowsByText.find(m_key); found != m_rowsByText.end())
        return found->second;
    if (takePrefix(groups, groupsMark))
        groups.remove_suffix(1);
    KnownRow &row = m_rows.emplace_back(
        KnownRow{m_key, name.size(), nullptr, timerOf(name.substr(1, name.size() - 2), groups, m_builder)});
    return m_rowsByText[row.text] = &row;
}

void TextReader::readEvents()
{
    // The file of each metric repeats them.
    const bool isWanted = !m_collector.hasEvents();
    std::optional<std::uint64_t> announced;
    std::uint64_t count = 0;
    for (std::string_view line = peekLine(); !line.empty(); m_rest.remove_prefix(line.size()), line = peekLine()) {
        if (!announced) {
            announced = countBefore("userevents", line);
        } else if (!line.starts_with('#')) {
            const bool isRead = readEvent(line, isWanted);
            if (!isRead && line.size() == m_rest.size() && count < *announced)
                break;
            if (!isRead)
                report(malformedRow, line);
            ++count;
        }
    }
    if (count < announced)
        report(cutProfile, fmt::format("{} of {} user events are there", count, *announced));
}

bool TextReader::readEvent(std::string_view line, bool isWanted)
{
    const std::size_t end = line.rfind('"');
    if (!line.starts_with('"') || end == 0)
        return false;
    std::string_view numbers = line.substr(end + 1);
    const std::optional<StoredCounter> sums = takeEventSums(numbers);
    if (!sums || !isWanted)
        return sums.has_value();
    m_key = line.substr(1, end - 1);
    const auto [event, isNew] = m_events.try_emplace(m_key);
    if (isNew)
        event->second = m_run.events.add(m_key);
    return !event->second || m_collector.add(*event->second, *sums);
}

} // namespace wideshot::tau
