#include "views/output/cut.h"

#include "model/analysis/roles.h"
#include "model/progress.h"

namespace wideshot {
namespace {

constexpr std::size_t rowsBetweenStops = std::size_t{1} << 16;

// The second is for OpenMP's workers, which are known by having only parallel regions.
const std::array<Name, 2> &markerNames()
{
    static const std::array<Name, 2> names{{{"(outside the cut)"}, {"!$omp parallel (outside the cut)"}}};
    return names;
}

// Whether the counter's curve leads from the sample before this one to it.
bool continuesTo(const Counter &counter, std::size_t sample)
{
    return sample > 0 && sample < counter.size() && !counter.isBreak(sample);
}

} // namespace

Cut::Cut(const Trace &trace, Scope scope, std::vector<CounterId> counters, std::stop_token stop)
    : m_trace(trace), m_scope(std::move(scope)), m_counters(std::move(counters)), m_stop(std::move(stop)),
      m_ofLanes(trace.lanes.size())
{
    m_scope.range.begin = std::clamp<Time>(m_scope.range.begin, 0, trace.range().end);
    m_scope.range.end = std::clamp(m_scope.range.end, m_scope.range.begin, trace.range().end);
    for (const LaneId lane : std::exchange(m_scope.lanes, {}))
        m_ofLanes[lane].isHeld = m_ofLanes[trace.lanes[lane].thread.value_or(lane)].isHeld = true;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        if (m_ofLanes[lane].isHeld)
            m_scope.lanes.push_back(lane);
    }
    m_isWhole = m_scope == trace.wholeScope() && m_counters.size() == trace.counters.size();
    m_unknownCounters = std::erase_if(m_counters, [&](CounterId id) {
        const Rows rows = rowsOf(trace.counters[id].times);
        return rows.size() == 0 && !continuesTo(trace.counters[id], rows.first);
    });
    findCollectives();
    for (const LaneId lane : lanes()) {
        m_ofLanes[lane].calls = rangeWithWholeCalls(lane);
        findSeveredMessages(lane);
    }
    for (OfLane &lane : m_ofLanes)
        std::ranges::sort(lane.farSends);
}

void Cut::mayStop(std::size_t row) const
{
    if (row % rowsBetweenStops == 0)
        throwIfStopped(m_stop);
}

// The ends need not ascend, so of the blocks before the range only the bounds are read.
void Cut::forEachTouching(const Column &begins, const Column &ends, absl::FunctionRef<void(std::size_t)> visit) const
{
    const std::size_t last = begins.lowerBound(range().end);
    for (std::size_t first = 0; first < last; first += Block::capacity) {
        mayStop(first);
        if (ends.bounds(first >> Block::shift).max < range().begin)
            continue;
        ends.forEach(first, std::min(first + Block::capacity, last), [&](std::size_t row, Time end) {
            if (end >= range().begin)
                visit(row);
        });
    }
}

void Cut::findCollectives()
{
    absl::flat_hash_map<std::size_t, std::uint32_t> counts; // of the parts that have been seen, until all have
    for (const LaneId lane : lanes()) {
        const CollectiveParts &parts = m_trace.lanes[lane].collectives;
        forEachTouching(parts.begins, parts.ends, [&](std::size_t row) {
            const auto id = static_cast<std::size_t>(parts.collectives[row]);
            if (++counts[id] == m_trace.collectives[id].participants) {
                m_collectives.add(id);
                counts.erase(id);
            }
        });
    }
    m_collectives.seal();
    m_severedCollectives = counts.size();
}

TimeRange Cut::rangeWithWholeCalls(LaneId lane) const
{
    TimeRange wide = range();
    for (const StackId id : m_trace.lanes[lane].stacks()) {
        const Rows rows = rowsOf(m_trace.stacks[id].times);
        for (const std::size_t position : {rows.first, rows.last}) {
            for (const State &state : openStates(m_trace, id, position)) {
                if (m_trace.names[state.name].category == Category::Communication)
                    wide = {std::min(wide.begin, state.begin), std::max(wide.end, state.end + 1)};
            }
        }
    }
    return wide;
}

// A call that crosses an edge, or completes an earlier send, may wait in the range for a message wholly outside it.
void Cut::findSeveredMessages(LaneId id)
{
    const Lane &lane = m_trace.lanes[id];
    const TimeRange calls = m_ofLanes[id].calls;
    const auto countSevered = [&](const Column &times, auto messageOf) {
        std::uint64_t severed = times.lowerBound(calls.end) - times.lowerBound(calls.begin);
        const Rows rows = rowsOf(times);
        for (std::size_t row = rows.first; row < rows.last; ++row) {
            mayStop(row);
            const Message each = messageOf(m_trace, id, row);
            const bool isSentInRange = range().contains(each.sendTime);
            if (!holds(each))
                ++m_foreignMessages;
            else if (!isSentInRange)
                m_ofLanes[each.from].farSends.push_back(each.position);
            else if (range().contains(each.receiveTime))
                --severed;
        }
        return severed;
    };
    m_severedSends += countSevered(lane.sends.times, message);
    m_severedReceives += countSevered(lane.receives.times, receivedMessage);
    forEachTouching(lane.requests.begins, lane.requests.ends, [&](std::size_t row) {
        m_severedSends += lane.requests.areSends[row] != 0 && lane.requests.begins[row] < calls.begin ? 1 : 0;
    });
}

