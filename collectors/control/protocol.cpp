#include "collectors/control/protocol.h"

#include <fcntl.h>
#include <sys/fsuid.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <charconv>
#include <cstdlib>

namespace wideshot::control {

std::string encode(const Message &message)
{
    std::string bytes;
    for (const std::string &text : message)
        bytes.append(text, 0, text.find('\0')).push_back('\0');
    return bytes + '\n';
}

Message decode(std::string_view bytes)
{
    Message message;
    for (std::size_t end = 0; (end = bytes.find('\0')) != std::string_view::npos; bytes.remove_prefix(end + 1))
        message.emplace_back(bytes.substr(0, end));
    return bytes == "\n" ? message : Message();
}

Message answerWith(const CollectorStatus &status)
{
    Message answer{std::string(doneAnswer),
                   std::to_string(status.pid),
                   std::to_string(status.programPid),
                   std::to_string(status.startTime),
                   status.command,
                   status.recording};
    answer.insert(answer.end(), status.counters.begin(), status.counters.end());
    return answer;
}

bool readStatus(const Message &answer, CollectorStatus &status)
{
    constexpr std::size_t firstCounter = 6;
    const auto readNumber = [](const std::string &text, auto &number) {
        return std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
    };
    if (answer.size() < firstCounter || !readNumber(answer[1], status.pid) ||
        !readNumber(answer[2], status.programPid) || !readNumber(answer[3], status.startTime))
        return false;
    status.command = answer[4];
    status.recording = answer[5];
    status.counters.assign(answer.begin() + firstCounter, answer.end());
    return true;
}

uid_t fileUser()
{
    return static_cast<uid_t>(setfsuid(static_cast<uid_t>(-1)));
}

// sudo, cron and batch systems drop the variable, so a collector and its viewer may not agree on it.
std::vector<std::string> socketFolders()
{
    const std::string user = std::to_string(fileUser());
    std::vector<std::string> folders{"/run/user/" + user + "/wideshot", "/tmp/wideshot-" + user};
    if (const char *runtime = std::getenv("XDG_RUNTIME_DIR"); runtime != nullptr && runtime[0] == '/')
        folders.insert(folders.begin(), std::string(runtime) + "/wideshot");
    return folders;
}

UniqueDescriptor openPrivateFolder(const std::string &path)
{
    UniqueDescriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    if (!folder || fstat(folder.get(), &status) != 0 || status.st_uid != fileUser() ||
        (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
        return {};
    return folder;
}

sockaddr_un addressIn(const UniqueDescriptor &folder, const std::string &name)
{
    sockaddr_un address{.sun_family = AF_UNIX};
    ("/proc/self/fd/" + std::to_string(folder.get()) + "/" + name).copy(address.sun_path, sizeof address.sun_path - 1);
    return address;
}

} // namespace wideshot::control
