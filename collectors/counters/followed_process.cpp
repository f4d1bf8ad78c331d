#include "collectors/counters/followed_process.h"

#include "collectors/recording/target.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <bit>
#include <functional>

namespace wideshot {

namespace {

constexpr std::uint64_t twoSchedulerTicks = 20'000'000; // at their longest
constexpr std::uint64_t longestTimeUnread = 1'000'000'000;
constexpr std::uint32_t samplesBetweenNames = 64;

// The fields of /proc/PID/stat, by their numbers in proc(5).
enum StatusField : std::uint8_t {
    FirstAfterState = 4,
    Parent = 4,
    MinorFaults = 10,
    ChildrensMinorFaults,
    MajorFaults,
    ChildrensMajorFaults,
    UserTicks,
    SystemTicks,
    ChildrensUserTicks,
    ChildrensSystemTicks,
    ThreadCount = 20,
    StartTicks = 22,
    AddressSpace,
    ResidentPages,
    IgnoredSignals = 33
};

} // namespace

FollowedProcess::Thread::Thread(pid_t pid, pid_t tid)
    : schedule(threadFile(pid, tid, "schedstat")), children(threadFile(pid, tid, "children"))
{
}

FollowedProcess::FollowedProcess(pid_t pid, Origin origin, CounterLog &log, const CounterSelection &selection)
    : m_pid(pid), m_origin(origin), m_log(log), m_series(log, {pid}, Usage::counters(), &selection),
      m_status(fmt::format("/proc/{}/stat", pid)), m_transfers(fmt::format("/proc/{}/io", pid))
{
    if (clockid_t clock{}; clock_getcpuclockid(pid, &clock) == 0)
        m_clock = clock;
    if (origin.reports != nullptr)
        origin.reports->ask(pid);
}

void FollowedProcess::read(bool isLast, TaskChanges &changes)
{
    const std::uint64_t cpuTime = m_clock ? clockTime(*m_clock) : 0;
    const std::uint64_t before = std::exchange(m_sampledAt, clockTime());
    if (cpuTime == 0 || cpuTime != m_cpuTime || m_wasRunning || m_heldBackTime > 0)
        m_ranAt = m_sampledAt;
    // One that has not run has nothing new to tell.
    if (!isLast && m_life == Life::Alive && m_sampledAt - m_ranAt > twoSchedulerTicks &&
        m_sampledAt - m_readAt < longestTimeUnread)
        return;
    const bool isFirst = std::exchange(m_readAt, m_sampledAt) == 0;
    if (!readStatus())
        m_life = Life::Gone;
    if (m_life != Life::Alive && !m_hasEnded)
        m_hasReported = takeExitReport();
    if (m_life == Life::Gone || m_hasEnded)
        return;
    // It may have ended since its clock was read.
    if (m_clock)
        m_cpuTime = m_life == Life::Zombie ? clockTime(*m_clock) : cpuTime;
    if (isFirst)
        changes.found.push_back({m_pid});
    readThreads(m_sampledAt - before, changes);
    readCpuTime(isLast);
    takeTransfers(m_transfers.readRecord());
    if (m_origin.isCommand && isFirst)
        m_memory.reset(); // it is still the collector's
    if (m_origin.isCommand && m_life == Life::Zombie)
        readFinalUsage();
}

bool FollowedProcess::readStatus()
{
    const std::string_view text = m_status.readRecord().value_or("");
    const std::size_t nameBegin = text.find('(') + 1;
    const std::size_t nameEnd = text.rfind(") ");
    std::array<std::uint64_t, IgnoredSignals + 1> field{};
    if (nameEnd == std::string_view::npos || text.size() < nameEnd + 3 ||
        !readNumbers(text.substr(nameEnd + 3), std::span(field).subspan(FirstAfterState)))
        return false;
    const char state = text[nameEnd + 2];
    // Another process may have been given the pid.
    if (state == 'X' || field[ThreadCount] == 0 || m_startTicks.value_or(field[StartTicks]) != field[StartTicks])
        return false;
    m_name = text.substr(nameBegin, nameEnd - nameBegin);
    m_parent = static_cast<pid_t>(field[Parent]);
    m_threadCount = field[ThreadCount];
    m_life = state == 'Z' && m_threadCount == 1 ? Life::Zombie : Life::Alive;
    m_wasRunning = state == 'R';
    m_keepsChildrensUsage = (field[IgnoredSignals] >> (SIGCHLD - 1) & 1) == 0;
    m_memory = field[AddressSpace] != 0 ? CounterValue(field[ResidentPages] * sysconf(_SC_PAGESIZE)) : std::nullopt;

    const auto time = [&](StatusField ticks) { return nanosecondsOfTicks(field[ticks]); };
    takeUsage({time(UserTicks), time(SystemTicks), field[MinorFaults], field[MajorFaults]},
              {time(ChildrensUserTicks), time(ChildrensSystemTicks), field[ChildrensMinorFaults],
               field[ChildrensMajorFaults]});
    if (!m_startTicks)
        begin(field[StartTicks]);
    return true;
}

// The totals of a process that was born during the recording start at 0.
void FollowedProcess::begin(std::uint64_t startTicks)
{
    m_startTicks = startTicks;
    if (m_origin.bornAfter == 0)
        return;
    const std::uint64_t age = excessOf(clockTime(CLOCK_BOOTTIME), nanosecondsOfTicks(startTicks));
    const std::uint64_t birth = std::clamp(excessOf(m_sampledAt, age), m_origin.bornAfter, m_sampledAt - 1);
    m_log.writer->write<wsrec::Record::Task>(birth, m_pid, m_pid, m_name);
    m_birth = birth;
}

void FollowedProcess::readThreads(std::uint64_t elapsed, TaskChanges &changes)
{
    bool areTheSame = m_threads.size() == m_threadCount;
    for (auto &[tid, thread] : m_threads)
        areTheSame = readSchedule(thread, elapsed) && areTheSame;
    if (!areTheSame)
        listThreads(changes);
    const bool readsAll = m_sampledAt - m_searchedAt >= longestTimeUnread;
    if (readsAll)
        m_searchedAt = m_sampledAt;
    for (auto &[tid, thread] : m_threads) {
        if (thread.hasRun || tid == m_pid)
            readName(tid, thread);
        // The children of a thread that ends go to the first.
        if (thread.hasRun || readsAll || (!areTheSame && tid == m_pid))
            std::ranges::copy(childrenIn(thread.children), std::back_inserter(changes.children));
    }
}

// Each slice of time that a thread was given ends in a context switch. Unlike perf's event, anyone may count those.
bool FollowedProcess::readSchedule(Thread &thread, std::uint64_t elapsed)
{
    std::array<std::uint64_t, 3> numbers{};
    const bool isRead = kernelKeepsSchedules() && readNumbers(thread.schedule.readRecord().value_or(""), numbers);
    const auto [runTime, waitingTime, slices] = numbers;
    thread.hasRun = !isRead || runTime != thread.runTime || slices != thread.slices;
    if (!isRead)
        return false;
    m_switches += excessOf(slices, std::exchange(thread.slices, slices));
    m_account.setOwn(Usage::Switches, m_switches);
    // The kernel adds to a running thread's time at its own ticks. Time that cannot have passed since the sample
    // before is held back for the next, or the rate would swing around the truth.
    thread.shownTime = thread.runTime == 0 ? runTime : std::min(runTime, thread.shownTime + elapsed);
    thread.runTime = runTime;
    return true;
}

void FollowedProcess::listThreads(TaskChanges &changes)
{
    const std::vector<pid_t> tids = threadsOf(m_pid);
    if (tids.empty())
        return;
    std::erase_if(m_threads, [&](const auto &entry) {
        if (std::ranges::binary_search(tids, entry.first))
            return false;
        m_log.writer->write<wsrec::Record::Exit>(m_sampledAt, m_pid, entry.first);
        changes.ended.push_back({m_pid, entry.first});
        return true;
    });
    for (const pid_t tid : tids) {
        if (const auto [entry, isNew] = m_threads.try_emplace(tid, m_pid, tid); isNew) {
            readSchedule(entry->second, 0);
            changes.found.push_back({m_pid, tid});
        }
    }
}

// A thread mostly names itself early on.
void FollowedProcess::readName(pid_t tid, Thread &thread)
{
    const std::uint32_t age = ++thread.activeSamples;
    if (tid != m_pid && !std::has_single_bit(age) && age % samplesBetweenNames != 0)
        return;
    std::string_view name = m_name;
    if (tid != m_pid) {
        name = ProcFile(threadFile(m_pid, tid, "comm")).readRecord().value_or(thread.name);
        name = name.substr(0, name.find('\n'));
    }
    if (age > 1 && name == thread.name)
        return;
    thread.name = std::string(name);
    m_log.writer->write<wsrec::Record::Task>(m_sampledAt, m_pid, tid, thread.name);
}

void FollowedProcess::readCpuTime(bool isLast)
{
    if (!m_cpuTime)
        return;
    std::uint64_t runTime = 0;
    std::uint64_t shownTime = 0;
    for (const auto &[tid, thread] : m_threads) {
        runTime += thread.runTime;
        shownTime += thread.shownTime;
    }
    m_timeOfEndedThreads = std::max(m_timeOfEndedThreads, excessOf(*m_cpuTime, runTime));
    m_heldBackTime = isLast || m_life == Life::Zombie ? 0 : runTime - shownTime;
    m_account.setOwn(Usage::CpuTime, m_timeOfEndedThreads + runTime - m_heldBackTime);
}

void FollowedProcess::takeUsage(const KernelUsage &own, const KernelUsage &reaped)
{
    const auto take = [&](Usage::Index index, auto amount) {
        m_account.setOwn(index, std::invoke(amount, own));
        m_account.setReaped(index, std::invoke(amount, reaped));
    };
    take(Usage::CpuTime, [](const KernelUsage &usage) { return usage.userTime + usage.systemTime; });
    take(Usage::UserTime, &KernelUsage::userTime);
    take(Usage::SystemTime, &KernelUsage::systemTime);
    take(Usage::Faults, [](const KernelUsage &usage) { return usage.minorFaults + usage.majorFaults; });
    take(Usage::MajorFaults, &KernelUsage::majorFaults);
    if (own.switches > 0)
        take(Usage::Switches, &KernelUsage::switches);
}

// These totals hold the reaped children's, which cannot be told apart.
void FollowedProcess::takeTransfers(std::optional<std::string_view> text)
{
    constexpr std::array<std::pair<Usage::Index, std::string_view>, 4> labels{
        {{Usage::BytesRead, "rchar:"},
         {Usage::BytesWritten, "wchar:"},
         {Usage::StorageRead, "read_bytes:"},
         {Usage::StorageWritten, "write_bytes:"}}};
    m_canReadTransfers = text.has_value();
    for (const auto &[index, label] : labels) {
        if (const CounterValue bytes = numberAfter(text.value_or(""), label))
            m_account.setWhole(index, *bytes);
    }
}

bool FollowedProcess::takeExitReport()
{
    const ExitReport *report = m_origin.reports != nullptr ? m_origin.reports->find(m_pid) : nullptr;
    if (report == nullptr || report->parent != m_parent)
        return false;
    takeUsage(report->own, report->reaped);
    takeTransfers(std::string_view(report->transfers.data(), report->transfers.size()));
    m_memory.reset();
    return true;
}

// Only the system call tells the usage of a child that stays unreaped. It is exact, and holds the context switches of
// threads and children that were never seen.
void FollowedProcess::readFinalUsage()
{
    siginfo_t child{};
    rusage usage{};
    if (syscall(SYS_waitid, P_PID, m_pid, &child, WEXITED | WNOWAIT | WNOHANG, &usage) != 0 || child.si_pid == 0)
        return;
    const KernelUsage whole = KernelUsage::of(usage);
    m_account.setWhole(Usage::CpuTime, whole.userTime + whole.systemTime);
    m_account.setWhole(Usage::UserTime, whole.userTime);
    m_account.setWhole(Usage::SystemTime, whole.systemTime);
    if (m_switches > 0)
        m_account.setWhole(Usage::Switches, whole.switches);
    m_peakMemory = usage.ru_maxrss * 1024;
}

void FollowedProcess::passOnTo(FollowedProcess &reaper) const
{
    if (reaper.m_keepsChildrensUsage)
        reaper.m_account.credit(m_account);
}

void FollowedProcess::write(bool isLast, TaskChanges &changes)
{
    if (m_hasEnded || !m_startTicks)
        return;
    if (m_life != Life::Gone || m_hasReported) {
        Usage::Values values = m_account.settle();
        if (!m_canReadTransfers)
            std::fill(&values[Usage::BytesRead], &values[Usage::StorageWritten] + 1, std::nullopt);
        if (m_birth) {
            Usage::Values zeros;
            std::ranges::transform(values, zeros.begin(), [](CounterValue v) { return v ? CounterValue(0) : v; });
            m_series.write(*std::exchange(m_birth, std::nullopt), zeros);
        }
        values[Usage::Memory] = m_memory;
        values[Usage::PeakMemory] = m_peakMemory;
        m_series.write(m_sampledAt, values);
    }
    if (isLast || m_life != Life::Alive)
        m_series.flush();
    if (m_life != Life::Alive)
        end(changes);
}

void FollowedProcess::end(TaskChanges &changes)
{
    m_hasEnded = true;
    for (const auto &[tid, thread] : m_threads) {
        if (tid != m_pid)
            m_log.writer->write<wsrec::Record::Exit>(m_sampledAt, m_pid, tid);
        changes.ended.push_back({m_pid, tid});
    }
    m_log.writer->write<wsrec::Record::Exit>(m_sampledAt, m_pid, m_pid);
    changes.ended.push_back({m_pid});
    m_threads.clear();
}

} // namespace wideshot
