#include "model/analysis/diagnosis/delays.h"
#include "model/analysis/diagnosis/rules.h"
#include "model/analysis/diagnosis/workload.h"
#include "model/text.h"

#include <fmt/format.h>

// Time lost before the program is under way.
namespace wideshot {

namespace {

constexpr std::size_t eventsSearchedForInit = 256;

// When the rank comes out of MPI_Init, or else when it begins.
Time startOfRank(const Investigation &run, LaneId lane)
{
    const StackId id = run.trace.lanes[lane].firstStack;
    const Stack &stack = run.trace.stacks[id];
    if (std::ranges::any_of(stack.paths, [&](PathId path) { return run.roles.paths[path].isInit; })) {
        for (std::size_t position = 0; position < std::min(stack.eventCount(), eventsSearchedForInit); ++position) {
            if (run.roles.paths[stack.pathOf(position)].isInit)
                return stateOfEvent(run.trace, id, position).end;
        }
    }
    return stack.times.front();
}

Time endOfRank(const Investigation &run, LaneId lane)
{
    return run.trace.stacks[run.trace.lanes[lane].firstStack].times.back();
}

struct CollectiveCallOf
{
    LaneId lane = 0;
    std::size_t call = 0;
    std::int64_t operation = 0; // as in LinkedCalls
    TimeRange range;
};

// The rank's first linked call that is part of a collective in which one can wait. For NCCL and Gloo it is the very
// first: if that one has no partners, the ranks recorded different steps.
std::optional<CollectiveCallOf> firstCollectiveCall(const Investigation &run, LaneId rank)
{
    std::optional<CollectiveCallOf> first;
    for (const LaneId lane : run.roles.lanesOfRank(run.trace, rank)) {
        const LinkedCalls &calls = run.waits.lanes[lane].calls;
        const bool isOfLibrary = !run.waits.lanes[lane].paths.empty();
        for (std::size_t call = 0; call < calls.size() && !run.waits.operations.empty(); ++call) {
            const std::int64_t number = calls.operations[call];
            if (!isOfLibrary && (number == 0 || run.waits.operations[static_cast<std::size_t>(number - 1)].kind ==
                                                    CollectiveKind::Other))
                continue;
            if (const Time enter = calls.enters[call]; !first || enter < first->range.begin)
                first = {lane, call, number, {enter, enter + calls.lengths[call]}};
            break;
        }
    }
    return first && first->operation != 0 ? first : std::nullopt;
}

class LateStartRule
{
public:
    explicit LateStartRule(Investigation &run) : m_run(run)
    {
        for (const LaneId lane : run.ranks)
            m_starts.push_back(startOfRank(run, lane));
        m_latest = static_cast<std::size_t>(std::ranges::max_element(m_starts) - m_starts.begin());
        findDelayedOperation();
    }

    // Whether the wait is one of the first collective's, which are the late start's whatever else led to them.
    [[nodiscard]] bool claims(const Wait &wait) const
    {
        return m_run.waits.lanes[wait.lane].calls.operations[wait.call] == m_operation && m_operation != 0;
    }
    [[nodiscard]] bool claimsAny() const { return m_operation != 0; }

    void report()
    {
        const LaneId lane = m_run.ranks[m_latest];
        const Time lateness = latenessOf(m_latest);
        // A rank of PyTorch begins and ends with its profiler, so only a collective can show that it was late.
        const bool isProfiled = m_run.roles.isOfPyTorch;
        if (isProfiled && !claimsAny())
            return;
        Time passedOn = takePassedOn();
        passedOn = saturatingAdd(passedOn, isProfiled ? 0 : takeHiddenWaits(lateness, passedOn));
        const Time cost = saturatingAdd(saturatingAdd(m_waited, passedOn), passedOn > 0 ? takeIdleAtEnd(lateness) : 0);
        m_run.takeUnexplained(m_waited, {TimePart::Waiting});
        if (!m_run.exceeds(cost, leastFindingShare))
            return;
        const std::string name = m_operation == 0 || !m_name ? "" : m_run.trace.names[*m_name].text;
        const std::string place =
            cost - m_waited > cost / 10 ? "" : " in the first " + (isProfiled ? "collective" : quotable(name));
        m_run.report(
            {FindingKind::LateStart, lane, name, cost, TimeRange{m_starts[m_latest] - lateness, m_starts[m_latest]},
             fmt::format("The others wait {}{} because {} starts {} after them. {}", formatDuration(cost), place,
                         m_run.labelOf(lane), formatDuration(lateness),
                         isProfiled ? "What held it up lies before the recording, and may be the profiler's own start."
                                    : "That is paid once, however long the run.")});
    }

private:
    [[nodiscard]] Time latenessOf(std::size_t rank) const
    {
        std::vector<Time> others = m_starts;
        others.erase(others.begin() + static_cast<std::ptrdiff_t>(rank));
        return m_starts[rank] - medianOf(std::move(others));
    }

