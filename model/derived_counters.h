#pragma once

#include "model/memo.h"
#include "model/trace.h"

namespace wideshot {

struct RatioOperands
{
    CounterId above = 0;
    CounterId below = 0;
    Column bounds; // the ratio's samples that only begin or end a stretch of its curve
};

// A run once more, with counters that are worked out from its events after its own. It lies in the run's memo, and
// shares that and every id with it.
struct DerivedCounters
{
    const Trace *own = nullptr;
    Trace trace;
    std::vector<Column> lanes;           // of each counter of a GPU: the thread that brought about each sample
    std::vector<RatioOperands> operands; // of each of the user's ratios, which follow those
    std::shared_ptr<const Storage> storage;
};

// Without the derived counters, which are no events of the run: they are not counted, listed or written.
[[nodiscard]] inline const Trace &ownTraceOf(const Trace &trace)
{
    const auto *derived = trace.memo ? trace.memo->find<DerivedCounters>() : nullptr;
    const Trace *own = derived != nullptr && &derived->trace == &trace ? &*derived->own : &trace;
    return *own;
}

} // namespace wideshot
