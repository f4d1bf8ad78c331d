#include "app/window/window_menus.h"

#include "app/commands/run_export.h"
#include "app/editor/source_opener.h"
#include "app/saved_view/view_keeper.h"
#include "app/window/appearance.h"
#include "app/window/compare_menus.h"
#include "app/window/compare_tab.h"
#include "app/window/help_dialogs.h"
#include "app/window/main_window.h"
#include "app/window/panel_dock.h"
#include "app/window/panel_layout.h"
#include "app/window/panel_list.h"
#include "app/window/report_export.h"
#include "app/window/rule_menu.h"
#include "app/window/run_tab.h"
#include "app/window/run_view.h"
#include "app/window/shift_dialog.h"
#include "app/window/window_cache.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/counters/counter_graphs.h"
#include "views/find/find_box.h"
#include "views/timeline/timeline_actions.h"
#include "views/timeline/timeline_view.h"

#include <QActionGroup>
#include <QMenuBar>

namespace wideshot {
namespace {

// An action may be the very one that is being triggered, so none is deleted at once.
void empty(QMenu &menu)
{
    for (QAction *action : menu.actions()) {
        menu.removeAction(action);
        if (action->menu())
            action->menu()->deleteLater();
        else if (action->parent() == &menu)
            action->deleteLater();
    }
}

QKeySequence keys(const char *text)
{
    return {QLatin1String(text)};
}

} // namespace

WindowMenus::WindowMenus(MainWindow &window)
    : QObject(&window), m_window(window), m_file(window.menuBar()->addMenu(tr("&File"))),
      m_edit(window.menuBar()->addMenu(tr("&Edit"))), m_view(window.menuBar()->addMenu(tr("&View"))),
      m_lanes(window.menuBar()->addMenu(tr("&Lanes"))), m_record(window.menuBar()->addMenu(tr("&Record"))),
      m_panels(window.menuBar()->addMenu(tr("&Window")))
{
    fillHelp();
}

void WindowMenus::fill(RunTab *tab)
{
    for (QMenu *menu : {m_file, m_edit, m_view, m_lanes, m_record, m_panels})
        empty(*menu);
    RunView *view = tab ? tab->view() : nullptr;
    fillFile(tab, view);
    const bool showsTimeline = view && view->showsTimeline();
    if (view && !showsTimeline)
        m_lanes->addAction(tr("&Filter Lanes"), view, &RunView::beginFind)
            ->setShortcuts({keys("Ctrl+Shift+F"), keys("Ctrl+F")});
    if (showsTimeline) {
        fillEdit(*view);
        fillView(*tab, *view);
        m_lanes->addActions(view->timeline().commands().actions(TimelineActions::Group::Lanes));
    }
    if (const auto *comparison = qobject_cast<CompareTab *>(m_window.currentPage()))
        addComparisonCommands(*m_edit, *m_view, *m_lanes, *comparison);
    if (view) {
        addRuleEntries(*m_view, *tab);
        m_view->addAction(tr("Reset &View"), keys("Ctrl+Alt+R"), &tab->keeper(), &ViewKeeper::reset);
    }
    m_window.findChild<SourceOpener *>()->addEntries(*m_edit);
    fillThemes();
    fillRecord(tab);
    fillWindow(view);
    m_lanes->menuAction()->setEnabled(!m_lanes->isEmpty());
    m_panels->menuAction()->setEnabled(m_window.currentPage() != nullptr);
}

void WindowMenus::fillFile(RunTab *tab, RunView *view)
{
    m_file->addAction(tr("&Open File…"), keys("Ctrl+O"), &m_window, &MainWindow::askForFiles);
    m_file->addAction(tr("Open &Folder…"), keys("Ctrl+Shift+O"), &m_window, &MainWindow::askForFolder);
    fillRecent(*m_file->addMenu(tr("Open &Recent")));
    m_file->addAction(tr("Open the &Demo"), keys("Ctrl+Shift+D"), &m_window, &MainWindow::openDemo);
    QAction *reload = m_file->addAction(tr("Re&load"));
    reload->setShortcuts({keys("Ctrl+R"), keys("F5")});
    auto *comparison = qobject_cast<CompareTab *>(m_window.currentPage());
    reload->setEnabled(comparison ? comparison->canReload() : tab && tab->canReload());
    if (comparison)
        connect(reload, &QAction::triggered, comparison, &CompareTab::reload);
    if (tab)
        connect(reload, &QAction::triggered, tab, [tab] { tab->reload(tab->request().alignment()); });
    m_file->addSeparator();
    if (view) {
        m_file->addAction(tr("Save &View…"), keys("Ctrl+S"), &tab->keeper(), &ViewKeeper::askToSave);
        m_file->addAction(tr("Apply V&iew…"), keys("Ctrl+Alt+O"), &tab->keeper(), &ViewKeeper::askToApply);
        m_file->addSeparator();
    }
    addCompareEntries(*m_file, m_window);
    m_file->addSeparator();
    addReportExport(*m_file, m_window);
    if (view)
        fillExports(*view);
    if (comparison)
        addComparisonExports(*m_file, *comparison);
    m_file->addSeparator();
    m_window.cache().addClearing(*m_file);
    m_file->addSeparator();
    m_file->addAction(tr("&Close Run"), keys("Ctrl+W"), this, [this] { m_window.closeTab(m_window.currentPage()); })
        ->setEnabled(m_window.currentPage() != nullptr);
    m_file->addAction(tr("&Quit"), keys("Ctrl+Q"), &m_window, &QWidget::close);
}

void WindowMenus::fillRecent(QMenu &menu)
{
    const std::vector<RunPaths> runs = recentRuns();
    menu.setEnabled(!runs.empty());
    menu.setToolTipsVisible(true);
    for (const RunPaths &paths : runs) {
        menu.addAction(menuText(runTitle(paths)), this, [this, paths] { m_window.open({paths}); })
            ->setToolTip(plainToolTip(pathText(paths.front())));
    }
    menu.addSeparator();
    menu.addAction(tr("&Clear the List"), &m_window, &MainWindow::forgetRecentRuns);
}

void WindowMenus::fillExports(RunView &view)
{
    const auto addPanels = [&view](QMenu &menu, Export what, const QString &current,
                                   const QList<QKeySequence> &shortcuts) {
        const QString ending = what == Export::TableFile || what == Export::PictureFile ? "…" : "";
        if (view.currentExport(what)) {
            menu.addAction(current + ending, &view, [&view, what] { view.currentExport(what)->trigger(); })
                ->setShortcuts(shortcuts);
        }
        menu.addSeparator();
        for (PanelDock *dock : view.panels().docks()) {
            if (dock->exportAction(what))
                menu.addAction(dock->windowTitle() + ending, dock,
                               [dock, what] { dock->exportAction(what)->trigger(); });
        }
    };
    m_file->addAction(holdsSums(view.viewport().trace()) ? tr("E&xport Run…") : tr("E&xport Selection…"), &view,
                      &RunView::exportSelection);
    QMenu *exports = m_file->addMenu(tr("Export &Picture"));
    QMenu *copies = m_file->addMenu(tr("Cop&y Picture"));
    QList<QKeySequence> exportKeys{keys("Ctrl+E"), keys("Ctrl+Alt+E")};
    QList<QKeySequence> copyKeys{keys("Ctrl+Shift+C"), keys("Ctrl+Alt+C")};
    const auto addView = [&](PictureView picture, const QString &name) {
        exports->addAction(name + "…", &view, [&view, picture, name] { view.exportPicture(picture, name); });
        copies->addAction(name, &view, [&view, picture] { view.copyPicture(picture); });
    };
    if (view.showsTimeline()) {
        addView(PictureView::Timeline, tr("Timeline"));
        exports->actions().front()->setShortcut(exportKeys.takeFirst());
        copies->actions().front()->setShortcut(copyKeys.takeFirst());
    }
    if (!view.viewport().trace().counters.empty())
        addView(PictureView::Counters, tr("Counters"));
    addPanels(*exports, Export::PictureFile, tr("Current Panel"), exportKeys);
    addPanels(*copies, Export::PictureCopy, tr("Current Panel"), copyKeys);
    addPanels(*m_file->addMenu(tr("Export &Table")), Export::TableFile, tr("Current Table"), {keys("Ctrl+Shift+E")});
    addPanels(*m_file->addMenu(tr("Copy T&able")), Export::TableCopy, tr("Current Table"), {keys("Ctrl+Shift+T")});
}

void WindowMenus::fillEdit(RunView &view)
{
    FindBox &find = view.findBox();
    m_edit->addAction(tr("&Find"), &view, &RunView::beginFind)->setShortcuts({keys("Ctrl+F"), keys("/")});
    m_edit->addActions({find.nextAction(), find.previousAction(), find.argumentsAction()});
    m_edit->addSeparator();
    m_edit->addActions(view.timeline().commands().actions(TimelineActions::Group::Selection));
}

void WindowMenus::fillView(RunTab &tab, RunView &view)
{
    const TimelineActions &commands = view.timeline().commands();
    m_view->addActions(commands.actions(TimelineActions::Group::Zoom));
    m_view->addSeparator();
    m_view->addActions(commands.actions(TimelineActions::Group::Shown));
    m_view->addAction(tr("Choose Counter&s…"), keys("Ctrl+K"), &view.graphs(), &CounterGraphs::chooseCounters)
        ->setEnabled(!view.viewport().trace().counters.empty());
    QAction *aligning = m_view->addAction(tr("Align Cloc&ks"), keys("Ctrl+Shift+K"));
    aligning->setCheckable(true);
    aligning->setChecked(tab.request().clocks == Clocks::Aligned);
    aligning->setEnabled(tab.canReload());
    connect(aligning, &QAction::triggered, &tab, [&tab, aligning](bool aligns) {
        aligning->setChecked(!aligns); // until the run has been read again
        tab.reload({aligns ? Clocks::Aligned : Clocks::Raw, tab.request().shifts});
    });
    QAction *shifting = m_view->addAction(tr("Shi&ft a Source…"), &tab, [&tab] {
        auto *dialog = new ShiftDialog(tab.view()->viewport().trace(), tab.request().shifts, &tab);
        connect(dialog, &QDialog::accepted, &tab,
                [&tab, dialog] { tab.reload({tab.request().clocks, dialog->shifts()}); });
        dialog->open();
    });
    const Trace &trace = view.viewport().trace();
    shifting->setEnabled(tab.canReload() && trace.sources.size() > 1 && trace.wshotPath.empty());
    m_view->addSeparator();
    m_view->addActions(commands.actions(TimelineActions::Group::Preferences));
    m_view->addSeparator();
}

void WindowMenus::fillThemes()
{
    QMenu *menu = m_view->addMenu(tr("&Theme"));
    auto *group = new QActionGroup(menu);
    using enum Appearance::Mode;
    for (const auto &[mode, text] :
         {std::pair{Desktop, tr("&Follow the Desktop")}, {Light, tr("&Light")}, {Dark, tr("&Dark")}}) {
        QAction *action = menu->addAction(text, this, [this, mode] { m_window.appearance().setMode(mode); });
        action->setCheckable(true);
        action->setChecked(mode == m_window.appearance().mode());
        group->addAction(action);
    }
    menu->addSeparator();
    QAction *safe = menu->addAction(tr("&Colour-Blind and Print Safe"));
    safe->setCheckable(true);
    safe->setChecked(m_window.appearance().theme().isPrintSafe);
    connect(safe, &QAction::triggered, &m_window.appearance(), &Appearance::setPrintSafe);
}

void WindowMenus::fillRecord(RunTab *tab)
{
    m_record->addAction(tr("&New…"), keys("Ctrl+N"), &m_window, &MainWindow::askForProgram);
    m_record->addAction(tr("&Attach…"), keys("Ctrl+T"), &m_window, &MainWindow::askForRecording);
    for (const QList<QAction *> &group : tab ? tab->recordActions() : QList<QList<QAction *>>()) {
        m_record->addSeparator();
        m_record->addActions(group);
    }
}

void WindowMenus::fillPanels(RunView &view)
{
    PanelLayout *panels = &view.panels();
    if (view.showsTimeline())
        m_panels->addAction(tr("Timeline"), keys("Ctrl+0"), &view, &RunView::showTimeline);
    for (PanelDock *dock : panels->docks()) {
        m_panels->addAction(dock->windowTitle(), keys(dock->kind().shortcut), dock, &PanelDock::bringToFront);
        dock->setKeepsTitle(m_showsTitleBars);
    }
    m_panels->addSeparator();
    m_panels->addAction(tr("Next P&anel"), keys("Ctrl+PgDown"), panels, [panels] { panels->step(1); });
    m_panels->addAction(tr("Pre&vious Panel"), keys("Ctrl+PgUp"), panels, [panels] { panels->step(-1); });
    m_panels->addAction(panels->enlargeAction());
    if (view.showsTimeline())
        m_panels->addAction(tr("&Hide or Show Panels"), keys("Ctrl+B"), panels, &PanelLayout::togglePanels);
    QAction *titles = m_panels->addAction(tr("&Move Tabbed Panels"), panels, [this, panels](bool shows) {
        m_showsTitleBars = shows;
        for (PanelDock *dock : panels->docks())
            dock->setKeepsTitle(shows);
    });
    titles->setCheckable(true);
    titles->setChecked(m_showsTitleBars);
    m_panels->addAction(tr("&Reset Layout"), keys("Ctrl+Shift+B"), panels, &PanelLayout::reset);
    m_panels->addSeparator();
}

void WindowMenus::fillWindow(RunView *view)
{
    if (view)
        fillPanels(*view);
    m_panels->addAction(tr("&Next Run"), keys("Ctrl+Tab"), this, [this] { m_window.stepTab(1); });
    m_panels->addAction(tr("&Previous Run"), keys("Ctrl+Shift+Tab"), this, [this] { m_window.stepTab(-1); });
}

void WindowMenus::fillHelp()
{
    QMenu *menu = m_window.menuBar()->addMenu(tr("&Help"));
    menu->addAction(tr("&Keys and Mouse"), this, [this] { showKeys(*m_window.menuBar(), &m_window); })
        ->setShortcuts({keys("?"), keys("F1")});
    menu->addAction(tr("&About Wideshot"), this, [this] { showAbout(&m_window); });
}

} // namespace wideshot