    void findDelayedOperation()
    {
        const Waits &waits = m_run.waits;
        const std::optional<CollectiveCallOf> first = firstCollectiveCall(m_run, m_run.ranks[m_latest]);
        if (!first)
            return;
        const std::int64_t number = first->operation;
        const Operation &operation = waits.operations[static_cast<std::size_t>(number - 1)];
        const bool waitsForRoot = operation.kind == CollectiveKind::OneToAll;
        const LaneId cause = m_run.roles.ownerOf(
            m_run.trace, waitsForRoot ? operation.rootLane.value_or(operation.lastLane) : operation.lastLane);
        const auto rank = std::ranges::lower_bound(m_run.ranks, cause);
        if (rank == m_run.ranks.end() || *rank != cause)
            return;

        std::vector<Time> enters;
        Time waited = 0;
        for (const LaneId lane : m_run.ranks) {
            const std::optional<CollectiveCallOf> call = firstCollectiveCall(m_run, lane);
            if (!call || call->operation != number || lane == cause)
                continue;
            const Waits::OfLane &own = waits.lanes[call->lane];
            enters.push_back(call->range.begin);
            const TimeRange range = m_run.scope.range;
            const auto waitedUntil = [&](Time time) {
                return own.waits.waitedBefore(std::clamp(time, range.begin, range.end));
            };
            waited = saturatingAdd(waited, waitedUntil(call->range.end) - waitedUntil(call->range.begin));
            const PathId path = waits.pathOf(m_run.trace, call->lane, own.calls.places[call->call]);
            m_name = own.isBlockedInCalls ? m_run.trace.collectives[static_cast<std::size_t>(number - 1)].name
                                          : m_run.trace.paths[path].name;
        }
        const auto index = static_cast<std::size_t>(rank - m_run.ranks.begin());
        const Time there = (waitsForRoot ? operation.rootEnter : operation.lastEnter) - medianOf(std::move(enters));
        if (waited > 0 && latenessOf(index) > 0 && latenessOf(index) >= there / 2) {
            m_operation = number;
            const bool isOnGpu = m_run.isJudgedByDevices && m_run.roles.lanes[first->lane] == LaneRole::Stream;
            m_waited = isOnGpu ? std::min(waited, m_run.deviceTime(DeviceTime::Waiting).value_or(0)) : waited;
            m_latest = index;
        }
    }

    // Waits in messages, or in later collectives, that go back to the time before a rank had started.
    Time takePassedOn()
    {
        Time cost = m_run.takeDelays([&](const Delay &delay) { return m_run.roles.paths[delay.path].isInit; });
        const Time usualStart = m_starts[m_latest] - latenessOf(m_latest);
        // Late starts cost no rank more than its own head start.
        const Time lastStart = std::ranges::max(m_starts);
        Time room = -m_waited;
        for (const Time start : m_starts)
            room = saturatingAdd(room, lastStart - start);
        for (Delay &delay : m_run.delays) {
            const auto rank = std::ranges::lower_bound(m_run.ranks, delay.lane);
            if (delay.path != rootPath || rank == m_run.ranks.end() || *rank != delay.lane)
                continue;
            const Time start = m_starts[static_cast<std::size_t>(rank - m_run.ranks.begin())];
            if (start <= usualStart || delay.worst.begin >= start)
                continue;
            // That time is booked with the gaps between states, which may hold an excess of their own.
            const bool isLarge = m_run.exceeds(delay.cost, leastFindingShare);
            const auto excess = isLarge ? Workload(m_run).excessIn(betweenStates, delay.lane) : std::nullopt;
            const Time inGaps = excess ? excess->amount() : 0;
            const Time part = std::min(scaledTime(delay.cost, ratioOf(start - usualStart, start - usualStart + inGaps)),
                                       std::max<Time>(room - cost, 0));
            delay.cost -= part;
            m_run.takeUnexplained(part, {TimePart::Waiting});
            cost = saturatingAdd(cost, part);
        }
        return cost;
    }

