// SPDX-License-Identifier: MIT
#include "collectors/probe/call_stack.h"
#include "collectors/probe/function_names.h"
#include "collectors/probe/process.h"

namespace wideshot::probe {

[[gnu::always_inline]] inline void ThreadRecorder::enterFunction(const HookCall &call)
{
    FunctionTally *tally =
        m_tallies.find(hashOf(call.function), [&](const FunctionTally &one) { return one.function == call.function; });
    if (tally == nullptr) [[unlikely]] {
        tally = addTally(call.function);
        if (tally == nullptr)
            return;
    }
    const std::uintptr_t stack = isPlainlyCalledFrom(*m_top, call) ? call.stack : leaveSkipped(call);
    if (m_top == m_lastFrame && !growStack()) [[unlikely]]
        return;

    Frame &frame = m_top[1];
    frame.stack = stack;
    frame.callSite = call.callSite;
    frame.function = call.function;
    frame.place = placeOf(call);
    if (tally->treatment == FunctionTally::Treatment::Recorded) {
        frame.tally = tally;
        frame.name = tally->name;
        frame.kind = Frame::Kind::Function;
        frame.begin = now();
        push(frame.begin);
        return;
    }
    frame.kind = Frame::Kind::UnrecordedFunction;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    m_top = &frame;
    if (tally->treatment == FunctionTally::Treatment::Throttled)
        countThrottled(*tally);
}

[[gnu::always_inline]] inline void ThreadRecorder::leaveFunction(const HookCall &call)
{
    const Frame *frame = m_top;
    if (!isLeaveOf(frame, call) || frame[-1].kind == Frame::Kind::Ended) [[unlikely]] {
        leaveFunctionOutOfTurn(call);
        return;
    }
    if (frame->kind == Frame::Kind::UnrecordedFunction) {
        --m_top;
        return;
    }
    const std::uint64_t time = now();
    pop(time);
    FunctionTally &tally = *frame->tally;
    tally.time += time - frame->begin;
    if (++tally.calls >= m_throttleCalls) [[unlikely]]
        judge(tally);
}

[[gnu::noinline]] void ThreadRecorder::judge(FunctionTally &tally)
{
    if (tally.treatment == FunctionTally::Treatment::Recorded &&
        tally.time < tally.calls * process.settings->throttleNanoseconds)
        tally.treatment = FunctionTally::Treatment::Throttled;
    tally.calls = tally.time = 0;
}

[[gnu::always_inline]] inline void ThreadRecorder::countThrottled(FunctionTally &tally)
{
    constexpr std::uint64_t callsBetweenLooks = 256;

    if (tally.untoldCalls++ == 0) {
        tally.nextUntold = m_firstUntold;
        m_firstUntold = &tally;
        m_hasExtras = true;
    }
    if (++m_throttledCalls % callsBetweenLooks == 0) [[unlikely]]
        writeThrottledIfDue();
}

// The next event tells of these calls too. This bounds what a thread that is killed before then leaves untold.
[[gnu::noinline]] void ThreadRecorder::writeThrottledIfDue()
{
    constexpr std::uint64_t untoldShare = 128;

    const std::uint64_t time = now();
    if (time - m_toldTime >= Clock::renewalInterval || m_throttledCalls - m_toldCalls >= m_toldCalls / untoldShare)
        writeThrottled(time);
}

[[gnu::noinline]] FunctionTally *ThreadRecorder::addTally(const void *function)
{
    const wsrec::UnseenCalls unseen;
    const std::uint64_t hash = hashOf(function);
    const FunctionName name = nameOfFunction(function);
    FunctionTally *tally = m_tallies.find(hash, [&](const FunctionTally &one) {
        return one.hash == hash &&
               (name.isRecorded ? one.name == name.id : one.treatment == FunctionTally::Treatment::Filtered);
    });
    if (tally == nullptr) {
        const auto treatment =
            name.isRecorded ? FunctionTally::Treatment::Recorded : FunctionTally::Treatment::Filtered;
        tally = m_tallies.add({.name = name.id, .treatment = treatment, .hash = hash}, m_arena);
    }
    if (tally != nullptr)
        tally->function = function;
    else if (m_writer.isOpen())
        m_writer.halt(wsrec::Halt::WriteFailed, ENOMEM);
    return tally;
}

} // namespace wideshot::probe

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

WIDESHOT_EXPORT void __cyg_profile_func_enter(void *function, void *callSite)
{
    const auto stack = reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa());
    if (const wideshot::probe::HeldLog log; log)
        recorderOf(log).enterFunction({function, callSite, __builtin_return_address(0), stack});
}

WIDESHOT_EXPORT void __cyg_profile_func_exit(void *function, void *callSite)
{
    const auto stack = reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa());
    if (const wideshot::probe::HeldLog log; log)
        recorderOf(log).leaveFunction({function, callSite, __builtin_return_address(0), stack});
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
