#include "model/states.h"

#include "model/call_totals.h"
#include "model/column_edges.h"
#include "model/overlap_index.h"

namespace wideshot {

namespace {

// Finds where the number of open states falls, which is how an enter and its leave lead to each other.
class Depths
{
public:
    Depths(const Trace &trace, StackId id) : m_trace(trace), m_stack(trace.stacks[id]), m_id(id) {}

    // How many states are open after the first `position` events.
    [[nodiscard]] std::uint32_t at(std::size_t position) const
    {
        return m_trace.paths[openPath(m_trace, m_stack, position)].length;
    }

    // The fewest that are open at any position in [first, last].
    [[nodiscard]] std::uint32_t lowest(std::size_t first, std::size_t last) const
    {
        const LeafSplit split(first, last, Stack::depthShift, m_stack.lowestDepths.leafCount());
        std::uint32_t result = scanLowest(first, split.headEnd);
        if (split.headEnd == last)
            return result;
        m_stack.lowestDepths.cover(split.firstLeaf, split.lastLeaf,
                                   [&](auto node) { result = std::min(result, node[0]); });
        return std::min(result, scanLowest(split.tailBegin, last));
    }

    // The state whose path has this length, and which is open at all positions in [first, last].
    [[nodiscard]] State stateOpenOver(std::size_t first, std::size_t last, std::uint32_t length) const
    {
        return state(enterBefore(first, length), leaveFrom(last, length));
    }

    [[nodiscard]] State state(std::size_t enter, std::size_t leave) const
    {
        const PathId id = m_stack.pathOf(enter);
        const Path &path = m_trace.paths[id];
        return {m_id, m_stack.lane, enter,          leave, m_stack.times[enter], m_stack.times[leave],
                id,   path.name,    path.length - 1};
    }

    // The first event from `position` on that leaves fewer than `length` states open.
    [[nodiscard]] std::size_t leaveFrom(std::size_t position, std::uint32_t length) const
    {
        const auto &tree = m_stack.lowestDepths;
        for (std::uint32_t depth = at(position);; ++position) {
            if (position % leafSize == 0 && position / leafSize < tree.leafCount()) {
                const auto leaf = tree.findFirst(position / leafSize, tree.leafCount(), IsBelow{length});
                position = leaf.value_or(tree.leafCount()) * leafSize;
                depth = at(position);
            }
            depth += step(m_stack.codes[position]);
            if (depth < length)
                return position;
        }
    }

    // The last position before `position` at which fewer than `length` states are open.
    [[nodiscard]] std::size_t enterBefore(std::size_t position, std::uint32_t length) const
    {
        const auto &tree = m_stack.lowestDepths;
        for (std::uint32_t depth = at(position); depth >= length; depth -= step(m_stack.codes[--position])) {
            if (position % leafSize != 0 || position / leafSize > tree.leafCount())
                continue;
            const auto leaf = tree.findLast(position / leafSize, IsBelow{length});
            position = leaf ? (*leaf + 1) * leafSize : 0;
            depth = at(position);
            if (depth < length)
                break;
        }
        return position;
    }

private:
    static constexpr std::size_t leafSize = std::size_t{1} << Stack::depthShift;

    struct IsBelow
    {
        std::uint32_t length;
        bool operator()(std::span<const std::uint32_t> node) const { return node[0] < length; }
    };

    // 1 for an enter; for a leave, what wraps round to one less.
    static std::uint32_t step(std::int64_t code) { return 1 - 2 * static_cast<std::uint32_t>(code & 1); }

    [[nodiscard]] std::uint32_t scanLowest(std::size_t first, std::size_t last) const
    {
        std::uint32_t depth = at(first);
        std::uint32_t result = depth;
        m_stack.codes.forEach(first, last, [&](std::size_t, std::int64_t code) {
            depth += step(code);
            result = std::min(result, depth);
        });
        return result;
    }

