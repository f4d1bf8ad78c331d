#include "collectors/kernel/kernel_lane.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

namespace wideshot::tracing {

namespace {

// How long a state is held back for its name.
constexpr std::uint64_t longestFault = 1'000'000'000;
constexpr std::uint64_t longestUnnamedTransfer = 5'000'000;

bool isSocketOfThread(pid_t tid, int descriptor)
{
    struct stat status{};
    return stat(fmt::format("/proc/{}/fd/{}", tid, descriptor).c_str(), &status) == 0 && S_ISSOCK(status.st_mode);
}

} // namespace

std::optional<std::size_t> KernelLane::depthOf(Work work) const
{
    for (std::size_t depth = m_open.size(); depth-- > 0 && m_open[depth].work != Work::Function;) {
        if (m_open[depth].work == work)
            return depth;
    }
    return std::nullopt;
}

// A time of 0 ends them at the lane's last step.
void KernelLane::endDownTo(std::size_t depth, std::uint64_t time)
{
    while (m_open.size() > depth) {
        if (m_open.back().work == Work::Fault) {
            giveUpFault();
            continue;
        }
        if (m_open.back().work == Work::Call)
            m_transferStep = Steps::none;
        m_steps.leave(time);
        m_open.pop_back();
    }
}

// A fault that ends in a signal has no record of its end, and what seemed to happen in it came after it.
void KernelLane::giveUpFault()
{
    m_open.erase(m_open.begin() + static_cast<std::ptrdiff_t>(*depthOf(Work::Fault)));
    m_steps[m_faultStep].leaves = true;
    m_faultStep = Steps::none;
}

void KernelLane::returnToUserMode()
{
    while (!m_open.empty() && m_open.back().work != Work::Function)
        endDownTo(m_open.size() - 1, 0);
}

void KernelLane::begin(Work work, std::uint64_t time, std::uint32_t name)
{
    // Nothing begins in a thread that is switched out, and no call begins within other work.
    while (!m_open.empty()) {
        const Work innermost = m_open.back().work;
        if (innermost != Work::Switch &&
            (work != Work::Call || innermost == Work::Routine || innermost == Work::Function))
            break;
        endDownTo(m_open.size() - 1, 0);
    }
    m_open.push_back({work, name});
    m_steps.enter(time, name);
}

void KernelLane::end(Work work, std::uint64_t time)
{
    if (const auto depth = depthOf(work)) {
        endDownTo(*depth + 1, 0);
        endDownTo(*depth, time);
    }
}

void KernelLane::endRoutine(std::uint64_t time, std::uint32_t name)
{
    const auto state = std::ranges::find(m_open.rbegin(), m_open.rend(), name, &State::name);
    if (state != m_open.rend())
        endDownTo(m_open.rend() - state - 1, time);
}

void KernelLane::skipFault()
{
    if (m_faultStep != Steps::none)
        giveUpFault();
}

void KernelLane::beginFault(std::uint64_t time, std::uint32_t unfinishedName)
{
    skipFault();
    begin(Work::Fault, time, unfinishedName);
    m_faultStep = m_steps.last();
}

void KernelLane::endFault(std::uint64_t time, std::uint32_t name)
{
    if (m_faultStep == Steps::none)
        return;
    endDownTo(*depthOf(Work::Fault) + 1, 0);
    m_steps[m_faultStep].name = name;
    m_faultStep = Steps::none;
    m_steps.leave(time);
    m_open.pop_back();
}

void KernelLane::beginTransfer(std::uint64_t time, std::uint32_t name, Transfer transfer)
{
    begin(Work::Call, time, name);
    m_transferStep = m_steps.last();
    m_transfer = transfer;
}

void KernelLane::useSocket()
{
    if (m_transferStep == Steps::none || m_open.back().work != Work::Call)
        return;
    m_steps[m_transferStep].name = m_transfer.socketName;
    m_transferStep = Steps::none;
}

void KernelLane::enterFunction(std::uint64_t time, std::uint32_t name, std::uint64_t stack)
{
    returnToUserMode();
    // One at the same place on the stack has made this call its last, or has looped back to its own start.
    while (!m_open.empty() &&
           (m_open.back().stack < stack || (m_open.back().stack == stack && m_open.back().name == name)))
        endDownTo(m_open.size() - 1, m_open.back().stack == stack ? time : 0);
    m_open.push_back({Work::Function, name, stack});
    m_steps.enter(time, name);
}

void KernelLane::leaveFunctions(std::uint64_t time, std::uint64_t stack)
{
    returnToUserMode();
    while (!m_open.empty() && m_open.back().stack <= stack)
        endDownTo(m_open.size() - 1, time);
}

void KernelLane::setJump(std::uint64_t buffer, std::uint64_t stack)
{
    constexpr std::size_t mostBuffers = 65536;
    if (m_jumpStacks.size() == mostBuffers)
        m_jumpStacks.clear();
    m_jumpStacks[buffer] = stack;
}

void KernelLane::longJump(std::uint64_t time, std::uint64_t buffer)
{
    // A buffer that was set before the recording, or before a fork, is older than every open call.
    const auto known = m_jumpStacks.find(buffer);
    leaveFunctions(time, known != m_jumpStacks.end() ? known->second : std::numeric_limits<std::uint64_t>::max());
}

void KernelLane::endAll(std::uint64_t time)
{
    endDownTo(0, time);
}

bool KernelLane::write(wsrec::RecordWriter &writer, pid_t pid, pid_t tid, std::uint64_t now)
{
    if (m_faultStep != Steps::none && m_steps[m_faultStep].time + longestFault < now)
        giveUpFault();
    // The call still waits, so its descriptor is open.
    if (m_transferStep != Steps::none && m_steps[m_transferStep].time + longestUnnamedTransfer < now) {
        if (isSocketOfThread(tid, m_transfer.descriptor))
            m_steps[m_transferStep].name = m_transfer.socketName;
        m_transferStep = Steps::none;
    }
    m_steps.write(writer, pid, tid, wsrec::LaneRole::Kernel, std::min(m_faultStep, m_transferStep));
    return m_steps.isEmpty();
}

} // namespace wideshot::tracing
