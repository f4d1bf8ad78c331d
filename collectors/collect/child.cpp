#include "collectors/collect/child.h"

#include "collectors/collect/system.h"
#include "collectors/control/protocol.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <system_error>

namespace wideshot::collect {

namespace {

bool isSuspension(int signal)
{
    return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

bool isForegroundJob()
{
    const UniqueDescriptor terminal(open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    return tcgetpgrp(terminal.get()) == getpid() && getsid(0) != getpid();
}

} // namespace

Child::Child(std::string path, std::vector<std::string> command, const Signals &signals,
             const std::optional<Caller> &caller)
    : m_path(std::move(path)), m_command(std::move(command))
{
    std::array<int, 2> ends{};
    m_pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? fork() : -1;
    if (m_pid < 0)
        throw std::system_error(errno, std::generic_category(), "cannot start a process");
    m_channel = UniqueDescriptor(ends[m_pid == 0 ? 1 : 0]);
    close(ends[m_pid == 0 ? 0 : 1]);
    if (m_pid == 0)
        runWhenReleased(signals, caller);
    dropInheritedDescriptors();
    m_witness.emplace();
}

Child::~Child()
{
    if (!m_isReleased)
        kill(m_pid, SIGKILL);
    if (!m_isReleased || m_ending)
        waitpid(m_pid, nullptr, 0);
}

void Child::runWhenReleased(const Signals &signals, const std::optional<Caller> &caller)
{
    int error = caller && !caller->become() ? errno : 0;
    std::string bytes;
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = read(m_channel.get(), buffer.data(), buffer.size())) > 0;)
        bytes.append(buffer.data(), static_cast<std::size_t>(size));
    if (error == 0) {
        // If the collector was killed meanwhile, the message is empty and the program runs unrecorded.
        control::Message variables = control::decode(bytes);
        for (std::string &assignment : variables)
            putenv(assignment.data());
        std::vector<char *> arguments(m_command.size() + 1);
        std::ranges::transform(m_command, arguments.begin(), [](std::string &word) { return word.data(); });
        signals.restore();
        execvp(m_path.c_str(), arguments.data());
        error = errno;
    }
    send(m_channel.get(), &error, sizeof error, MSG_NOSIGNAL);
    _exit(EXIT_FAILURE);
}

void Child::release(const std::vector<std::string> &variables)
{
    const std::string bytes = control::encode(variables);
    send(m_channel.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    shutdown(m_channel.get(), SHUT_WR);
    m_isReleased = true;
}

int Child::startError() const
{
    int error = 0;
    return recv(m_channel.get(), &error, sizeof error, MSG_DONTWAIT) == sizeof error ? error : 0;
}

void Child::handle(const signalfd_siginfo &signal)
{
    const auto number = static_cast<int>(signal.ssi_signo);
    if (number == SIGCHLD) {
        followState();
        return;
    }
    if (isSuspension(number) || number == SIGCONT)
        m_isAskedToSuspend = number != SIGCONT;
    if (!hasMissed(signal))
        return;
    if (signal.ssi_code == SI_QUEUE)
        sigqueue(m_pid, number, {.sival_ptr = reinterpret_cast<void *>(signal.ssi_ptr)});
    else
        kill(m_pid, number);
}

void Child::followState()
{
    siginfo_t state{};
    if (waitid(P_PID, m_pid, &state, WEXITED | WNOHANG | WNOWAIT) == 0 && state.si_pid != 0) {
        m_ending = state.si_code == CLD_EXITED ? Ending{.status = state.si_status}
                                               : Ending{.status = 128 + state.si_status, .signal = state.si_status};
        return;
    }
    // A shell sees only the collector, which must therefore be suspended with the program. Not so when the program
    // alone was told to pause, as whoever resumes it would not resume the collector.
    if (waitid(P_PID, m_pid, &state, WSTOPPED | WNOHANG) == 0 && state.si_pid != 0 &&
        (m_isAskedToSuspend || isForegroundJob()))
        undergo(state.si_status);
}

bool Child::hasMissed(const signalfd_siginfo &signal) const
{
    const auto number = static_cast<int>(signal.ssi_signo);
    const auto sender = static_cast<pid_t>(signal.ssi_pid);
    const bool isFromTerminal = signal.ssi_code == SI_KERNEL &&
                                (number == SIGINT || number == SIGQUIT || number == SIGWINCH || isSuspension(number));
    if (m_witness->alsoGot(signal) || isFromTerminal) {
        // Alone, it would have led the group, and so could not have left it.
        return getpgid(m_pid) == m_pid && getpgrp() == getpid();
    }
    // A program that tells its parent that it is ready, say, does not expect an echo.
    if (sender == m_pid)
        return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
    // The collector's own broken pipes and limits are not the program's.
    return sender != getpid() && !(number == SIGXCPU && signal.ssi_code == SI_KERNEL);
}

} // namespace wideshot::collect
