#pragma once

#include "views/timeline/covered_shares.h"

#include <map>
#include <mutex>

namespace wideshot {

struct Strip;
struct Trace;
struct Waits;

// How much of each column of a strip is waiting.
class WaitShares
{
public:
    WaitShares(const Trace &trace, const Waits &waits);

    // Leaves `shares` empty if nothing waits. At one depth, only the waits of the calls at that depth count.
    // Safe from any thread.
    void measure(const Strip &strip, std::span<const Time> edges, std::vector<float> &shares) const;

private:
    struct ByDepth
    {
        std::once_flag once;
        std::map<std::uint32_t, Stretches> waits;
    };

    // Built when the lane is first seen expanded.
    [[nodiscard]] const Stretches *atDepth(LaneId lane, std::uint32_t depth) const;

    const Trace &m_trace;
    const Waits &m_waits;
    mutable std::vector<ByDepth> m_lanes;
};

} // namespace wideshot
