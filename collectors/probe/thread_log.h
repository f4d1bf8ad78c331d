// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/probe/clock.h"
#include "collectors/recording/record_writer.h"

// How the MPI and OpenMP layers record:
//
//     static std::uint32_t name = ...; // from defineName()
//     if (const HeldLog log; log)
//         log->enter(log->now(), name);
//     result = PMPI_Send(...);
//     if (const HeldLog log; log)
//         log->leave(log->now());
//
// Nothing here throws or changes errno. Code that includes it may need only libc: no operator new, no exceptions and
// no guarded statics.
#define WIDESHOT_EXPORT [[gnu::visibility("default")]]

namespace wideshot::probe {

// Whether this process runs under a collector that has not been stopped. It makes no file.
WIDESHOT_EXPORT bool isRecording() noexcept;

// These write to the process's Program file, from any thread, with or without a HeldLog.
// The same kind and text always give the same id, which holds in a forked child too.
WIDESHOT_EXPORT std::uint32_t defineName(wsrec::NameKind kind, std::string_view text, std::string_view file = {},
                                         std::uint32_t line = 0) noexcept;
// Gives a new id each time.
WIDESHOT_EXPORT std::uint32_t defineCommunicator(std::uint64_t members, std::string_view key,
                                                 std::string_view label) noexcept;
WIDESHOT_EXPORT void defineRank(std::uint64_t rank, std::uint64_t worldSize, std::string_view job) noexcept;
WIDESHOT_EXPORT void writeNotice(wsrec::NoticeKind kind, std::uint64_t count, std::string_view sentence) noexcept;

// The path of a file that lies beside libwideshot.so, for dlopen(). False if it is too long.
WIDESHOT_EXPORT bool findModule(const char *fileName, std::array<char, PATH_MAX> &path) noexcept;

struct FunctionTally;

// What a thread is in.
struct Frame
{
    enum class Kind : std::uint8_t { Bottom, Function, UnrecordedFunction, Region, Layer, Ended };

    // Of the call of the innermost instrumented function, by which skipped leaves are found.
    std::uintptr_t stack = 0;
    const void *callSite = nullptr;
    // Of a function only.
    const void *function = nullptr;
    std::uintptr_t place = 0; // the same for two calls only if the first is over
    FunctionTally *tally = nullptr;
    std::uint64_t begin = 0;

    std::uint32_t name = 0;
    Kind kind = Kind::Bottom;
};

// The events of one thread, through a HeldLog.
class ThreadLog
{
public:
    // Never goes back.
    [[gnu::always_inline]] std::uint64_t now() noexcept
    {
        std::uint64_t time = 0;
        if (!m_clock.readQuickly(time)) [[unlikely]]
            time = tick();
        return time > m_writer.time() ? time : m_writer.time();
    }

    [[gnu::always_inline]] void enter(std::uint64_t time, std::uint32_t name,
                                      Frame::Kind kind = Frame::Kind::Layer) noexcept
    {
        if (m_top == m_lastFrame && !growStack()) [[unlikely]]
            return;
        Frame *frame = m_top + 1;
        frame->stack = m_top->stack;
        frame->callSite = m_top->callSite;
        frame->function = nullptr;
        frame->name = name;
        frame->kind = kind;
        push(time);
    }

    // Of the innermost state of that kind, if there is one.
    [[gnu::always_inline]] void leave(std::uint64_t time, Frame::Kind kind = Frame::Kind::Layer) noexcept
    {
        if (m_top->kind == kind && m_top[-1].kind != Frame::Kind::Ended) [[likely]]
            pop(time);
        else
            leaveOutOfTurn(time, kind);
    }

    // Null if the thread is in no state of that kind.
    [[nodiscard]] const Frame *innermost(Frame::Kind kind) const noexcept
    {
        const Frame *frame = m_top;
        while (frame->kind != kind && frame->kind != Frame::Kind::Bottom)
            --frame;
        return frame->kind == kind ? frame : nullptr;
    }

    // Of the latest record.
    [[nodiscard]] std::uint64_t latestTime() const noexcept { return m_writer.time(); }

    // For a thread that learns late of the end of all its states. If the process exits first, they end at the time
    // that another thread has put there. Null takes it back.
    void shareEnd(const std::atomic<std::uint64_t> *time) noexcept { m_sharedEnd = time; }

