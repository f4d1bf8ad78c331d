#include "views/histogram/histogram_picture.h"

#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/export/picture_frame.h"

#include <QPainter>

namespace wideshot {

namespace {

std::vector<NameId> histogramNames(const Trace &trace, const Scope &scope, const HistogramChoices &choices,
                                   const std::stop_token &stop)
{
    if (choices.name)
        return {*choices.name};
    std::vector<NameId> names;
    if (!choices.names) {
        if (const std::optional<NameId> telling = tellingName(trace, scope, stop))
            names.push_back(*telling);
        return names;
    }
    names = stateNames(trace);
    std::erase_if(names, [&](NameId name) { return !(*choices.names)[name]; });
    return names;
}

// "MPI_Send, MPI_Sendrecv and 2 more names".
QString namesInWords(const Palette &palette, std::span<const NameId> names)
{
    constexpr std::size_t mostListed = 3;
    constexpr qsizetype longest = 200;
    QStringList labels;
    for (const NameId name : names | std::views::take(mostListed))
        labels.append(palette.label(name).left(longest));
    if (names.size() <= mostListed)
        return labels.join(u", ");
    return QObject::tr("%1 and %2")
        .arg(labels.join(u", "), plainText(formatCountOf(names.size() - mostListed, "more name")));
}

void addHistogramFigures(const Histogram &numbers, BinChart &chart)
{
    const CallTotals &totals = numbers.totals;
    const auto add = [&](const QString &name, Time time) {
        chart.figures.push_back({name, amountText(time, ChartUnit::Time)});
    };
    chart.figures.push_back({chart.countName, amountText(static_cast<std::int64_t>(totals.calls), ChartUnit::Count)});
    add(QObject::tr("Min"), totals.min);
    for (std::size_t index = 0; const int percent : Histogram::percents) {
        const QString name = percent == 50 ? QObject::tr("Median") : QStringLiteral("%1%").arg(percent);
        add(name, numbers.percentiles.at(index));
        chart.markers.push_back({numbers.percentiles.at(index++), name});
    }
    add(QObject::tr("Max"), totals.max);
    add(QObject::tr("Mean"), totals.sum / static_cast<Time>(totals.calls));
    add(QObject::tr("Total"), totals.sum);
    chart.markers.insert(chart.markers.begin() + 1, {totals.max, QObject::tr("Max")});
}

} // namespace

NamedHistogram::NamedHistogram(const ViewState &state, const Scope &scope, const HistogramChoices &choices,
                               const std::stop_token &stop)
    : names(histogramNames(*state.trace, scope, choices, stop)),
      numbers(histogram(*state.trace, scope, nameSetOf(*state.trace, names), choices.options, stop)),
      chart{.bins = numbers.bins,
            .plots = choices.plots,
            .colour = names.size() == 1 ? QColor(state.palette->colour(names.front())) : state.theme.accent,
            .countName = QObject::tr("Calls"),
            .sumName = QObject::tr("Time"),
            .total = {{}, numbers.totals.calls, numbers.totals.sum}}
{
    if (numbers.totals.calls > 0)
        addHistogramFigures(numbers, chart);
    else if (!names.empty())
        chart.emptyText = QObject::tr("No call of %1 begins in this range.").arg(namesInWords(*state.palette, names));
    else
        chart.emptyText =
            choices.names ? QObject::tr("No state has such a name.") : QObject::tr("No states in this range.");
}

Picture chosenHistogramPicture(ViewState state, Scope scope, QSize size, HistogramChoices choices)
{
    return {size, [state = std::move(state), scope = std::move(scope), size,
                   choices = std::move(choices)](QPainter &painter, const std::stop_token &stop) {
                const NamedHistogram shown(state, scope, choices, stop);
                const PictureFrame frame(state, size, PictureFrame::Legend::None);
                const QString names =
                    shown.names.empty() ? QObject::tr("states") : namesInWords(*state.palette, shown.names);
                frame.paintTitle(painter, state,
                                 QObject::tr("Durations of %1 %2").arg(names, scopeWords(*state.trace, scope)), {});
                paintBinChart(painter, shown.chart, state.theme, frame.body().adjusted(0, 4, 0, -4));
            }};
}

Picture histogramPicture(ViewState state, QSize size, const PictureOptions &options)
{
    Scope scope = state.scope();
    return chosenHistogramPicture(std::move(state), std::move(scope), size, {options.name, options.names});
}

} // namespace wideshot
