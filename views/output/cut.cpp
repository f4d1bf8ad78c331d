#include "views/output/cut.h"

#include "model/text.h"

#include <fmt/format.h>

namespace wideshot {

Cut::Cut(const Trace &trace, Scope scope, std::vector<CounterId> counters)
    : m_trace(trace), m_scope(std::move(scope)), m_counters(std::move(counters)), m_holdsLane(trace.lanes.size())
{
    m_scope.range.begin = std::clamp<Time>(m_scope.range.begin, 0, trace.range().end);
    m_scope.range.end = std::clamp(m_scope.range.end, m_scope.range.begin, trace.range().end);
    for (const LaneId lane : std::exchange(m_scope.lanes, {})) {
        m_holdsLane[lane] = true;
        m_holdsLane[trace.lanes[lane].thread.value_or(lane)] = true;
    }
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        if (m_holdsLane[lane])
            m_scope.lanes.push_back(lane);
    }
    m_unsampledCounters =
        std::erase_if(m_counters, [&](CounterId id) { return rowsOf(trace.counters[id].times).size() == 0; });
    findCollectives();
    countSeveredMessages();
}

bool Cut::touches(Time begin, Time end) const
{
    return begin < range().end && (begin >= range().begin || end > range().begin);
}

void Cut::findCollectives()
{
    std::vector<std::uint32_t> counts(m_trace.collectives.size());
    for (const LaneId lane : lanes()) {
        const CollectiveParts &parts = m_trace.lanes[lane].collectives;
        parts.begins.forEach(0, rowsOf(parts.begins).last, [&](std::size_t row, Time begin) {
            counts[parts.collectives[row]] += touches(begin, parts.ends[row]) ? 1 : 0;
        });
    }
    for (std::size_t id = 0; id < counts.size(); ++id) {
        m_holdsCollective.push_back(counts[id] == m_trace.collectives[id].participants);
        m_severedCollectives += counts[id] > 0 && !m_holdsCollective[id] ? 1 : 0;
    }
}

// A call that crosses an edge may wait in the range for a message that lies wholly outside it.
TimeRange Cut::rangeWithWholeCalls(LaneId lane) const
{
    TimeRange wide = range();
    for (const StackId id : m_trace.lanes[lane].stacks()) {
        const Rows rows = edgesOf(m_trace.stacks[id]);
        for (const std::size_t position : {rows.first, rows.last}) {
            for (const State &state : openStates(m_trace, id, position)) {
                if (m_trace.names[state.name].category == Category::Communication)
                    wide = {std::min(wide.begin, state.begin), std::max(wide.end, state.end + 1)};
            }
        }
    }
    return wide;
}

