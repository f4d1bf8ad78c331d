// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/recording/own_calls.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

namespace wideshot::wsrec {

// For calls that the recorded program did not make. It must find errno as it left it, must not be cancelled in them,
// and its signal handlers wait, as they might jump out of work that is half done.
class UnseenCalls
{
public:
    UnseenCalls()
    {
        sigset_t deferred;
        sigfillset(&deferred);
        // Blocked, these would kill a program that handles them.
        for (const int fault : {SIGSEGV, SIGBUS, SIGSYS, SIGTRAP})
            sigdelset(&deferred, fault);
        syscall(SYS_rt_sigprocmask, marked(SIG_BLOCK, OwnCall::First), &deferred, &m_signals, kernelSetSize);
        ++depth();
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &m_cancelState);
    }
    ~UnseenCalls()
    {
        pthread_setcancelstate(m_cancelState, nullptr);
        errno = m_error;
        --depth();
        syscall(SYS_rt_sigprocmask, marked(SIG_SETMASK, OwnCall::Last), &m_signals, nullptr, kernelSetSize);
    }
    UnseenCalls(const UnseenCalls &) = delete;
    UnseenCalls &operator=(const UnseenCalls &) = delete;

    // They may come back into the program, which can have its own malloc().
    [[nodiscard]] static bool areUnderWay() { return depth() > 0; }

private:
    static constexpr std::size_t kernelSetSize = NSIG / 8;

    static int &depth()
    {
        [[gnu::tls_model("initial-exec")]] static constinit thread_local int count = 0;
        return count;
    }

    int m_error = errno;
    int m_cancelState = 0;
    sigset_t m_signals{};
};

// For a descriptor that stays open: the program's own keep the numbers that they would have had, and at least half of
// their room. Closes it, and gives its new number or -1.
[[nodiscard]] inline int moveOutOfTheWay(int descriptor)
{
    constexpr rlim_t highestStart = 8192; // the kernel's table is as long as the highest number
    if (descriptor < 0)
        return -1;
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, static_cast<int>(std::min(limit.rlim_cur / 2, highestStart)));
    close(descriptor);
    return moved;
}

} // namespace wideshot::wsrec
