#include "app/commands/command.h"

#include "app/commands/options.h"
#include "app/commands/run_export.h"
#include "app/commands/run_input.h"
#include "app/commands/terminal.h"

#include <fmt/format.h>

namespace wideshot {
namespace {

RunFormat convertedFormatOf(const Request &request)
{
    if (const std::optional<RunFormat> format = runFormatOf(request.output))
        return *format;
    throw UsageError(fmt::format("-o '{}': end the name in .wshot, or for Chrome JSON in .json or .json.gz.",
                                 request.output.native()));
}

void addConvertOptions(Options &options, Request &request)
{
    options.addOutput(request, "A .wshot, .json or .json.gz file, which appears whole or not at all");
    options.addCheck([&options, &request] {
        if (!options.isGiven("--output"))
            throw UsageError("convert needs a file to write, such as -o run.wshot");
        if (options.isGiven("--name"))
            throw UsageError("convert cuts by --from, --to, --steps and --lanes, and not by --name.");
        convertedFormatOf(request);
    });
}

// Beside other traces a .wshot file is passed over, but JSON is not.
void warnOfJoining(const Request &request)
{
    std::error_code missing;
    const std::filesystem::path folder = std::filesystem::absolute(request.output, missing).parent_path();
    for (const std::filesystem::path &input : request.paths) {
        if (convertedFormatOf(request) != RunFormat::Wshot && std::filesystem::equivalent(folder, input, missing)) {
            tell(fmt::format("note: {} will open as a part of the folder {}, and count twice. Move it elsewhere.",
                             request.output.native(), input.native()));
        }
    }
}

int convertRun(const Request &request)
{
    Request asRead = request;
    asRead.rules = {};
    const std::shared_ptr<const Trace> trace = loadRun(asRead);
    const Part part(trace, request.part);
    tellProblems(*trace);
    std::vector<std::string> losses;
    {
        Progress progress;
        const ProgressLine line(progress, "Writing");
        losses =
            exportRun(*trace, part.scope(), part.counters(), convertedFormatOf(request), request.output, {}, progress);
    }
    if (!request.rules.isEmpty())
        losses.emplace_back(rulesNotWritten);
    for (const std::string &loss : losses)
        tell("note: " + loss);
    warnOfJoining(request);
    return 0;
}

} // namespace

Command convertCommand()
{
    return {.name = "convert",
            .summary = "Write the run, or a part of it, as .wshot or Chrome JSON",
            .examples = R"(
  wideshot convert traces.otf2 -o run.wshot
  wideshot convert run.wsrec --from 2s --to 4s --lanes 0-3 -o cut.wshot
  wideshot convert run.wshot --from 2s --to 4s -o for-perfetto.json.gz
)",
            .arguments = "PATH... -o FILE",
            .addOptions = addConvertOptions,
            .run = convertRun};
}

} // namespace wideshot
