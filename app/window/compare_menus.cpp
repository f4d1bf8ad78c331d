#include "app/window/compare_menus.h"

#include "app/window/compare_dialog.h"
#include "app/window/main_window.h"
#include "app/window/path_dialog.h"
#include "app/window/run_view.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/compare/compare_view.h"
#include "views/compare/linked_timelines.h"
#include "views/timeline/timeline_actions.h"
#include "views/timeline/timeline_view.h"

#include <QApplication>
#include <QFileDialog>
#include <QMenu>

namespace wideshot {
namespace {

RunToCompare runOfTab(const RunTab &tab)
{
    if (tab.view() == nullptr)
        return {tab.request()};
    const ViewState &state = tab.view()->viewport().state();
    return {.request = tab.request(), .opened = tab.run(), .notes = state.notes, .marks = state.marks};
}

// Standard input cannot be read a second time.
std::vector<RunTab *> comparableTabs(const MainWindow &window)
{
    std::vector<RunTab *> tabs = window.runTabs();
    std::erase_if(tabs, [](RunTab *tab) { return tab->hasFailed() || (tab->view() == nullptr && !tab->canReload()); });
    return tabs;
}

void askForRunB(MainWindow &window, RunTab &tab, QFileDialog::FileMode mode)
{
    const RunToCompare a = runOfTab(tab);
    askForPaths(window, CompareTab::tr("Compare %1 With").arg(tab.title()), mode, a.request.paths,
                [&window, a](const RunPaths &paths) {
                    window.compare(CompareMode::Change, {a, {{.paths = paths, .clocks = a.request.clocks}}});
                });
}

void fillCompareWith(QMenu &menu, MainWindow &window, RunTab &tab)
{
    menu.addAction(CompareTab::tr("&File…"), QKeySequence(Qt::CTRL | Qt::Key_D), &tab,
                   [&window, &tab] { askForRunB(window, tab, QFileDialog::ExistingFiles); });
    menu.addAction(CompareTab::tr("F&older…"), &tab,
                   [&window, &tab] { askForRunB(window, tab, QFileDialog::Directory); });
    menu.addSeparator();
    const std::vector<RunTab *> tabs = window.runTabs();
    std::vector<RunToCompare> runs;
    runs.reserve(tabs.size());
    for (const RunTab *each : tabs)
        runs.push_back({each->request()});
    const QStringList titles = comparedTitles(runs);
    for (qsizetype place = 0; RunTab * other : tabs) {
        const QString &title = titles[place++];
        if (other == &tab || other->hasFailed() || !(other->view() != nullptr || other->canReload()))
            continue;
        QAction *action = menu.addAction(menuText(title), other, [&window, &tab, other] {
            window.compare(CompareMode::Change, {runOfTab(tab), runOfTab(*other)});
        });
        QObject::connect(other, &QObject::destroyed, action, [action] { action->setVisible(false); });
    }
}

// The one with the focus, or else the last in sight: the changes lie below the timelines.
QAction *currentExportIn(CompareTab &tab, Export what)
{
    QAction *current = nullptr;
    for (const Panel *panel : panelsIn(tab)) {
        if (panel->action(what) == nullptr || !panel->isVisible())
            continue;
        current = panel->action(what);
        if (panel->isAncestorOf(QApplication::focusWidget()))
            break;
    }
    return current;
}

} // namespace

void addCompareEntries(QMenu &file, MainWindow &window)
{
    QMenu *with = file.addMenu(CompareTab::tr("Compare &With"));
    const std::vector<RunTab *> tabs = comparableTabs(window);
    const auto current = std::ranges::find(tabs, window.currentTab());
    with->setEnabled(current != tabs.end());
    if (current != tabs.end())
        fillCompareWith(*with, window, **current);

    file.addAction(CompareTab::tr("Compare &Scaling…"), QKeySequence(Qt::CTRL | Qt::Key_L), &window, [&window] {
        std::vector<RunToCompare> open;
        for (const RunTab *tab : comparableTabs(window))
            open.push_back(runOfTab(*tab));
        auto *dialog = new ScalingDialog(std::move(open), &window);
        QObject::connect(dialog, &QDialog::accepted, &window,
                         [&window, dialog] { window.compare(CompareMode::Scaling, dialog->chosenRuns()); });
        dialog->open();
    });
}

void addComparisonExports(QMenu &file, CompareTab &tab)
{
    for (const auto &[what, title, key] : {std::tuple{Export::PictureFile, CompareTab::tr("Export &Picture"), "Ctrl+E"},
                                           {Export::PictureCopy, CompareTab::tr("Cop&y Picture"), "Ctrl+Shift+C"},
                                           {Export::TableFile, CompareTab::tr("Export &Table"), "Ctrl+Shift+E"},
                                           {Export::TableCopy, CompareTab::tr("Copy T&able"), "Ctrl+Shift+T"}}) {
        QMenu *menu = file.addMenu(title);
        menu->setEnabled(!panelsIn(tab).isEmpty());
        const QString ending = what == Export::TableFile || what == Export::PictureFile ? "…" : "";
        menu->addAction(CompareTab::tr("Current Panel") + ending, QKeySequence(QLatin1String(key)), &tab,
                        [&tab, kind = what] {
                            if (QAction *action = currentExportIn(tab, kind))
                                action->trigger();
                        });
        menu->addSeparator();
        for (const Panel *panel : panelsIn(tab)) {
            if (const QAction *action = panel->action(what))
                menu->addAction(panel->windowTitle() + ending, action, &QAction::trigger);
        }
    }
}

void addComparisonCommands(QMenu &edit, QMenu &view, QMenu &lanes, const CompareTab &tab)
{
    const CompareView *change = tab.changeView();
    if (change == nullptr)
        return;
    view.addAction(change->swapAction());
    view.addAction(change->perStepAction());
    if (const LinkedTimelines *timelines = change->timelines()) {
        const TimelineActions &commands = timelines->activeTimeline().commands();
        view.addAction(timelines->linkAction());
        for (const auto group : {TimelineActions::Group::Zoom, TimelineActions::Group::Shown}) {
            view.addSeparator();
            view.addActions(commands.actions(group));
        }
        edit.addActions(commands.actions(TimelineActions::Group::Selection));
        lanes.addActions(commands.actions(TimelineActions::Group::Lanes));
    }
    view.addSeparator();
}

} // namespace wideshot
