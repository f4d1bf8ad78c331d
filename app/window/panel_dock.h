#pragma once

#include <QDockWidget>

class QMainWindow;

namespace wideshot {

struct PanelKind;
enum class Export : std::uint8_t;

// Holds a panel, and hides it while another dock's tab is in front, so that it neither computes nor takes the focus.
class PanelDock : public QDockWidget
{
    Q_OBJECT

public:
    PanelDock(const PanelKind &kind, QWidget *panel, QMainWindow *window);

    [[nodiscard]] const PanelKind &kind() const { return m_kind; }
    [[nodiscard]] QWidget &panel() const { return *m_panel; }
    // That of the part of the panel which has the focus, or else of the first in front. Null if none offers it.
    [[nodiscard]] QAction *exportAction(Export what) const;

    // In a group of tabs the title bar only repeats the tab, but it is what a dock is dragged by.
    void setKeepsTitle(bool keeps);
    // Before the one that closes it.
    void addTitleButton(QWidget *button);
    void bringToFront();

protected:
    bool focusNextPrevChild(bool next) override;

private:
    [[nodiscard]] QWidget *makeTitleBar();
    void showTitle();

    const PanelKind &m_kind;
    QMainWindow *m_window;
    QWidget *m_panel;
    QWidget *m_title = nullptr;
    bool m_keepsTitle = false;
};

} // namespace wideshot
