// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/probe/thread_recorder.h"

// A longjmp skips leaves, and so does an exception in C or in clang's code. The machine's stack shows which.
namespace wideshot::probe {

// Only this far above the stack pointer is memory sure to be of the same stack.
constexpr std::uintptr_t readableStack = 4096;

#ifdef __x86_64__
constexpr bool callsPushReturnAddress = true;
#else
constexpr bool callsPushReturnAddress = false;
#endif

// The return address of a call that was made at this stack pointer.
[[nodiscard]] inline const void *returnAddressBelow(std::uintptr_t stack)
{
    return reinterpret_cast<const void *const *>(stack)[-1];
}

[[nodiscard]] inline std::uintptr_t placeOf(const HookCall &call)
{
    return reinterpret_cast<std::uintptr_t>(call.hookSite) ^ (call.stack << 24);
}

// True for most calls from the frame's function, and where there is no telling.
[[nodiscard]] inline bool isPlainlyCalledFrom(const Frame &frame, const HookCall &call)
{
    return call.stack < frame.stack && (!callsPushReturnAddress || frame.stack - call.stack > readableStack ||
                                        returnAddressBelow(frame.stack) == call.callSite);
}

// A function may jump to its last hook, having given up its part of the stack.
[[nodiscard]] inline bool isLeaveOf(const Frame *frame, const HookCall &call)
{
    return frame->function == call.function && call.stack <= frame[call.hookSite == call.callSite ? -1 : 0].stack;
}

} // namespace wideshot::probe
