#pragma once

#include "model/analysis/kernel.h"
#include "model/states.h"

namespace wideshot {

// What a row of the kernel's tables or bars is about.
struct KernelSubject
{
    std::optional<NameId> function;
    bool isOutside = false; // of all functions; with neither, any will do
    std::string group;      // any, if these two are empty
    std::string routine;
};

// The longest such state of the scope's Kernel lanes that begins in the range: in the function itself, or else in one
// that it calls. Reads the range's events; throws Cancelled.
[[nodiscard]] std::optional<State> longestKernelState(const Trace &trace, const Scope &scope, UserFunctions functions,
                                                      const KernelSubject &subject, const std::stop_token &stop = {});

} // namespace wideshot
