#include "collectors/counters/proc_file.h"

#include "collectors/perf/perf_open.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace wideshot {

namespace {

constexpr std::size_t firstBufferSize = 8192;
// Each holds a page of the kernel's memory.
constexpr std::size_t mostKeptFiles = 8192;

bool isBlank(char letter)
{
    return letter == ' ' || letter == '\n' || letter == '\t';
}

// Empty if the task is gone.
std::string_view statusOfTask(pid_t task)
{
    return ProcFile(fmt::format("/proc/{}/status", task)).readRecord().value_or("");
}

} // namespace

std::optional<std::string_view> ProcFile::read(bool isList)
{
    thread_local std::string buffer(firstBufferSize, '\0');
    UniqueDescriptor file = std::move(m_descriptor);
    if (!file)
        file = UniqueDescriptor(open(m_path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file)
        return std::nullopt;
    std::size_t size = 0;
    ssize_t count = 0;
    do {
        if (buffer.size() - size < firstBufferSize)
            buffer.resize(2 * buffer.size());
        count = pread(file.get(), &buffer[size], buffer.size() - size, static_cast<off_t>(size));
        size += std::max<ssize_t>(count, 0);
    } while (count > 0 && (isList || size == buffer.size()));
    // Descriptors are given out from the lowest, so the number says how many are open.
    if (static_cast<std::size_t>(file.get()) < std::min(descriptorLimit() / 4, mostKeptFiles))
        m_descriptor = std::move(file);
    return count < 0 ? std::nullopt : std::optional(std::string_view(buffer.data(), size));
}

CounterValue takeNumber(std::string_view &text)
{
    const char *begin = std::find_if_not(text.begin(), text.end(), isBlank);
    std::uint64_t number = 0;
    const auto [rest, error] = std::from_chars(begin, text.end(), number);
    text = {std::find_if(rest, text.end(), isBlank), text.end()};
    return error == std::errc{} ? CounterValue(number) : std::nullopt;
}

bool readNumbers(std::string_view text, std::span<std::uint64_t> numbers)
{
    for (std::uint64_t &number : numbers) {
        if (std::ranges::all_of(text, isBlank))
            return false;
        number = takeNumber(text).value_or(0);
    }
    return true;
}

std::string_view textAfter(std::string_view text, std::string_view label)
{
    std::size_t place = text.find(label);
    while (place != std::string_view::npos && place > 0 && text[place - 1] != '\n')
        place = text.find(label, place + 1);
    if (place == std::string_view::npos)
        return {};
    text.remove_prefix(place + label.size());
    return text.substr(0, text.find('\n'));
}

CounterValue numberAfter(std::string_view text, std::string_view label)
{
    std::string_view rest = textAfter(text, label);
    return takeNumber(rest);
}

pid_t parentOf(pid_t process)
{
    return static_cast<pid_t>(numberAfter(statusOfTask(process), "PPid:").value_or(0));
}

pid_t processOf(pid_t thread)
{
    return static_cast<pid_t>(numberAfter(statusOfTask(thread), "Tgid:").value_or(0));
}

// A process whose first thread has ended shows as a zombie while its others run.
bool isRunning(pid_t process)
{
    const std::string_view status = statusOfTask(process);
    const CounterValue threads = numberAfter(status, "Threads:");
    return threads && (*threads > 1 || !textAfter(status, "State:\t").starts_with('Z'));
}

std::vector<pid_t> threadsOf(pid_t pid)
{
    std::vector<pid_t> tids;
    DIR *folder = opendir(("/proc/" + std::to_string(pid) + "/task").c_str());
    if (folder == nullptr)
        return tids;
    while (const dirent *entry = readdir(folder)) {
        std::string_view name = entry->d_name;
        if (const CounterValue tid = takeNumber(name))
            tids.push_back(static_cast<pid_t>(*tid));
    }
    closedir(folder);
    std::ranges::sort(tids);
    return tids;
}

std::string threadFile(pid_t pid, pid_t tid, std::string_view name)
{
    return fmt::format("/proc/{}/task/{}/{}", pid, tid, name);
}

std::vector<pid_t> childrenIn(ProcFile &file)
{
    std::vector<pid_t> children;
    std::string_view text = file.readList().value_or("");
    while (const CounterValue child = takeNumber(text))
        children.push_back(static_cast<pid_t>(*child));
    return children;
}

bool kernelKeepsSchedules()
{
    static const bool keepsThem = [] {
        std::array<std::uint64_t, 3> numbers{};
        return readNumbers(ProcFile("/proc/self/schedstat").readRecord().value_or(""), numbers) && numbers.back() > 0;
    }();
    return keepsThem;
}

std::size_t descriptorLimit()
{
    static const std::size_t limit = perf::raiseDescriptorLimit();
    return limit;
}

std::uint64_t nanosecondsOfTicks(std::uint64_t ticks)
{
    static const std::uint64_t tick = 1'000'000'000 / sysconf(_SC_CLK_TCK);
    return ticks * tick;
}

} // namespace wideshot
