#include "model/analysis/causes/replay.h"

#include "model/analysis/causes/wait_finder.h"
#include "model/progress.h"
#include "model/states.h"

#include <oneapi/tbb/parallel_for.h>

#include <deque>
#include <queue>

namespace wideshot {
namespace {

// One thread's part of the range. It runs until a call needs a partner that has not yet been entered.
struct ReplayedLane
{
    TimeRange span;          // its real times
    std::size_t first = 0;   // the linked calls from here on end in the range
    std::size_t next = 0;    // the call that it stands in
    std::size_t partner = 0; // the next row of its partners
    // Of each such call, and then of the lane's end. Up to `next` the replayed time; after it, the time without waits.
    std::vector<Time> enters;
    Time leave = 0;                                // of that call, as far as is known
    Time delay = 0;                                // all its replayed waits so far
    using Waiter = std::pair<std::size_t, LaneId>; // for which call of this lane
    std::priority_queue<Waiter, std::vector<Waiter>, std::greater<>> waiters;

    [[nodiscard]] std::size_t last() const { return first + enters.size() - 1; }
    void waitUntil(Time time)
    {
        delay += std::max<Time>(0, time - leave);
        leave = std::max(leave, time);
    }
};

struct ReplayedOperation
{
    std::uint32_t missing = 0; // calls in the range that are not yet entered
    bool isRootMissing = false;
    Time lastEnter = 0;
    Time rootEnter = 0;
    std::vector<LaneId> waiters;
};

class Replay
{
public:
    Replay(const Trace &trace, TimeRange range, const std::stop_token &stop)
        : m_trace(trace), m_roles(rolesOf(trace)), m_waits(waitsOf(trace, stop)), m_range(range), m_stop(stop),
          m_lanes(trace.lanes.size()), m_operations(m_waits.operations.size())
    {
    }

    // Of those lanes.
    std::optional<Time> length(std::span<const LaneId> lanes)
    {
        tbb::parallel_for(std::size_t{0}, m_lanes.size(), [&](LaneId lane) {
            throwIfStopped(m_stop);
            if (m_roles.lanes[lane] == LaneRole::Thread)
                prepare(lane);
        });
        run();
        std::optional<TimeRange> all;
        for (const LaneId id : lanes) {
            if (const ReplayedLane &lane = m_lanes[id]; !lane.enters.empty())
                all = {std::min(all ? all->begin : maxTime, lane.span.begin),
                       std::max(all ? all->end : 0, lane.enters.back())};
        }
        return all ? std::optional(all->length()) : std::nullopt;
    }

private:
    // Takes all communication out of the lane's times.
    void prepare(LaneId id)
    {
        const Stack &stack = m_trace.stacks[m_trace.lanes[id].firstStack];
        const LinkedCalls &calls = m_waits.lanes[id].calls;
        ReplayedLane &lane = m_lanes[id];
        lane.span = {std::max(stack.times.front(), m_range.begin), std::min(stack.times.back(), m_range.end)};
        if (lane.span.end < lane.span.begin)
            return;
        lane.first = calls.firstReaching(m_range.begin);
        lane.next = lane.first;
        lane.partner = m_waits.lanes[id].partners.calls.lowerBound(static_cast<std::int64_t>(lane.first));
        lane.enters.reserve(calls.enters.lowerBound(m_range.end) - lane.first + 1);
        calls.enters.forEach(lane.first, calls.enters.lowerBound(m_range.end),
                             [&](std::size_t, Time enter) { lane.enters.push_back(std::max(enter, m_range.begin)); });
        lane.enters.push_back(lane.span.end);

        const auto communicates = [&](PathId path) { return isLost(m_roles.paths[path].timeClass); };
        std::vector<std::uint8_t> communicatesAfter; // by code
        for (const PathId path : stack.paths)
            communicatesAfter.insert(communicatesAfter.end(),
                                     {communicates(path), communicates(m_trace.paths[path].parent)});
        const std::size_t firstEvent = stack.times.lowerBound(m_range.begin);
        bool isCommunicating = communicates(openPath(m_trace, stack, firstEvent));
        Time since = lane.span.begin;
        Time removed = 0;
        auto enter = lane.enters.begin();
        const auto advance = [&](Time time) {
            for (; enter != lane.enters.end() && *enter <= time; ++enter)
                *enter = (isCommunicating ? since : *enter) - removed;
            removed += isCommunicating ? time - since : 0;
            since = time;
        };
        stack.codes.forEach(firstEvent, stack.times.lowerBound(m_range.end),
                            [&](std::size_t position, std::int64_t code) {
                                if ((communicatesAfter[code] != 0) != isCommunicating) {
                                    advance(stack.times[position]);
                                    isCommunicating = !isCommunicating;
                                }
                            });
        advance(lane.span.end);
    }

