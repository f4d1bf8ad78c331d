#pragma once

#include <QByteArray>
#include <QObject>

#include <functional>
#include <string_view>
#include <vector>

class QAction;
class QMainWindow;
class QTabBar;
class QToolButton;

namespace wideshot {

class PanelDock;

// Where a run's panels are. All runs with a timeline share one layout, and all without share another: a run takes it
// as it comes to the front, and leaves it behind.
class PanelLayout : public QObject
{
    Q_OBJECT

public:
    // The window has a central widget if, and only if, the run has a timeline.
    // What the panels surround. Each has a layout of its own.
    enum class Centre : std::uint8_t {
        Timeline,
        Stamps, // a timeline of a few operations, which tells less than the run's sums
        None,
        Growing // a recording under way, whose graphs need room too
    };

    PanelLayout(QMainWindow &window, std::vector<PanelDock *> docks, Centre centre);

    // Those with tabs at first, then those at the side.
    [[nodiscard]] const std::vector<PanelDock *> &docks() const { return m_docks; }
    // Null if the run has no such panel.
    [[nodiscard]] PanelDock *dock(std::string_view key) const;
    // The one with the focus, or else the first in sight, or else the first.
    [[nodiscard]] PanelDock &current() const;

    // Panels that a growing run can now fill.
    void add(const std::vector<PanelDock *> &docks);
    void take();
    void leave();
    void reset();
    // Hides all panels, or brings them back.
    void togglePanels();
    // Among the tabs of the current panel.
    void step(int distance);

    // Checked while a panel, with its tabs, fills the window.
    [[nodiscard]] QAction *enlargeAction() const { return m_enlarge; }
    void shrink();

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    [[nodiscard]] QString settingName(const char *name) const;
    [[nodiscard]] QStringList keys() const;
    // In the order of docks(), with the dock itself.
    [[nodiscard]] std::vector<PanelDock *> groupOf(PanelDock &member) const;
    [[nodiscard]] PanelDock *dockOfTab(const QTabBar &tabs, int index) const;
    [[nodiscard]] std::vector<PanelDock *> largestGroup(const std::vector<PanelDock *> &without) const;
    void store(const QString &name) const;
    void restore(const QString &name);
    void adopt(const std::vector<PanelDock *> &added);
    void putAtSide(PanelDock &placed);
    void toggleEnlarged(PanelDock &chosen);
    void showEnlarged(bool isEnlarged);
    [[nodiscard]] QToolButton *enlargeButton(const std::function<PanelDock *()> &dockOf);
    void equip(QTabBar &tabs);

    QMainWindow &m_window;
    std::vector<PanelDock *> m_docks;
    Centre m_centre;
    QAction *m_enlarge;
    QByteArray m_beforeEnlarging; // empty unless a panel is enlarged
};

} // namespace wideshot
