#include "model/analysis/diagnosis/rules.h"
#include "model/messages.h"
#include "model/progress.h"
#include "model/text.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>

// MPI calls that take long although nobody is late for them.
namespace wideshot {

namespace {

constexpr Time leastStall = 1'000'000;
constexpr Time longTailFactor = 50;
constexpr Time coarseTick = 1000; // stands for a median that the clock could not measure
constexpr std::size_t leastLongCalls = 20;
constexpr double leastLongTailShare = 0.1;

// What visit(lane, results) adds for each of the scope's threads, in their order. On all cores.
template <typename Result, typename Visit>
std::vector<Result> gatherFromThreads(const Investigation &run, Visit &&visit)
{
    std::vector<std::vector<Result>> ofThreads(run.threads.size());
    tbb::parallel_for(std::size_t{0}, ofThreads.size(), [&](std::size_t index) {
        throwIfStopped(run.stop);
        visit(run.threads[index], ofThreads[index]);
    });
    std::vector<Result> all;
    for (std::vector<Result> &part : ofThreads) {
        all.insert(all.end(), part.begin(), part.end());
        part = {};
    }
    return all;
}

struct Stall
{
    Message message;
    PathId path = rootPath; // of the receive
    TimeRange range;
};

// The first MPI call that the lane enters in the range.
std::optional<Time> nextMpiEnter(const Investigation &run, LaneId lane, TimeRange range)
{
    const Stack &stack = run.trace.stacks[run.trace.lanes[lane].firstStack];
    for (std::size_t position = stack.times.lowerBound(range.begin);
         position < stack.eventCount() && stack.times[position] < range.end; ++position) {
        if (!Stack::isLeave(stack.codes[position]) && run.roles.paths[stack.pathOf(position)].isMpi)
            return stack.times[position];
    }
    return std::nullopt;
}

// The part of `ready`, a receive after its wait, in which the message lay sent and nothing moved it.
std::optional<TimeRange> stallOf(const Investigation &run, const Message &message, TimeRange ready)
{
    const LinkedCalls &calls = run.waits.lanes[message.from].calls;
    const std::size_t next = calls.enters.lowerBound(message.sendTime + 1);
    if (next == 0 || (next < calls.size() && calls.enters[next] < ready.end - leastStall))
        return std::nullopt;
    const Time sent = calls.enters[next - 1] + calls.lengths[next - 1];
    const TimeRange stall{std::max(ready.begin, sent), ready.end};
    if (sent < message.sendTime || stall.length() <= leastStall)
        return std::nullopt;
    const std::optional<Time> back = nextMpiEnter(run, message.from, {sent, stall.end + 1});
    const bool movesThen = back && stall.end - *back <= std::min(leastStall, *back - stall.begin);
    return movesThen ? std::optional(stall) : std::nullopt;
}

void findStallsOfLane(const Investigation &run, LaneId lane, std::vector<Stall> &stalls)
{
    const Waits::OfLane &own = run.waits.lanes[lane];
    const Column &arrivals = run.trace.lanes[lane].receives.times;
    const TimeRange range = run.scope.range;
    const std::size_t first = std::max<std::size_t>(own.calls.enters.lowerBound(range.begin), 1) - 1;
    own.calls.lengths.forEach(first, own.calls.enters.lowerBound(range.end), [&](std::size_t call, Time length) {
        if (length <= leastStall || own.calls.receives[call] == 0)
            return;
        const Time enter = own.calls.enters[call];
        const Time waited = own.waits.waitedBefore(enter + length) - own.waits.waitedBefore(enter);
        const TimeRange ready{enter + waited, enter + length};
        if (ready.length() <= leastStall)
            return;
        for (std::size_t at = arrivals.lowerBound(enter); at < arrivals.size() && arrivals[at] <= ready.end; ++at) {
            const Message message = receivedMessage(run.trace, lane, at);
            if (const std::optional<TimeRange> stall = stallOf(run, message, ready)) {
                const TimeRange clipped = clippedTo(*stall, range);
                const Stack &stack = run.trace.stacks[run.trace.lanes[lane].firstStack];
                if (!clipped.isEmpty())
                    stalls.push_back({message, stack.paths[static_cast<std::size_t>(own.calls.places[call])], clipped});
                return;
            }
        }
    });
}

std::string describeStalls(const Investigation &run, std::size_t count, const Stall &worst, Time stalled, Time passedOn)
{
    const PathId caller = run.trace.paths[worst.path].parent;
    const std::string call = run.phraseOf(run.trace.paths[worst.path].name) +
                             (caller == rootPath ? "" : " in " + run.phraseOf(run.trace.paths[caller].name));
    const std::string which =
        fmt::format("{}from {} to {}", worst.message.bytes ? "of " + formatBytes(*worst.message.bytes) + " " : "",
                    run.labelOf(worst.message.from), run.labelOf(worst.message.to));
    const std::string what =
        count == 1 ? fmt::format("A message {} stalls for {} in {}: it moves only when its sender next calls MPI.",
                                 which, formatDuration(stalled), call)
                   : fmt::format("{} stall for {} in all: they move only when their senders next call MPI. The worst, "
                                 "{}, holds {} for {}.",
                                 formatCountOf(count, "message"), formatDuration(stalled), which, call,
                                 formatDuration(worst.range.length()));
    return passedOn < stalled / 100 ? what
                                    : fmt::format("{} Other ranks then wait {} more.", what, formatDuration(passedOn));
}

// Visits the range of each call of that name that begins in the scope, and its time there without its wait.
template <typename Visit>
void forEachCallOf(const Investigation &run, LaneId lane, NameId name, Visit &&visit)
{
    const Stack &stack = run.trace.stacks[run.trace.lanes[lane].firstStack];
    std::vector<std::uint8_t> isCall;
    isCall.reserve(stack.paths.size());
    for (const PathId path : stack.paths)
        isCall.push_back(run.roles.paths[path].call == path && run.trace.paths[path].name == name ? 1 : 0);
    const LaneWaits &waits = run.waits.lanes[lane].waits;
    const TimeRange range = run.scope.range;
    std::optional<Time> enter;
    std::size_t nextWait = 0;
    stack.codes.forEach(stack.times.lowerBound(range.begin), stack.times.lowerBound(range.end),
                        [&](std::size_t position, std::int64_t code) {
                            if (isCall[Stack::placeOf(code)] == 0)
                                return;
                            if (!Stack::isLeave(code)) {
                                enter = stack.times[position];
                            } else if (enter) {
                                const TimeRange call{*enter, stack.times[position]};
                                nextWait = waits.begins.lowerBoundFrom(call.begin, nextWait);
                                const bool hasWait = nextWait < waits.size() && waits.begins[nextWait] < call.end;
                                visit(call, call.length() - (hasWait ? waits.length(nextWait) : 0));
                            }
                        });
}

struct LongCall
{
    LaneId lane = 0;
    TimeRange range;
    Time time = 0;
};

std::string whyCallsMayWait(const Investigation &run, NameId name)
{
    if (roleOf(run.trace.names[name]).kind == OperationKind::Shadow && run.trace.messageCount == 0)
        return " No receive was recorded with its send, so whom they wait for is unknown.";
    return run.knowsAllWaits() ? " No late partner explains them." : " They may hold waits that the run does not show.";
}

void findLongTail(Investigation &run, NameId name)
{
    std::vector<Time> times = gatherFromThreads<Time>(run, [&](LaneId lane, std::vector<Time> &own) {
        forEachCallOf(run, lane, name, [&](TimeRange, Time time) { own.push_back(time); });
    });
    const std::size_t count = times.size();
    const Time median = medianOf(std::move(times));
    const Time limit = scaledTime(median == 0 ? coarseTick : median, longTailFactor);
    const auto calls = gatherFromThreads<LongCall>(run, [&](LaneId lane, std::vector<LongCall> &own) {
        forEachCallOf(run, lane, name, [&](TimeRange range, Time time) {
            if (time > limit)
                own.push_back({lane, range, time});
        });
    });
    Time cost = 0;
    for (const LongCall &call : calls)
        cost = saturatingAdd(cost, call.time);
    const Time all = run.transfers[name];
    if (calls.size() < leastLongCalls || !run.exceeds(std::min(cost, all), leastLongTailShare))
        return;
    cost = std::min(cost, all);
    const LongCall worst = std::ranges::max(calls, {}, &LongCall::time);
    run.takeTransfer(name, cost);
    run.report({FindingKind::LongTail, worst.lane, run.nameOf(name), cost, worst.range,
                fmt::format("Rare stalls hold {} of the {} in {}: {} of its {} take over {} times the usual {}, and up "
                            "to {}.{}",
                            formatDuration(cost), formatDuration(all), run.phraseOf(name),
                            formatCount(std::ssize(calls)), formatCountOf(count, "call"), longTailFactor,
                            median == 0 ? formatDuration(coarseTick) + " or less" : formatDuration(median),
                            formatDuration(worst.time), whyCallsMayWait(run, name))});
}

} // namespace

void findStalledMessages(Investigation &run)
{
    if (!run.isTraced || run.trace.messageCount == 0 || !run.trustsClocks)
        return;
    const auto stalls =
        gatherFromThreads<Stall>(run, [&](LaneId lane, std::vector<Stall> &own) { findStallsOfLane(run, lane, own); });
    absl::flat_hash_set<std::pair<LaneId, PathId>> places;
    Time stalled = 0;
    for (const Stall &stall : stalls) {
        places.emplace(stall.message.to, stall.path);
        stalled = saturatingAdd(stalled, stall.range.length());
    }
    const auto isPassedOn = [&](const Delay &delay) {
        return places.contains({delay.lane, run.roles.paths[delay.path].call});
    };
    if (!run.exceeds(saturatingAdd(stalled, run.delayOf(isPassedOn)), leastFindingShare))
        return;
    const Time passedOn = run.takeDelays(isPassedOn);
    for (const Stall &stall : stalls)
        run.takeTransfer(run.trace.paths[stall.path].name, stall.range.length());
    const Stall &worst = *std::ranges::max_element(stalls, {}, [](const Stall &stall) { return stall.range.length(); });
    run.report({FindingKind::StalledMessage, worst.message.to, run.trace.nameOfPath(worst.path).text,
                saturatingAdd(stalled, passedOn), worst.range,
                describeStalls(run, stalls.size(), worst, stalled, passedOn)});
}

void findLongTails(Investigation &run)
{
    if (!run.isTraced)
        return;
    for (const auto &[name, time] : run.transfers) {
        if (run.exceeds(time, leastLongTailShare) && roleOf(run.trace.names[name]).isMpi)
            findLongTail(run, name);
    }
}

} // namespace wideshot
