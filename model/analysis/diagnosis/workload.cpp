#include "model/analysis/diagnosis/workload.h"

#include "model/progress.h"
#include "model/stored_profile.h"

#include <absl/container/flat_hash_map.h>
#include <oneapi/tbb/parallel_for.h>

#include <cmath>
#include <numeric>

namespace wideshot {

namespace {

constexpr std::size_t sampledRanks = 31;
// Deeper intervals of a stored breakdown count with their parents, so that no more members than this are read.
constexpr std::size_t mostMembersRead = 100'000;

const Work *findWork(std::span<const Work> works, WorkId id)
{
    const auto found = std::ranges::lower_bound(works, id, {}, &Work::id);
    return found != works.end() && found->id == id ? &*found : nullptr;
}

bool hasSeveralPartners(const Lane &lane)
{
    std::optional<std::int64_t> first;
    for (const Column *peers : {&lane.sends.peers, &lane.receives.peers}) {
        for (std::size_t row = 0; row < peers->size(); ++row) {
            if (first.value_or((*peers)[row]) != (*peers)[row])
                return true;
            first = (*peers)[row];
        }
    }
    return false;
}

// From its first enter to its last leave, within the scope.
TimeRange spanOfThread(const Investigation &run, LaneId lane)
{
    const Column &times = run.trace.stacks[run.trace.lanes[lane].firstStack].times;
    const TimeRange range = run.scope.range;
    return {std::clamp(times.front(), range.begin, range.end), std::clamp(times.back(), range.begin, range.end)};
}

// The standard deviation of the sum of the calls. That of one is about a third of their range, or more if they are
// few; but no more than twice from the shortest to the mean, as one long call, such as the first, must not hide a
// steady difference.
std::optional<Time> scatterOf(const Work &work)
{
    const CallTotals &calls = work.calls;
    if (calls.calls < 3 || calls.min > calls.max)
        return std::nullopt;
    const Time meanOfRest = (calls.sum - calls.max) / static_cast<Time>(calls.calls - 1);
    const Time ofOne = std::min(scaledTime(calls.max - calls.min, 1 / std::min(3.0, std::sqrt(calls.calls))),
                                2 * (meanOfRest - calls.min));
    return scaledTime(ofOne, std::min(1.0, ratioOf(work.time, calls.sum)) * std::sqrt(calls.calls));
}

WorkExcess excessOver(const Work &own, std::span<const std::vector<Work>> peers)
{
    std::vector<Time> times;
    std::vector<Time> longest;
    std::vector<Time> scatters;
    for (const std::vector<Work> &peer : peers) {
        const Work *work = findWork(peer, own.id);
        times.push_back(work ? work->time : 0);
        longest.push_back(work ? work->calls.max : 0);
        if (const std::optional<Time> scatter = work ? scatterOf(*work) : 0)
            scatters.push_back(*scatter);
    }
    WorkExcess excess{own, medianOf(std::move(times)), medianOf(std::move(longest))};
    // The median of a few peers strays too.
    if (2 * scatters.size() > peers.size())
        excess.scatter =
            scaledTime(medianOf(std::move(scatters)), std::sqrt(1 + (1.5 / static_cast<double>(peers.size()))));
    return excess;
}

// A few dozen, evenly spread, without `left`.
std::vector<LaneId> sampleOfRanks(std::vector<LaneId> ranks, LaneId left)
{
    std::erase(ranks, left);
    const std::size_t count = std::min(ranks.size(), sampledRanks);
    for (std::size_t index = 0; index < count; ++index)
        ranks[index] = ranks[((2 * index) + 1) * ranks.size() / (2 * count)];
    ranks.resize(count);
    return ranks;
}

std::vector<StackId> countedStacks(const Investigation &run, LaneId lane)
{
    const auto all = run.trace.lanes[lane].stacks();
    return {all.begin(), run.roles.lanes[lane] == LaneRole::Stream ? all.end() : all.begin() + 1};
}

bool isWorkOf(const Investigation &run, LaneId lane, PathId path)
{
    return run.isProductive(path) && (run.roles.lanes[lane] != LaneRole::Stream || run.roles.paths[path].isDeviceWork);
}

// A rank of PyTorch also works on its other threads and its GPUs, and not while it stands still for Gloo.
void addWorkOfHelpers(const Investigation &run, LaneId thread, std::vector<Work> &pieces)
{
    run.waits.lanes[thread].forEachStandstill(run.scope.range, [&](std::size_t, TimeRange still, PathId path) {
        if (run.isProductive(path))
            pieces.push_back({run.workOf(path), path, -still.length()});
    });
    for (const LaneId lane : run.roles.lanesOfRank(run.trace, thread)) {
        if (lane == thread)
            continue;
        for (const PathProfile &row : profileOfStacks(run.trace, countedStacks(run, lane), run.scope.range)) {
            if (isWorkOf(run, lane, row.path))
                pieces.push_back({run.workOf(row.path), row.path, row.totals.exclusive, row.totals.whole});
        }
    }
}

// For thousands of short lanes, this is far quicker than a profile of each.
Time timeOfStackIn(const Investigation &run, WorkId work, StackId stack, TimeRange span)
{
    constexpr GroupId inWork = 1;
    constexpr GroupId elsewhere = 2;
    const GroupId wanted = work == betweenStates ? noGroup : inWork;
    if (span.isEmpty())
        return 0;
    const ShareIndex index(run.trace, stack,
                           [&](PathId path) { return run.workOf(path) == work ? inWork : elsewhere; });
    ColumnShares shares;
    index.measure(run.trace, std::array{span.begin, span.end}, shares);
    const ColumnShares::Stretch &all = shares.stretches.front();
    if (!all.hasEvents())
        return all.group == wanted ? span.length() : 0;
    const auto slot = std::ranges::find(shares.groups, wanted);
    return slot == shares.groups.end() ? 0
                                       : shares.timesOf(all)[static_cast<std::size_t>(slot - shares.groups.begin())];
}

// Likewise with its helpers and streams.
Time timeOfRankIn(const Investigation &run, WorkId work, LaneId thread)
{
    Time time = timeOfStackIn(run, work, run.trace.lanes[thread].firstStack, spanOfThread(run, thread));
    run.waits.lanes[thread].forEachStandstill(run.scope.range, [&](std::size_t, TimeRange still, PathId path) {
        time -= run.workOf(path) == work ? still.length() : 0;
    });
    for (const LaneId lane : run.roles.lanesOfRank(run.trace, thread)) {
        const auto counts = [&](PathId path) { return run.workOf(path) == work && isWorkOf(run, lane, path); };
        for (const StackId stack : lane == thread ? std::vector<StackId>() : countedStacks(run, lane)) {
            if (std::ranges::any_of(run.trace.stacks[stack].paths, counts))
                time = saturatingAdd(time, timeOfStackIn(run, work, stack, run.scope.range));
        }
    }
    return time;
}

std::uint32_t deepestLevelRead(const Breakdown &breakdown)
{
    std::map<std::uint32_t, std::size_t> ofLevels;
    for (const Interval &interval : breakdown.intervals())
        ofLevels[interval.level] += interval.memberCount;
    std::size_t members = 0;
    std::uint32_t deepest = 0;
    for (const auto &[level, count] : ofLevels) {
        members += count;
        deepest = members <= mostMembersRead ? level : deepest;
    }
    return deepest;
}

} // namespace

bool WorkExcess::isOneCall() const
{
    return own.calls.calls > 1 && isLeaf() && usualLongest > 0 && own.calls.max / 2 >= usualLongest &&
           ratioOf(own.calls.max - usualLongest, amount()) > 0.75;
}

Time sumOfExcesses(std::span<const WorkExcess> excesses)
{
    return std::transform_reduce(excesses.begin(), excesses.end(), Time{0}, saturatingAdd,
                                 std::mem_fn(&WorkExcess::amount));
}

bool canAccountFor(const Investigation &run, Time excess, Time cost)
{
    return cost <= scaledTime(excess, 1.5 * static_cast<double>(run.threads.size() - 1));
}

std::vector<WorkId> serviceWorkOf(const Investigation &run, LaneId lane)
{
    std::vector<WorkId> works;
    if (!run.isTraced)
        return works;
    std::vector<Time> counts;
    for (const LaneId other : sampleOfRanks(run.ranks, lane))
        counts.push_back(std::ssize(run.waits.lanes[other].calls));
    // In a line of three, the one in the middle has twice the neighbours.
    if (std::ssize(run.waits.lanes[lane].calls) <= scaledTime(medianOf(std::move(counts)), 2.2) ||
        !hasSeveralPartners(run.trace.lanes[lane]))
        return works;
    for (const PathId path : run.trace.stacks[run.trace.lanes[lane].firstStack].paths) {
        if (run.roles.paths[path].call == path && run.roles.paths[path].kind == OperationKind::Shadow)
            works.push_back(run.workOf(run.trace.paths[path].parent));
    }
    std::ranges::sort(works);
    return works;
}

Workload::Workload(const Investigation &run) : m_run(run)
{
    if (run.trace.storedBreakdown)
        readIntervals();
    else if (!run.roles.isOfPyTorch)
        weighPaths();
}

std::vector<LaneId> Workload::peersOf(LaneId lane) const
{
    if (m_run.roles.isOfPyTorch) // whose paths differ with the numbers of its steps
        return m_run.ranks;
    std::vector<bool> isOwn(m_run.trace.paths.size());
    for (const PathId path : pathsOf(lane))
        isOwn[path] = true;
    std::vector<LaneId> peers = m_run.ranks;
    std::erase_if(peers, [&](LaneId other) {
        Time balance = 0;
        for (const PathId path : pathsOf(other))
            balance = saturatingAdd(balance, isOwn[path] ? m_weights[path] : -m_weights[path]);
        return balance < 0;
    });
    return peers.size() > 1 ? peers : m_run.ranks;
}

std::vector<WorkExcess> Workload::excessesOf(LaneId lane) const
{
    const std::vector<Work> own = workOf(lane);
    const std::vector<LaneId> sample = sampleOfRanks(peersOf(lane), lane);
    std::vector<std::vector<Work>> peers(sample.size());
    tbb::parallel_for(std::size_t{0}, sample.size(), [&](std::size_t index) { peers[index] = workOf(sample[index]); });
    std::vector<WorkExcess> excesses;
    for (const Work &work : own) {
        if (const WorkExcess excess = excessOver(work, peers); excess.amount() > 0)
            excesses.push_back(excess);
    }
    std::ranges::stable_sort(excesses, std::greater(), &WorkExcess::amount);
    return excesses;
}

std::optional<WorkExcess> Workload::excessIn(WorkId work, LaneId lane) const
{
    const std::vector<WorkExcess> excesses = excessesOf(lane);
    const auto found = std::ranges::find(excesses, work, [](const WorkExcess &excess) { return excess.own.id; });
    return found == excesses.end() ? std::nullopt : std::optional(*found);
}

std::vector<RankTime> Workload::timesIn(WorkId work, std::span<const LaneId> lanes) const
{
    std::vector<RankTime> times(lanes.size());
    tbb::parallel_for(std::size_t{0}, times.size(), [&](std::size_t index) {
        throwIfStopped(m_run.stop);
        const LaneId lane = lanes[index];
        times[index] = {lane, lacks(lane, work) ? 0 : timeIn(work, lane)};
    });
    std::ranges::stable_sort(times, std::greater(), &RankTime::time);
    return times;
}

Time Workload::timeIn(WorkId work, LaneId lane) const
{
    if (m_run.isTraced && m_run.roles.isOfPyTorch)
        return timeOfRankIn(m_run, work, lane);
    if (!m_run.isTraced) {
        const std::vector<Work> works = workOf(lane);
        const Work *found = findWork(works, work);
        return found ? found->time : 0;
    }
    return timeOfStackIn(m_run, work, m_run.trace.lanes[lane].firstStack, spanOfThread(m_run, lane));
}

bool Workload::lacks(LaneId lane, WorkId work) const
{
    if (m_run.trace.storedBreakdown)
        return !m_stored.contains(lane) || !findWork(m_stored.at(lane), work);
    if (work == betweenStates)
        return false;
    const auto isOfWork = [&](PathId path) { return m_run.roles.families[m_run.trace.paths[path].name] == work; };
    return std::ranges::none_of(m_run.roles.lanesOfRank(m_run.trace, lane),
                                [&](LaneId each) { return std::ranges::any_of(pathsOf(each), isOfWork); });
}

std::span<const PathId> Workload::pathsOf(LaneId lane) const
{
    const Trace &trace = m_run.trace;
    if (m_run.isTraced)
        return trace.stacks[trace.lanes[lane].firstStack].paths;
    return trace.storedProfile ? trace.storedProfile->lanes[lane].tree->paths : std::span<const PathId>();
}

std::vector<Work> Workload::workOf(LaneId lane) const
{
    const Trace &trace = m_run.trace;
    if (trace.storedBreakdown) {
        const auto found = m_stored.find(lane);
        return found == m_stored.end() ? std::vector<Work>() : found->second;
    }
    const TimeRange range = m_run.scope.range;
    std::vector<Work> pieces;
    Time inStates = 0;
    for (const PathProfile &row : m_run.isTraced ? profileOfStacks(trace, {&trace.lanes[lane].firstStack, 1}, range)
                                                 : profileOfLane(trace, lane, range)) {
        inStates = saturatingAdd(inStates, row.totals.exclusive);
        const PathRole &role = m_run.roles.paths[row.path];
        const bool isInsideCall = role.call != rootPath && role.call != row.path;
        if (m_run.isProductive(row.path))
            pieces.push_back({m_run.workOf(row.path), row.path, row.totals.exclusive,
                              isInsideCall ? CallTotals() : row.totals.whole});
    }
    if (m_run.isTraced)
        pieces.push_back({betweenStates, rootPath, spanOfThread(m_run, lane).length() - inStates});
    if (m_run.isTraced)
        addWorkOfHelpers(m_run, lane, pieces);
    absl::flat_hash_map<WorkId, std::pair<Work, Time>> sums; // with the time of its path
    for (const Work &piece : pieces) {
        auto &[sum, most] = sums.try_emplace(piece.id, Work{piece.id, piece.path}, 0).first->second;
        sum.time = saturatingAdd(sum.time, piece.time);
        sum.calls.merge(piece.calls);
        if (piece.time > most)
            std::tie(sum.path, most) = std::pair(piece.path, piece.time);
    }
    std::vector<Work> works;
    std::ranges::copy(sums | std::views::values | std::views::keys, std::back_inserter(works));
    std::ranges::sort(works, {}, &Work::id);
    return works;
}

void Workload::weighPaths()
{
    std::vector<Time> holders(m_run.trace.paths.size());
    for (const LaneId lane : m_run.ranks) {
        for (const PathId path : pathsOf(lane))
            ++holders[path];
    }
    m_weights.resize(holders.size());
    for (const PathProfile &row : m_run.profile) {
        if (holders[row.path] > 0 && m_run.isProductive(row.path))
            m_weights[row.path] = row.totals.exclusive / holders[row.path];
    }
}

void Workload::readIntervals()
{
    const Breakdown &breakdown = *m_run.breakdown;
    const std::uint32_t deepest = deepestLevelRead(breakdown);
    for (IntervalId id = 0; id < breakdown.intervals().size(); ++id) {
        const Interval &interval = breakdown.intervals()[id];
        if (interval.level > deepest)
            continue;
        for (const Member &member : breakdown.members(id, m_run.stop)) {
            const std::optional<LaneId> lane = breakdown.processors()[member.processor].lane;
            if (!lane)
                continue;
            const Time productive = member.figures[Characteristic::Productive].value_or(0);
            std::vector<Work> &works = m_stored[*lane];
            const auto parent = std::ranges::lower_bound(works, interval.parent.value_or(id), {}, &Work::id);
            if (parent != works.end() && parent->id == interval.parent)
                parent->time = std::max<Time>(0, parent->time - productive);
            works.push_back({id, id, productive});
        }
    }
}

} // namespace wideshot
