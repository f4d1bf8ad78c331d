#include "views/chart/chart_canvas.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace wideshot {

ChartCanvas::ChartCanvas()
{
    setMouseTracking(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
}

void ChartCanvas::setTheme(const Theme &theme)
{
    m_theme = theme;
    redraw();
}

std::optional<QRect> ChartCanvas::dragged() const
{
    if (!m_press || !m_pointer || (*m_pointer - *m_press).manhattanLength() < QApplication::startDragDistance())
        return std::nullopt;
    return QRect::span(*m_press, *m_pointer);
}

void ChartCanvas::redraw()
{
    m_picture = {};
    update();
}

bool ChartCanvas::event(QEvent *event)
{
    const QEvent::Type type = event->type();
    if (type == QEvent::ToolTip) {
        const auto &help = static_cast<QHelpEvent &>(*event);
        QToolTip::showText(help.globalPos(), toolTipAt(help.pos()), this);
        return true;
    }
    if (m_press && (type == QEvent::ShortcutOverride || type == QEvent::KeyPress) &&
        static_cast<QKeyEvent &>(*event).key() == Qt::Key_Escape) {
        if (type == QEvent::KeyPress)
            m_press.reset();
        update();
        event->accept();
        return true;
    }
    if (type == QEvent::Leave) {
        m_pointer.reset();
        update();
    }
    return QWidget::event(event);
}

void ChartCanvas::paintEvent(QPaintEvent * /*event*/)
{
    if (const QSize pixels = size() * devicePixelRatio(); m_picture.size() != pixels) {
        m_picture = QPixmap(pixels);
        m_picture.setDevicePixelRatio(devicePixelRatio());
        m_picture.fill(m_theme.background);
        QPainter painter(&m_picture);
        paintChart(painter);
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_picture);
    paintMarks(painter);
}

void ChartCanvas::mousePressEvent(QMouseEvent *event)
{
    m_pointer = event->pos();
    if (event->button() == Qt::LeftButton)
        m_press = event->pos();
    else if (event->button() == Qt::RightButton)
        chooseForMenuAt(event->pos());
}

void ChartCanvas::mouseMoveEvent(QMouseEvent *event)
{
    m_pointer = event->pos();
    update();
    if (QToolTip::isVisible())
        QToolTip::showText(event->globalPosition().toPoint(), m_press ? QString() : toolTipAt(event->pos()), this);
}

void ChartCanvas::mouseReleaseEvent(QMouseEvent *event)
{
    if (event->button() != Qt::LeftButton || !m_press)
        return;
    m_pointer = event->pos();
    const std::optional<QRect> area = dragged();
    const QPoint press = *std::exchange(m_press, std::nullopt);
    update();
    if (area)
        finishDrag(*area);
    else
        chooseAt(press);
}

void ChartCanvas::mouseDoubleClickEvent(QMouseEvent *event)
{
    if (event->button() != Qt::LeftButton || toolTipAt(event->pos()).isEmpty())
        return;
    chooseAt(event->pos());
    activate();
}

} // namespace wideshot
