// What a RunView gives to a saved view, and takes from one.

#include "app/commands/saved_view/saved_view.h"
#include "app/window/panel_dock.h"
#include "app/window/panel_layout.h"
#include "app/window/run_view.h"
#include "views/common/viewport.h"
#include "views/find/find_box.h"
#include "views/panel/pattern_edit.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/timeline_view.h"

#include <QAction>
#include <QScrollBar>

namespace wideshot {

WidgetPlace RunView::widgetPlace() const
{
    WidgetPlace place{.topLane = m_topLane, .areLanesUsers = m_areLanesUsers, .areGraphsUsers = m_areGraphsUsers};
    if (const PatternEdit *field = nameField())
        place.find = field->expression();
    if (!m_timeline)
        return place;
    place.findsInArguments = m_findBox->argumentsAction()->isChecked();
    if (const TimelineFrame frame = m_timeline->canvas().frame(); frame.scroll > 0) {
        if (const std::optional<PlacedRow> top = frame.layout->rowAt(frame.layout->pinnedHeight(), frame.scroll))
            place.topLane = top->row->lanes.front();
    }
    return place;
}

void RunView::takeWidgetPlace(const SavedPlace &place)
{
    seekNames(QString::fromStdString(place.find));
    if (!m_timeline)
        return;
    m_findBox->argumentsAction()->setChecked(place.findsInArguments);
    m_areLanesArranged = m_areLanesUsers = place.lanes.expanded || place.lanes.fitsAll;
    m_areGraphsUsers = place.graphs.has_value();
    std::vector<std::string> missing;
    const std::vector<LaneId> top = lanesOfList(m_viewport.trace(), place.lanes.top, missing);
    m_topLane = top.empty() ? std::nullopt : std::optional(top.front());
    m_timeline->canvas().scrollBar().setValue(0);
    if (!m_isNew && isVisible())
        fitPictures();
}

void RunView::scrollToTopLane()
{
    const std::optional<LaneId> lane = std::exchange(m_topLane, std::nullopt);
    const std::shared_ptr<const LaneLayout> lanes = m_timeline->canvas().frame().layout;
    if (const Row *row = lane && *lane < m_viewport.trace().lanes.size() ? lanes->rowOf(*lane) : nullptr)
        m_timeline->canvas().scrollBar().setValue(row->top - lanes->pinnedHeight());
}

void RunView::showState(const ViewState &state)
{
    if (m_laneFilter)
        m_laneFilter->setText(state.lanes.filter);
    if (state.notes != m_viewport.state().notes)
        m_panels->dock("Notes")->raise();
    m_viewport.setNotes(state.notes);
    m_viewport.setMarks(state.marks);
    m_viewport.setNameStyles(state.palette->styles());
    m_viewport.setLanes(state.lanes);
    m_viewport.setGraphs(state.graphs);
    m_viewport.setVisible(state.visible);
    m_viewport.setSelection(state.selection);
    m_viewport.setShowsMessages(state.showsMessages);
    m_viewport.setShowsInstants(state.showsInstants);
    m_viewport.setShowsWaits(state.showsWaits);
    m_viewport.setShowsCriticalPath(state.showsCriticalPath);
    m_viewport.setMetric(state.metric);
}

} // namespace wideshot
