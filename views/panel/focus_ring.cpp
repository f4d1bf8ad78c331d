#include "views/panel/focus_ring.h"

#include <QApplication>
#include <QFocusEvent>

#include <algorithm>
#include <array>

namespace wideshot {
namespace {

bool showsOwnFocus(const QWidget &widget)
{
    constexpr std::array styled{"QToolButton",      "QPushButton", "QLineEdit", "QComboBox",
                                "QAbstractSpinBox", "QTabBar",     "QMenuBar"};
    return widget.isWindow() || widget.window()->windowType() == Qt::Popup ||
           std::ranges::any_of(styled, [&](const char *kind) { return widget.inherits(kind); });
}

} // namespace

FocusRing::FocusRing(QObject *parent) : QObject(parent)
{
    QCoreApplication::instance()->installEventFilter(this);
}

bool FocusRing::eventFilter(QObject *watched, QEvent *event)
{
    switch (event->type()) {
    case QEvent::ShortcutOverride:
    case QEvent::KeyPress:
        m_isByKeyboard = true;
        break;
    case QEvent::MouseButtonPress:
        m_isByKeyboard = false;
        if (m_ring)
            m_ring->hide();
        break;
    case QEvent::FocusOut:
        if (m_ring && watched == m_ring->parent())
            m_ring->hide();
        break;
    case QEvent::FocusIn:
        if (m_isByKeyboard && watched == QApplication::focusWidget())
            outline(QApplication::focusWidget());
        break;
    case QEvent::Resize:
        if (m_ring && watched == m_ring->parent())
            fit();
        break;
    default:
        break;
    }
    return false;
}

void FocusRing::outline(QWidget *widget)
{
    if (showsOwnFocus(*widget))
        return;
    if (m_ring)
        m_ring->deleteLater();
    m_ring = new QWidget(widget);
    m_ring->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_ring->setBackgroundRole(QPalette::Highlight);
    m_ring->setAutoFillBackground(true);
    fit();
    m_ring->show();
}

// With the mask, what the widget paints inside it costs no more than before.
void FocusRing::fit()
{
    const QRect area = m_ring->parentWidget()->rect();
    m_ring->setGeometry(area);
    m_ring->setMask(QRegion(area) - area.adjusted(1, 1, -1, -1));
}

} // namespace wideshot
