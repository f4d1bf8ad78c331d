#pragma once

#include "model/types.h"

#include <array>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

// The work that the kernel did while each user function ran.
namespace wideshot {

struct Trace;

enum class KernelGroup : std::uint8_t { Syscall, Irq, BottomHalf, Scheduler, Exception, Signal, Socket, Tcp, Icmp };
constexpr std::size_t kernelGroupCount = 9;
constexpr std::string_view allKernelGroups = "KERNEL";

// "SYSCALL", "BH" and so on.
[[nodiscard]] std::string_view kernelGroupName(KernelGroup group);
// "system calls", "deferred interrupt work" and so on.
[[nodiscard]] std::string_view kernelGroupMeaning(KernelGroup group);
[[nodiscard]] std::optional<KernelGroup> kernelGroupNamed(std::string_view name);

// Of some kernel routines.
struct KernelSums
{
    std::optional<std::int64_t> calls;
    std::optional<Time> inclusive; // with the routines that they call, so those of groups overlap
    std::optional<Time> exclusive; // those of the groups add up to the kernel's time

    void add(const KernelSums &other);
    // Whether it is known that they ran.
    [[nodiscard]] bool hasAny() const { return calls > 0 || inclusive > 0 || exclusive > 0; }
};

// Whether the user functions that a function calls count as part of it.
enum class Children : std::uint8_t { Without, With };

// A name of a Kernel lane: a system call, an interrupt, a probe.
struct KernelRoutine
{
    NameId name = 0;
    KernelSums sums;
};

// One function's time, without its children or with them.
struct KernelSplit
{
    std::optional<Time> time; // in user mode and in the kernel
    KernelSums all;           // of a recording that lacks some groups, only what it has
    bool isPartial = false;   // in that case
    std::array<KernelSums, kernelGroupCount> groups;
    std::vector<KernelSums> symbols; // as KernelProfile has them
    // Only recordings have these two.
    KernelSums preempted;                // the part of the scheduler's in which the thread did not choose to wait
    std::vector<KernelRoutine> routines; // all that ran, by ascending name

    // Unknown if it is partial.
    [[nodiscard]] std::optional<Time> kernelTime() const { return isPartial ? std::nullopt : all.exclusive; }
    [[nodiscard]] std::optional<Time> userTime() const;
    // Null if it is not among the routines.
    [[nodiscard]] const KernelSums *sumsOfRoutine(NameId name) const;
    void add(const KernelSplit &other);
};

struct KernelFunction
{
    NameId name = 0;
    KernelSplit own;
    KernelSplit withChildren;

    [[nodiscard]] const KernelSplit &split(Children children) const
    {
        return children == Children::With ? withChildren : own;
    }
};

// What is unknown on one of the lanes is unknown in their sum.
struct KernelProfile
{
    bool hasGroups = false;
    std::vector<std::string> symbols;      // the routines that were measured for each function
    std::vector<KernelFunction> functions; // by ascending name; none without groups or symbols
    std::optional<KernelSplit> outside;    // of a recording: outside every function; see statelessThreadsAmong()
};

// What stands for that time in tables and pictures.
constexpr std::string_view outsideFunctions = "(outside any function)";

// Which functions a thread that has both states and samples is read by.
enum class UserFunctions : std::uint8_t { Own, Sampled };
// Those that a profile of the metric has.
[[nodiscard]] UserFunctions userFunctionsOf(const Trace &trace, MetricId metric);

// Any of a thread's lanes stands for all of them. Calls are those that begin in the range, and times are clipped to it.
// On all cores; throws Cancelled.
[[nodiscard]] KernelProfile kernelProfile(const Trace &trace, const Scope &scope, const std::stop_token &stop = {},
                                          UserFunctions functions = UserFunctions::Own);

} // namespace wideshot
