#include "views/chart/bar_canvas.h"

#include "views/chart/chart_keys.h"
#include "views/common/viewport.h"

#include <QAction>
#include <QWheelEvent>

#include <cmath>

namespace wideshot {

BarCanvas::BarCanvas(const Viewport &viewport, Zooming zooming)
    : m_zooming(zooming), m_keys(new ChartKeys(this, [this](QPoint direction) { step(direction.x()); })),
      m_reveal(m_keys->addReveal(tr("Show in &Timeline"), [this] { activate(); })),
      m_zoomOut(m_keys->addZoomOut([this] { zoomByKey(2); })), m_zoomIn(m_keys->addZoomIn([this] { zoomByKey(0.5); })),
      m_whole(m_keys->addWhole([this] { showAll(); }))
{
    setTheme(viewport.state().theme);
    enableActions();
    connect(&viewport, &Viewport::looksChanged, this, [this, &viewport] {
        setTheme(viewport.state().theme);
        layOut();
    });
}

void BarCanvas::setBarCount(std::size_t count)
{
    m_barCount = count;
    showAll();
}

void BarCanvas::showAll()
{
    setSpan(0, static_cast<double>(m_barCount));
}

double BarCanvas::allowedCount(double count) const
{
    return std::min(std::max(std::round(count), static_cast<double>(m_zooming.fewestBars)),
                    static_cast<double>(m_barCount));
}

void BarCanvas::setSpan(double first, double count)
{
    count = allowedCount(count);
    m_span = {static_cast<std::size_t>(std::clamp(std::round(first), 0.0, static_cast<double>(m_barCount) - count)),
              static_cast<std::size_t>(count)};
    layOut();
    enableActions();
    Q_EMIT spanChanged();
}

void BarCanvas::enableActions()
{
    m_reveal->setEnabled(m_barCount > 0);
    m_zoomIn->setEnabled(m_span.count > m_zooming.fewestBars);
    m_zoomOut->setEnabled(isZoomed());
    m_whole->setEnabled(isZoomed());
}

void BarCanvas::layOut()
{
    if (m_barCount > 0)
        arrange();
    redraw();
}

void BarCanvas::zoom(double factor, double about)
{
    const auto before = static_cast<double>(m_span.count);
    const double count = allowedCount(factor < 1 ? std::floor(before * factor) : std::ceil(before * factor));
    setSpan(about - ((about - static_cast<double>(m_span.first)) * count / before), count);
}

void BarCanvas::zoomByKey(double factor)
{
    zoom(factor, static_cast<double>(barForKeys()) + 0.5);
}

std::size_t BarCanvas::barForKeys() const
{
    const std::optional<std::size_t> current = currentBar();
    return current ? *current : startingBar();
}

void BarCanvas::choose(std::size_t bar, bool isActivated)
{
    const auto count = static_cast<double>(m_span.count);
    if (!m_span.contains(bar))
        setSpan(static_cast<double>(bar) - (count / 2), count);
    update();
    makeCurrent(bar, isActivated);
}

void BarCanvas::step(int direction)
{
    if (m_barCount == 0 || direction == 0)
        return;
    const auto next = static_cast<std::ptrdiff_t>(barForKeys()) + (currentBar() ? direction : 0);
    choose(std::clamp<std::ptrdiff_t>(next, 0, static_cast<std::ptrdiff_t>(m_barCount) - 1), false);
}

void BarCanvas::chooseAt(QPoint point)
{
    if (const std::optional<std::size_t> bar = m_barCount > 0 ? barAt(point) : std::nullopt)
        choose(*bar, false);
}

void BarCanvas::activate()
{
    choose(barForKeys(), true);
}

void BarCanvas::resizeEvent(QResizeEvent * /*event*/)
{
    layOut();
}

void BarCanvas::wheelEvent(QWheelEvent *event)
{
    const std::optional<double> place = m_barCount > 0 ? placeAt(event->position()) : std::nullopt;
    if (!place)
        return;
    const QPointF notches = QPointF(event->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
    if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(notches.x()) > std::abs(notches.y())) {
        const auto count = static_cast<double>(m_span.count);
        const double bars = (notches.x() + notches.y()) * count / m_zooming.notchesPerPage;
        setSpan(static_cast<double>(m_span.first) - std::copysign(std::ceil(std::abs(bars)), bars), count);
    } else if (notches.y() != 0) {
        zoom(std::pow(m_zooming.factorPerNotch, notches.y()), *place);
    }
}

} // namespace wideshot
