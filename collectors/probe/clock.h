// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

namespace wideshot::probe {

// One thread's view of CLOCK_MONOTONIC. Where the kernel derives that from the TSC, this does too, in a third of the
// time, for a millisecond after each renewal.
class Clock
{
public:
    static constexpr std::uint64_t renewalInterval = 1'000'000;

    // Only if it may, does it use the TSC.
    void start(bool mayUseTicks);
    [[nodiscard]] static bool kernelUsesTicks();
    [[nodiscard]] static std::uint64_t kernelTime();

    // False if it takes readSlowly().
    [[gnu::always_inline]] bool readQuickly(std::uint64_t &time) const
    {
        const std::uint64_t passed = ticks() - m_anchor.ticks;
        time = m_anchor.time + (passed * m_rate >> rateBits);
        return passed < m_validTicks;
    }
    [[nodiscard]] std::uint64_t readSlowly();

private:
    struct Anchor
    {
        std::uint64_t ticks = 0;
        std::uint64_t time = 0;
    };

    static constexpr unsigned rateBits = 32;

    [[gnu::always_inline]] static std::uint64_t ticks()
    {
#ifdef __x86_64__
        return __builtin_ia32_rdtsc();
#else
        return 0;
#endif
    }
    [[nodiscard]] static std::uint64_t orderedTicks();
    void renew();

    Anchor m_anchor;
    std::uint64_t m_rate = 0; // nanoseconds a tick, in fixed point
    std::uint64_t m_validTicks = 0;
    bool m_mayUseTicks = false;
};

} // namespace wideshot::probe
