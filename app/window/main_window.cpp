#include "app/window/main_window.h"

#include "app/commands/saved_view/view_file.h"
#include "app/commands/saved_view/view_input.h"
#include "app/editor/source_opener.h"
#include "app/live/attach_dialog.h"
#include "app/live/record_dialog.h"
#include "app/saved_view/opening.h"
#include "app/saved_view/view_keeper.h"
#include "app/window/compare_tab.h"
#include "app/window/exporter.h"
#include "app/window/notices.h"
#include "app/window/panel_layout.h"
#include "app/window/path_dialog.h"
#include "app/window/run_tab.h"
#include "app/window/run_view.h"
#include "app/window/start_page.h"
#include "app/window/window_cache.h"
#include "app/window/window_menus.h"
#include "views/common/qt_text.h"
#include "views/panel/controls.h"
#include "views/panel/focus_ring.h"
#include "views/panel/icons.h"
#include "views/panel/tab_order.h"

#include <QBoxLayout>
#include <QDropEvent>
#include <QMenu>
#include <QMimeData>
#include <QScreen>
#include <QTabBar>
#include <QToolButton>

namespace wideshot {
namespace {

// Absolute and without a final slash, so that it has a name and means the same in the list of recent runs.
std::filesystem::path settled(const std::filesystem::path &path)
{
    std::error_code error;
    const std::filesystem::path whole = std::filesystem::absolute(path, error);
    if (path == "-" || error)
        return path;
    const std::filesystem::path named = whole.filename().string().find_first_not_of('.') == std::string::npos
                                            ? std::filesystem::weakly_canonical(whole, error)
                                            : whole;
    return error ? whole : named;
}

void askToOpen(MainWindow &window, const QString &title, QFileDialog::FileMode mode)
{
    const std::vector<RunPaths> recent = recentRuns();
    askForPaths(window, title, mode, recent.empty() ? RunPaths() : recent.front(),
                [&window](const RunPaths &paths) { window.open({paths}); });
}

} // namespace

MainWindow::MainWindow(const RunCache &cache, std::optional<std::filesystem::path> stateFolder)
    : m_stateFolder(std::move(stateFolder)), m_tabs(new QTabBar), m_tools(new QStackedWidget), m_header(makeHeader()),
      m_pages(new QStackedWidget), m_notices(new NoticeStack(this)), m_exporter(new Exporter(*m_notices, this)),
      m_cache(new WindowCache(cache, *m_notices, this)), m_menus(new WindowMenus(*this))
{
    setWindowIcon(icon("wideshot"));
    setAcceptDrops(true);
    new SourceOpener(*m_notices, *this);
    new FocusRing(this);
    auto *centre = new QWidget;
    auto *layout = new QVBoxLayout(centre);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_header);
    layout->addWidget(m_pages, 1);
    setCentralWidget(centre);
    const QSize room = screen()->availableSize();
    if (!restoreGeometry(setting("geometry").toByteArray()))
        resize((room * 0.85).expandedTo({1280, 720}).boundedTo(room));
    connect(m_tabs, &QTabBar::currentChanged, this, &MainWindow::showCurrentTab);
}

// The tabs use the other children.
MainWindow::~MainWindow()
{
    qDeleteAll(m_pages->findChildren<QWidget *>(Qt::FindDirectChildrenOnly));
}

WindowServices MainWindow::services()
{
    return {m_appearance, *m_notices, *m_exporter, *m_cache, m_stateFolder};
}

QWidget *MainWindow::makeHeader()
{
    m_tabs->setAccessibleName(tr("Open runs"));
    m_tabs->setMovable(true);
    m_tabs->setElideMode(Qt::ElideMiddle);
    m_tools->addWidget(new QWidget);
    auto *opening = new QAction(icon("plus"), tr("Open Another Run"), this);
    auto *menu = new QMenu(this);
    menu->addAction(tr("Open &File…"), this, &MainWindow::askForFiles);
    menu->addAction(tr("Open F&older…"), this, &MainWindow::askForFolder);
    menu->addAction(tr("&Record…"), this, &MainWindow::askForProgram);
    menu->addAction(tr("&Attach…"), this, &MainWindow::askForRecording);
    opening->setMenu(menu);

    auto *header = new QFrame;
    setRole(*header, "header");
    auto *layout = new QHBoxLayout(header);
    layout->setContentsMargins(4, 0, 6, 0);
    layout->setSpacing(4);
    layout->addWidget(m_tabs, 0, Qt::AlignBottom);
    layout->addWidget(toolButton(opening));
    layout->addWidget(m_tools, 1);
    header->setFixedHeight(fontMetrics().height() + 19);
    return header;
}

