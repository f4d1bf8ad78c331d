#include "collectors/collect/system.h"

#include "collectors/control/descriptor.h"
#include "collectors/perf/clock_offset.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/random.h>
#include <sys/utsname.h>

#include <array>
#include <filesystem>

namespace wideshot::collect {

namespace {

// Empty if there is none.
std::string statusField(pid_t process, std::string_view name)
{
    const std::string key = fmt::format("\n{}:\t", name);
    std::string status = contentOf(fmt::format("/proc/{}/status", process));
    const std::size_t at = status.find(key);
    status.erase(0, at == std::string::npos ? at : at + key.size());
    return status.substr(0, status.find('\n'));
}

} // namespace

std::string contentOf(const std::string &path)
{
    const UniqueDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string content;
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = read(file.get(), buffer.data(), buffer.size())) > 0;)
        content.append(buffer.data(), static_cast<std::size_t>(size));
    return content;
}

std::vector<std::string> commandLineOf(pid_t process)
{
    const std::string content = contentOf(fmt::format("/proc/{}/cmdline", process));
    std::vector<std::string> words;
    for (std::size_t at = 0; at < content.size(); at += words.back().size() + 1)
        words.emplace_back(content.c_str() + at);
    return words;
}

pid_t parentOf(pid_t process)
{
    return std::atoi(statusField(process, "PPid").c_str());
}

pid_t processOf(pid_t thread)
{
    return std::atoi(statusField(thread, "Tgid").c_str());
}

// A process whose first thread has ended shows as a zombie while its others run.
bool isRunning(pid_t process)
{
    const std::string threads = statusField(process, "Threads");
    return !threads.empty() && (std::stoi(threads) > 1 || !statusField(process, "State").starts_with('Z'));
}

std::string variable(const char *name)
{
    const char *value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::string hostName()
{
    utsname system{};
    uname(&system);
    return system.nodename;
}

std::string hostIdentity()
{
    std::string clock = contentOf("/proc/sys/kernel/random/boot_id");
    clock = clock.substr(0, clock.find('\n'));
    if (const std::int64_t offset = perf::clockOffset(); offset != 0)
        clock += fmt::format("{:+}", offset);
    std::error_code unknown;
    return clock + ' ' + std::filesystem::read_symlink("/proc/self/ns/net", unknown).string();
}

std::uint64_t randomNumber()
{
    std::uint64_t number = 0;
    if (getentropy(&number, sizeof number) != 0)
        throw std::system_error(errno, std::generic_category(), "the system gives no random numbers");
    return number;
}

std::string digestOf(const std::string &text)
{
    return fmt::format("{:016x}", std::hash<std::string>()(text));
}

void fillStandardDescriptors()
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor) {
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
    }
}

void dropInheritedDescriptors()
{
    const UniqueDescriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
    dup2(nothing.get(), STDIN_FILENO);
    dup2(nothing.get(), STDOUT_FILENO);
    std::error_code noProc;
    for (const auto &entry : std::filesystem::directory_iterator("/proc/self/fd", noProc)) {
        const int descriptor = std::stoi(entry.path().filename());
        if (descriptor > STDERR_FILENO && fcntl(descriptor, F_GETFD) == 0)
            close(descriptor);
    }
}

} // namespace wideshot::collect
