#include "model/analysis/kernel_entries.h"

#include "model/analysis/profile_asides.h"
#include "model/analysis/recorded_kernel.h"
#include "model/analysis/stateless_threads.h"
#include "model/thread_lanes.h"

#include <oneapi/tbb/parallel_for.h>

#include <map>

namespace wideshot {
namespace {

auto weightOfKernelSums(const KernelSums &own, const KernelSums &withChildren)
{
    return std::tuple(own.exclusive, own.inclusive, own.calls, withChildren.exclusive, withChildren.inclusive);
}

KernelEntry kernelEntryOf(const KernelUser &user, std::string_view subject, KernelSums own, KernelSums withChildren)
{
    return {.name = user.name,
            .isOutside = !user.name,
            .isOfStateless = user.isOfStateless,
            .subject = subject,
            .own = own,
            .withChildren = withChildren,
            .time = user.own.time,
            .userTime = user.own.userTime(),
            .userTimeWithChildren = user.withChildren.userTime()};
}

KernelEntry groupEntryOf(const KernelUser &user, std::size_t index)
{
    const auto group = static_cast<KernelGroup>(index);
    KernelEntry entry =
        kernelEntryOf(user, kernelGroupName(group), user.own.groups[index], user.withChildren.groups[index]);
    if (group == KernelGroup::Scheduler)
        entry.preempted = user.own.preempted;
    return entry;
}

std::vector<KernelEntry> entriesOfUsers(const KernelQuery &query, bool areOfSymbols)
{
    const Trace &trace = query.trace;
    std::vector<KernelEntry> entries;
    const auto add = [&](const KernelEntry &entry) {
        if (entry.own.hasAny() || entry.withChildren.hasAny())
            entries.push_back(entry);
    };
    for (const KernelUser &user : kernelUsers(query)) {
        if (!areOfSymbols) {
            for (std::size_t group = 0; group < kernelGroupCount; ++group)
                add(groupEntryOf(user, group));
        } else if (trace.storedProfile) {
            for (std::size_t symbol = 0; symbol < user.own.symbols.size(); ++symbol) {
                add(kernelEntryOf(user, trace.storedProfile->kernelSymbols[symbol].subject, user.own.symbols[symbol],
                                  user.withChildren.symbols[symbol]));
            }
        } else {
            for (const auto &[routine, withChildren] : user.withChildren.routines) {
                const KernelSums *own = user.own.sumsOfRoutine(routine);
                add(kernelEntryOf(user, trace.names[routine].text, own ? *own : KernelSums{0, 0, 0}, withChildren));
            }
        }
    }
    return entries;
}

// A recording's groups all have rows, so that those which did not run can be told from those which are unknown.
std::vector<KernelEntry> entriesOfThread(const KernelQuery &query)
{
    std::optional<KernelUser> total;
    for (const KernelUser &user : kernelUsers(query)) {
        if (total)
            total->own.add(user.own);
        else
            total = user;
    }
    std::vector<KernelEntry> entries;
    for (std::size_t group = 0; total && group < kernelGroupCount; ++group) {
        if (query.trace.storedProfile ? total->own.groups[group].hasAny() : group < recordedGroupCount)
            entries.push_back(groupEntryOf(*total, group));
    }
    return entries;
}

std::vector<KernelEntry> entriesOfEachThread(const KernelQuery &query, KernelBy by)
{
    const std::vector<LaneId> threads = threadsOf(query.trace, query.scope.lanes);
    const std::vector<LaneId> stateless = statelessThreadsAmong(query.trace, query.scope.lanes);
    std::vector<std::vector<KernelEntry>> ofThreads(threads.size());
    tbb::parallel_for(std::size_t{0}, threads.size(), [&](std::size_t index) {
        const Scope scope{query.scope.range, {threads[index]}};
        const KernelQuery ofThread{query.trace, scope, query.names, query.functions, query.stop};
        ofThreads[index] =
            by == KernelBy::Thread ? entriesOfThread(ofThread) : entriesOfUsers(ofThread, by == KernelBy::Symbol);
        for (KernelEntry &entry : ofThreads[index]) {
            entry.lane = threads[index];
            entry.isOfStateless = entry.isOutside && std::ranges::binary_search(stateless, threads[index]);
        }
    });
    std::vector<KernelEntry> entries;
    std::ranges::copy(ofThreads | std::views::join, std::back_inserter(entries));
    return entries;
}

// So that a click on such a row leads to one of its own threads.
void findBusiestStateless(const KernelQuery &query, KernelBy by, std::span<KernelEntry> entries)
{
    const Scope scope{query.scope.range, statelessThreadsAmong(query.trace, query.scope.lanes)};
    std::map<std::string_view, std::pair<std::optional<Time>, std::optional<LaneId>>> busiest;
    for (const KernelEntry &entry :
         entriesOfEachThread({query.trace, scope, query.names, query.functions, query.stop}, by)) {
        if (entry.isOutside)
            busiest[entry.subject] = std::max(busiest[entry.subject], {entry.own.exclusive, entry.lane});
    }
    for (KernelEntry &entry : entries) {
        if (entry.isOfStateless)
            entry.lane = busiest[entry.subject].second;
    }
}

} // namespace

std::vector<KernelUser> kernelUsers(const KernelQuery &query)
{
    KernelProfile profile = kernelProfile(query.trace, query.scope, query.stop, query.functions);
    std::vector<KernelUser> users;
    for (auto &[name, own, withChildren] : profile.functions) {
        if (query.names == nullptr || (*query.names)[name])
            users.push_back({name, std::move(own), std::move(withChildren)});
    }
    if (profile.outside && query.names == nullptr)
        users.push_back({std::nullopt, *profile.outside, *profile.outside});
    std::ranges::stable_sort(users, std::greater(), [](const KernelUser &each) {
        return std::pair(weightOfKernelSums(each.own.all, each.withChildren.all), each.own.time);
    });
    if (const Scope stateless{query.scope.range, statelessThreadsAmong(query.trace, query.scope.lanes)};
        !stateless.lanes.empty() && query.names == nullptr) {
        if (const auto outside = kernelProfile(query.trace, stateless, query.stop, query.functions).outside)
            users.push_back({std::nullopt, *outside, *outside, true});
    }
    return users;
}

std::vector<KernelEntry> kernelEntries(const KernelQuery &query, KernelBy by)
{
    if (by == KernelBy::Thread)
        return entriesOfEachThread(query, by);
    std::vector<KernelEntry> entries =
        by == KernelBy::Lane ? entriesOfEachThread(query, by) : entriesOfUsers(query, by == KernelBy::Symbol);
    if (by != KernelBy::Lane)
        findBusiestStateless(query, by, entries);
    std::ranges::stable_sort(entries, std::greater(), [](const KernelEntry &entry) {
        return std::pair(!entry.isOfStateless, weightOfKernelSums(entry.own, entry.withChildren));
    });
    if (by == KernelBy::Symbol) {
        for (const AsideSum &sum : sumAsides(query.trace, query.scope.lanes, AsideKind::KernelRoutine)) {
            if (query.names == nullptr || (*query.names)[sum.name])
                entries.push_back(
                    {.subject = query.trace.names[sum.name].text, .own = {sum.calls, sum.inclusive, sum.exclusive}});
        }
    }
    return entries;
}

} // namespace wideshot