QWidget *MainWindow::pageAt(int index) const
{
    return m_tabs->tabData(index).value<QWidget *>();
}

QWidget *MainWindow::currentPage() const
{
    return pageAt(m_tabs->currentIndex());
}

RunTab *MainWindow::currentTab() const
{
    return qobject_cast<RunTab *>(currentPage());
}

std::vector<RunTab *> MainWindow::runTabs() const
{
    std::vector<RunTab *> tabs;
    for (int index = 0; index < m_tabs->count(); ++index) {
        if (auto *tab = qobject_cast<RunTab *>(pageAt(index)))
            tabs.push_back(tab);
    }
    return tabs;
}

void MainWindow::open(WindowRequest request)
{
    try {
        takeView(request);
    } catch (const std::runtime_error &error) {
        m_notices->add()->showError(plainText(error.what()));
        return;
    }
    std::ranges::transform(request.paths, request.paths.begin(), settled);
    if (request.view && isViewOf(*request.view, request.paths) && isViewFile(request.view->file))
        addRecentRun({settled(request.view->file)});
    for (int index = 0; index < m_tabs->count(); ++index) {
        auto *tab = qobject_cast<RunTab *>(pageAt(index));
        if (tab && tab->request().paths == request.paths && !request.program) {
            m_tabs->setCurrentIndex(index);
            if (tab->hasFailed())
                tab->reload(request.alignment());
            else
                tab->attach();
            if (request.view)
                tab->keeper().apply(*request.view);
            return;
        }
    }
    addTab(new RunTab(std::move(request), services()));
}

void MainWindow::addTab(RunTab *tab)
{
    connect(tab, &RunTab::closeRequested, this, [this, tab] { closeTab(tab); });
    connect(tab, &RunTab::runChosen, this, [this, tab](const WindowRequest &request) {
        closeTab(tab);
        open(request);
    });
    connect(tab, &RunTab::viewAboutToChange, this, [this, tab] {
        if (tab == currentTab())
            leaveView();
    });
    connect(tab, &RunTab::viewChanged, this, [this, tab] {
        if (tab->view())
            m_tools->addWidget(tab->view()->tools());
        if (tab == currentTab())
            showCurrentTab();
    });
    connect(tab, &RunTab::commandsChanged, this, [this, tab] {
        if (tab == currentTab())
            showTitleAndMenus();
    });
    QStringList paths;
    for (const std::filesystem::path &path : tab->request().paths)
        paths.append(pathText(path));
    addPage(tab, tab->title(), paths.isEmpty() ? tab->title() : paths.join('\n'));
}

void MainWindow::compare(CompareMode mode, std::vector<RunToCompare> runs)
{
    auto *tab = new CompareTab(mode, std::move(runs), services());
    connect(tab, &CompareTab::closeRequested, this, [this, tab] { closeTab(tab); });
    connect(tab, &CompareTab::changed, this, [this, tab] {
        tab->setWindowTitle(tab->title());
        for (int index = 0; index < m_tabs->count(); ++index) {
            if (pageAt(index) == tab)
                m_tabs->setTabText(index, menuText(tab->title()));
        }
        if (tab == currentPage())
            showTitleAndMenus();
    });
    addPage(tab, tab->title(), tab->description());
    tab->setFocus();
}

void MainWindow::addPage(QWidget *page, const QString &title, const QString &toolTip)
{
    auto *closing = new QAction(icon("close", QPalette::PlaceholderText), tr("Close Run"), page);
    connect(closing, &QAction::triggered, this, [this, page] { closeTab(page); });
    QToolButton *button = toolButton(closing);
    button->setIconSize({12, 12});
    button->setFocusPolicy(Qt::NoFocus);
    setRole(*button, "small");
    page->setWindowTitle(title);
    m_pages->addWidget(page);
    {
        const QSignalBlocker blocker(m_tabs);
        const int index = m_tabs->addTab(menuText(title));
        m_tabs->setTabData(index, QVariant::fromValue(page));
        m_tabs->setTabToolTip(index, plainToolTip(toolTip));
        m_tabs->setTabButton(index, QTabBar::RightSide, button);
        m_tabs->setCurrentIndex(index);
    }
    showCurrentTab();
}

void MainWindow::closeTab(QWidget *tab)
{
    for (int index = 0; index < m_tabs->count(); ++index) {
        if (pageAt(index) == tab) {
            if (const auto *run = qobject_cast<RunTab *>(tab)) // it may be opened again before it is deleted
                run->keeper().remember();
            m_tabs->removeTab(index);
            disconnect(tab, nullptr, this, nullptr);
            tab->deleteLater();
        }
    }
}

