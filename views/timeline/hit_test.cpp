#include "views/timeline/hit_test.h"

#include "model/thread_lanes.h"
#include "views/common/copied_regions.h"

#include <algorithm>
#include <cmath>

namespace wideshot {
namespace {

// In logical pixels.
constexpr double arrowReach = 2;
constexpr double stateReach = 3;
constexpr double snapReach = 6;

std::vector<LaneId> ascending(std::span<const LaneId> lanes)
{
    std::vector<LaneId> sorted(lanes.begin(), lanes.end());
    std::ranges::sort(sorted);
    return sorted;
}

double distanceTo(const QLineF &line, QPointF point)
{
    const QPointF along = line.p2() - line.p1();
    const double squared = QPointF::dotProduct(along, along);
    const double part = squared > 0 ? std::clamp(QPointF::dotProduct(point - line.p1(), along) / squared, 0.0, 1.0) : 0;
    return QLineF(line.pointAt(part), point).length();
}

Target layerTargetAt(const LaneLayer &layer, QPointF point)
{
    const double ratio = layer.frame.pixelRatio();
    const auto isNear = [&](const auto &thing) {
        return QRectF(thing.rect).adjusted(-ratio, -ratio, ratio, ratio).contains(point);
    };
    if (const auto mark = std::ranges::find_if(layer.instants, isNear); mark != layer.instants.end())
        return *mark;
    if (const auto burst = std::ranges::find_if(layer.arrows.bursts, isNear); burst != layer.arrows.bursts.end())
        return *burst;
    const auto distance = [&](const Arrow &arrow) { return distanceTo(arrow.line, point); };
    const auto arrow = std::ranges::min_element(layer.arrows.arrows, {}, distance);
    if (arrow != layer.arrows.arrows.end() && distance(*arrow) <= arrowReach * ratio)
        return *arrow;
    return {};
}

// The gap below a strip counts as part of it.
std::optional<Strip> stripAt(const TimelineFrame &frame, const PlacedRow &placed, QPointF point)
{
    std::optional<Strip> found;
    for (Strip &strip : frame.layout->stripsOf(placed)) {
        if (strip.top <= frame.toLanes(point).y())
            found = std::move(strip);
    }
    return found;
}

// As it is drawn: a hidden one shows what lies around it, or at one depth nothing.
std::optional<State> shownStateAt(const ViewState &view, StackId stack, Time time, std::optional<std::uint32_t> depth)
{
    std::optional<State> state = stateAt(*view.trace, stack, time, depth);
    if (state && !depth && isCopiedRegion(*view.trace, stack, state->path))
        return std::nullopt;
    if (!state || !view.palette->isHidden(state->name))
        return state;
    const PathId shown = view.palette->visiblePath(state->path);
    if (depth || shown == rootPath)
        return std::nullopt;
    return stateAt(*view.trace, stack, time, view.trace->paths[shown].length - 1);
}

// Up to two of the shown states that begin in the range.
std::vector<State> statesBeginningIn(const ViewState &view, StackId stack, TimeRange range,
                                     std::optional<std::uint32_t> depth)
{
    constexpr std::size_t mostEvents = 4096;
    const Trace &trace = *view.trace;
    const Stack &events = trace.stacks[stack];
    const std::size_t first = events.times.lowerBound(range.begin);
    const std::size_t last = std::min(events.times.lowerBound(range.end), first + mostEvents);
    std::vector<State> states;
    for (std::size_t event = first; event < last && states.size() < 2; ++event) {
        const Path &path = trace.paths[events.pathOf(event)];
        if (!Stack::isLeave(events.codes[event]) && (!depth || path.length == *depth + 1) &&
            !view.palette->isHidden(path.name))
            states.push_back(stateOfEvent(trace, stack, event));
    }
    return states;
}

Target columnTarget(const ViewState &view, const Row &row, const Strip &strip, TimeRange column)
{
    std::vector<State> states;
    for (const StackId stack : strip.stacks) {
        std::vector<State> inside = statesBeginningIn(view, stack, column, strip.depth);
        if (inside.size() == 2 && inside.front().end >= column.end) // they only begin here
            inside.erase(inside.begin());
        states.insert(states.end(), inside.begin(), inside.end());
        if (const auto around = inside.empty() ? shownStateAt(view, stack, column.begin, strip.depth) : std::nullopt)
            states.push_back(*around);
        if (states.size() > 1)
            return Summary{.row = &row, .strip = strip, .range = column};
    }
    return states.empty() ? Target() : Target(states.front());
}

} // namespace

Target targetAt(const ViewState &state, const TimelineFrame &frame, const LaneLayer *layer, QPointF point)
{
    if (!frame.lanesRect().contains(point))
        return {};
    if (layer != nullptr) {
        if (Target target = layerTargetAt(*layer, frame.toLanes(point));
            !std::holds_alternative<std::monostate>(target))
            return target;
    }
    const std::optional<PlacedRow> placed = frame.rowAt(point);
    const std::optional<Strip> strip = placed ? stripAt(frame, *placed, point) : std::nullopt;
    if (!placed || !strip)
        return {};

    // A state of one pixel is hard to point at, so an empty column gives way to its neighbours.
    const std::vector<Time> edges = frame.axis.columnEdges();
    const auto pointed = static_cast<int>(frame.toLanes(point).x());
    for (int step = 0; step <= 2 * frame.layout->pixels(stateReach); ++step) {
        const int column = pointed + (step % 2 == 0 ? step / 2 : -(step + 1) / 2);
        if (column < 0 || column >= frame.axis.columnCount())
            continue;
        const auto edge = edges.begin() + column;
        const TimeRange range = edge[0] < edge[1] ? TimeRange{edge[0], edge[1]} : TimeRange{edge[0] - 1, edge[0]};
        if (Target target = columnTarget(state, *placed->row, *strip, range);
            !std::holds_alternative<std::monostate>(target))
            return target;
    }
    return {};
}

Selection selectionOf(const ViewState &state, const Target &target)
{
    if (const auto *one = std::get_if<State>(&target))
        return *one;
    if (const auto *mark = std::get_if<InstantMark>(&target))
        return InstantRef{mark->lane, mark->position};
    if (const auto *arrow = std::get_if<Arrow>(&target))
        return arrow->first;
    if (const auto *burst = std::get_if<Burst>(&target))
        return Scope{burst->range, ascending(burst->row->lanes)};
    const auto *summary = std::get_if<Summary>(&target);
    if (summary == nullptr)
        return {};
    if (summary->strip.stacks.size() > 1)
        return Scope{summary->range, ascending(summary->row->lanes)};
    const StackId stack = summary->strip.stacks.front();
    const Time middle = summary->range.begin + summary->range.length() / 2;
    if (const auto around = shownStateAt(state, stack, middle, summary->strip.depth);
        around && around->duration() <= summary->range.length())
        return *around;
    return statesBeginningIn(state, stack, summary->range, summary->strip.depth).front();
}

Time snappedTime(const ViewState &state, const TimelineFrame &frame, QPointF point, bool snaps)
{
    const Trace &trace = *state.trace;
    const TimeAxis &axis = frame.axis;
    const Time time = std::clamp(axis.time(point.x()), axis.range().begin, axis.range().end);
    const std::optional<PlacedRow> placed = snaps ? frame.rowAt(point) : std::nullopt;
    const std::optional<Strip> strip = placed ? stripAt(frame, *placed, point) : std::nullopt;
    if (!strip)
        return time;

    const Time reach = std::llround(axis.timePerPixel() * snapReach);
    std::vector<Time> edges;
    for (const StackId stack : strip->stacks) {
        if (strip->depth) {
            for (const Time near : {time - reach, time, time + reach}) {
                if (const std::optional<State> around = stateAt(trace, stack, near, strip->depth))
                    edges.insert(edges.end(), {around->begin, around->end});
            }
            continue;
        }
        const Column &times = trace.stacks[stack].times;
        const std::size_t next = times.lowerBound(time);
        if (next < times.size())
            edges.push_back(times[next]);
        if (next > 0)
            edges.push_back(times[next - 1]);
    }
    const auto distance = [time](Time edge) { return std::abs(edge - time); };
    const auto nearest = std::ranges::min_element(edges, {}, distance);
    return nearest != edges.end() && distance(*nearest) <= reach ? *nearest : time;
}

std::vector<LaneId> allLanes(const LaneLayout &layout)
{
    return ascending(layout.lanes());
}

std::vector<LaneId> lanesBetween(const LaneLayout &layout, RowAnchor from, RowAnchor to)
{
    const auto unscrolled = [&](RowAnchor anchor) {
        const int y = std::clamp(anchor.y, 0, layout.height() - 1);
        return y < layout.pinnedHeight() ? y : y + anchor.scroll;
    };
    const auto [top, bottom] = std::minmax({unscrolled(from), unscrolled(to)});
    // From among the pinned lanes, a drag passes only the lanes in sight.
    const int firstScrolled =
        top < layout.pinnedHeight() ? layout.pinnedHeight() + std::min(from.scroll, to.scroll) : 0;
    std::vector<LaneId> lanes;
    for (const Row &row : layout.rows()) {
        const bool isPassed = row.bottom() > top && row.top <= bottom && (row.isPinned || row.bottom() > firstScrolled);
        if (isPassed && (!row.isHeader || (row.top <= top && row.bottom() > bottom)))
            lanes.insert(lanes.end(), row.lanes.begin(), row.lanes.end());
    }
    lanes = withCompanions(layout.trace(), ascending(lanes));
    std::erase_if(lanes, [&](LaneId lane) { return layout.rowOf(lane) == nullptr; });
    return lanes;
}

} // namespace wideshot
