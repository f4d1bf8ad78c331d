#pragma once

#include "views/timeline/hit_test.h"

#include <QObject>
#include <QTimer>

#include <optional>

class QMouseEvent;

namespace wideshot {

class LaneCanvas;
class TimeNavigator;
class Viewport;

// What the pointer does on the canvas: hovering, clicks and drags.
class TimelinePointer : public QObject
{
    Q_OBJECT

public:
    explicit TimelinePointer(LaneCanvas &canvas);

Q_SIGNALS:
    // The menu key asks for one that is not at the pointer.
    void menuRequested(QPoint position, bool isAtPointer);

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    void hover();
    void endHover();
    void showToolTip();
    [[nodiscard]] QString toolTipAt(QPointF point) const;
    [[nodiscard]] bool isOnDivider(QPointF point) const;
    [[nodiscard]] Target targetAt(QPointF point) const;

    void press(const QMouseEvent &event);
    void click(QPointF point);
    void clickName(QPointF point);
    void doubleClick(const QMouseEvent &event);
    void startSelecting(const QMouseEvent &press);
    void startZooming(const QMouseEvent &press);
    void startResizing(const QMouseEvent &press);
    void startMoving(const QMouseEvent &press);
    // While a drag is above or below the lanes.
    void scrollTowards(QPointF point);

    LaneCanvas &m_canvas;
    Viewport &m_viewport;
    TimeNavigator *m_navigator = nullptr;
    QTimer m_rest; // a tooltip waits for the pointer to come to rest
    std::optional<QPointF> m_position;
    Qt::MouseButton m_pressedButton = Qt::NoButton;
};

} // namespace wideshot
