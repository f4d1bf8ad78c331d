#include "views/timeline/overlays.h"

#include "model/analysis/collectives/collective_parts.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/timeline/bar_labels.h"
#include "views/timeline/lane_layer.h"
#include "views/timeline/lane_names.h"
#include "views/timeline/ruler_steps.h"

#include <QPainter>

#include <algorithm>

namespace wideshot {
namespace {

// The ruler has a line for notes and chips, one for the steps, and one for the ticks.
constexpr double chipHeight = 16;
constexpr double stepsHeight = 14;
constexpr double chipPadding = 6;
constexpr double widestChip = 260;

QFont rulerFont(const Theme &theme)
{
    return fontOfSize(theme.font, 11);
}

double chipWidth(const Theme &theme, const QString &text)
{
    return std::min(widestChip, std::ceil(QFontMetricsF(rulerFont(theme)).horizontalAdvance(text)) + 2 * chipPadding);
}

// As near to `left` as the ruler allows.
QRectF chipRect(const TimelineFrame &frame, double left, double width)
{
    const QRectF ruler = frame.rulerRect();
    return {std::round(std::max(ruler.left(), std::min(left, ruler.right() - width))), ruler.top() + 2, width,
            chipHeight};
}

void paintChip(QPainter &painter, const Theme &theme, const QRectF &rect, const QString &text, const QColor &fill)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(fill);
    painter.drawRoundedRect(rect, 3, 3);
    painter.setFont(rulerFont(theme));
    painter.setPen(textColourOn(fill));
    painter.drawText(rect, Qt::AlignCenter | Qt::TextDontClip,
                     QFontMetricsF(painter.font()).elidedText(text, Qt::ElideRight, rect.width() - chipPadding));
    painter.restore();
}

// On a whole column, so that it is sharp. Nothing for a time out of sight.
void paintTimeLine(QPainter &painter, const TimelineFrame &frame, Time time, double top, double bottom,
                   const QColor &colour)
{
    const TimeAxis &axis = frame.axis;
    const int column = time == axis.range().end ? axis.columnCount() - 1 : axis.columnOf(time);
    if (column >= 0 && column < axis.columnCount())
        painter.fillRect(QRectF(axis.columnX(column), top, frame.layout->pixels(1) / frame.pixelRatio(), bottom - top),
                         colour);
}

// The part of the lanes' rectangle that the range takes up; null if it is out of sight.
QRectF rangeRect(const TimelineFrame &frame, TimeRange range)
{
    const TimeAxis &axis = frame.axis;
    if (range.end < axis.range().begin || range.begin > axis.range().end)
        return {};
    const int first = std::clamp(axis.columnOf(range.begin), 0, axis.columnCount() - 1);
    const int last = std::clamp(axis.columnOf(range.end), first, axis.columnCount() - 1);
    return {QPointF(axis.columnX(first), frame.lanesTop()),
            QPointF(axis.columnX(last + 1), frame.lanesRect().bottom())};
}

void paintRangeEdges(QPainter &painter, const TimelineFrame &frame, TimeRange range, const QColor &colour)
{
    for (const Time time : {range.begin, range.end})
        paintTimeLine(painter, frame, time, frame.area.top() + chipHeight, frame.lanesRect().bottom(), colour);
}

QString durationText(TimeRange range)
{
    return QString::fromStdString(formatDuration(range.length()));
}

QString zoomButtonText()
{
    return QStringLiteral("Zoom (F)");
}

QString markText(const Mark &mark)
{
    return mark.label.isEmpty() ? durationText(mark.range) : plainText(mark.label.toStdString());
}

// For the duration, and `extraWidth` to its right.
QRectF durationRect(const Theme &theme, const TimelineFrame &frame, TimeRange range, double extraWidth)
{
    const QRectF band = rangeRect(frame, range);
    if (band.isNull())
        return {};
    const double width = chipWidth(theme, durationText(range)) + extraWidth;
    return chipRect(frame, band.center().x() - width / 2, width).adjusted(0, 0, -extraWidth, 0);
}

QRectF flagRect(const Theme &theme, const TimelineFrame &frame, const Mark &mark)
{
    const QRectF band = rangeRect(frame, mark.range);
    return band.isNull() ? band : chipRect(frame, band.left(), chipWidth(theme, markText(mark)));
}

// That of a selected area gives way to the flag of its own mark.
QRectF areaDurationRect(const ViewState &state, const TimelineFrame &frame, TimeRange range, double extraWidth)
{
    QRectF rect = durationRect(state.theme, frame, range, extraWidth);
    const auto mark = std::ranges::find(state.marks, range, &Mark::range);
    if (rect.isNull() || mark == state.marks.end())
        return rect;
    const QRectF flag = flagRect(state.theme, frame, *mark);
    rect.moveLeft(std::max(rect.left(), flag.right() + 2));
    if (rect.right() + extraWidth > frame.rulerRect().right())
        rect.moveRight(flag.left() - 2 - extraWidth);
    return rect;
}

double zoomButtonRoom(const Theme &theme)
{
    return chipWidth(theme, zoomButtonText()) + 2;
}

void paintArea(QPainter &painter, const ViewState &state, const TimelineFrame &frame, const Scope &area, bool hasButton)
{
    const Theme &theme = state.theme;
    const QRectF band = rangeRect(frame, area.range);
    if (band.isNull())
        return;
    std::vector<QRectF> parts;
    bool isJoined = false;
    for (const PlacedRow &placed : frame.layout->visibleRows(frame.scroll)) {
        if (placed.row->isHeader)
            continue;
        const bool isInside = std::ranges::any_of(
            placed.row->lanes, [&](LaneId lane) { return std::ranges::binary_search(area.lanes, lane); });
        if (isInside && !isJoined)
            parts.emplace_back(band.left(), frame.y(placed.visibleTop), band.width(), 0);
        if (isInside)
            parts.back().setBottom(frame.y(placed.visibleBottom));
        isJoined = isInside;
    }
    for (const QRectF &part : parts) {
        painter.fillRect(part, withAlpha(theme.accent, 0.28F));
        painter.fillRect(QRectF(part.left(), part.top(), part.width(), 1), theme.accent);
        painter.fillRect(QRectF(part.left(), part.bottom() - 1, part.width(), 1), theme.accent);
    }
    painter.fillRect(QRectF(band.left(), frame.lanesTop() - 3, band.width(), 3), theme.accent);
    paintRangeEdges(painter, frame, area.range, theme.accent);
    paintChip(painter, theme, areaDurationRect(state, frame, area.range, hasButton ? zoomButtonRoom(theme) : 0),
              durationText(area.range), theme.accent);
    if (hasButton)
        paintChip(painter, theme, zoomButtonRect(state, frame), zoomButtonText(), theme.border);
}

// Null if it is out of sight.
QRectF boxRect(const TimelineFrame &frame, const PlacedRow &placed, const Strip &band, TimeRange range)
{
    QRectF rect = rangeRect(frame, range);
    const int top = std::max(band.top, placed.visibleTop);
    const int bottom = std::min(band.bottom(), placed.visibleBottom);
    if (rect.isNull() || top >= bottom)
        return {};
    rect.setTop(frame.y(top));
    rect.setBottom(frame.y(bottom));
    return rect;
}

// A dark ring in a light one, or the reverse, shows on any fill.
void paintRing(QPainter &painter, const Theme &theme, const TimelineFrame &frame, const PlacedRow &placed,
               const Strip &band, TimeRange range)
{
    const QRectF rect = boxRect(frame, placed, band, range);
    if (rect.isNull())
        return;
    painter.save();
    painter.setClipRect(frame.lanesRect(), Qt::IntersectClip);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(theme.text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(rect.adjusted(-1, -1, 1, 1));
    if (rect.width() > 6 && rect.height() > 10) {
        painter.setPen(QPen(theme.background, 1));
        painter.drawRect(rect.adjusted(0.5, 0.5, -0.5, -0.5));
    }
    painter.restore();
}

// Where a note that is `width` wide may end, so that no mark's flag covers it.
double endOfNote(const ViewState &state, const TimelineFrame &frame, double end, double width)
{
    constexpr double gap = 6;
    std::vector<QRectF> flags;
    flags.reserve(state.marks.size());
    for (const Mark &mark : state.marks)
        flags.push_back(flagRect(state.theme, frame, mark));
    std::ranges::sort(flags, std::greater(), &QRectF::right);
    for (const QRectF &flag : flags) {
        if (!flag.isNull() && flag.right() + gap > end - width)
            end = std::min(end, flag.left() - gap);
    }
    return end;
}

void paintSteps(QPainter &painter, const Theme &theme, const TimelineFrame &frame, const StepIndex &index)
{
    constexpr double labelIndent = 4;
    const auto textOf = [](std::int64_t number) { return QObject::tr("Step %1").arg(number); };
    const double width = QFontMetricsF(painter.font()).horizontalAdvance(textOf(index.steps.back().number));
    const RulerSteps steps(index, frame.axis, width + (3 * labelIndent));
    const double top = frame.area.top() + chipHeight + 3;
    for (const auto &[left, right, isOneStep] : steps.bars) {
        const double gap = isOneStep && right < frame.axis.right() ? 1 : 0;
        painter.fillRect(QRectF(left, top, right - left - gap, stepsHeight),
                         withAlpha(theme.accent, isOneStep ? 0.22F : 0.12F));
    }
    painter.setPen(theme.text);
    for (const RulerSteps::Label &label : steps.labels) {
        if (label.isAtBegin)
            painter.fillRect(QRectF(label.left, top, 1, stepsHeight), theme.accent);
        painter.drawText(QRectF(label.left + labelIndent, top, width + labelIndent, stepsHeight),
                         Qt::AlignVCenter | Qt::TextDontClip, textOf(label.number));
    }
}

void paintRuler(QPainter &painter, const ViewState &state, const TimelineFrame &frame, const QString &note,
                bool showsSteps)
{
    const Theme &theme = state.theme;
    const QRectF rect = frame.rulerRect();
    const Ruler ruler(frame.axis);
    const TimeRange range = frame.axis.range();
    painter.save();
    painter.fillRect(QRectF(frame.area.left(), rect.top(), frame.area.width(), rect.height()), theme.gutter);
    painter.fillRect(QRectF(frame.area.left(), rect.bottom() - 1, frame.area.width(), 1), theme.border);
    for (Time time = range.begin / ruler.minorStep * ruler.minorStep; time < range.end; time += ruler.minorStep)
        paintTimeLine(painter, frame, time, rect.bottom() - 4, rect.bottom(), theme.border);

    painter.setFont(rulerFont(theme));
    painter.setPen(theme.text);
    const QFontMetricsF metrics(painter.font());
    for (const Ruler::Tick &tick : ruler.ticks) {
        paintTimeLine(painter, frame, tick.time, rect.bottom() - 14, rect.bottom(), withAlpha(theme.mutedText, 0.7F));
        const QString label = QString::fromStdString(tick.label);
        const double left = std::round(frame.axis.x(tick.time)) + 4;
        if (left + metrics.horizontalAdvance(label) <= rect.right())
            painter.drawText(QPointF(left, rect.bottom() - 6), label);
    }
    const QString offset = QString::fromStdString(ruler.offset);
    const QRectF upper(rect.left() + 4, rect.top() + 2, rect.width() - 8, chipHeight);
    QRectF ofNote = upper.adjusted(metrics.horizontalAdvance(offset) + 24, 0, 0, 0);
    ofNote.setRight(endOfNote(state, frame, upper.right(), metrics.horizontalAdvance(note)));
    painter.setPen(theme.mutedText);
    painter.drawText(ofNote, Qt::AlignRight | Qt::AlignVCenter,
                     metrics.elidedText(note, Qt::ElideRight, ofNote.width()));
    painter.setPen(theme.text);
    painter.drawText(upper, Qt::AlignVCenter, offset);
    if (const StepIndex *steps = finishedStepIndexOf(*state.trace); showsSteps && steps && !steps->steps.empty())
        paintSteps(painter, theme, frame, *steps);
    painter.restore();
}

void paintMarks(QPainter &painter, const ViewState &state, const TimelineFrame &frame)
{
    for (const Mark &mark : state.marks) {
        const QRectF band = rangeRect(frame, mark.range);
        if (band.isNull())
            continue;
        const QColor colour = mark.isKept ? state.theme.mark : state.theme.mutedText;
        painter.fillRect(QRectF(band.left(), frame.area.top() + 2, band.width(), chipHeight), withAlpha(colour, 0.2F));
        paintRangeEdges(painter, frame, mark.range, colour);
        paintChip(painter, state.theme, flagRect(state.theme, frame, mark), markText(mark), colour);
    }
}

// The calls of the other ranks in the collective, if any, that the state is a call of.
void paintPartners(QPainter &painter, const ViewState &state, const TimelineFrame &frame, const State &chosen)
{
    const std::optional<CollectivePart> part = collectivePartOf(*state.trace, chosen);
    if (!part)
        return;
    painter.save();
    painter.setClipRect(frame.lanesRect(), Qt::IntersectClip);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(state.theme.text, 1));
    for (const PlacedRow &placed : frame.layout->visibleRows(frame.scroll)) {
        if (placed.row->kind != Row::Kind::Lane || frame.layout->isThin(placed.row->height))
            continue;
        const std::optional<State> call = stateOn(*state.trace, part->collective, placed.row->lanes.front());
        if (!call || *call == chosen)
            continue;
        const QRectF rect = boxRect(frame, placed, frame.layout->bandOf(placed, *call), {call->begin, call->end});
        if (!rect.isNull())
            painter.drawRect(rect.adjusted(0, 0, -1, -1));
    }
    painter.restore();
}

void paintSelection(QPainter &painter, const ViewState &state, const TimelineFrame &frame, bool hasButton)
{
    const LaneLayout &layout = *frame.layout;
    if (const auto *area = std::get_if<Scope>(&state.selection)) {
        paintArea(painter, state, frame, *area, hasButton);
    } else if (const auto *chosen = std::get_if<State>(&state.selection)) {
        paintPartners(painter, state, frame, *chosen);
        if (const Row *row = layout.rowOf(chosen->lane)) {
            const PlacedRow placed = layout.place(*row, frame.scroll);
            paintRing(painter, state.theme, frame, placed, layout.bandOf(placed, *chosen),
                      {chosen->begin, chosen->end});
        }
    } else if (const auto *instant = std::get_if<InstantRef>(&state.selection)) {
        if (const Row *row = layout.rowOf(instant->lane)) {
            const PlacedRow placed = layout.place(*row, frame.scroll);
            const Time time = state.trace->lanes[instant->lane].instants.times[instant->position];
            paintRing(painter, state.theme, frame, placed, layout.firstBandOf(placed), {time, time});
        }
    }
}

QString whyNoLanes(const Trace &trace)
{
    if (trace.counters.empty())
        return QStringLiteral("This run has no lanes.");
    return trace.format() == "wsrec"
               ? QStringLiteral(
                     "Only counters are recorded. --sample 1000 adds functions, and --kernel the kernel's time.")
               : QStringLiteral("This run has only counters.");
}

void paintLaneNotes(QPainter &painter, const ViewState &state, const TimelineFrame &frame)
{
    const LaneLayout &layout = *frame.layout;
    if (layout.pinnedHeight() > 0) {
        const double y = frame.y(layout.pinnedHeight()) - 1;
        painter.fillRect(QRectF(frame.area.left(), y, frame.axis.right() - frame.area.left(), 1),
                         state.theme.mutedText);
    }
    if (!layout.rows().empty())
        return;
    painter.setFont(state.theme.font);
    painter.setPen(state.theme.mutedText);
    painter.drawText(frame.lanesRect(), Qt::AlignCenter,
                     state.trace->lanes.empty()     ? whyNoLanes(*state.trace)
                     : state.lanes.filter.isEmpty() ? QStringLiteral("Every lane is hidden.")
                                                    : QStringLiteral("No lane matches the filter."));
}

} // namespace

