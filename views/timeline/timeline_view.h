#pragma once

#include "model/events.h"

#include <QWidget>

namespace wideshot {

class LaneCanvas;
class TimelineActions;
class Viewport;

// The ruler, the lanes with their names and scroll bar, and the lane filter. It sets the viewport's margins.
class TimelineView : public QWidget
{
    Q_OBJECT

public:
    explicit TimelineView(Viewport &viewport, QWidget *parent = nullptr);

    [[nodiscard]] TimelineActions &commands() const { return *m_commands; }
    [[nodiscard]] LaneCanvas &canvas() const { return *m_canvas; }

    // How far the lanes are scrolled, in logical pixels.
    [[nodiscard]] int scrollPosition() const;
    // Of the name column, in logical pixels. It starts out fitted to the names.
    [[nodiscard]] int nameWidth() const;
    void setNameWidth(int width);

Q_SIGNALS:
    // From the context menu, which selects the thing under the pointer first.
    void profileRequested();
    void eventsRequested();
    void findRequested(wideshot::NameId name);

private:
    LaneCanvas *m_canvas;
    TimelineActions *m_commands;
};

} // namespace wideshot
