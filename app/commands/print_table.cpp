#include "app/commands/print_table.h"

#include "app/commands/terminal.h"
#include "model/analysis/derived_table.h"
#include "model/progress.h"
#include "model/text.h"
#include "views/output/output_file.h"
#include "views/output/workbook.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

namespace wideshot {
namespace {

constexpr std::uint64_t defaultTextRows = 30;

// The first rows of a tree may all lie in one branch, so its top is its costliest paths.
bool showsTopOfTree(const TableRequest &request, const Rows &rows)
{
    return !rows.treeWeight.empty() && request.format == TableFormat::Text && !request.limit && request.skip == 0;
}

std::shared_ptr<const Table> shownRows(const TableRequest &request, const Rows &rows)
{
    const std::shared_ptr<const Table> &table = rows.table;
    const auto weight = std::ranges::find(table->columns(), rows.treeWeight, &TableColumn::key);
    if (showsTopOfTree(request, rows) && weight != table->columns().end())
        return largestRows(table, weight - table->columns().begin(), defaultTextRows);
    const std::uint64_t usual = request.format == TableFormat::Text ? defaultTextRows : table->rowCount();
    return slicedTable(table, request.skip, request.limit.value_or(usual));
}

// What text says about the rows that it leaves out.
std::string closingLine(const Request &request, const Rows &rows, std::uint64_t shown)
{
    const std::uint64_t all = rows.table->rowCount();
    const TableRequest &table = request.table;
    if (all == 0)
        return fmt::format("No {} in {} run.\n{}", rows.noun, request.part.isWhole() ? "the" : "this part of the",
                           notesText(rows.table->notes()));
    const std::string ofAll = "of " + formatCountOf(all, "row");
    if (shown == 0)
        return fmt::format("None {} is left after --skip and --limit.\n", ofAll);
    if (shown == all)
        return {};
    const std::string count = formatCount(static_cast<std::int64_t>(shown));
    if (showsTopOfTree(table, rows))
        return fmt::format("\nThe costliest {} {}. See them all with --limit all.\n", count, ofAll);
    const std::uint64_t next = table.skip + shown;
    return fmt::format("\n{} {}. See {}them all with --limit all.\n", count, ofAll,
                       next < all ? fmt::format("the next with --skip {}, or ", next) : "");
}

// The heading says what the rows are of, so it goes with the notes.
Workbook workbookOf(const Request &request, const Rows &rows, const Table &shown)
{
    return {.sheets = {{std::string(request.command->name), &shown}},
            .notes = absl::StrSplit(rows.heading, '\n', absl::SkipEmpty())};
}

void writeRows(const Request &request, const Rows &rows, OutputFile &output)
{
    const std::shared_ptr<const Table> shown = shownRows(request.table, rows);
    const bool isText = request.table.format == TableFormat::Text;
    const auto print = [&](std::string_view text) { output.write(output.isDraft() ? text : unprinted(text)); };
    if (isText)
        print(rows.heading);
    if (!isText || shown->rowCount() > 0) {
        Progress progress;
        std::optional<ProgressLine> line;
        if (output.isDraft())
            line.emplace(progress, "Writing");
        if (request.table.format == TableFormat::Xlsx)
            workbookOf(request, rows, *shown).writeTo(print, {}, &progress);
        else
            writeTable(*shown, request.table.format, print, {}, &progress);
    }
    if (isText)
        print(closingLine(request, rows, shown->rowCount()));
}

} // namespace

void refuseBinaryOnTerminal(const Request &request, const OutputFile &output)
{
    if (request.table.format == TableFormat::Xlsx && output.isTerminal())
        throw UsageError("XLSX is not text, so a terminal cannot show it. Write a file, as with -o table.xlsx");
}

void printRows(const Request &request, const Rows &rows)
{
    const TableRequest &table = request.table;
    OutputFile output(request.output);
    refuseBinaryOnTerminal(request, output);
    if (table.format == TableFormat::Text && !rows.text.empty() && !table.limit && table.skip == 0)
        output.write(rows.text);
    else
        writeRows(request, rows, output);
    output.commit();
    if (table.format == TableFormat::Text)
        return;
    for (const std::string &note : rows.table->notes())
        tell("note: " + note);
}

} // namespace wideshot
