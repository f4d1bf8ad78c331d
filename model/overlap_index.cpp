#include "model/overlap_index.h"

#include "model/memo.h"

#include <absl/container/flat_hash_map.h>

#include <set>

namespace wideshot {

namespace {

constexpr std::uint32_t mostStacksToAsk = 16;

// The stacks that have a state open, by its duration.
class OpenStacks
{
public:
    void set(StackId stack, const std::optional<State> &state)
    {
        Time &duration = m_durations[stack];
        m_byDuration.erase({duration, stack});
        if (state) {
            duration = state->duration();
            m_byDuration.emplace(duration, stack);
        }
    }

    [[nodiscard]] std::optional<StackId> shortest() const
    {
        return m_byDuration.empty() ? std::nullopt : std::optional(m_byDuration.begin()->second);
    }

private:
    absl::flat_hash_map<StackId, Time> m_durations;
    std::set<std::pair<Time, StackId>> m_byDuration;
};

struct StackEvent
{
    Time time = 0;
    StackId stack = 0;
    bool isLeave = false;

    auto operator<=>(const StackEvent &) const = default;
};

std::vector<StackEvent> eventsOfFurtherStacks(const Trace &trace, LaneId lane)
{
    std::vector<StackEvent> events;
    const Lane &own = trace.lanes[lane];
    for (StackId id = own.firstStack + 1; id < own.firstStack + own.stackCount; ++id) {
        const Stack &stack = trace.stacks[id];
        stack.times.forEach(0, stack.eventCount(), [&](std::size_t position, Time time) {
            events.push_back({time, id, Stack::isLeave(stack.codes[position])});
        });
    }
    std::ranges::sort(events);
    // One for each time and stack: an enter if there is any.
    const auto repeated =
        std::ranges::unique(events, {}, [](const StackEvent &event) { return std::pair(event.time, event.stack); });
    events.erase(repeated.begin(), repeated.end());
    return events;
}

} // namespace

std::optional<State> stateAroundInStack(const Trace &trace, StackId id, Time time, Boundary boundary)
{
    const Stack &stack = trace.stacks[id];
    const std::size_t first = stack.times.lowerBound(time);
    const std::size_t last = stack.times.lowerBoundFrom(time + 1, first);
    // Among the events of this very time, the last or the first that has no child there.
    std::size_t position = boundary == Boundary::Later ? last : first;
    if (boundary == Boundary::Later) {
        while (position > first && Stack::isLeave(stack.codes[position - 1]))
            --position;
    } else {
        while (position < last && !Stack::isLeave(stack.codes[position]))
            ++position;
    }
    return openState(trace, id, position);
}

const OverlapIndex *OverlapIndex::of(const Trace &trace, LaneId lane)
{
    if (trace.lanes[lane].stackCount <= mostStacksToAsk)
        return nullptr;
    using ByLane = absl::flat_hash_map<LaneId, OverlapIndex>;
    // Making them starts no tasks, so a task of a parallel loop can wait for it.
    const auto &indexes = trace.memo->get<ByLane>({}, [&] {
        ByLane made;
        for (LaneId id = 0; id < trace.lanes.size(); ++id) {
            if (trace.lanes[id].stackCount > mostStacksToAsk)
                made.try_emplace(id, trace, id);
        }
        return made;
    });
    return &indexes.at(lane);
}

OverlapIndex::OverlapIndex(const Trace &trace, LaneId lane)
{
    const std::vector<StackEvent> events = eventsOfFurtherStacks(trace, lane);
    OpenStacks open;
    for (auto first = events.begin(); first != events.end();) {
        const Time time = first->time;
        const std::span now(first, std::ranges::upper_bound(first, events.end(), time, {}, &StackEvent::time));
        Moment moment{time, open.shortest(), {}, {}, {}};
        for (const StackEvent &event : now)
            open.set(event.stack, stateAroundInStack(trace, event.stack, time, Boundary::Earlier));
        moment.earlier = open.shortest();
        for (const StackEvent &event : now)
            open.set(event.stack, stateAroundInStack(trace, event.stack, time, Boundary::Later));
        moment.later = open.shortest();
        for (const StackEvent &event : now) {
            open.set(event.stack, stateAt(trace, event.stack, time));
            if (!moment.next && !event.isLeave)
                moment.next = event.stack;
        }
        m_moments.push_back(moment);
        first += std::ssize(now);
    }
    for (std::size_t index = m_moments.size(); index-- > 1;) {
        if (!m_moments[index - 1].next)
            m_moments[index - 1].next = m_moments[index].next;
    }
}

const OverlapIndex::Moment *OverlapIndex::momentFrom(Time time) const
{
    const auto found = std::ranges::lower_bound(m_moments, time, {}, &Moment::time);
    return found == m_moments.end() ? nullptr : &*found;
}

std::optional<StackId> OverlapIndex::around(Time time, Boundary boundary) const
{
    const Moment *moment = momentFrom(time);
    if (moment == nullptr)
        return std::nullopt;
    if (moment->time > time)
        return moment->before;
    return boundary == Boundary::Earlier ? moment->earlier : moment->later;
}

std::optional<StackId> OverlapIndex::next(Time time) const
{
    const Moment *moment = momentFrom(time);
    return moment == nullptr ? std::nullopt : moment->next;
}

} // namespace wideshot
