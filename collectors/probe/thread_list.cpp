// SPDX-License-Identifier: MIT
#include "collectors/probe/thread_list.h"

#include "collectors/probe/process.h"
#include "collectors/probe/program_file.h"

#include <ctime>

namespace wideshot::probe {

__thread ThreadLog *currentLog [[gnu::tls_model("initial-exec")]] = nullptr;

namespace {

struct ThreadLife
{
    bool isOver = false; // it has no further events
    int endingRounds = 0;
};

constinit thread_local ThreadLife threadLife [[gnu::tls_model("initial-exec")]];
pthread_key_t threadEndKey = 0;
ThreadRecorder *firstThread = nullptr;

ThreadRecorder *currentRecorder()
{
    return static_cast<ThreadRecorder *>(currentLog);
}

void removeThread(ThreadRecorder *recorder)
{
    if (recorder->previous == nullptr && firstThread != recorder)
        return;
    (recorder->previous != nullptr ? recorder->previous->next : firstThread) = recorder->next;
    if (recorder->next != nullptr)
        recorder->next->previous = recorder->previous;
}

void endThread(void *value)
{
    // The destructors of the program's own keys may have events, so this waits. The last round is too late:
    // ThreadSanitizer has forgotten the thread by then.
    if (++threadLife.endingRounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1 && pthread_setspecific(threadEndKey, value) == 0)
        return;
    const ProcessLock lock;
    threadLife.isOver = true;
    currentLog = nullptr;
    auto *recorder = static_cast<ThreadRecorder *>(value);
    recorder->end(recorder->holder() != 0 ? Ending::Interrupted : Ending::Exit);
    removeThread(recorder);
    recorder->destroy();
}

// Gives the log that the caller holds, or lets go of it for good.
ThreadLog *catchUpOrRetire()
{
    ThreadRecorder *recorder = currentRecorder();
    if (isRecording() && recorder->catchUp())
        return recorder;
    threadLife.isOver = true;
    currentLog = nullptr;
    recorder->setHolder(0);
    return nullptr;
}

ThreadLog *beginThread(std::uintptr_t holder)
{
    if (!isRecording()) {
        threadLife.isOver = process.hasLookedForCollector && process.settings == nullptr;
        return nullptr;
    }
    if (process.isVforkChild())
        return nullptr;
    const ProcessLock lock;
    // A signal handler may have come first.
    if (currentLog == nullptr) {
        currentLog = ThreadRecorder::create();
        if (currentLog == nullptr) {
            threadLife.isOver = true;
            process.settings->fileError = ENOMEM;
            ++process.settings->threadsWithoutFile;
            return nullptr;
        }
        pthread_setspecific(threadEndKey, currentRecorder());
    }
    currentRecorder()->setHolder(holder);
    return catchUpOrRetire();
}

// False if some are in the midst of an event.
bool endIdleThreads(Ending ending)
{
    const ProcessLock lock;
    bool areAllIdle = true;
    for (ThreadRecorder *recorder = firstThread; recorder != nullptr; recorder = recorder->next) {
        if (recorder->holder() == 0)
            recorder->end(ending);
        else if (recorder != currentLog)
            areAllIdle = false;
    }
    return areAllIdle;
}

// Gives whether there are other threads.
bool endOwnThread(Ending ending)
{
    const ProcessLock lock;
    process.beginEpoch();
    if (ThreadRecorder *own = currentRecorder())
        own->end(ending == Ending::Exit && own->holder() != 0 ? Ending::Interrupted : ending);
    return firstThread != nullptr && (firstThread != currentLog || firstThread->next != nullptr);
}

} // namespace

bool watchThreadEnds()
{
    return pthread_key_create(&threadEndKey, endThread) == 0;
}

void addThread(ThreadRecorder *recorder)
{
    recorder->previous = nullptr;
    recorder->next = firstThread;
    if (firstThread != nullptr)
        firstThread->previous = recorder;
    firstThread = recorder;
}

void forgetParentsThreads()
{
    for (; firstThread != nullptr; firstThread = firstThread->next) {
        firstThread->previous = nullptr;
        firstThread->closeMetrics();
    }
}

// A thread takes its log and then reads the epoch with no fence between, which would cost as much as the whole event.
// The first pause stands in for it: after that, each has either seen the new epoch, or is seen to hold its log.
void endAllThreads(Ending ending)
{
    constexpr timespec pause{.tv_nsec = 100'000};
    constexpr int mostPauses = 1000;

    // Most processes have had no event.
    if (process.life->epoch == 0) {
        process.isOver = true;
        return;
    }
    const wsrec::UnseenCalls unseen;
    const bool isFirst = !process.isOver.exchange(true);
    bool mustWait = endOwnThread(ending);
    if (!isFirst && ending == Ending::Stop)
        return;
    for (int pauses = 0; mustWait && pauses < mostPauses; ++pauses) {
        nanosleep(&pause, nullptr);
        mustWait = !endIdleThreads(ending);
    }
    const ProcessLock lock;
    closeProgramFile(process.settings->allowance.isStopped ? wsrec::Halt::Stopped : wsrec::Halt::None);
}

ThreadLog *HeldLog::holdSlowly(std::uintptr_t here) noexcept
{
    if (threadLife.isOver || wsrec::UnseenCalls::areUnderWay())
        return nullptr;
    ThreadRecorder *recorder = currentRecorder();
    if (recorder == nullptr)
        return beginThread(here);
    if (here < recorder->holder() || isOnSignalStack()) {
        recorder->countMissedEvent();
        return nullptr;
    }
    // Its holder is no longer on the stack: a signal handler has jumped out.
    const ProcessLock lock;
    recorder->setHolder(here);
    recorder->recoverFromJump();
    return catchUpOrRetire();
}

ThreadLog *HeldLog::catchUp() noexcept
{
    if (wsrec::UnseenCalls::areUnderWay() || process.isVforkChild()) {
        currentRecorder()->setHolder(0);
        return nullptr;
    }
    const ProcessLock lock;
    return catchUpOrRetire();
}

} // namespace wideshot::probe
