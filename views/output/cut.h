#pragma once

#include "model/messages.h"

#include <absl/functional/function_ref.h>

#include <span>
#include <string>
#include <vector>

namespace wideshot {

// The events of a trace that lie in a scope, clipped to its range, for any writer. Times and ids stay the trace's.
// It refers to the trace.
class Cut
{
public:
    // A state's enter or leave.
    struct Edge
    {
        Time time = 0;
        NameId name = 0;
        std::size_t enter = 0; // the state's position in its stack
        bool isLeave = false;
    };
    struct Request
    {
        TimeRange range;
        bool isSend = false;
    };
    // Positions in a column.
    struct Rows
    {
        std::size_t first = 0;
        std::size_t last = 0;

        [[nodiscard]] std::size_t size() const { return last - first; }
    };

    // A Sampled or Kernel lane brings its thread along.
    Cut(const Trace &trace, Scope scope, std::vector<CounterId> counters);

    [[nodiscard]] const Trace &trace() const { return m_trace; }
    [[nodiscard]] TimeRange range() const { return m_scope.range; }
    [[nodiscard]] std::span<const LaneId> lanes() const { return m_scope.lanes; }
    [[nodiscard]] bool holdsLane(LaneId lane) const { return m_holdsLane[lane]; }
    // Those with a sample in the range.
    [[nodiscard]] std::span<const CounterId> counters() const { return m_counters; }
    [[nodiscard]] std::vector<ProcessId> processes() const;
    [[nodiscard]] bool isEmpty() const;

    // Of a column of ascending times, such as those of instants or samples.
    [[nodiscard]] Rows rowsOf(const Column &times) const;
    [[nodiscard]] bool holdsStates(StackId stack) const;
    // In the stack's order, every enter with its leave.
    void forEachEdge(StackId id, absl::FunctionRef<void(const Edge &)> visit) const;
    // Both of its ends lie in the cut.
    [[nodiscard]] bool holds(const Message &message) const;
    // A receive that was posted earlier is posted as the range begins.
    void forEachMessage(LaneId from, absl::FunctionRef<void(const Message &)> visit) const;
    // Of the collectives whose every part reaches into the cut.
    void forEachCollectivePart(LaneId lane, absl::FunctionRef<void(const CollectivePart &)> visit) const;
    void forEachRequest(LaneId lane, absl::FunctionRef<void(const Request &)> visit) const;

    // The trace's, and those that tell analyses of the cut what it lacks.
    [[nodiscard]] std::vector<Problem> problems() const;
    // A sentence for each way in which the cut's tables differ from those of its scope in the trace.
    [[nodiscard]] std::vector<std::string> losses() const;

private:
    [[nodiscard]] Rows edgesOf(const Stack &stack) const;
    [[nodiscard]] Time clipped(Time time) const { return std::clamp(time, range().begin, range().end); }
    [[nodiscard]] bool touches(Time begin, Time end) const;
    [[nodiscard]] TimeRange rangeWithWholeCalls(LaneId lane) const;
    void findCollectives();
    void countSeveredMessages();

    const Trace &m_trace;
    Scope m_scope;
    std::vector<CounterId> m_counters;
    std::vector<bool> m_holdsLane;
    std::vector<bool> m_holdsCollective;
    std::uint64_t m_unsampledCounters = 0;
    std::uint64_t m_severedCollectives = 0;
    std::uint64_t m_severedSends = 0;
    std::uint64_t m_severedReceives = 0;
};

} // namespace wideshot
