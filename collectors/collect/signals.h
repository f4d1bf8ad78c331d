#pragma once

#include "collectors/control/descriptor.h"

#include <sys/signalfd.h>

#include <csignal>
#include <optional>

namespace wideshot::collect {

// Blocks all signals, for good, and hands them out through a descriptor. Make it before any thread or child.
class Signals
{
public:
    Signals();

    [[nodiscard]] int descriptor() const { return m_descriptor.get(); }
    // Nothing if none is waiting.
    [[nodiscard]] std::optional<signalfd_siginfo> next() const;
    // In a child: puts back the mask and the handling that the collector inherited.
    void restore() const;

private:
    sigset_t m_inheritedMask{};
    struct sigaction m_inheritedChildAction{};
    UniqueDescriptor m_descriptor;
};

// Has the signal's default effect on this process, but leaves no core file.
void undergo(int signal);

// A signal does not say whether it was sent to one process or to its whole group. This is another process of the
// group, which does nothing but tell whether it got the signal too.
class GroupWitness
{
public:
    GroupWitness();
    ~GroupWitness();
    GroupWitness(const GroupWitness &) = delete;
    GroupWitness &operator=(const GroupWitness &) = delete;

    // Ask once about each signal.
    [[nodiscard]] bool alsoGot(const signalfd_siginfo &signal) const;

private:
    pid_t m_pid = 0;
    UniqueDescriptor m_channel;
};

} // namespace wideshot::collect
