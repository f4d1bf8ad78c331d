// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

// The probe's system calls are not the recorded program's, and --kernel leaves them out. It knows them by a mark in
// the upper half of a first argument that is an int: the call ignores that half, but a tracepoint reports it.
namespace wideshot::wsrec {

enum class OwnCall : std::uint32_t {
    Single = 0x57530001,
    First, // rt_sigprocmask. All of the thread's calls and page faults are the probe's, up to the next Last
    Last
};

[[nodiscard]] constexpr unsigned long marked(int argument, OwnCall mark)
{
    return static_cast<unsigned long>((static_cast<std::uint64_t>(mark) << 32) | static_cast<std::uint32_t>(argument));
}

[[nodiscard]] constexpr OwnCall markOf(std::uint64_t argument)
{
    return static_cast<OwnCall>(argument >> 32);
}

} // namespace wideshot::wsrec
