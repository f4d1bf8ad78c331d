#pragma once

#include "model/analysis/kernel.h"
#include "model/table.h"

#include <memory>
#include <stop_token>

namespace wideshot {

enum class KernelBy : std::uint8_t {
    Group,    // a row per user function and kernel group
    Lane,     // the same for each lane
    Function, // a row per user function: its time in user mode and in the kernel
    Symbol,   // a row per user function and kernel routine; without a name where it is known only for whole lanes
    Process,  // a row per kernel routine, lane and process of its host
    Thread    // a row per thread and kernel group, over all its functions
};

// Whether the run says anything about the kernel. O(lanes and their asides).
[[nodiscard]] bool hasKernelData(const Trace &trace);
[[nodiscard]] bool hasKernelDataBy(const Trace &trace, KernelBy by);

// What the kernel's figures of these lanes lack or assume.
[[nodiscard]] std::vector<std::string> kernelNotes(const Trace &trace, std::span<const LaneId> lanes,
                                                   UserFunctions functions);

// Keys: name, group or symbol, calls, inclusive_s, exclusive_s, and those three with _with_children; by lane also lane
// and rank. The most time comes first. Without kernel data it has no rows, and a note that says why. Throws Cancelled.
[[nodiscard]] std::shared_ptr<const Table> kernelTable(std::shared_ptr<const Trace> trace, const Scope &scope,
                                                       KernelBy by, const NameSet *names = nullptr,
                                                       const std::stop_token &stop = {},
                                                       UserFunctions functions = UserFunctions::Own);

} // namespace wideshot
