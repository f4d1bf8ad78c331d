#include "app/drawing/report.h"

#include "app/commands/compare_command.h"
#include "app/commands/saved_view/merging.h"
#include "app/drawing/render.h"
#include "app/drawing/render_comparison.h"
#include "views/report/comparison_report.h"
#include "views/report/run_report.h"

namespace wideshot {
namespace {

// The titles of the command line have the folders above the runs.
std::shared_ptr<const Scaling> scalingWithShortTitles(const CompareResult &result)
{
    const QStringList titles = titlesOfInputs(result);
    std::vector<ScaledRun> runs;
    for (const ScaledRun &run : result.scaling->runs) {
        const auto input = std::ranges::find(result.inputs, run.times->trace,
                                             [](const ComparedInput &each) { return each.part.trace(); });
        runs.push_back({titles.value(input - result.inputs.begin()).toStdString(), run.times});
    }
    return scalingOf(std::move(runs));
}

ReportPage pageOfResult(const Request &request, const CompareResult &result)
{
    if (result.scaling) {
        Annotations written;
        for (const ComparedInput &input : result.inputs) {
            if (const SavedView *view = input.request.part.view.get())
                written = merged(std::move(written), view->annotations);
        }
        return scalingReport(scalingWithShortTitles(result), request.part.pattern,
                             QString::fromStdString(written.notes));
    }
    const auto stateOf = [&](std::size_t run) {
        return viewStateFor(result.inputs[run].request, result.inputs[run].part);
    };
    return comparisonReport(comparedRunsOf(result), {stateOf(runA), stateOf(runB)}, request.part.pattern);
}

} // namespace

void report(const Request &request, const Part &part)
{
    runOffscreen([&] {
        ReportedRun run(viewStateFor(request, part), part.scope());
        run.counters = part.counters();
        run.pattern = request.part.pattern;
        run.steps = part.steps();
        runReport(run).write(request.output);
    });
}

void reportComparison(const Request &request, const CompareResult &result)
{
    runOffscreen([&] { pageOfResult(request, result).write(request.output); });
}

} // namespace wideshot
