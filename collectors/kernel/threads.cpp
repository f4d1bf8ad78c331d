#include "collectors/kernel/threads.h"

#include <fmt/format.h>

#include <fstream>

namespace wideshot::tracing {

namespace {

constexpr std::uint64_t endOfTime = std::numeric_limits<std::uint64_t>::max();
// The events of a CPU see a thread for a while after its exit, and then switched out for ever.
constexpr std::uint64_t longestExit = 30'000'000'000;

} // namespace

Threads::Thread *Threads::find(pid_t tid)
{
    if (m_latest == nullptr || m_latest->tid != tid) {
        const auto entry = m_threads.find(tid);
        m_latest = entry != m_threads.end() ? &entry->second : nullptr;
    }
    return m_latest;
}

Threads::Thread &Threads::add(pid_t pid, pid_t tid, std::uint64_t time)
{
    if (Thread *earlier = find(tid))
        exit(*earlier, 0);
    std::shared_ptr<Process> process = m_processes[pid].lock();
    if (!process)
        m_processes[pid] = process = std::make_shared<Process>();
    return m_threads.insert_or_assign(tid, Thread{pid, tid, process, SampledLane(m_samplePeriod, time)}).first->second;
}

Threads::Thread &Threads::fork(Thread &parent, const TaskFields &child, std::uint64_t time)
{
    Thread &thread = add(child.pid, child.tid, time);
    thread.name = parent.name;
    thread.origin = parent.origin;
    if (child.pid != parent.pid)
        *thread.process = {spaceOf(parent), true};
    return thread;
}

Threads::Thread &Threads::exec(pid_t pid, std::uint64_t time)
{
    Thread *thread = find(pid);
    // Another thread has called it, and takes the id of the first, which has exited as all others have.
    if (thread == nullptr || !thread->process) {
        pid_t origin = 0;
        for (auto &[tid, other] : m_threads) {
            if (other.pid == pid && other.process) {
                origin = other.origin;
                exit(other, time);
            }
        }
        thread = &add(pid, pid, time);
        thread->origin = origin;
    }
    if (thread->kernel.isInFunction())
        thread->kernel.endAll(time);
    thread->process->space = {};
    thread->process->isSpaceKnown = true;
    return *thread;
}

void Threads::rename(Thread &thread, std::string_view name)
{
    thread.name = name;
    thread.isNameWritten = false;
    noteWork(thread);
}

void Threads::exit(Thread &thread, std::uint64_t time)
{
    if (!thread.process)
        return;
    thread.kernel.endAll(time);
    write(thread, endOfTime);
    time = time != 0 ? time : m_writer.time();
    m_writer.write<wsrec::Record::Exit>(time, thread.pid, thread.tid);
    if (thread.process.use_count() == 1)
        m_processes.erase(thread.pid);
    thread = {thread.pid, thread.tid, nullptr, SampledLane(m_samplePeriod, time)};
    m_exits.emplace_back(time, thread.tid);
}

void Threads::loseTrack(std::uint64_t time)
{
    for (auto &[tid, thread] : m_threads) {
        if (thread.process) {
            thread.kernel.endAll(time);
            thread.ownWorkDepth = 0;
            thread.process->isSpaceKnown = false;
            if (thread.isNameWritten)
                noteWork(thread);
        }
    }
}

AddressSpace &Threads::spaceOf(Thread &thread)
{
    if (!std::exchange(thread.process->isSpaceKnown, true))
        thread.process->space.read(thread.tid);
    return thread.process->space;
}

bool Threads::write(Thread &thread, std::uint64_t now)
{
    if (!std::exchange(thread.isNameWritten, true)) {
        if (thread.name.empty())
            std::getline(std::ifstream(fmt::format("/proc/{}/comm", thread.tid)), thread.name);
        if (!thread.name.empty())
            m_writer.write<wsrec::Record::Task>(m_writer.time(), thread.pid, thread.tid, thread.name);
    }
    const bool isKernelWritten = thread.kernel.write(m_writer, thread.pid, thread.tid, now);
    return thread.sampled.write(m_writer, thread.pid, thread.tid, now) && isKernelWritten;
}

void Threads::write(std::uint64_t now)
{
    std::erase_if(m_working, [&](pid_t tid) {
        Thread *thread = find(tid);
        if (thread == nullptr || !thread->hasWork)
            return true;
        thread->hasWork = !write(*thread, now);
        return !thread->hasWork;
    });
    for (; !m_exits.empty() && m_exits.front().first + longestExit < now; m_exits.pop_front()) {
        if (const Thread *thread = find(m_exits.front().second); thread != nullptr && !thread->process)
            m_threads.erase(m_exits.front().second);
        m_latest = nullptr;
    }
}

} // namespace wideshot::tracing
