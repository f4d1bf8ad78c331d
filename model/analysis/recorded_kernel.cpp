#include "model/analysis/recorded_kernel.h"

#include "model/analysis/arithmetic.h"
#include "model/analysis/chunked_tallies.h"
#include "model/analysis/profile.h"
#include "model/analysis/stateless_threads.h"
#include "model/memo.h"
#include "model/progress.h"
#include "model/thread_lanes.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <bitset>
#include <map>

namespace wideshot {
namespace {

using KernelGroupSet = std::bitset<kernelGroupCount>;

KernelGroupSet coveredGroups(const Trace &trace)
{
    KernelGroupSet covered;
    for (const std::string &name : trace.kernelCoverage.groups) {
        if (const std::optional<KernelGroup> group = kernelGroupNamed(name))
            covered.set(static_cast<std::size_t>(*group));
    }
    return covered;
}

// What a call path of a Kernel lane counts for.
struct KernelPath
{
    std::optional<KernelGroup> group; // that its time belongs to
    bool isOfGroup = false;           // it is no probe
    bool isPreempted = false;
    KernelGroupSet openGroups;
    PathId nextRoutine = rootPath; // the nearest ancestor that is the outermost of its name

    [[nodiscard]] std::optional<std::size_t> part() const
    {
        return group ? std::optional(isPreempted ? preemptedPart : static_cast<std::size_t>(*group)) : std::nullopt;
    }
};

struct KernelIndex
{
    absl::flat_hash_map<PathId, KernelPath> paths{{rootPath, {}}};
    std::vector<ChunkedTallies> ofLanes; // by the lane of the user functions
};

const Stack &firstStackOf(const Trace &trace, LaneId lane)
{
    static const Stack none;
    return trace.lanes[lane].stackCount > 0 ? trace.stacks[trace.lanes[lane].firstStack] : none;
}

KernelPath describeKernelPath(const Trace &trace, PathId id, KernelPath outer, const KernelGroupSet &covered)
{
    const Path &path = trace.paths[id];
    if (trace.paths[path.parent].isOutermost)
        outer.nextRoutine = path.parent;
    const std::optional<KernelGroup> group = kernelGroupOf(trace.names[path.name]);
    outer.isOfGroup = group && covered[static_cast<std::size_t>(*group)];
    if (outer.isOfGroup) {
        outer.group = group;
        outer.isPreempted = kernelPartOf(trace.names[path.name]) == preemptedPart;
        outer.openGroups.set(static_cast<std::size_t>(*group));
    }
    return outer;
}

KernelIndex indexKernelLanes(const Trace &trace)
{
    const KernelGroupSet covered = coveredGroups(trace);
    KernelIndex index{.ofLanes = std::vector<ChunkedTallies>(trace.lanes.size())};
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        if (trace.lanes[lane].kind != LaneKind::Kernel)
            continue;
        const Stack &kernel = firstStackOf(trace, lane);
        for (const PathId path : kernel.paths) {
            if (!index.paths.contains(path))
                index.paths.emplace(path,
                                    describeKernelPath(trace, path, index.paths[trace.paths[path].parent], covered));
        }
        for (const std::optional<LaneId> user :
             {trace.lanes[lane].thread, companionOf(trace, lane, LaneKind::Sampled)}) {
            if (user)
                index.ofLanes[*user] = ChunkedTallies({kernel.times, firstStackOf(trace, *user).times});
        }
    }
    return index;
}

// Made on one thread, so a task of a parallel loop may wait for it.
const KernelIndex &kernelIndexOf(const Trace &trace)
{
    return trace.memo->get<KernelIndex>({}, [&] { return indexKernelLanes(trace); });
}

// The calls and the time of each pair of a user path and a kernel path. At equal times, the user's events come first.
class KernelMerger
{
public:
    static constexpr unsigned userShift = 32;

    KernelMerger(const Trace &trace, const Stack &user, const Stack &kernel, Tallies &tallies)
        : m_trace(trace), m_user(user), m_kernel(kernel), m_tallies(tallies)
    {
    }

