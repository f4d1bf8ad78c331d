#include "app/window/panel_dock.h"

#include "app/window/panel_list.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"
#include "views/panel/panel.h"
#include "views/panel/tab_order.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QMainWindow>
#include <QToolButton>

namespace wideshot {

PanelDock::PanelDock(const PanelKind &kind, QWidget *panel, QMainWindow *window)
    : QDockWidget(panel->windowTitle(), window), m_kind(kind), m_window(window), m_panel(panel)
{
    setObjectName(QStringLiteral("wideshot::%1Panel").arg(kind.key));
    setTitleBarWidget(makeTitleBar());
    auto *holder = new QWidget;
    holder->setMinimumSize(200, 80);
    auto *layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    setWidget(holder); // first, as each new parent has all the widgets below it styled again
    layout->addWidget(panel);
    panel->hide();
    connect(this, &QDockWidget::visibilityChanged, panel, &QWidget::setVisible);
    connect(this, &QDockWidget::visibilityChanged, this, &PanelDock::showTitle);
    connect(this, &QDockWidget::dockLocationChanged, this, &PanelDock::showTitle, Qt::QueuedConnection);
}

QWidget *PanelDock::makeTitleBar()
{
    auto *closing = new QAction(icon("close", QPalette::PlaceholderText), tr("Close %1").arg(windowTitle()), this);
    connect(closing, &QAction::triggered, this, &QWidget::close);
    QToolButton *button = toolButton(closing);
    button->setIconSize({12, 12});
    button->setFocusPolicy(Qt::NoFocus);
    m_title = new QWidget;
    auto *row = new QHBoxLayout(m_title);
    row->setContentsMargins(10, 3, 4, 2);
    row->setSpacing(2);
    row->addWidget(plainLabel(windowTitle(), "heading"), 1);
    row->addWidget(button);

    auto *bar = new QWidget;
    auto *layout = new QVBoxLayout(bar);
    layout->setContentsMargins({});
    layout->addWidget(m_title);
    return bar;
}

QAction *PanelDock::exportAction(Export what) const
{
    QAction *nearest = nullptr;
    std::tuple<bool, bool, bool> best;
    for (const Panel *part : panelsIn(*m_panel)) {
        const std::tuple nearness(part->isAncestorOf(QApplication::focusWidget()),
                                  part == m_panel || part->isVisibleTo(m_panel),
                                  part == m_panel || part == m_panel->focusProxy());
        // Of nested parts with the focus, the innermost comes last.
        if (part->action(what) && (!nearest || std::get<0>(nearness) || nearness > best)) {
            nearest = part->action(what);
            best = nearness;
        }
    }
    return nearest;
}

void PanelDock::setKeepsTitle(bool keeps)
{
    m_keepsTitle = keeps;
    showTitle();
}

void PanelDock::addTitleButton(QWidget *button)
{
    static_cast<QBoxLayout *>(m_title->layout())->insertWidget(1, button);
}

void PanelDock::showTitle()
{
    m_title->setVisible(m_keepsTitle || isFloating() || m_window->tabifiedDockWidgets(this).isEmpty());
}

// Floating, it is a window of its own.
bool PanelDock::focusNextPrevChild(bool next)
{
    return moveFocusIn(*window(), next);
}

void PanelDock::bringToFront()
{
    show();
    raise();
    m_panel->show();
    if (isFloating())
        activateWindow();
    m_panel->setFocus();
}

} // namespace wideshot
