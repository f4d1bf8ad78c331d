#pragma once

#include "views/panel/panel.h"

#include <QMainWindow>
#include <QPointer>

class QSplitter;

namespace wideshot {

class CounterGraphs;
class Exporter;
class FindBox;
class PanelDock;
class TimelineView;
class Viewport;

// One open run: the overview, the timeline and the graphs, with the panels docked around them.
class RunView : public QMainWindow
{
    Q_OBJECT

public:
    RunView(Viewport &viewport, Exporter &exporter);
    ~RunView() override;

    [[nodiscard]] Viewport &viewport() const { return m_viewport; }
    [[nodiscard]] TimelineView &timeline() const { return *m_timeline; }
    [[nodiscard]] CounterGraphs &graphs() const { return *m_graphs; }
    [[nodiscard]] FindBox &findBox() const { return *m_findBox; }
    // Find, zoom and the count of problems, for the window to put beside its tabs.
    [[nodiscard]] QWidget *tools() const { return m_tools; }
    [[nodiscard]] const std::vector<PanelDock *> &docks() const { return m_docks; }
    // Null if the run has no such panel.
    [[nodiscard]] PanelDock *dock(std::string_view key) const;
    // Of the panels that offer it: the one with the focus, or else the first in sight, or else the first. May be null.
    [[nodiscard]] QAction *currentExport(Export what) const;

    void exportPicture(PictureView view, const QString &name);
    void copyPicture(PictureView view);

    // All runs share one layout of the panels: a view takes it as it comes to the front, and leaves it behind.
    void takeLayout();
    void leaveLayout();
    void resetLayout();
    // Hides all panels, or brings them back.
    void togglePanels();
    // From the view that this one replaces.
    void takeSettings(const RunView &other);

protected:
    void resizeEvent(QResizeEvent *event) override;

private:
    void addPictures();
    void addPanels();
    void addTools();
    void rememberPreferences();
    void fitGraphs();
    void fitPictures();
    [[nodiscard]] QSize pictureSize() const;

    Viewport &m_viewport;
    Exporter &m_exporter;
    TimelineView *m_timeline;
    CounterGraphs *m_graphs;
    QSplitter *m_splitter;
    FindBox *m_findBox;
    QPointer<QWidget> m_tools;
    std::vector<PanelDock *> m_docks; // those at the bottom, then those at the side
    bool m_areGraphsSized = false;    // by the user
    bool m_areLanesArranged = false;
};

} // namespace wideshot
