#include "views/common/time_navigator.h"

#include "views/common/viewport.h"

#include <QApplication>
#include <QMouseEvent>
#include <QWidget>

#include <cmath>

namespace wideshot {

namespace {

constexpr double anglePerNotch = 120;
constexpr double zoomPerNotch = 0.75;
constexpr double pixelsPerNotch = 100;
constexpr double clickTolerance = 3;

// Of a wheel, whichever way it turns: with Shift or Alt held, some desktops turn it sideways.
double larger(QPoint delta)
{
    return std::abs(delta.x()) > std::abs(delta.y()) ? delta.x() : delta.y();
}

} // namespace

TimeNavigator::TimeNavigator(Viewport &viewport, QWidget *widget, std::function<TimeAxis()> axis)
    : QObject(widget), m_viewport(viewport), m_widget(widget), m_axis(std::move(axis))
{
    widget->installEventFilter(this);
}

TimeNavigator::~TimeNavigator()
{
    if (m_drag) // its cursor would stay for good
        takeDrag();
}

void TimeNavigator::startDrag(const QMouseEvent &press, Drag drag)
{
    if (m_drag)
        abortDrag();
    m_drag = ActiveDrag{std::move(drag), press.button(), press.position()};
    m_viewport.beginGesture();
    // Esc goes to the widget that has the focus, which may be any.
    QCoreApplication::instance()->installEventFilter(this);
}

void TimeNavigator::startPan(const QMouseEvent &press)
{
    const auto move = [this, last = press.position()](QPointF position) mutable {
        const TimeAxis axis = m_axis();
        const QPointF from = std::exchange(last, position);
        const Time moved = axis.time(position.x()) - axis.time(from.x());
        m_viewport.pan(m_dragsWindow ? moved : -moved);
        Q_EMIT draggedDown(position.y() - from.y());
    };
    startDrag(press, {.move = move, .cursor = Qt::ClosedHandCursor});
}

TimeNavigator::ActiveDrag TimeNavigator::takeDrag()
{
    ActiveDrag drag = std::exchange(m_drag, std::nullopt).value_or(ActiveDrag{});
    QCoreApplication::instance()->removeEventFilter(this);
    if (drag.hasMoved && drag.handlers.cursor)
        QGuiApplication::restoreOverrideCursor();
    return drag;
}

void TimeNavigator::abortDrag()
{
    const ActiveDrag drag = takeDrag();
    m_viewport.abortGesture();
    if (drag.hasMoved && drag.handlers.abort)
        drag.handlers.abort();
}

void TimeNavigator::moveDrag(const QMouseEvent &move)
{
    if (!m_drag)
        return;
    if (!m_drag->hasMoved) {
        if ((move.position() - m_drag->start).manhattanLength() <= clickTolerance)
            return;
        m_drag->hasMoved = true;
        if (m_drag->handlers.cursor)
            QGuiApplication::setOverrideCursor(*m_drag->handlers.cursor);
    }
    m_drag->handlers.move(move.position());
}

void TimeNavigator::releaseDrag(const QMouseEvent &release)
{
    if (!m_drag || release.button() != m_drag->button)
        return;
    moveDrag(release);
    const ActiveDrag drag = takeDrag();
    if (drag.hasMoved && drag.handlers.finish)
        drag.handlers.finish();
    m_viewport.endGesture();
    if (drag.hasMoved)
        return;
    if (drag.button == Qt::RightButton)
        Q_EMIT menuRequested(release.position().toPoint(), true);
    else
        Q_EMIT clicked(drag.start, release.modifiers());
}

void TimeNavigator::zoomAt(double factor, double x)
{
    m_viewport.continueScroll();
    m_viewport.zoom(factor, m_axis().time(x));
}

bool TimeNavigator::handleWheel(QWheelEvent &wheel)
{
    const QPoint angle = wheel.angleDelta();
    const Qt::KeyboardModifiers modifiers = wheel.modifiers();
    if (modifiers.testFlag(Qt::AltModifier)) {
        if (angle.y() != 0 || angle.x() == 0)
            return false;
        QWheelEvent upright(wheel.position(), wheel.globalPosition(), wheel.pixelDelta().transposed(),
                            angle.transposed(), wheel.buttons(), modifiers, wheel.phase(), wheel.inverted());
        QCoreApplication::sendEvent(m_widget, &upright);
        return true;
    }
    const double notches = larger(angle) / anglePerNotch;
    const bool isSideways = modifiers.testFlag(Qt::ShiftModifier) || std::abs(angle.x()) > std::abs(angle.y());
    if (isSideways && !modifiers.testFlag(Qt::ControlModifier)) {
        const double screens = std::clamp(-notches * pixelsPerNotch / m_axis().width(), -1.0, 1.0);
        const double amount = screens * static_cast<double>(m_viewport.state().visible.length());
        m_viewport.continueScroll();
        m_viewport.pan(static_cast<Time>(amount < 0 ? std::floor(amount) : std::ceil(amount)));
        return true;
    }
    const bool zooms = modifiers.testFlag(Qt::ControlModifier) || m_viewport.pointerPreferences().wheelZooms ||
                       (m_isInZoomArea && m_isInZoomArea(wheel.position()));
    if (zooms)
        zoomAt(std::pow(zoomPerNotch, notches), wheel.position().x());
    return zooms;
}

bool TimeNavigator::handlePress(const QMouseEvent &press)
{
    if (m_drag && press.button() != m_drag->button)
        return true;
    const bool pans = press.button() == Qt::RightButton ||
                      (press.button() == Qt::LeftButton && press.modifiers().testFlag(Qt::ShiftModifier));
    if (pans)
        startPan(press);
    return pans;
}

bool TimeNavigator::handleEscape(QEvent &event)
{
    const auto *key = dynamic_cast<QKeyEvent *>(&event);
    if (key == nullptr || key->key() != Qt::Key_Escape)
        return false;
    if (event.type() == QEvent::KeyPress)
        abortDrag();
    return true;
}

bool TimeNavigator::handleWidgetEvent(QEvent &event)
{
    switch (event.type()) {
    case QEvent::Wheel:
        return handleWheel(dynamic_cast<QWheelEvent &>(event));
    case QEvent::NativeGesture: {
        const auto &gesture = dynamic_cast<QNativeGestureEvent &>(event);
        if (gesture.gestureType() != Qt::ZoomNativeGesture)
            return false;
        zoomAt(std::exp(-gesture.value()), gesture.position().x());
        return true;
    }
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
        return handlePress(dynamic_cast<QMouseEvent &>(event));
    case QEvent::MouseMove:
        if (!m_drag)
            return false;
        moveDrag(dynamic_cast<QMouseEvent &>(event));
        return true;
    case QEvent::MouseButtonRelease:
        if (!m_drag)
            return false;
        releaseDrag(dynamic_cast<QMouseEvent &>(event));
        return true;
    case QEvent::ContextMenu: {
        // The mouse's comes with the press, before it is known whether a drag follows.
        const auto &menu = dynamic_cast<QContextMenuEvent &>(event);
        if (menu.reason() != QContextMenuEvent::Mouse)
            Q_EMIT menuRequested(menu.pos(), false);
        return true;
    }
    case QEvent::Hide:
    case QEvent::WindowBlocked:
        if (m_drag) // its release will never come
            abortDrag();
        return false;
    default:
        return false;
    }
}

bool TimeNavigator::eventFilter(QObject *watched, QEvent *event)
{
    const bool isKey = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
    const bool isTaken = isKey ? m_drag && handleEscape(*event) : watched == m_widget && handleWidgetEvent(*event);
    if (isTaken)
        event->accept();
    return isTaken;
}

} // namespace wideshot
