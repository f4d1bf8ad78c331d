#pragma once

#include "model/states.h"

namespace wideshot {

// What stateAround() would give if the lane had only this stack.
[[nodiscard]] std::optional<State> stateAroundInStack(const Trace &trace, StackId id, Time time, Boundary boundary);

// For a lane whose overlapping states need many further stacks: which of those answers a question about a time.
class OverlapIndex
{
public:
    // Null if the lane has so few stacks that asking each is quicker. Made at first use, and safe from any thread.
    [[nodiscard]] static const OverlapIndex *of(const Trace &trace, LaneId lane);

    OverlapIndex(const Trace &trace, LaneId lane);

    // The first with the shortest state around the time.
    [[nodiscard]] std::optional<StackId> around(Time time, Boundary boundary) const;
    // The first with the earliest state that begins at or after the time.
    [[nodiscard]] std::optional<StackId> next(Time time) const;

private:
    // A time at which a further stack has events.
    struct Moment
    {
        Time time = 0;
        std::optional<StackId> before, earlier, later; // around() since the previous moment, and at this one
        std::optional<StackId> next;
    };

    [[nodiscard]] const Moment *momentFrom(Time time) const;

    std::vector<Moment> m_moments;
};

// Visits a lane's stacks in order; where it has an index, only the first and the one that choose(index) gives.
template <typename Choose, typename Visit>
void forEachLikelyStack(const Trace &trace, LaneId lane, Choose &&choose, Visit &&visit)
{
    if (const OverlapIndex *index = OverlapIndex::of(trace, lane)) {
        visit(trace.lanes[lane].firstStack);
        if (const std::optional<StackId> further = choose(*index))
            visit(*further);
    } else {
        std::ranges::for_each(trace.lanes[lane].stacks(), visit);
    }
}

} // namespace wideshot
