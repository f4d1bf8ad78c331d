#include "collectors/collect/program_file.h"

#include "collectors/control/descriptor.h"
#include "collectors/control/protocol.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/fsuid.h>
#include <sys/stat.h>

#include <cstring>

namespace wideshot::collect {

namespace {

std::string commandComplaint(const std::string &command, int error)
{
    if (error != ENOENT)
        return fmt::format("cannot run {}: {}. It must be a file that you may execute.", command, std::strerror(error));
    if (access(command.c_str(), F_OK) != 0)
        return fmt::format("cannot run {}: command not found. Check its name and PATH.", command);
    if (command.find('/') == std::string::npos)
        return fmt::format("cannot run {0}: command not found. For the one in this folder, give ./{0}", command);
    return fmt::format("cannot run {}: its interpreter was not found. Check its first line.", command);
}

// 0, or an errno value.
int obstacleToRunning(const std::string &path)
{
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || faccessat(AT_FDCWD, path.c_str(), X_OK, AT_EACCESS) != 0)
        return errno;
    return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

bool changesUser(const std::string &path)
{
    struct stat status{};
    const auto group = static_cast<gid_t>(setfsgid(static_cast<gid_t>(-1)));
    return stat(path.c_str(), &status) == 0 &&
           (((status.st_mode & S_ISUID) != 0 && status.st_uid != control::fileUser()) ||
            ((status.st_mode & S_ISGID) != 0 && status.st_gid != group));
}

} // namespace

CommandError::CommandError(const std::string &command, int error)
    : RecordError(commandComplaint(command, error)), status(error == ENOENT ? 127 : 126)
{
}

std::string findProgram(const std::string &command)
{
    if (command.empty() || command.find('/') != std::string::npos) {
        if (const int error = obstacleToRunning(command); error != 0)
            throw CommandError(command, error);
        return command;
    }
    const char *given = std::getenv("PATH");
    const std::string folders = std::string(given != nullptr ? given : "/bin:/usr/bin") + ':';
    int error = ENOENT;
    for (std::size_t begin = 0, end = 0; (end = folders.find(':', begin)) != std::string::npos; begin = end + 1) {
        std::string path = (begin == end ? "." : folders.substr(begin, end - begin)) + '/' + command;
        if (obstacleToRunning(path) == 0)
            return path;
        if (struct stat status{}; stat(path.c_str(), &status) == 0 && !S_ISDIR(status.st_mode))
            error = EACCES;
    }
    throw CommandError(command, error);
}

ProgramKind kindOfProgram(const std::string &path)
{
    if (changesUser(path))
        return ProgramKind::Privileged;
    const UniqueDescriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    ElfW(Ehdr) header{};
    if (pread(file.get(), &header, sizeof header, 0) != sizeof header ||
        std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return ProgramKind::Usual;
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return ProgramKind::OtherWidth;
    for (std::size_t index = 0; index < header.e_phnum; ++index) {
        ElfW(Phdr) segment{};
        const auto place = static_cast<off_t>(header.e_phoff + index * header.e_phentsize);
        if (pread(file.get(), &segment, sizeof segment, place) != sizeof segment || segment.p_type == PT_INTERP)
            return ProgramKind::Usual;
    }
    return ProgramKind::Static;
}

} // namespace wideshot::collect
