#include "views/report/timeline_sections.h"

#include "model/analysis/counter_table.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/counters/graph_layout.h"
#include "views/export/picture_frame.h"
#include "views/export/view_pictures.h"
#include "views/output/run_contents.h"
#include "views/report/html_figure.h"
#include "views/report/html_table.h"
#include "views/report/report_threads.h"
#include "views/table/table_arrangement.h"
#include "views/timeline/lane_edits.h"
#include "views/timeline/timeline_frame.h"
#include "views/timeline/timeline_picture.h"

namespace wideshot {
namespace {

constexpr int highestReportedView = 660;
constexpr std::size_t usualReportedGraphs = 5;
constexpr std::size_t mostCounterRows = 30;

// Of a picture whose view gets this height, with its title and legend.
int framedHeight(const ViewState &state, int height, PictureFrame::Legend legend)
{
    const QSize ample(deskFigureWidth, 2 * highestReportedView);
    return height + ample.height() - PictureFrame(state, ample, legend).body().height();
}

// Those that are shown, then others in which something happens.
std::vector<CounterGraph> reportedGraphs(const ReportedRun &run, const std::set<std::string_view> &chosen)
{
    std::vector<CounterGraph> graphs = run.state.graphs;
    std::erase_if(graphs, [&](const CounterGraph &graph) { return !chosen.contains(graph.name); });
    for (const CounterId id : run.counters) {
        const Counter &counter = run.trace().counters[id];
        if (graphs.size() >= usualReportedGraphs || std::ranges::count(graphs, counter.name, &CounterGraph::name) > 0)
            continue;
        if (const CounterStatistics found = counterStatistics(counter, run.scope.range); found.min != found.max)
            graphs.push_back(graphOf(counter));
    }
    return graphs;
}

Html graphsHtml(const ReportedRun &run, const std::stop_token &stop)
{
    std::set<std::string_view> names;
    for (const CounterId id : run.counters)
        names.insert(run.trace().counters[id].name);
    const auto state = std::make_shared<ViewState>(run.state);
    state->title.clear();
    state->graphs = reportedGraphs(run, names);
    if (state->graphs.empty())
        return {};
    const int wanted = TimelineFrame::rulerHeight + (GraphLayout(*state).naturalHeight() * 5 / 4);
    const int height = framedHeight(*state, std::min(wanted, highestReportedView), PictureFrame::Legend::None);
    const auto pictureOfWidth = [&](int width) {
        return madeOnApplicationThread(
            [state, size = QSize(width, height)] {
                return viewPicture(PictureView::Counters, *state, size, {.pixelRatio = figurePixelRatio});
            },
            stop);
    };
    return htmlFigure(pictureOfWidth, "Graphs of the counters over time") +
           htmlNote(shownNote(state->graphs.size(), names.size(), "counter"));
}

// For each name, the row that reaches highest, unless it is 0 throughout or a total that does not grow.
std::shared_ptr<const Table> highestSeries(const std::shared_ptr<const Table> &table, const std::stop_token &stop)
{
    const std::size_t minColumn = columnOf(table->columns(), "min").value_or(0);
    const std::size_t maxColumn = columnOf(table->columns(), "max").value_or(0);
    const std::size_t sumColumn = columnOf(table->columns(), "sum").value_or(0);
    std::map<Cell, std::pair<std::optional<double>, std::size_t>> highest;
    forEveryRow(*table, stop, [&](std::uint64_t number, const TableRow &row) {
        const std::optional<double> max = amountOf(row.cells[maxColumn]);
        if (max == amountOf(row.cells[minColumn]) && (max == 0.0 || amountOf(row.cells[sumColumn]) == 0.0))
            return;
        if (auto &best = highest.try_emplace(row.cells.front(), max, number).first->second; max > best.first)
            best = {max, number};
    });
    std::vector<std::size_t> rows;
    rows.reserve(highest.size());
    for (const auto &[name, best] : highest)
        rows.push_back(best.second);
    return pickedRows(table, std::move(rows));
}

Html seriesHtml(const ReportedRun &run, const std::stop_token &stop)
{
    const std::optional<Pattern> names = patternOf(run.pattern);
    const std::shared_ptr<const Table> all =
        run.trace().storedProfile ? storedCounterTable(run.state.trace, run.scope.lanes, names ? &*names : nullptr)
                                  : counterTable(run.state.trace, run.counters, run.scope.range);
    const std::shared_ptr<const Table> shown = all->rowCount() > mostCounterRows ? highestSeries(all, stop) : all;
    Html table = htmlTable(
        {.table = shown, .phoneKeys = {"lane", "max", "unit"}, .mostRows = mostCounterRows, .command = "counters"});
    if (shown->rowCount() == all->rowCount())
        return table;
    return table + htmlNote("Of " + formatCountOf(all->rowCount(), "series", "series") +
                            ", these are each counter's highest. Those in which nothing happens are left out.");
}

std::optional<Mark> markOfWorst(const Diagnosis &diagnosis)
{
    if (diagnosis.findings.empty())
        return std::nullopt;
    const Finding &first = diagnosis.findings.front();
    if (!first.worst)
        return std::nullopt;
    return Mark{*first.worst, plainText(findingKindTitle(first.kind)), true};
}

} // namespace

Html timelineHtml(ViewState state)
{
    if (!state.trace->hasTimeAxis() || !hasNames(*state.trace) || state.shownLanes().empty())
        return {};
    state.title.clear();
    state.graphs.clear();
    state.lanes = withRanksInSight(state, highestReportedView);
    const int height = framedHeight(state, std::clamp(preferredTimelineHeight(state), 220, highestReportedView),
                                    PictureFrame::Legend::OfLanes);
    return htmlFigure([&](int width) { return viewPicture(PictureView::Timeline, state, {width, height}); },
                      "The timeline from " + formatRange(state.visible));
}

Html closeViewsHtml(const ReportedRun &run, const Diagnosis &diagnosis)
{
    Html html;
    const auto add = [&](const char *title, TimeRange range, const std::optional<Mark> &mark) {
        ViewState state = run.state;
        state.visible = range;
        if (mark)
            state.marks.push_back(*mark);
        if (const Html figure = timelineHtml(std::move(state)); !figure.isEmpty())
            html += Html::of("<h3>{}</h3>\n{}", std::string(title), figure);
    };
    std::optional<TimeRange> zoomed = run.zoomed;
    if (const std::optional<Mark> worst = markOfWorst(diagnosis)) {
        const TimeRange whole = run.scope.range;
        const TimeRange around{std::max(whole.begin, saturatingAdd(worst->range.begin, -worst->range.length())),
                               std::min(whole.end, saturatingAdd(worst->range.end, worst->range.length()))};
        if (around.length() > 0 && around.length() <= whole.length() / 2) {
            add("The first finding at its worst", around, worst);
            // Following the finding leads to much the same view.
            if (zoomed && zoomed->begin <= worst->range.begin && zoomed->end >= worst->range.end &&
                zoomed->length() / 2 <= around.length())
                zoomed.reset();
        }
    }
    if (zoomed)
        add("A closer view", *zoomed, std::nullopt);
    return html;
}

Html countersHtml(const ReportedRun &run, const std::stop_token &stop)
{
    if (!hasCounters(run.trace()))
        return {};
    std::future<Html> table = beside([&] { return seriesHtml(run, stop); });
    const Html graphs = graphsHtml(run, stop);
    return graphs + table.get();
}

} // namespace wideshot
