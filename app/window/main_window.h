#pragma once

#include "app/window/appearance.h"
#include "app/window/run_window.h"
#include "app/window/settings.h"

#include <QMainWindow>
#include <QPointer>

class QStackedWidget;
class QTabBar;

namespace wideshot {

enum class CompareMode : std::uint8_t;
class Exporter;
class NoticeStack;
class RunTab;
struct RunToCompare;
class RunView;
class StartPage;
class WindowCache;
class WindowMenus;
struct WindowServices;

// The menus, a tab for each open run, and the start page while there is none.
class MainWindow : public QMainWindow
{
    Q_OBJECT

public:
    // Without a folder for it, nothing is remembered of runs. An empty one is that of a user without a home, who is
    // told.
    explicit MainWindow(const RunCache &cache = {}, std::optional<std::filesystem::path> stateFolder = {});
    ~MainWindow() override;

    [[nodiscard]] Appearance &appearance() { return m_appearance; }
    [[nodiscard]] Exporter &exporter() const { return *m_exporter; }
    [[nodiscard]] WindowCache &cache() const { return *m_cache; }
    // What the tab in front shows; and that, if it is a run.
    [[nodiscard]] QWidget *currentPage() const;
    [[nodiscard]] RunTab *currentTab() const;
    [[nodiscard]] std::vector<RunTab *> runTabs() const;

    // In a new tab, unless the run has one already. A saved view among the paths is applied.
    void open(WindowRequest request);
    void openDemo() { open({.isDemo = true}); }
    void compare(CompareMode mode, std::vector<RunToCompare> runs);
    void askForFiles();
    void askForFolder();
    void askForProgram();
    void askForRecording();
    void forgetRecentRuns();
    void closeTab(QWidget *tab);
    void stepTab(int distance);

protected:
    bool event(QEvent *event) override;
    bool focusNextPrevChild(bool next) override;
    void closeEvent(QCloseEvent *event) override;
    void dragEnterEvent(QDragEnterEvent *event) override;
    void dragLeaveEvent(QDragLeaveEvent *event) override;
    void dropEvent(QDropEvent *event) override;

private:
    [[nodiscard]] WindowServices services();
    [[nodiscard]] QWidget *makeHeader();
    [[nodiscard]] QWidget *pageAt(int index) const;
    void addTab(RunTab *tab);
    void addPage(QWidget *page, const QString &title, const QString &toolTip);
    void leaveView();
    void showTitleAndMenus();
    void showCurrentTab();
    void showStartPage();

    Appearance m_appearance;
    std::optional<std::filesystem::path> m_stateFolder;
    QTabBar *m_tabs;
    QStackedWidget *m_tools;
    QWidget *m_header;
    QStackedWidget *m_pages;
    StartPage *m_startPage = nullptr; // made when first needed
    NoticeStack *m_notices;
    Exporter *m_exporter;
    WindowCache *m_cache;
    WindowMenus *m_menus;
    QPointer<RunView> m_shownView;
};

} // namespace wideshot
