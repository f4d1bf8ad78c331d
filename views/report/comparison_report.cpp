#include "views/report/comparison_report.h"

#include "model/analysis/compare/comparison_tables.h"
#include "model/analysis/compare/comparison_text.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/compare/change_painting.h"
#include "views/compare/comparison_pictures.h"
#include "views/compare/scaling_plot.h"
#include "views/flame/flame_painting.h"
#include "views/report/html_figure.h"
#include "views/report/html_table.h"
#include "views/report/report_threads.h"
#include "views/report/text_sections.h"
#include "views/report/timeline_sections.h"

#include <QPainter>

namespace wideshot {
namespace {

// The page has the headline as text.
Picture withoutTop(const Picture &picture, int height)
{
    return {picture.size.shrunkBy({0, height, 0, 0}), [paint = picture.paint, height](QPainter &painter) {
                painter.translate(0, -height);
                paint(painter);
            }};
}

Html titleOfRun(const ComparedRuns &runs, std::size_t run)
{
    return letterOfRun(run) + ": " + runs.titles[run];
}

// Each run's part under its title.
Html ofBothHtml(const ComparedRuns &runs, const OfBothRuns<Html> &parts)
{
    Html both;
    for (const std::size_t run : bothRuns) {
        if (!parts[run].isEmpty())
            both += Html::of("<h3>{}</h3>\n{}", titleOfRun(runs, run), parts[run]);
    }
    return both;
}

Html changeHtml(const ComparedRuns &runs, const Theme &theme)
{
    const Comparison &comparison = *runs.comparison;
    Html html = Html::of("<p class=\"verdict\">{}.</p>\n", htmlSentence(changeText(comparison)));
    for (const std::size_t run : bothRuns) {
        html += Html::of("<p class=\"heading\"><b>{}</b> <span class=\"muted\">{}</span></p>\n", titleOfRun(runs, run),
                         timeAndScopeText(*comparison.runs[run]));
        if (const RunBar bar = barOfRun(comparison, run, theme); !bar.segments.empty())
            html += Html::of("<div class=\"large\">{}</div>\n", htmlBar(bar.segments, bar.whole));
    }
    std::vector<std::pair<QRgb, QString>> key;
    if (const std::optional<TimesOfBoth> whole = comparison.whole(); whole && whole->change().computation) {
        for (const SplitPart &part : partsOf(whole->change(), theme))
            key.emplace_back(part.colour, part.name + u' ' + plainText(formatChange(part.time)));
    }
    return html + htmlKey(key) + htmlNotes(runs.notes());
}

// Parts that grew go right from the middle, and those that shrank left.
Html signedBar(const TimeSplit &change, Time fullReach, const Theme &theme)
{
    std::vector<BarSegment> segments;
    auto start = static_cast<double>(fullReach);
    for (const SplitPart &part : partsOf(change, theme)) {
        const double amount = std::abs(static_cast<double>(part.time));
        segments.insert(part.time < 0 ? segments.begin() : segments.end(), {amount, part.colour});
        start -= part.time < 0 ? amount : 0;
    }
    return Html::of(R"(<div class="signed">{}</div>)", htmlBar(segments, 2 * static_cast<double>(fullReach), start));
}

Html changesHtml(const ComparedRuns &runs, CompareBy by, const std::optional<Pattern> &names, const Theme &theme)
{
    const Comparison &comparison = *runs.comparison;
    const Time fullReach = fullReachOf(comparison, by);
    const auto bar = [&](const TableRow &row) {
        return comparison.whole() ? signedBar(timesOfRow(comparison, by, row).change(), fullReach, theme) : Html();
    };
    const bool isAmount = comparison.metric() && !comparison.metric()->isTime;
    const bool isTree = by == CompareBy::Interval;
    const Html table = htmlTable({.table = comparisonTable(runs.comparison, by, names ? &*names : nullptr),
                                  .phoneKeys = {"change_s", "change", "change_share"},
                                  .droppedKeys = {"only_in"},
                                  .weightKey = !isTree    ? ""
                                               : isAmount ? "b"
                                                          : "b_s",
                                  .bar = bar,
                                  .command = isTree ? "compare --by interval" : "compare"});
    return table.isEmpty() ? table : Html::of("<p class=\"lead\">{}.</p>\n{}", timesMeaning(comparison, by), table);
}

Html differentialHtml(const ComparedRuns &runs, const std::optional<Pattern> &names, const Theme &theme)
{
    constexpr std::size_t mostRows = 20;
    if (runs.comparison->intervals.empty() || !runs.comparison->hasAnythingInCommon)
        return {};
    const FlameLayout layout(runs.tree, FlameDirection::TopDown, {}, FlameGeometry::narrowestFor(deskFigureWidth));
    const int rows = static_cast<int>(std::min<std::size_t>(layout.rowCount(), mostRows));
    const int top = headlineHeight(theme);
    const int height = top + ((rows + 2) * FlameGeometry::rowHeightFor(theme));
    const auto pictureOfWidth = [&](int width) {
        return withoutTop(differentialPicture(runs, theme, {width, height}, {.pattern = names}), top);
    };
    return htmlFigure(pictureOfWidth, "A flame graph of B, coloured by the change from A");
}

// On one scale, and with one colour for a name.
OfBothRuns<ViewState> alikeStates(const OfBothRuns<ReportedRun> &runs, const std::stop_token &stop)
{
    OfBothRuns<ViewState> states{runs[runA].state, runs[runB].state};
    const Time length = std::max(states[runA].visible.length(), states[runB].visible.length());
    for (ViewState &state : states)
        state.visible.end = saturatingAdd(state.visible.begin, length);
    shareColours(states, stop);
    return states;
}

} // namespace

ReportPage comparisonReport(const ComparedRuns &runs, const OfBothRuns<ViewState> &states, const std::string &pattern,
                            const std::stop_token &stop)
{
    const auto reportedOf = [&](std::size_t run) {
        ReportedRun reported(states[run], runs.comparison->runs[run]->scope);
        reported.pattern = pattern;
        return reported;
    };
    const OfBothRuns<ReportedRun> both{reportedOf(runA), reportedOf(runB)};
    const auto ofBoth = [&](auto partOf) {
        return beside([&runs, partOf] { return ofBothHtml(runs, {partOf(runA), partOf(runB)}); });
    };
    std::future<Html> findings = ofBoth([&](std::size_t run) { return findingsHtml(diagnosisOf(both[run], stop)); });
    const OfBothRuns<ViewState> alike = alikeStates(both, stop);
    std::future<Html> timelines = ofBoth([&](std::size_t run) { return timelineHtml(alike[run]); });
    const std::optional<Pattern> names = patternOf(pattern);
    const Theme &theme = both[runA].state.theme;
    const Html flame = differentialHtml(runs, names, theme);
    const bool haveSameNotes = states[runA].notes == states[runB].notes && states[runA].marks == states[runB].marks;
    std::vector<std::string> facts{"Run B is measured against run A"};
    if (names)
        facts.push_back("Names that match " + pattern);
    return {.title = runs.titles[runA] + " → " + runs.titles[runB],
            .facts = std::move(facts),
            .sections = {{"Change", changeHtml(runs, theme)},
                         {"Notes", haveSameNotes
                                       ? userNotesHtml(both[runA])
                                       : ofBothHtml(runs, {userNotesHtml(both[runA]), userNotesHtml(both[runB])})},
                         {"By name", changesHtml(runs, CompareBy::Name, names, theme)},
                         {"By interval", flame + changesHtml(runs, CompareBy::Interval, names, theme)},
                         {"Findings", findings.get()},
                         {"Timelines", timelines.get()},
                         {"Problems of the input",
                          ofBothHtml(runs, {problemsHtml(both[runA].trace()), problemsHtml(both[runB].trace())})}}};
}

ReportPage scalingReport(const std::shared_ptr<const Scaling> &scaling, const std::string &pattern,
                         const QString &notes, const std::stop_token &stop)
{
    const std::optional<Pattern> names = patternOf(pattern);
    const ScalingCurves curves{scaling, scaling->mostTelling(ScalingCurves::usualCount, names ? &*names : nullptr)};
    const auto pictureOfWidth = [&](int width) {
        const QSize size(width, width == deskFigureWidth ? 380 : 680);
        const auto make = [curves, size] {
            return scalingPicture(curves, Theme::light(), size, {.heading = QString()});
        };
        return madeOnApplicationThread(make, stop);
    };
    Html lines;
    Html problems;
    for (const ScaledRun &run : scaling->runs) {
        lines += Html::of("<p class=\"heading\"><b>{}</b> <span class=\"muted\">{}</span></p>\n", run.title,
                          timeAndScopeText(*run.times));
        if (const Html own = problemsHtml(*run.times->trace); !own.isEmpty())
            problems += Html::of("<h3>{}</h3>\n{}", run.title, own);
    }
    const std::string last = std::to_string(scaling->runs.size());
    return {
        .title = "Scaling of " + formatCountOf(scaling->runs.size(), "run"),
        .facts = {"Each is measured against the smallest"},
        .sections = {{"Scaling", Html::of("<p class=\"verdict\">{}.</p>\n", scaling->headline()) + lines +
                                     htmlFigure(pictureOfWidth, "Speed-up and efficiency over the size of the run") +
                                     htmlNotes(scaling->notes)},
                     {"Notes", notes.trimmed().isEmpty() ? Html() : htmlLines(notes)},
                     {"By interval", htmlTable({.table = scalingTable(scaling, names ? &*names : nullptr),
                                                .phoneKeys = {"speedup_" + last, "efficiency_" + last},
                                                .weightKey = "time_1_s",
                                                .command = "compare --scaling"})},
                     {"Problems of the input", problems}}};
}

} // namespace wideshot
