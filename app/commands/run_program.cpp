#include "app/commands/run_program.h"

#include "app/commands/command_line.h"
#include "app/commands/print_table.h"
#include "app/commands/summary.h"
#include "app/commands/terminal.h"
#include "loaders/detection.h"
#include "loaders/open_run.h"
#include "model/text.h"
#include "resources/demo_run.h"
#include "views/output/output_file.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <system_error>

namespace wideshot {
namespace {

constexpr int usageStatus = 2;
constexpr std::size_t maxProblemsTold = 3;

int statusOf(absl::FunctionRef<int()> work)
{
    try {
        return work();
    } catch (const UsageError &error) {
        tell(error.what());
        return usageStatus;
    } catch (const std::bad_alloc &) {
        tell("there is not enough memory. Open fewer files at once, or use a larger machine.");
    } catch (const std::exception &error) {
        tell(error.what());
    }
    return EXIT_FAILURE;
}

std::shared_ptr<const Trace> load(const Request &request)
{
    if (request.isDemo) {
        const HeldSignals untilFolderIsRemoved;
        return openRun(DemoRun().path(), request.clocks);
    }
    Progress progress;
    const ProgressLine line(progress);
    return openRun(request.paths, request.clocks, progress, {});
}

void tellProblems(const Trace &trace)
{
    for (const Problem &problem : trace.problems | std::views::take(maxProblemsTold))
        tell(fmt::format("problem: {} ({})", problem.message, placesOf(problem)));
    if (trace.problems.size() > maxProblemsTold) {
        tell(fmt::format("and {} of problem, which 'wideshot info' lists.",
                         formatCountOf(trace.problems.size() - maxProblemsTold, "more kind")));
    }
}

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

std::string insteadOfWindow(const Request &request, const Part &part)
{
    const std::string profile = topOfProfile(part);
    return fmt::format("{0}{1}{2}\nFor a picture:  wideshot render {3} -o timeline.png\n"
                       "For all rows:   wideshot profile {3} --limit all\n",
                       summary(request, part), profile.empty() ? "" : "\n", profile, runArguments(request));
}

// So that a mistake in -o does not cost the time that loading takes.
void checkOutput(const Request &request)
{
    std::vector<std::filesystem::path> inputs = request.paths;
    std::ranges::replace(inputs, std::filesystem::path("-"), "/dev/stdin");
    refuseToReplace(request.output, inputs);
    // The reader of a FIFO would take a trial for the whole output.
    if (std::error_code missing; !std::filesystem::is_fifo(request.output, missing)) [[maybe_unused]]
        const OutputFile trial(request.output);
}

// A damaged trace in a folder is not among the run's sources, but may well be the only copy.
void refuseToReplaceUnusable(const Request &request)
{
    std::error_code missing;
    const auto canBeReadAgain = [&](const std::filesystem::path &path) {
        return path != "-" && !std::filesystem::is_other(path, missing);
    };
    if (request.isDemo || !std::filesystem::is_regular_file(request.output, missing) ||
        !std::ranges::all_of(request.paths, canBeReadAgain))
        return;
    for (const Unusable &file : detect(request.paths, {}).unusable)
        refuseToReplace(request.output, std::array{std::filesystem::path(file.name)});
}

void writeResult(const Request &request, const Part &part)
{
    OutputFile output(request.output);
    const bool isSummary = request.command == Command::Info || request.command == Command::Window;
    if (isSummary)
        output.write(request.command == Command::Info ? summary(request, part) : insteadOfWindow(request, part));
    else
        printTable(request, part, output);
    const bool wereProblemsShown = isSummary && output.isTerminal();
    output.commit();
    if (!wereProblemsShown)
        tellProblems(*part.trace());
}

[[noreturn]] void runCommand(const Request &request, const Drawing *drawing)
{
    checkOutput(request);
    const Part part(load(request), request.part);
    refuseToReplace(request.output, *part.trace());
    if (!part.trace()->problems.empty())
        refuseToReplaceUnusable(request);
    if (request.command == Command::Render) {
        drawing->render(request, part);
        tellProblems(*part.trace());
    } else {
        writeResult(request, part);
    }
    std::_Exit(EXIT_SUCCESS);
}

int runInTerminal(const Request &request, const Drawing *drawing = nullptr)
{
    handleSignals();
    return tbb::task_arena(request.threads.value_or(tbb::task_arena::automatic)).execute([&]() -> int {
        runCommand(request, drawing);
    });
}

int runWithoutDisplay(const Request &request, const std::string &reason)
{
    const std::string cause = fmt::format("there is no display for the window ({})", reason);
    if (request.paths.empty() && !request.isDemo)
        throw UsageError(cause + ". Give a PATH or --demo for a summary, or see 'wideshot --help'.");
    tell(cause + ", so here is a summary.");
    return runInTerminal(request);
}

[[noreturn]] void handOverToQtProgram(char **argv)
{
    const std::filesystem::path program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("wideshot-qt");
    ::execv(program.c_str(), argv);
    throw std::system_error(errno, std::generic_category(),
                            fmt::format("windows and pictures need {}, which cannot be run", program.string()));
}

int run(int argc, char **argv, const Drawing *drawing)
{
    const std::variant<Request, std::string> parsed = parseCommandLine({argv + std::min(argc, 1), argv + argc});
    if (const auto *answer = std::get_if<std::string>(&parsed)) {
        OutputFile("-").write(*answer);
        return EXIT_SUCCESS;
    }
    const auto &request = std::get<Request>(parsed);
    if (drawing == nullptr && (request.command == Command::Window || request.command == Command::Render))
        handOverToQtProgram(argv);
    std::optional<tbb::global_control> threads;
    if (request.threads)
        threads.emplace(tbb::global_control::max_allowed_parallelism, *request.threads);
    // A mistyped path is better answered where it was typed than in a window.
    const auto isMissing = [](const std::filesystem::path &path) {
        std::error_code unreachable;
        return path != "-" && !std::filesystem::exists(path, unreachable);
    };
    if (request.command != Command::Window || std::ranges::any_of(request.paths, isMissing))
        return runInTerminal(request, drawing);
    return drawing->openWindow(request, argv[0], [&](const std::string &reason) {
        return statusOf([&] { return runWithoutDisplay(request, reason); });
    });
}

} // namespace

int runProgram(int argc, char **argv, const Drawing *drawing)
{
    return statusOf([&] { return run(argc, argv, drawing); });
}

} // namespace wideshot
