#include "views/steps/steps_canvas.h"

#include "views/chart/chart_keys.h"
#include "views/common/viewport.h"

#include <QAction>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace wideshot {

namespace {

constexpr std::size_t fewestStepsShown = 10;

} // namespace

StepsCanvas::StepsCanvas(const Viewport &viewport) : m_viewport(viewport)
{
    setMouseTracking(true);
    addKeys();
    connect(&viewport, &Viewport::looksChanged, this, &StepsCanvas::layOut);
    connect(&viewport, &Viewport::visibleChanged, this, qOverload<>(&QWidget::update));
}

void StepsCanvas::addKeys()
{
    const auto withSteps = [this](auto act) {
        return [this, act] {
            if (m_chart)
                act(m_current.value_or(m_shown.first));
        };
    };
    auto *keys = new ChartKeys(this, [this](QPoint step) {
        if (!m_chart || step.x() == 0)
            return;
        const auto next = static_cast<std::ptrdiff_t>(m_current.value_or(m_shown.first)) + (m_current ? step.x() : 0);
        activate(std::clamp<std::ptrdiff_t>(next, 0, std::ssize(m_steps->steps) - 1));
    });
    m_reveal = keys->addReveal(tr("Show in &Timeline"), withSteps([this](std::size_t step) { activate(step); }));
    m_zoomOut = keys->addZoomOut(withSteps([this](std::size_t step) { zoom(2, step); }));
    m_zoomIn = keys->addZoomIn(withSteps([this](std::size_t step) { zoom(0.5, step); }));
    m_whole = keys->addWhole([this] { showAll(); });
}

void StepsCanvas::setSteps(std::shared_ptr<const Steps> steps)
{
    m_steps = std::move(steps);
    m_hovered = m_current = std::nullopt;
    setAccessibleDescription(QString::fromStdString(m_steps->overview));
    showAll();
}

void StepsCanvas::showAll()
{
    m_shown = {0, m_steps ? m_steps->steps.size() : 0};
    layOut();
}

void StepsCanvas::activateNextSlow()
{
    const std::size_t count = m_steps ? m_steps->steps.size() : 0;
    const std::size_t first = m_current ? *m_current + 1 : 0;
    for (std::size_t index = first; index < first + count; ++index) {
        if (m_steps->steps[index % count].isSlow) {
            activate(index % count);
            return;
        }
    }
}

void StepsCanvas::layOut()
{
    m_chart.reset();
    if (m_shown.size() > 0)
        m_chart.emplace(m_steps, m_shown, rect(), m_viewport.state().theme, devicePixelRatioF());
    const bool isZoomed = m_chart && m_shown.size() < m_steps->steps.size();
    m_reveal->setEnabled(m_chart.has_value());
    m_zoomIn->setEnabled(m_shown.size() > fewestStepsShown);
    m_zoomOut->setEnabled(isZoomed);
    m_whole->setEnabled(isZoomed);
    update();
}

const StepChart::Bar *StepsCanvas::barAt(QPointF point) const
{
    return m_chart ? m_chart->barAt(point) : nullptr;
}

void StepsCanvas::zoom(double factor, std::size_t about)
{
    const auto size = static_cast<double>(m_shown.size());
    const auto wanted = static_cast<std::size_t>(factor < 1 ? std::floor(size * factor) : std::ceil(size * factor));
    const std::size_t count = std::min(std::max(wanted, fewestStepsShown), m_steps->steps.size());
    const double place = (static_cast<double>(about) - static_cast<double>(m_shown.first) + 0.5) / size;
    showSpan(static_cast<double>(about) + 0.5 - (place * static_cast<double>(count)), count);
}

void StepsCanvas::showSpan(double first, std::size_t count)
{
    m_shown.first = static_cast<std::size_t>(
        std::clamp(std::round(first), 0.0, static_cast<double>(m_steps->steps.size() - count)));
    m_shown.last = m_shown.first + count;
    layOut();
}

void StepsCanvas::activate(std::size_t index)
{
    m_current = index;
    if (!m_shown.contains(index))
        showSpan(static_cast<double>(index) - (static_cast<double>(m_shown.size()) / 2), m_shown.size());
    update();
    Q_EMIT stepActivated(index);
}

void StepsCanvas::paintEvent(QPaintEvent * /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), m_viewport.state().theme.background);
    if (m_chart)
        m_chart->paint(painter, {m_hovered, m_current, m_viewport.state().visible});
}

void StepsCanvas::resizeEvent(QResizeEvent * /*event*/)
{
    layOut();
}

void StepsCanvas::mouseMoveEvent(QMouseEvent *event)
{
    const StepChart::Bar *bar = barAt(event->position());
    const std::optional<std::size_t> step = bar ? std::optional(bar->longest) : std::nullopt;
    if (std::exchange(m_hovered, step) == step)
        return;
    setCursor(bar ? Qt::PointingHandCursor : Qt::ArrowCursor);
    QToolTip::showText(event->globalPosition().toPoint(),
                       bar ? chart()->toolTipOf(*bar, m_viewport.trace()) : QString(), this);
    update();
}

void StepsCanvas::mouseReleaseEvent(QMouseEvent *event)
{
    if (const StepChart::Bar *bar = barAt(event->position()); bar && event->button() == Qt::LeftButton)
        activate(bar->longest);
}

void StepsCanvas::leaveEvent(QEvent * /*event*/)
{
    m_hovered.reset();
    update();
}

void StepsCanvas::wheelEvent(QWheelEvent *event)
{
    const StepChart::Bar *bar = barAt(event->position());
    if (!bar)
        return;
    const QPointF notches = QPointF(event->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
    const double sideways = event->modifiers().testFlag(Qt::ShiftModifier) ? notches.x() + notches.y() : notches.x();
    if (sideways != 0)
        showSpan(static_cast<double>(m_shown.first) - (sideways * static_cast<double>(m_shown.size()) / 10),
                 m_shown.size());
    else
        zoom(std::pow(0.6, notches.y()), bar->longest);
}

} // namespace wideshot
