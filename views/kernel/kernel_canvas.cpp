#include "views/kernel/kernel_canvas.h"

#include "views/kernel/kernel_bars.h"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QTextDocumentFragment>
#include <QToolTip>

namespace wideshot {

KernelCanvas::KernelCanvas()
{
    setFrameShape(QFrame::NoFrame);
    setAccessibleName(tr("Time in user mode and in the kernel"));
}

void KernelCanvas::setBars(std::shared_ptr<const KernelBars> bars)
{
    // The rows are sorted afresh, and the function stays chosen.
    const std::optional<std::size_t> before = std::exchange(m_current, std::nullopt);
    for (std::size_t row = 0; before && !m_current && row < bars->rowCount(); ++row) {
        if (bars->labelOf(row) == m_bars->labelOf(*before))
            m_current = row;
    }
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

void KernelCanvas::choose(std::size_t row, bool isActivated)
{
    m_current = row;
    QScrollBar &bar = *verticalScrollBar();
    const auto place = static_cast<int>(row);
    bar.setValue(std::clamp(bar.value(), place - bar.pageStep() + 1, place));
    setAccessibleDescription(QTextDocumentFragment::fromHtml(m_bars->toolTip(row)).toPlainText().simplified());
    viewport()->update();
    Q_EMIT chosen(m_bars->subjectOf(row), isActivated);
}

void KernelCanvas::keyPressEvent(QKeyEvent *event)
{
    const int key = m_bars && m_bars->rowCount() > 0 ? event->key() : 0;
    if (key == Qt::Key_Down)
        choose(m_current ? std::min(*m_current + 1, m_bars->rowCount() - 1) : 0, false);
    else if (key == Qt::Key_Up)
        choose(std::max<std::size_t>(m_current.value_or(0), 1) - 1, false);
    else if (key == Qt::Key_Return || key == Qt::Key_Enter)
        choose(m_current.value_or(0), true);
    else
        QAbstractScrollArea::keyPressEvent(event);
}

void KernelCanvas::mousePressEvent(QMouseEvent *event)
{
    if (const std::optional<std::size_t> row = rowAt(event->pos()); row && event->button() == Qt::LeftButton)
        choose(*row, event->type() == QEvent::MouseButtonDblClick);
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
    const auto first = static_cast<std::size_t>(verticalScrollBar()->value());
    const QFontMetrics metrics = painter.fontMetrics();
    if (m_current && *m_current >= first && *m_current - first < m_bars->rowsIn(area().size(), metrics)) {
        const int line = BarList::lineHeight(metrics);
        const int top =
            area().top() + m_bars->headHeight(metrics, area().width()) + (static_cast<int>(*m_current - first) * line);
        painter.fillRect(0, top, viewport()->width(), line, withAlpha(m_bars->theme().accent, 0.16F));
    }
    m_bars->paint(painter, area(), first, false);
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
