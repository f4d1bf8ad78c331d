// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/probe/arena.h"
#include "collectors/probe/metric_reader.h"
#include "collectors/probe/thread_log.h"

namespace wideshot::probe {

// What a thread knows of an instrumented function.
struct FunctionTally
{
    enum class Treatment : std::uint8_t { Recorded, Throttled, Filtered };

    const void *function = nullptr; // null after a dlclose, until it is looked up again
    std::uint32_t name = 0;
    Treatment treatment = Treatment::Recorded;
    // Since it was last judged.
    std::uint64_t calls = 0;
    std::uint64_t time = 0;
    // Left out since the last Throttled record.
    std::uint64_t untoldCalls = 0;
    FunctionTally *nextUntold = nullptr;
    std::uint64_t hash = 0;
};

// What a hook of -finstrument-functions is told, and where it stands.
struct HookCall
{
    const void *function = nullptr;
    const void *callSite = nullptr; // the return address of the function, or of the one that it is inlined in
    const void *hookSite = nullptr; // the hook's return address
    std::uintptr_t stack = 0;       // the stack pointer before the hook was called
};

// A level or a total of wideshot.h.
struct ProgramCounter
{
    std::uint64_t hash = 0;
    wsrec::CounterType type = wsrec::CounterType::Level;
    std::string_view name;
    std::uint32_t id = 0;
    bool hadBadAmount = false;
    double total = 0;
};

enum class Ending : std::uint8_t {
    Exit,       // of the thread or the process, which ends its states
    Stop,       // of the recording, which leaves them open
    Interrupted // an exit from a signal handler, in the midst of an event
};

// The rest of a ThreadLog, which only the library sees.
class ThreadRecorder : public ThreadLog
{
public:
    // In thread_recorder.cpp. The first six need a ProcessLock.
    [[nodiscard]] static ThreadRecorder *create();
    void destroy();
    // False if the thread cannot have a file.
    [[nodiscard]] bool catchUp();
    void followProgramFile();
    void end(Ending ending);
    void closeMetrics() { m_metrics.close(); }
    [[nodiscard]] std::uintptr_t holder() const { return m_holder.load(std::memory_order_acquire); }
    void setHolder(std::uintptr_t holder) { m_holder.store(holder, std::memory_order_release); }
    void countMissedEvent() { m_missedEvents.fetch_add(1, std::memory_order_relaxed); }
    void recoverFromJump();

    // In function_hooks.cpp.
    inline void enterFunction(const HookCall &call);
    inline void leaveFunction(const HookCall &call);

    // In call_stack.cpp. Leaves the functions that lay deeper in the stack than this.
    void leaveFunctionsBelow(std::uintptr_t stack);

    // In header_calls.cpp.
    void sample(wsrec::CounterType type, std::string_view name, std::string_view unit, double value);

    ThreadRecorder *next = nullptr;
    ThreadRecorder *previous = nullptr;

private:
    friend class ThreadLog;

    [[nodiscard]] bool open();
    void lookAround(std::uint64_t time);
    void writeName(std::uint64_t time);
    void writeOmissions(std::uint64_t time);
    void writeThrottled(std::uint64_t time);
    void reopenMetrics(std::uint64_t time);
    void leaveDownTo(const Frame *top, std::uint64_t time);
    void leaveEnded(std::uint64_t time);

    [[nodiscard]] FunctionTally *addTally(const void *function);
    inline void countThrottled(FunctionTally &tally);
    void judge(FunctionTally &tally);
    void writeThrottledIfDue();

    // Leaves what a longjmp or an exception has ended, and gives the `stack` of the call's frame.
    [[nodiscard]] std::uintptr_t leaveSkipped(HookCall call);
    void leaveFunctionOutOfTurn(HookCall call);

    [[nodiscard]] ProgramCounter *addCounter(ProgramCounter counter, std::string_view unit);

    EntryTable<FunctionTally> m_tallies;
    std::uint64_t m_throttleCalls = 0;
    FunctionTally *m_firstUntold = nullptr;
    std::uint64_t m_throttledCalls = 0;
    std::uint64_t m_toldCalls = 0;
    std::uint64_t m_toldTime = 0;

    Arena m_arena;
    Frame *m_bottom = nullptr;
    pid_t m_tid = 0;
    std::uint32_t m_generation = 0;
    std::uint32_t m_unloadCount = 0;
    std::uint64_t m_nextLook = 0;
    std::uint64_t m_nextNameLook = 0;
    std::array<char, 16> m_name{};
    std::atomic<std::uint64_t> m_missedEvents = 0;
    std::uint64_t m_strayEnds = 0;
    EntryTable<ProgramCounter> m_counters;
    MetricReader m_metrics;
};

[[nodiscard]] inline ThreadRecorder &recorderOf(const HeldLog &log)
{
    return static_cast<ThreadRecorder &>(*log);
}

// Whether a signal handler runs on a stack of its own, whose addresses say nothing about the thread's.
[[nodiscard]] bool isOnSignalStack();

} // namespace wideshot::probe
