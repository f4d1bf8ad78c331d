#pragma once

#include "collectors/control/descriptor.h"
#include "collectors/kernel/address_space.h"
#include "collectors/kernel/kernel_lane.h"
#include "collectors/kernel/records.h"
#include "collectors/kernel/sampled_lane.h"

#include <deque>
#include <memory>

namespace wideshot::tracing {

// The recorded threads as they start, are renamed and end, and the writing of their lanes.
class Threads
{
public:
    struct Process
    {
        AddressSpace space;
        bool isSpaceKnown = false;
        std::vector<UniqueDescriptor> probeHolders;
    };

    struct Thread
    {
        pid_t pid = 0;
        pid_t tid = 0;
        std::shared_ptr<Process> process; // null once it has exited
        SampledLane sampled;
        KernelLane kernel;
        std::string name;
        // It may have inherited the events of several threads. Only those opened for this one count; 0 if undecided.
        pid_t origin = 0;
        int ownWorkDepth = 0; // above 0 while it works for libwideshot, and not for its program
        bool isNameWritten = false;
        bool hasWork = false; // that is not yet written
    };

    Threads(wsrec::RecordWriter &writer, std::uint64_t samplePeriod) : m_writer(writer), m_samplePeriod(samplePeriod) {}

    [[nodiscard]] Thread *find(pid_t tid);
    // It takes the place of one that had the same id.
    Thread &add(pid_t pid, pid_t tid, std::uint64_t time);
    // Gives the child.
    Thread &fork(Thread &parent, const TaskFields &child, std::uint64_t time);
    // Gives the thread, which now has the id of its process.
    Thread &exec(pid_t pid, std::uint64_t time);
    void rename(Thread &thread, std::string_view name);
    void exit(Thread &thread, std::uint64_t time);
    // Nothing is known of any thread from then on, until its next record.
    void loseTrack(std::uint64_t time);

    [[nodiscard]] AddressSpace &spaceOf(Thread &thread);
    void noteWork(Thread &thread)
    {
        if (!std::exchange(thread.hasWork, true))
            m_working.push_back(thread.tid);
    }
    // Writes what is complete at `now`.
    void write(std::uint64_t now);

private:
    bool write(Thread &thread, std::uint64_t now);

    wsrec::RecordWriter &m_writer;
    std::uint64_t m_samplePeriod;
    std::unordered_map<pid_t, Thread> m_threads;
    std::unordered_map<pid_t, std::weak_ptr<Process>> m_processes;
    Thread *m_latest = nullptr;
    std::vector<pid_t> m_working;
    std::deque<std::pair<std::uint64_t, pid_t>> m_exits;
};

} // namespace wideshot::tracing
