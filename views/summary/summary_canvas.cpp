#include "views/summary/summary_canvas.h"

#include "views/breakdown/process_canvas.h"
#include "views/common/viewport.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

namespace wideshot {

SummaryCanvas::SummaryCanvas(const Viewport &view) : m_view(view), m_chart(new ProcessCanvas(view))
{
    m_chart->setParent(viewport());
    m_chart->setAccessibleName(tr("Time of each processor"));
    m_chart->hide();
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::StrongFocus);
    viewport()->setMouseTracking(true);
    connect(&view, &Viewport::looksChanged, this, &SummaryCanvas::layOut);
}

void SummaryCanvas::setDiagnosis(std::shared_ptr<const Diagnosis> diagnosis, bool keepsPlace)
{
    m_diagnosis = std::move(diagnosis);
    for (std::optional<std::size_t> *finding : {&m_emphasis.current, &m_emphasis.hovered}) {
        if (!keepsPlace || *finding >= m_diagnosis->findings.size())
            finding->reset();
    }
    m_hasBars = m_hasBars && keepsPlace && m_diagnosis->division;
    setAccessibleDescription(QString::fromStdString(diagnosisText(*m_diagnosis)));
    layOut();
    if (!keepsPlace)
        verticalScrollBar()->setValue(0);
}

void SummaryCanvas::setBars(std::shared_ptr<const ProcessBars> bars)
{
    m_hasBars = bars != nullptr;
    if (bars)
        m_chart->setBars(std::move(bars));
    placeChart();
}

void SummaryCanvas::placeChart()
{
    const int line = fontMetrics().height();
    const QPoint corner = isChartBeside() ? QPoint(m_sheet->width() + 8, 8) : QPoint(6, m_sheet->height() + (line / 2));
    const int right = isChartBeside() ? viewport()->width() : m_sheet->width();
    m_chart->setGeometry({corner, QSize(right - corner.x() - 4, std::min(height() - corner.y() - 4, 26 * line))});
    m_chart->setVisible(m_hasBars && m_chart->height() >= 9 * line);
}

bool SummaryCanvas::isChartBeside() const
{
    const QFontMetrics metrics = fontMetrics();
    return width() >= 200 * metrics.averageCharWidth() && height() < 26 * metrics.height();
}

QRect SummaryCanvas::findingRect(std::size_t index) const
{
    return m_sheet ? m_sheet->findingRects().at(index).translated(0, -verticalScrollBar()->value()) : QRect();
}

void SummaryCanvas::layOut()
{
    if (!m_diagnosis)
        return;
    // The scroll bar's room is always left, or its coming could rewrap the text so that it goes again.
    const QSize room(isChartBeside() ? width() * 7 / 10 : width() - verticalScrollBar()->sizeHint().width(), height());
    m_sheet.emplace(m_diagnosis, m_view.state().theme, SummarySheet::Options{room});
    verticalScrollBar()->setRange(0, std::max(0, m_sheet->height() - height()));
    verticalScrollBar()->setPageStep(height());
    verticalScrollBar()->setSingleStep(fontMetrics().height());
    placeChart();
    viewport()->update();
}

std::optional<std::size_t> SummaryCanvas::linkAt(QPoint point) const
{
    for (std::size_t index = 0; m_sheet && index < m_diagnosis->findings.size(); ++index) {
        const Finding &finding = m_diagnosis->findings[index];
        if (findingRect(index).contains(point) && (finding.worst || finding.interval))
            return index;
    }
    return std::nullopt;
}

void SummaryCanvas::setHovered(std::optional<std::size_t> index)
{
    if (std::exchange(m_emphasis.hovered, index) == index)
        return;
    viewport()->setCursor(index ? Qt::PointingHandCursor : Qt::ArrowCursor);
    viewport()->update();
}

void SummaryCanvas::moveTo(std::size_t index)
{
    m_emphasis.current = index;
    const QRect area = findingRect(index);
    QScrollBar &bar = *verticalScrollBar();
    bar.setValue(index == 0 && area.top() < 0
                     ? 0
                     : bar.value() + std::min(area.top(), std::max(0, area.bottom() + 1 - height())));
    viewport()->update();
}

bool SummaryCanvas::viewportEvent(QEvent *event)
{
    if (event->type() == QEvent::Leave)
        setHovered({});
    if (event->type() != QEvent::ToolTip || !m_sheet)
        return QAbstractScrollArea::viewportEvent(event);
    const auto *help = static_cast<QHelpEvent *>(event);
    QToolTip::showText(help->globalPos(), m_sheet->toolTipAt(help->pos() + QPoint(0, verticalScrollBar()->value())),
                       this);
    return true;
}

void SummaryCanvas::paintEvent(QPaintEvent * /*event*/)
{
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), m_view.state().theme.background);
    painter.translate(0, -verticalScrollBar()->value());
    if (m_sheet)
        m_sheet->paint(painter, m_emphasis);
}

void SummaryCanvas::resizeEvent(QResizeEvent * /*event*/)
{
    layOut();
}

void SummaryCanvas::mouseMoveEvent(QMouseEvent *event)
{
    setHovered(linkAt(event->pos()));
}

void SummaryCanvas::mouseReleaseEvent(QMouseEvent *event)
{
    const std::optional<std::size_t> index = linkAt(event->pos());
    if (!index || event->button() != Qt::LeftButton)
        return;
    m_emphasis.current = index;
    viewport()->update();
    Q_EMIT findingActivated(*index);
}

void SummaryCanvas::keyPressEvent(QKeyEvent *event)
{
    const std::size_t count = m_diagnosis ? m_diagnosis->findings.size() : 0;
    const std::optional<std::size_t> current = m_emphasis.current;
    const int key = count > 0 ? event->key() : 0;
    if (key == Qt::Key_Down) {
        moveTo(current ? std::min(*current + 1, count - 1) : 0);
    } else if (key == Qt::Key_Up) {
        moveTo(std::max<std::size_t>(current.value_or(0), 1) - 1);
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space) {
        moveTo(current.value_or(0));
        Q_EMIT findingActivated(current.value_or(0));
    } else {
        QAbstractScrollArea::keyPressEvent(event);
    }
}

} // namespace wideshot
