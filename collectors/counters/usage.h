#pragma once

#include "collectors/counters/counter_log.h"
#include "collectors/recording/target.h"

#include <array>

namespace wideshot {

// What the kernel accounts for a process, or for the host, whether or not perf_event_open is allowed.
struct Usage
{
    // The totals, and then the levels.
    enum Index : std::uint8_t {
        CpuTime,
        UserTime,
        SystemTime,
        Switches,
        Faults,
        MajorFaults,
        BytesRead,
        BytesWritten,
        StorageRead,
        StorageWritten,
        Memory,
        PeakMemory
    };
    static constexpr std::size_t totalCount = Memory;
    static constexpr std::size_t count = PeakMemory + 1;
    using Values = std::array<CounterValue, count>;

    [[nodiscard]] static std::span<const CounterInfo> counters();
    [[nodiscard]] static bool isKnownOf(Target::Kind target, std::size_t index);
};

} // namespace wideshot
