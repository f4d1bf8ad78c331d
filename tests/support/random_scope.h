#pragma once

#include "model/trace.h"

namespace wideshot {

// A range within the run, often a very short one, and half of the time without some of the lanes.
inline Scope randomScope(const Trace &trace, auto &random)
{
    Scope scope = trace.wholeScope();
    const auto anyTime = [&] { return static_cast<Time>(random() % static_cast<std::uint64_t>(trace.duration)); };
    const auto [begin, end] = std::minmax({anyTime(), anyTime()});
    scope.range = {begin, begin + 1 + ((end - begin) >> (random() % 2 == 0 ? 0 : random() % 12))};
    if (random() % 2 == 0)
        std::erase_if(scope.lanes, [&](LaneId) { return random() % 3 == 0; });
    return scope;
}

} // namespace wideshot