    void merge(TimeRange range)
    {
        const std::size_t first = m_kernel.times.lowerBound(range.begin);
        m_now = range.begin;
        m_kernelPath = openPath(m_trace, m_kernel, first);
        moveUserTo(m_user.times.lowerBound(range.begin + 1));
        m_kernel.times.forEach(first, m_kernel.times.lowerBoundFrom(range.end, first),
                               [&](std::size_t event, Time time) {
                                   waitUntil(time);
                                   m_kernelPath = openPath(m_trace, m_kernel, event + 1);
                                   m_tally = nullptr;
                                   if (!Stack::isLeave(m_kernel.codes[event]))
                                       ++tally().calls;
                               });
        waitUntil(range.end);
    }

private:
    Tally &tally()
    {
        if (m_tally == nullptr)
            m_tally = &m_tallies[(std::uint64_t{m_userPath} << userShift) | m_kernelPath];
        return *m_tally;
    }

    void moveUserTo(std::size_t position)
    {
        m_position = position;
        m_userPath = openPath(m_trace, m_user, position);
        m_nextUserTime = position < m_user.eventCount() ? m_user.times[position] : std::numeric_limits<Time>::max();
        m_tally = nullptr;
    }

    void spendUntil(Time time)
    {
        if (m_kernelPath != rootPath && time > m_now)
            tally().amount += time - m_now;
        m_now = time;
    }

    void waitUntil(Time time)
    {
        if (m_kernelPath == rootPath && m_nextUserTime <= time)
            moveUserTo(m_user.times.lowerBoundFrom(time + 1, m_position));
        while (m_nextUserTime <= time) {
            spendUntil(m_nextUserTime);
            moveUserTo(m_position + 1);
        }
        spendUntil(time);
    }

    const Trace &m_trace;
    const Stack &m_user;
    const Stack &m_kernel;
    Tallies &m_tallies;
    Tally *m_tally = nullptr; // of the two paths, once it has been looked up
    Time m_now = 0;
    std::size_t m_position = 0; // in the user's stack
    Time m_nextUserTime = 0;
    PathId m_userPath = rootPath;
    PathId m_kernelPath = rootPath;
};

// What some threads did, by call path.
struct ThreadTallies
{
    Tallies pairs;
    absl::flat_hash_map<PathId, ProfileTotals> times; // rootPath has the time outside functions
};

TimeRange lifeOfThread(const Stack &user, const Stack &kernel)
{
    TimeRange life{maxTime, 0};
    for (const Column *times : {&user.times, &kernel.times}) {
        if (!times->isEmpty())
            life = {std::min(life.begin, times->front()), std::max(life.end, times->back())};
    }
    return life;
}

void tallyThread(const Trace &trace, const KernelIndex &index, LaneId userLane, LaneId kernelLane, TimeRange range,
                 bool countsOutside, tbb::enumerable_thread_specific<ThreadTallies> &all, const std::stop_token &stop)
{
    const Stack &user = firstStackOf(trace, userLane);
    if (user.eventCount() == 0 && !countsOutside)
        return;
    const Stack &kernel = firstStackOf(trace, kernelLane);
    const auto scan = [&](TimeRange part, Tallies &tallies) { KernelMerger(trace, user, kernel, tallies).merge(part); };
    const Tallies pairs = index.ofLanes[userLane].sum(range, scan, stop);
    ThreadTallies &sums = all.local();
    for (const auto &[key, tally] : pairs) {
        if (countsOutside || key >> KernelMerger::userShift != rootPath)
            sums.pairs[key].add(tally);
    }

    Time outside = clippedTo(lifeOfThread(user, kernel), range).length();
    const std::span stacks(&trace.lanes[userLane].firstStack, user.eventCount() > 0 ? 1 : 0);
    for (const auto &[path, totals] : profileOfStacks(trace, stacks, range)) {
        sums.times[path].merge(totals);
        outside -= totals.exclusive;
    }
    if (countsOutside)
        sums.times[rootPath].merge({.inclusive = outside, .exclusive = outside});
}

// Turns the tallies of paths into the splits of functions.
class KernelSplitter
{
public:
    KernelSplitter(const Trace &trace, const KernelIndex &index) : m_trace(trace), m_index(index)
    {
        const KernelGroupSet covered = coveredGroups(trace);
        const auto zeroIf = [](bool isKnown) { return isKnown ? KernelSums{0, 0, 0} : KernelSums(); };
        m_empty = {.time = 0,
                   .all = zeroIf(covered.any()),
                   .isPartial = !unrecordedGroups(trace).empty(),
                   .symbols = std::vector(trace.kernelCoverage.probes.size(), zeroIf(true)),
                   .preempted = zeroIf(covered[static_cast<std::size_t>(KernelGroup::Scheduler)])};
        for (std::size_t group = 0; group < kernelGroupCount; ++group)
            m_empty.groups[group] = zeroIf(covered[group]);
    }

