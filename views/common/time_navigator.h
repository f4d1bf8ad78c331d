#pragma once

#include "views/common/time_axis.h"

#include <QObject>
#include <QPointF>

#include <functional>
#include <optional>

class QMouseEvent;
class QWheelEvent;
class QWidget;

namespace wideshot {

class Viewport;

// The pointer's ways through time, the same in every widget with a time axis: Ctrl+wheel and a pinch zoom about the
// pointer; Shift+wheel, a sideways swipe, Shift+drag and right drag pan. A gesture is one step of the history.
// It filters the widget's events, so the widget sees only the rest. With the "wheel zooms" preference the plain wheel
// zooms too, and Alt+wheel reaches the widget as a plain wheel, for scrolling.
class TimeNavigator : public QObject
{
    Q_OBJECT

public:
    // A child of the widget. `axis` gives the widget's present mapping.
    TimeNavigator(Viewport &viewport, QWidget *widget, std::function<TimeAxis()> axis);
    ~TimeNavigator() override;

    // Where the plain wheel zooms whatever the preference, as it does over a ruler.
    void setZoomArea(std::function<bool(QPointF)> contains) { m_isInZoomArea = std::move(contains); }

    // For a widget that shows the whole run: a pan drags the visible range along it, not the run under the range.
    void setDragsWindow(bool drags) { m_dragsWindow = drags; }

    struct Drag
    {
        std::function<void(QPointF)> move;
        std::function<void()> finish;          // may be empty
        std::function<void()> abort;           // may be empty; the visible range is restored anyway
        std::optional<Qt::CursorShape> cursor; // shown while it lasts
    };
    // From a widget's mouse press: takes the mouse until that button is released. It is one gesture, which Esc aborts.
    // Nothing is called for a click: a press and release with next to no movement between.
    void startDrag(const QMouseEvent &press, Drag drag);
    // Such a drag that pans, as on a ruler.
    void startPan(const QMouseEvent &press);
    [[nodiscard]] bool isDragging() const { return m_drag.has_value(); }

Q_SIGNALS:
    // A right click, or the menu key. The widget gets no context menu events of its own.
    void menuRequested(QPoint position, bool isAtPointer);
    // The press of a drag was released where it began; the right button gives menuRequested() instead.
    void clicked(QPointF position, Qt::KeyboardModifiers modifiers);
    // A pan also moved this far down, in logical pixels, since the last signal.
    void draggedDown(double distance);

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    struct ActiveDrag
    {
        Drag handlers;
        Qt::MouseButton button = Qt::NoButton;
        QPointF start;
        bool hasMoved = false;
    };

    bool handleWidgetEvent(QEvent &event);
    bool handleWheel(QWheelEvent &wheel);
    bool handlePress(const QMouseEvent &press);
    bool handleEscape(QEvent &event);
    void moveDrag(const QMouseEvent &move);
    void releaseDrag(const QMouseEvent &release);
    void abortDrag();
    ActiveDrag takeDrag();
    void zoomAt(double factor, double x);

    Viewport &m_viewport;
    QWidget *m_widget;
    std::function<TimeAxis()> m_axis;
    std::function<bool(QPointF)> m_isInZoomArea;
    bool m_dragsWindow = false;
    std::optional<ActiveDrag> m_drag;
};

} // namespace wideshot
