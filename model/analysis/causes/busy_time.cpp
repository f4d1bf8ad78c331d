#include "model/analysis/causes/busy_time.h"

#include "model/analysis/arithmetic.h"
#include "model/storage.h"

#include <absl/container/flat_hash_map.h>

namespace wideshot {

Scope scopeOfCauses(const Trace &trace, Scope scope)
{
    const Roles &roles = rolesOf(trace);
    if (!roles.isOfPyTorch && std::ranges::count(roles.lanes, LaneRole::Thread) > 0)
        std::erase_if(scope.lanes, [&](LaneId lane) { return roles.lanes[lane] == LaneRole::Stream; });
    return scope;
}

BusyLane::BusyLane(const Trace &trace, const Roles &roles, const Waits &waits, LaneId lane)
    : m_roles(&roles), m_stack(&trace.stacks[trace.lanes[lane].firstStack]), m_waits(&waits.lanes[lane].waits)
{
    const std::vector<PathId> &paths = m_stack->paths;
    absl::flat_hash_map<PathId, std::uint32_t> places;
    places.reserve(paths.size() + 1);
    places.emplace(rootPath, paths.size());
    m_parents.reserve(paths.size());
    for (const PathId path : paths) {
        const PathId parent = trace.paths[path].parent;
        places.emplace(path, m_parents.size());
        m_parents.push_back(places[parent]);
        m_callsHaveChildren = m_callsHaveChildren || roles.paths[parent].isMpi;
    }
    m_callsHaveChildren = m_callsHaveChildren || !waits.lanes[lane].paths.empty();
}

// Stretches, each of which lasts until the next begins. The first place is the root's.
class BusyLane::Sequence
{
public:
    Sequence(const Trace &trace, const Roles &roles, LaneId lane, Storage &storage)
        : m_trace(trace), m_roles(roles), m_times(storage.threadArena()), m_codes(storage.threadArena())
    {
        stack.lane = lane;
        placeOf(lane, rootPath);
    }

    void add(Time begin, LaneId lane, PathId path)
    {
        const std::int64_t place = placeOf(lane, path);
        if (std::exchange(m_open, place) == place)
            return;
        m_times.add(begin);
        m_codes.add(2 * place);
    }

    void seal(Time end)
    {
        m_open.reset();
        add(end, stack.lane, rootPath);
        stack.times = m_times.seal();
        stack.codes = m_codes.seal();
    }

    Stack stack;
    std::vector<LaneId> lanes;

private:
    std::int64_t placeOf(LaneId lane, PathId path)
    {
        const auto [entry, isNew] = m_places.try_emplace(
            std::pair(m_trace.lanes[lane].process, m_roles.familyKeyOf(m_trace, path)), std::ssize(lanes));
        if (isNew) {
            stack.paths.push_back(path);
            lanes.push_back(lane);
        }
        return entry->second;
    }