    void add(const ThreadTallies &threads)
    {
        for (const auto &[path, totals] : threads.times)
            m_paths[path].times.merge(totals);
        for (const auto &[key, tally] : threads.pairs)
            addPair(m_paths[static_cast<PathId>(key >> KernelMerger::userShift)].own, static_cast<PathId>(key), tally);
    }

    void finish(KernelProfile &profile)
    {
        std::map<NameId, std::array<Account, 2>> names;
        while (!m_paths.empty() && m_paths.begin()->first != rootPath) {
            const Path &path = m_trace.paths[m_paths.begin()->first];
            auto [times, own, ofChildren] = std::move(m_paths.extract(m_paths.begin()).mapped());
            own.time = times.exclusive;
            names[path.name][0].add(own);
            ofChildren.add(own);
            if (path.isOutermost)
                names[path.name][1].add(ofChildren);
            if (path.parent != rootPath)
                m_paths[path.parent].ofChildren.add(ofChildren);
        }
        profile.functions.reserve(names.size());
        for (const auto &[name, accounts] : names)
            profile.functions.push_back({name, splitOf(accounts[0]), splitOf(accounts[1])});
        if (auto &[times, own, ofChildren] = m_paths[rootPath]; times.exclusive > 0 || !own.sums.empty()) {
            own.time = times.exclusive;
            profile.outside = splitOf(own);
        }
    }

private:
    // The groups come first, and the routines' names last.
    enum Subject : std::uint8_t { AllGroups = kernelGroupCount, Preempted, FirstRoutine };

    struct Sums
    {
        Tally exclusive;
        Time inclusive = 0;
    };
    struct Account
    {
        Time time = 0;
        absl::flat_hash_map<std::size_t, Sums> sums; // by subject

        void add(std::size_t subject, const Sums &more)
        {
            Sums &sum = sums[subject];
            sum.exclusive.add(more.exclusive);
            sum.inclusive = saturatingAdd(sum.inclusive, more.inclusive);
        }
        void add(const Account &other)
        {
            time = saturatingAdd(time, other.time);
            for (const auto &[subject, more] : other.sums)
                add(subject, more);
        }
    };
    struct OfPath
    {
        ProfileTotals times;
        Account own, ofChildren;
    };

    void addPair(Account &account, PathId id, const Tally &tally) const
    {
        const auto routineOf = [&](PathId path) { return FirstRoutine + std::size_t{m_trace.paths[path].name}; };
        const KernelPath &path = m_index.paths.at(id);
        account.add(routineOf(id), {tally, m_trace.paths[id].isOutermost ? tally.amount : 0});
        for (PathId outer = path.nextRoutine; outer != rootPath; outer = m_index.paths.at(outer).nextRoutine)
            account.add(routineOf(outer), {.inclusive = tally.amount});
        if (!path.group)
            return;
        const Tally own{path.isOfGroup ? tally.calls : 0, tally.amount};
        account.add(static_cast<std::size_t>(*path.group), {own});
        for (std::size_t group = 0; group < kernelGroupCount; ++group) {
            if (path.openGroups[group])
                account.add(group, {.inclusive = tally.amount});
        }
        if (path.isPreempted)
            account.add(Preempted, {own, tally.amount});
        const bool entersKernel = !m_index.paths.at(m_trace.paths[id].parent).group;
        account.add(AllGroups, {{entersKernel ? tally.calls : 0, tally.amount}, tally.amount});
    }

    [[nodiscard]] KernelSplit splitOf(const Account &account) const
    {
        KernelSplit split = m_empty;
        split.time = account.time;
        for (const auto &[subject, sum] : account.sums) {
            const KernelSums sums{sum.exclusive.calls, sum.inclusive, sum.exclusive.amount};
            if (subject >= FirstRoutine)
                split.routines.push_back({static_cast<NameId>(subject - FirstRoutine), sums});
            else if (subject < kernelGroupCount)
                split.groups[subject] = sums;
            else
                (subject == AllGroups ? split.all : split.preempted) = sums;
        }
        std::ranges::sort(split.routines, {}, &KernelRoutine::name);
        for (std::size_t symbol = 0; symbol < split.symbols.size(); ++symbol) {
            if (const KernelSums *sums = split.sumsOfRoutine(m_trace.kernelCoverage.probes[symbol]))
                split.symbols[symbol] = *sums;
        }
        return split;
    }

