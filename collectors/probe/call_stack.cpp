// SPDX-License-Identifier: MIT
#include "collectors/probe/call_stack.h"

#include <algorithm>

namespace wideshot::probe {

namespace {

// Also through code that is not instrumented.
bool isCalledFrom(const Frame &frame, const HookCall &call)
{
    if (isPlainlyCalledFrom(frame, call))
        return true;
    for (std::uintptr_t stack = call.stack + sizeof(void *); stack <= frame.stack; stack += sizeof(void *)) {
        if (returnAddressBelow(stack) == call.callSite)
            return true;
    }
    return false;
}

// Of the frames that share the call's site: the one that was this very call the last time, or null if it is inlined.
const Frame *earlierRunOf(const Frame *frame, const HookCall &call)
{
    const std::uintptr_t highest = std::max(frame->stack, call.stack);
    for (; frame->callSite == call.callSite && frame->stack <= highest; --frame) {
        if (frame->function != nullptr && frame->place == placeOf(call))
            return frame;
    }
    return nullptr;
}

// A function that the compiler has split may go on with less of the stack than it began with.
bool stillRunsCallee(const Frame *frame, const HookCall &call)
{
    return callsPushReturnAddress && frame->stack - call.stack <= readableStack &&
           returnAddressBelow(frame->stack) == frame[1].callSite && frame[1].callSite != call.callSite;
}

} // namespace

std::uintptr_t ThreadRecorder::leaveSkipped(HookCall call)
{
    std::uintptr_t stack = call.stack;
    const Frame *caller = m_top;
    for (; !isCalledFrom(*caller, call); --caller) {
        if (caller->callSite != call.callSite)
            continue;
        if (const Frame *earlier = earlierRunOf(caller, call))
            caller = earlier - 1;
        // Inlined code may have arguments on the stack for a while.
        if (caller->callSite == call.callSite && !isCalledFrom(*caller, call))
            stack = std::max(stack, caller->stack);
        break;
    }
    if (caller == m_top)
        return stack;
    if (stillRunsCallee(caller, call) || isOnSignalStack())
        return call.stack;
    const std::uint64_t time = now();
    leaveDownTo(caller, time);
    leaveEnded(time);
    return stack;
}

void ThreadRecorder::leaveFunctionsBelow(std::uintptr_t stack)
{
    const Frame *top = m_top;
    while (top->stack < stack)
        --top;
    if (top == m_top || isOnSignalStack())
        return;
    const std::uint64_t time = now();
    leaveDownTo(top, time);
    leaveEnded(time);
}

// Regions that the function began and did not end go on after it.
void ThreadRecorder::leaveFunctionOutOfTurn(HookCall call)
{
    Frame *own = nullptr;
    for (Frame *frame = m_top; frame != m_bottom && (own == nullptr || !isLeaveOf(own, call)); --frame) {
        if (frame->function == call.function && (own == nullptr || isLeaveOf(frame, call)))
            own = frame;
    }
    if (own == nullptr)
        return;
    const Frame *last = own;
    while (last != m_top && last[1].function == nullptr)
        ++last;
    const std::uint64_t time = now();
    leaveDownTo(last, time);
    if (own->kind == Frame::Kind::UnrecordedFunction) {
        for (; own != last; ++own)
            *own = {.stack = own[-1].stack, .callSite = own[-1].callSite, .name = own[1].name, .kind = own[1].kind};
        --m_top;
        leaveEnded(time);
        return;
    }
    leaveDownTo(own - 1, time);
    leaveEnded(time);
    for (const Frame *frame = own + 1; frame <= last; ++frame) {
        if (frame->kind != Frame::Kind::Ended)
            enter(time, frame->name, frame->kind);
    }
}

} // namespace wideshot::probe
