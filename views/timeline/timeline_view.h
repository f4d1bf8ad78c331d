#pragma once

#include "model/types.h"

#include <QWidget>

class QMenu;

namespace wideshot {

class LaneCanvas;
struct Row;
class SourceAction;
class TimelineActions;
enum class TimelineCommand : std::uint8_t;
struct TimelineFrame;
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
    // Without the panels of a run beside it, its menu leaves out what needs them.
    void setHasPanels(bool has) { m_hasPanels = has; }

Q_SIGNALS:
    // From the context menu, which selects the thing under the pointer first.
    void profileRequested();
    void eventsRequested();
    void findRequested(wideshot::NameId name);

private:
    void showMenu(QPoint position, bool isAtPointer);
    void addCommands(QMenu &menu, std::initializer_list<TimelineCommand> commands) const;
    void addSelectionEntries(QMenu &menu);
    void addRowEntries(QMenu &menu, const TimelineFrame &frame, const Row &row);
    void addMarkEntries(QMenu &menu, std::size_t index);

    LaneCanvas *m_canvas;
    TimelineActions *m_commands;
    SourceAction *m_source;
    bool m_hasPanels = true;
};

} // namespace wideshot
