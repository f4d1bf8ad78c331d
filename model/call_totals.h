#pragma once

#include "model/trace.h"

#include <span>
#include <vector>

namespace wideshot {

// Sums a stack's whole states by call path. Reuse one object, to keep its memory.
class CallScanner
{
public:
    // Of the states entered at the positions [first, last): one per entry of Stack::paths, valid until the next call.
    // Reads O(log n) summaries and two edges.
    [[nodiscard]] std::span<const CallTotals> totals(const Trace &trace, StackId id, std::size_t first,
                                                     std::size_t last);

    // For the builder: fills Stack::totals, where that is far smaller than the stack.
    void summarise(Stack &stack);
    // The same for a snapshot, with what still holds of the stack in the one before, where the states entered at
    // `running` had not ended.
    void summariseGrown(Trace &trace, StackId id, const Stack &earlier, std::span<const std::size_t> running);

private:
    void reset(const Stack &stack);
    void addLeaves(const Stack &stack, std::size_t first, std::size_t last);
    void scanEdge(const Trace &trace, StackId id, std::size_t first, std::size_t last);
    void scanBackwards(const Stack &stack, std::size_t first, std::size_t last);

    std::vector<CallTotals> m_totals; // with a spare entry at the end
    std::vector<Time> m_ends;         // of the state of each path that is open where the scan stands
};

} // namespace wideshot
