#include "app/commands/summary.h"

#include "model/analysis/breakdown/breakdown.h"
#include "model/analysis/derived_table.h"
#include "model/analysis/fact_table.h"
#include "model/analysis/problem_table.h"
#include "model/analysis/profile.h"
#include "model/analysis/run_time.h"
#include "model/build/source_placer.h"
#include "model/messages.h"
#include "model/metric.h"
#include "model/pattern.h"
#include "model/stored_profile.h"
#include "model/text.h"
#include "views/output/cut.h"
#include "views/output/run_contents.h"
#include "views/output/table_layout.h"
#include "views/output/workbook.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

namespace wideshot {
namespace {

struct Counts
{
    std::size_t hosts = 0;
    std::size_t processes = 0;
    std::size_t lanes = 0;
    std::uint64_t states = 0;
    std::uint64_t instants = 0;
    std::uint64_t messages = 0;
    std::size_t counters = 0;
    std::uint64_t samples = 0;
    std::optional<Time> duration;
};

void countProcesses(const Part &part, Counts &counts)
{
    const Trace &trace = *part.trace();
    absl::flat_hash_set<std::string_view> hosts;
    for (const Process &process : trace.processes) {
        if (!part.holdsProcess(process) || !isRealProcess(trace, process))
            continue;
        ++counts.processes;
        if (!process.host.empty())
            hosts.insert(process.host);
    }
    counts.hosts = hosts.size();
    counts.lanes = part.scope().lanes.size();
}

void countEventsOfPart(const Part &part, Counts &counts)
{
    const Trace &trace = *part.trace();
    const Scope &scope = part.scope();
    const auto isChosen = [names = part.names()](std::size_t name) { return !names || (*names)[name]; };
    for (const LaneId lane : scope.lanes) {
        for (const auto &[path, totals] : profileOfLane(trace, lane, scope.range))
            counts.states += isChosen(trace.paths[path].name) ? totals.whole.calls : 0;
        const Instants &instants = trace.lanes[lane].instants;
        instants.names.forEach(instants.times.lowerBound(scope.range.begin), instants.times.lowerBound(scope.range.end),
                               [&](std::size_t, std::int64_t name) { counts.instants += isChosen(name) ? 1 : 0; });
    }
    for (const Traffic &pair : traffic(trace, scope, part.names()))
        counts.messages += pair.count;
    for (const CounterId counter : part.counters()) {
        ++counts.counters;
        counts.samples += counterStatistics(trace.counters[counter], scope.range).samples;
    }
}

void countStoredSums(const Request &request, const Part &part, Counts &counts)
{
    const Trace &trace = *part.trace();
    counts.duration = storedRunTime(trace, part.scope().lanes);
    if (!trace.storedProfile)
        return;
    for (const Traffic &pair : traffic(trace, part.scope(), part.names()))
        counts.messages += pair.count;
    const Pattern names(request.part.pattern);
    std::vector<bool> isChosen;
    for (const CounterName &name : trace.storedProfile->counterNames)
        isChosen.push_back(names.matches(name.text));
    for (const LaneId lane : part.scope().lanes) {
        for (const StoredCounter &counter : trace.storedProfile->lanes[lane].counters) {
            counts.counters += isChosen[counter.name] ? 1 : 0;
            counts.samples += isChosen[counter.name] ? counter.samples : 0;
        }
    }
}

// The states of a cut end just after its last nanosecond.
Time endOfRun(const Trace &trace)
{
    const auto endsLater = [&](const Stack &stack) { return stack.times.back() > trace.duration; };
    return trace.duration + (isCutInTime(trace) && std::ranges::any_of(trace.stacks, endsLater) ? 1 : 0);
}

Counts countsOf(const Request &request, const Part &part)
{
    const Trace &trace = *part.trace();
    const TimeRange range = part.scope().range;
    Counts counts;
    if (!hasTimeline(trace)) {
        countStoredSums(request, part, counts);
    } else if (request.part.isWhole() && !isCutInTime(trace)) {
        counts = {.states = trace.stateCount,
                  .instants = trace.instantCount,
                  .messages = trace.messageCount,
                  .counters = trace.counters.size(),
                  .samples = trace.sampleCount};
    } else {
        countEventsOfPart(part, counts);
    }
    countProcesses(part, counts);
    if (hasTimeline(trace))
        counts.duration = std::min(range.end, endOfRun(trace)) - range.begin;
    return counts;
}

// The members of the JSON object that are not lists, as one row.
StoredTable figures(const Trace &trace, const Counts &counts)
{
    std::vector<TableColumn> columns;
    TableRow row;
    const auto add = [&](const char *key, const char *title, CellType type, Cell cell) {
        columns.push_back({.key = key, .title = title, .type = type});
        row.cells.push_back(std::move(cell));
    };
    const auto addCount = [&](const char *key, const char *title, std::uint64_t count, bool isKnown = true) {
        add(key, title, CellType::Count, isKnown ? Cell(static_cast<std::int64_t>(count)) : Cell());
    };
    add("format", "Format", CellType::Name, trace.format());
    addCount("hosts", "Hosts", counts.hosts, counts.hosts > 0);
    addCount("processes", "Processes", counts.processes);
    addCount("lanes", "Lanes", counts.lanes);
    addCount("states", "States", counts.states, hasTimeline(trace));
    addCount("instants", "Instants", counts.instants, hasTimeline(trace));
    addCount("messages", "Messages", counts.messages, hasMessages(trace));
    addCount("counters", "Counters", counts.counters, hasCounters(trace));
    addCount("counter_samples", "Counter samples", counts.samples, hasCounters(trace));
    add("duration_s", "Duration", CellType::Seconds, counts.duration ? Cell(*counts.duration) : Cell());
    return {std::move(columns), {std::move(row)}};
}

// The demo's files are gone once it is read.
StoredTable sourceTable(const Trace &trace, bool isDemo)
{
    std::vector<TableRow> rows;
    rows.reserve(trace.sources.size());
    for (const Source &source : trace.sources)
        rows.push_back({.cells = {isDemo ? Cell() : source.path, source.format}});
    return {{{"path", "Path"}, {"format", "Format"}}, std::move(rows)};
}

auto shiftedProcesses(const Trace &trace)
{
    return trace.processes | std::views::filter([](const Process &process) { return process.clockOffset != 0; });
}

StoredTable clockOffsetTable(const Trace &trace)
{
    std::vector<TableRow> rows;
    for (const Process &process : shiftedProcesses(trace))
        rows.push_back({.cells = {process.name, process.rank, process.clockOffset}});
    return {{{"process", "Process"}, {"rank", "Rank", "", CellType::Id}, {"offset_s", "Offset", "", CellType::Seconds}},
            std::move(rows)};
}

StoredTable metricTable(const Trace &trace)
{
    std::vector<TableRow> rows;
    for (const Metric &metric : metricsOf(trace))
        rows.push_back({.cells = {metric.name, metric.unit.empty() ? Cell() : metric.unit}});
    return {{{"name", "Name"}, {"unit", "Unit"}}, std::move(rows)};
}

std::string jsonMember(std::string_view key, const Table &list)
{
    std::string json = fmt::format("  \"{}\": [", key);
    const std::unique_ptr<TableLayout> layout = jsonLayout(list, "    ");
    std::uint64_t number = 0;
    list.forEachRow(0, list.rowCount(), [&](const TableRow &row) { layout->appendRow(json, row, number++); });
    return json + (number > 0 ? "\n  ]" : "]");
}

// Each of thousands of lanes can have a hundred facts, so only --lanes brings those.
std::span<const LaneId> factLanes(const Request &request, const Part &part)
{
    return request.part.ranks.empty() && part.scope().lanes.size() > 1 ? std::span<const LaneId>() : part.scope().lanes;
}

struct SummaryList
{
    std::string key;
    std::string title;
    std::shared_ptr<const Table> table;
};

std::vector<SummaryList> summaryLists(const Request &request, const Part &part)
{
    const Trace &trace = *part.trace();
    return {{"problems", "Problems", problemTable(trace)},
            {"clock_offsets", "Clock offsets", std::make_shared<StoredTable>(clockOffsetTable(trace))},
            {"sources", "Sources", std::make_shared<StoredTable>(sourceTable(trace, request.isDemo))},
            {"metrics", "Metrics", std::make_shared<StoredTable>(metricTable(trace))},
            {"facts", "Facts", factTable(part.trace(), factLanes(request, part))}};
}

std::string xlsxSummary(const Request &request, const Part &part, const Counts &counts)
{
    const StoredTable table = figures(*part.trace(), counts);
    const std::vector<SummaryList> lists = summaryLists(request, part);
    Workbook workbook{.sheets = {{"Summary", &table}}};
    for (const SummaryList &list : lists) {
        if (list.table->rowCount() > 0)
            workbook.sheets.push_back({list.title, list.table.get()});
    }
    std::string bytes;
    workbook.writeTo([&](std::string_view piece) { bytes += piece; });
    return bytes;
}

std::string jsonSummary(const Request &request, const Part &part, const Counts &counts)
{
    const Trace &trace = *part.trace();
    const StoredTable table = figures(trace, counts);
    const TableRow row = table.rows(0, 1).front();
    std::string json = "{\n";
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        json += fmt::format("  \"{}\": ", table.columns()[column].key);
        appendJsonValue(json, row.cells[column], table.columns()[column].type);
        json += ",\n";
    }
    std::vector<std::string> members;
    for (const SummaryList &list : summaryLists(request, part))
        members.push_back(jsonMember(list.key, *list.table));
    return json + fmt::format("{}\n}}\n", fmt::join(members, ",\n"));
}

std::string clocksText(const Trace &trace, Clocks clocks)
{
    if (clocks == Clocks::Raw)
        return "as recorded, not aligned";
    std::uint64_t shifted = 0;
    Time furthest = 0;
    for (const Process &process : shiftedProcesses(trace)) {
        ++shifted;
        furthest = std::max(furthest, std::abs(process.clockOffset));
    }
    if (shifted == 0)
        return "as recorded";
    return fmt::format("aligned: {} shifted by {}{}", formatCountOf(shifted, "process", "processes"),
                       shifted > 1 ? "up to " : "", formatDuration(furthest));
}

std::string problemsText(const Trace &trace)
{
    std::string text = trace.problems.empty() ? "" : "\nProblems\n";
    for (const Problem &problem : trace.problems)
        text += paragraphText("  ", problem.message) + "    " + printable(placesOf(problem)) + '\n';
    return text;
}

std::string factsText(const Request &request, const Part &part)
{
    constexpr std::uint64_t mostFacts = 12;
    const std::shared_ptr<const Table> facts = factTable(part.trace(), factLanes(request, part));
    // These come first, and have lines of their own above.
    const std::vector<Fact> &all = part.trace()->facts;
    const auto told = static_cast<std::uint64_t>(std::ranges::count(all, timeAxisFact, &Fact::name));
    if (facts->rowCount() <= told)
        return {};
    std::string text = '\n' + tableText(*slicedTable(facts, told, mostFacts), TableFormat::Text);
    if (facts->rowCount() > told + mostFacts)
        text +=
            fmt::format("{} of {}. --format json has them all.\n", mostFacts, formatCountOf(facts->rowCount(), "fact"));
    if (facts->rowCount() < part.trace()->facts.size() && request.part.ranks.empty())
        text += "--lanes adds the facts of single lanes.\n";
    return text;
}

std::string textSummary(const Request &request, const Part &part, const Counts &counts)
{
    const Trace &trace = *part.trace();
    const auto number = [](std::uint64_t count) { return formatCount(static_cast<std::int64_t>(count)); };
    const auto remark = [](bool applies, const std::string &words) { return applies ? words : ""; };
    std::string text = printable(request.title()) + remark(!request.part.isWhole(), " (a part of it)") + '\n';
    const auto addLine = [&](std::string_view label, const std::string &value) {
        text += fmt::format("  {:<11}{}\n", label, value);
    };
    addLine("Format",
            trace.format() + remark(trace.sources.size() > 1, ", " + formatCountOf(trace.sources.size(), "file")));
    addLine("Duration", (counts.duration ? formatDuration(*counts.duration) : "unknown") +
                            remark(!hasTimeline(trace), "; sums only, without a time axis") +
                            remark(part.scope().range != trace.range(), ", from " + formatRange(part.scope().range)));
    if (const auto execution = hasTimeline(trace) ? storedRunTime(trace, part.scope().lanes) : std::nullopt)
        addLine("Execution", formatDuration(*execution) + ", by the statistics");
    addLine("Processes",
            number(counts.processes) + remark(counts.hosts > 0, " on " + formatCountOf(counts.hosts, "host")));
    addLine("Lanes", number(counts.lanes));
    if (hasTimeline(trace)) {
        addLine("States", number(counts.states));
        addLine("Instants", number(counts.instants));
    }
    if (hasMessages(trace))
        addLine("Messages", number(counts.messages));
    if (trace.storedBreakdown)
        addLine("Intervals", number(trace.storedBreakdown->intervals().size()));
    if (trace.storedProfile || metricsOf(trace).size() > 1)
        addLine("Metrics",
                printable(fmt::to_string(fmt::join(metricsOf(trace) | std::views::transform(&Metric::name), ", "))));
    if (hasCounters(trace))
        addLine("Counters", number(counts.counters) +
                                remark(counts.counters > 0, " with " + formatCountOf(counts.samples, "sample")));
    if (trace.processes.size() > 1 && hasTimeline(trace))
        addLine("Clocks", clocksText(trace, request.clocks));
    for (const Fact &fact : trace.facts) {
        if (fact.name == timeAxisFact)
            text += paragraphText(fmt::format("  {:<11}", fact.name), printable(fact.value));
    }
    if (trace.problems.empty())
        addLine("Problems", "none");
    return text + (request.isWindow() ? "" : factsText(request, part)) + problemsText(trace);
}

} // namespace

std::string placesOf(const Problem &problem)
{
    const std::string times = problem.count == 1 ? "once" : formatCountOf(problem.count, "time");
    return problem.first.empty() ? times : times + (problem.count == 1 ? ": " : ", first: ") + problem.first;
}

std::string summary(const Request &request, const Part &part)
{
    const Counts counts = countsOf(request, part);
    if (request.table.format == TableFormat::Text)
        return textSummary(request, part, counts);
    if (request.table.format == TableFormat::Json)
        return jsonSummary(request, part, counts);
    if (request.table.format == TableFormat::Xlsx)
        return xlsxSummary(request, part, counts);
    return tableText(figures(*part.trace(), counts), request.table.format);
}

} // namespace wideshot
