// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>

// As much of OpenMP 5's tool interface as is used here. The standard fixes these values, and only some compilers have
// a header for them.
namespace wideshot::openmp::ompt {

union Data {
    std::uint64_t value;
    void *pointer;
};

enum class Event : int {
    ParallelBegin = 3,
    ParallelEnd = 4,
    TaskCreate = 5,
    TaskSchedule = 6,
    ImplicitTask = 7,
    SyncRegionWait = 16,
    MutexReleased = 17,
    Work = 20,
    MutexAcquire = 26,
    MutexAcquired = 27
};

enum class Endpoint : int { Begin = 1, End = 2 };
enum class SyncRegion : int { ExplicitBarrier = 3, TaskWait = 5, TaskGroup = 6 }; // the rest are implicit barriers
enum class Work : int { Loop = 1, Sections = 2, SingleExecutor = 3, Workshare = 5, StaticLoop = 10, OtherLoop = 13 };
enum class Mutex : int { Lock = 1, NestLock = 3, Critical = 5, Ordered = 7 };
enum class TaskStatus : int { Complete = 1, Yield = 2, Cancel = 3, Detach = 4, Switch = 7 };

constexpr int initialTask = 1;
constexpr int explicitTask = 4;

using Function = void (*)();
using Lookup = Function (*)(const char *name);
using SetCallback = int (*)(Event event, Function callback);

struct Tool
{
    int (*initialise)(Lookup lookup, int device, Data *tool);
    void (*finalise)(Data *tool);
    Data data;
};

using StartTool = Tool *(*)(unsigned version, const char *runtime);

} // namespace wideshot::openmp::ompt
