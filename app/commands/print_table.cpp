#include "app/commands/print_table.h"

#include "app/commands/terminal.h"
#include "model/analysis/counter_table.h"
#include "model/analysis/derived_table.h"
#include "model/analysis/event_table.h"
#include "model/analysis/message_table.h"
#include "model/progress.h"
#include "model/text.h"
#include "views/output/output_file.h"

#include <fmt/core.h>

namespace wideshot {
namespace {

constexpr std::uint64_t defaultTextRows = 30;
constexpr std::uint64_t summaryRows = 10;

std::shared_ptr<const Table> tableOf(const Request &request, const Part &part)
{
    const std::shared_ptr<const Trace> &trace = part.trace();
    const Scope &scope = part.scope();
    switch (request.command) {
    case Command::Events:
        return eventTable(trace, std::make_shared<EventIndex>(*trace, part.eventFilter()), scope.range);
    case Command::Counters:
        return request.table.listsSamples ? sampleTable(trace, part.counters(), scope.range)
                                          : counterTable(trace, part.counters(), scope.range);
    case Command::Messages:
        return messageTable(trace, scope, part.names());
    default:
        return profileTable(trace, scope, request.table.by, part.names());
    }
}

std::string_view rowsNoun(const Request &request)
{
    switch (request.command) {
    case Command::Events:
        return "events";
    case Command::Counters:
        return request.table.listsSamples ? "counter samples" : "counters";
    case Command::Messages:
        return "messages";
    default:
        return "states";
    }
}

// The first rows of a tree may all lie in one branch, so its top is its costliest paths.
bool showsTopOfTree(const TableRequest &request)
{
    return request.by == ProfileBy::Path && request.format == TableFormat::Text && !request.limit && request.skip == 0;
}

std::shared_ptr<const Table> shownRows(const std::shared_ptr<const Table> &table, const TableRequest &request)
{
    if (showsTopOfTree(request)) {
        const auto inclusive = std::ranges::find(table->columns(), "inclusive_s", &TableColumn::key);
        return largestRows(table, inclusive - table->columns().begin(), defaultTextRows);
    }
    const std::uint64_t usual = request.format == TableFormat::Text ? defaultTextRows : table->rowCount();
    return slicedTable(table, request.skip, request.limit.value_or(usual));
}

// What text says about the rows that it leaves out.
std::string closingLine(const Request &request, std::uint64_t shown, std::uint64_t all)
{
    const TableRequest &table = request.table;
    if (all == 0)
        return fmt::format("No {} in {} run.\n", rowsNoun(request),
                           request.part.isWhole() ? "the" : "this part of the");
    const std::string ofAll = "of " + formatCountOf(all, "row");
    if (shown == 0)
        return fmt::format("None {} is left after --skip and --limit.\n", ofAll);
    if (shown == all)
        return {};
    const std::string count = formatCount(static_cast<std::int64_t>(shown));
    if (showsTopOfTree(table))
        return fmt::format("\nThe costliest {} {}. See them all with --limit all.\n", count, ofAll);
    const std::uint64_t next = table.skip + shown;
    return fmt::format("\n{} {}. See {}them all with --limit all.\n", count, ofAll,
                       next < all ? fmt::format("the next with --skip {}, or ", next) : "");
}

// CSV and JSON keep names exact, but a terminal would obey their control characters.
std::string harmless(std::string_view text)
{
    std::string shown;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\n\t"), text.size());
        shown.append(printable(text.substr(0, end))).append(text.substr(end, 1));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return shown;
}

} // namespace

void printTable(const Request &request, const Part &part, OutputFile &output)
{
    const std::shared_ptr<const Table> all = tableOf(request, part);
    const std::shared_ptr<const Table> shown = shownRows(all, request.table);
    const bool isText = request.table.format == TableFormat::Text;
    if (!isText || shown->rowCount() > 0) {
        Progress progress;
        std::optional<ProgressLine> line;
        if (output.isDraft())
            line.emplace(progress, "Writing");
        const bool isTerminal = output.isTerminal();
        const auto write = [&](std::string_view text) {
            isTerminal ? output.write(harmless(text)) : output.write(text);
        };
        writeTable(*shown, request.table.format, write, {}, &progress);
    }
    if (isText)
        output.write(closingLine(request, shown->rowCount(), all->rowCount()));
}

std::string topOfProfile(const Part &part)
{
    const auto profile = profileTable(part.trace(), part.scope(), ProfileBy::Name, part.names());
    return profile->rowCount() == 0 ? "" : tableText(*slicedTable(profile, 0, summaryRows), TableFormat::Text);
}

} // namespace wideshot
