#include "model/analysis/causes/critical_path.h"

#include "model/analysis/arithmetic.h"
#include "model/analysis/causes/busy_time.h"
#include "model/analysis/profile.h"
#include "model/memo.h"
#include "model/progress.h"

#include <absl/container/flat_hash_map.h>
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

namespace wideshot {
namespace {

CriticalPath walkBack(const Trace &trace, const std::stop_token &stop)
{
    const Roles &roles = rolesOf(trace);
    const Waits &waits = waitsOf(trace, stop);
    const auto timesOf = [&](LaneId lane) -> const Column & {
        return trace.stacks[trace.lanes[lane].firstStack].times;
    };
    std::optional<LaneId> lane;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        if (roles.lanes[id] == LaneRole::Thread && (!lane || timesOf(id).back() > timesOf(*lane).back()))
            lane = id;
    }
    CriticalPath path;
    for (Time time = lane ? timesOf(*lane).back() : 0; lane;) {
        throwIfStopped(stop);
        // The walk reaches a lane as one of its calls begins, so all the waits that began before then have ended.
        const LaneWaits &own = waits.lanes[*lane].waits;
        std::size_t count = own.begins.lowerBound(time);
        while (count > 0 && !hasCause(roles, own, count - 1))
            --count;
        const Time begin = count > 0 ? own.begins[count - 1] + own.length(count - 1) : timesOf(*lane).front();
        if (begin < time)
            path.pieces.push_back({*lane, {begin, time}});
        lane = count > 0 ? std::optional(static_cast<LaneId>(own.causes[count - 1])) : std::nullopt;
        time = begin;
    }
    std::ranges::reverse(path.pieces);
    return path;
}

// One thread's share of the sums by path.
class CriticalSums
{
public:
    struct OfPath
    {
        Time time = 0;
        Time busy = 0; // on all threads
        Time mostInPiece = 0;
        CriticalPiece piece; // that holds that much

        void merge(const OfPath &other)
        {
            time += other.time;
            busy = saturatingAdd(busy, other.busy);
            if (std::pair(other.mostInPiece, -other.piece.range.begin) > std::pair(mostInPiece, -piece.range.begin))
                std::tie(mostInPiece, piece) = std::tie(other.mostInPiece, other.piece);
        }
    };

    void addLane(const Trace &trace, const BusyLane &busy, LaneId lane, TimeRange range,
                 std::span<const TimeRange> pieces)
    {
        for (const TimeRange piece : pieces) {
            busy.read(piece, m_sums);
            m_sums.drain([&](std::uint32_t place, Time time) {
                byPath[busy.pathOf(place)].merge({time, 0, time, {lane, piece}});
            });
        }
        Time between = clippedTo(busy.span(), range).length();
        for (const auto &[path, totals] : profileOfStacks(trace, {&trace.lanes[lane].firstStack, 1}, range)) {
            byPath[path].merge({.busy = totals.exclusive});
            between -= totals.exclusive;
        }
        byPath[rootPath].merge({.busy = between});
        busy.readWaits(range, m_sums);
        m_sums.drain([&](std::uint32_t place, Time time) { byPath[busy.pathOf(place)].merge({.busy = -time}); });
    }

    absl::flat_hash_map<PathId, OfPath> byPath;

private:
    PlaceTimes m_sums;
};

} // namespace

std::span<const CriticalPiece> CriticalPath::overlapping(TimeRange range) const
{
    const auto first = std::ranges::partition_point(
        pieces, [&](const CriticalPiece &piece) { return piece.range.end <= range.begin; });
    return {first, std::partition_point(first, pieces.end(), [&](const CriticalPiece &piece) {
                return !range.isEmpty() && piece.range.begin < range.end;
            })};
}

const CriticalPath &criticalPathOf(const Trace &trace, const std::stop_token &stop)
{
    return trace.memo->get<CriticalPath>(stop, [&] { return walkBack(trace, stop); });
}

const CriticalPath *finishedCriticalPathOf(const Trace &trace)
{
    return trace.memo->find<CriticalPath>();
}

std::vector<CriticalTime> criticalTimes(const Trace &trace, const Scope &scope, const std::stop_token &stop)
{
    const Roles &roles = rolesOf(trace);
    const Waits &waits = waitsOf(trace, stop);
    std::vector<std::vector<TimeRange>> pieces(trace.lanes.size());
    for (const CriticalPiece &piece : criticalPathOf(trace, stop).overlapping(scope.range))
        pieces[piece.lane].push_back(clippedTo(piece.range, scope.range));
    std::vector<LaneId> lanes = scope.lanes;
    std::erase_if(lanes, [&](LaneId lane) { return roles.lanes[lane] != LaneRole::Thread; });

    tbb::enumerable_thread_specific<CriticalSums> threads;
    tbb::parallel_for(std::size_t{0}, lanes.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        const LaneId lane = lanes[index];
        threads.local().addLane(trace, BusyLane(trace, roles, waits, lane), lane, scope.range, pieces[lane]);
    });
    absl::flat_hash_map<PathId, CriticalSums::OfPath> all;
    for (const CriticalSums &sums : threads) {
        for (const auto &[path, ofPath] : sums.byPath)
            all[path].merge(ofPath);
    }
    std::vector<CriticalTime> times;
    for (const auto &[path, sums] : all) {
        if (sums.time > 0)
            times.push_back(
                {path, sums.time, std::max<Time>(0, sums.time - sums.busy / std::ssize(lanes)), sums.piece});
    }
    std::ranges::sort(times, {}, &CriticalTime::path);
    return times;
}

} // namespace wideshot
