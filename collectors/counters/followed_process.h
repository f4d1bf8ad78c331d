#pragma once

#include "collectors/counters/proc_file.h"
#include "collectors/counters/usage_account.h"
#include "collectors/recording/exit_reports.h"

#include <ctime>
#include <map>

namespace wideshot {

// What one sample found.
struct TaskChanges
{
    std::vector<CounterOwner> found; // processes and threads
    std::vector<CounterOwner> ended;
    std::vector<pid_t> children; // new or not
};

// One process and its threads, as /proc shows them.
class FollowedProcess
{
public:
    struct Origin
    {
        bool isCommand = false;      // the collector's child, which has not reached its exec yet
        std::uint64_t bornAfter = 0; // 0 if it was there before the recording
        ExitReports *reports = nullptr;
    };

    FollowedProcess(pid_t pid, Origin origin, CounterLog &log, const CounterSelection &selection);

    // A sample is read() for all processes, parents first. Then come write() and passOnTo() for those that are gone,
    // children first, and write() for the rest.
    void read(bool isLast, TaskChanges &changes);
    void passOnTo(FollowedProcess &reaper) const;
    void write(bool isLast, TaskChanges &changes);

    [[nodiscard]] pid_t pid() const { return m_pid; }
    [[nodiscard]] pid_t parent() const { return m_parent; }
    [[nodiscard]] bool isGone() const { return m_life == Life::Gone; }

private:
    enum class Life : std::uint8_t { Alive, Zombie, Gone };

    struct Thread
    {
        Thread(pid_t pid, pid_t tid);

        ProcFile schedule;
        ProcFile children;
        std::string name;
        std::uint64_t runTime = 0;
        std::uint64_t shownTime = 0;
        std::uint64_t slices = 0;
        std::uint32_t activeSamples = 0;
        bool hasRun = true; // since the sample before
    };

    [[nodiscard]] bool readStatus();
    void begin(std::uint64_t startTicks);
    void readThreads(std::uint64_t elapsed, TaskChanges &changes);
    bool readSchedule(Thread &thread, std::uint64_t elapsed);
    void listThreads(TaskChanges &changes);
    void readName(pid_t tid, Thread &thread);
    void readCpuTime(bool isLast);
    void takeUsage(const KernelUsage &own, const KernelUsage &reaped);
    void takeTransfers(std::optional<std::string_view> text);
    [[nodiscard]] bool takeExitReport();
    void readFinalUsage();
    void end(TaskChanges &changes);

    pid_t m_pid;
    pid_t m_parent = 0;
    Origin m_origin;
    CounterLog &m_log;
    SeriesSet m_series;
    UsageAccount m_account;
    ProcFile m_status;
    ProcFile m_transfers;
    std::optional<clockid_t> m_clock;
    std::map<pid_t, Thread> m_threads;

    Life m_life = Life::Alive;
    bool m_hasEnded = false; // in the file
    bool m_hasReported = false;
    bool m_wasRunning = false;
    bool m_keepsChildrensUsage = true;
    bool m_canReadTransfers = false;
    std::string m_name;
    CounterValue m_startTicks;
    std::uint64_t m_threadCount = 0;
    std::uint64_t m_switches = 0;
    CounterValue m_memory;
    CounterValue m_peakMemory;
    CounterValue m_cpuTime;
    std::uint64_t m_timeOfEndedThreads = 0;
    std::uint64_t m_heldBackTime = 0;

    std::uint64_t m_sampledAt = 0;
    std::uint64_t m_readAt = 0;
    std::uint64_t m_ranAt = 0;
    std::uint64_t m_searchedAt = 0;       // for the children of all threads
    std::optional<std::uint64_t> m_birth; // until its first sample is written
};

} // namespace wideshot
