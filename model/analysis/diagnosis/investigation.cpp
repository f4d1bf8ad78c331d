#include "model/analysis/diagnosis/investigation.h"

#include "model/metric.h"
#include "model/short_name.h"
#include "model/stored_profile.h"
#include "model/text.h"

#include <fmt/format.h>
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <utf8.h>

namespace wideshot {

namespace {

constexpr std::size_t delaysPerTask = 16'384;
constexpr std::ptrdiff_t longestQuotedName = 60;
// Of the run's time.
constexpr double mostSkewShare = 0.01;

void findRoots(Investigation &run)
{
    const std::vector<Interval> &intervals = run.breakdown->intervals();
    for (IntervalId id = 0; id < intervals.size(); ++id) {
        std::optional<IntervalId> &root = intervals[id].name == devicesName ? run.devices : run.program;
        if (intervals[id].level == 0 && !root && divisionOf(intervals[id]).total() > 0)
            root = id;
    }
}

DeviceTimes deviceTimesOf(const Investigation &run, IntervalId root)
{
    DeviceTimes times;
    const std::vector<GroupFigures> groups = run.breakdown->details(root, run.stop).groups;
    for (std::size_t index = 0; index < std::min(groups.size(), times.size()); ++index)
        times[index] = sumIfKnown(groups[index].productive, groups[index].lost);
    return times;
}

bool isThreadWithTime(const Trace &trace, LaneId lane)
{
    if (trace.storedProfile)
        return trace.storedProfile->lanes[lane].tree && trace.lanes[lane].kind == LaneKind::Thread;
    return trace.storedBreakdown || rolesOf(trace).lanes[lane] == LaneRole::Thread;
}

// The thread that communicates most stands for its process; failing that, the busiest.
void findRanks(Investigation &run)
{
    const Trace &trace = run.trace;
    const auto weightOf = [&](LaneId lane) {
        return run.isTraced ? std::pair(run.waits.lanes[lane].calls.size(),
                                        trace.stacks[trace.lanes[lane].firstStack].eventCount())
                            : std::pair<std::size_t, std::size_t>();
    };
    for (const LaneId lane : run.scope.lanes) {
        if (!isThreadWithTime(trace, lane))
            continue;
        run.threads.push_back(lane);
        if (run.ranks.empty() || trace.lanes[run.ranks.back()].process != trace.lanes[lane].process)
            run.ranks.push_back(lane);
        else if (weightOf(lane) > weightOf(run.ranks.back()))
            run.ranks.back() = lane;
    }
}

// Samples are of whatever ran: the ranks of a job, and as well its launcher or its neighbours on the host.
bool isSampledWithoutMpi(const Investigation &run, LaneId lane)
{
    const Lane &sampled = run.trace.lanes[lane];
    return sampled.kind == LaneKind::Sampled &&
           std::ranges::none_of(run.trace.stacks[sampled.firstStack].paths,
                                [&](PathId path) { return run.roles.paths[path].isMpi; });
}

// Without MPI, only processes of one thread each that run the same functions are taken for ranks.
bool areRanksPeers(const Investigation &run)
{
    if (run.ranks.size() < 2)
        return false;
    if (run.trace.storedBreakdown || std::ranges::any_of(run.roles.paths, &PathRole::isMpi))
        return std::ranges::none_of(run.ranks, [&](LaneId rank) { return isSampledWithoutMpi(run, rank); });
    if (run.roles.isOfPyTorch)
        return std::ranges::any_of(run.waits.operations, [](const Operation &each) { return each.callCount > 1; });
    if (run.threads.size() > run.ranks.size() || run.devices)
        return false;
    const std::vector<PathProfile> first = profileOfLane(run.trace, run.ranks.front(), run.scope.range);
    const std::vector<PathProfile> last = profileOfLane(run.trace, run.ranks.back(), run.scope.range);
    std::vector<PathProfile> shared;
    std::ranges::set_intersection(first, last, std::back_inserter(shared), {}, &PathProfile::path, &PathProfile::path);
    return 2 * shared.size() > std::max(first.size(), last.size());
}

// The time that a thread stands still for Gloo goes by the operation's name.
void addStandstills(Investigation &run, LaneId lane)
{
    const Waits::OfLane &own = run.waits.lanes[lane];
    own.forEachStandstill(run.scope.range, [&](std::size_t call, TimeRange still, PathId path) {
        const std::int64_t number = own.calls.operations[call];
        const auto name = number == 0 ? std::nullopt : run.trace.collectives[static_cast<std::size_t>(number - 1)].name;
        const Time waited = own.waits.waitedBefore(still.end) - own.waits.waitedBefore(still.begin);
        if (!run.isProductive(path))
            run.transfers[run.workOf(path)] -= waited;
        else if (name)
            run.transfers[*name] = saturatingAdd(run.transfers[*name], still.length() - waited);
    });
}

void sumTransfers(Investigation &run)
{
    const auto add = [&](PathId path, Time time) {
        Time &sum = run.transfers[run.workOf(path)];
        sum = saturatingAdd(sum, time);
    };
    for (const PathProfile &row : run.profile) {
        if (!run.isProductive(row.path))
            add(row.path, row.totals.exclusive);
    }
    if (!run.isTraced || run.isJudgedByDevices)
        return;
    for (const LaneId lane : run.threads)
        addStandstills(run, lane);
    if (run.division[TimePart::Waiting] == 0)
        return;
    for (const WaitTotal &total : waitTotals(run.trace, run.scope, run.stop)) {
        if (run.waits.lanes[total.lane].paths.empty())
            add(total.path, -total.time);
    }
}

// By how much ranks usually seem to leave a collective before the last has entered it.
Time provenSkew(const Trace &trace)
{
    std::vector<Time> skews;
    for (const Collective &each : trace.collectives) {
        if (each.kind == CollectiveKind::Barrier || each.kind == CollectiveKind::AllToAll)
            skews.push_back(each.lastBegin - each.firstEnd);
    }
    return medianOf(std::move(skews));
}

std::vector<PathProfile> profileOfThreads(const Trace &trace, Scope scope, const std::stop_token &stop)
{
    const Roles &roles = rolesOf(trace);
    std::erase_if(scope.lanes,
                  [&](LaneId lane) { return !isThreadWithTime(trace, lane) && roles.lanes[lane] != LaneRole::Worker; });
    return hasTimes(trace) && !trace.storedBreakdown ? profileByPath(trace, scope, stop) : std::vector<PathProfile>();
}

// PyTorch puts a function's file first, which would use up the room in a sentence.
std::string phraseOfName(const Name &name)
{
    const std::size_t function = name.text.find("): ");
    if (name.group != "python_function" || name.file.empty() || function == std::string::npos)
        return quotable(familyName(name.text));
    return fmt::format("{} ({}:{})", quotable(name.text.substr(function + 3)),
                       quotable(name.file.substr(name.file.rfind('/') + 1)), name.line);
}

} // namespace

Investigation::Investigation(const std::shared_ptr<const Trace> &run, const Scope &part,
                             std::shared_ptr<const Breakdown> ofPart, std::stop_token stopToken)
    : trace(*run), scope(part), stop(std::move(stopToken)), roles(rolesOf(trace)), waits(waitsOf(trace, stop)),
      breakdown(std::move(ofPart)), isTraced(trace.stateCount > 0 && !trace.storedBreakdown)
{
    findRoots(*this);
    if (devices)
        deviceTimes = deviceTimesOf(*this, *devices);
    if (!program)
        return;
    isJudgedByDevices = devices && roles.isOfPyTorch;
    // With Python's frames such a run can have millions of call paths.
    if (!isJudgedByDevices || std::ranges::any_of(roles.paths, &PathRole::isMpi))
        profile = profileOfThreads(trace, scope, stop);
    const Interval &root = breakdown->intervals()[isJudgedByDevices ? *devices : *program];
    unexplained = division = divisionOf(root);
    findRanks(*this);
    hasPeers = areRanksPeers(*this);
    budget = scaledTime(root.figures[Characteristic::Execution].value_or(0), static_cast<double>(ranks.size()));
    trustsClocks = !isTraced || ratioOf(provenSkew(trace), trace.duration) < mostSkewShare;
    lateCalls.resize(trace.lanes.size());
    sumTransfers(*this);
}

bool Investigation::knowsAllWaits() const
{
    return isTraced && trustsClocks && waits.ofAllKinds() == Knowledge::Whole;
}

bool Investigation::exceeds(Time cost, double shareOfBudget) const
{
    return cost > 0 && ratioOf(cost, budget) >= shareOfBudget;
}

WorkId Investigation::workOf(PathId path) const
{
    if (trace.storedBreakdown)
        return path;
    const PathId call = roles.paths[path].call;
    return path == rootPath ? betweenStates : roles.families[trace.paths[call == rootPath ? path : call].name];
}

bool Investigation::isProductive(PathId path) const
{
    return trace.storedBreakdown || !isLost(roles.paths[path].timeClass);
}

Time Investigation::productiveDelay() const
{
    return delayOf([&](const Delay &delay) { return isProductive(delay.path); });
}

Time Investigation::delayOf(absl::FunctionRef<bool(const Delay &)> isWanted) const
{
    using Part = tbb::blocked_range<std::deque<Delay>::const_iterator>;
    const auto addPart = [&](const Part &part, Time cost) {
        for (const Delay &delay : part)
            cost = saturatingAdd(cost, isWanted(delay) ? delay.cost : 0);
        return cost;
    };
    return tbb::parallel_reduce(Part(delays.begin(), delays.end(), delaysPerTask), Time{0}, addPart, saturatingAdd);
}

Time Investigation::takeDelays(absl::FunctionRef<bool(const Delay &)> isWanted)
{
    Time cost = 0;
    Time waited = 0;
    std::erase_if(delays, [&](const Delay &delay) {
        if (!isWanted(delay))
            return false;
        cost = saturatingAdd(cost, delay.cost);
        waited = saturatingAdd(waited, delay.worst.isEmpty() ? 0 : delay.cost);
        return true;
    });
    takeUnexplained(waited, {TimePart::Waiting});
    if (isTraced)
        takeUnexplained(cost - waited, {TimePart::Idle, TimePart::Communication, TimePart::Waiting});
    else
        takeUnexplained(cost - waited, {TimePart::Waiting, TimePart::Communication, TimePart::Idle});
    return cost;
}

void Investigation::takeTransfer(NameId name, Time time)
{
    transfers[name] -= time;
    takeUnexplained(time, {TimePart::Communication});
}

void Investigation::takeUnexplained(Time time, std::initializer_list<TimePart> parts)
{
    for (const TimePart part : parts) {
        const Time taken = std::min(time, unexplained[part]);
        unexplained[part] -= taken;
        time -= taken;
    }
}

void Investigation::report(Finding finding)
{
    if (finding.share == 0)
        finding.share = division.share(finding.cost);
    findings.push_back(std::move(finding));
}

std::string Investigation::nameOf(WorkId work) const
{
    if (work == betweenStates)
        return {};
    if (trace.storedBreakdown)
        return breakdown->intervals()[work].name;
    return familyName(trace.names[work].text);
}

std::string Investigation::phraseOf(WorkId work) const
{
    if (work == betweenStates)
        return "code outside the recorded states";
    if (!trace.storedBreakdown) {
        return isProfilerStep(trace.names[work].text) ? "code of the step that no operator or annotation covers"
                                                      : phraseOfName(trace.names[work]);
    }
    return work == program ? "code outside the program's intervals" : quotable(nameOf(work));
}

std::string Investigation::labelOf(LaneId lane) const
{
    const bool isRank = std::ranges::binary_search(ranks, lane);
    return quotable(isRank ? trace.processes[trace.lanes[lane].process].name : trace.lanes[lane].label);
}

std::optional<State> Investigation::longestOf(WorkId work, const Scope &within) const
{
    if (!isTraced)
        return std::nullopt;
    Scope ofRanks{within.range};
    for (const LaneId lane : within.lanes)
        std::ranges::copy(roles.lanesOfRank(trace, lane), std::back_inserter(ofRanks.lanes));
    std::ranges::sort(ofRanks.lanes);
    ofRanks.lanes.erase(std::ranges::unique(ofRanks.lanes).begin(), ofRanks.lanes.end());
    return longestState(trace, ofRanks, [&](PathId path) { return roles.families[trace.paths[path].name] == work; });
}

bool isCutShort(const Trace &trace)
{
    return std::ranges::any_of(trace.problems, [](const Problem &problem) {
        return problem.kind == "cut_events" || problem.kind == "damaged_events" || problem.kind == "unreadable_rest";
    });
}

bool hasClockViolations(const Trace &trace)
{
    return std::ranges::count(trace.problems, "clock_violation", &Problem::kind) > 0;
}

std::string quotable(std::string_view name)
{
    std::string text = printable(shortName(name));
    if (utf8::distance(text.begin(), text.end()) <= longestQuotedName)
        return text.empty() ? "(no name)" : text;
    auto end = text.begin();
    utf8::advance(end, longestQuotedName - 1, text.end());
    return std::string(text.begin(), end) + "…";
}

} // namespace wideshot
