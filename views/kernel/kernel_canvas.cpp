#include "views/kernel/kernel_canvas.h"

#include "views/kernel/kernel_bars.h"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

namespace wideshot {

KernelCanvas::KernelCanvas()
{
    setFrameShape(QFrame::NoFrame);
    setAccessibleName(tr("Time in user mode and in the kernel"));
}

void KernelCanvas::setBars(std::shared_ptr<const KernelBars> bars)
{
    m_bars = std::move(bars);
    fitScrollBar();
    viewport()->update();
}

QRect KernelCanvas::area() const
{
    return viewport()->rect().adjusted(8, 2, -8, 0);
}

void KernelCanvas::fitScrollBar()
{
    if (!m_bars)
        return;
    const auto shown = static_cast<int>(m_bars->rowsIn(area().size(), QFontMetrics(m_bars->theme().font)));
    verticalScrollBar()->setPageStep(std::max(shown, 1));
    verticalScrollBar()->setRange(0, std::max(static_cast<int>(m_bars->rowCount()) - std::max(shown, 1), 0));
}

std::optional<std::size_t> KernelCanvas::rowAt(QPoint point) const
{
    if (!m_bars)
        return {};
    const QFontMetrics metrics(m_bars->theme().font);
    const int offset = point.y() - area().top() - m_bars->headHeight(metrics, area().width());
    const auto place = static_cast<std::size_t>(offset / BarList::lineHeight(metrics));
    const std::size_t row = place + static_cast<std::size_t>(verticalScrollBar()->value());
    const bool isOnRow = offset >= 0 && place < m_bars->rowsIn(area().size(), metrics) && row < m_bars->rowCount();
    return isOnRow ? std::optional(row) : std::nullopt;
}

QString KernelCanvas::toolTipAt(QPoint point) const
{
    const std::optional<std::size_t> row = rowAt(point);
    return row ? m_bars->toolTip(*row) : QString();
}

void KernelCanvas::mousePressEvent(QMouseEvent *event)
{
    if (const std::optional<std::size_t> row = rowAt(event->pos()); row && event->button() == Qt::LeftButton)
        Q_EMIT chosen(m_bars->subjectOf(*row), event->type() == QEvent::MouseButtonDblClick);
}

void KernelCanvas::mouseDoubleClickEvent(QMouseEvent *event)
{
    mousePressEvent(event);
}

void KernelCanvas::paintEvent(QPaintEvent * /*event*/)
{
    if (!m_bars)
        return;
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), m_bars->theme().background);
    painter.setFont(m_bars->theme().font);
    m_bars->paint(painter, area(), static_cast<std::size_t>(verticalScrollBar()->value()), false);
}

void KernelCanvas::resizeEvent(QResizeEvent * /*event*/)
{
    fitScrollBar();
}

bool KernelCanvas::viewportEvent(QEvent *event)
{
    if (event->type() != QEvent::ToolTip)
        return QAbstractScrollArea::viewportEvent(event);
    const auto *help = static_cast<QHelpEvent *>(event);
    QToolTip::showText(help->globalPos(), toolTipAt(help->pos()), viewport());
    return true;
}

} // namespace wideshot
