#include "model/analysis/stateless_threads.h"

#include "model/thread_lanes.h"

#include <algorithm>

namespace wideshot {

std::vector<LaneId> statelessThreadsAmong(const Trace &trace, std::span<const LaneId> lanes)
{
    std::vector<LaneId> threads = threadsOf(trace, lanes);
    if (std::erase_if(threads, [&](LaneId thread) { return holdsStates(trace, thread); }) == 0)
        return {};
    std::erase_if(threads, [&](LaneId thread) { return !companionOf(trace, thread, LaneKind::Kernel); });
    std::ranges::sort(threads);
    return threads;
}

} // namespace wideshot