void MainWindow::stepTab(int distance)
{
    if (const int count = m_tabs->count(); count > 0)
        m_tabs->setCurrentIndex((m_tabs->currentIndex() + distance + count) % count);
}

void MainWindow::leaveView()
{
    if (m_shownView)
        m_shownView->panels().leave();
    m_shownView = nullptr;
}

void MainWindow::showTitleAndMenus()
{
    const QWidget *page = currentPage();
    m_menus->fill(currentTab());
    // Qt would take "[*]" in a title for the mark of a changed document.
    setWindowTitle(page ? tr("%1 – Wideshot").arg(page->windowTitle()).replace("[*]", "[*][*]") : tr("Wideshot"));
}

void MainWindow::showCurrentTab()
{
    leaveView();
    QWidget *page = currentPage();
    RunTab *tab = currentTab();
    m_header->setVisible(page != nullptr);
    showTitleAndMenus();
    if (!page) {
        showStartPage();
        return;
    }
    m_shownView = tab ? tab->view() : nullptr;
    m_tools->setCurrentWidget(m_shownView ? m_shownView->tools() : m_tools->widget(0));
    m_pages->setCurrentWidget(page);
    if (m_shownView) {
        m_shownView->takeLayout();
        m_shownView->setFocus();
    }
}

void MainWindow::showStartPage()
{
    if (!m_startPage) {
        m_startPage = new StartPage;
        m_pages->addWidget(m_startPage);
        connect(m_startPage, &StartPage::fileRequested, this, &MainWindow::askForFiles);
        connect(m_startPage, &StartPage::folderRequested, this, &MainWindow::askForFolder);
        connect(m_startPage, &StartPage::recordRequested, this, &MainWindow::askForProgram);
        connect(m_startPage, &StartPage::attachRequested, this, &MainWindow::askForRecording);
        connect(m_startPage, &StartPage::demoRequested, this, &MainWindow::openDemo);
        connect(m_startPage, &StartPage::runRequested, this, [this](const RunPaths &paths) { open({paths}); });
    }
    m_startPage->showRecentRuns();
    m_pages->setCurrentWidget(m_startPage);
    m_startPage->setFocus();
}

void MainWindow::forgetRecentRuns()
{
    clearRecentRuns();
    showCurrentTab();
}

void MainWindow::askForFiles()
{
    askToOpen(*this, tr("Open a Run, a Saved View, or Several Files as One Run"), QFileDialog::ExistingFiles);
}

void MainWindow::askForFolder()
{
    askToOpen(*this, tr("Open a Folder of Ranks or TAU Profiles as One Run"), QFileDialog::Directory);
}

void MainWindow::askForProgram()
{
    auto *dialog = new RecordDialog(this);
    connect(dialog, &RecordDialog::started, this, &MainWindow::open);
    dialog->open();
}

void MainWindow::askForRecording()
{
    auto *dialog = new AttachDialog(this);
    connect(dialog, &AttachDialog::chosen, this, [this](const RunPaths &paths) { open({paths}); });
    dialog->open();
}

bool MainWindow::event(QEvent *event)
{
    if (event->type() == QEvent::Polish && m_pages->count() == 0)
        showCurrentTab();
    else if (event->type() == QEvent::ThemeChange)
        QMetaObject::invokeMethod(&m_appearance, &Appearance::rereadPlatform, Qt::QueuedConnection);
    return QMainWindow::event(event);
}

bool MainWindow::focusNextPrevChild(bool next)
{
    return moveFocusIn(*this, next);
}

void MainWindow::closeEvent(QCloseEvent *)
{
    setSetting("geometry", saveGeometry());
    leaveView();
}

void MainWindow::dragEnterEvent(QDragEnterEvent *event)
{
    if (localPaths(event->mimeData()->urls()).empty())
        return;
    // Never a move, after which a file manager would delete the files.
    event->setDropAction(Qt::CopyAction);
    event->accept();
    if (m_startPage)
        m_startPage->setDropping(true);
}

void MainWindow::dragLeaveEvent(QDragLeaveEvent *)
{
    if (m_startPage)
        m_startPage->setDropping(false);
}

void MainWindow::dropEvent(QDropEvent *event)
{
    dragLeaveEvent(nullptr);
    event->setDropAction(Qt::CopyAction);
    event->accept();
    open({localPaths(event->mimeData()->urls())});
}

} // namespace wideshot
