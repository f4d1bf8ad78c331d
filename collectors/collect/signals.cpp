#include "collectors/collect/signals.h"

#include "collectors/collect/system.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <array>
#include <cstring>
#include <system_error>

namespace wideshot::collect {

namespace {

sigset_t setOf(int signal)
{
    sigset_t set{};
    sigemptyset(&set);
    sigaddset(&set, signal);
    return set;
}

// A signal that is sent to processes by their name or command line is meant for the collector alone.
void renameWitness()
{
    constexpr std::string_view name = "signal-witness";
    prctl(PR_SET_NAME, name.data());
    if (const std::size_t size = contentOf("/proc/self/cmdline").size(); size > name.size()) {
        std::memset(program_invocation_name, 0, size);
        name.copy(program_invocation_name, name.size());
    }
}

// The kernel signals a group's newest member first, so the signal is here before the collector can ask.
[[noreturn]] void bearWitness(int channel)
{
    renameWitness();
    close(STDERR_FILENO);
    for (signalfd_siginfo asked{}; recv(channel, &asked, sizeof asked, 0) == sizeof asked;) {
        const sigset_t wanted = setOf(static_cast<int>(asked.ssi_signo));
        constexpr timespec atOnce{};
        siginfo_t got{};
        const bool isSame = sigtimedwait(&wanted, &got, &atOnce) > 0 && got.si_pid == static_cast<pid_t>(asked.ssi_pid);
        send(channel, &isSame, sizeof isSame, MSG_NOSIGNAL);
    }
    _exit(EXIT_SUCCESS);
}

} // namespace

Signals::Signals()
{
    sigset_t all{};
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &m_inheritedMask);
    // If it stayed ignored, the program's status would be lost.
    const struct sigaction usual{};
    sigaction(SIGCHLD, &usual, &m_inheritedChildAction);
    m_descriptor = UniqueDescriptor(signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!m_descriptor)
        throw std::system_error(errno, std::generic_category(), "cannot watch for signals");
}

std::optional<signalfd_siginfo> Signals::next() const
{
    signalfd_siginfo signal{};
    return read(descriptor(), &signal, sizeof signal) == sizeof signal ? std::optional(signal) : std::nullopt;
}

void Signals::restore() const
{
    sigaction(SIGCHLD, &m_inheritedChildAction, nullptr);
    sigprocmask(SIG_SETMASK, &m_inheritedMask, nullptr);
}

void undergo(int signal)
{
    const int wasDumpable = prctl(PR_GET_DUMPABLE);
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(signal, SIG_DFL);
    const sigset_t only = setOf(signal);
    raise(signal);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    pthread_sigmask(SIG_BLOCK, &only, nullptr);
    prctl(PR_SET_DUMPABLE, wasDumpable);
}

GroupWitness::GroupWitness()
{
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
        return;
    m_channel = UniqueDescriptor(ends[0]);
    const UniqueDescriptor farEnd(ends[1]);
    constexpr timeval patience{.tv_sec = 1};
    setsockopt(m_channel.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    m_pid = fork();
    if (m_pid == 0) {
        m_channel = {};
        bearWitness(farEnd.get());
    }
}

GroupWitness::~GroupWitness()
{
    if (m_pid > 0 && kill(m_pid, SIGKILL) == 0)
        waitpid(m_pid, nullptr, 0);
}

bool GroupWitness::alsoGot(const signalfd_siginfo &signal) const
{
    bool answer = false;
    // An answer that came too late is no answer to this.
    while (recv(m_channel.get(), &answer, sizeof answer, MSG_DONTWAIT) > 0) {
    }
    return send(m_channel.get(), &signal, sizeof signal, MSG_NOSIGNAL | MSG_DONTWAIT) > 0 &&
           TEMP_FAILURE_RETRY(recv(m_channel.get(), &answer, sizeof answer, 0)) > 0 && answer;
}

} // namespace wideshot::collect