    const Trace &m_trace;
    const Roles &m_roles;
    ColumnWriter m_times;
    ColumnWriter m_codes;
    absl::flat_hash_map<std::pair<ProcessId, std::uint32_t>, std::int64_t> m_places;
    std::optional<std::int64_t> m_open;
};

void BusyLane::adopt(Sequence &sequence, Time end)
{
    sequence.seal(end);
    m_sequence = std::make_shared<const Stack>(std::move(sequence.stack));
    m_stack = m_sequence.get();
    m_lanes = std::move(sequence.lanes);
    m_parents.resize(m_lanes.size());
    m_callsHaveChildren = true;
}

BusyLane::BusyLane(const Trace &trace, const Roles &roles, const Waits &waits, LaneId lane, const StreamWork &work,
                   Storage &storage)
    : m_roles(&roles), m_waits(&waits.lanes[lane].waits)
{
    Sequence sequence(trace, roles, lane, storage);
    Time end = work.size() == 0 ? 0 : work.begins.front();
    work.begins.forEach(0, work.size(), [&](std::size_t position, Time begin) {
        const Time own = begin + work.lengths[position];
        if (own <= end)
            return;
        if (begin > end)
            sequence.add(end, lane, rootPath);
        sequence.add(std::max(begin, end), lane, static_cast<PathId>(work.paths[position]));
        end = own;
    });
    adopt(sequence, end);
}

// Calls add(place, time) for each stretch between two events.
template <typename Add>
void BusyLane::forEachStretch(TimeRange range, Add &&add) const
{
    const std::uint32_t *parents = m_parents.data();
    const auto placeAfter = [&](std::int64_t code) {
        const auto place = static_cast<std::uint32_t>(Stack::placeOf(code));
        const std::uint32_t leaves = 0U - static_cast<std::uint32_t>(code & 1); // a branch would often be mispredicted
        return place ^ ((place ^ parents[place]) & leaves);
    };
    std::size_t position = m_stack->times.lowerBound(range.begin + 1);
    auto place =
        position == 0 ? static_cast<std::uint32_t>(m_parents.size()) : placeAfter(m_stack->codes[position - 1]);
    Time time = range.begin;
    for (bool isInside = true; isInside && position < m_stack->eventCount();) {
        const Block times = m_stack->times.block(position >> Block::shift);
        const Block codes = m_stack->codes.block(position >> Block::shift);
        const std::size_t start = position & ~(Block::capacity - 1);
        const std::size_t stop = std::min(m_stack->eventCount() - start, Block::capacity);
        std::size_t index = position - start;
        for (Time next = 0; index < stop && (next = times[index]) < range.end; ++index) {
            add(place, next - time);
            time = next;
            place = placeAfter(codes[index]);
        }
        isInside = index == stop;
        position = start + stop;
    }
    add(place, range.end - time);
}

BusyLane::BusyLane(const Trace &trace, const Roles &roles, const Waits &waits, LaneId lane,
                   std::span<const CriticalPiece> pieces, absl::FunctionRef<const BusyLane &(LaneId)> busyLaneOf,
                   Storage &storage)
    : m_roles(&roles), m_waits(&waits.lanes[lane].waits)
{
    Sequence sequence(trace, roles, lane, storage);
    Time time = pieces.empty() ? 0 : std::min<Time>(0, pieces.front().range.begin);
    for (const CriticalPiece &piece : pieces) {
        if (piece.range.begin > time)
            sequence.add(time, lane, rootPath);
        time = piece.range.begin;
        const BusyLane &source = busyLaneOf(piece.lane);
        source.forEachStretch(piece.range, [&](std::uint32_t place, Time length) {
            if (length > 0)
                sequence.add(std::exchange(time, time + length), piece.lane, source.pathOf(place));
        });
    }
    adopt(sequence, time);
}

template <typename Add>
void BusyLane::forEachWaitedStretch(TimeRange range, Add &&add) const
{
    const auto [first, last] = m_waits->overlapping(range);
    for (std::size_t position = first; position < last; ++position) {
        if (!hasCause(*m_roles, *m_waits, position))
            continue;
        const Time begin = m_waits->begins[position];
        const TimeRange part = clippedTo({begin, begin + m_waits->length(position)}, range);
        if (m_callsHaveChildren)
            forEachStretch(part, add);
        else
            add(static_cast<std::uint32_t>(m_waits->places[position]), part.length());
    }
}

void BusyLane::prepare(PlaceTimes &sums) const
{
    if (sums.m_times.size() < placeCount()) {
        sums.m_times.resize(placeCount());
        sums.m_used.resize(placeCount() + 1);
    }
}

// All additions come before any subtraction, so a place is new just when its sum is 0.
void BusyLane::addExclusive(TimeRange range, PlaceTimes &sums) const
{
    Time *times = sums.m_times.data();
    std::uint32_t *used = sums.m_used.data();
    std::size_t count = sums.m_usedCount;
    forEachStretch(range, [&](std::uint32_t place, Time time) {
        const Time before = times[place];
        used[count] = place;
        count += static_cast<std::size_t>(before == 0) & static_cast<std::size_t>(time > 0);
        times[place] = before + time;
    });
    sums.m_usedCount = count;
}

void BusyLane::subtractWaits(TimeRange range, PlaceTimes &sums) const
{
    forEachWaitedStretch(range, [&](std::uint32_t place, Time time) { sums.m_times[place] -= time; });
}

void BusyLane::read(TimeRange range, PlaceTimes &sums) const
{
    if (range.isEmpty())
        return;
    prepare(sums);
    const std::size_t first = std::ranges::lower_bound(m_checkpoints, range.begin) - m_checkpoints.begin();
    const std::size_t last = std::ranges::upper_bound(m_checkpoints, range.end) - m_checkpoints.begin();
    if (first + 1 >= last) {
        addExclusive(range, sums);
        subtractWaits(range, sums);
        return;
    }
    for (std::uint32_t place = 0; place < placeCount(); ++place) {
        sums.m_times[place] =
            m_busyBefore[(last - 1) * placeCount() + place] - m_busyBefore[first * placeCount() + place];
        if (sums.m_times[place] > 0)
            sums.m_used[sums.m_usedCount++] = place;
    }
    const std::array edges{TimeRange{range.begin, m_checkpoints[first]}, TimeRange{m_checkpoints[last - 1], range.end}};
    for (const TimeRange edge : edges)
        addExclusive(edge, sums);
    for (const TimeRange edge : edges)
        subtractWaits(edge, sums);
}

void BusyLane::readWaits(TimeRange range, PlaceTimes &sums) const
{
    prepare(sums);
    forEachWaitedStretch(range, [&](std::uint32_t place, Time time) {
        if (sums.m_times[place] == 0 && time > 0)
            sums.m_used[sums.m_usedCount++] = place;
        sums.m_times[place] += time;
    });
}

void BusyLane::addCheckpoints()
{
    const std::size_t stride = std::max<std::size_t>(128, sizeof(Time) * placeCount());
    std::vector<Time> checkpoints{m_stack->times.front()};
    std::vector<Time> busy(placeCount());
    m_busyBefore = busy;
    PlaceTimes sums;
    for (std::size_t position = stride; position < m_stack->eventCount(); position += stride) {
        read({checkpoints.back(), m_stack->times[position]}, sums);
        sums.drain([&](std::uint32_t place, Time time) { busy[place] += time; });
        checkpoints.push_back(m_stack->times[position]);
        m_busyBefore.insert(m_busyBefore.end(), busy.begin(), busy.end());
    }
    m_checkpoints = std::move(checkpoints);
}

} // namespace wideshot
