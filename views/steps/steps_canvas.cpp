#include "views/steps/steps_canvas.h"

#include "views/common/qt_text.h"
#include "views/common/viewport.h"

#include <QMouseEvent>
#include <QToolTip>

namespace wideshot {

StepsCanvas::StepsCanvas(const Viewport &viewport)
    : BarCanvas(viewport, {.fewestBars = 10, .factorPerNotch = 0.6, .notchesPerPage = 10}), m_viewport(viewport)
{
    connect(&viewport, &Viewport::visibleChanged, this, qOverload<>(&QWidget::update));
}

void StepsCanvas::setSteps(std::shared_ptr<const Trace> trace, std::shared_ptr<const Steps> steps, bool keepsPlace)
{
    const std::optional<BarSpan> zoom = keepsPlace && isZoomed() ? std::optional(span()) : std::nullopt;
    m_trace = std::move(trace);
    m_steps = std::move(steps);
    m_chart.reset();
    if (!keepsPlace || m_current >= m_steps->steps.size())
        m_current.reset();
    setAccessibleDescription(plainText(m_steps->overview));
    setBarCount(m_steps->steps.size());
    if (zoom)
        setSpan(static_cast<double>(zoom->first), static_cast<double>(zoom->count));
}

void StepsCanvas::activateNextSlow()
{
    const std::size_t count = m_steps ? m_steps->steps.size() : 0;
    const std::size_t first = m_current ? *m_current + 1 : 0;
    for (std::size_t index = first; index < first + count; ++index) {
        if (m_steps->steps[index % count].isSlow) {
            choose(index % count, true);
            return;
        }
    }
}

void StepsCanvas::arrange()
{
    m_chart.emplace(m_steps, shown(), rect(), theme(), devicePixelRatioF());
}

const StepChart::Bar *StepsCanvas::drawnBarAt(QPointF point) const
{
    return m_chart ? m_chart->barAt(point) : nullptr;
}

std::optional<std::size_t> StepsCanvas::barAt(QPoint point) const
{
    const StepChart::Bar *bar = drawnBarAt(point);
    return bar ? std::optional(bar->longest) : std::nullopt;
}

std::optional<double> StepsCanvas::placeAt(QPointF point) const
{
    const StepChart::Bar *bar = drawnBarAt(point);
    return bar ? std::optional(static_cast<double>(bar->longest) + 0.5) : std::nullopt;
}

QString StepsCanvas::toolTipAt(QPoint point) const
{
    const StepChart::Bar *bar = drawnBarAt(point);
    return bar ? chart()->toolTipOf(*bar, *m_trace) : QString();
}

void StepsCanvas::makeCurrent(std::size_t bar, bool /*isActivated*/)
{
    m_current = bar;
    Q_EMIT stepActivated(bar);
}

void StepsCanvas::paintMarks(QPainter &painter) const
{
    const std::optional<QPoint> hovered = pointer();
    if (m_chart)
        m_chart->paint(painter, {hovered ? barAt(*hovered) : std::nullopt, m_current, m_viewport.state().visible});
}

// A drag counts as a click where it ends.
void StepsCanvas::finishDrag(const QRect &area)
{
    chooseAt(pointer().value_or(area.center()));
}

// Bars are links, and their tooltips come at once.
void StepsCanvas::mouseMoveEvent(QMouseEvent *event)
{
    BarCanvas::mouseMoveEvent(event);
    setCursor(barAt(event->pos()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    if (!QToolTip::isVisible() && event->buttons() == Qt::NoButton)
        QToolTip::showText(event->globalPosition().toPoint(), toolTipAt(event->pos()), this);
}

} // namespace wideshot
