// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/probe/symbols_module/symbols_module.h"

#include <cstdint>

namespace wideshot::probe {

struct FunctionName
{
    std::uint32_t id = UINT32_MAX;
    bool isRecorded = false; // the filter lets it through
};

// Defines the name of an instrumented function, if that is new. Within UnseenCalls, and without a ProcessLock.
[[nodiscard]] FunctionName nameOfFunction(const void *function);

// Fit for this thread's use. Likewise within UnseenCalls, and without a ProcessLock.
[[nodiscard]] const SymbolsModule &preparedSymbolsModule();
// Of the function that holds an address; with no name if that fails. With a ProcessLock, for as long as it is used.
[[nodiscard]] FunctionDescription describeCode(const SymbolsModule &module, const void *address);

} // namespace wideshot::probe
