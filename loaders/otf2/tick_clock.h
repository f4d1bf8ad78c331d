#pragma once

#include "model/types.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

namespace wideshot::otf2 {

// Turns ticks into nanoseconds since the archive's first tick, with one multiplication in fixed point.
class TickClock
{
public:
    static constexpr std::uint64_t nanosecondsPerSecond = 1'000'000'000;

    // `ticksPerSecond` is not 0.
    TickClock(std::uint64_t ticksPerSecond, std::uint64_t firstTick)
        : m_firstTick(firstTick), m_shift(62 - static_cast<int>(std::bit_width(nanosecondsPerSecond / ticksPerSecond))),
          m_factor(static_cast<std::int64_t>((Wide{nanosecondsPerSecond} << m_shift) / ticksPerSecond)),
          m_mostTicks(static_cast<std::int64_t>(std::min<Wide>(Wide{maxTime} * ticksPerSecond / nanosecondsPerSecond,
                                                               std::numeric_limits<std::int64_t>::max())))
    {
    }

    // Whether the time lies within maxTime.
    [[nodiscard]] bool covers(std::uint64_t tick) const
    {
        return sinceFirst(tick) <= m_mostTicks && sinceFirst(tick) >= -m_mostTicks;
    }

    // To the nearest nanosecond, for a tick that is covered.
    [[nodiscard]] Time time(std::uint64_t tick) const
    {
        const std::int64_t half = std::int64_t{1} << (m_shift - 1);
        // The mask changes nothing, but spares the compiler the case of a shift beyond 63.
        return static_cast<Time>((Wide{sinceFirst(tick)} * m_factor + half) >> (m_shift & 63));
    }

private:
    using Wide = __int128;

    [[nodiscard]] std::int64_t sinceFirst(std::uint64_t tick) const
    {
        return static_cast<std::int64_t>(tick - m_firstTick);
    }

    std::uint64_t m_firstTick;
    int m_shift;
    std::int64_t m_factor;
    std::int64_t m_mostTicks;
};

} // namespace wideshot::otf2
