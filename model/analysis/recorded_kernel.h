#pragma once

#include "model/analysis/kernel.h"

// The kernel's work for each function of a trace, from merging its threads' states with their Kernel lanes.
namespace wideshot {

struct Name;

// A recording has no more: the time of the protocols is in the calls and interrupts that run them.
constexpr std::size_t recordedGroupCount = static_cast<std::size_t>(KernelGroup::Tcp);

// Nothing for a probe, and for a name that is not the kernel's.
[[nodiscard]] std::optional<KernelGroup> kernelGroupOf(const Name &name);
// Whether it is the scheduler's, for a thread that could have run on.
[[nodiscard]] bool isPreemption(const Name &name);
// Those that a recording can have, and this one lacks.
[[nodiscard]] std::vector<KernelGroup> unrecordedGroups(const Trace &trace);

// See kernelProfile().
[[nodiscard]] KernelProfile recordedKernelProfile(const Trace &trace, const Scope &scope, UserFunctions functions,
                                                  const std::stop_token &stop);

} // namespace wideshot
