// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

namespace wideshot::probe {

struct FunctionName
{
    std::uint32_t id = UINT32_MAX;
    bool isRecorded = false; // the filter lets it through
};

// Defines the name of an instrumented function, if that is new. Within UnseenCalls, and without a ProcessLock.
[[nodiscard]] FunctionName nameOfFunction(const void *function);

} // namespace wideshot::probe
