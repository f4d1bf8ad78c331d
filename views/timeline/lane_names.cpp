#include "views/timeline/lane_names.h"

#include "model/thread_lanes.h"
#include "views/common/qt_text.h"
#include "views/common/view_state.h"
#include "views/timeline/bar_labels.h"

#include <QPainter>

#include <algorithm>
#include <array>

namespace wideshot {
namespace {

constexpr int leftPadding = 4;
constexpr int indentWidth = 10;
constexpr int triangleWidth = 14;
constexpr int pinWidth = 18;
constexpr double roomyLine = 15;
constexpr double sparseNameSpacing = 18;
constexpr double widestProcessSpacing = 100;

bool isGroup(const Row &row)
{
    return row.kind == Row::Kind::Host || row.kind == Row::Kind::Process;
}

QFont nameFont(const Theme &theme, const Row &row, double height)
{
    const int size = height >= roomyLine ? 12 : height >= 12 ? 11 : height >= 10 ? 10 : height >= 9 ? 9 : 8;
    QFont font = fontOfSize(theme.font, row.isHeader || row.isCompanion ? std::min(size, 11) : size);
    font.setBold(isGroup(row));
    return font;
}

// The line that the name is on. That of an expanded lane stays in sight while any of the lane is.
QRectF nameLine(const TimelineFrame &frame, const PlacedRow &placed)
{
    const Row &row = *placed.row;
    const int band =
        std::max(frame.layout->firstBandOf(placed).height, std::min(row.height, frame.layout->pixels(roomyLine)));
    const int top = row.depths > 0 ? std::min(placed.visibleTop, placed.top + row.height - band) : placed.top;
    const QRectF names = frame.namesRect();
    return {names.left(), frame.y(top), names.width(), band / frame.pixelRatio()};
}

void paintTriangle(QPainter &painter, QPointF centre, double size, bool isOpen, const QColor &colour)
{
    std::array corners{QPointF(-size / 2, -size), QPointF(size * 0.7, 0), QPointF(-size / 2, size)};
    for (QPointF &corner : corners)
        corner = centre + (isOpen ? corner.transposed() : corner);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawConvexPolygon(corners.data(), static_cast<int>(corners.size()));
}

void paintPin(QPainter &painter, const QRectF &rect, const QColor &colour)
{
    painter.save();
    painter.translate(rect.center());
    painter.rotate(35);
    const double scale = std::min(1.0, rect.height() / 12);
    painter.scale(scale, scale);
    const std::array head{QPointF(-2.5, -5.5), QPointF(2.5, -5.5), QPointF(1.8, -1.5),
                          QPointF(4, 1.5),     QPointF(-4, 1.5),   QPointF(-1.8, -1.5)};
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawPolygon(head.data(), static_cast<int>(head.size()));
    painter.setPen(QPen(colour, 1.2));
    painter.drawLine(QLineF(0, 1.5, 0, 6.5));
    painter.restore();
}

void paintTitle(QPainter &painter, const QRectF &room, const QString &title)
{
    const QString text = QFontMetricsF(painter.font()).elidedText(title, Qt::ElideMiddle, room.width());
    painter.drawText(room, Qt::AlignVCenter | Qt::TextDontClip, text);
}

void paintRowGround(QPainter &painter, const Theme &theme, const TimelineFrame &frame, const PlacedRow &placed,
                    const NameHighlights &highlights)
{
    const Row &row = *placed.row;
    const QRectF names = frame.namesRect();
    const QRectF rect(QPointF(names.left(), frame.y(placed.visibleTop)),
                      QPointF(names.right(), frame.y(placed.visibleBottom)));
    if (highlights.current && frame.layout->rowOf(*highlights.current) == &row) {
        painter.fillRect(rect, withAlpha(theme.accent, highlights.hasFocus ? 0.18F : 0.1F));
        painter.fillRect(QRectF(rect.topLeft(), QSizeF(2, rect.height())), theme.accent);
    } else if (highlights.hovered == &row) {
        painter.fillRect(rect, withAlpha(theme.text, 0.07F));
    }
    if (frame.layout->isUnderlined(row))
        painter.fillRect(QRectF(rect.bottomLeft(), QSizeF(rect.width(), -1 / frame.pixelRatio())).normalized(),
                         theme.grid);
}

void paintName(QPainter &painter, const ViewState &state, const TimelineFrame &frame, const PlacedRow &placed,
               bool isHovered)
{
    const Row &row = *placed.row;
    const Theme &theme = state.theme;
    const QRectF line = nameLine(frame, placed);
    QRectF room = line.adjusted(leftPadding + row.indent * indentWidth + triangleWidth, 0, -4, 0);
    painter.setRenderHint(QPainter::Antialiasing);
    if (canToggle(*state.trace, row)) {
        paintTriangle(painter, {room.left() - triangleWidth / 2.0, line.center().y()},
                      std::min(3.5, line.height() / 3.5), row.isHeader || row.depths > 0,
                      withAlpha(theme.mutedText, isHovered || isGroup(row) ? 1 : 0.6F));
    }
    if (const QRectF pin = pinRect(frame, placed); !pin.isEmpty() && (row.isPinned || isHovered)) {
        paintPin(painter, pin, row.isPinned ? theme.accent : theme.mutedText);
        room.setRight(pin.left());
    }
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setFont(nameFont(theme, row, line.height()));
    painter.setPen(row.kind == Row::Kind::Host || row.isCompanion ? theme.mutedText : theme.text);
    paintTitle(painter, room, rowTitle(*state.trace, row));
}

// Of rows too thin for a name each, some get one, with a tick that points at them.
void paintSparseName(QPainter &painter, const ViewState &state, const TimelineFrame &frame, const PlacedRow &placed,
                     const std::string &name)
{
    const QRectF names = frame.namesRect();
    const double y = frame.y(placed.top);
    painter.fillRect(QRectF(names.right() - 6, y, 6, 1), state.theme.mutedText);
    painter.setFont(fontOfSize(state.theme.font, 10));
    painter.setPen(state.theme.text);
    paintTitle(painter, {names.left() + leftPadding + 4, y, names.width() - leftPadding - 12, 11}, plainText(name));
}

// How often another process begins, from row to row.
int processCount(const Trace &trace, std::span<const PlacedRow> rows)
{
    std::optional<ProcessId> above;
    int count = 0;
    for (const PlacedRow &placed : rows) {
        const ProcessId process = trace.lanes[placed.row->lanes.front()].process;
        count += std::exchange(above, process) != process ? 1 : 0;
    }
    return count;
}

} // namespace

QString rowTitle(const Trace &trace, const Row &row)
{
    const Lane &lane = trace.lanes[row.lanes.front()];
    switch (row.kind) {
    case Row::Kind::Host:
        return plainText(trace.processes[lane.process].host);
    case Row::Kind::Process:
        return plainText(trace.processes[lane.process].name);
    case Row::Kind::Neighbours:
        return plainText(trace.lanes[threadOf(trace, row.lanes.front())].label + " to " +
                         trace.lanes[threadOf(trace, row.lanes.back())].label);
    case Row::Kind::Lane:
        break;
    }
    if (row.isCompanion)
        return plainText(lane.name);
    const Lane &thread = trace.lanes[threadOf(trace, row.lanes.front())];
    const std::string &title = row.isUnderProcess && !thread.name.empty() ? thread.name : thread.label;
    return plainText(lane.thread ? title + " (" + lane.name + ')' : title);
}

bool hasName(const TimelineFrame &frame, const Row &row)
{
    return row.height >= thinnestNamedRow * frame.pixelRatio();
}

bool canToggle(const Trace &trace, const Row &row)
{
    return isGroup(row) || (row.kind == Row::Kind::Lane && depthCount(trace, row.lanes.front()) > 1);
}

QRectF pinRect(const TimelineFrame &frame, const PlacedRow &placed)
{
    QRectF line = nameLine(frame, placed);
    if (placed.row->kind != Row::Kind::Lane || placed.row->isCompanion || line.height() < thinnestNamedRow)
        return {};
    line.setLeft(line.right() - pinWidth - 3);
    line.setWidth(pinWidth);
    return line;
}

void paintLaneNames(QPainter &painter, const ViewState &state, const TimelineFrame &frame,
                    const NameHighlights &highlights)
{
    const QRectF names = frame.namesRect();
    const Theme &theme = state.theme;
    painter.save();
    painter.fillRect(names, theme.gutter);
    double freeY = names.top();
    const std::vector<PlacedRow> rows = frame.layout->visibleRows(frame.scroll);
    const Trace &trace = *state.trace;
    const bool namesProcesses = processCount(trace, rows) * widestProcessSpacing >= names.height();
    std::optional<ProcessId> above;
    for (const PlacedRow &placed : rows) {
        const Lane &lane = trace.lanes[placed.row->lanes.front()];
        const bool startsProcess = std::exchange(above, lane.process) != lane.process;
        const double top = frame.y(placed.visibleTop);
        const bool isCut = placed.visibleBottom - placed.visibleTop < placed.row->height;
        if (isCut) {
            painter.save();
            const QRectF inSight(QPointF(names.left(), top), QPointF(names.right(), frame.y(placed.visibleBottom)));
            painter.setClipRect(inSight, Qt::IntersectClip);
        }
        paintRowGround(painter, theme, frame, placed, highlights);
        if (hasName(frame, *placed.row)) {
            paintName(painter, state, frame, placed, highlights.hovered == placed.row);
            freeY = frame.y(placed.visibleBottom);
        } else if (!placed.row->isCompanion && top >= freeY && top + 11 <= names.bottom() &&
                   (startsProcess || !namesProcesses)) {
            paintSparseName(painter, state, frame, placed,
                            namesProcesses ? trace.processes[lane.process].name : lane.label);
            freeY = top + sparseNameSpacing;
        }
        if (isCut)
            painter.restore();
    }
    if (highlights.dropY)
        painter.fillRect(QRectF(names.left(), frame.y(*highlights.dropY) - 1, names.width(), 2), theme.accent);
    painter.fillRect(QRectF(names.right() - 1, names.top(), 1, names.height()), theme.border);
    painter.restore();
}

void paintProcessLines(QPainter &painter, const ViewState &state, const TimelineFrame &frame)
{
    constexpr int leastRowsEach = 3;
    constexpr double leastHeightEach = 12;
    const std::vector<PlacedRow> rows = frame.layout->visibleRows(frame.scroll);
    const int count = processCount(*state.trace, rows);
    if (std::ssize(rows) < std::ptrdiff_t{leastRowsEach} * count ||
        frame.namesRect().height() < leastHeightEach * count)
        return;
    const auto processOf = [&](const PlacedRow &placed) {
        return state.trace->lanes[placed.row->lanes.front()].process;
    };
    for (std::size_t index = 1; index < rows.size(); ++index) {
        if (!hasName(frame, *rows[index].row) && processOf(rows[index]) != processOf(rows[index - 1])) {
            painter.fillRect(QRectF(QPointF(frame.area.left(), frame.y(rows[index].top - 1)),
                                    QPointF(frame.axis.right(), frame.y(rows[index].top))),
                             withAlpha(state.theme.mutedText, 0.45F));
        }
    }
}

int nameWidthOf(const ViewState &state, const Row &row)
{
    const int text = QFontMetrics(nameFont(state.theme, row, roomyLine)).horizontalAdvance(rowTitle(*state.trace, row));
    return leftPadding + row.indent * indentWidth + triangleWidth + text + pinWidth;
}

} // namespace wideshot
