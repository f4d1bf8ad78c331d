#include "collectors/kernel/keeper.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

namespace wideshot::tracing {

namespace {

std::vector<int> descriptorsOtherThan(std::vector<int> kept)
{
    std::ranges::sort(kept);
    std::vector<int> others;
    std::error_code error;
    for (const auto &entry : std::filesystem::directory_iterator("/proc/self/fd", error)) {
        if (const int descriptor = std::stoi(entry.path().filename()); !std::ranges::binary_search(kept, descriptor))
            others.push_back(descriptor);
    }
    return others;
}

} // namespace

Keeper startKeeper(std::vector<int> descriptors, const std::function<void()> &cleanUp)
{
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) != 0)
        return {};
    const UniqueDescriptor watched(ends[0]);
    UniqueDescriptor leash(ends[1]);
    descriptors.push_back(watched.get());
    const std::vector<int> others = descriptorsOtherThan(std::move(descriptors));
    // A fork that sends no signal when it ends.
    if (const long pid = others.empty() ? -1 : syscall(SYS_clone, 0, 0, 0, 0, 0); pid != 0)
        return {std::move(leash), static_cast<pid_t>(pid)};

    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    setsid();
    prctl(PR_SET_NAME, "wideshot-keeper");
    for (const int descriptor : others)
        close(descriptor);
    // Its folder would keep a file system busy.
    std::ignore = chdir("/");
    char nothing = 0;
    std::ignore = read(watched.get(), &nothing, 1);
    cleanUp();
    _exit(0);
}

} // namespace wideshot::tracing
