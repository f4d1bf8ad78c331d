#pragma once

#include "model/analysis/kernel.h"

// The kernel's work for each function of a trace, from merging its threads' states with their Kernel lanes.
namespace wideshot {

struct Name;

// A recording has no more: the time of the protocols is in the calls and interrupts that run them.
constexpr std::size_t recordedGroupCount = static_cast<std::size_t>(KernelGroup::Tcp);

// Nothing for a probe, and for a name that is not the kernel's.
[[nodiscard]] std::optional<KernelGroup> kernelGroupOf(const Name &name);
// The parts of the kernel's time are its groups, and after them the scheduler's time that the thread did not choose.
constexpr std::uint8_t preemptedPart = kernelGroupCount;
constexpr std::size_t kernelPartCount = preemptedPart + 1;
[[nodiscard]] std::optional<std::uint8_t> kernelPartOf(const Name &name);
// The exclusive time of each, with 0 for what is unknown.
[[nodiscard]] std::array<Time, kernelPartCount> timesOfParts(const KernelSplit &split);
// Those that a recording can have, and this one lacks.
[[nodiscard]] std::vector<KernelGroup> unrecordedGroups(const Trace &trace);

// Any of a thread's lanes stands for all of them. In O(log n) for each, as it leaves the functions aside.
[[nodiscard]] std::array<Time, kernelPartCount> timesOfParts(const Trace &trace, const Scope &scope);
// What those are parts of: the time of the threads that have a Kernel lane, each from its first event to its last.
[[nodiscard]] Time watchedTime(const Trace &trace, const Scope &scope);

// The lane of the thread whose states the kernel's time is divided among.
[[nodiscard]] LaneId laneOfFunctions(const Trace &trace, LaneId thread, UserFunctions functions);

// See kernelProfile().
[[nodiscard]] KernelProfile recordedKernelProfile(const Trace &trace, const Scope &scope, UserFunctions functions,
                                                  const std::stop_token &stop);

} // namespace wideshot