std::vector<ProcessId> Cut::processes() const
{
    std::vector<ProcessId> found;
    for (const LaneId lane : lanes())
        found.push_back(m_trace.lanes[lane].process);
    for (const CounterId counter : m_counters) {
        if (const std::optional<ProcessId> process = m_trace.counters[counter].process)
            found.push_back(*process);
    }
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
}

bool Cut::isEmpty() const
{
    const auto holdsEvents = [&](LaneId id) {
        const Lane &lane = m_trace.lanes[id];
        bool holdsAny = rowsOf(lane.instants.times).size() > 0 ||
                        std::ranges::any_of(lane.stacks(), [&](StackId stack) { return holdsStates(stack); });
        if (!holdsAny) {
            forEachMessage(id, [&](const Message &) { holdsAny = true; });
            forEachCollectivePart(id, [&](const CollectivePart &) { holdsAny = true; });
        }
        return holdsAny;
    };
    return range().isEmpty() || (m_counters.empty() && std::ranges::none_of(lanes(), holdsEvents));
}

std::uint64_t Cut::eventCount(LaneId id) const
{
    const Lane &lane = m_trace.lanes[id];
    std::uint64_t events = rowsOf(lane.instants.times).size() + (2 * rowsOf(lane.sends.times).size()) +
                           rowsOf(lane.collectives.begins).size() + rowsOf(lane.requests.begins).size();
    for (const StackId stack : lane.stacks())
        events += rowsOf(m_trace.stacks[stack].times).size();
    return events;
}

std::size_t Cut::nameCount() const
{
    return m_trace.names.size() + markerNames().size();
}

const Name &Cut::name(NameId id) const
{
    return id < m_trace.names.size() ? m_trace.names[id] : markerNames()[id - m_trace.names.size()];
}

Cut::Rows Cut::rowsOf(const Column &times) const
{
    return {times.lowerBound(range().begin), times.lowerBound(range().end)};
}

bool Cut::holdsStates(StackId id) const
{
    const Rows rows = rowsOf(m_trace.stacks[id].times);
    return rows.size() > 0 || openPath(m_trace, m_trace.stacks[id], rows.first) != rootPath;
}

std::optional<NameId> Cut::markerOf(StackId id) const
{
    const LaneId laneId = m_trace.stacks[id].lane;
    const Lane &lane = m_trace.lanes[laneId];
    if (id != lane.firstStack || lane.kind == LaneKind::Async || lane.kind == LaneKind::Overview)
        return std::nullopt;
    return static_cast<NameId>(m_trace.names.size() + (rolesOf(m_trace).lanes[laneId] == LaneRole::Worker ? 1 : 0));
}

void Cut::forEachEdge(StackId id, absl::FunctionRef<void(const Edge &)> visit) const
{
    throwIfStopped(m_stop);
    const Stack &stack = m_trace.stacks[id];
    const Rows rows = rowsOf(stack.times);
    std::vector<Edge> open;
    const auto leave = [&](Time time) {
        visit({time, open.back().name, open.back().enter, true});
        open.pop_back();
    };
    // A GPU's time goes by its work alone, and not by the annotations around that.
    const bool isStream = m_trace.lanes[stack.lane].kind == LaneKind::Stream;
    const auto counts = [&](const Edge &edge) { return !isStream || roleOf(name(edge.name)).isDeviceWork; };
    const auto mark = [&](std::size_t eventsBeyond, Time time) {
        if (eventsBeyond == open.size() || std::ranges::any_of(open, counts))
            return;
        if (const std::optional<NameId> marker = markerOf(id)) {
            visit({time, *marker});
            visit({time, *marker, std::nullopt, true});
        }
    };

    const Time before = range().begin - 1;
    for (const State &state : openStates(m_trace, id, rows.first))
        visit(open.emplace_back(Edge{before, state.name, state.enter}));
    mark(rows.first, before);
    stack.times.forEach(rows.first, rows.last, [&](std::size_t position, Time time) {
        mayStop(position);
        if (Stack::isLeave(stack.codes[position]))
            leave(time);
        else
            visit(open.emplace_back(Edge{time, m_trace.paths[stack.pathOf(position)].name, position}));
    });
    mark(stack.eventCount() - rows.last, range().end);
    while (!open.empty())
        leave(range().end);
}

