// SPDX-License-Identifier: MIT
#pragma once

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>

namespace wideshot {

// Times are nanoseconds.
struct KernelUsage
{
    std::uint64_t userTime = 0;
    std::uint64_t systemTime = 0;
    std::uint64_t minorFaults = 0;
    std::uint64_t majorFaults = 0;
    std::uint64_t switches = 0;

    [[nodiscard]] static KernelUsage of(const rusage &usage)
    {
        const auto time = [](timeval of) { return std::uint64_t(of.tv_sec * 1'000'000'000 + of.tv_usec * 1000); };
        return {time(usage.ru_utime), time(usage.ru_stime), std::uint64_t(usage.ru_minflt),
                std::uint64_t(usage.ru_majflt), std::uint64_t(usage.ru_nvcsw + usage.ru_nivcsw)};
    }
};

// What a process has used by the time it exits. Its parent reaps it before the collector can look.
struct ExitReport
{
    std::atomic<pid_t> askedOf = 0;
    std::atomic<pid_t> madeBy = 0;
    pid_t parent = 0; // which tells it from a process of the same pid in another namespace
    KernelUsage own;
    KernelUsage reaped;
    std::array<char, 168> transfers{}; // the start of /proc/self/io
};

// In memory that the collector shares with the program. Of two processes with one place, the later has it.
class ExitReports
{
public:
    // The collector's side.
    void ask(pid_t pid)
    {
        placeOf(pid).madeBy = 0;
        placeOf(pid).askedOf = pid;
    }

    [[nodiscard]] const ExitReport *find(pid_t pid) { return placeOf(pid).madeBy == pid ? &placeOf(pid) : nullptr; }

    // The program's side.
    void makeIfAsked()
    {
        const pid_t pid = getpid();
        ExitReport &report = placeOf(pid);
        if (report.askedOf != pid)
            return;
        report.parent = getppid();
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        report.own = KernelUsage::of(usage);
        getrusage(RUSAGE_CHILDREN, &usage);
        report.reaped = KernelUsage::of(usage);
        report.transfers = {};
        if (const int file = open("/proc/self/io", O_RDONLY | O_CLOEXEC); file >= 0) {
            [[maybe_unused]] const ssize_t size = read(file, report.transfers.data(), report.transfers.size());
            close(file);
        }
        report.madeBy = pid;
    }

private:
    ExitReport &placeOf(pid_t pid) { return m_reports[static_cast<std::size_t>(pid) % m_reports.size()]; }

    std::array<ExitReport, 256> m_reports;
};

} // namespace wideshot
