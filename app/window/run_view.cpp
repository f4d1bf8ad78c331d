#include "app/window/run_view.h"

#include "app/window/exporter.h"
#include "app/window/panel_dock.h"
#include "app/window/panel_layout.h"
#include "app/window/panel_list.h"
#include "app/window/settings.h"
#include "model/text.h"
#include "views/breakdown/interval_tree.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/counters/counter_graphs.h"
#include "views/find/find_box.h"
#include "views/output/run_contents.h"
#include "views/overview/overview_strip.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"
#include "views/panel/pattern_edit.h"
#include "views/panel/table_panel.h"
#include "views/summary/summary_panel.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/lane_edits.h"
#include "views/timeline/timeline_actions.h"
#include "views/timeline/timeline_picture.h"
#include "views/timeline/timeline_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QCoreApplication>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSplitter>
#include <QToolButton>

namespace wideshot {

namespace {

// With a style sheet, Qt tells a widget of a new style each time that it or an ancestor gets a parent, though the style
// is the same. Acting on that takes half the time of making the panels, and polishing does it all again.
class EarlyStyleChangeFilter : public QObject
{
public:
    EarlyStyleChangeFilter() { QCoreApplication::instance()->installEventFilter(this); }

protected:
    bool eventFilter(QObject *watched, QEvent *event) override
    {
        return event->type() == QEvent::StyleChange && watched->isWidgetType() &&
               !static_cast<QWidget *>(watched)->testAttribute(Qt::WA_WState_Polished);
    }
};

} // namespace

RunView::RunView(Viewport &viewport, Exporter &exporter, QWidget *parent)
    : QMainWindow(parent), m_viewport(viewport), m_exporter(exporter), m_tools(new QWidget)
{
    const EarlyStyleChangeFilter whileMade;
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    setContextMenuPolicy(Qt::PreventContextMenu);
    if (hasTimeline(viewport.trace()))
        addPictures();
    addPanels();
    addTools();
    exporter.protect(viewport.state().trace);
}

RunView::~RunView()
{
    delete m_tools;
}

void RunView::addPictures()
{
    pauseJobsUntilFirstPicture();
    m_timeline = new TimelineView(m_viewport);
    m_graphs = new CounterGraphs(m_viewport, this);
    m_splitter = new QSplitter(Qt::Vertical);
    setFocusProxy(m_timeline);
    rememberPreferences();
    m_splitter->setChildrenCollapsible(false);
    m_splitter->setHandleWidth(1);
    m_splitter->addWidget(m_timeline);
    m_splitter->addWidget(m_graphs);
    m_splitter->setStretchFactor(0, 1);
    auto *centre = new QWidget;
    auto *layout = new QVBoxLayout(centre);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    m_overview = new OverviewStrip(m_viewport);
    layout->addWidget(m_overview);
    layout->addWidget(m_splitter, 1);
    setCentralWidget(centre);
    connect(&m_viewport, &Viewport::graphsChanged, this, &RunView::fitGraphs, Qt::QueuedConnection);
    connect(&m_viewport, &Viewport::lanesChanged, this,
            [this] { m_areLanesUsers = m_areLanesUsers || !m_isArranging; });
    connect(&m_viewport, &Viewport::graphsChanged, this,
            [this] { m_areGraphsUsers = m_areGraphsUsers || !m_isArranging; });
    m_fittedNameWidth = m_timeline->nameWidth();
    connect(m_splitter, &QSplitter::splitterMoved, this, [this] { m_areGraphsSized = true; });
}

PanelDock *RunView::makeDock(const PanelKind &kind)
{
    Panel *panel = kind.make(m_viewport);
    m_exporter.serve(*panel, m_viewport.state().title);
    if (const auto *summary = qobject_cast<SummaryPanel *>(panel)) {
        connect(summary, &SummaryPanel::intervalRequested, this, [this](IntervalId interval) {
            m_panels->dock("Breakdown")->bringToFront();
            findChild<IntervalTree *>()->choose(interval);
        });
    }
    return new PanelDock(kind, panel, this);
}

// The analyses, the overview and the graphs would take the cores from it.
void RunView::pauseJobsUntilFirstPicture()
{
    using namespace std::chrono_literals;
    auto *pause = new JobPause(this);
    auto *timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, [this, pause, timer, due = QDeadlineTimer(1s)] {
        if (!m_timeline->isVisible() || m_timeline->canvas().exactLayer() != nullptr || due.hasExpired()) {
            timer->stop();
            delete pause;
        }
    });
    timer->start(4ms);
}