void paintAroundLayer(QPainter &painter, const ViewState &state, const TimelineFrame &frame, const LaneLayer *layer,
                      const NameHighlights *highlights)
{
    const QRectF lanes = frame.lanesRect();
    const QRectF rest(lanes.right(), lanes.top(), frame.area.right() + 1 - lanes.right(), lanes.height());
    painter.fillRect(rest, state.theme.background);
    QStringList notes;
    if (layer != nullptr)
        notes << layer->causesNote << layer->arrows.note();
    notes.removeAll(QString());
    // In a window they would come and go with a growing run's snapshots.
    paintRuler(painter, state, frame, notes.join(QStringLiteral(" · ")),
               highlights == nullptr || !state.trace->isGrowing);
    if (!painter.hasClipping() || painter.clipBoundingRect().intersects(frame.namesRect()))
        paintLaneNames(painter, state, frame, highlights != nullptr ? *highlights : NameHighlights());
    paintProcessLines(painter, state, frame);
    paintLaneNotes(painter, state, frame);
    paintMarks(painter, state, frame);
    paintSelection(painter, state, frame, highlights != nullptr);
}

std::optional<std::size_t> markAt(const ViewState &state, const TimelineFrame &frame, QPointF point)
{
    for (std::size_t mark = state.marks.size(); mark-- > 0;) {
        if (flagRect(state.theme, frame, state.marks[mark]).contains(point))
            return mark;
    }
    return std::nullopt;
}