    // As RecordWriter::write(). The time is that of the latest record, or later.
    template <wsrec::Record Type, typename... Fields>
    [[gnu::always_inline]] void write(std::uint64_t time, const Fields &...fields) noexcept
    {
        m_writer.write<Type>(time, fields...);
    }

protected:
    friend class HeldLog;

    // Enters the frame above the top.
    [[gnu::always_inline]] void push(std::uint64_t time) noexcept
    {
        Frame *top = m_top + 1;
        if (beginStep(time, top)) [[likely]]
            m_writer.enter(time, top->name);
        endStep(top);
    }

    [[gnu::always_inline]] void pop(std::uint64_t time) noexcept
    {
        Frame *top = m_top - 1;
        if (beginStep(time, top)) [[likely]]
            m_writer.leave(time);
        endStep(top);
    }

    // A signal handler may jump out of a step. What these two note then tells whether its record was written.
    [[gnu::always_inline]] bool beginStep(std::uint64_t time, Frame *top) noexcept
    {
        if (m_hasExtras) [[unlikely]]
            writeExtras(time);
        if (!m_writer.reserve(time, 2 * wsrec::maxNumberSize)) [[unlikely]]
            return false;
        m_stepCursor = m_writer.cursor();
        m_stepTop = top;
        return true;
    }

    [[gnu::always_inline]] void endStep(Frame *top) noexcept
    {
        m_top = top;
        std::atomic_signal_fence(std::memory_order_seq_cst);
        m_stepTop = nullptr;
    }

    WIDESHOT_EXPORT std::uint64_t tick() noexcept;
    WIDESHOT_EXPORT bool growStack() noexcept;
    WIDESHOT_EXPORT void leaveOutOfTurn(std::uint64_t time, Frame::Kind kind) noexcept;
    WIDESHOT_EXPORT void writeExtras(std::uint64_t time) noexcept;

    // An address on the stack of whoever holds it, or 0.
    std::atomic<std::uintptr_t> m_holder = 0;
    // The process's epoch changes when its threads must look up from their work: after fork, dlclose and exit.
    const std::atomic<std::uint32_t> *m_processEpoch = nullptr;
    std::uint32_t m_epoch = 0;
    bool m_hasExtras = false; // counters to read, or throttled calls to tell of
    Frame *m_top = nullptr;
    Frame *m_lastFrame = nullptr;
    const std::uint8_t *volatile m_stepCursor = nullptr;
    Frame *volatile m_stepTop = nullptr;
    Clock m_clock;
    wsrec::RecordWriter m_writer;
    const std::atomic<std::uint64_t> *m_sharedEnd = nullptr;
};

WIDESHOT_EXPORT extern __thread ThreadLog *currentLog [[gnu::tls_model("initial-exec")]];

// This thread's log, for one event. It is false where nothing is recorded, and in a signal handler that interrupted
// another. Never keep it across a call that may block or come back into the program.
class HeldLog
{
public:
    [[gnu::always_inline]] HeldLog() noexcept : m_log(currentLog)
    {
        const auto here = reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa());
        if (m_log == nullptr || m_log->m_holder.load(std::memory_order_relaxed) != 0) [[unlikely]] {
            m_log = holdSlowly(here);
            return;
        }
        m_log->m_holder.store(here, std::memory_order_relaxed);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (m_log->m_processEpoch->load(std::memory_order_relaxed) != m_log->m_epoch) [[unlikely]]
            m_log = catchUp();
    }
    [[gnu::always_inline]] ~HeldLog()
    {
        if (m_log != nullptr)
            m_log->m_holder.store(0, std::memory_order_release);
    }
    HeldLog(const HeldLog &) = delete;
    HeldLog &operator=(const HeldLog &) = delete;

    explicit operator bool() const { return m_log != nullptr; }
    ThreadLog *operator->() const { return m_log; }
    ThreadLog &operator*() const { return *m_log; }

private:
    WIDESHOT_EXPORT static ThreadLog *holdSlowly(std::uintptr_t here) noexcept;
    WIDESHOT_EXPORT static ThreadLog *catchUp() noexcept;

    ThreadLog *m_log;
};

} // namespace wideshot::probe
