// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/recording/exit_reports.h"
#include "collectors/recording/record_writer.h"

#include <linux/perf_event.h>

namespace wideshot::probe {

// Holds the absolute path of a file with one Settings, which the collector and each process of the program map shared.
// A process that starts after it is removed is not recorded.
constexpr const char *settingsVariable = "WIDESHOT_PROBE";
constexpr const char *libraryName = "libwideshot.so";

// A counter that each thread reads at its enters and leaves.
struct MetricSetting
{
    perf_event_attr attributes{}; // what to count, and in which modes
    std::array<char, 128> name{};
    std::array<char, 32> unit{};
    std::array<char, 256> description{};
};

// Texts end in a zero.
struct Settings
{
    static constexpr std::size_t maxMetrics = 16;

    std::uint64_t size = sizeof(Settings); // so that a library of another version keeps out
    std::uint64_t collector = 0;
    std::array<char, PATH_MAX> recording{}; // the folder's absolute path
    std::array<char, 256> host{};           // as the names of files begin

    // A thread only counts a function's further calls once this many in a row have been shorter on average.
    std::uint32_t throttleCalls = 100'000; // 0 keeps every call
    std::uint32_t throttleNanoseconds = 10'000;
    // Shell patterns for demangled names, each followed by a line break. A function is recorded if `include` is empty
    // or has a pattern that matches it, and `exclude` has none.
    std::array<char, 16384> include{};
    std::array<char, 16384> exclude{};

    std::uint32_t metricCount = 0;
    std::array<MetricSetting, maxMetrics> metrics{};

    // The probe changes what follows.
    wsrec::Allowance allowance;
    std::atomic<std::uint64_t> threadsWithoutFile = 0;
    std::atomic<std::int32_t> fileError = 0; // errno, for the last of them
    ExitReports exitReports;
};

} // namespace wideshot::probe
