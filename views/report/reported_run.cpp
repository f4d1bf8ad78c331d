#include "views/report/reported_run.h"

#include "model/text.h"
#include "views/timeline/lane_edits.h"

#include <utility>

namespace wideshot {

ReportedRun::ReportedRun(ViewState view, Scope part)
    : state(std::move(view)), scope(std::move(part)), breakdown(std::make_shared<ScopedBreakdown>(state.trace, scope)),
      counters(countersOfLanes(trace(), scope.lanes))
{
    if (state.theme.isDark) {
        const Theme dark = std::exchange(state.theme, Theme::light());
        state.theme.font = dark.font;
        state.theme.isPrintSafe = dark.isPrintSafe;
        state.palette = std::make_shared<Palette>(state.trace, state.theme, state.palette->styles());
    }
    if (std::holds_alternative<Scope>(state.selection)) {
        state.lanes = withOnly(std::move(state.lanes), scope.lanes);
        state.selection = {};
    }
    const TimeRange seen{std::max(state.visible.begin, scope.range.begin),
                         std::min(state.visible.end, scope.range.end)};
    if (seen.begin < seen.end && seen != scope.range)
        zoomed = seen;
    state.visible = scope.range;
    std::erase_if(state.marks, [](const Mark &mark) { return !mark.isKept; });
}

std::vector<std::string> ReportedRun::facts() const
{
    std::vector<std::string> words;
    if (trace().hasTimeAxis()) {
        const bool isWhole = scope.range.begin <= 0 && scope.range.end >= trace().duration;
        words.push_back(formatRange(scope.range) +
                        (isWhole ? ", the whole run" : " of a run of " + formatDuration(trace().duration)));
    }
    if (const std::size_t all = trace().lanes.size(); all > 0) {
        words.push_back((scope.lanes.size() == all ? "" : formatCount(std::ssize(scope.lanes)) + " of ") +
                        formatCountOf(all, "lane"));
    }
    if (!pattern.empty())
        words.push_back("Names that match " + pattern);
    words.push_back("Read from " + trace().format());
    if (trace().isGrowing)
        words.emplace_back("Still being recorded");
    return words;
}

std::optional<Pattern> patternOf(const std::string &expression)
{
    return expression.empty() ? std::nullopt : std::optional<Pattern>(expression);
}

} // namespace wideshot