    // If no collective has made up for it, the rank ends late too, and those that it never delayed are idle meanwhile.
    Time takeIdleAtEnd(Time lateness)
    {
        std::vector<Time> ends;
        ends.reserve(m_run.ranks.size());
        for (const LaneId lane : m_run.ranks)
            ends.push_back(std::min(endOfRank(m_run, lane), m_run.scope.range.end));
        Time idle = 0;
        for (const Time end : ends)
            idle = saturatingAdd(idle, std::clamp<Time>(ends[m_latest] - end, 0, std::max<Time>(0, lateness)));
        if (claimsAny() || ends[m_latest] - medianOf(ends) < lateness / 2)
            return 0;
        idle = std::min(idle, m_run.unexplained[TimePart::Idle]);
        m_run.takeUnexplained(idle, {TimePart::Idle});
        return idle;
    }

    // Ranks that begin earlier and yet end with it have waited somewhere, whether or not a wait shows it. A clock that
    // is ahead is told apart, as it makes no rank last longer.
    Time takeHiddenWaits(Time lateness, Time shown)
    {
        const auto lengthOf = [&](std::size_t rank) { return endOfRank(m_run, m_run.ranks[rank]) - m_starts[rank]; };
        const TimeRange range = m_run.scope.range;
        if (claimsAny() || lateness <= 0 || range.begin > m_starts[m_latest] - lateness ||
            range.end < endOfRank(m_run, m_run.ranks[m_latest]) || isCutShort(m_run.trace))
            return 0;
        Time hidden = 0;
        for (std::size_t rank = 0; rank < m_starts.size(); ++rank)
            hidden = saturatingAdd(hidden, std::clamp<Time>(lengthOf(rank) - lengthOf(m_latest), 0, lateness));
        hidden -= shown;
        const auto roomIn = [&](const auto &entry) { return mayHideWaits(m_run, entry.first) ? entry.second : 0; };
        const auto most = std::ranges::max_element(m_run.transfers, {}, roomIn);
        if (hidden <= 0 || most == m_run.transfers.end())
            return 0;
        const Time inWaits = std::min(hidden, m_run.untracedWaits);
        const Time inCalls = std::min(hidden - inWaits, roomIn(*most));
        if (!m_run.exceeds(inWaits + inCalls, leastFindingShare))
            return 0;
        m_run.takeUnexplained(inWaits, {TimePart::Waiting});
        m_run.takeTransfer(most->first, inCalls);
        return inWaits + inCalls;
    }

    Investigation &m_run;
    std::vector<Time> m_starts;   // by place in the ranks
    std::size_t m_latest = 0;     // the one to blame
    std::int64_t m_operation = 0; // as in LinkedCalls
    std::optional<NameId> m_name; // of that
    Time m_waited = 0;
};

} // namespace

void findStartup(Investigation &run)
{
    for (const auto &[name, time] : run.transfers) {
        if (!run.exceeds(time, leastFindingShare) || !roleOf(run.trace.names[name]).isInit)
            continue;
        const std::optional<State> longest = run.longestOf(name, run.scope);
        const std::string mean = formatDuration(time / std::ssize(run.ranks));
        Finding finding{FindingKind::Startup, std::nullopt, run.nameOf(name), time};
        finding.text = fmt::format("Starting MPI takes {}{} in {}. That is paid once, however long the run.", mean,
                                   run.ranks.size() > 1 ? " a rank" : "", run.phraseOf(name));
        if (longest) {
            finding.lane = longest->lane;
            finding.worst = {longest->begin, longest->end};
        }
        run.takeTransfer(name, time);
        run.report(std::move(finding));
    }
}

void findLateStart(Investigation &run)
{
    if (!run.isTraced || !run.trustsClocks)
        return;
    if (!run.hasPeers) {
        traceWaitsBack(run, {});
        return;
    }
    LateStartRule rule(run);
    const std::function<bool(const Wait &)> isLeft = [&](const Wait &wait) { return !rule.claims(wait); };
    traceWaitsBack(run, rule.claimsAny() ? isLeft : nullptr);
    if (run.trustsClocks)
        rule.report();
}

} // namespace wideshot
