#pragma once

#include "model/mpi_names.h"
#include "model/trace.h"

#include <optional>
#include <string_view>
#include <vector>

// The part that each call path and each lane plays in the analyses of lost time.
namespace wideshot {

// The first three are productive.
enum class TimeClass : std::uint8_t { Computation, Runtime, Io, Communication, Idle };

[[nodiscard]] constexpr bool isLost(TimeClass timeClass)
{
    return timeClass >= TimeClass::Communication;
}

// "I/O", "remote access", "start-up" and so on.
[[nodiscard]] std::string_view operationKindName(OperationKind kind);

struct Role
{
    TimeClass timeClass = TimeClass::Computation;
    std::optional<OperationKind> kind; // of I/O and communication
    bool isMpi = false;
    bool isInit = false;           // MPI_Init and MPI_Init_thread
    bool startsRequest = false;    // MPI_I… and MPI_Start…
    bool completesRequest = false; // MPI_Wait… and MPI_Test…
    bool isTest = false;           // which never blocks
    bool canSend = false;          // a point-to-point message
    bool canReceive = false;
    bool isParallelRegion = false; // of OpenMP
    bool isDeviceWork = true;      // for states on a stream: not a mark that a profiler lays over the GPU's work
    bool isOperator = false;       // of PyTorch
    bool isGloo = false;
    bool waitsForDevice = false; // a call of CUDA or HIP that synchronizes or copies
};

// Whether a thread with no events in that state may be waiting for another. A tensor operator computes.
[[nodiscard]] bool canStandStill(const Trace &trace, PathId path);
// What all such steps are called together.
constexpr std::string_view anyProfilerStep = "ProfilerStep#N";
// Without a step's number, or the address in "<built-in method to of Tensor object at 0x7f3c>".
[[nodiscard]] std::string familyName(std::string_view name);
// "ProfilerStep#12".
[[nodiscard]] bool isProfilerStep(std::string_view name);

// By the name; the file's own category counts only where the name says nothing.
[[nodiscard]] Role roleOf(const Name &name);

// A *call* is an outermost MPI or I/O state. The paths inside one have its role.
struct PathRole : Role
{
    PathId call = rootPath; // itself, an ancestor, or rootPath outside calls
};

enum class LaneRole : std::uint8_t {
    None,   // it has no states, or they are not work
    Thread, // a member of the program
    Worker, // of OpenMP: not its process's first thread, and all its top-level states are parallel regions
    Helper, // any thread of a PyTorch process but its main one: it works for that, and its gaps are nothing
    Stream  // of a GPU
};

struct Roles
{
    std::vector<PathRole> paths;
    std::vector<LaneRole> lanes;
    std::vector<std::optional<LaneId>> mainThreads; // by process; only PyTorch's have one
    // By name: the first of those that differ from it only in a step's number or an object's address.
    std::vector<NameId> families;
    bool isOfPyTorch = false; // some process has a main thread

    // The main thread that a helper or a stream works for; else the lane itself.
    [[nodiscard]] LaneId ownerOf(const Trace &trace, LaneId lane) const
    {
        return mainThreads[trace.lanes[lane].process].value_or(lane);
    }
    // 1 + the family of the path's name, or 0 for the root.
    [[nodiscard]] std::uint32_t familyKeyOf(const Trace &trace, PathId path) const
    {
        return path == rootPath ? 0 : families[trace.paths[path].name] + 1;
    }
    // The thread, with its helpers and streams if it is a main thread. Ascending.
    [[nodiscard]] std::vector<LaneId> lanesOfRank(const Trace &trace, LaneId thread) const;
};

// Made once, in O(paths + the stacks' paths). Only a lane's first stack takes part in these analyses.
[[nodiscard]] const Roles &rolesOf(const Trace &trace);

} // namespace wideshot
