#include "views/counters/graph_painting.h"

#include "model/analysis/gpu/device_counters.h"
#include "model/text.h"
#include "views/common/print_colours.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/counters/plot_painter.h"
#include "views/counters/value_scale.h"
#include "views/export/picture_frame.h"

#include <QPainter>

namespace wideshot {

namespace {

constexpr int indent = 8;
constexpr int mostLevels = 2048; // bounds the memory for a crowd in a huge picture

// The highest of the series in sight, for the counters of GPUs.
QString peakCaption(const ViewState &state, std::span<const CounterId> series)
{
    const Trace &trace = *state.trace;
    if (!isDeviceCounter(trace, series.front()))
        return {};
    const CounterId highest = std::ranges::max(
        series, {}, [&](CounterId id) { return counterStatistics(trace.counters[id], state.visible).max; });
    const std::optional<CounterPeak> peak = peakOf(trace, highest, state.visible);
    if (!peak)
        return {};
    return plainText("peak " + plottedText(peak->value, trace.counters[highest].unit)) +
           (peak->cause ? " in " + state.palette->label(peak->cause->name) : "") +
           (series.size() > 1 ? " on " + seriesLabel(trace.counters[highest]) : "");
}

QString captionOf(const ViewState &state, const GraphLayout::Row &heading)
{
    if (heading.series.empty())
        return QStringLiteral("none of the shown lanes has this counter");
    const Counter &first = state.trace->counters[heading.series.front()];
    QStringList parts;
    if (state.graphs[heading.graph].quantity == Quantity::Rate)
        parts << QStringLiteral("rate");
    else if (first.kind != CounterKind::Level)
        parts << (first.kind == CounterKind::Total ? QStringLiteral("running total") : QStringLiteral("per sample"));
    if (heading.series.size() > 1 && state.graphs[heading.graph].isApart)
        parts << QStringLiteral("each series on its own scale");
    else if (heading.series.size() > mostColouredSeries)
        parts << plainText(formatCountOf(heading.series.size(), "series", "series"));
    else if (heading.series.size() == 1 && !first.owner.empty())
        parts << seriesLabel(first);
    if (const QString peak = peakCaption(state, heading.series); !peak.isEmpty())
        parts << peak;
    return parts.join(QStringLiteral(" · "));
}

// "rank 1" after "rank 0" is "1".
QString withoutSharedWords(const QString &label, const QString &first)
{
    const QString words = first.left(first.lastIndexOf(u' ') + 1);
    return label.startsWith(words) ? label.sliced(words.size()) : label;
}

void addLegend(TextLine &line, const QFontMetrics &metrics, const ViewState &state, std::span<const CounterId> series,
               bool isBrief)
{
    const auto labelOf = [&](std::size_t index) { return seriesLabel(state.trace->counters[series[index]]); };
    for (std::size_t index = 0; index < series.size(); ++index) {
        const QString rest = QStringLiteral("+%1").arg(series.size() - index);
        const int reserve = index + 1 < series.size() ? TextLine::widthOf(metrics, rest, false) : 0;
        const QRgb colour = Palette::seriesColour(index, state.theme);
        const QString label = isBrief && index > 0 ? withoutSharedWords(labelOf(index), labelOf(0)) : labelOf(index);
        const auto add = [&](const auto &sample) {
            return line.addEntry(sample, label, state.theme.mutedText, reserve);
        };
        if (!(state.theme.isPrintSafe ? add(seriesPen(index, state.theme, colour, 2)) : add(colour))) {
            line.add(rest, state.theme.mutedText);
            return;
        }
    }
}

void paintHeading(QPainter &painter, const GraphScene &scene, const GraphLayout::Row &row, int controlsWidth)
{
    const ViewState &state = scene.state;
    const CounterGraph &graph = state.graphs[row.graph];
    const int top = row.top - scene.scroll;
    painter.fillRect(0, top, scene.size.width(), row.height, state.theme.gutter);
    painter.fillRect(0, top, scene.size.width(), 1, state.theme.border);

    TextLine line(painter, QRect(indent, top + 1, qRound(scene.axis.right()) - indent - controlsWidth, row.height - 1));
    line.addBold(plainText(graph.name), state.theme.text);
    line.add(captionOf(state, row), state.theme.mutedText);
    if (state.showsLegend && !graph.isApart && row.series.size() > 1 && row.series.size() <= mostColouredSeries)
        addLegend(line, painter.fontMetrics(), state, row.series, PictureFrame::isNarrow(scene.size.width()));
}

void paintPlotFrame(QPainter &painter, const GraphScene &scene, const GraphLayout::Row &row, bool isOneOfMany)
{
    const Theme &theme = scene.state.theme;
    const int top = row.top - scene.scroll;
    const int left = qRound(scene.axis.left());
    painter.fillRect(0, top, left, row.height, theme.gutter);
    painter.fillRect(left - 1, top, 1, row.height, theme.border);
    if (!isOneOfMany)
        return;
    painter.fillRect(0, top, scene.size.width(), 1, theme.grid);
    // Between the two labels of the value axis, unless the plot is so tall that it has more.
    const int room = row.curveHeight() < 2 * painter.fontMetrics().height() ? left - indent : (left / 2);
    TextLine(painter, QRect(indent, top, room - indent, row.height))
        .add(seriesLabel(scene.state.trace->counters[row.series.front()]), theme.text);
}

void paintNoData(QPainter &painter, const GraphScene &scene, const GraphLayout::Row &row, Quantity quantity)
{
    const QRect area(qRound(scene.axis.left()) + indent, row.top - scene.scroll, qRound(scene.axis.width()) - indent,
                     row.height);
    TextLine(painter, area)
        .add(quantity == Quantity::Rate ? QStringLiteral("No rate is known in this range")
                                        : QStringLiteral("No value is known in this range"),
             scene.state.theme.mutedText);
}

} // namespace

QString seriesLabel(const Counter &counter)
{
    return plainText(counter.owner.empty() ? counter.name : counter.owner);
}

std::map<std::size_t, PlotRequest> GraphScene::requests() const
{
    std::map<std::size_t, PlotRequest> wanted;
    for (const std::size_t index : rowsInSight()) {
        const GraphLayout::Row &row = layout.rows()[index];
        if (!row.isHeading) {
            wanted[index] = {{row.series.begin(), row.series.end()},
                             state.graphs[row.graph].quantity,
                             axis,
                             std::clamp(qRound(row.curveHeight() / axis.columnWidth()), 1, mostLevels)};
        }
    }
    return wanted;
}

Plots measurePlots(const Trace &trace, const std::map<std::size_t, PlotRequest> &requests, const std::stop_token &stop)
{
    Plots plots;
    for (const auto &[row, request] : requests)
        plots.emplace(row, measurePlot(trace, request, stop));
    return plots;
}

void paintGraphs(QPaintDevice &device, PlotPainter &plotPainter, const GraphScene &scene, const Plots &plots,
                 int controlsWidth)
{
    const std::vector<GraphLayout::Row> &rows = scene.layout.rows();
    QPainter &painter = plotPainter.begin(device);
    painter.setFont(scene.state.theme.font);
    painter.fillRect(QRect(QPoint(), scene.size), scene.state.theme.background);
    for (const std::size_t index : scene.rowsInSight()) {
        const GraphLayout::Row &row = rows[index];
        if (row.isHeading) {
            paintHeading(painter, scene, row, controlsWidth);
            continue;
        }
        const bool isOneOfMany = !rows[index - 1].isHeading || rows[index - 1].series.size() > row.series.size();
        paintPlotFrame(painter, scene, row, isOneOfMany);
        const auto plot = plots.find(index);
        if (plot == plots.end())
            continue;
        plotPainter.paint(scene.state, scene.axis, row, row.top - scene.scroll, plot->second);
        if (plot->second.isEmpty() && plot->second.request.axis == scene.axis)
            paintNoData(painter, scene, row, plot->second.request.quantity);
    }
    painter.end();
}

QPicture recordGraphs(const GraphScene &scene)
{
    QPicture picture;
    if (!scene.layout.rows().empty()) {
        PlotPainter plotPainter;
        paintGraphs(picture, plotPainter, scene, measurePlots(*scene.state.trace, scene.requests()), 0);
    }
    return picture;
}

} // namespace wideshot
