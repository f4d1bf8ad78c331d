// SPDX-License-Identifier: MIT
// Records through OMPT, which the runtimes of LLVM, Intel and others have.
#include "collectors/openmp/constructs.h"
#include "collectors/openmp/ompt.h"
#include "collectors/probe/process.h"
#include "collectors/probe/thread_log.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace wideshot::openmp {

namespace {

// A worker is told of the end of a region, and of its last barrier, only when it is woken for the next. It then finds
// the true time here. These are used again but never freed, so that nothing a runtime does can make one dangle.
struct alignas(64) Team
{
    std::atomic<std::uint64_t> end = UINT64_MAX;
    std::atomic<int> members = 0;
    std::uint32_t name = 0;
    Team *outer = nullptr; // that its master was leading before
    Team *next = nullptr;  // of all that its master has made
};

struct ToolThread
{
    Team *made = nullptr;
    Team *led = nullptr;
    Team *joined = nullptr;
    std::uint64_t lockAskedAt = 0;
};

constinit thread_local ToolThread toolThread [[gnu::tls_model("initial-exec")]];

// An explicit task's data holds its name above these.
constexpr std::uint64_t isNamedTask = 1;
constexpr std::uint64_t isEnteredTask = 2;
constexpr unsigned taskFlagBits = 2;

const void *callBefore(const void *returnAddress)
{
    return returnAddress != nullptr ? static_cast<const char *>(returnAddress) - 1 : nullptr;
}

std::uint64_t endOfJoinedTeam()
{
    return toolThread.joined != nullptr ? toolThread.joined->end.load(std::memory_order_relaxed) : UINT64_MAX;
}

Team *freeTeam()
{
    Team *team = toolThread.made;
    while (team != nullptr && team->members.load(std::memory_order_acquire) != 0)
        team = team->next;
    if (team != nullptr)
        return team;
    const wsrec::UnseenCalls unseen;
    void *memory = std::aligned_alloc(alignof(Team), sizeof(Team));
    return memory != nullptr ? toolThread.made = new (memory) Team{.next = toolThread.made} : nullptr;
}

void onParallelBegin(ompt::Data *, const void *, ompt::Data *region, unsigned, int, const void *returnAddress)
{
    Team *team = freeTeam();
    region->pointer = team;
    if (team == nullptr)
        return;
    team->name = nameAt(Construct::Parallel, callBefore(returnAddress));
    team->end.store(UINT64_MAX, std::memory_order_relaxed);
    team->members.store(1, std::memory_order_relaxed);
    team->outer = std::exchange(toolThread.led, team);
}

// By now the runtime may have given the region's data to another.
void onParallelEnd(ompt::Data *, ompt::Data *, int, const void *)
{
    if (toolThread.led != nullptr)
        --std::exchange(toolThread.led, toolThread.led->outer)->members;
}

// Null leaves the team that it had joined.
void join(Team *team)
{
    if (const probe::HeldLog log; log)
        log->shareEnd(team != nullptr ? &team->end : nullptr);
    if (team != nullptr)
        ++team->members;
    if (Team *left = std::exchange(toolThread.joined, team))
        --left->members;
}

void beginImplicitTask(Team *team, bool isWorker)
{
    if (isWorker)
        join(team);
    enterNamed(team != nullptr ? team->name : nameAt(Construct::Parallel, nullptr));
}

void endImplicitTask(bool isWorker)
{
    const std::uint64_t time = leaveNamed(endOfJoinedTeam());
    if (!isWorker && toolThread.led != nullptr)
        toolThread.led->end.store(time, std::memory_order_relaxed);
    if (isWorker)
        join(nullptr);
}

void onImplicitTask(ompt::Endpoint endpoint, ompt::Data *region, ompt::Data *, unsigned, unsigned index, int flags)
{
    if ((flags & ompt::initialTask) != 0)
        return;
    if (endpoint == ompt::Endpoint::Begin)
        beginImplicitTask(region != nullptr ? static_cast<Team *>(region->pointer) : nullptr, index != 0);
    else
        endImplicitTask(index != 0);
}

void pass(ompt::Endpoint endpoint, Construct construct)
{
    if (endpoint == ompt::Endpoint::Begin)
        enter(construct);
    else
        leave(construct, endOfJoinedTeam());
}

void onWork(ompt::Work work, ompt::Endpoint endpoint, ompt::Data *, ompt::Data *, std::uint64_t, const void *)
{
    using ompt::Work;
    if (work == Work::Loop || work == Work::Workshare || (work >= Work::StaticLoop && work <= Work::OtherLoop))
        pass(endpoint, Construct::Loop);
    else if (work == Work::Sections)
        pass(endpoint, Construct::Sections);
    else if (work == Work::SingleExecutor)
        pass(endpoint, Construct::Single);
}

void onSyncWait(ompt::SyncRegion region, ompt::Endpoint endpoint, ompt::Data *, ompt::Data *, const void *)
{
    switch (region) {
    case ompt::SyncRegion::ExplicitBarrier:
        return pass(endpoint, Construct::Barrier);
    case ompt::SyncRegion::TaskWait:
        return pass(endpoint, Construct::TaskWait);
    case ompt::SyncRegion::TaskGroup:
        return pass(endpoint, Construct::TaskGroupWait);
    default:
        return pass(endpoint, Construct::ImplicitBarrier);
    }
}

void onTaskCreate(ompt::Data *, const void *, ompt::Data *task, int flags, int, const void *returnAddress)
{
    if ((flags & ompt::explicitTask) != 0)
        task->value = std::uint64_t{nameAt(Construct::Task, callBefore(returnAddress))} << taskFlagBits | isNamedTask;
}

// A switch goes into a task that starts or resumes, or out of an untied one that is put aside.
void onTaskSchedule(ompt::Data *prior, ompt::TaskStatus status, ompt::Data *next)
{
    using ompt::TaskStatus;
    const bool switches = status == TaskStatus::Switch || status == TaskStatus::Yield;
    const bool ends = status == TaskStatus::Complete || status == TaskStatus::Cancel || status == TaskStatus::Detach;
    if (switches && next != nullptr && (next->value & (isNamedTask | isEnteredTask)) == isNamedTask) {
        next->value |= isEnteredTask;
        enterNamed(static_cast<std::uint32_t>(next->value >> taskFlagBits));
    } else if ((switches || ends) && prior != nullptr && (prior->value & isEnteredTask) != 0) {
        prior->value &= ~isEnteredTask;
        leaveNamed();
    }
}

bool isLock(ompt::Mutex mutex)
{
    return mutex == ompt::Mutex::Lock || mutex == ompt::Mutex::NestLock;
}

// Nothing follows where a lock was only tested, or is held already.
void onMutexAcquire(ompt::Mutex mutex, unsigned, unsigned, std::uint64_t, const void *)
{
    if (mutex == ompt::Mutex::Critical)
        enter(Construct::CriticalWait);
    else if (mutex == ompt::Mutex::Ordered)
        enter(Construct::OrderedWait);
    else if (isLock(mutex))
        toolThread.lockAskedAt = now();
}

void onMutexAcquired(ompt::Mutex mutex, std::uint64_t, const void *)
{
    if (mutex == ompt::Mutex::Critical) {
        leave(Construct::CriticalWait);
        enter(Construct::Critical);
    } else if (mutex == ompt::Mutex::Ordered) {
        leave(Construct::OrderedWait);
        enter(Construct::Ordered);
    } else if (isLock(mutex)) {
        leaveBegunAt(Construct::LockWait, std::exchange(toolThread.lockAskedAt, 0));
    }
}

void onMutexReleased(ompt::Mutex mutex, std::uint64_t, const void *)
{
    if (mutex == ompt::Mutex::Critical)
        leave(Construct::Critical);
    else if (mutex == ompt::Mutex::Ordered)
        leave(Construct::Ordered);
}

int initialiseTool(ompt::Lookup lookup, int, ompt::Data *)
{
    const auto setCallback = reinterpret_cast<ompt::SetCallback>(lookup("ompt_set_callback"));
    if (setCallback == nullptr)
        return 0;
    const auto set = [&](ompt::Event event, auto *callback) {
        setCallback(event, reinterpret_cast<ompt::Function>(callback));
    };
    set(ompt::Event::ParallelBegin, onParallelBegin);
    set(ompt::Event::ParallelEnd, onParallelEnd);
    set(ompt::Event::ImplicitTask, onImplicitTask);
    set(ompt::Event::Work, onWork);
    set(ompt::Event::SyncRegionWait, onSyncWait);
    set(ompt::Event::TaskCreate, onTaskCreate);
    set(ompt::Event::TaskSchedule, onTaskSchedule);
    set(ompt::Event::MutexAcquire, onMutexAcquire);
    set(ompt::Event::MutexAcquired, onMutexAcquired);
    set(ompt::Event::MutexReleased, onMutexReleased);
    return 1;
}

ompt::Tool *startToolIn(void *library, unsigned version, const char *runtime)
{
    const auto start = reinterpret_cast<ompt::StartTool>(dlsym(library, "ompt_start_tool"));
    return start != nullptr ? start(version, runtime) : nullptr;
}

// The one that the runtime would have started without this library.
ompt::Tool *startUsersTool(unsigned version, const char *runtime)
{
    ompt::Tool *tool = startToolIn(RTLD_NEXT, version, runtime);
    const char *paths = std::getenv("OMP_TOOL_LIBRARIES");
    while (tool == nullptr && paths != nullptr && *paths != '\0') {
        const std::size_t length = std::strcspn(paths, ":");
        std::array<char, PATH_MAX> path{};
        std::snprintf(path.data(), path.size(), "%.*s", static_cast<int>(length), paths);
        if (void *library = length > 0 ? dlopen(path.data(), RTLD_LAZY) : nullptr)
            tool = startToolIn(library, version, runtime);
        paths += length + (paths[length] == ':' ? 1 : 0);
    }
    return tool;
}

// A runtime serves one tool. Given none, LLVM's starts its own for a program with ThreadSanitizer.
ompt::Tool *chooseTool(unsigned version, const char *runtime)
{
    static ompt::Tool recorder{initialiseTool, [](ompt::Data *) {}, {}};
    ompt::Tool *other = startUsersTool(version, runtime);
    const bool givesWay = other != nullptr || dlsym(RTLD_DEFAULT, "__tsan_init") != nullptr;
    dlerror();
    if (!probe::isRecording())
        return other;
    if (givesWay) {
        probe::writeNotice(wsrec::NoticeKind::Incomplete, 1,
                           "OpenMP was not recorded, as the program runs another OMPT tool. Run it without that.");
    }
    return givesWay ? other : &recorder;
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" WIDESHOT_EXPORT ompt::Tool *ompt_start_tool(unsigned version, const char *runtime)
{
    return chooseTool(version, runtime);
}

} // namespace wideshot::openmp
