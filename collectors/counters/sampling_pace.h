#pragma once

#include "collectors/recording/target.h"

#include <algorithm>
#include <utility>

namespace wideshot {

// Keeps work that is costly time and again to a small share of one CPU.
class SamplingPace
{
public:
    template <typename Work>
    void run(bool isLast, Work work)
    {
        const std::uint64_t now = clockTime();
        if (now < m_nextAt && !isLast)
            return;
        const std::uint64_t begin = clockTime(CLOCK_THREAD_CPUTIME_ID);
        work();
        const std::uint64_t cost = clockTime(CLOCK_THREAD_CPUTIME_ID) - begin;
        const std::uint64_t lastingCost = std::min(cost, std::exchange(m_cost, cost));
        m_nextAt = lastingCost > smallCost ? now + restPerCost * lastingCost : 0;
    }

private:
    static constexpr std::uint64_t smallCost = 1'000'000;
    static constexpr std::uint64_t restPerCost = 25;

    std::uint64_t m_cost = 0;
    std::uint64_t m_nextAt = 0;
};

} // namespace wideshot
