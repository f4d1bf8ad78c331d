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
                         const std::optional<Pattern> &pattern, const PictureStyle &style)
{
    return scalingPicture(
        {result.scaling, result.scaling->mostTelling(ScalingCurves::usualCount, pattern ? &*pattern : nullptr)}, theme,
        size, style);
}

Picture pictureOfTimelines(const CompareResult &result, const ComparedRuns &runs, QSize size, const PictureStyle &style)
{
    const auto stateOf = [&](std::size_t run) {
        ViewState state = style.appliedTo(viewStateFor(result.inputs[run].request, result.inputs[run].part));
        state.title = runs.titles[run];
        state.lanes = withRanksInSight(state, size.height() / 3);
        return state;
    };
    OfBothRuns<ViewState> states{stateOf(runA), stateOf(runB)};
    if (!states[runA].trace->hasTimeAxis() && !states[runB].trace->hasTimeAxis())
        throw LoadError("neither run has a time axis, so there is no timeline. Choose another --view: flame, change.");
    states[runA].visible.end = states[runB].visible.end = std::max(states[runA].visible.end, states[runB].visible.end);
    shareColours(states);
    return timelinesPicture(runs, states, size, style);
}

Picture pictureOfResult(const Request &request, const CompareResult &result, QSize size, const PictureStyle &style)
{
    const Theme theme = Theme::light();
    std::optional<Pattern> pattern;
    if (!request.part.pattern.empty())
        pattern.emplace(request.part.pattern);
    if (result.scaling)
        return pictureOfScaling(result, theme, size, pattern, style);

    const ComparedRuns runs = comparedRunsOf(result);
    if (request.compare.view == CompareRequest::View::Flame)
        return differentialPicture(runs, theme, size, {.pattern = pattern}, style);
    if (request.compare.view == CompareRequest::View::Timeline)
        return pictureOfTimelines(result, runs, size, style);
    const auto by = static_cast<CompareBy>(request.table.by);
    const auto table = [runs, by, pattern](const std::stop_token &) {
        return comparisonTable(runs.comparison, by, pattern ? &*pattern : nullptr);
    };
    return changesPicture(runs, theme, size, by, table, style);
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
    renderOffscreen(request, [&](QSize size, qreal, const PictureStyle &style) {
        return pictureOfResult(request, result, size, style);
    });
}

} // namespace wideshot
