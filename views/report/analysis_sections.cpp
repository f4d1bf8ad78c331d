#include "views/report/analysis_sections.h"

#include "model/analysis/breakdown/breakdown_tables.h"
#include "model/analysis/breakdown/efficiencies.h"
#include "model/analysis/kernel_table.h"
#include "model/analysis/profile_table.h"
#include "model/metric.h"
#include "model/text.h"
#include "views/breakdown/process_plot.h"
#include "views/output/run_contents.h"
#include "views/report/html_figure.h"
#include "views/report/html_table.h"
#include "views/report/report_threads.h"
#include "views/steps/step_chart.h"
#include "views/table/table_arrangement.h"

#include <QPainter>
#include <QPicture>

namespace wideshot {
namespace {

constexpr int reportedChartHeight = 220;
constexpr std::size_t mostLesserRows = 12;

std::optional<NameSet> chosenNames(const ReportedRun &run)
{
    return run.pattern.empty() ? std::nullopt : std::optional(Pattern(run.pattern).matchingNames(run.trace()));
}

std::shared_ptr<const Table> withUserLabels(const ReportedRun &run, std::shared_ptr<const Table> table)
{
    return applyOptions(std::move(table), {.palette = run.state.palette});
}

// In the colour of the row's name, for a table whose first row has the most exclusive time.
std::function<Html(const TableRow &)> exclusiveBars(const ReportedRun &run, const Table &table)
{
    const std::optional<std::size_t> amounts = columnOf(table.columns(), "exclusive");
    const std::optional<std::size_t> column = amounts ? amounts : columnOf(table.columns(), "exclusive_s");
    if (!column || table.rowCount() == 0)
        return {};
    const double longest = amountOf(table.rows(0, 1).front().cells[*column]).value_or(0);
    return [&run, column = *column, longest](const TableRow &row) {
        const std::optional<NameId> name = row.subject.name;
        const QRgb colour =
            name && *name < run.trace().names.size() ? run.state.palette->colour(*name) : run.state.theme.border.rgb();
        return htmlBar(std::array{BarSegment{amountOf(row.cells[column]).value_or(0), colour}}, longest);
    };
}

// The parts that a root of the tree has, and idle time, which the intervals below it may have alone.
Html keyOfParts(const Breakdown &breakdown, const Theme &theme)
{
    std::vector<std::pair<QRgb, QString>> entries;
    for (const TimePart part : timeParts) {
        const auto hasPart = [part](const Interval &each) { return each.level == 0 && divisionOf(each)[part] > 0; };
        if (part == TimePart::Idle || std::ranges::any_of(breakdown.intervals(), hasPart))
            entries.emplace_back(timePartColour(part, theme), timePartName(part));
    }
    return htmlKey(entries);
}

Html processChartHtml(const Breakdown &breakdown, IntervalId root, const Theme &theme, const std::stop_token &stop)
{
    const auto bars = std::make_shared<const ProcessBars>(breakdown, root, ProcessChoice(), stop);
    if (bars->bars().size() < bars->unknownCount() + 2)
        return {};
    const auto pictureOfWidth = [&](int width) {
        const ProcessLayout layout(*bars, {0, bars->bars().size()}, {width, reportedChartHeight}, theme);
        return madeOnApplicationThread(
            [bars, layout, theme] {
                QPicture chart;
                ProcessPlot().paint(chart, *bars, layout, theme);
                return Picture{layout.size, replayOf(chart)};
            },
            stop);
    };
    return htmlFigure(pictureOfWidth, "How the time of each processor divides");
}

Html intervalsHtml(const ReportedRun &run, const std::shared_ptr<const Breakdown> &breakdown,
                   const std::stop_token &stop)
{
    const std::optional<Pattern> names = patternOf(run.pattern);
    const auto table = breakdownTable(run.state.trace, breakdown, {.names = names ? &*names : nullptr}, stop);
    const auto bar = [&](const TableRow &row) {
        const Interval &interval = breakdown->intervals()[row.subject.interval.value_or(0)];
        return htmlBar(partTimesOf(interval.figures), static_cast<double>(totalOf(interval).value_or(0)),
                       run.state.theme);
    };
    return htmlTable({.table = withUserLabels(run, table),
                      .phoneKeys = {"efficiency", "execution_s"},
                      .droppedKeys = {"processors", "imbalance_s"},
                      .weightKey = "execution_s",
                      .bar = bar,
                      .command = "breakdown"});
}

Html stepChartHtml(const std::shared_ptr<const Steps> &steps, const Theme &theme)
{
    std::vector<std::pair<QRgb, QString>> key; // of the narrower chart, which comes last and may have more
    const auto pictureOfWidth = [&](int width) {
        const QSize size(width, reportedChartHeight);
        const StepChart chart(steps, {0, steps->steps.size()}, QRect(QPoint(), size), theme, figurePixelRatio,
                              StepChart::Heading::None);
        key = chart.keyEntries();
        return Picture{size, [chart](QPainter &painter) { chart.paint(painter); }};
    };
    const Html figure = htmlFigure(pictureOfWidth, "The duration of each step, and how it divides");
    return htmlKey(key) + figure;
}

} // namespace

Html breakdownHtml(const ReportedRun &run, const Diagnosis &diagnosis, const std::stop_token &stop)
{
    if (!diagnosis.division)
        return {};
    const std::shared_ptr<const Breakdown> &breakdown = run.breakdown->breakdown(stop);
    std::future<Html> table = beside([&] { return intervalsHtml(run, breakdown, stop); });
    const Html chart = processChartHtml(*breakdown, diagnosis.root, run.state.theme, stop);
    const Html body = chart + table.get();
    const Html waiting = (*diagnosis.division)[TimePart::Waiting] > 0
                             ? htmlNote("The column Communication includes the waiting in it.")
                             : Html();
    return body.isEmpty() ? body : keyOfParts(*breakdown, run.state.theme) + body + waiting;
}

Html profileHtml(const ReportedRun &run, const std::stop_token &stop)
{
    if (!hasNames(run.trace()))
        return {};
    const std::optional<NameSet> names = chosenNames(run);
    // As in the window, and as the timeline's legend has it.
    Scope shown = run.scope;
    std::erase_if(shown.lanes, [&](LaneId lane) { return run.state.lanes.hidden.contains(lane); });
    const Html lanes =
        shown.lanes.size() == run.scope.lanes.size()
            ? Html()
            : htmlNote("Of the " + formatCountOf(shown.lanes.size(), "lane") + " that the timeline shows.");
    const auto table =
        profileTable(run.state.trace, shown, ProfileBy::Name, names ? &*names : nullptr, stop, run.state.metric);
    if (table->rowCount() == 0)
        return {};
    const Html metric =
        run.state.metric == 0 ? Html() : Html::of("<p>By {}.</p>\n", metricsOf(run.trace())[run.state.metric].name);
    return metric +
           htmlTable({.table = withUserLabels(run, table),
                      .phoneKeys = {"exclusive_s", "exclusive", "share"},
                      .droppedKeys = {"min_s", "min"},
                      .bar = exclusiveBars(run, *table),
                      .command = "profile"}) +
           lanes + htmlNotes(table->notes());
}

Html stepsHtml(const ReportedRun &run, const std::stop_token &stop)
{
    if (!hasWholeTrace(run.trace()))
        return {};
    const auto steps = std::make_shared<const Steps>(findSteps(run.trace(), run.scope, nullptr, run.steps, stop));
    if (steps->steps.empty())
        return {};
    const auto table = stepsTable(run.state.trace, steps);
    const Html chart = steps->steps.size() > 1 ? stepChartHtml(steps, run.state.theme) : Html();
    return Html::of("<div class=\"whole\"><p>{}</p>\n{}</div>\n", htmlSentence(steps->overview), chart) +
           htmlTable({.table = table,
                      .phoneKeys = {"duration_s", "slow", "efficiency", "lane"},
                      .droppedKeys = {"ratio"},
                      .mostRows = mostLesserRows,
                      .weightKey = "duration_s",
                      .command = "steps"}) +
           htmlNotes(steps->notes);
}

Html kernelHtml(const ReportedRun &run, const std::stop_token &stop)
{
    if (!hasKernelData(run.trace()))
        return {};
    const std::optional<NameSet> names = chosenNames(run);
    const KernelBy by = hasKernelDataBy(run.trace(), KernelBy::Group) ? KernelBy::Group : KernelBy::Symbol;
    const auto table = kernelTable(run.state.trace, run.scope, by, names ? &*names : nullptr, stop,
                                   userFunctionsOf(run.trace(), run.state.metric));
    if (table->rowCount() == 0)
        return {};
    return htmlTable({.table = withUserLabels(run, table),
                      .phoneKeys = {"group", "symbol", "exclusive_s", "share"},
                      .mostRows = mostLesserRows,
                      .command = "kernel"}) +
           htmlNotes(table->notes());
}

} // namespace wideshot
