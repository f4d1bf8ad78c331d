#include "app/commands/command.h"

#include "app/commands/options.h"
#include "app/commands/print_table.h"
#include "app/commands/run_input.h"
#include "app/commands/summary.h"
#include "model/analysis/derived_table.h"
#include "views/output/output_file.h"
#include "views/output/run_contents.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

// `info`, and what stands in for the window where there is no display.
namespace wideshot {
namespace {

constexpr std::uint64_t summaryRows = 10;

// The run, as the user could type it again.
std::string runArguments(const Request &request)
{
    if (request.isDemo)
        return "--demo";
    const std::string path = request.paths.front();
    const bool isPlain = std::ranges::all_of(path, [](char each) {
        return absl::ascii_isalnum(each) || std::string_view("/._-+").find(each) != std::string::npos;
    });
    return request.paths.size() == 1 && isPlain ? path : "PATH...";
}

std::string topOf(const Command &command, const Request &request, const Part &part)
{
    if (!command.applies(*part.trace()))
        return {};
    const Rows rows = command.rows(request, part);
    if (!rows.text.empty())
        return '\n' + rows.text;
    return rows.table->rowCount() == 0 ? ""
                                       : '\n' + tableText(*slicedTable(rows.table, 0, summaryRows), TableFormat::Text);
}

std::string insteadOfWindow(const Request &request, const Part &part)
{
    const Trace &trace = *part.trace();
    const Command table = trace.storedBreakdown ? breakdownCommand() : profileCommand();
    return fmt::format(
        "{0}{1}{2}\nFor a picture:  wideshot render {3} {4}\nFor all rows:   wideshot {5} {3} --limit all\n",
        summary(request, part), topOf(table, request, part), topOf(diagnoseCommand(), request, part),
        runArguments(request), hasTimeline(trace) ? "-o timeline.png" : "--view breakdown -o breakdown.png",
        table.name);
}

template <std::string (*TextOf)(const Request &, const Part &)>
int printSummary(const Request &request)
{
    const Part part(loadRun(request), request.part);
    OutputFile output(request.output);
    refuseBinaryOnTerminal(request, output);
    output.write(TextOf(request, part));
    const bool wereProblemsShown = output.isTerminal();
    output.commit();
    if (!wereProblemsShown)
        tellProblems(*part.trace());
    return EXIT_SUCCESS;
}

} // namespace

Command windowCommand()
{
    return {.summary = "Wideshot shows where a parallel program's time went",
            .examples = R"(
  wideshot --demo                          explore a small MPI run
  wideshot traces.otf2                     open a run in the window
  wideshot ranks/ --from 2s --to 2.5s      open a folder of traces, zoomed in
  wideshot diagnose traces.otf2            see why it was slow
  wideshot render ranks/ -o timeline.png   draw the timeline, with no display
  wideshot profile --help                  see the options of a command
)",
            .run = printSummary<insteadOfWindow>};
}

Command infoCommand()
{
    return {.name = "info",
            .summary = "Summarise a run: its size, its duration and its problems",
            .examples = R"(
  wideshot info traces.otf2
  wideshot info ranks/ --format json
  wideshot info traces.otf2 --from 1s --to 2s --lanes 0-3
  ssh cluster cat trace.json.gz | wideshot info -
)",
            .addOptions = [](Options &options, Request &request) { options.addTableFormat(request); },
            .run = printSummary<summary>};
}

} // namespace wideshot
