#include "loaders/dvm/report.h"

#include "loaders/dvm/report_interval.h"
#include "loaders/dvm/vocabulary.h"
#include "loaders/input/input_file.h"
#include "model/text_scan.h"

#include <re2/re2.h>

namespace wideshot::dvm {
namespace {

constexpr ProblemKind strangeReportLine{"malformed_line", "Lines of the report make no sense. They were skipped."};
constexpr ProblemKind unusableInterval{
    "incomplete_interval",
    "The main characteristics of an interval are missing or do not add up. It was left out, with those inside it."};
constexpr ProblemKind cutReport{"cut_report", "The report is cut short, so intervals may be missing."};

// Where the report begins, below any banner.
std::optional<std::size_t> reportStart(std::string_view head)
{
    constexpr std::size_t longestBanner = 4096;
    static const RE2 firstLine(R"((?i)(?:^|[\r\n])[ \t]*(Processor system[ \t]*=))", RE2::Latin1);
    re2::StringPiece found;
    if (!RE2::PartialMatch(head.substr(0, longestBanner), firstLine, &found))
        return std::nullopt;
    return static_cast<std::size_t>(found.data() - head.data());
}

std::optional<Interval> intervalOfHeading(std::string_view text)
{
    static const RE2 pattern(R"((?i)INTERVAL\s*\(\s*NLINE=\s*(-?\d+)\s+SOURCE=\s*(.*?)\s*\)\s*LEVEL=\s*(\d+)\s*)"
                             R"((\w*?)\s*EXE_COUNT=\s*(\d+)\S*(?:\s+EXPR=\s*(-?\d{1,18}))?)",
                             RE2::Latin1);
    Interval interval;
    std::string type;
    std::string number;
    if (!RE2::FullMatch(text, pattern, &interval.line.emplace(), &interval.file, &interval.level, &type,
                        &interval.entries.emplace(), &number))
        return std::nullopt;
    interval.file = validUtf8(interval.file);
    interval.type = typeOfAbbreviation(type, interval.level == 0);
    if (!number.empty())
        interval.number = std::stoll(number);
    return interval;
}

class ReportReader
{
public:
    explicit ReportReader(RunWriter &writer) : m_writer(writer) {}

    void take(const ReportRow &row, std::uint64_t line)
    {
        m_line = line;
        m_isAfterBlankLine = row.words.empty();
        if (!row.words.empty() && !takeRow(row))
            m_writer.report(strangeReportLine, {.line = line, .note = std::string(row.text)});
    }

    void finish(bool isLastLineWhole)
    {
        finishInterval();
        // Without MPI there is no list of processors. An analyser that counts threads then ends with a blank line.
        const bool lacksBlankLine = !m_isAfterBlankLine && !m_listed.empty() && m_listed[0].interval.threadCount;
        if (m_part != Part::End && (m_part == Part::Hosts || !isLastLineWhole || lacksBlankLine))
            m_writer.report(cutReport, {.line = m_line});
        m_writer.describe(m_grid, m_version, m_platform);
        StoredRun run = storedRunOf(std::move(m_listed), m_hasStamps);
        for (std::uint32_t processor = 0; processor < m_processorCount; ++processor) {
            const Host &host = m_hosts[processor];
            m_writer.addProcessor(host.name, host.benchmarkSeconds);
        }
        m_writer.finish(std::move(run));
    }

private:
    enum class Part : std::uint8_t { Heading, Intervals, Hosts, End };

    struct Host
    {
        std::string name;
        std::optional<double> benchmarkSeconds;
    };

    bool takeRow(const ReportRow &row)
    {
        if (row.label.starts_with("interval nline"))
            return beginInterval(row);
        if (row.label.starts_with("name number and performance")) {
            m_part = Part::Hosts;
            return true;
        }
        if (m_part == Part::Intervals)
            return !m_interval || m_interval->take(row);
        if (m_part == Part::Heading)
            takeHeading(row);
        return m_part != Part::Hosts || takeHost(row);
    }

    void takeHeading(const ReportRow &row)
    {
        static const RE2 grid(R"((?i)Processor system\s*=\s*(.*))", RE2::Latin1);
        static const RE2 versions(R"((?i)Statistics has .* version\s+(.*), platform\s*(.*))", RE2::Latin1);
        if (row.text.starts_with("!!") && row.label.find("not all times") != std::string::npos)
            m_writer.reportDroppedStamps({.line = m_line});
        else if (!RE2::FullMatch(row.text, grid, &m_grid))
            RE2::FullMatch(row.text, versions, &m_version, &m_platform);
    }

    bool beginInterval(const ReportRow &row)
    {
        finishInterval();
        m_part = Part::Intervals;
        m_intervalLine = m_line;
        if (std::optional<Interval> interval = intervalOfHeading(row.text))
            m_interval.emplace(std::move(*interval));
        return m_interval.has_value();
    }

    void finishInterval()
    {
        if (m_interval && m_interval->isUsable()) {
            if (m_listed.empty())
                m_processorCount = m_interval->memberCount();
            m_hasStamps = m_hasStamps || m_interval->hasStamps();
            m_listed.push_back(m_interval->finish(m_processorCount));
        } else if (m_interval) {
            m_writer.report(unusableInterval, {.line = m_intervalLine});
            m_listed.push_back({{.level = m_interval->level()}});
        }
        m_interval.reset();
    }

    bool takeHost(const ReportRow &row)
    {
        static const RE2 pattern(R"((.*)\((\d+)\)\s+(\S+))", RE2::Latin1);
        if (row.label.starts_with("min -")) {
            m_part = Part::End;
            return true;
        }
        std::string name;
        std::uint32_t number = 0;
        std::string seconds;
        if (!RE2::FullMatch(row.text, pattern, &name, &number, &seconds))
            return false;
        m_hosts[number - 1] = {std::move(name), parseNumber<double>(seconds)};
        return true;
    }

    RunWriter &m_writer;
    Part m_part = Part::Heading;
    std::uint64_t m_line = 0;
    bool m_isAfterBlankLine = false;
    std::string m_grid, m_version, m_platform;
    std::optional<ReportedInterval> m_interval;
    std::uint64_t m_intervalLine = 0;
    std::vector<ListedInterval> m_listed;
    std::uint32_t m_processorCount = 0; // those of the root
    bool m_hasStamps = false;
    std::map<std::uint32_t, Host> m_hosts;
};

} // namespace

bool isReport(std::string_view head)
{
    return reportStart(head).has_value();
}

void readReport(std::string_view text, RunWriter &writer, const std::stop_token &stop)
{
    ReportReader reader(writer);
    const std::size_t start = reportStart(text).value_or(0);
    for (std::size_t at = 0, line = 1; at < text.size(); ++line) {
        throwIfStopped(stop);
        const auto isLineEnd = [](char c) { return c == '\n' || c == '\r'; };
        const auto end =
            static_cast<std::size_t>(std::find_if(text.begin() + at, text.end(), isLineEnd) - text.begin());
        const ReportRow row(text.substr(at, end - at));
        // A line without its end may have lost digits.
        if (end > start && (end < text.size() || row.label.starts_with("min -")))
            reader.take(row, line);
        at = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
    }
    reader.finish(text.ends_with('\n') || text.ends_with('\r'));
}

} // namespace wideshot::dvm
