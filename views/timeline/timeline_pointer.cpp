#include "views/timeline/timeline_pointer.h"

#include "model/thread_lanes.h"
#include "views/common/succession.h"
#include "views/common/time_navigator.h"
#include "views/common/viewport.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/lane_edits.h"
#include "views/timeline/overlays.h"
#include "views/timeline/timeline_picture.h"
#include "views/timeline/tool_tips.h"

#include <QGuiApplication>
#include <QMouseEvent>
#include <QToolTip>

#include <algorithm>

namespace wideshot {
namespace {

constexpr int toolTipDelay = 150;
constexpr double dividerReach = 3;
// What a double click on a summary zooms by.
constexpr double summaryZoom = 1.0 / 16;

TimeRange between(Time one, Time other)
{
    return {std::min(one, other), std::max(one, other)};
}

bool snapsNow()
{
    return !QGuiApplication::keyboardModifiers().testFlag(Qt::AltModifier);
}

RowAnchor anchorAt(const TimelineFrame &frame, QPointF point)
{
    return {.y = static_cast<int>(frame.toLanes(point).y()), .scroll = frame.scroll};
}

struct Drop
{
    LaneId beside = 0;
    bool isBelow = false;
    int y = 0;
};

std::optional<Drop> dropAt(const TimelineFrame &frame, QPointF point)
{
    const std::vector<PlacedRow> rows = frame.layout->visibleRows(frame.scroll);
    if (rows.empty())
        return std::nullopt;
    const double y = frame.toLanes(point).y();
    PlacedRow placed = frame.rowAt(point).value_or(y < 0 ? rows.front() : rows.back());
    const bool isBelow =
        placed.row->isCompanion || (!placed.row->isHeader && 2 * y > placed.visibleTop + placed.visibleBottom);
    while (isBelow && placed.row->hasCompanionBelow)
        placed = frame.layout->place(*std::next(placed.row), frame.scroll);
    return Drop{.beside =
                    threadOf(frame.layout->trace(), isBelow ? placed.row->lanes.back() : placed.row->lanes.front()),
                .isBelow = isBelow,
                .y = isBelow ? placed.visibleBottom : placed.visibleTop};
}

} // namespace

TimelinePointer::TimelinePointer(LaneCanvas &canvas) : QObject(&canvas), m_canvas(canvas), m_viewport(canvas.viewport())
{
    // The filter that is installed last sees events first, and that must be the navigator's.
    canvas.installEventFilter(this);
    m_navigator = new TimeNavigator(m_viewport, &canvas, [this] { return m_canvas.frame().axis; });
    m_navigator->setZoomArea([this](QPointF point) { return m_canvas.frame().rulerRect().contains(point); });
    connect(m_navigator, &TimeNavigator::menuRequested, this, &TimelinePointer::menuRequested);
    connect(m_navigator, &TimeNavigator::draggedDown, this, [this](double distance) { m_canvas.scrollBy(-distance); });
    connect(m_navigator, &TimeNavigator::clicked, this, &TimelinePointer::click);
    connect(&canvas, &LaneCanvas::pictureChanged, this, &TimelinePointer::hover);

    m_rest.setSingleShot(true);
    m_rest.setInterval(toolTipDelay);
    connect(&m_rest, &QTimer::timeout, this, &TimelinePointer::showToolTip);
}

bool TimelinePointer::eventFilter(QObject * /*watched*/, QEvent *event)
{
    switch (event->type()) {
    case QEvent::MouseMove:
        m_position = dynamic_cast<QMouseEvent &>(*event).position();
        m_rest.stop();
        hover();
        if (QToolTip::isVisible())
            showToolTip();
        return true;
    case QEvent::Leave:
        endHover();
        return false;
    case QEvent::ToolTip:
        m_position = dynamic_cast<QHelpEvent &>(*event).pos();
        showToolTip();
        return true;
    case QEvent::MouseButtonPress:
        press(dynamic_cast<QMouseEvent &>(*event));
        return true;
    case QEvent::MouseButtonDblClick:
        doubleClick(dynamic_cast<QMouseEvent &>(*event));
        return true;
    default:
        return false;
    }
}

Target TimelinePointer::targetAt(QPointF point) const
{
    return wideshot::targetAt(m_viewport.state(), m_canvas.frame(), m_canvas.exactLayer(), point);
}

bool TimelinePointer::isOnDivider(QPointF point) const
{
    const double distance = m_viewport.leftMargin() - point.x();
    return distance > 0 && distance <= dividerReach + 1;
}

void TimelinePointer::endHover()
{
    m_position.reset();
    m_rest.stop();
    m_viewport.setHover({});
    m_canvas.setHoveredRow(nullptr);
}

void TimelinePointer::hover()
{
    if (!m_position)
        return;
    if (m_navigator->isDragging()) {
        endHover();
        return;
    }
    const QPointF point = *m_position;
    const ViewState &view = m_viewport.state();
    const TimelineFrame frame = m_canvas.frame();
    const Target target = targetAt(point);
    const auto *state = std::get_if<State>(&target);
    const bool isOnAxis = point.x() >= frame.axis.left() && point.x() < frame.axis.right();
    m_viewport.setHover(isOnAxis ? std::optional(frame.axis.time(point.x())) : std::nullopt,
                        state != nullptr ? std::optional(state->name) : std::nullopt);
    const std::optional<PlacedRow> placed = frame.rowAt(point);
    m_canvas.setHoveredRow(placed ? placed->row : nullptr);

    const bool isOnButton = zoomButtonRect(view, frame).contains(point) || markAt(view, frame, point) ||
                            (placed && pinRect(frame, *placed).contains(point));
    m_canvas.setCursor(isOnDivider(point) ? Qt::SplitHCursor : isOnButton ? Qt::PointingHandCursor : Qt::ArrowCursor);
    if (!m_rest.isActive()) // the picture of a growing run never rests
        m_rest.start();
}

QString TimelinePointer::toolTipAt(QPointF point) const
{
    const ViewState &view = m_viewport.state();
    const TimelineFrame frame = m_canvas.frame();
    if (zoomButtonRect(view, frame).contains(point))
        return tr("Zoom to the selection");
    if (const std::optional<std::size_t> mark = markAt(view, frame, point))
        return toolTipOf(view.marks[*mark]);
    const std::optional<PlacedRow> placed = frame.rowAt(point);
    if (!placed)
        return {};
    if (pinRect(frame, *placed).contains(point))
        return placed->row->isPinned ? tr("Unpin") : tr("Pin to the top");
    return frame.namesRect().contains(point) ? toolTipOf(*view.trace, *placed->row) : toolTipOf(view, targetAt(point));
}

void TimelinePointer::showToolTip()
{
    if (!m_position || m_navigator->isDragging())
        return;
    // It holds for this point alone and keeps its distance, or the pointer would run into it and lose a click.
    const QPoint point = m_position->toPoint();
    QToolTip::showText(m_canvas.mapToGlobal(point) + QPoint(14, 6), toolTipAt(*m_position), &m_canvas,
                       QRect(point, QSize(1, 1)));
}

void TimelinePointer::press(const QMouseEvent &event)
{
    m_rest.stop();
    m_pressedButton = event.button();
    const QPointF point = event.position();
    const bool isLeft = event.button() == Qt::LeftButton;
    if (point.x() >= m_viewport.leftMargin()) {
        if (event.button() == Qt::MiddleButton || (isLeft && m_viewport.pointerPreferences().dragZooms))
            startZooming(event);
        else if (isLeft)
            startSelecting(event);
    } else if (isLeft && isOnDivider(point)) {
        startResizing(event);
    } else if (isLeft) {
        startMoving(event);
    }
}

void TimelinePointer::click(QPointF point)
{
    const ViewState &view = m_viewport.state();
    const TimelineFrame frame = m_canvas.frame();
    if (std::exchange(m_pressedButton, Qt::NoButton) == Qt::MiddleButton || isOnDivider(point))
        return;
    if (frame.namesRect().contains(point)) {
        clickName(point);
    } else if (zoomButtonRect(view, frame).contains(point)) {
        m_viewport.zoomTo(m_viewport.selectedRange().value_or(view.visible));
    } else if (const std::optional<std::size_t> mark = markAt(view, frame, point)) {
        m_viewport.setSelection(Scope{view.marks[*mark].range, allLanes(*frame.layout)});
    } else {
        if (const std::optional<PlacedRow> placed = frame.rowAt(point))
            m_canvas.setCurrentLane(placed->row->lanes.front());
        m_viewport.setSelection(selectionOf(view, targetAt(point)));
    }
}

void TimelinePointer::clickName(QPointF point)
{
    const TimelineFrame frame = m_canvas.frame();
    const std::optional<PlacedRow> placed = frame.rowAt(point);
    if (!placed)
        return;
    const Row &row = *placed->row;
    m_canvas.setCurrentLane(row.lanes.front());
    if (pinRect(frame, *placed).contains(point))
        m_viewport.setLanes(withPinToggled(m_viewport.state().lanes, threadOf(m_viewport.trace(), row.lanes.front())));
    else if (canToggle(m_viewport.trace(), row))
        m_viewport.setLanes(withRowToggled(m_viewport.state(), row));
    else if (!hasName(frame, row) && !row.isPinned)
        m_viewport.setLanes(withTallerRows(m_viewport.state().lanes));
}

void TimelinePointer::doubleClick(const QMouseEvent &event)
{
    const QPointF point = event.position();
    const ViewState &view = m_viewport.state();
    const TimelineFrame frame = m_canvas.frame();
    if (event.button() != Qt::LeftButton) {
        press(event);
    } else if (isOnDivider(point)) {
        m_canvas.setNameWidth(preferredNameWidth(view));
    } else if (frame.rulerRect().contains(point)) {
        // The first click has selected a mark, if there is one; its flag may now lie under the button.
        if (markAt(view, frame, point))
            m_viewport.zoomTo(m_viewport.selectedRange().value_or(view.visible));
    } else {
        const Target target = targetAt(point);
        const auto *arrow = std::get_if<Arrow>(&target);
        if (const auto *state = std::get_if<State>(&target); state != nullptr && state->duration() > 0)
            m_viewport.zoomTo({state->begin, state->end});
        else if (arrow != nullptr && !arrow->span.isEmpty())
            m_viewport.zoomTo(arrow->span);
        else if (!std::holds_alternative<std::monostate>(target))
            m_viewport.zoom(summaryZoom, frame.axis.time(point.x()));
    }
}

void TimelinePointer::scrollTowards(QPointF point)
{
    const QRectF lanes = m_canvas.frame().lanesRect();
    m_canvas.scrollBy(point.y() - std::clamp(point.y(), lanes.top(), lanes.bottom()));
}

void TimelinePointer::startSelecting(const QMouseEvent &press)
{
    const TimelineFrame start = m_canvas.frame();
    const bool snaps = !press.modifiers().testFlag(Qt::AltModifier);
    const bool isOnRuler = start.rulerRect().contains(press.position());
    const auto move = [this, isOnRuler, anchor = anchorAt(start, press.position()),
                       first = snappedTime(m_viewport.state(), start, press.position(), snaps)](QPointF point) {
        endHover();
        if (!isOnRuler)
            scrollTowards(point);
        const TimelineFrame frame = m_canvas.frame();
        Scope area{between(first, snappedTime(m_viewport.state(), frame, point, snapsNow())),
                   isOnRuler ? allLanes(*frame.layout) : lanesBetween(*frame.layout, anchor, anchorAt(frame, point))};
        if (area.lanes.empty()) // the drag is below the last lane
            area.lanes = allLanes(*frame.layout);
        m_viewport.setSelection(area.range.isEmpty() || area.lanes.empty() ? Selection() : Selection(std::move(area)));
    };
    const auto abort = [this, before = m_viewport.state().selection, trace = m_viewport.state().trace] {
        m_viewport.setSelection(Succession(*trace, m_viewport.trace()).selection(before));
    };
    m_navigator->startDrag(press, {.move = move, .abort = abort, .cursor = Qt::CrossCursor});
}

void TimelinePointer::startZooming(const QMouseEvent &press)
{
    const auto range = std::make_shared<TimeRange>();
    const auto timeAt = [this](QPointF point) {
        return snappedTime(m_viewport.state(), m_canvas.frame(), point, false);
    };
    const auto move = [this, range, timeAt, first = timeAt(press.position())](QPointF point) {
        endHover();
        *range = between(first, timeAt(point));
        m_canvas.setZoomBand(*range);
    };
    const auto abort = [this] { m_canvas.setZoomBand({}); };
    const auto finish = [this, range] {
        m_canvas.setZoomBand({});
        if (!range->isEmpty())
            m_viewport.setVisible(*range);
    };
    m_navigator->startDrag(press, {.move = move, .finish = finish, .abort = abort, .cursor = Qt::CrossCursor});
}

void TimelinePointer::startResizing(const QMouseEvent &press)
{
    const int before = m_viewport.leftMargin();
    const auto move = [this, grip = before - press.position().x()](QPointF point) {
        m_canvas.setNameWidth(std::min(static_cast<int>(point.x() + grip), m_canvas.width() * 2 / 3));
    };
    const auto abort = [this, before] { m_canvas.setNameWidth(before); };
    m_navigator->startDrag(press, {.move = move, .abort = abort, .cursor = Qt::SplitHCursor});
}

void TimelinePointer::startMoving(const QMouseEvent &press)
{
    const std::optional<PlacedRow> placed = m_canvas.frame().rowAt(press.position());
    if (!placed)
        return;
    const auto drop = std::make_shared<std::optional<Drop>>();
    const auto move = [this, drop](QPointF point) {
        scrollTowards(point);
        *drop = dropAt(m_canvas.frame(), point);
        m_canvas.setDropY(*drop ? std::optional((*drop)->y) : std::nullopt);
    };
    const auto abort = [this] { m_canvas.setDropY({}); };
    const auto finish = [this, drop, lanes = threadsOf(m_viewport.trace(), placed->row->lanes)] {
        m_canvas.setDropY({});
        if (const std::optional<Drop> &place = *drop)
            m_viewport.setLanes(withMoved(m_viewport.state().lanes, lanes, place->beside, place->isBelow));
    };
    m_navigator->startDrag(press, {.move = move, .finish = finish, .abort = abort, .cursor = Qt::ClosedHandCursor});
}

} // namespace wideshot
