#pragma once

#include "collectors/collect/caller.h"
#include "collectors/collect/signals.h"

namespace wideshot::collect {

// How a process ended.
struct Ending
{
    int status = 0;
    int signal = 0; // the one that killed it, if any
};

// The recorded command. It shares the collector's process group, so that the terminal, the shell and launchers treat it
// as they would alone, and it is passed the signals that only the collector gets.
class Child
{
public:
    // Forks, and holds it before its exec. The collector then lets go of the descriptors that it inherited.
    Child(std::string path, std::vector<std::string> command, const Signals &signals,
          const std::optional<Caller> &caller);
    // One that was never released ends without having run.
    ~Child();
    Child(const Child &) = delete;
    Child &operator=(const Child &) = delete;

    [[nodiscard]] pid_t pid() const { return m_pid; }
    // Lets it run, with these NAME=VALUE added to its environment.
    void release(const std::vector<std::string> &variables);
    // Takes each signal that the collector gets.
    void handle(const signalfd_siginfo &signal);
    // Until the destructor reaps it, /proc still has its totals.
    [[nodiscard]] const std::optional<Ending> &ending() const { return m_ending; }
    // Once it has ended: errno if its exec failed, or else 0.
    [[nodiscard]] int startError() const;

private:
    [[noreturn]] void runWhenReleased(const Signals &signals, const std::optional<Caller> &caller);
    void followState();
    [[nodiscard]] bool hasMissed(const signalfd_siginfo &signal) const;

    std::string m_path;
    std::vector<std::string> m_command;
    pid_t m_pid = 0;
    UniqueDescriptor m_channel;
    std::optional<GroupWitness> m_witness;
    std::optional<Ending> m_ending;
    bool m_isReleased = false;
    bool m_isAskedToSuspend = false;
};

} // namespace wideshot::collect
