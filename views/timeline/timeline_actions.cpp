#include "views/timeline/timeline_actions.h"

#include "model/thread_lanes.h"
#include "views/common/viewport.h"
#include "views/output/run_contents.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/lane_edits.h"
#include "views/timeline/lane_finder.h"
#include "views/timeline/ruler_steps.h"
#include "views/timeline/selection_steps.h"

#include <QAction>
#include <QLineEdit>

#include <algorithm>

namespace wideshot {
namespace {

constexpr double zoomStep = 0.5;
constexpr Time panStepsPerWidth = 5;

// The lane that a command is for when the keyboard is on none yet.
std::optional<LaneId> currentOrFirstLane(const LaneCanvas &canvas)
{
    if (const std::optional<LaneId> lane = canvas.currentLane())
        return lane;
    const TimelineFrame frame = canvas.frame();
    for (const PlacedRow &placed : frame.layout->visibleRows(frame.scroll)) {
        if (!placed.row->isHeader)
            return placed.row->lanes.front();
    }
    return std::nullopt;
}

// The nearest row above or below that is no header.
const Row *rowBeside(const LaneLayout &layout, LaneId lane, int step)
{
    const std::span<const Row> rows = layout.rows();
    for (auto index = layout.rowOf(lane) - rows.data() + step; index >= 0 && index < std::ssize(rows); index += step) {
        if (const Row &row = rows[static_cast<std::size_t>(index)]; !row.isHeader)
            return &row;
    }
    return nullptr;
}

void stepLane(LaneCanvas &canvas, int step)
{
    std::optional<LaneId> lane = canvas.currentLane();
    if (!lane)
        lane = currentOrFirstLane(canvas);
    else if (const Row *row = rowBeside(*canvas.frame().layout, *lane, step))
        lane = row->lanes.front();
    if (lane) {
        canvas.setCurrentLane(*lane);
        canvas.scrollTo(*lane);
    }
}

void moveLane(LaneCanvas &canvas, LaneId lane, int step)
{
    const TimelineFrame frame = canvas.frame();
    const Trace &trace = canvas.viewport().trace();
    const Row *row = rowBeside(*frame.layout, lane, step);
    while (row != nullptr && threadOf(trace, row->lanes.front()) == threadOf(trace, lane))
        row = rowBeside(*frame.layout, row->lanes.front(), step);
    if (row != nullptr) {
        canvas.viewport().setLanes(
            withMoved(canvas.viewport().state().lanes, threadsOf(trace, frame.layout->rowOf(lane)->lanes),
                      threadOf(trace, step > 0 ? row->lanes.back() : row->lanes.front()), step > 0));
        canvas.scrollTo(lane);
    }
}

void follow(LaneCanvas &canvas, bool isToReceive)
{
    Viewport &viewport = canvas.viewport();
    if (const std::optional<State> state = launchToFollow(viewport.state(), isToReceive)) {
        viewport.reveal(*state);
        return;
    }
    const std::optional<Message> message = messageToFollow(viewport.state(), isToReceive);
    if (!message)
        return;
    if (const auto state = (isToReceive ? receivingState : sendingState)(viewport.trace(), *message)) {
        viewport.reveal(*state);
        return;
    }
    viewport.setSelection(*message);
    viewport.revealTime(isToReceive ? message->receiveTime : message->sendTime,
                        isToReceive ? message->to : message->from);
}

// Marking the same range again takes the mark away.
void mark(Viewport &viewport, bool isKept)
{
    const std::optional<TimeRange> range = viewport.selectedRange();
    if (!range)
        return;
    std::vector<Mark> marks = viewport.state().marks;
    const auto isSame = [&](const Mark &old) { return old.range == *range && old.isKept == isKept; };
    if (std::erase_if(marks, isSame) == 0) {
        std::erase_if(marks, [&](const Mark &old) { return !old.isKept && (!isKept || old.range == *range); });
        const auto *state = std::get_if<State>(&viewport.state().selection);
        const QString label = state != nullptr ? viewport.state().palette->label(state->name) : QString();
        marks.push_back({.range = *range, .label = label, .isKept = isKept});
    }
    viewport.setMarks(std::move(marks));
}

void zoomToSelection(Viewport &viewport)
{
    const std::optional<TimeRange> range = viewport.selectedRange();
    if (!range)
        return;
    // A point has no length to fit.
    const Time margin = range->isEmpty() ? viewport.state().visible.length() / 20 : 0;
    viewport.zoomTo({range->begin - margin, range->end + margin});
}

} // namespace

TimelineActions::TimelineActions(LaneCanvas &canvas) : QObject(&canvas), m_canvas(canvas), m_viewport(canvas.viewport())
{
    addZoomActions();
    addSelectionActions();
    addLaneActions();
    addArrangingActions();
    addSwitches();
    for (const auto changed : {&Viewport::historyChanged, &Viewport::selectionChanged, &Viewport::marksChanged,
                               &Viewport::lanesChanged, &Viewport::looksChanged})
        connect(&m_viewport, changed, this, &TimelineActions::refresh);
    connect(&m_viewport, &Viewport::traceChanged, this, &TimelineActions::refresh);
    connect(&m_viewport, &Viewport::traceChanged, this, [this] { m_band.reset(); });
    connect(&m_viewport, &Viewport::visibleChanged, this, [this] { m_band.reset(); });
    connect(&canvas, &LaneCanvas::stepsFound, this, &TimelineActions::refresh);
    connect(&canvas, &LaneCanvas::currentLaneChanged, this, &TimelineActions::refresh);
    refresh();
}

QAction *TimelineActions::add(Group group, TimelineCommand command, const QString &text, const char *keys,
                              std::function<void()> run)
{
    auto *added = new QAction(text, this);
    added->setShortcuts(*keys != '\0' ? QKeySequence::listFromString(QString::fromLatin1(keys))
                                      : QList<QKeySequence>());
    connect(added, &QAction::triggered, this, std::move(run));
    m_canvas.addAction(added);
    m_actions.at(static_cast<std::size_t>(command)) = added;
    m_groups.at(static_cast<std::size_t>(group)).append(added);
    return added;
}

void TimelineActions::addSeparator(Group group)
{
    auto *separator = new QAction(this);
    separator->setSeparator(true);
    m_groups.at(static_cast<std::size_t>(group)).append(separator);
}

void TimelineActions::addZoomActions()
{
    using enum TimelineCommand;
    constexpr Group group = Group::Zoom;
    const auto zoom = [this](double factor) {
        return [this, factor] { m_viewport.zoom(factor, m_canvas.zoomCentre()); };
    };
    const auto pan = [this](Time direction) {
        return
            [this, direction] { m_viewport.pan(direction * m_viewport.state().visible.length() / panStepsPerWidth); };
    };
    add(group, ZoomIn, tr("Zoom &In"), "+; =", zoom(zoomStep));
    add(group, ZoomOut, tr("Zoom &Out"), "-", zoom(1 / zoomStep));
    add(group, PanLeft, tr("Pan &Left"), "Left", pan(-1));
    add(group, PanRight, tr("Pan &Right"), "Right", pan(1));
    addSeparator(group);
    add(group, ZoomToSelection, tr("&Zoom to Selection"), "F", [this] { zoomToSelection(m_viewport); });
    add(group, WholeRun, tr("&Whole Run"), "Home", [this] { m_viewport.setVisible(m_viewport.extent()); });
    addSeparator(group);
    add(group, NextStep, tr("Ne&xt Step"), "N", [this] { goToStep(true); });
    add(group, PreviousStep, tr("&Previous Step"), "Shift+N", [this] { goToStep(false); });
    addSeparator(group);
    add(group, UndoZoom, tr("&Undo Zoom"), "Ctrl+Z", [this] { m_viewport.undoZoom(); });
    add(group, RedoZoom, tr("Re&do Zoom"), "Ctrl+Shift+Z", [this] { m_viewport.redoZoom(); });
}

void TimelineActions::addSelectionActions()
{
    using enum TimelineCommand;
    constexpr Group group = Group::Selection;
    const auto reveal = [this](const std::optional<State> &state) {
        if (state)
            m_viewport.reveal(*state);
    };
    const auto step = [this, reveal](bool isNext) {
        return [this, reveal, isNext] {
            if (const std::optional<LaneId> lane = currentOrFirstLane(m_canvas))
                reveal(neighbourState(m_viewport.state(), *lane, isNext));
        };
    };
    add(group, NextState, tr("Next S&tate"), ".", step(true));
    add(group, PreviousState, tr("Previous Stat&e"), ",", step(false));
    add(group, OuterState, tr("&Outer State"), "Ctrl+Up", [this, reveal] { reveal(outerState(m_viewport.state())); });
    add(group, InnerState, tr("&Inner State"), "Ctrl+Down", [this, reveal] { reveal(innerState(m_viewport.state())); });
    add(group, FollowToReceive, tr("Follow Message to &Receive"), "]", [this] { follow(m_canvas, true); });
    add(group, FollowToSend, tr("Follow Message to &Send"), "[", [this] { follow(m_canvas, false); });
    add(group, Deselect, tr("&Deselect"), "Esc", [this] { m_viewport.setSelection({}); });
    addSeparator(group);
    add(group, Mark, tr("&Mark Selection"), "M", [this] { mark(m_viewport, false); });
    add(group, KeepMark, tr("Mark Selection and &Keep"), "Shift+M", [this] { mark(m_viewport, true); });
    add(group, ClearMarks, tr("Remo&ve All Marks"), "", [this] { m_viewport.setMarks({}); });
}

void TimelineActions::addLaneActions()
{
    using enum TimelineCommand;
    constexpr Group group = Group::Lanes;
    const auto onLane = [this](auto run) {
        return [this, run] {
            if (const std::optional<LaneId> lane = m_canvas.currentLane())
                run(*lane, *m_canvas.frame().layout->rowOf(*lane));
        };
    };
    add(group, GoToLane, tr("&Go to Lane…"), "Ctrl+P", [this] { showLaneFinder(m_canvas); });
    add(group, FilterLanes, tr("&Filter Lanes"), "Ctrl+Shift+F", [this] {
        m_canvas.filterField().setFocus();
        m_canvas.filterField().selectAll();
    });
    add(group, NextLane, tr("&Next Lane"), "Down", [this] { stepLane(m_canvas, 1); });
    add(group, PreviousLane, tr("Pre&vious Lane"), "Up", [this] { stepLane(m_canvas, -1); });
    addSeparator(group);
    add(group, ExpandLane, tr("&Expand Lane"), "E",
        onLane([this](LaneId, const Row &row) { m_viewport.setLanes(withRowToggled(m_viewport.state(), row)); }))
        ->setCheckable(true);
    add(group, PinLane, tr("&Pin Lane"), "P", onLane([this](LaneId lane, const Row &) {
            m_viewport.setLanes(withPinToggled(m_viewport.state().lanes, threadOf(m_viewport.trace(), lane)));
        }))
        ->setCheckable(true);
    add(group, HideLane, tr("&Hide Lane"), "H", onLane([this](LaneId, const Row &row) {
            m_viewport.setLanes(withHidden(m_viewport.state().lanes, row.lanes));
        }));
    add(group, MoveLaneUp, tr("Move Lane &Up"), "Alt+Up",
        onLane([this](LaneId lane, const Row &) { moveLane(m_canvas, lane, -1); }));
    add(group, MoveLaneDown, tr("Move Lane &Down"), "Alt+Down",
        onLane([this](LaneId lane, const Row &) { moveLane(m_canvas, lane, 1); }));
    addSeparator(group);
}

void TimelineActions::addArrangingActions()
{
    using enum TimelineCommand;
    constexpr Group group = Group::Lanes;
    const auto edit = [this](auto change) {
        return [this, change] {
            LaneArrangement lanes = m_viewport.state().lanes;
            change(lanes);
            m_viewport.setLanes(std::move(lanes));
        };
    };
    add(group, ExpandAll, tr("E&xpand All"), "Shift+E",
        [this] { m_viewport.setLanes(withAllExpanded(m_viewport.state())); });
    add(group, CollapseAll, tr("&Collapse All"), "Shift+C",
        edit([](LaneArrangement &lanes) { lanes.expanded.clear(); }));
    add(group, FoldProcesses, tr("F&old All Processes"), "", edit([this](LaneArrangement &lanes) {
            for (const Lane &lane : m_viewport.trace().lanes)
                lanes.foldedProcesses.insert(lane.process);
        }));
    add(group, FitAll, tr("F&it All Lanes"), "Shift+F",
        edit([](LaneArrangement &lanes) { lanes.fitsAll = !lanes.fitsAll; }))
        ->setCheckable(true);
    add(group, ShowAllLanes, tr("Show All &Lanes"), "Shift+H", edit([](LaneArrangement &lanes) {
            lanes.hidden.clear();
            lanes.filter.clear();
        }));
    add(group, SortByRank, tr("Sort by Ran&k"), "",
        edit([](LaneArrangement &lanes) { std::ranges::sort(lanes.order); }));
    add(group, ResetLanes, tr("&Reset Lanes"), "", [this] {
        const ViewState &state = m_viewport.state();
        m_viewport.setLanes(withRanksInSight({state.trace, state.theme}, m_canvas.height()));
    });
}

void TimelineActions::addSwitches()
{
    using enum TimelineCommand;
    add(Group::Shown, ShowMessages, tr("Show &Messages"), "", [this] {
        m_viewport.setShowsMessages(!m_viewport.state().showsMessages);
    })->setCheckable(true);
    add(Group::Shown, ShowInstants, tr("Show I&nstants"), "", [this] {
        m_viewport.setShowsInstants(!m_viewport.state().showsInstants);
    })->setCheckable(true);
    add(Group::Shown, ShowWaits, tr("Show W&ait States"), "Shift+W", [this] {
        m_viewport.setShowsWaits(!m_viewport.state().showsWaits);
    })->setCheckable(true);
    add(Group::Shown, ShowCriticalPath, tr("Show &Critical Path"), "Shift+P", [this] {
        m_viewport.setShowsCriticalPath(!m_viewport.state().showsCriticalPath);
    })->setCheckable(true);

    add(Group::Preferences, DragZooms, tr("Dra&g Zooms"), "", [] {})->setObjectName(QStringLiteral("dragZooms"));
    add(Group::Preferences, WheelZooms, tr("W&heel Zooms"), "", [] {})->setObjectName(QStringLiteral("wheelZooms"));
    for (QAction *preference : actions(Group::Preferences)) {
        preference->setCheckable(true);
        // Also when a remembered setting checks it.
        connect(preference, &QAction::toggled, this, [this] {
            m_viewport.setPointerPreferences(
                {.wheelZooms = action(WheelZooms)->isChecked(), .dragZooms = action(DragZooms)->isChecked()});
        });
    }
}

void TimelineActions::goToStep(bool isNext)
{
    const StepIndex &index = *finishedStepIndexOf(m_viewport.trace());
    std::optional<std::size_t> band = nearestBand(index, m_viewport.state().visible, isNext);
    if (m_band)
        band = isNext ? std::min(*m_band + 1, index.bands.size() - 1) : std::max<std::size_t>(*m_band, 1) - 1;
    if (!band)
        return;
    m_viewport.zoomTo(index.steps[index.bands[*band].place].range);
    m_band = band;
}

void TimelineActions::refresh()
{
    using enum TimelineCommand;
    const ViewState &view = m_viewport.state();
    const auto enable = [this](std::initializer_list<TimelineCommand> commands, bool isEnabled) {
        for (const TimelineCommand command : commands)
            action(command)->setEnabled(isEnabled);
    };
    const auto *state = std::get_if<State>(&view.selection);
    enable({UndoZoom}, m_viewport.canUndoZoom());
    enable({RedoZoom}, m_viewport.canRedoZoom());
    enable({ZoomToSelection, Deselect, Mark, KeepMark}, m_viewport.selectedRange().has_value());
    enable({OuterState}, state != nullptr && state->depth > 0);
    enable({InnerState}, state != nullptr && state->descendants() > 0);
    enable({FollowToReceive}, messageToFollow(view, true) || launchToFollow(view, true));
    enable({FollowToSend}, messageToFollow(view, false) || launchToFollow(view, false));
    enable({ShowWaits, ShowCriticalPath}, hasWholeTrace(*view.trace));
    const StepIndex *steps = view.trace->isGrowing ? nullptr : finishedStepIndexOf(*view.trace);
    enable({NextStep, PreviousStep}, steps != nullptr && !steps->steps.empty());
    enable({ClearMarks}, !view.marks.empty());
    enable({ShowAllLanes}, !view.lanes.hidden.empty() || !view.lanes.filter.isEmpty());
    enable({FoldProcesses}, view.trace->lanes.size() > view.trace->processes.size());

    const std::optional<LaneId> lane = m_canvas.currentLane();
    enable({ExpandLane, PinLane, HideLane, MoveLaneUp, MoveLaneDown}, lane.has_value());
    action(ExpandLane)->setChecked(lane && view.lanes.expanded.contains(*lane));
    action(PinLane)->setChecked(lane && std::ranges::count(view.lanes.pinned, threadOf(*view.trace, *lane)) > 0);
    action(FitAll)->setChecked(view.lanes.fitsAll);
    action(ShowMessages)->setChecked(view.showsMessages);
    action(ShowInstants)->setChecked(view.showsInstants);
    action(ShowWaits)->setChecked(view.showsWaits);
    action(ShowCriticalPath)->setChecked(view.showsCriticalPath);
}

std::vector<TimelineActions::Gesture> TimelineActions::gestures()
{
    return {{tr("W, S (hold)"), tr("Zoom in and out about the pointer")},
            {tr("A, D (hold)"), tr("Pan left and right")},
            {tr("Wheel, PgUp, PgDown"), tr("Scroll the lanes")},
            {tr("Ctrl+wheel, pinch, wheel on the ruler"), tr("Zoom about the pointer")},
            {tr("Shift+wheel, Shift+drag, right drag"), tr("Pan")},
            {tr("Drag"), tr("Select time and lanes; Alt turns snapping off")},
            {tr("Drag on the ruler"), tr("Select time on all lanes")},
            {tr("Middle drag"), tr("Zoom to a range")},
            {tr("Click"), tr("Select a state, an instant or a message")},
            {tr("Double click"), tr("Fit a state; zoom into a summary")},
            {tr("Right click"), tr("Open a menu")},
            {tr("Click a name"), tr("Expand or collapse a lane; fold a process or host")},
            {tr("Drag a name"), tr("Move lanes")},
            {tr("Esc while dragging"), tr("Abort the drag")}};
}

} // namespace wideshot
