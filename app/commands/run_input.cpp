#include "app/commands/run_input.h"

#include "app/commands/rule_options.h"
#include "app/commands/summary.h"
#include "app/commands/terminal.h"
#include "app/commands/user_cache.h"
#include "loaders/detection.h"
#include "loaders/open_run.h"
#include "loaders/several_runs.h"
#include "loaders/wshot/rewrite_check.h"
#include "model/analysis/breakdown/breakdown.h"
#include "model/damaged_file.h"
#include "model/metric.h"
#include "model/text.h"
#include "resources/demo_run.h"
#include "views/output/output_file.h"
#include "views/output/run_contents.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace wideshot {
namespace {

constexpr std::size_t maxProblemsTold = 3;

// In the order in which the command asks for them. One without a trace had a damaged entry in the cache.
struct CommandRuns
{
    std::vector<OpenedRun> runs;
    std::size_t asked = 0;
};

CommandRuns &commandRuns()
{
    static CommandRuns &runs = *new CommandRuns;
    return runs;
}

// A command may run for long, or wait for a pager.
void exitOnRewrite(const Trace &trace)
{
    std::optional<RewriteCheck> found = RewriteCheck::of(trace.wshotPath);
    if (!found)
        return;
    std::thread([check = std::move(*found)] {
        while (!check.isRewritten())
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        OutputFile::removeDraft();
        tell(check.damage().what());
        std::_Exit(EXIT_FAILURE);
    }).detach();
}

OpenedRun openInput(const Request &request, EntryUse use)
{
    if (request.isDemo) {
        const HeldSignals untilFolderIsRemoved;
        return {openRun(DemoRun().path(), {request.clocks, request.shifts})};
    }
    Progress progress;
    const ProgressLine line(progress);
    OpenedRun run =
        openThroughCache(request.paths, {request.clocks, request.shifts}, userCache(request), use, progress, {});
    exitOnRewrite(*run.trace);
    return run;
}

std::shared_ptr<const Trace> readInput(const Request &request, EntryUse use)
{
    auto &[runs, asked] = commandRuns();
    if (asked == runs.size())
        runs.push_back(openInput(request, use));
    OpenedRun &run = runs[asked++];
    if (!run.trace)
        run = openInput(request, EntryUse::Replace);
    if (const std::shared_ptr<CacheWriter> writer = std::move(run.writer))
        writeInBackground(*writer);
    return run.trace;
}

// So that a mistake in -o does not cost the time that loading takes. Gives whether the command could start over once
// it has begun to write: a draft is dropped, and printed rows are passed over.
bool checkOutput(const Request &request)
{
    std::vector<std::filesystem::path> inputs = request.paths;
    std::ranges::replace(inputs, std::filesystem::path("-"), "/dev/stdin");
    refuseToReplace(request.output, inputs);
    // The reader of a FIFO would take a trial for the whole output.
    if (std::error_code missing; std::filesystem::is_fifo(request.output, missing))
        return false;
    return OutputFile(request.output).isDraft() || request.output == "-";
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

std::string shellWord(const std::filesystem::path &path)
{
    const std::string word = printable(path.native());
    const bool isPlain = word.find_first_of(" !\"#$&'()*;<>?[\\]^`{|}~") == std::string::npos;
    return isPlain ? word : '\'' + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + '\'';
}

} // namespace

std::shared_ptr<const Trace> loadRun(const Request &request)
{
    const bool canStartOver = checkOutput(request);
    std::shared_ptr<const Trace> trace = readInput(request, canStartOver ? EntryUse::Map : EntryUse::Verify);
    refuseToReplace(request.output, *trace);
    if (!trace->problems.empty())
        refuseToReplaceUnusable(request);
    return withUserRules(request, trace);
}

int passingOverDamagedCache(absl::FunctionRef<int()> command)
{
    for (auto &[runs, asked] = commandRuns();; asked = 0) {
        try {
            return command();
        } catch (const DamagedFile &damage) {
            const auto run = std::ranges::find(runs, damage.file(), &OpenedRun::cacheEntry);
            if (run == runs.end())
                throw;
            *run = {};
            rewindOutput();
        }
    }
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

void tellRuns(const SeveralRuns &several)
{
    tell(several.finding() + ". Open one of them:");
    for (const RunChoice &run : several.runs())
        fmt::print(stderr, "  {}  # {}\n", fmt::join(run.paths | std::views::transform(shellWord), " "), run.format);
}

std::string lackOf(const Request &request, const Trace &trace, std::string_view subject)
{
    if (hasTimeline(trace) && trace.storedBreakdown)
        return fmt::format("{} holds sums, and times only for its stamped operations, and has no {}.", request.title(),
                           subject);
    if (hasTimeline(trace))
        return fmt::format("{} has no {}.", request.title(), subject);
    return fmt::format("{} holds only sums, without a time axis, and has no {}.", request.title(), subject);
}

MetricId chosenMetric(const Request &request, const Trace &trace)
{
    if (!request.metric)
        return 0;
    if (const std::optional<MetricId> metric = findMetric(trace, *request.metric))
        return *metric;
    const std::span<const Metric> metrics = metricsOf(trace);
    throw UsageError(fmt::format("--metric '{}': the run's {} {}. For other measurements, see 'wideshot counters'.",
                                 *request.metric, metrics.size() == 1 ? "only metric is" : "metrics are",
                                 fmt::join(metrics | std::views::transform(&Metric::name), ", ")));
}

std::optional<IntervalId> chosenInterval(const Request &request, const Breakdown &breakdown)
{
    if (!request.interval)
        return std::nullopt;
    const std::vector<Interval> &intervals = breakdown.intervals();
    if (IntervalId row = 0; absl::SimpleAtoi(*request.interval, &row) && row < intervals.size())
        return row;
    if (const std::optional<IntervalId> named = intervalNamed(breakdown, *request.interval))
        return named;
    throw UsageError(fmt::format("--interval '{}': expected the name of one of the {} that 'wideshot breakdown' "
                                 "lists, or its row, from 0.",
                                 *request.interval, formatCountOf(intervals.size(), "interval")));
}

void refuseRangeOfStoredBreakdown(const Request &request, const Trace &trace)
{
    if (trace.storedBreakdown && (request.part.from || request.part.to)) {
        throw UsageError(fmt::format("the statistics in {} are sums over the whole run, so --from and --to cannot cut "
                                     "them. They work with profile, events and the timeline.",
                                     request.title()));
    }
}

} // namespace wideshot
