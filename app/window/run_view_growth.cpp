// What a RunView does while its run grows.

#include "app/window/exporter.h"
#include "app/window/panel_dock.h"
#include "app/window/panel_layout.h"
#include "app/window/panel_list.h"
#include "app/window/run_view.h"
#include "views/common/viewport.h"
#include "views/counters/counter_graphs.h"
#include "views/overview/overview_strip.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/lane_edits.h"
#include "views/timeline/timeline_picture.h"
#include "views/timeline/timeline_view.h"

#include <QApplication>
#include <QScopedValueRollback>

#include <fnmatch.h>

namespace wideshot {

namespace {

// What the room that the lanes need depends on.
std::array<std::size_t, 3> shapeOfLanes(const ViewState &state)
{
    std::size_t depths = 0;
    for (const Stack &stack : state.trace->stacks)
        depths += stack.height;
    return {state.trace->lanes.size(), state.lanes.hiddenAtFirst.size(), depths};
}

} // namespace

void RunView::advance(ViewState later)
{
    const QScopedValueRollback arranging(m_isArranging, true);
    const bool hasOtherShape = shapeOfLanes(later) != shapeOfLanes(m_viewport.state());
    const bool hasFirstCounters = m_viewport.trace().counters.empty() && !later.trace->counters.empty();
    const bool hasOtherPanels = lacksPanelsFor(*later.trace);
    const LaneArrangement openingLanes = later.lanes;
    const std::vector<CounterGraph> openingGraphs = later.graphs;
    m_exporter.protect(later.trace);
    m_viewport.advance(std::move(later));

    arrangeGraphs(openingGraphs);
    if (hasOtherShape)
        arrangeLanes(openingLanes);
    if (hasOtherShape || hasFirstCounters)
        fitGraphs();
    showProblemCount();
    if (hasOtherPanels)
        addLackingPanels();
    if (hasOtherPanels || hasFirstCounters)
        Q_EMIT commandsChanged();
}

void RunView::arrangeLanes(const LaneArrangement &opening)
{
    if (m_timeline->nameWidth() == m_fittedNameWidth) {
        m_timeline->setNameWidth(preferredNameWidth(m_viewport.state()));
        m_fittedNameWidth = m_timeline->nameWidth();
    }
    if (m_areLanesUsers || !m_viewport.isFollowing())
        return;
    ViewState state = m_viewport.state();
    state.lanes.order = opening.order;
    state.lanes.expanded = opening.expanded;
    m_viewport.setLanes(withRanksInSight(std::move(state), m_timeline->height()));
}

// Graphs are only ever added, as one that gave way to another would be lost while the user reads it.
void RunView::arrangeGraphs(const std::vector<CounterGraph> &opening)
{
    if (!m_areGraphsUsers && opening.size() > m_viewport.state().graphs.size())
        m_viewport.setGraphs(opening);
    const std::vector<Counter> &counters = m_viewport.trace().counters;
    std::erase_if(m_awaitedCounters, [&](const std::string &name) {
        const auto found = std::ranges::find_if(
            counters, [&](const Counter &counter) { return fnmatch(name.c_str(), counter.name.c_str(), 0) == 0; });
        if (found == counters.end())
            return false;

        std::vector<CounterGraph> graphs = m_viewport.state().graphs;
        std::erase_if(graphs, [&](const CounterGraph &graph) { return graph.name == found->name; });
        graphs.insert(graphs.begin(),
                      {found->name, found->kind == CounterKind::Level ? Quantity::Value : Quantity::Rate});
        m_viewport.setGraphs(std::move(graphs));
        m_areGraphsUsers = true;
        return true;
    });
}

void RunView::showGraphWhenThere(const QString &counter)
{
    m_awaitedCounters.push_back(counter.toStdString());
}

bool RunView::lacksPanelsFor(const Trace &trace) const
{
    return !m_panels->enlargeAction()->isChecked() && std::ranges::any_of(panelKinds(), [&](const PanelKind &kind) {
        return m_panels->dock(kind.key) == nullptr && kind.applies(trace);
    });
}

void RunView::addLackingPanels()
{
    // It came to the front for want of a Summary, unless the user has gone there.
    const PanelDock *counters = m_panels->dock("Counters");
    const bool wantsSummary = m_panels->dock("Summary") == nullptr && counters->panel().isVisible() &&
                              !counters->isAncestorOf(QApplication::focusWidget());
    std::vector<PanelDock *> added;
    for (const PanelKind &kind : panelKinds()) {
        if (m_panels->dock(kind.key) == nullptr && kind.applies(m_viewport.trace()))
            added.push_back(makeDock(kind));
    }
    m_panels->add(added);
    if (PanelDock *summary = m_panels->dock("Summary"); summary != nullptr && wantsSummary)
        summary->raise();
}

bool RunView::isDrawing() const
{
    return m_timeline->isVisible() &&
           (m_timeline->canvas().exactLayer() == nullptr || m_overview->isBusy() || m_graphs->isBusy());
}

} // namespace wideshot
