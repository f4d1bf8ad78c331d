#include "app/commands/run_program.h"

#include "app/commands/attach_command.h"
#include "app/commands/command.h"
#include "app/commands/command_line.h"
#include "app/commands/compare_command.h"
#include "app/commands/print_table.h"
#include "app/commands/report_command.h"
#include "app/commands/run_input.h"
#include "app/commands/saved_view/view_file.h"
#include "app/commands/saved_view/view_input.h"
#include "app/commands/terminal.h"
#include "loaders/several_runs.h"
#include "model/analysis/counter_derivation.h"
#include "model/holding_file.h"
#include "model/memory/budget.h"
#include "model/memory/governor.h"
#include "model/memory/spill_file.h"
#include "views/output/output_file.h"

#include <fmt/format.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <system_error>

namespace wideshot {
namespace {

constexpr int usageStatus = 2;

int statusOf(absl::FunctionRef<int()> work)
{
    try {
        return work();
    } catch (const UsageError &error) {
        tell(error.what());
        return usageStatus;
    } catch (const SeveralRuns &several) {
        tellRuns(several);
    } catch (const SpillError &error) {
        tell(error.what());
    } catch (const std::bad_alloc &) {
        tell("there is not enough memory. Open fewer files at once, or use a larger machine.");
    } catch (const std::exception &error) {
        tell(error.what());
    }
    return EXIT_FAILURE;
}

void checkApplies(const Request &request, const Trace &trace)
{
    const auto applies = [&](const Command &command) { return !command.applies || command.applies(trace); };
    if (applies(*request.command))
        return;
    std::vector<std::string_view> others;
    for (const Command &command : commands().subspan(1) | std::views::filter(applies))
        others.push_back(command.name);
    const std::string message = fmt::format("{} These commands work on it: {}.",
                                            lackOf(request, trace, request.command->subject), fmt::join(others, ", "));
    if (!request.command->printsUnknown)
        throw std::runtime_error(message);
    tell(message);
}

[[noreturn]] void runCommand(const Request &request, const Drawing *drawing)
{
    if (request.compare.isPicture)
        std::_Exit(runCompare(request, drawing->renderComparison));
    const std::shared_ptr<const Trace> reported = request.report.isWanted ? loadReportedRun(request) : nullptr;
    if (request.report.isWanted && !reported)
        std::_Exit(runCompare(request, drawing->reportComparison));
    if (request.command->run)
        std::_Exit(request.command->run(request));
    const PictureView view = request.picture.view;
    const bool showsCounters = request.report.isWanted ||
                               (request.isRender() ? view == PictureView::Counters || view == PictureView::Timeline
                                                   : request.command->name == "counters") ||
                               (request.isRender() && request.part.view && request.part.view->place.graphs);
    const std::shared_ptr<const Trace> run = reported ? reported : loadRun(request);
    const Part part(showsCounters ? withDerivedCounters(run) : run, request.part);
    checkApplies(request, *part.trace());
    if (request.isRender())
        drawing->render(request, part);
    else if (request.report.isWanted)
        drawing->report(request, part);
    else
        printRows(request, request.command->rows(request, part));
    tellProblems(*part.trace());
    std::_Exit(EXIT_SUCCESS);
}

int runInTerminal(const Request &request, const Drawing *drawing = nullptr)
{
    handleSignals();
    return tbb::task_arena(request.threads.value_or(int{tbb::task_arena::automatic})).execute([&] {
        return passingOverDamagedCache([&]() -> int { runCommand(request, drawing); });
    });
}

int runWithoutDisplay(const Request &request, const std::string &reason)
{
    const std::string cause = fmt::format("there is no display for the window ({})", reason);
    if (request.isAttach())
        throw std::runtime_error(cause + ". " + adviceInsteadOfAttaching(request));
    if (request.paths.empty() && !request.isDemo)
        throw UsageError(cause + ". Give a PATH or --demo for a summary, or see 'wideshot --help'.");
    tell(cause + ", so here is a summary.");
    return runInTerminal(request);
}

// Replaces this process with a program that lies beside it.
[[noreturn]] void handOver(const char *name, char **argv, std::string_view purpose)
{
    const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
    ::execv(program.c_str(), argv);
    throw std::system_error(errno, std::generic_category(),
                            fmt::format("{} need {}, which cannot be run", purpose, program.string()));
}

void handOverIfRecording(int argc, char **argv)
{
    std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
    if (words.size() > 1 && words[0] == "help" && words[1] == recordCommand().name)
        words = {words[1], "--help"};
    if (words.empty() || words[0] != recordCommand().name)
        return;
    words[0] = "wideshot-collect";
    std::vector<char *> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string &word) { return word.data(); });
    handOver(arguments[0], arguments.data(), "recordings");
}

int run(int argc, char **argv, const Drawing *drawing)
{
    handOverIfRecording(argc, argv);
    const std::variant<Request, std::string> parsed = parseCommandLine({argv + std::min(argc, 1), argv + argc});
    if (const auto *answer = std::get_if<std::string>(&parsed)) {
        OutputFile("-").write(*answer);
        return EXIT_SUCCESS;
    }
    Request request = std::get<Request>(parsed);
    if (drawing == nullptr && request.needsQt())
        handOver("wideshot-qt", argv, "windows and pictures");
    if (request.memory)
        setMemoryBudget(*request.memory);
    exitOnMappingFaults([](std::string_view fault) {
        OutputFile::removeDraft();
        tell(fault);
    });
    std::optional<tbb::global_control> threads;
    if (request.threads)
        threads.emplace(tbb::global_control::max_allowed_parallelism, *request.threads);
    if (request.isAttach())
        findAttachedRecording(request);
    if (request.report.isWanted && !request.report.isOfOneRun && request.paths.size() == 2 &&
        std::ranges::any_of(request.paths, isViewFile))
        request.report.isComparison = true;
    if (!request.report.isComparison) // `compare` too takes each path by itself
        takeSavedView(request);

    // A mistyped path is better answered where it was typed than in a window.
    const auto isMissing = [](const std::filesystem::path &path) {
        std::error_code unreachable;
        return path != "-" && !std::filesystem::exists(holdingFile(path), unreachable);
    };
    if (!(request.isWindow() || request.isAttach()) || std::ranges::any_of(request.paths, isMissing))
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
