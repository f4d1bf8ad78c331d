#pragma once

#include "model/build/arrangement.h"
#include "model/build/raw_run.h"

#include <stop_token>
#include <vector>

namespace wideshot {

// A message between its matching and its packing. Times include their source's base.
struct RawMessage
{
    static constexpr LaneId unmatched = std::numeric_limits<LaneId>::max();

    Time sendTime = 0;
    Time receiveTime = 0;
    Time postLead = 0;
    std::int64_t bytes = 0;
    std::int64_t tag = 0;
    LaneId to = unmatched;
    RawDetail detail;
};

// By the lane that sent them, and there by time.
using RawMessages = std::vector<std::vector<RawMessage>>;

// Pairs sends with receives, reports the rest, and adds the messages whose both ends were known.
[[nodiscard]] RawMessages matchMessages(RawRun &run, const Arrangement &arrangement, const Trace &trace,
                                        const std::stop_token &stop);

} // namespace wideshot
