#include "model/call_totals.h"

#include "model/states.h"

#include <bit>

namespace wideshot {

namespace {

// A leaf then takes at most a byte for each event that it covers.
constexpr std::size_t eventsPerPath = sizeof(CallTotals);
constexpr std::size_t smallestLeaf = 1024;

} // namespace

void CallScanner::reset(const Stack &stack)
{
    m_totals.assign(stack.paths.size() + 1, {});
    m_ends.assign(stack.paths.size(), 0);
}

// A path is open at most once at a time, so going backwards, the last event seen of an enter's path is its leave.
// Leaves add nothing to the spare entry, which saves a branch that could not be predicted.
void CallScanner::scanBackwards(const Stack &stack, std::size_t first, std::size_t last)
{
    CallTotals *const totals = m_totals.data();
    Time *const ends = m_ends.data();
    const std::size_t spare = stack.paths.size();
    while (first < last) {
        const std::size_t block = (last - 1) >> Block::shift;
        const std::size_t start = block << Block::shift;
        const Block times = stack.times.blocks()[block];
        const Block codes = stack.codes.blocks()[block];
        const std::size_t lowest = std::max(first, start) - start;
        for (std::size_t index = last - start; index-- > lowest;) {
            const std::int64_t code = codes[index];
            const Time time = times[index];
            const std::size_t place = Stack::placeOf(code);
            const std::int64_t ifEnter = (code & 1) - 1;
            totals[spare + ((place - spare) & static_cast<std::size_t>(ifEnter))].add((ends[place] - time) & ifEnter);
            ends[place] = time;
        }
        last = start + lowest;
    }
}

void CallScanner::scanEdge(const Trace &trace, StackId id, std::size_t first, std::size_t last)
{
    if (first >= last)
        return;
    const Stack &stack = trace.stacks[id];
    for (auto state = openState(trace, id, last); state && state->enter >= first; state = parentState(trace, *state))
        m_ends[Stack::placeOf(stack.codes[state->enter])] = state->end;
    scanBackwards(stack, first, last);
}

std::span<const CallTotals> CallScanner::totals(const Trace &trace, StackId id, std::size_t first, std::size_t last)
{
    const Stack &stack = trace.stacks[id];
    reset(stack);
    // The last leaf may be short, and a range that runs to the end holds it whole.
    const bool takesLastLeaf = last == stack.eventCount() && stack.totals.leafCount() > 0;
    const LeafSplit split(first, takesLastLeaf ? stack.totals.leafCount() << stack.totalsShift : last,
                          stack.totalsShift, stack.totals.leafCount());
    scanEdge(trace, id, first, std::min(split.headEnd, last));
    scanEdge(trace, id, split.tailBegin, last);
    stack.totals.cover(split.firstLeaf, split.lastLeaf, [&](std::span<const CallTotals> node) {
        for (std::size_t place = 0; place < node.size(); ++place)
            m_totals[place].merge(node[place]);
    });
    return std::span(m_totals).first(stack.paths.size());
}

void CallScanner::summarise(Stack &stack)
{
    const std::size_t width = stack.paths.size();
    const std::size_t leafSize = std::bit_ceil(std::max(smallestLeaf, width * eventsPerPath));
    if (stack.eventCount() < 2 * leafSize)
        return;
    const std::size_t leafCount = (stack.eventCount() + leafSize - 1) / leafSize;
    std::vector<CallTotals> leaves(leafCount * width);
    reset(stack);
    for (std::size_t leaf = leafCount; leaf-- > 0;) {
        scanBackwards(stack, leaf * leafSize, std::min((leaf + 1) * leafSize, stack.eventCount()));
        std::swap_ranges(m_totals.data(), m_totals.data() + width, leaves.data() + leaf * width);
    }
    stack.totalsShift = static_cast<std::size_t>(std::countr_zero(leafSize));
    stack.totals = {std::move(leaves), width, [](CallTotals &into, const CallTotals &other) { into.merge(other); }};
}

} // namespace wideshot
