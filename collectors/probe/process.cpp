// SPDX-License-Identifier: MIT
#include "collectors/probe/process.h"

#include "collectors/probe/program_file.h"
#include "collectors/probe/thread_list.h"
#include "collectors/probe/thread_log.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace wideshot::probe {

constinit Process process;

namespace {

void (*nextExit)(int) = nullptr;
constinit thread_local int processLockDepth [[gnu::tls_model("initial-exec")]] = 0;

Settings *mapSettings(const char *path)
{
    const int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return nullptr;
    struct stat status{};
    void *mapped = MAP_FAILED;
    if (fstat(descriptor, &status) == 0 && static_cast<std::size_t>(status.st_size) >= sizeof(Settings))
        mapped = mmap(nullptr, sizeof(Settings), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    auto *settings = static_cast<Settings *>(mapped);
    return mapped != MAP_FAILED && settings->size == sizeof(Settings) ? settings : nullptr;
}

Process::Life *mapLife()
{
    void *page = mmap(nullptr, sizeof(Process::Life), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return nullptr;
    madvise(page, sizeof(Process::Life), MADV_WIPEONFORK);
    return new (page) Process::Life{.pid = getpid()};
}

void noteFork()
{
    // One of the program's own handlers may have come first.
    if (const pid_t pid = getpid(); process.life->pid != pid)
        new (process.life) Process::Life{.pid = pid, .begin = Clock::kernelTime()};
}

void noteExit()
{
    if (process.settings != nullptr && !process.isVforkChild())
        endAllThreads(Ending::Exit);
}

// Not for _exit(), whose callers may be in a sandbox that allows little else.
void noteOrderlyExit(int, void *)
{
    noteExit();
    const wsrec::UnseenCalls unseen;
    process.settings->exitReports.makeIfAsked();
}

[[gnu::constructor]] void startProbe()
{
    const wsrec::UnseenCalls unseen;
    nextExit = reinterpret_cast<void (*)(int)>(dlsym(RTLD_NEXT, "_exit"));
    if (process.connect()) {
        pthread_atfork(nullptr, nullptr, noteFork);
        noteExec();
        // Being registered before main's start-up, it runs after the destructors of all libraries.
        on_exit(noteOrderlyExit, nullptr);
    }
}

[[noreturn]] void exitAtOnce(int status)
{
    noteExit();
    if (nextExit != nullptr)
        nextExit(status);
    while (true)
        syscall(SYS_exit_group, status);
}

} // namespace

// Other libraries start before this one, and may have events. The dynamic linker's come before there is an environment.
bool Process::connect()
{
    if (hasLookedForCollector || environ == nullptr)
        return settings != nullptr;
    hasLookedForCollector = true;
    const int error = errno;
    const char *path = secure_getenv(settingsVariable);
    Settings *found = path != nullptr ? mapSettings(path) : nullptr;
    life = found != nullptr ? mapLife() : nullptr;
    if (life != nullptr && watchThreadEnds())
        settings = found;
    errno = error;
    return settings != nullptr;
}

bool Process::isVforkChild() const
{
    return life->pid != 0 && life->pid != getpid();
}

ProcessLock::ProcessLock()
{
    if (processLockDepth++ > 0)
        return;
    pthread_mutex_lock(&process.life->mutex);
    if (process.life->epoch != 0)
        return;
    if (process.life->pid == 0)
        process.life->pid = getpid();
    ++process.generation;
    forgetParentsThreads();
    process.beginEpoch();
}

ProcessLock::~ProcessLock()
{
    if (--processLockDepth == 0)
        pthread_mutex_unlock(&process.life->mutex);
}

bool isRecording() noexcept
{
    return process.connect() && !process.isOver && !process.settings->allowance.isStopped;
}

bool findModule(const char *fileName, std::array<char, PATH_MAX> &path) noexcept
{
    Dl_info library{};
    if (dladdr(&process, &library) == 0)
        return false;
    const auto folderSize = static_cast<int>(std::string_view(library.dli_fname).rfind('/') + 1);
    const int size = std::snprintf(path.data(), path.size(), "%.*s%s", folderSize, library.dli_fname, fileName);
    return static_cast<std::size_t>(size) < path.size();
}

} // namespace wideshot::probe

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

WIDESHOT_EXPORT void _exit(int status)
{
    wideshot::probe::exitAtOnce(status);
}

WIDESHOT_EXPORT void _Exit(int status) noexcept
{
    wideshot::probe::exitAtOnce(status);
}

// Without this, a program that was built with AddressSanitizer refuses to start after a preloaded library.
WIDESHOT_EXPORT const char *__asan_default_options()
{
    return "verify_asan_link_order=0";
}

} // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
