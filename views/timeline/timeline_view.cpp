#include "views/timeline/timeline_view.h"

#include "model/thread_lanes.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/source/source_action.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/lane_edits.h"
#include "views/timeline/lane_footer.h"
#include "views/timeline/overlays.h"
#include "views/timeline/timeline_actions.h"
#include "views/timeline/timeline_keys.h"
#include "views/timeline/timeline_pointer.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QInputDialog>
#include <QMenu>
#include <QVBoxLayout>

namespace wideshot {

TimelineView::TimelineView(Viewport &viewport, QWidget *parent)
    : QWidget(parent), m_canvas(new LaneCanvas(viewport, this)), m_commands(new TimelineActions(*m_canvas)),
      m_source(new SourceAction(this, [&viewport] { return selectedSource(viewport.state()); }))
{
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_canvas, 1);
    layout->addWidget(new LaneFooter(*m_canvas, *m_commands, this));
    setFocusProxy(m_canvas);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    new TimelineKeys(*m_canvas);
    connect(new TimelinePointer(*m_canvas), &TimelinePointer::menuRequested, this, &TimelineView::showMenu);
}

int TimelineView::scrollPosition() const
{
    const TimelineFrame frame = m_canvas->frame();
    return static_cast<int>(std::lround(frame.scroll / frame.pixelRatio()));
}

int TimelineView::nameWidth() const
{
    return m_canvas->viewport().leftMargin();
}

void TimelineView::setNameWidth(int width)
{
    m_canvas->setNameWidth(width);
}

void TimelineView::showMenu(QPoint position, bool isAtPointer)
{
    using enum TimelineCommand;
    Viewport &viewport = m_canvas->viewport();
    const TimelineFrame frame = m_canvas->frame();
    const Row *row = isAtPointer ? frame.rowAt(position).value_or(PlacedRow()).row : nullptr;
    auto *menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);

    if (const auto mark = isAtPointer ? markAt(viewport.state(), frame, position) : std::nullopt) {
        addMarkEntries(*menu, *mark);
    } else if (row != nullptr && frame.namesRect().contains(position)) {
        m_canvas->setCurrentLane(row->lanes.front());
        addRowEntries(*menu, frame, *row);
    } else {
        const auto *area = std::get_if<Scope>(&viewport.state().selection);
        if (row != nullptr && (area == nullptr || !area->range.contains(frame.axis.time(position.x())))) {
            m_canvas->setCurrentLane(row->lanes.front());
            const Target target = targetAt(viewport.state(), frame, m_canvas->exactLayer(), position);
            viewport.setSelection(selectionOf(viewport.state(), target));
        }
        addSelectionEntries(*menu);
        addCommands(*menu, {ExpandLane, PinLane, HideLane});
        addCommands(*menu, {ShowWaits, ShowCriticalPath});
        addCommands(*menu, {UndoZoom, WholeRun, FitAll, ShowAllLanes, ClearMarks});
    }
    menu->popup(m_canvas->mapToGlobal(position));
}

// Leaves out those that cannot be used now.
void TimelineView::addCommands(QMenu &menu, std::initializer_list<TimelineCommand> commands) const
{
    for (const TimelineCommand command : commands) {
        if (QAction *action = m_commands->action(command); action->isEnabled())
            menu.addAction(action);
    }
    menu.addSeparator();
}

void TimelineView::addSelectionEntries(QMenu &menu)
{
    using enum TimelineCommand;
    Viewport &viewport = m_canvas->viewport();
    const ViewState &view = viewport.state();
    addCommands(menu, {ZoomToSelection, FollowToReceive, FollowToSend, OuterState, Mark, KeepMark});
    if (const auto *area = std::get_if<Scope>(&view.selection)) {
        menu.addAction(tr("Show Only These Lanes"), this, [&viewport, lanes = area->lanes] {
            viewport.setLanes(withOnly(viewport.state().lanes, lanes));
        });
    }
    if (m_source->request().subject)
        menu.addAction(m_source);
    if (!m_hasPanels)
        return;
    if (const auto *state = std::get_if<State>(&view.selection)) {
        const NameId name = state->name;
        menu.addAction(tr("Find All of This Name"), this, [this, name] { Q_EMIT findRequested(name); });
        menu.addAction(tr("Copy Name"), this, [whole = plainText(view.trace->names[name].text)] {
            QGuiApplication::clipboard()->setText(whole);
        });
        menu.addAction(tr("Hide This Name"), this, [&viewport, name] {
            std::map<NameId, NameStyle> styles = viewport.state().palette->styles();
            styles[name].isHidden = true;
            viewport.setSelection({});
            viewport.setNameStyles(std::move(styles));
        });
    }
    if (std::holds_alternative<State>(view.selection) || std::holds_alternative<Scope>(view.selection))
        menu.addAction(tr("Show in Profile"), this, &TimelineView::profileRequested);
    if (!std::holds_alternative<std::monostate>(view.selection))
        menu.addAction(tr("Show in Events"), this, &TimelineView::eventsRequested);
    menu.addSeparator();
}

void TimelineView::addRowEntries(QMenu &menu, const TimelineFrame &frame, const Row &row)
{
    using enum TimelineCommand;
    Viewport &viewport = m_canvas->viewport();
    // The row lives as long as its layout does.
    const auto addEdit = [&](const QString &text, auto edit) {
        menu.addAction(text, this,
                       [&viewport, layout = frame.layout, edit] { viewport.setLanes(edit(viewport.state())); });
    };
    if (row.kind == Row::Kind::Lane) {
        addCommands(menu, {ExpandLane, PinLane, MoveLaneUp, MoveLaneDown, HideLane});
    } else {
        if (canToggle(viewport.trace(), row))
            addEdit(row.isHeader ? tr("Fold") : tr("Unfold"),
                    [&row](const ViewState &view) { return withRowToggled(view, row); });
        addEdit(tr("Hide These Lanes"), [&row](const ViewState &view) { return withHidden(view.lanes, row.lanes); });
    }
    addEdit(tr("Hide All Others"),
            [&row](const ViewState &view) { return withOnly(view.lanes, withCompanions(*view.trace, row.lanes)); });
    addCommands(menu, {ShowAllLanes});
    addCommands(menu, {ExpandAll, CollapseAll, FoldProcesses, FitAll, SortByRank, ResetLanes});
}

void TimelineView::addMarkEntries(QMenu &menu, std::size_t index)
{
    Viewport &viewport = m_canvas->viewport();
    const std::vector<Mark> marks = viewport.state().marks;
    menu.addAction(tr("Zoom to Mark"), this, [&viewport, range = marks[index].range] { viewport.zoomTo(range); });
    menu.addAction(tr("Rename Mark…"), this, [this, &viewport, marks, index] {
        auto *dialog = new QInputDialog(this);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setWindowTitle(tr("Rename Mark"));
        dialog->setLabelText(tr("Name:"));
        dialog->setTextValue(marks[index].label);
        connect(dialog, &QInputDialog::textValueSelected, this, [&viewport, marks, index](const QString &label) {
            std::vector<Mark> renamed = marks;
            renamed[index] = {.range = marks[index].range, .label = label, .isKept = true};
            viewport.setMarks(std::move(renamed));
        });
        dialog->open();
    });
    menu.addAction(tr("Remove Mark"), this, [&viewport, marks, index] {
        std::vector<Mark> rest = marks;
        rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(index));
        viewport.setMarks(std::move(rest));
    });
    addCommands(menu, {TimelineCommand::ClearMarks});
}

} // namespace wideshot
