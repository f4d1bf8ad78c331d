// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/probe/arena.h"
#include "collectors/probe/probe_settings.h"
#include "collectors/recording/unseen_calls.h"

#include <sys/types.h>

namespace wideshot::probe {

// What the threads of a recorded process share. Nothing is locked across a fork, as no order of locks is safe with the
// program's own: all of it is kept fit for a child at every moment.
struct Process
{
    // In a page that a child finds zeroed, however it was forked.
    struct Life
    {
        std::atomic<std::uint32_t> epoch = 0;
        pid_t pid = 0;
        std::uint64_t begin = 0; // of a forked child, if known
        pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    };

    // Whether there is a collector. The first call looks for it.
    [[nodiscard]] bool connect();
    // Such a child runs in its parent's memory.
    [[nodiscard]] bool isVforkChild() const;
    // With a ProcessLock.
    void beginEpoch() { life->epoch = ++epochCount; }

    Settings *settings = nullptr;
    Life *life = nullptr;
    std::atomic<bool> isOver = false;           // it has exited, or the recording was stopped
    std::atomic<std::uint32_t> generation = 0;  // counts up in a forked child
    std::atomic<std::uint32_t> unloadCount = 0; // of libraries
    std::uint32_t epochCount = 0;
    bool hasLookedForCollector = false;
    Arena arena;
};

extern constinit Process process;

// For a process that is connected. The first in a forked child begins its generation.
class ProcessLock
{
public:
    ProcessLock();
    ~ProcessLock();
    ProcessLock(const ProcessLock &) = delete;
    ProcessLock &operator=(const ProcessLock &) = delete;

private:
    wsrec::UnseenCalls m_unseen;
};

} // namespace wideshot::probe
