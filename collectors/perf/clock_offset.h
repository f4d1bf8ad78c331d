#pragma once

#include <cstdint>
#include <cstdio>
#include <ratio>

namespace wideshot::perf {

// How far this time namespace's monotonic clock is ahead of the kernel's, by which perf's records are stamped.
[[nodiscard]] inline std::int64_t clockOffset()
{
    static const std::int64_t offset = [] {
        long seconds = 0;
        long nanoseconds = 0;
        if (std::FILE *file = std::fopen("/proc/self/timens_offsets", "re")) {
            if (std::fscanf(file, "%*s %ld %ld", &seconds, &nanoseconds) != 2)
                seconds = 0;
            std::fclose(file);
        }
        return seconds * std::nano::den + nanoseconds;
    }();
    return offset;
}

} // namespace wideshot::perf
