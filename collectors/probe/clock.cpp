// SPDX-License-Identifier: MIT
#include "collectors/probe/clock.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <ctime>
#include <string_view>

namespace wideshot::probe {

void Clock::start(bool mayUseTicks)
{
    *this = {};
    m_mayUseTicks = mayUseTicks;
}

bool Clock::kernelUsesTicks()
{
    const int descriptor =
        open("/sys/devices/system/clocksource/clocksource0/current_clocksource", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    std::array<char, 8> source{};
    const bool isTsc =
        read(descriptor, source.data(), source.size() - 1) > 0 && std::string_view(source.data()) == "tsc\n";
    close(descriptor);
    return isTsc && ticks() != 0;
}

std::uint64_t Clock::kernelTime()
{
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<std::uint64_t>(now.tv_nsec);
}

std::uint64_t Clock::orderedTicks()
{
#ifdef __x86_64__
    __builtin_ia32_lfence();
#endif
    return ticks();
}

std::uint64_t Clock::readSlowly()
{
    m_validTicks = 0;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    const std::uint64_t time = kernelTime();
    if (!m_mayUseTicks || time - m_anchor.time < renewalInterval * 9 / 10)
        return time;
    renew();
    return m_anchor.time;
}

// The kernel steers its clock, and a suspended machine stops it. So the rate is measured anew between each two anchors,
// and is used only if the one before foretold it.
void Clock::renew()
{
    constexpr int readings = 3;
    constexpr std::uint64_t widestReading = 400; // ticks
    constexpr std::uint64_t toleratedError = 25; // nanoseconds in one interval

    Anchor anchor;
    std::uint64_t narrowest = UINT64_MAX;
    for (int reading = 0; reading < readings; ++reading) {
        const std::uint64_t before = orderedTicks();
        const std::uint64_t time = kernelTime();
        if (const std::uint64_t width = orderedTicks() - before; width < narrowest) {
            narrowest = width;
            anchor = {before + width / 2, time};
        }
    }
    // Floating point would raise the program's flags, or its traps.
    const auto rate = static_cast<std::uint64_t>((static_cast<__uint128_t>(anchor.time - m_anchor.time) << rateBits) /
                                                 std::max<std::uint64_t>(anchor.ticks - m_anchor.ticks, 1));
    const std::uint64_t change = std::max(rate, m_rate) - std::min(rate, m_rate);
    m_anchor = anchor;
    m_rate = rate;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (narrowest <= widestReading && change < rate / (renewalInterval / toleratedError))
        m_validTicks = (renewalInterval << rateBits) / rate;
}

} // namespace wideshot::probe