void Cut::forEachArguments(StackId id, const Edge &edge, absl::FunctionRef<void(ArgumentsId)> visit) const
{
    if (!edge.enter || m_trace.arguments.isEmpty())
        return;
    const Stack &stack = m_trace.stacks[id];
    if (!edge.isLeave) {
        if (const auto own = static_cast<ArgumentsId>(stack.arguments[entersBefore(m_trace, stack, *edge.enter)]))
            visit(own);
        return;
    }
    const Column &enters = stack.annotatedEnters;
    for (std::size_t row = enters.lowerBound(static_cast<std::int64_t>(*edge.enter));
         row < enters.size() && std::cmp_equal(enters[row], *edge.enter); ++row)
        visit(static_cast<ArgumentsId>(stack.annotations[row]));
}

bool Cut::isRepaired(StackId id, const Edge &edge) const
{
    const Column &enters = m_trace.stacks[id].repairedEnters;
    if (!edge.enter || enters.isEmpty())
        return false;
    const std::size_t row = enters.lowerBound(static_cast<std::int64_t>(*edge.enter));
    return row < enters.size() && std::cmp_equal(enters[row], *edge.enter);
}

// A point outside the range stays in a call that crosses the edge only if it lay in that call.
Time Cut::clippedPoint(LaneId lane, Time time) const
{
    const TimeRange calls = m_ofLanes[lane].calls;
    if (calls.contains(time))
        return clipped(time);
    return time < calls.begin ? range().begin - 2 : range().end + 1;
}

bool Cut::holds(const Message &message) const
{
    return m_ofLanes[message.from].isHeld && m_ofLanes[message.to].isHeld &&
           (range().contains(message.sendTime) || range().contains(message.receiveTime));
}

Time Cut::postTimeOf(const Message &message) const
{
    if (message.postTime >= range().begin || message.postTime == message.receiveTime)
        return message.postTime;
    return std::min(clippedPoint(message.to, message.postTime), message.receiveTime);
}

void Cut::forEachMessage(LaneId from, absl::FunctionRef<void(const Message &)> visit) const
{
    const auto take = [&](std::size_t row) {
        mayStop(row);
        if (Message sent = message(m_trace, from, row); holds(sent)) {
            sent.postTime = postTimeOf(sent);
            visit(sent);
        }
    };
    const Rows rows = rowsOf(m_trace.lanes[from].sends.times);
    const std::vector<std::size_t> &far = m_ofLanes[from].farSends;
    const auto later = std::ranges::lower_bound(far, rows.first);
    std::for_each(far.begin(), later, take);
    for (std::size_t row = rows.first; row < rows.last; ++row)
        take(row);
    std::for_each(later, far.end(), take);
}

void Cut::forEachCollectivePart(LaneId lane, absl::FunctionRef<void(const CollectivePart &)> visit) const
{
    const CollectiveParts &parts = m_trace.lanes[lane].collectives;
    forEachTouching(parts.begins, parts.ends, [&](std::size_t row) {
        if (!m_collectives.has(parts.collectives[row]))
            return;
        CollectivePart part = collectivePart(m_trace, lane, row);
        part.begin = clipped(part.begin);
        part.end = clipped(part.end);
        visit(part);
    });
}

void Cut::forEachRequest(LaneId lane, absl::FunctionRef<void(const Request &)> visit) const
{
    const Requests &requests = m_trace.lanes[lane].requests;
    forEachTouching(requests.begins, requests.ends, [&](std::size_t row) {
        visit({{clippedPoint(lane, requests.begins[row]), clippedPoint(lane, requests.ends[row])},
               requests.areSends[row] != 0});
    });
}

// Of a sample outside the range it gives only what the curve, the rates or the growth within the range depend on.
void Cut::forEachSample(CounterId id, absl::FunctionRef<void(const Sample &)> visit) const
{
    const Counter &counter = m_trace.counters[id];
    const Rows rows = rowsOf(counter.times);
    const bool isLevel = counter.kind == CounterKind::Level;
    const bool holdsForwards = isLevel && !counter.holdsBackwards;
    if (continuesTo(counter, rows.first)) {
        const Time time = counter.times[rows.first - 1];
        visit({isLevel ? clipped(time) : time,
               holdsForwards || counter.kind == CounterKind::Total ? rows.first - 1 : rows.first});
    }
    counter.times.forEach(rows.first, rows.last, [&](std::size_t row, Time time) {
        mayStop(row);
        visit({time, row, row > rows.first && counter.isBreak(row)});
    });
    if (!continuesTo(counter, rows.last))
        return;
    if (isLevel) {
        visit({range().end, holdsForwards ? rows.last - 1 : rows.last});
        return;
    }
    // Samples of one time have one rate.
    const Time next = counter.times[rows.last];
    for (std::size_t row = rows.last; row < counter.size() && counter.times[row] == next; ++row)
        visit({next, row, counter.isBreak(row)});
}

KernelCoverage Cut::kernelCoverage() const
{
    // With the kernel's lanes left out, its work is unknown.
    const auto isKernel = [&](LaneId lane) { return m_trace.lanes[lane].kind == LaneKind::Kernel; };
    return std::ranges::any_of(lanes(), isKernel) ? m_trace.kernelCoverage : KernelCoverage();
}

} // namespace wideshot
