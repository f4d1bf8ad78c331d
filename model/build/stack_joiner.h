#pragma once

#include "model/build/column_joiner.h"
#include "model/build/stack_writer.h"

namespace wideshot {

// A lane's stack in one snapshot, and the trace that its paths are of.
struct StackPart
{
    const Trace &trace;
    const Stack &stack;
};

// The earlier stack without the ends that were made up for its running states, then the recent one without its first
// enters, which stand for those states. It has no totals yet.
[[nodiscard]] SealedStack joinStacks(StackPart earlier, StackPart recent, const ValueChange &times,
                                     const ValueChange &names, ColumnJoiner &joiner);

// The positions of the enters of the states that are still running, the outermost first.
[[nodiscard]] std::vector<std::size_t> runningEnters(const Stack &stack);

} // namespace wideshot
