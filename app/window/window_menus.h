#pragma once

#include <QObject>

class QMenu;

namespace wideshot {

class MainWindow;
class RunTab;
class RunView;

// The menu bar. It is filled anew for each run that comes to the front, so only that run's keys work.
class WindowMenus : public QObject
{
    Q_OBJECT

public:
    explicit WindowMenus(MainWindow &window);

    // The tab may be null, or still without a view.
    void fill(RunTab *tab);

private:
    void fillFile(RunTab *tab, RunView *view);
    void fillRecent(QMenu &menu);
    void fillExports(RunView &view);
    void fillEdit(RunView &view);
    void fillView(RunTab &tab, RunView &view);
    void fillThemes();
    void fillRecord(RunTab *tab);
    void fillPanels(RunView &view);
    void fillWindow(RunView *view);
    void fillHelp();

    MainWindow &m_window;
    QMenu *m_file;
    QMenu *m_edit;
    QMenu *m_view;
    QMenu *m_lanes;
    QMenu *m_record;
    QMenu *m_panels;
    bool m_showsTitleBars = false;
};

} // namespace wideshot
