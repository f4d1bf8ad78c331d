// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

// The states of OpenMP's constructs, for whichever runtime tells of them. Each call concerns the calling thread.
namespace wideshot::openmp {

enum class Construct : std::uint8_t {
    // Named by their functions.
    Parallel,
    Task,
    // Shared work. Its end may never be told, and is then the next barrier, shared work or end of a region.
    Loop,
    Sections,
    Single,

    Barrier,
    ImplicitBarrier,
    TaskWait,
    TaskGroupWait,
    CriticalWait,
    Critical,
    OrderedWait,
    Ordered,
    LockWait
};

// The id of a name such as `!$omp parallel @solve:42`, from an address in that function. It may be null.
[[nodiscard]] std::uint32_t nameAt(Construct construct, const void *code);

// A parallel region or a task. The second gives the time of its end, which is no later than `latest`.
void enterNamed(std::uint32_t name);
std::uint64_t leaveNamed(std::uint64_t latest = UINT64_MAX);

// Shared work, if the thread is in any.
void leaveSharedWork();

// Any other. leave() does nothing unless the thread is in it.
void enter(Construct construct);
void leave(Construct construct, std::uint64_t latest = UINT64_MAX);

// For a state that is known to be one only at its end. The time is 0 if nothing is recorded.
[[nodiscard]] std::uint64_t now();
void leaveBegunAt(Construct construct, std::uint64_t begin);

} // namespace wideshot::openmp