    const Trace &m_trace;
    const KernelIndex &m_index;
    KernelSplit m_empty;
    std::map<PathId, OfPath, std::greater<>> m_paths; // children first
};

} // namespace

std::optional<KernelGroup> kernelGroupOf(const Name &name)
{
    return name.group.empty() ? std::nullopt : kernelGroupNamed(name.group);
}

std::optional<std::uint8_t> kernelPartOf(const Name &name)
{
    const std::optional<KernelGroup> group = kernelGroupOf(name);
    if (group == KernelGroup::Scheduler && name.text.find("preempt") != std::string::npos)
        return preemptedPart;
    return group ? std::optional(static_cast<std::uint8_t>(*group)) : std::nullopt;
}

std::array<Time, kernelPartCount> timesOfParts(const KernelSplit &split)
{
    std::array<Time, kernelPartCount> times{};
    std::ranges::transform(split.groups, times.begin(),
                           [](const KernelSums &sums) { return sums.exclusive.value_or(0); });
    times[preemptedPart] = split.preempted.exclusive.value_or(0);
    times[static_cast<std::size_t>(KernelGroup::Scheduler)] -= times[preemptedPart];
    return times;
}

std::array<Time, kernelPartCount> timesOfParts(const Trace &trace, const Scope &scope)
{
    std::array<Time, kernelPartCount> times{};
    for (const LaneId thread : threadsOf(trace, scope.lanes)) {
        const std::optional<LaneId> lane = companionOf(trace, thread, LaneKind::Kernel);
        for (const auto &[path, totals] :
             lane ? profileOfLane(trace, *lane, scope.range) : std::vector<PathProfile>()) {
            if (const std::optional<std::size_t> part = kernelIndexOf(trace).paths.at(path).part())
                times[*part] = saturatingAdd(times[*part], totals.exclusive);
        }
    }
    return times;
}

std::vector<KernelGroup> unrecordedGroups(const Trace &trace)
{
    const KernelGroupSet covered = coveredGroups(trace);
    std::vector<KernelGroup> groups;
    for (std::size_t group = 0; group < recordedGroupCount; ++group) {
        if (!covered[group])
            groups.push_back(static_cast<KernelGroup>(group));
    }
    return groups;
}

Time watchedTime(const Trace &trace, const Scope &scope)
{
    Time time = 0;
    for (const LaneId thread : threadsOf(trace, scope.lanes)) {
        if (const std::optional<LaneId> lane = companionOf(trace, thread, LaneKind::Kernel)) {
            const TimeRange life =
                lifeOfThread(firstStackOf(trace, standInOf(trace, thread)), firstStackOf(trace, *lane));
            time = saturatingAdd(time, clippedTo(life, scope.range).length());
        }
    }
    return time;
}

LaneId laneOfFunctions(const Trace &trace, LaneId thread, UserFunctions functions)
{
    return functions == UserFunctions::Sampled ? companionOf(trace, thread, LaneKind::Sampled).value_or(thread)
                                               : standInOf(trace, thread);
}

KernelProfile recordedKernelProfile(const Trace &trace, const Scope &scope, UserFunctions functions,
                                    const std::stop_token &stop)
{
    KernelProfile profile{.hasGroups = coveredGroups(trace).any()};
    for (const NameId probe : trace.kernelCoverage.probes)
        profile.symbols.push_back(trace.names[probe].text);
    if (scope.range.isEmpty())
        return profile;
    const KernelIndex &index = kernelIndexOf(trace);
    const std::vector<LaneId> threads = threadsOf(trace, scope.lanes);
    const std::vector<LaneId> stateless = statelessThreadsAmong(trace, scope.lanes);
    tbb::enumerable_thread_specific<ThreadTallies> all;
    tbb::parallel_for(std::size_t{0}, threads.size(), [&](std::size_t place) {
        throwIfStopped(stop);
        const LaneId thread = threads[place];
        if (const std::optional<LaneId> kernel = companionOf(trace, thread, LaneKind::Kernel))
            tallyThread(trace, index, laneOfFunctions(trace, thread, functions), *kernel, scope.range,
                        !std::ranges::binary_search(stateless, thread), all, stop);
    });
    KernelSplitter splitter(trace, index);
    for (const ThreadTallies &tallies : all)
        splitter.add(tallies);
    splitter.finish(profile);
    return profile;
}

} // namespace wideshot
