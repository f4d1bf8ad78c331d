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