void RunView::addPanels()
{
    std::vector<PanelDock *> docks;
    for (const PanelKind &kind : panelKinds()) {
        if (kind.applies(m_viewport.trace()))
            docks.push_back(makeDock(kind));
    }
    using enum PanelLayout::Centre;
    const PanelLayout::Centre ofTimeline = m_viewport.trace().storedBreakdown ? Stamps
                                           : m_viewport.trace().isGrowing     ? Growing
                                                                              : Timeline;
    m_panels = new PanelLayout(*this, std::move(docks), m_timeline ? ofTimeline : None);
    if (!m_timeline)
        return;
    connect(m_timeline, &TimelineView::profileRequested, m_panels->dock("Profile"), &PanelDock::bringToFront);
    connect(m_timeline, &TimelineView::eventsRequested, m_panels->dock("Events"), &PanelDock::bringToFront);
    connect(&m_viewport, &Viewport::revealed, m_panels, &PanelLayout::shrink);
}

void RunView::addTimelineTools(QBoxLayout &layout)
{
    m_findBox = new FindBox(m_viewport);
    layout.addWidget(m_findBox, 1);
    layout.addSpacing(12);
    using enum TimelineCommand;
    for (const auto &[command, iconName] : {std::pair{UndoZoom, "back"},
                                            {RedoZoom, "forward"},
                                            {ZoomOut, "zoom-out"},
                                            {ZoomIn, "zoom-in"},
                                            {WholeRun, "whole"}}) {
        QAction *action = m_timeline->commands().action(command);
        action->setIcon(icon(iconName));
        layout.addWidget(toolButton(action));
    }
    connect(m_timeline, &TimelineView::findRequested, m_findBox, &FindBox::findName);
    connect(&m_findBox->edit(), &PatternEdit::escaped, m_timeline, qOverload<>(&QWidget::setFocus));
}

void RunView::addLaneTools(QBoxLayout &layout)
{
    m_laneFilter = new PatternEdit(tr("Filter lanes"), "filter");
    m_laneFilter->setAccessibleName(m_laneFilter->placeholderText());
    m_laneFilter->setText(m_viewport.state().lanes.filter);
    m_laneFilter->setMaximumWidth(260);
    connect(m_laneFilter, &PatternEdit::patternChanged, this, [this] {
        LaneArrangement lanes = m_viewport.state().lanes;
        lanes.filter = QString::fromStdString(m_laneFilter->expression());
        m_viewport.setLanes(std::move(lanes));
    });
    auto *all = new QAction(tr("Show All Lanes"), this);
    QToolButton *button = toolButton(all);
    setRole(*button, "link");
    connect(all, &QAction::triggered, this, [this] {
        LaneArrangement lanes = m_viewport.state().lanes;
        lanes.hidden.clear();
        m_viewport.setLanes(std::move(lanes));
        m_laneFilter->clear();
    });
    connect(&m_viewport, &Viewport::lanesChanged, button,
            [this, button] { button->setHidden(m_viewport.state().lanes.hidden.empty()); });
    layout.addStretch(1);
    layout.addWidget(button);
    layout.addWidget(m_laneFilter, 1);
    button->setHidden(m_viewport.state().lanes.hidden.empty());
}

void RunView::addTools()
{
    auto *layout = new QHBoxLayout(m_tools);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    if (m_timeline)
        addTimelineTools(*layout);
    else
        addLaneTools(*layout);
    auto *action = new QAction(icon("warning", QPalette::BrightText), {}, this);
    action->setToolTip(tr("Parts of the input were skipped, repaired or inferred. Click to see which."));
    connect(action, &QAction::triggered, m_panels->dock("Problems"), &PanelDock::bringToFront);
    m_problems = toolButton(action);
    m_problems->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    setRole(*m_problems, "badge");
    layout->addSpacing(8);
    layout->addWidget(m_problems);
    showProblemCount();
}

void RunView::showProblemCount()
{
    const std::size_t count = m_viewport.trace().problems.size();
    m_problems->defaultAction()->setText(plainText(formatCountOf(count, "problem")));
    m_problems->setAccessibleName(m_problems->text());
    m_problems->setVisible(count > 0);
}

