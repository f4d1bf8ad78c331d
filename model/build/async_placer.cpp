#include "model/build/async_placer.h"

#include "model/build/open_states.h"

#include <fmt/format.h>

#include <queue>

namespace wideshot {

class AsyncPlacer
{
public:
    AsyncPlacer(RawRun &run, SourceWriter &source) : m_run(run), m_source(source), m_events(std::move(source.m_async))
    {
    }

    void place()
    {
        if (m_events.empty())
            return;
        findBursts();
        // Keys may be hashes that differ between loads, so they must not settle ties.
        std::ranges::sort(m_bursts, {}, [](const Burst &burst) { return std::pair(burst.begin, burst.events[0]); });
        for (const Burst &burst : m_bursts)
            write(burst, laneFor(burst));
        std::ranges::sort(m_loneInstants);
        for (const std::size_t index : m_loneInstants)
            m_events[index].lane->instant(m_events[index].time, nameOf(m_events[index]), m_events[index].arguments);
    }

private:
    using AsyncEvent = SourceWriter::AsyncEvent;

    struct Burst
    {
        Time begin = 0;
        Time end = std::numeric_limits<Time>::max();
        std::vector<std::size_t> events;
    };

    template <typename Item>
    using LeastFirst = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

    struct Lanes
    {
        std::vector<LaneWriter *> writers;
        LeastFirst<std::size_t> free;
        LeastFirst<std::pair<Time, std::size_t>> busy;
    };

    NameId nameOf(const AsyncEvent &event) { return event.name ? *event.name : m_run.names.add({}, {}); }

    void findBursts()
    {
        std::vector<std::tuple<std::uint64_t, Time, std::size_t>> order;
        order.reserve(m_events.size());
        for (const AsyncEvent &event : m_events)
            order.emplace_back(event.key, event.time, order.size());
        std::ranges::sort(order);
        for (std::size_t place = 0; place < order.size(); ++place) {
            if (place > 0 && get<0>(order[place]) != get<0>(order[place - 1]))
                m_open.clear();
            addToBurst(get<2>(order[place]));
        }
    }

    void addToBurst(std::size_t index)
    {
        const AsyncEvent &event = m_events[index];
        if (event.phase == AsyncPhase::Begin) {
            if (m_open.isEmpty())
                m_bursts.push_back({event.time});
            m_open.open(nameOf(event), index);
        } else if (event.phase == AsyncPhase::Instant) {
            if (m_open.isEmpty()) {
                m_loneInstants.push_back(index);
                return;
            }
        } else if (const auto found = m_open.find(event.name)) {
            m_open.close(*found);
            if (m_open.isEmpty())
                m_bursts.back().end = event.time;
        } else {
            const std::string note = event.name ? m_run.names.text(*event.name) : "";
            m_run.problems.report(unmatchedLeave, {.lane = event.lane, .time = event.time, .note = note});
            return;
        }
        m_bursts.back().events.push_back(index);
    }

    LaneWriter &laneFor(const Burst &burst)
    {
        const RawProcess *process = m_events[burst.events[0]].lane->process;
        Lanes &lanes = m_lanes[process];
        for (; !lanes.busy.empty() && lanes.busy.top().first <= burst.begin; lanes.busy.pop())
            lanes.free.push(lanes.busy.top().second);
        if (lanes.free.empty()) {
            LaneWriter &writer = m_source.addLane(*process);
            writer.kind = LaneKind::Async;
            writer.name = fmt::format("async {}", lanes.writers.size());
            lanes.free.push(lanes.writers.size());
            lanes.writers.push_back(&writer);
        }
        const std::size_t index = lanes.free.top();
        lanes.free.pop();
        lanes.busy.emplace(burst.end, index);
        return *lanes.writers[index];
    }

    // Bursts on a lane do not overlap, so the lane's own pairing finds the same states again.
    void write(const Burst &burst, LaneWriter &lane)
    {
        for (const std::size_t index : burst.events) {
            const AsyncEvent &event = m_events[index];
            if (event.phase == AsyncPhase::Begin)
                lane.enter(event.time, nameOf(event), event.arguments);
            else if (event.phase == AsyncPhase::End)
                lane.leave(event.time, event.name, event.arguments);
            else
                lane.instant(event.time, nameOf(event), event.arguments);
        }
    }

    RawRun &m_run;
    SourceWriter &m_source;
    std::vector<AsyncEvent> m_events;
    OpenStates m_open;
    std::vector<Burst> m_bursts;
    std::vector<std::size_t> m_loneInstants;
    absl::flat_hash_map<const RawProcess *, Lanes> m_lanes;
};

void placeAsyncEvents(RawRun &run, SourceWriter &source)
{
    AsyncPlacer(run, source).place();
}

} // namespace wideshot
