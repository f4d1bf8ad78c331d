#include "collectors/tracefs/tracefs.h"

#include <linux/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

namespace wideshot::tracefs {

namespace {

// libtracefs is not used, as it mounts tracefs for good where it finds none.
struct TracefsRoot
{
    std::string path;
    std::string obstacle;
};

int detachedMount()
{
    const auto context = static_cast<int>(syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC));
    if (context < 0)
        return -1;
    const long mount = syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) == 0
                           ? syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0)
                           : -1;
    close(context);
    return static_cast<int>(mount);
}

bool hasReadableEvents(const std::string &path)
{
    return std::ifstream(path + "/available_events").is_open();
}

TracefsRoot findTracefsRoot()
{
    if (const std::string usual = "/sys/kernel/tracing"; hasReadableEvents(usual))
        return {.path = usual};
    if (const int mount = detachedMount(); mount >= 0) {
        if (const std::string path = "/proc/self/fd/" + std::to_string(mount); hasReadableEvents(path))
            return {.path = path};
        close(mount);
    }
    if (geteuid() != 0)
        return {.obstacle = "only root may read the kernel's tracepoints here; run it with sudo"};
    return {.obstacle = "tracefs is not mounted, and cannot be from here; mount it at /sys/kernel/tracing, or give "
                        "the container CAP_SYS_ADMIN"};
}

const TracefsRoot &tracefsRoot()
{
    static const TracefsRoot root = findTracefsRoot();
    return root;
}

std::string readTracefsFile(const std::string &name)
{
    std::ostringstream text;
    if (obstacle().empty())
        text << std::ifstream(pathOf(name)).rdbuf();
    return std::move(text).str();
}

std::string readEventFile(std::string_view tracepoint, const char *file)
{
    std::string folder(tracepoint);
    if (std::ranges::count(folder, ':') != 1 || folder.find_first_of("/.") != std::string::npos)
        return {};
    std::ranges::replace(folder, ':', '/');
    return readTracefsFile("events/" + folder + '/' + file);
}

} // namespace

const std::string &obstacle()
{
    return tracefsRoot().obstacle;
}

std::optional<std::uint64_t> idOf(std::string_view tracepoint)
{
    std::uint64_t id = 0;
    return std::istringstream(readEventFile(tracepoint, "id")) >> id ? std::optional(id) : std::nullopt;
}

std::string formatOf(std::string_view tracepoint)
{
    return readEventFile(tracepoint, "format");
}

std::string pathOf(std::string_view name)
{
    return obstacle().empty() ? tracefsRoot().path + '/' + std::string(name) : "";
}

std::vector<std::string> tracepoints()
{
    std::istringstream lines(readTracefsFile("available_events"));
    std::vector<std::string> names(std::istream_iterator<std::string>(lines), {});
    std::ranges::sort(names);
    return names;
}

} // namespace wideshot::tracefs
