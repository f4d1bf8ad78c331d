#pragma once

#include <QDockWidget>

class QMainWindow;

namespace wideshot {

// Holds a panel, and hides it while another dock's tab is in front, so that it neither computes nor takes the focus.
class PanelDock : public QDockWidget
{
    Q_OBJECT

public:
    PanelDock(QWidget *panel, QMainWindow *window);

    // In a group of tabs the title bar only repeats the tab, but it is what a dock is dragged by.
    void setKeepsTitle(bool keeps);
    void bringToFront();

private:
    [[nodiscard]] QWidget *makeTitleBar();
    void showTitle();

    QMainWindow *m_window;
    QWidget *m_panel;
    QWidget *m_title = nullptr;
    bool m_keepsTitle = false;
};

} // namespace wideshot