QRectF zoomButtonRect(const ViewState &state, const TimelineFrame &frame)
{
    const auto *area = std::get_if<Scope>(&state.selection);
    if (area == nullptr)
        return {};
    const double room = zoomButtonRoom(state.theme);
    const QRectF duration = areaDurationRect(state, frame, area->range, room);
    return duration.isNull() ? duration : QRectF(duration.right() + 2, duration.top(), room - 2, chipHeight);
}

void paintZoomBand(QPainter &painter, const Theme &theme, const TimelineFrame &frame, TimeRange range)
{
    const QRectF band = rangeRect(frame, range);
    if (band.isNull())
        return;
    const QRectF lanes = frame.lanesRect();
    const QColor veil = withAlpha(theme.background, 0.6F);
    painter.fillRect(QRectF(lanes.topLeft(), band.bottomLeft()), veil);
    painter.fillRect(QRectF(band.topRight(), lanes.bottomRight()), veil);
    paintRangeEdges(painter, frame, range, theme.text);
    paintChip(painter, theme, durationRect(theme, frame, range, 0), durationText(range), theme.text);
}

void paintHoverLine(QPainter &painter, const ViewState &state, const TimelineFrame &frame, Time time)
{
    if (!frame.axis.range().contains(time))
        return;
    const Theme &theme = state.theme;
    paintTimeLine(painter, frame, time, frame.lanesTop(), frame.lanesRect().bottom(), withAlpha(theme.text, 0.55F));
    const auto resolution = std::max<Time>(1, static_cast<Time>(frame.axis.timePerPixel()));
    const QString text = QString::fromStdString(formatMoment(time, resolution));
    const double width = chipWidth(theme, text);
    const QRectF chip = chipRect(frame, frame.axis.x(time) - width / 2, width);
    paintChip(painter, theme, chip.translated(0, chipHeight + stepsHeight + 1), text, theme.text);
}

void paintOutlines(QPainter &painter, const Theme &theme, const LaneLayer &layer, NameId name)
{
    const double ratio = layer.frame.pixelRatio();
    const int width = layer.frame.layout->pixels(1);
    const QColor colour = withAlpha(theme.text, 0.75F);
    painter.save();
    painter.translate(layer.frame.lanesRect().topLeft());
    painter.scale(1 / ratio, 1 / ratio);
    for (const Bar &bar : layer.bars) {
        if (bar.name != name)
            continue;
        const QRect &rect = bar.rect;
        painter.fillRect(rect.left(), rect.top(), rect.width(), width, colour);
        painter.fillRect(rect.left(), rect.bottom() + 1 - width, rect.width(), width, colour);
        if (rect.width() < 8 * width)
            continue;
        painter.fillRect(rect.left(), rect.top() + width, width, rect.height() - 2 * width, colour);
        painter.fillRect(rect.right() + 1 - width, rect.top() + width, width, rect.height() - 2 * width, colour);
    }
    painter.restore();
}

} // namespace wideshot
