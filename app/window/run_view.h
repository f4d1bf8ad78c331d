#pragma once

#include "views/common/view_state.h"
#include "views/panel/panel.h"

#include <QMainWindow>
#include <QPointer>

class QBoxLayout;
class QSplitter;
class QToolButton;

namespace wideshot {

class CounterGraphs;
class Exporter;
class FindBox;
class OverviewStrip;
class PanelDock;
struct PanelKind;
class PanelLayout;
class PatternEdit;
struct SavedPlace;
class TimelineView;
class Viewport;

// What the widgets know of where the user is, and the ViewState does not.
struct WidgetPlace
{
    std::string find;
    bool findsInArguments = false;
    std::optional<LaneId> topLane; // unless the lanes are not scrolled
    bool areLanesUsers = false;
    bool areGraphsUsers = false;
};

// One open run: the overview, the timeline and the graphs, with the panels docked around them.
// A run that holds only sums has only its panels.
class RunView : public QMainWindow
{
    Q_OBJECT

public:
    RunView(Viewport &viewport, Exporter &exporter, QWidget *parent);
    ~RunView() override;

    [[nodiscard]] Viewport &viewport() const { return m_viewport; }
    [[nodiscard]] PanelLayout &panels() const { return *m_panels; }
    [[nodiscard]] bool showsTimeline() const { return m_timeline != nullptr; }
    // These three need a timeline.
    [[nodiscard]] TimelineView &timeline() const { return *m_timeline; }
    [[nodiscard]] CounterGraphs &graphs() const { return *m_graphs; }
    [[nodiscard]] FindBox &findBox() const { return *m_findBox; }
    // Find, zoom and the count of problems, for the window to put beside its tabs.
    [[nodiscard]] QWidget *tools() const { return m_tools; }
    // Of the panels that offer it: the one with the focus, or else the first in sight, or else the first. May be null.
    [[nodiscard]] QAction *currentExport(Export what) const;

    void exportPicture(PictureView view, const QString &name);
    void copyPicture(PictureView view);
    void exportSelection();

    // Finds the names in the timeline, or else filters the profile by them.
    void seekNames(const QString &pattern);
    // Puts the focus in the field that finds names, or else in the one that filters lanes.
    void beginFind();
    void showTimeline();

    // As the view comes to the front.
    void takeLayout();
    // From the view that this one replaces.
    void takeSettings(const RunView &other);

    [[nodiscard]] WidgetPlace widgetPlace() const;
    // What a ViewState cannot take of it. The rest has been applied to the viewport.
    void takeWidgetPlace(const SavedPlace &place);
    // Of the same trace. The range can be undone.
    void showState(const ViewState &state);

    // Takes a later trace of a growing run, as Viewport::advance() does. Lanes and graphs that the user has not
    // arranged are arranged anew as the run takes shape, and the panels that it can now fill are added.
    void advance(ViewState later);
    [[nodiscard]] bool lacksPanelsFor(const Trace &trace) const;
    // Whether the timeline, the overview or the graphs have yet to show the present trace.
    [[nodiscard]] bool isDrawing() const;
    // Of a counter that has been asked for, as soon as the run has it.
    void showGraphWhenThere(const QString &counter);

Q_SIGNALS:
    void commandsChanged();

protected:
    void resizeEvent(QResizeEvent *event) override;

private:
    void addPictures();
    void addPanels();
    [[nodiscard]] PanelDock *makeDock(const PanelKind &kind);
    void pauseJobsUntilFirstPicture();
    void addLackingPanels();
    void arrangeLanes(const LaneArrangement &opening);
    void arrangeGraphs(const std::vector<CounterGraph> &opening);
    void showProblemCount();
    void addTools();
    void addTimelineTools(QBoxLayout &layout);
    void addLaneTools(QBoxLayout &layout);
    void rememberPreferences();
    void fitGraphs();
    void fitPictures();
    void scrollToTopLane();
    [[nodiscard]] PatternEdit *nameField() const;
    [[nodiscard]] QSize pictureSize() const;

    Viewport &m_viewport;
    Exporter &m_exporter;
    TimelineView *m_timeline = nullptr;
    OverviewStrip *m_overview = nullptr;
    CounterGraphs *m_graphs = nullptr;
    QSplitter *m_splitter = nullptr;
    FindBox *m_findBox = nullptr;
    QPointer<QWidget> m_tools;
    PatternEdit *m_laneFilter = nullptr; // only without a timeline, which has its own
    PanelLayout *m_panels = nullptr;
    bool m_isNew = true;           // it has not been in front, and replaces no other view
    bool m_areGraphsSized = false; // by the user
    bool m_areLanesArranged = false;
    QToolButton *m_problems = nullptr;
    bool m_isArranging = false;
    bool m_areLanesUsers = false;
    bool m_areGraphsUsers = false;
    int m_fittedNameWidth = 0;
    std::optional<LaneId> m_topLane; // to scroll to once the lanes have their room
    std::vector<std::string> m_awaitedCounters;
};

} // namespace wideshot
