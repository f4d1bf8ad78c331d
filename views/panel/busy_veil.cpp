#include "views/panel/busy_veil.h"

#include "views/common/theme.h"

#include <QPainter>

namespace wideshot {

BusyVeil::BusyVeil(QWidget &covered, std::function<bool()> isBusy) : QWidget(&covered), m_isBusy(std::move(isBusy))
{
    setAttribute(Qt::WA_TransparentForMouseEvents);
    hide();
    connect(&m_timer, &QTimer::timeout, this, &BusyVeil::check);
}

void BusyVeil::watch()
{
    if (isHidden())
        m_timer.start(std::chrono::milliseconds(250));
}

void BusyVeil::check()
{
    const bool isBusy = m_isBusy();
    setGeometry(parentWidget()->rect());
    setVisible(isBusy);
    raise();
    if (isBusy)
        m_timer.start(std::chrono::milliseconds(20));
    else
        m_timer.stop();
}

void BusyVeil::paintEvent(QPaintEvent * /*event*/)
{
    QPainter painter(this);
    const QColor background = palette().color(QPalette::Base);
    painter.fillRect(rect(), withAlpha(background, 0.75F));
    const QString text = tr("Working…");
    painter.fillRect(painter.boundingRect(rect(), Qt::AlignCenter, text).adjusted(-12, -6, 12, 6), background);
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(rect(), Qt::AlignCenter, text);
}

} // namespace wideshot
