#include "views/flame/flame_picture.h"

#include "model/analysis/charts/run_flame.h"
#include "model/analysis/profile.h"
#include "model/stored_profile.h"
#include "model/text.h"
#include "views/chart/chart_painting.h"
#include "views/common/qt_text.h"
#include "views/export/picture_frame.h"

#include <QPainter>

namespace wideshot {

namespace {

QString weightText(const Metric &metric, double weight)
{
    return plainText(formatAmount(metric, amountOfWeight(weight)));
}

// Of a profile whose regions may lie in one another, so that their sum means nothing.
QString overlappingFigures(const Metric &metric, const FlameFrame &frame)
{
    return frame.kind == FlameFrame::Kind::Named
               ? figureTable(figureRow(QObject::tr("Inclusive"), weightText(metric, frame.sums.weight)))
               : QString();
}

QString frameFigures(const Metric &metric, const FlameLayout &layout, const FlameFrame &frame)
{
    const auto row = [&](const QString &name, double weight) {
        return figureRow(name, weightText(metric, weight), weight / layout.tree().total(rootNode).weight);
    };
    if (frame.kind == FlameFrame::Kind::Root)
        return figureTable(figureRow(QObject::tr("All lanes together"), weightText(metric, frame.sums.weight)));
    const QString calls =
        frame.sums.isSampled
            ? QString()
            : figureRow(metric.basis == Metric::Basis::Launches ? QObject::tr("Kernels") : QObject::tr("Calls"),
                        amountText(static_cast<std::int64_t>(frame.sums.calls), ChartUnit::Count));
    if (layout.direction() == FlameDirection::TopDown) {
        return figureTable(row(QObject::tr("Inclusive"), frame.sums.weight) +
                           row(QObject::tr("Exclusive"), layout.ownWeightOf(frame)) + calls);
    }
    const FlameFrame *callee = &frame;
    while (callee->parent != 0 && layout.frames()[callee->parent].row > 1)
        callee = &layout.frames()[callee->parent];
    if (callee->parent != 0 && layout.frames()[callee->parent].kind == FlameFrame::Kind::Named)
        callee = &layout.frames()[callee->parent];
    const QString subject =
        callee == &frame ? QString()
                         : plainToolTip(QObject::tr("%1, when called this way:").arg(frameLabel(layout, *callee)));
    return subject + figureTable(row(QObject::tr("Exclusive"), frame.sums.weight) + calls);
}

// The picture's legend takes shares of time.
std::vector<NameTime> weightsByName(const FlameTree &tree)
{
    std::vector<NameTime> names;
    for (const FlameNode &node : tree.nodes() | std::views::drop(1)) {
        if (node.own.weight > 0)
            names.push_back({node.label, amountOfWeight(node.own.weight)});
    }
    return names;
}

void paintRunFlame(QPainter &painter, const ViewState &state, QSize size, const FlameChoices &choices,
                   const std::stop_token &stop)
{
    const Scope scope = state.scope();
    const PictureFrame frame(state, size, PictureFrame::Legend::Categories);
    const QRect area = frame.body().adjusted(PictureFrame::indent, 6, 1 - PictureFrame::indent, -4);
    const FlameLayout layout(runFlameTree(state, scope, stop), choices.direction, choices.focus,
                             FlameGeometry::narrowestFor(area.width()));
    std::optional<FlameMatches> matches;
    if (choices.pattern || choices.names) {
        NameSet labels = choices.pattern ? matchingLabels(layout.tree(), *choices.pattern) : *choices.names;
        labels.resize(layout.tree().labels().size());
        matches = matchFrames(layout, labels);
    }
    QStringList notes{matches ? matchText(state, layout.tree(), *matches) : QString(),
                      fittedFlameNote(layout, state.theme, area)};
    notes.removeAll(QString());
    const QString subject = choices.direction == FlameDirection::TopDown
                                ? QObject::tr("Flame graph of %1 %2")
                                : QObject::tr("Bottom-up flame graph of %1 %2");
    frame.paintTitle(
        painter, state,
        subject.arg(plainText(metricsOf(*state.trace)[state.metric].name), scopeWords(*state.trace, scope)),
        notes.join(u"; "));
    if (layout.rowCount() == 1)
        paintEmptyText(painter, state.theme, area, flameEmptyText(state));
    else
        paintFittedFlame(painter, layout, runFlameLook(state), area, {matches ? &*matches : nullptr});
    frame.paintLegend(painter, state, weightsByName(layout.tree()));
}

} // namespace

std::shared_ptr<const FlameTree> runFlameTree(const ViewState &state, const Scope &scope, const std::stop_token &stop)
{
    std::vector<std::string> labels = nameTexts(*state.trace);
    for (const auto &[name, style] : state.palette->styles()) {
        if (style.label)
            labels[name] = style.label->toStdString();
    }
    return flameTreeOf(*state.trace, scope, state.metric, std::move(labels), stop);
}

FlameLook runFlameLook(const ViewState &state)
{
    const Metric metric = metricsOf(*state.trace)[state.metric];
    return {state.theme,
            [trace = state.trace, palette = state.palette, plain = state.theme.border](const FlameLayout &layout,
                                                                                       const FlameFrame &frame) {
                const FlameNode &node = layout.tree().nodes()[frame.node];
                return node.label >= trace->names.size() || palette->isHidden(node.label) || isGap(*trace, node.tag)
                           ? plain
                           : QColor(palette->colour(node.label));
            },
            [metric, isNested = knowsNesting(*state.trace)](const FlameFrame &frame) {
                return isNested || frame.kind == FlameFrame::Kind::Named ? weightText(metric, frame.sums.weight)
                                                                         : QString();
            },
            [metric, isNested = knowsNesting(*state.trace)](const FlameLayout &layout, const FlameFrame &frame) {
                return isNested ? frameFigures(metric, layout, frame) : overlappingFigures(metric, frame);
            }};
}

QString flameEmptyText(const ViewState &state)
{
    if (state.trace->storedProfile)
        return QObject::tr("These lanes have no %1.").arg(plainText(metricsOf(*state.trace)[state.metric].name));
    if (isGpuMetric(*state.trace, state.metric))
        return QObject::tr("No GPU stream among these lanes works in this range.");
    return state.trace->stateCount == 0 ? QObject::tr("This run has no states.")
                                        : QObject::tr("No state takes time in this range.");
}

QString matchText(const ViewState &state, const FlameTree &tree, const FlameMatches &matches)
{
    if (matches.weight <= 0)
        return QObject::tr("No match");
    return QObject::tr("Matches: %1, %2")
        .arg(weightText(metricsOf(*state.trace)[state.metric], matches.weight),
             plainText(formatShare(matches.weight / tree.total(rootNode).weight)));
}

Picture chosenFlamePicture(ViewState state, QSize size, FlameChoices choices)
{
    return {size, [state = std::move(state), size, choices = std::move(choices)](QPainter &painter,
                                                                                 const std::stop_token &stop) {
                paintRunFlame(painter, state, size, choices, stop);
            }};
}

Picture flamePicture(ViewState state, QSize size, const PictureOptions &options)
{
    return chosenFlamePicture(
        std::move(state), size,
        {.direction = options.choices.isBottomUp ? FlameDirection::BottomUp : FlameDirection::TopDown,
         .names = options.names});
}

} // namespace wideshot
