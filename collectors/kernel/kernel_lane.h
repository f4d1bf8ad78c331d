#pragma once

#include "collectors/kernel/output.h"

#include <optional>

namespace wideshot::tracing {

// The kernel's work for one thread, and its calls of probed functions, as states that nest whatever records are
// missing. An end without a begin is ignored. A state whose end was missed ends where it was last known to last.
class KernelLane
{
public:
    enum class Work : std::uint8_t { Call, Irq, SoftIrq, Switch, Fault, Routine, Function };

    // A read or a write, until it shows whether its descriptor is a socket.
    struct Transfer
    {
        std::uint32_t socketName = 0;
        int descriptor = 0;
    };

    void begin(Work work, std::uint64_t time, std::uint32_t name);
    void end(Work work, std::uint64_t time);
    void endRoutine(std::uint64_t time, std::uint32_t name);
    // Only its end says of what kind it is. Without one it keeps this name, and takes no time.
    void beginFault(std::uint64_t time, std::uint32_t unfinishedName);
    // Its end is ignored too.
    void skipFault();
    void endFault(std::uint64_t time, std::uint32_t name);
    void beginTransfer(std::uint64_t time, std::uint32_t name, Transfer transfer);
    void useSocket();

    // A call of a user's function is known by the stack pointer at its entry.
    void enterFunction(std::uint64_t time, std::uint32_t name, std::uint64_t stack);
    // Leaves that call, and all deeper ones.
    void leaveFunctions(std::uint64_t time, std::uint64_t stack);
    void setJump(std::uint64_t buffer, std::uint64_t stack);
    void longJump(std::uint64_t time, std::uint64_t buffer);
    [[nodiscard]] bool isInFunction() const { return !m_open.empty() && m_open.front().work == Work::Function; }

    void endAll(std::uint64_t time);
    // Writes all but what still waits for its name at `now`. False if some does.
    bool write(wsrec::RecordWriter &writer, pid_t pid, pid_t tid, std::uint64_t now);

private:
    struct State
    {
        Work work = Work::Call;
        std::uint32_t name = 0;
        std::uint64_t stack = 0;
    };

    [[nodiscard]] std::optional<std::size_t> depthOf(Work work) const;
    void endDownTo(std::size_t depth, std::uint64_t time);
    void returnToUserMode();
    void giveUpFault();

    std::vector<State> m_open;
    Steps m_steps;
    Steps::Index m_faultStep = Steps::none;
    Steps::Index m_transferStep = Steps::none;
    Transfer m_transfer;
    std::unordered_map<std::uint64_t, std::uint64_t> m_jumpStacks;
};

} // namespace wideshot::tracing
