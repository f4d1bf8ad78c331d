#include "app/commands/report_command.h"

#include "app/commands/command.h"
#include "app/commands/compare_command.h"
#include "app/commands/options.h"
#include "app/commands/run_input.h"
#include "app/commands/terminal.h"
#include "loaders/several_runs.h"
#include "loaders/two_runs.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

namespace wideshot {
namespace {

void checkReport(const Options &options, const Request &request)
{
    if (!options.isGiven("--output"))
        throw UsageError("report needs a file to write, such as -o report.html");
    if (request.output.has_extension() && !isNameOfReport(request.output))
        throw UsageError(
            fmt::format("-o '{}': expected a name that ends in .html. For a PDF, print that from a browser.",
                        request.output.native()));
    if (request.report.isComparison && request.report.isOfOneRun)
        throw UsageError("give either --compare or --one-run, not both.");
    if (request.report.isComparison && request.paths.size() != 2)
        throw UsageError("--compare needs two runs, each one file or folder. For more, see 'wideshot compare --help'.");
}

void addReportOptions(Options &options, Request &request)
{
    request.report.isWanted = true;
    options.addOutput(request, "The file to write, which appears whole or not at all");
    options.addMetric(request);
    options.addFlag("--compare", "Two paths are runs A and B, whatever they look like", request.report.isComparison);
    options.addFlag("--one-run", "Two paths are one run, whatever they look like", request.report.isOfOneRun);
    options.addCheck([&options, &request] { checkReport(options, request); });
}

// Names such as run1.json and run2.json look like those of ranks, and only the contents can tell.
std::shared_ptr<const Trace> loadUnlessTwoRuns(const Request &request)
{
    if (areTwoRuns(request.paths[0], request.paths[1]))
        return nullptr;
    // A pipe cannot be read again.
    const bool areFiles = std::ranges::all_of(request.paths, [](const std::filesystem::path &path) {
        std::error_code unreachable;
        return std::filesystem::is_regular_file(path, unreachable);
    });
    try {
        const std::shared_ptr<const Trace> run = loadRun(request);
        return areFiles && repeatsRank(*run) ? nullptr : run;
    } catch (const SeveralRuns &) {
        if (!areFiles)
            throw;
        return nullptr;
    }
}

} // namespace

bool isNameOfReport(const std::filesystem::path &file)
{
    const std::string suffix = absl::AsciiStrToLower(file.extension().native());
    return suffix == ".html" || suffix == ".htm";
}

std::shared_ptr<const Trace> loadReportedRun(const Request &request)
{
    std::shared_ptr<const Trace> run;
    if (!request.report.isComparison) {
        if (request.report.isOfOneRun || request.paths.size() != 2)
            return loadRun(request);
        run = loadUnlessTwoRuns(request);
        tell(run ? "the paths are read as one run. If they are two, add --compare."
                 : "the paths are compared as two runs. If they are one, add --one-run.");
    }
    if (!run)
        checkComparedPaths(request);
    return run;
}

Command reportCommand()
{
    return {.name = "report",
            .summary = "Write the findings, pictures and tables as one HTML file",
            .examples = R"(
  wideshot report traces.otf2 -o report.html
  wideshot report ranks/ --steps 3-5 --lanes 0-7 -o steps.html
  wideshot report before/ after/ -o change.html
  wideshot report rank0.json rank1.json --compare -o change.html
)",
            .arguments = "PATH... -o FILE.html",
            .addOptions = addReportOptions};
}

} // namespace wideshot
