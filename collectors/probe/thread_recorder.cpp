// SPDX-License-Identifier: MIT
#include "collectors/probe/thread_recorder.h"

#include "collectors/probe/process.h"
#include "collectors/probe/program_file.h"
#include "collectors/probe/thread_list.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace wideshot::probe {

namespace {

pid_t currentTid()
{
    return static_cast<pid_t>(syscall(SYS_gettid));
}

// Empty if it is unknown.
std::array<char, 16> nameOfThread(pid_t tid)
{
    const wsrec::UnseenCalls unseen;
    std::array<char, 16> name{};
    if (tid == currentTid()) {
        prctl(PR_GET_NAME, name.data());
        return name;
    }
    std::array<char, 48> path{};
    std::snprintf(path.data(), path.size(), "/proc/self/task/%d/comm", tid);
    if (const int descriptor = open(path.data(), O_RDONLY | O_CLOEXEC); descriptor >= 0) {
        if (const ssize_t size = read(descriptor, name.data(), name.size()); size > 0)
            name[size - 1] = '\0';
        close(descriptor);
    }
    return name;
}

bool threadsMayUseTicks()
{
    static constinit int answer = -1;
    if (answer < 0)
        answer = Clock::kernelUsesTicks();
    return answer == 1;
}

} // namespace

ThreadRecorder *ThreadRecorder::create()
{
    constexpr std::size_t firstDepth = 64;

    Arena arena;
    void *memory = arena.allocate(sizeof(ThreadRecorder) + firstDepth * sizeof(Frame));
    if (memory == nullptr)
        return nullptr;
    auto *recorder = new (memory) ThreadRecorder;
    recorder->m_arena = arena;
    recorder->m_top = recorder->m_bottom = new (recorder + 1) Frame{.stack = UINTPTR_MAX};
    recorder->m_lastFrame = recorder->m_bottom + firstDepth - 1;
    recorder->m_processEpoch = &process.life->epoch;
    recorder->m_clock.start(threadsMayUseTicks());
    const std::uint32_t throttleCalls = process.settings->throttleCalls;
    recorder->m_throttleCalls = throttleCalls > 0 ? throttleCalls : UINT64_MAX;
    return recorder;
}

void ThreadRecorder::destroy()
{
    m_arena.release();
}

bool ThreadRecorder::catchUp()
{
    if (m_generation != process.generation && !open())
        return false;
    if (std::exchange(m_unloadCount, process.unloadCount) != process.unloadCount)
        m_tallies.forEach([](FunctionTally &tally) { tally.function = nullptr; });
    followProgramFile();
    m_epoch = process.life->epoch;
    return true;
}

// At the thread's first event, and again at its first in a forked child, which goes on in the states that it is in.
bool ThreadRecorder::open()
{
    m_writer.forget();
    m_counters.clear();
    m_name = {};
    m_missedEvents = m_strayEnds = 0;
    for (; m_firstUntold != nullptr; m_firstUntold = m_firstUntold->nextUntold)
        m_firstUntold->untoldCalls = 0;
    m_toldCalls = m_throttledCalls = 0;
    m_tid = currentTid();
    if (const int error = createThreadFile(m_writer, m_tid); error != 0) {
        process.settings->fileError = error;
        ++process.settings->threadsWithoutFile;
        return false;
    }
    m_generation = process.generation;
    addThread(this);
    m_metrics.open(m_tid);
    m_hasExtras = m_metrics.isOpen();
    followProgramFile();

    const bool wasForked = m_top != m_bottom && process.life->begin != 0;
    const std::uint64_t time = wasForked ? process.life->begin : Clock::kernelTime();
    writeName(time);
    for (const Frame *top = std::exchange(m_top, m_bottom); m_top != top;) {
        if (m_top[1].kind == Frame::Kind::UnrecordedFunction)
            ++m_top;
        else
            push(time);
    }
    return true;
}

void ThreadRecorder::followProgramFile()
{
    if (m_generation == process.generation)
        passOnHalt(m_writer);
}

void ThreadRecorder::end(Ending ending)
{
    if (m_generation != process.generation || !m_writer.isOpen())
        return;
    if (ending == Ending::Interrupted)
        recoverFromJump();
    if (process.settings->allowance.isStopped) {
        writeThrottled(m_writer.time());
        m_writer.halt(wsrec::Halt::Stopped);
    } else {
        if (!m_metrics.hasItsDescriptors())
            m_metrics.close();
        const std::uint64_t time = std::max(Clock::kernelTime(), m_writer.time());
        if (m_sharedEnd != nullptr && *m_sharedEnd < time)
            leaveDownTo(m_bottom, std::max(m_sharedEnd->load(), m_writer.time()));
        writeName(time);
        writeOmissions(time);
        writeThrottled(time);
        leaveDownTo(m_bottom, time);
    }
    m_metrics.close();
    m_hasExtras = false;
    m_writer.close();
}

