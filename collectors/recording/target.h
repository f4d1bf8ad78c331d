// SPDX-License-Identifier: MIT
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <ctime>
#include <stdexcept>

namespace wideshot {

// What a collector records.
struct Target
{
    enum class Kind : std::uint8_t {
        Command, // its child, which is held before its exec until all is set up, and all that it starts
        Process, // one that runs already, with its threads and all that it starts
        Host
    };

    Kind kind = Kind::Command;
    pid_t pid = 0;
};

// What was asked for cannot be recorded. One line that names the cause and the remedy.
struct RecordError : std::runtime_error
{
    using std::runtime_error::runtime_error;
};

// The clock of all records.
[[nodiscard]] inline std::uint64_t clockTime(clockid_t clock = CLOCK_MONOTONIC)
{
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<std::uint64_t>(now.tv_nsec);
}

} // namespace wideshot
