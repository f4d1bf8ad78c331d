#pragma once

#include "collectors/control/descriptor.h"
#include "collectors/counters/counter_log.h"

#include <string>
#include <string_view>
#include <vector>

namespace wideshot {

// A file of /proc that is read again and again. It stays open while descriptors are plentiful.
class ProcFile
{
public:
    explicit ProcFile(std::string path) : m_path(std::move(path)) {}

    // Its text as it is now, which lasts until this thread reads any ProcFile again. Nothing if it cannot be read.
    // That of one record comes whole from one read; a list may not.
    [[nodiscard]] std::optional<std::string_view> readRecord() { return read(false); }
    [[nodiscard]] std::optional<std::string_view> readList() { return read(true); }

private:
    [[nodiscard]] std::optional<std::string_view> read(bool isList);

    std::string m_path;
    UniqueDescriptor m_descriptor;
};

// Takes the next word off a text, and gives nothing unless it is a number.
CounterValue takeNumber(std::string_view &text);
// Fills `numbers` from the start of a text. Words that are no numbers give 0. False if there are too few.
[[nodiscard]] bool readNumbers(std::string_view text, std::span<std::uint64_t> numbers);
// What follows `label` on the line that starts with it.
[[nodiscard]] std::string_view textAfter(std::string_view text, std::string_view label);
[[nodiscard]] CounterValue numberAfter(std::string_view text, std::string_view label);

// These two give 0 if it is unknown.
[[nodiscard]] pid_t parentOf(pid_t process);
[[nodiscard]] pid_t processOf(pid_t thread);
[[nodiscard]] bool isRunning(pid_t process);
// Ascending. Empty if the process is gone.
[[nodiscard]] std::vector<pid_t> threadsOf(pid_t pid);
[[nodiscard]] std::string threadFile(pid_t pid, pid_t tid, std::string_view name);
// From a thread's `children`.
[[nodiscard]] std::vector<pid_t> childrenIn(ProcFile &file);

// Whether a thread's `schedstat` is there, and holds more than zeros.
[[nodiscard]] bool kernelKeepsSchedules();

// How many descriptors this process may have. The first call raises that as far as it can.
[[nodiscard]] std::size_t descriptorLimit();
[[nodiscard]] std::uint64_t nanosecondsOfTicks(std::uint64_t ticks);

} // namespace wideshot