void ThreadRecorder::recoverFromJump()
{
    if (m_stepTop != nullptr && m_stepCursor != m_writer.cursor())
        m_top = m_stepTop;
    m_stepTop = nullptr;
    // A forked child does not have its parent's file.
    if (m_generation == process.generation)
        m_writer.resync();
}

std::uint64_t ThreadLog::tick() noexcept
{
    const std::uint64_t time = std::max(m_clock.readSlowly(), m_writer.time());
    if (auto *recorder = static_cast<ThreadRecorder *>(this); time >= recorder->m_nextLook)
        recorder->lookAround(time);
    return time;
}

// What is seen to about once in a millisecond of activity.
void ThreadRecorder::lookAround(std::uint64_t time)
{
    constexpr std::uint64_t nameInterval = 20'000'000;

    m_nextLook = time + Clock::renewalInterval / 2;
    if (process.settings->allowance.isStopped) {
        endAllThreads(Ending::Stop);
        return;
    }
    const int error = errno;
    if (time >= m_nextNameLook) {
        m_nextNameLook = time + nameInterval;
        writeName(time);
        writeOmissions(time);
    }
    if (!m_metrics.hasItsDescriptors())
        reopenMetrics(time);
    errno = error;
}

void ThreadRecorder::writeName(std::uint64_t time)
{
    const std::array<char, 16> name = nameOfThread(m_tid);
    if (name[0] != '\0' && std::exchange(m_name, name) != name)
        m_writer.write<wsrec::Record::Task>(time, process.life->pid, m_tid, name.data());
}

void ThreadRecorder::writeOmissions(std::uint64_t time)
{
    if (const std::uint64_t count = m_missedEvents.exchange(0); count > 0) {
        m_writer.write<wsrec::Record::Notice>(time, wsrec::NoticeKind::LostRecords, count,
                                              "Events of signal handlers that interrupted the recording of another "
                                              "event were left out.");
    }
    if (const std::uint64_t count = std::exchange(m_strayEnds, 0); count > 0) {
        m_writer.write<wsrec::Record::Notice>(time, wsrec::NoticeKind::Incomplete, count,
                                              "WIDESHOT_END found no region on its thread, and was ignored.");
    }
}

void ThreadRecorder::writeThrottled(std::uint64_t time)
{
    while (FunctionTally *tally = m_firstUntold) {
        m_firstUntold = tally->nextUntold;
        m_writer.write<wsrec::Record::Throttled>(time, tally->name, std::exchange(tally->untoldCalls, 0));
    }
    m_toldCalls = m_throttledCalls;
    m_toldTime = time;
    m_hasExtras = m_metrics.isOpen();
}

void ThreadRecorder::reopenMetrics(std::uint64_t time)
{
    const ProcessLock lock;
    m_metrics.reopen(m_writer, time);
}

void ThreadLog::writeExtras(std::uint64_t time) noexcept
{
    auto &recorder = static_cast<ThreadRecorder &>(*this);
    recorder.writeThrottled(time);
    if (recorder.m_metrics.isOpen() && !recorder.m_metrics.writeReading(m_writer, time)) {
        recorder.reopenMetrics(time);
        recorder.m_metrics.writeReading(m_writer, time);
    }
}

bool ThreadLog::growStack() noexcept
{
    const wsrec::UnseenCalls unseen;
    auto &recorder = static_cast<ThreadRecorder &>(*this);
    const std::size_t depth = m_top - recorder.m_bottom + 1;
    auto *frames = static_cast<Frame *>(recorder.m_arena.allocate(2 * depth * sizeof(Frame)));
    if (frames == nullptr) {
        if (m_writer.isOpen())
            m_writer.halt(wsrec::Halt::WriteFailed, ENOMEM);
        return false;
    }
    m_top = std::copy_n(recorder.m_bottom, depth, frames) - 1;
    m_lastFrame = m_top + depth;
    recorder.m_bottom = frames;
    return true;
}

// States nest, so this one lasts until those that began inside it have ended.
void ThreadLog::leaveOutOfTurn(std::uint64_t time, Frame::Kind kind) noexcept
{
    Frame *frame = m_top;
    while (frame->kind != kind && frame->kind != Frame::Kind::Bottom)
        --frame;
    auto &recorder = static_cast<ThreadRecorder &>(*this);
    if (frame->kind == kind)
        frame->kind = Frame::Kind::Ended;
    else if (kind == Frame::Kind::Region)
        ++recorder.m_strayEnds;
    recorder.leaveEnded(time);
}

void ThreadRecorder::leaveDownTo(const Frame *top, std::uint64_t time)
{
    while (m_top > top) {
        if (m_top->kind == Frame::Kind::UnrecordedFunction)
            --m_top;
        else
            pop(time);
    }
}

void ThreadRecorder::leaveEnded(std::uint64_t time)
{
    while (m_top->kind == Frame::Kind::Ended)
        pop(time);
}

bool isOnSignalStack()
{
    const wsrec::UnseenCalls unseen;
    stack_t stack{};
    return sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_ONSTACK) != 0;
}

} // namespace wideshot::probe
