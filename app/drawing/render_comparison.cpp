#include "app/drawing/render_comparison.h"

#include "app/commands/compare_command.h"
#include "app/drawing/render.h"
#include "app/window/compare_tab.h"
#include "loaders/loader.h"
#include "model/analysis/compare/comparison_tables.h"
#include "views/compare/comparison_pictures.h"
#include "views/compare/scaling_plot.h"
#include "views/timeline/lane_edits.h"

namespace wideshot {
namespace {

Picture pictureOfScaling(const CompareResult &result, const Theme &theme, QSize size,
                         const std::optional<Pattern> &pattern)
{
    return scalingPicture(
        {result.scaling, result.scaling->mostTelling(ScalingCurves::usualCount, pattern ? &*pattern : nullptr)}, theme,
        size);
}

Picture pictureOfTimelines(const CompareResult &result, const ComparedRuns &runs, QSize size)
{
    const auto stateOf = [&](std::size_t run) {
        ViewState state = viewStateFor(result.inputs[run].request, result.inputs[run].part);
        state.title = runs.titles[run];
        state.lanes = withRanksInSight(state, size.height() / 3);
        return state;
    };
    OfBothRuns<ViewState> states{stateOf(runA), stateOf(runB)};
    if (!states[runA].trace->hasTimeAxis() && !states[runB].trace->hasTimeAxis())
        throw LoadError("neither run has a time axis, so there is no timeline. Choose another --view: flame, change.");
    states[runA].visible.end = states[runB].visible.end = std::max(states[runA].visible.end, states[runB].visible.end);
    shareColours(states);
    return timelinesPicture(runs, states, size);
}

Picture pictureOfResult(const Request &request, const CompareResult &result)
{
    const Theme theme = request.picture.isDark ? Theme::dark() : Theme::light();
    const QSize size(request.picture.size.width, request.picture.size.height);
    std::optional<Pattern> pattern;
    if (!request.part.pattern.empty())
        pattern.emplace(request.part.pattern);
    if (result.scaling)
        return pictureOfScaling(result, theme, size, pattern);

    const ComparedRuns runs = comparedRunsOf(result);
    if (request.compare.view == CompareRequest::View::Flame)
        return differentialPicture(runs, theme, size, {.pattern = pattern});
    if (request.compare.view == CompareRequest::View::Timeline)
        return pictureOfTimelines(result, runs, size);
    const auto by = static_cast<CompareBy>(request.table.by);
    return changesPicture(runs, theme, size, by, [runs, by, pattern](const std::stop_token &) {
        return comparisonTable(runs.comparison, by, pattern ? &*pattern : nullptr);
    });
}

} // namespace

QStringList titlesOfInputs(const CompareResult &result)
{
    std::vector<RunToCompare> runs;
    runs.reserve(result.inputs.size());
    for (const ComparedInput &input : result.inputs)
        runs.push_back({{.paths = input.request.paths}});
    return comparedTitles(runs);
}

ComparedRuns comparedRunsOf(const CompareResult &result)
{
    const QStringList titles = titlesOfInputs(result);
    return {{titles[runA], titles[runB]}, result.comparison, differentialTree(*result.comparison)};
}

void renderComparison(const Request &request, const CompareResult &result)
{
    renderOffscreen(request, [&] { return pictureOfResult(request, result); });
}

} // namespace wideshot
