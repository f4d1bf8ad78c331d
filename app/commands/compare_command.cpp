#include "app/commands/compare_command.h"

#include "app/commands/options.h"
#include "app/commands/print_table.h"
#include "app/commands/report_command.h"
#include "app/commands/run_input.h"
#include "app/commands/saved_view/merging.h"
#include "app/commands/saved_view/view_file.h"
#include "app/commands/saved_view/view_input.h"
#include "app/commands/terminal.h"
#include "model/analysis/compare/comparison_tables.h"
#include "model/analysis/compare/comparison_text.h"
#include "model/analysis/compare/per_step.h"
#include "model/analysis/compare/time_limit.h"
#include "model/pattern.h"
#include "model/text.h"

#include <fmt/core.h>

namespace wideshot {
namespace {

constexpr int exceededStatus = 3;

void checkComparedRuns(const Options &options, Request &request)
{
    checkComparedPaths(request);
    CompareRequest &compare = request.compare;
    if (request.paths.size() < 2) {
        throw UsageError("compare needs two runs: first A, which B is measured against. Each is one file or folder. "
                         "See 'wideshot compare --help'.");
    }
    compare.isScaling = compare.isScaling || request.paths.size() > 2;
    for (const char *option : {"--fail-above", "--by", "--view", "--metric"}) {
        if (compare.isScaling && options.isGiven(option)) {
            throw UsageError(fmt::format("{} is for comparing two runs, and not for the scaling of {}. Each PATH is a "
                                         "run of its own, so give a run of several files as their folder.",
                                         option, request.paths.size()));
        }
    }
}

void checkComparedOutput(const Options &options, Request &request)
{
    const std::optional<PictureFormat> format = pictureFormatOf(request.output);
    request.compare.isPicture = format && !options.isGiven("--format");
    request.report.isWanted = isNameOfReport(request.output) && !options.isGiven("--format");
    request.report.isComparison = true;
    request.picture.format = format.value_or(PictureFormat::Png);
    for (const char *option :
         {"--view", "--size", "--scale", "--dpi", "--text-size", "--title", "--no-legend", "--theme", "--palette"}) {
        if (!request.compare.isPicture && options.isGiven(option))
            throw UsageError(fmt::format("{} is for a picture, such as -o change.png", option));
    }
}

void addCompareOptions(Options &options, Request &request)
{
    CompareRequest &compare = request.compare;
    options.addCheck([&options, &request] {
        checkComparedRuns(options, request);
        checkComparedOutput(options, request);
    });
    options.addChoice("--by", {"name", "interval"}, "A row per name (default), or per interval", request.table.by);
    options.addWords("--per", {"step", "run"},
                     "Means per step (the default for PyTorch, or if the steps differ in number), or totals",
                     [&compare](std::size_t word) { compare.isPerRun = word == 1; });
    options.addValue("--fail-above", "5%|TIME", "Exit with 3 if B, or its --name, is slower by more",
                     [&compare](const std::string &text) {
                         if (!TimeLimit::parse(text))
                             throw UsageError("expected a share such as 5%, or a time with its unit such as 200ms");
                         compare.limit = text;
                     });
    options.addMetric(request);
    options.addFlag("--scaling", "Speed-up and efficiency, as with more than two runs", compare.isScaling);
    options.addTableOutput(request);
    options.beginGroup("Picture, with -o FILE.png, .svg or .pdf");
    options.addChoice("--view", {"flame", "change", "timeline"}, "What to draw; the flame graph by default",
                      compare.view);
    options.addPictureLook(request);
}

ComparedInput readComparedRun(Request request, const std::filesystem::path &path)
{
    request.paths = {path};
    std::erase_if(request.shifts, [&](const SourceShift &shift) { return !isWithin(shift.path, path); });
    takeSavedView(request);
    const std::shared_ptr<const Trace> trace = loadRun(request);
    refuseRangeOfStoredBreakdown(request, *trace);
    try {
        std::ignore = chosenMetric(request, *trace);
        return {request, Part(trace, request.part)};
    } catch (const UsageError &error) {
        throw UsageError(fmt::format("{}: {}", request.title(), error.what()));
    }
}

// Says which of them has no whole step.
[[noreturn]] void refusePerStep(const CompareResult &result, std::span<const ComparedPart> parts)
{
    std::size_t run = 0;
    while (run + 1 < parts.size() && hasWholeStep(parts[run]))
        ++run;
    throw UsageError(fmt::format(
        "{} has no whole step{}, so it cannot be compared per step. '--per run' compares totals.",
        result.inputs[run].request.title(), result.inputs[run].request.part.isWhole() ? "" : " in that part"));
}

std::vector<ComparedPart> comparedPartsOf(const Request &request, const CompareResult &result)
{
    std::vector<ComparedPart> parts;
    for (const Part &part : result.inputs | std::views::transform(&ComparedInput::part))
        parts.push_back({part.trace(), part.scope(), chosenMetric(request, *part.trace()), request.part.steps});
    return parts;
}

CompareResult compareInputs(const Request &request)
{
    CompareResult result;
    // Runs are only comparable by the same categories.
    Request ofAll = request;
    for (const std::filesystem::path &path : request.paths | std::views::filter(isViewFile))
        ofAll.rules = merged(std::move(ofAll.rules), readView(path).annotations.rules);
    for (const std::filesystem::path &path : request.paths)
        result.inputs.push_back(readComparedRun(ofAll, path));
    const std::vector<ComparedPart> parts = comparedPartsOf(request, result);
    const std::optional<bool> isPerRun = request.compare.isPerRun;
    const ComparePer per = isPerRun.value_or(false)         ? ComparePer::Run
                           : isPerRun || request.part.steps ? ComparePer::Step
                                                            : ComparePer::Fitting;
    std::vector<ScaledRun> runs;
    for (const std::shared_ptr<const RunTimes> &times : comparableTimesOf(parts, per))
        runs.push_back({result.inputs[runs.size()].request.title(), times});
    if (per == ComparePer::Step && !runs.front().times->steps)
        refusePerStep(result, parts);
    // A metric may be the first of one run only.
    if (request.metric && runs[runA].times->metric.has_value() != runs[runB].times->metric.has_value())
        throw UsageError("--metric: it is the time of one run, and another measurement of the other.");
    if (request.compare.isScaling)
        result.scaling = scalingOf(std::move(runs));
    else
        result.comparison = compareRuns(runs[runA].times, runs[runB].times);
    return result;
}

std::string comparisonHeading(const CompareResult &result, CompareBy by)
{
    const Comparison &comparison = *result.comparison;
    const auto lineOf = [&](std::size_t run) {
        return fmt::format("{}, {}", printable(result.inputs[run].request.title()), timeText(*comparison.runs[run]));
    };
    const std::optional<TimesOfBoth> whole = comparison.whole();
    const std::string split = whole && whole->change() != TimeSplit() ? splitText(whole->change()) : "";
    return fmt::format("A: {}\nB: {}\n{}{}{}.\n{}\n{}:\n", lineOf(runA), lineOf(runB), changeText(comparison),
                       split.empty() ? "" : ": ", split,
                       comparison.isPerStep() ? "For totals instead, add --per run.\n" : "",
                       timesMeaning(comparison, by));
}

std::string scalingHeading(const Scaling &scaling)
{
    std::string text;
    for (const ScaledRun &run : scaling.runs)
        text += fmt::format("{}, {}\n", printable(run.title), timeText(*run.times));
    return text + scaling.headline() + ".\n\n";
}

Rows comparedRowsOf(const Request &request, const CompareResult &result)
{
    std::optional<Pattern> names;
    if (!request.part.pattern.empty())
        names.emplace(request.part.pattern);
    const Pattern *pattern = names ? &*names : nullptr;
    if (result.scaling) {
        return {.table = scalingTable(result.scaling, pattern),
                .noun = "intervals",
                .treeWeight = "time_1_s",
                .heading = scalingHeading(*result.scaling)};
    }
    const auto by = static_cast<CompareBy>(request.table.by);
    const std::optional<Metric> &metric = result.comparison->metric();
    return {.table = comparisonTable(result.comparison, by, pattern),
            .noun = by == CompareBy::Name ? "names" : "intervals",
            .treeWeight = by == CompareBy::Name       ? ""
                          : metric && !metric->isTime ? "b"
                                                      : "b_s",
            .heading = comparisonHeading(result, by)};
}

// In a short job, start-up dilutes a slowdown of the steps, and its noise can hide one.
void tellOfSlowerSteps(const Request &request, const CompareResult &result, TimeLimit limit)
{
    if (!limit.isShare || request.compare.isPerRun.has_value() || !request.part.pattern.empty() ||
        result.comparison->isPerStep())
        return;
    const std::vector<ComparedPart> parts = comparedPartsOf(request, result);
    if (!std::ranges::all_of(parts, hasWholeStep))
        return;
    const auto times = comparableTimesOf(parts, ComparePer::Step);
    const LimitVerdict verdict = testLimit(*compareRuns(times[runA], times[runB]), limit, CompareBy::Name);
    if (verdict.outcome == LimitVerdict::Outcome::Exceeded)
        tell("note: " + verdict.text + " To fail on that, add --per step.");
}

int statusOfLimit(const Request &request, const CompareResult &result, TimeLimit limit)
{
    const LimitVerdict verdict =
        testLimit(*result.comparison, limit, static_cast<CompareBy>(request.table.by), request.part.pattern);
    if (verdict.outcome == LimitVerdict::Outcome::Untested) {
        tell("--fail-above cannot be tested: " + verdict.text);
        return EXIT_FAILURE;
    }
    tell(verdict.text);
    if (verdict.outcome == LimitVerdict::Outcome::Exceeded)
        return exceededStatus;
    tellOfSlowerSteps(request, result, limit);
    return EXIT_SUCCESS;
}

} // namespace

void checkComparedPaths(const Request &request)
{
    for (const SourceShift &shift : request.shifts) {
        if (std::ranges::none_of(request.paths, [&](const auto &path) { return isWithin(shift.path, path); }))
            throw UsageError(
                fmt::format("--shift: {} is in none of the runs. Give its whole path.", shift.path.native()));
    }
    if (std::ranges::count(request.paths, "-") > 1)
        throw UsageError("only one of the runs can come from standard input.");
}

int runCompare(const Request &request, void (*draw)(const Request &, const CompareResult &))
{
    const CompareResult result = compareInputs(request);
    if (request.report.isWanted) {
        draw(request, result);
    } else if (request.compare.isPicture) {
        draw(request, result);
        for (const std::string &note : result.scaling ? result.scaling->notes : result.comparison->notes())
            tell("note: " + note);
    } else {
        printRows(request, comparedRowsOf(request, result));
    }
    for (const ComparedInput &input : result.inputs) {
        if (!input.part.trace()->problems.empty())
            tell(input.request.title() + " was read with problems:");
        tellProblems(*input.part.trace());
    }
    const std::optional<TimeLimit> limit = TimeLimit::parse(request.compare.limit);
    return limit ? statusOfLimit(request, result, *limit) : EXIT_SUCCESS;
}

Command compareCommand()
{
    return {.name = "compare",
            .summary = "Show what changed from run A to run B, or how runs scale",
            .examples = R"(
  wideshot compare before/ after/
  wideshot compare before/ after/ --by interval -o change.csv
  wideshot compare before/ after/ --steps 3-
  wideshot compare before/ after/ --fail-above 5%
  wideshot compare before/ after/ --name '^solve$' --fail-above 200ms
  wideshot compare before.wsrec after.wsrec --metric page-faults
  wideshot compare before/ after/ -o flame.png
  wideshot compare before/ after/ -o report.html
  wideshot compare p1/ p2/ p4/ p8/ -o scaling.svg
)",
            .arguments = "A B [MORE...]",
            .addOptions = addCompareOptions,
            .run = [](const Request &request) { return runCompare(request, nullptr); }};
}

} // namespace wideshot