void Cut::countSeveredMessages()
{
    for (const LaneId lane : lanes()) {
        const TimeRange wide = rangeWithWholeCalls(lane);
        const auto rowsIn = [&](const Column &times) {
            return Rows{times.lowerBound(wide.begin), times.lowerBound(wide.end)};
        };
        const Rows sends = rowsIn(m_trace.lanes[lane].sends.times);
        for (std::size_t row = sends.first; row < sends.last; ++row)
            m_severedSends += holds(message(m_trace, lane, row)) ? 0 : 1;
        const Rows receives = rowsIn(m_trace.lanes[lane].receives.times);
        for (std::size_t row = receives.first; row < receives.last; ++row)
            m_severedReceives += holds(receivedMessage(m_trace, lane, row)) ? 0 : 1;
    }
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

Cut::Rows Cut::rowsOf(const Column &times) const
{
    return {times.lowerBound(range().begin), times.lowerBound(range().end)};
}

// States that end just as the range begins are no part of it.
Cut::Rows Cut::edgesOf(const Stack &stack) const
{
    Rows rows = rowsOf(stack.times);
    while (rows.first < rows.last && stack.times[rows.first] == range().begin &&
           Stack::isLeave(stack.codes[rows.first]))
        ++rows.first;
    return rows;
}

bool Cut::holdsStates(StackId stack) const
{
    const Rows rows = edgesOf(m_trace.stacks[stack]);
    return rows.size() > 0 || openPath(m_trace, m_trace.stacks[stack], rows.first) != rootPath;
}

void Cut::forEachEdge(StackId id, absl::FunctionRef<void(const Edge &)> visit) const
{
    const Stack &stack = m_trace.stacks[id];
    const Rows rows = edgesOf(stack);
    std::vector<Edge> open;
    const auto leave = [&](Time time) {
        visit({time, open.back().name, open.back().enter, true});
        open.pop_back();
    };
    for (const State &state : openStates(m_trace, id, rows.first))
        visit(open.emplace_back(Edge{range().begin, state.name, state.enter}));
    stack.times.forEach(rows.first, rows.last, [&](std::size_t position, Time time) {
        if (Stack::isLeave(stack.codes[position]))
            leave(time);
        else
            visit(open.emplace_back(Edge{time, m_trace.paths[stack.pathOf(position)].name, position}));
    });
    while (!open.empty())
        leave(range().end);
}

bool Cut::holds(const Message &message) const
{
    return m_holdsLane[message.from] && m_holdsLane[message.to] && range().contains(message.sendTime) &&
           range().contains(message.receiveTime);
}

void Cut::forEachMessage(LaneId from, absl::FunctionRef<void(const Message &)> visit) const
{
    const Rows rows = rowsOf(m_trace.lanes[from].sends.times);
    for (std::size_t row = rows.first; row < rows.last; ++row) {
        Message sent = message(m_trace, from, row);
        sent.postTime = clipped(sent.postTime);
        if (holds(sent))
            visit(sent);
    }
}

void Cut::forEachCollectivePart(LaneId lane, absl::FunctionRef<void(const CollectivePart &)> visit) const
{
    const CollectiveParts &parts = m_trace.lanes[lane].collectives;
    parts.collectives.forEach(0, rowsOf(parts.begins).last, [&](std::size_t row, std::int64_t collective) {
        if (!m_holdsCollective[collective])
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
    requests.begins.forEach(0, rowsOf(requests.begins).last, [&](std::size_t row, Time begin) {
        if (const Time end = requests.ends[row]; touches(begin, end))
            visit({{clipped(begin), clipped(end)}, requests.areSends[row] != 0});
    });
}

std::vector<Problem> Cut::problems() const
{
    // Their times count from that run's start.
    constexpr std::string_view earlier = "the original run, ";
    std::vector<Problem> all = m_trace.problems;
    for (Problem &problem : all) {
        if (!problem.first.starts_with(earlier))
            problem.first.insert(0, earlier);
    }
    const auto add = [&](const char *kind, const char *text, std::uint64_t count) {
        if (count > 0)
            all.push_back({kind, text, count, "the edges of the cut"});
    };
    add("unmatched_send", "The message of a send reaches outside this cut, so it has no arrow.", m_severedSends);
    add("unmatched_receive", "The message of a receive reaches outside this cut, so it has no arrow.",
        m_severedReceives);
    add("missing_events", "This cut leaves out processes of the run.", m_trace.processes.size() - processes().size());
    return all;
}

std::vector<std::string> Cut::losses() const
{
    std::uint64_t earlyStates = 0;
    std::uint64_t repairedStates = 0;
    for (const LaneId lane : lanes()) {
        for (const StackId id : m_trace.lanes[lane].stacks()) {
            const Stack &stack = m_trace.stacks[id];
            earlyStates += m_trace.paths[openPath(m_trace, stack, edgesOf(stack).first)].length;
            stack.repairedEnters.forEach(0, stack.repairedEnters.size(), [&](std::size_t, std::size_t enter) {
                const State state = stateOfEvent(m_trace, id, enter);
                repairedStates += touches(state.begin, state.end) ? 1 : 0;
            });
        }
    }
    const auto earlyTotals = std::ranges::count_if(m_counters, [&](CounterId id) {
        return m_trace.counters[id].kind == CounterKind::Total && rowsOf(m_trace.counters[id].times).first > 0;
    });

    std::vector<std::string> sentences;
    const auto add = [&](std::uint64_t count, std::string_view noun, std::string_view text) {
        if (count > 0)
            sentences.push_back(fmt::format(fmt::runtime(text), formatCountOf(count, noun)));
    };
    add(earlyStates, "state", "Clipped at the start, and counted as calls there: {}.");
    add(m_severedSends, "send", "Left out with their waits, as an end of the message lies outside: {}.");
    add(m_severedReceives, "receive", "Left out with their waits, as an end of the message lies outside: {}.");
    add(m_severedCollectives, "collective", "Left out with their waits, as a rank's part lies outside: {}.");
    add(earlyTotals, "counter", "Totals whose growth is known only between their samples in the cut: {}.");
    add(m_unsampledCounters, "counter", "Left out, with no sample in the range: {}.");
    add(repairedStates, "state", "Repaired on loading, and no longer marked as such: {}.");
    return sentences;
}

} // namespace wideshot