    void run()
    {
        for (LaneId id = 0; id < m_lanes.size(); ++id) {
            if (m_lanes[id].enters.empty())
                continue;
            m_ready.push_back(id);
            m_waits.lanes[id].calls.operations.forEach(
                m_lanes[id].first, m_lanes[id].last(), [&](std::size_t, std::int64_t number) {
                    if (number == 0)
                        return;
                    ++m_operations[number - 1].missing;
                    m_operations[number - 1].isRootMissing |= m_waits.operations[number - 1].rootLane == id;
                });
        }
        for (const LaneId id : std::deque(m_ready))
            announceEnter(id);
        // Partners begin before the call that needs them ends, so some lane can always go on.
        while (!m_ready.empty()) {
            throwIfStopped(m_stop);
            const LaneId id = m_ready.front();
            m_ready.pop_front();
            ReplayedLane &lane = m_lanes[id];
            while (lane.next < lane.last() && waitForPartners(id) && waitForOperation(id)) {
                lane.enters[++lane.next - lane.first] += lane.delay;
                announceEnter(id);
            }
            for (; !lane.waiters.empty() && lane.waiters.top().first <= lane.next; lane.waiters.pop())
                m_ready.push_back(lane.waiters.top().second);
        }
    }

    void announceEnter(LaneId id)
    {
        ReplayedLane &lane = m_lanes[id];
        const Time time = lane.enters[lane.next - lane.first];
        lane.leave = time;
        const std::int64_t number = lane.next < lane.last() ? m_waits.lanes[id].calls.operations[lane.next] : 0;
        if (number == 0)
            return;
        ReplayedOperation &operation = m_operations[number - 1];
        operation.lastEnter = std::max(operation.lastEnter, time);
        const bool isRoot = m_waits.operations[number - 1].rootLane == id;
        if (isRoot)
            std::tie(operation.rootEnter, operation.isRootMissing) = std::pair(time, false);
        if (--operation.missing == 0 || isRoot) {
            const std::vector<LaneId> waiters = std::exchange(operation.waiters, {});
            m_ready.insert(m_ready.end(), waiters.begin(), waiters.end());
        }
    }

    // These two give false if the lane has to be woken later.
    bool waitForPartners(LaneId id)
    {
        ReplayedLane &lane = m_lanes[id];
        const Partners &partners = m_waits.lanes[id].partners;
        for (; lane.partner < partners.calls.size() && std::cmp_equal(partners.calls[lane.partner], lane.next);
             ++lane.partner) {
            ReplayedLane &other = m_lanes[partners.lanes[lane.partner]];
            const auto call = static_cast<std::size_t>(partners.partnerCalls[lane.partner]);
            if (other.enters.empty() || call < other.first || call >= other.last())
                continue;
            if (call > other.next) {
                other.waiters.emplace(call, id);
                return false;
            }
            lane.waitUntil(other.enters[call - other.first]);
        }
        return true;
    }

    bool waitForOperation(LaneId id)
    {
        ReplayedLane &lane = m_lanes[id];
        const LinkedCalls &calls = m_waits.lanes[id].calls;
        const std::int64_t number = calls.operations[lane.next];
        if (number == 0)
            return true;
        const Operation &real = m_waits.operations[number - 1];
        const Awaited awaited = awaitedBy(id, real);
        const bool isRoot = awaited == Awaited::Root;
        const Time leave = calls.enters[lane.next] + calls.lengths[lane.next];
        if (awaited == Awaited::Nobody || (isRoot ? real.rootEnter : real.lastEnter) >= leave)
            return true;
        ReplayedOperation &operation = m_operations[number - 1];
        if (isRoot ? operation.isRootMissing : operation.missing > 0) {
            operation.waiters.push_back(id);
            return false;
        }
        lane.waitUntil(isRoot ? operation.rootEnter : operation.lastEnter);
        return true;
    }

    const Trace &m_trace;
    const Roles &m_roles;
    const Waits &m_waits;
    TimeRange m_range;
    const std::stop_token &m_stop;
    std::vector<ReplayedLane> m_lanes;
    std::vector<ReplayedOperation> m_operations;
    std::deque<LaneId> m_ready;
};

} // namespace

std::optional<Time> idealTime(const Trace &trace, const Scope &scope, const std::stop_token &stop)
{
    const Roles &roles = rolesOf(trace);
    const auto isWorker = [&](LaneId lane) { return roles.lanes[lane] == LaneRole::Worker; };
    if (scope.range.isEmpty() || roles.isOfPyTorch || std::ranges::any_of(scope.lanes, isWorker) ||
        waitsOf(trace, stop).ofAllKinds() == Knowledge::Unknown)
        return std::nullopt;
    return Replay(trace, scope.range, stop).length(scope.lanes);
}

} // namespace wideshot