void RunView::rememberPreferences()
{
    for (QAction *action : m_timeline->commands().actions(TimelineActions::Group::Preferences))
        connect(action, &QAction::triggered, this, [action](bool isOn) { setSetting(action->objectName(), isOn); });
}

QAction *RunView::currentExport(Export what) const
{
    if (QAction *own = m_panels->current().exportAction(what))
        return own;
    auto offering =
        m_panels->docks() | std::views::filter([what](PanelDock *each) { return each->exportAction(what); });
    const auto shown =
        std::ranges::max_element(offering, {}, [](PanelDock *each) { return each->panel().isVisible(); });
    return shown == offering.end() ? nullptr : (*shown)->exportAction(what);
}

QSize RunView::pictureSize() const
{
    return (m_timeline ? centralWidget()->size() : size()).expandedTo({1280, 720});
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

void RunView::exportSelection()
{
    m_exporter.exportSelection(m_viewport.state());
}

PatternEdit *RunView::nameField() const
{
    if (m_findBox)
        return &m_findBox->edit();
    const PanelDock *profile = m_panels->dock("Profile");
    return profile ? &profile->findChild<TablePanel *>()->filter() : nullptr;
}

void RunView::seekNames(const QString &pattern)
{
    if (PatternEdit *field = nameField())
        field->setText(pattern);
}

void RunView::beginFind()
{
    if (m_findBox) {
        m_panels->shrink();
        m_findBox->begin();
    } else {
        m_laneFilter->setFocus();
        m_laneFilter->selectAll();
    }
}

void RunView::showTimeline()
{
    m_panels->shrink();
    setFocus();
}

void RunView::takeLayout()
{
    m_panels->take();
    PanelDock *first = m_panels->dock("Summary");
    if (!first && hasGraphs(m_viewport.trace()))
        first = m_panels->dock("Counters");
    if (m_isNew) { // notes are in front where there are any
        PanelDock *notes = m_panels->dock("Notes");
        (m_viewport.state().notes.isEmpty() ? tabifiedDockWidgets(notes).value(0, notes) : notes)->raise();
    }
    if (std::exchange(m_isNew, false) && first)
        first->raise();
    if (!m_timeline) {
        setFocusProxy(&m_panels->current().panel());
        return;
    }
    for (QAction *action : m_timeline->commands().actions(TimelineActions::Group::Preferences))
        action->setChecked(setting(action->objectName()).toBool());
    QMetaObject::invokeMethod(this, &RunView::fitPictures, Qt::QueuedConnection);
}

void RunView::takeSettings(const RunView &other)
{
    m_isNew = false;
    m_areLanesArranged = other.m_areLanesArranged;
    m_areLanesUsers = other.m_areLanesUsers;
    m_areGraphsUsers = other.m_areGraphsUsers;
    for (PanelDock *each : m_panels->docks()) {
        if (PanelDock *before = other.m_panels->dock(each->kind().key))
            takePanelSettings(*each, *before);
    }
    if (!m_timeline || !other.m_timeline)
        return;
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
    const Trace &trace = m_viewport.trace();
    const int spare = trace.stateCount == 0 && !trace.counters.empty()
                          ? room - lanes
                          : std::min(room - lanes - room / 10, wanted * 3 / 2);
    const int usualShare = lanes > room ? room / 3 : room * 2 / 5;
    // In a low window, one graph that can be read serves better than two that cannot, and than starved lanes.
    const int oneGraph = fontMetrics().height() * 13 / 2;
    const bool isLow = usualShare < 2 * oneGraph && lanes > room - usualShare && !m_areGraphsUsers;
    const int share = isLow ? std::min(usualShare, oneGraph) : usualShare;
    const int height = std::min(std::max(std::min(wanted, share), spare), m_graphs->maximumHeight());
    if (!m_areGraphsSized || m_graphs->height() < height)
        m_splitter->setSizes({room - height - m_splitter->handleWidth(), height});
}

// How much room the lanes have is known only once the panels are in their places.
void RunView::fitPictures()
{
    fitGraphs();
    if (!std::exchange(m_areLanesArranged, true)) {
        const QScopedValueRollback arranging(m_isArranging, true);
        m_viewport.setLanes(withRanksInSight(m_viewport.state(), m_timeline->height()));
        fitGraphs();
    }
    scrollToTopLane();
}

void RunView::resizeEvent(QResizeEvent *event)
{
    QMainWindow::resizeEvent(event);
    if (m_timeline && !m_areGraphsSized)
        fitGraphs();
}

} // namespace wideshot
