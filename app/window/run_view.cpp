#include "app/window/run_view.h"

#include "app/window/exporter.h"
#include "app/window/panel_dock.h"
#include "app/window/panel_list.h"
#include "app/window/settings.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/counters/counter_graphs.h"
#include "views/find/find_box.h"
#include "views/overview/overview_strip.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"
#include "views/panel/pattern_edit.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/lane_edits.h"
#include "views/timeline/timeline_actions.h"
#include "views/timeline/timeline_picture.h"
#include "views/timeline/timeline_view.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QScrollBar>
#include <QSplitter>
#include <QToolButton>

namespace wideshot {
namespace {

constexpr auto layoutKey = "panels";
constexpr auto unhiddenLayoutKey = "panelsBeforeHiding";

} // namespace

RunView::RunView(Viewport &viewport, Exporter &exporter)
    : m_viewport(viewport), m_exporter(exporter), m_timeline(new TimelineView(viewport)),
      m_graphs(new CounterGraphs(viewport, this)), m_splitter(new QSplitter(Qt::Vertical)),
      m_findBox(new FindBox(viewport)), m_tools(new QWidget)
{
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    setContextMenuPolicy(Qt::PreventContextMenu);
    setFocusProxy(m_timeline);
    addPictures();
    addPanels();
    addTools();
    rememberPreferences();
    exporter.protect(viewport.state().trace);
}

RunView::~RunView()
{
    delete m_tools;
}

void RunView::addPictures()
{
    m_splitter->setChildrenCollapsible(false);
    m_splitter->setHandleWidth(1);
    m_splitter->addWidget(m_timeline);
    m_splitter->addWidget(m_graphs);
    m_splitter->setStretchFactor(0, 1);
    auto *centre = new QWidget;
    auto *layout = new QVBoxLayout(centre);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(new OverviewStrip(m_viewport));
    layout->addWidget(m_splitter, 1);
    setCentralWidget(centre);
    connect(&m_viewport, &Viewport::graphsChanged, this, &RunView::fitGraphs, Qt::QueuedConnection);
    connect(m_splitter, &QSplitter::splitterMoved, this, [this] { m_areGraphsSized = true; });
}

void RunView::addPanels()
{
    for (const PanelKind &kind : panelKinds()) {
        if (kind.applies(m_viewport.trace()))
            m_docks.push_back(new PanelDock(kind, kind.make(m_viewport), this));
    }
    m_exporter.serve(*this, m_viewport.state().title);
    if (PanelDock *profile = dock("Profile"))
        connect(m_timeline, &TimelineView::profileRequested, profile, &PanelDock::bringToFront);
    if (PanelDock *events = dock("Events"))
        connect(m_timeline, &TimelineView::eventsRequested, events, &PanelDock::bringToFront);
}

PanelDock *RunView::dock(std::string_view key) const
{
    const auto found = std::ranges::find(m_docks, key, [](PanelDock *each) { return each->kind().key; });
    return found == m_docks.end() ? nullptr : *found;
}

void RunView::addTools()
{
    auto *layout = new QHBoxLayout(m_tools);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(m_findBox, 1);
    layout->addSpacing(12);
    using enum TimelineCommand;
    for (const auto &[command, iconName] : {std::pair{UndoZoom, "back"},
                                            {RedoZoom, "forward"},
                                            {ZoomOut, "zoom-out"},
                                            {ZoomIn, "zoom-in"},
                                            {WholeRun, "whole"}}) {
        QAction *action = m_timeline->commands().action(command);
        action->setIcon(icon(iconName));
        layout->addWidget(toolButton(action));
    }
    if (const std::size_t count = m_viewport.trace().problems.size(); count > 0) {
        auto *action =
            new QAction(icon("warning", QPalette::BrightText), plainText(formatCountOf(count, "problem")), this);
        action->setToolTip(tr("Parts of the input were skipped, repaired or inferred. Click to see which."));
        connect(action, &QAction::triggered, dock("Problems"), &PanelDock::bringToFront);
        QToolButton *badge = toolButton(action);
        badge->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        setRole(*badge, "badge");
        layout->addSpacing(8);
        layout->addWidget(badge);
    }
    connect(m_timeline, &TimelineView::findRequested, m_findBox, &FindBox::findName);
    connect(&m_findBox->edit(), &PatternEdit::escaped, m_timeline, qOverload<>(&QWidget::setFocus));
}

void RunView::rememberPreferences()
{
    for (QAction *action : m_timeline->commands().actions(TimelineActions::Group::Preferences))
        connect(action, &QAction::triggered, this, [action](bool isOn) { setSetting(action->objectName(), isOn); });
}

QAction *RunView::currentExport(Export what) const
{
    QAction *current = nullptr;
    std::tuple<bool, bool, bool> best;
    const QWidget *focus = QApplication::focusWidget();
    for (PanelDock *each : m_docks) {
        for (const Panel *panel : panelsIn(*each)) {
            const bool hasFocus = panel->isAncestorOf(focus);
            const std::tuple nearness(hasFocus, panel->isVisible() && each->isAncestorOf(focus), panel->isVisible());
            // Of nested panels with the focus, the innermost comes last.
            if (panel->action(what) && (!current || hasFocus || nearness > best)) {
                current = panel->action(what);
                best = nearness;
            }
        }
    }
    return current;
}

QSize RunView::pictureSize() const
{
    return centralWidget()->size().expandedTo({1280, 720});
}

void RunView::exportPicture(PictureView view, const QString &name)
{
    m_exporter.exportPicture(viewPictureMaker(view, m_viewport.state()), pictureSize(),
                             m_viewport.state().title + ' ' + name);
}

void RunView::copyPicture(PictureView view)
{
    m_exporter.copyPicture(viewPictureMaker(view, m_viewport.state()), pictureSize());
}

void RunView::takeLayout()
{
    for (QAction *action : m_timeline->commands().actions(TimelineActions::Group::Preferences))
        action->setChecked(setting(action->objectName()).toBool());
    resetLayout();
    restoreState(setting(layoutKey).toByteArray());
    QMetaObject::invokeMethod(this, &RunView::fitPictures, Qt::QueuedConnection);
}

void RunView::leaveLayout()
{
    setSetting(layoutKey, saveState());
    for (PanelDock *dock : m_docks) {
        if (dock->isFloating())
            dock->hide();
    }
}

void RunView::resetLayout()
{
    for (std::size_t place = 0; PanelDock * dock : m_docks) {
        const bool isAtSide = dock->kind().isAtSide;
        dock->setFloating(false);
        addDockWidget(isAtSide ? Qt::RightDockWidgetArea : Qt::BottomDockWidgetArea, dock);
        if (!isAtSide && place > 0)
            tabifyDockWidget(m_docks.front(), dock);
        dock->show();
        ++place;
    }
    m_docks.front()->raise();
    const QSize room = window()->size();
    PanelDock *details = dock("Details");
    resizeDocks({m_docks.front(), details, m_docks.back()},
                {room.height() * 29 / 100, room.height() / 2, room.height() * 2 / 5}, Qt::Vertical);
    resizeDocks({details}, {std::max(290, room.width() * 18 / 100)}, Qt::Horizontal);
}

void RunView::togglePanels()
{
    if (!std::ranges::all_of(m_docks, &QWidget::isHidden)) {
        setSetting(unhiddenLayoutKey, saveState());
        std::ranges::for_each(m_docks, &QWidget::hide);
    } else if (!restoreState(setting(unhiddenLayoutKey).toByteArray())) {
        resetLayout();
    }
}

void RunView::takeSettings(const RunView &other)
{
    m_areLanesArranged = other.m_areLanesArranged;
    for (PanelDock *each : m_docks) {
        if (PanelDock *before = other.dock(each->kind().key))
            takePanelSettings(*each, *before);
    }
    m_findBox->argumentsAction()->setChecked(other.m_findBox->argumentsAction()->isChecked());
    m_findBox->edit().setText(other.m_findBox->edit().text());
    m_timeline->setNameWidth(other.m_timeline->nameWidth());
    QMetaObject::invokeMethod(
        this,
        [this, position = other.m_timeline->canvas().scrollBar().value()] {
            m_timeline->canvas().scrollBar().setValue(position);
        },
        Qt::QueuedConnection);
}

// The graphs get what they ask for, but the lanes keep the larger part if they need it.
void RunView::fitGraphs()
{
    const int room = m_splitter->height();
    const int wanted = m_graphs->sizeHint().height();
    const int lanes = preferredTimelineHeight(m_viewport.state());
    const int spare = std::min(room - lanes - room / 10, wanted * 3 / 2);
    const int share = lanes > room ? room / 3 : room * 2 / 5;
    const int height = std::min(std::max(std::min(wanted, share), spare), m_graphs->maximumHeight());
    if (!m_areGraphsSized || m_graphs->height() < height)
        m_splitter->setSizes({room - height - m_splitter->handleWidth(), height});
}

// How much room the lanes have is known only once the panels are in their places.
void RunView::fitPictures()
{
    fitGraphs();
    if (std::exchange(m_areLanesArranged, true))
        return;
    m_viewport.setLanes(withRanksInSight(m_viewport.state(), m_timeline->height()));
    fitGraphs();
}

void RunView::resizeEvent(QResizeEvent *event)
{
    QMainWindow::resizeEvent(event);
    if (!m_areGraphsSized)
        fitGraphs();
}

} // namespace wideshot