    const Trace &m_trace;
    const Stack &m_stack;
    StackId m_id;
};

std::optional<State> firstEnteredFrom(const Trace &trace, StackId id, std::size_t position,
                                      std::optional<std::uint32_t> depth)
{
    const Stack &stack = trace.stacks[id];
    const Depths depths(trace, id);
    if (depth && depths.at(position) > *depth)
        position = depths.leaveFrom(position, *depth + 1) + 1;
    for (; position < stack.eventCount(); ++position) {
        if (!Stack::isLeave(stack.codes[position]) && (!depth || depths.at(position) == *depth))
            return stateOfEvent(trace, id, position);
    }
    return std::nullopt;
}

} // namespace

State stateOfEvent(const Trace &trace, StackId stack, std::size_t position)
{
    const Depths depths(trace, stack);
    if (Stack::isLeave(trace.stacks[stack].codes[position]))
        return depths.state(depths.enterBefore(position, depths.at(position)), position);
    return depths.state(position, depths.leaveFrom(position + 1, depths.at(position + 1)));
}

std::optional<State> openState(const Trace &trace, StackId stack, std::size_t position,
                               std::optional<std::uint32_t> depth)
{
    const Depths depths(trace, stack);
    const std::uint32_t open = depths.at(position);
    if (open <= depth.value_or(0))
        return std::nullopt;
    return depths.stateOpenOver(position, position, depth ? *depth + 1 : open);
}

std::vector<State> openStates(const Trace &trace, StackId stack, std::size_t position)
{
    std::vector<State> states;
    for (auto state = openState(trace, stack, position); state; state = parentState(trace, *state))
        states.push_back(*state);
    std::ranges::reverse(states);
    return states;
}

std::optional<State> stateAt(const Trace &trace, StackId stack, Time time, std::optional<std::uint32_t> depth)
{
    return openState(trace, stack, trace.stacks[stack].times.lowerBound(time + 1), depth);
}

std::optional<State> stateAround(const Trace &trace, LaneId lane, Time time, Boundary boundary)
{
    std::optional<State> best;
    const auto consider = [&](const std::optional<State> &state) {
        if (state && (!best || state->duration() < best->duration()))
            best = state;
    };
    forEachLikelyStack(
        trace, lane, [&](const OverlapIndex &index) { return index.around(time, boundary); },
        [&](StackId stack) { consider(stateAroundInStack(trace, stack, time, boundary)); });
    return best;
}

std::optional<State> firstStateFrom(const Trace &trace, StackId stack, Time time, std::optional<std::uint32_t> depth)
{
    return firstEnteredFrom(trace, stack, trace.stacks[stack].times.lowerBound(time), depth);
}

std::optional<State> nextState(const Trace &trace, const State &state)
{
    return firstEnteredFrom(trace, state.stack, state.leave + 1, state.depth);
}

std::optional<State> previousState(const Trace &trace, const State &state)
{
    const Depths depths(trace, state.stack);
    for (std::size_t position = state.enter; position-- > 0;) {
        if (depths.at(position) > state.depth)
            return stateOfEvent(trace, state.stack, position);
    }
    return std::nullopt;
}

std::optional<State> parentState(const Trace &trace, const State &state)
{
    if (state.depth == 0)
        return std::nullopt;
    return Depths(trace, state.stack).stateOpenOver(state.enter, state.leave + 1, state.depth);
}

Time exclusiveTime(const Trace &trace, const State &state)
{
    if (state.descendants() == 0)
        return state.duration();
    const Stack &stack = trace.stacks[state.stack];
    CallScanner scanner;
    const std::span<const CallTotals> totals = scanner.totals(trace, state.stack, state.enter + 1, state.leave);
    Time exclusive = state.duration();
    for (std::size_t place = 0; place < totals.size(); ++place) {
        if (trace.paths[stack.paths[place]].parent == state.path)
            exclusive -= totals[place].sum;
    }
    return exclusive;
}

bool isRepaired(const Trace &trace, const State &state)
{
    const Column &enters = trace.stacks[state.stack].repairedEnters;
    const auto enter = static_cast<std::int64_t>(state.enter);
    const std::size_t found = enters.lowerBound(enter);
    return found < enters.size() && enters[found] == enter;
}

std::vector<Argument> argumentsOf(const Trace &trace, const State &state)
{
    const Stack &stack = trace.stacks[state.stack];
    const auto decode = [&](std::int64_t id) { return trace.arguments.decode(static_cast<ArgumentsId>(id)); };
    std::vector<Argument> arguments = decode(stack.arguments[entersBefore(trace, stack, state.enter)]);
    const auto enter = static_cast<std::int64_t>(state.enter);
    const std::size_t first = stack.annotatedEnters.lowerBound(enter);
    const std::size_t last = stack.annotatedEnters.lowerBoundFrom(enter + 1, first);
    const std::size_t shown = std::min(last - first, maxAnnotationsShown);
    stack.annotations.forEach(first, first + shown, [&](std::size_t, std::int64_t id) {
        for (Argument &argument : decode(id)) {
            if (std::ranges::find(arguments, argument) == arguments.end())
                arguments.push_back(std::move(argument));
        }
    });
    if (shown < last - first)
        arguments.push_back({"records not shown", std::to_string(last - first - shown)});
    return arguments;
}

void forEachWideState(const Trace &trace, StackId stack, std::span<const Time> edges, std::uint32_t firstDepth,
                      std::uint32_t lastDepth, absl::FunctionRef<void(const State &)> visit)
{
    const Column &times = trace.stacks[stack].times;
    const Depths depths(trace, stack);
    const ColumnEdges columns(edges);
    std::uint32_t visited = firstDepth; // the open states above this depth need no visit
    std::size_t position = 0;
    for (std::size_t column = 0; column < columns.count();) {
        if (edges[column] == edges[column + 1]) {
            ++column;
            continue;
        }
        // Events on a column's left edge come before it.
        const std::size_t first = times.lowerBoundFrom(edges[column] + 1, position);
        const std::size_t last = times.lowerBoundFrom(edges[column + 1], first);
        const std::uint32_t covering = std::min(depths.lowest(first, last), lastDepth);
        if (position < first)
            visited = std::min(visited, depths.lowest(position, first));
        for (visited = std::max(firstDepth, std::min(visited, covering)); visited < covering; ++visited)
            visit(depths.stateOpenOver(first, last, visited + 1));
        position = last;
        if (last == times.size())
            return;
        column = first == last ? columns.columnOf(times[last]) : column + 1;
    }
}

} // namespace wideshot
