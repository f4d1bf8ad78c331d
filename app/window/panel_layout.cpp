#include "app/window/panel_layout.h"

#include "app/window/panel_dock.h"
#include "app/window/panel_list.h"
#include "app/window/settings.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"

#include <QApplication>
#include <QChildEvent>
#include <QMainWindow>
#include <QTabBar>
#include <QToolButton>

namespace wideshot {
namespace {

constexpr auto cornerName = "enlargeCorner";
constexpr auto unhiddenLayoutName = "panelsBeforeHiding";
constexpr auto placedSuffix = "Placed"; // of the setting that lists a layout's panels

bool isAmong(const std::vector<PanelDock *> &docks, const PanelDock *dock)
{
    return std::ranges::find(docks, dock) != docks.end();
}

void tidyTabs(QTabBar &tabs)
{
    // Qt can leave a bar that it no longer uses on top of one that it does.
    if (tabs.count() == 0)
        tabs.hide();
    auto *corner = tabs.findChild<QWidget *>(cornerName);
    const QSize size = corner->sizeHint();
    corner->setGeometry({{tabs.width() - size.width() - 8, (tabs.height() - size.height()) / 2}, size});
    corner->setVisible(tabs.tabRect(tabs.count() - 1).right() < corner->x());
}

// What a layout holds that was stored without a list of its panels.
QStringList firstReleasedPanels()
{
    return {"Profile", "Events", "Messages", "Counters", "Problems", "Details", "Legend"};
}

} // namespace

PanelLayout::PanelLayout(QMainWindow &window, std::vector<PanelDock *> docks, Centre centre)
    : QObject(&window), m_window(window), m_docks(std::move(docks)), m_centre(centre),
      m_enlarge(new QAction(tr("&Enlarge Panel"), this))
{
    m_enlarge->setShortcut(Qt::CTRL | Qt::Key_M);
    m_enlarge->setCheckable(true);
    m_enlarge->setIconVisibleInMenu(false);
    showEnlarged(false);
    connect(m_enlarge, &QAction::triggered, this, [this] { toggleEnlarged(current()); });
    for (PanelDock *each : m_docks)
        each->addTitleButton(enlargeButton([each] { return each; }));
    window.installEventFilter(this);
}

PanelDock *PanelLayout::dock(std::string_view key) const
{
    const auto found = std::ranges::find(m_docks, key, [](PanelDock *each) { return each->kind().key; });
    return found == m_docks.end() ? nullptr : *found;
}

PanelDock &PanelLayout::current() const
{
    const auto nearness = [](const PanelDock *each) {
        return std::pair(each->isAncestorOf(QApplication::focusWidget()), each->panel().isVisible());
    };
    return **std::ranges::max_element(m_docks, {}, nearness);
}

QString PanelLayout::settingName(const char *name) const
{
    constexpr std::array suffixes{"", "WithStamps", "WithoutTimeline", "WhileRecording"};
    return QLatin1String(name) + QLatin1String(suffixes.at(static_cast<std::size_t>(m_centre)));
}

QStringList PanelLayout::keys() const
{
    QStringList all;
    for (const PanelDock *each : m_docks)
        all.append(each->kind().key);
    return all;
}

std::vector<PanelDock *> PanelLayout::groupOf(PanelDock &member) const
{
    const QList<QDockWidget *> others = m_window.tabifiedDockWidgets(&member);
    std::vector<PanelDock *> group = m_docks;
    std::erase_if(group, [&](PanelDock *each) { return each != &member && !others.contains(each); });
    return group;
}

void PanelLayout::add(const std::vector<PanelDock *> &docks)
{
    const bool areAllHidden = std::ranges::all_of(m_docks, &QWidget::isHidden);
    for (PanelDock *each : docks) {
        each->addTitleButton(enlargeButton([each] { return each; }));
        m_window.addDockWidget(Qt::BottomDockWidgetArea, each);
        m_docks.push_back(each);
    }
    std::ranges::sort(m_docks, {}, [](const PanelDock *each) { return &each->kind(); });
    adopt(docks);
    for (PanelDock *each : docks)
        each->setVisible(!areAllHidden);
}

void PanelLayout::take()
{
    restore(settingName("panels"));
}

void PanelLayout::store(const QString &name) const
{
    setSetting(name, m_window.saveState());
    setSetting(name + placedSuffix, keys());
}

void PanelLayout::restore(const QString &name)
{
    reset();
    if (!m_window.restoreState(setting(name).toByteArray()))
        return;
    const QStringList placed = setting(name + placedSuffix, firstReleasedPanels()).toStringList();
    std::vector<PanelDock *> added;
    bool areAllHidden = true;
    for (PanelDock *each : m_docks) {
        if (placed.contains(each->kind().key))
            areAllHidden = areAllHidden && each->isHidden();
        else
            added.push_back(each);
    }
    if (!added.empty())
        adopt(added);
    if (areAllHidden)
        std::ranges::for_each(m_docks, &QWidget::hide);
}

std::vector<PanelDock *> PanelLayout::largestGroup(const std::vector<PanelDock *> &without) const
{
    std::vector<PanelDock *> largest;
    std::pair<bool, std::size_t> best;
    for (PanelDock *each : m_docks) {
        if (isAmong(without, each) || each->kind().isAtSide || each->isFloating())
            continue;
        std::vector<PanelDock *> group = groupOf(*each);
        std::erase_if(group, [&](const PanelDock *member) { return isAmong(without, member); });
        if (const std::pair rank(!each->isHidden(), group.size()); rank > best) {
            best = rank;
            largest = std::move(group);
        }
    }
    return largest;
}

// The panels that a stored layout does not know join its largest group of tabs, each in its place.
void PanelLayout::adopt(const std::vector<PanelDock *> &added)
{
    const std::vector<PanelDock *> group = largestGroup(added);
    if (group.empty()) {
        reset();
        return;
    }
    const auto shown = std::ranges::find_if(group, [](const PanelDock *each) { return each->panel().isVisible(); });
    PanelDock *last = group.back();
    for (PanelDock *each : m_docks) {
        if (isAmong(added, each) && each->kind().isAtSide)
            putAtSide(*each);
        else if (each != last && (isAmong(added, each) || isAmong(group, each)))
            m_window.tabifyDockWidget(std::exchange(last, each), each);
    }
    if (shown != group.end())
        (*shown)->raise();
}

void PanelLayout::putAtSide(PanelDock &placed)
{
    m_window.addDockWidget(Qt::RightDockWidgetArea, &placed);
    if (!placed.kind().isBehindPrevious)
        return;
    if (PanelDock *previous = *std::prev(std::ranges::find(m_docks, &placed)); !previous->isFloating())
        m_window.tabifyDockWidget(previous, &placed);
}

void PanelLayout::leave()
{
    shrink();
    store(settingName("panels"));
    for (PanelDock *each : m_docks) {
        if (each->isFloating())
            each->hide();
    }
}

void PanelLayout::reset()
{
    shrink();
    PanelDock *first = m_docks.front();
    const Qt::DockWidgetArea tabsArea = m_window.centralWidget() ? Qt::BottomDockWidgetArea : Qt::LeftDockWidgetArea;
    for (PanelDock *each : m_docks) {
        each->setFloating(false);
        if (each->kind().isAtSide)
            putAtSide(*each);
        else if (each == first)
            m_window.addDockWidget(tabsArea, each);
        else
            m_window.tabifyDockWidget(first, each);
        each->show();
    }
    for (PanelDock *each : m_docks) {
        if (each->kind().isAtSide && !each->kind().isBehindPrevious)
            each->raise();
    }
    first->raise();
    const QSize room = m_window.window()->size();
    const int sideWidth = std::max(290, room.width() * 18 / 100);
    PanelDock *details = dock("Details");
    if (m_window.centralWidget())
        m_window.resizeDocks({first},
                             {room.height() *
                              (m_centre == Centre::Stamps    ? 64
                               : m_centre == Centre::Growing ? 28
                                                             : 37) /
                              100},
                             Qt::Vertical);
    else
        m_window.resizeDocks({first}, {room.width() - sideWidth}, Qt::Horizontal);
    if (PanelDock *legend = dock("Legend"))
        m_window.resizeDocks({details, legend}, {room.height() / 2, room.height() * 2 / 5}, Qt::Vertical);
    m_window.resizeDocks({details}, {sideWidth}, Qt::Horizontal);
}

void PanelLayout::togglePanels()
{
    shrink();
    if (std::ranges::all_of(m_docks, &QWidget::isHidden)) {
        restore(unhiddenLayoutName);
    } else {
        store(unhiddenLayoutName);
        std::ranges::for_each(m_docks, &QWidget::hide);
    }
}

void PanelLayout::step(int distance)
{
    PanelDock *from = &current();
    std::vector<PanelDock *> group = groupOf(*from);
    std::erase_if(group, [from](const PanelDock *each) { return each != from && each->isHidden(); });
    const std::ptrdiff_t count = std::ssize(group);
    group[(std::ranges::find(group, from) - group.begin() + distance + count) % count]->bringToFront();
}

void PanelLayout::toggleEnlarged(PanelDock &chosen)
{
    if (!m_beforeEnlarging.isEmpty()) {
        shrink();
        return;
    }
    m_beforeEnlarging = m_window.saveState();
    chosen.setFloating(false);
    const std::vector<PanelDock *> group = groupOf(chosen);
    for (PanelDock *each : m_docks) {
        if (!isAmong(group, each))
            each->hide();
    }
    chosen.bringToFront();
    showEnlarged(true);
}

void PanelLayout::shrink()
{
    if (m_beforeEnlarging.isEmpty())
        return;
    PanelDock &shown = current();
    QWidget *focus = shown.isAncestorOf(QApplication::focusWidget()) ? QApplication::focusWidget() : &shown.panel();
    showEnlarged(false);
    m_window.restoreState(std::exchange(m_beforeEnlarging, {}));
    shown.bringToFront();
    focus->setFocus();
}

void PanelLayout::showEnlarged(bool isEnlarged)
{
    if (QWidget *timeline = m_window.centralWidget())
        timeline->setVisible(!isEnlarged);
    m_enlarge->setChecked(isEnlarged);
    m_enlarge->setIcon(icon(isEnlarged ? "shrink" : "enlarge", QPalette::PlaceholderText));
}

QToolButton *PanelLayout::enlargeButton(const std::function<PanelDock *()> &dockOf)
{
    QToolButton *button = toolButton();
    button->setIconSize({12, 12});
    button->setFocusPolicy(Qt::NoFocus);
    const auto describe = [this, button] {
        button->setIcon(m_enlarge->icon());
        button->setAccessibleName(m_enlarge->isChecked() ? tr("Shrink Panel") : tr("Enlarge Panel"));
        button->setToolTip(QStringLiteral("%1 (%2)").arg(button->accessibleName(),
                                                         m_enlarge->shortcut().toString(QKeySequence::NativeText)));
    };
    describe();
    connect(m_enlarge, &QAction::changed, button, describe);
    connect(button, &QToolButton::clicked, this, [this, dockOf] {
        if (PanelDock *chosen = dockOf())
            toggleEnlarged(*chosen);
    });
    return button;
}

PanelDock *PanelLayout::dockOfTab(const QTabBar &tabs, int index) const
{
    const auto found = std::ranges::find(m_docks, tabs.tabText(index), &QWidget::windowTitle);
    return found == m_docks.end() ? nullptr : *found;
}

// The window makes the tab bars of its docks itself, whenever it needs one.
bool PanelLayout::eventFilter(QObject *watched, QEvent *event)
{
    if (event->type() == QEvent::ChildPolished && watched == &m_window) {
        auto *tabs = qobject_cast<QTabBar *>(static_cast<QChildEvent *>(event)->child());
        if (tabs && !tabs->findChild<QWidget *>(cornerName))
            equip(*tabs);
    }
    if (auto *tabs = qobject_cast<QTabBar *>(watched); tabs && event->type() == QEvent::Paint)
        QMetaObject::invokeMethod(tabs, [tabs] { tidyTabs(*tabs); }, Qt::QueuedConnection);
    return QObject::eventFilter(watched, event);
}

void PanelLayout::equip(QTabBar &tabs)
{
    setRole(tabs, "panels");
    tabs.setElideMode(Qt::ElideNone); // a narrow window scrolls them
    tabs.setAccessibleName(tr("Panels"));
    QToolButton *corner = enlargeButton([this, &tabs] { return dockOfTab(tabs, tabs.currentIndex()); });
    corner->setObjectName(cornerName);
    corner->setParent(&tabs);
    corner->hide(); // until it is in its place
    tabs.installEventFilter(this);
    // Or the focus would fall from the panel that goes behind to whichever widget is next.
    connect(&tabs, &QTabBar::tabBarClicked, this, [this, &tabs](int index) {
        if (PanelDock *chosen = dockOfTab(tabs, index))
            QMetaObject::invokeMethod(chosen, &PanelDock::bringToFront, Qt::QueuedConnection);
    });
    // Changing the layout under a tab bar that is still handling the click could take the bar away.
    connect(
        &tabs, &QTabBar::tabBarDoubleClicked, this,
        [this, &tabs](int index) {
            if (PanelDock *chosen = dockOfTab(tabs, index < 0 ? tabs.currentIndex() : index))
                toggleEnlarged(*chosen);
        },
        Qt::QueuedConnection);
}

} // namespace wideshot
