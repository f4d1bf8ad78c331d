#include "views/counters/heading_controls.h"

#include "views/common/viewport.h"

#include <QMenu>
#include <QPainter>

namespace wideshot {

namespace {

using Kind = GraphControl::Kind;

constexpr int padding = 7;
constexpr int groupGap = 10;

std::vector<GraphControl> controlsOf(const CounterGraph &graph, bool hasSeveralSeries)
{
    std::vector<GraphControl> controls;
    if (hasSeveralSeries) {
        controls.push_back({Kind::Overlaid, "Overlaid", "All series in one plot", !graph.isApart});
        controls.push_back({Kind::Apart, "Apart", "One plot for each series", graph.isApart});
    }
    controls.push_back({Kind::Value, "Value", "Plot the samples as they are", graph.quantity == Quantity::Value});
    controls.push_back({Kind::Rate, "Rate", "Plot the change per second", graph.quantity == Quantity::Rate});
    controls.push_back({Kind::Remove, "×", "Hide this graph"});
    return controls;
}

void place(std::vector<GraphControl> &controls, const Theme &theme, int right, int top, int height)
{
    const QFontMetrics metrics(theme.smallFont());
    for (GraphControl &control : controls | std::views::reverse) {
        const int width = metrics.horizontalAdvance(control.label) + (2 * padding);
        const bool startsGroup = control.kind != Kind::Rate && control.kind != Kind::Apart;
        control.area = QRect(right - width, top, width, height);
        right -= width + (startsGroup ? groupGap : 0);
    }
}

} // namespace

std::vector<CounterGraph> GraphControl::applyTo(std::vector<CounterGraph> graphs, std::size_t graph) const
{
    if (kind == Kind::Remove)
        graphs.erase(graphs.begin() + static_cast<std::ptrdiff_t>(graph));
    else if (kind == Kind::Value || kind == Kind::Rate)
        graphs[graph].quantity = kind == Kind::Rate ? Quantity::Rate : Quantity::Value;
    else
        graphs[graph].isApart = kind == Kind::Apart;
    return graphs;
}

std::vector<GraphControl> headingControls(const ViewState &state, const GraphLayout::Row &heading, int right)
{
    std::vector<GraphControl> controls = controlsOf(state.graphs[heading.graph], heading.series.size() > 1);
    place(controls, state.theme, right - 2, heading.top + 3, heading.height - 5);
    return controls;
}

int headingControlsWidth(const Theme &theme)
{
    std::vector<GraphControl> controls = controlsOf({}, true);
    place(controls, theme, 0, 0, 1);
    return groupGap - controls.front().area.left();
}

void paintControl(QPainter &painter, const Theme &theme, const GraphControl &control, bool isHovered)
{
    painter.save();
    if (control.isOn || isHovered) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(withAlpha(theme.mutedText, control.isOn ? 0.2F : 0.1F));
        painter.drawRoundedRect(control.area, 4, 4);
    }
    painter.setFont(control.kind == Kind::Remove ? theme.font : theme.smallFont());
    painter.setPen(control.isOn || isHovered ? theme.text : theme.mutedText);
    painter.drawText(control.area, Qt::AlignCenter, control.label);
    painter.restore();
}

void addGraphActions(QMenu &menu, Viewport &viewport, const GraphLayout::Row &heading)
{
    const std::size_t graph = heading.graph;
    const auto graphs = std::make_shared<const std::vector<CounterGraph>>(viewport.state().graphs);
    const auto addMove = [&](const QString &label, std::size_t other) {
        const auto move = [&viewport, graphs, graph, other] {
            std::vector<CounterGraph> moved = *graphs;
            std::swap(moved[graph], moved[other]);
            viewport.setGraphs(std::move(moved));
        };
        menu.addAction(label, &viewport, move)->setEnabled(other < graphs->size());
    };
    for (const GraphControl &control : controlsOf(graphs->at(graph), heading.series.size() > 1)) {
        const bool removes = control.kind == Kind::Remove;
        if (removes) {
            addMove(QStringLiteral("Move Up"), graph == 0 ? graphs->size() : graph - 1);
            addMove(QStringLiteral("Move Down"), graph + 1);
        }
        QAction *action = menu.addAction(
            removes ? QStringLiteral("Hide Graph") : control.label, &viewport,
            [&viewport, graphs, graph, control] { viewport.setGraphs(control.applyTo(*graphs, graph)); });
        action->setCheckable(!removes);
        action->setChecked(control.isOn);
        if (control.kind == Kind::Apart || control.kind == Kind::Rate)
            menu.addSeparator();
    }
}

} // namespace wideshot
