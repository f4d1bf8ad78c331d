#pragma once

#include "model/analysis/kernel_table.h"

// The rows of the kernel's tables.
namespace wideshot {

struct KernelQuery
{
    const Trace &trace;
    const Scope &scope;
    const NameSet *names = nullptr;
    UserFunctions functions = UserFunctions::Own;
    std::stop_token stop;
};

// A function, or the time outside all of them.
struct KernelUser
{
    std::optional<NameId> name;
    KernelSplit own;
    KernelSplit withChildren;
    bool isOfStateless = false; // see statelessThreadsAmong()
};

// What a group or a symbol did for a function, outside functions, or for whole lanes.
struct KernelEntry
{
    std::optional<NameId> name;
    bool isOutside = false;
    bool isOfStateless = false;
    std::optional<LaneId> lane; // of several stateless threads, the one with the most time
    std::string_view subject;
    KernelSums own;
    KernelSums withChildren;
    KernelSums preempted;     // of the scheduler's own
    std::optional<Time> time; // these three are the function's
    std::optional<Time> userTime;
    std::optional<Time> userTimeWithChildren;
};

// These throw Cancelled. The most kernel time comes first, and stateless threads last.
[[nodiscard]] std::vector<KernelUser> kernelUsers(const KernelQuery &query);
// Not by function or process. By thread, they are in the order of the lanes and groups.
[[nodiscard]] std::vector<KernelEntry> kernelEntries(const KernelQuery &query, KernelBy by);

} // namespace wideshot
