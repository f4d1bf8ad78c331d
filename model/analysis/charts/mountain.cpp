#include "model/analysis/charts/mountain.h"

#include "model/analysis/profile.h"
#include "model/column_edges.h"
#include "model/progress.h"
#include "model/thread_lanes.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <array>

namespace wideshot {

namespace {

// The names that show, the most time first.
std::vector<NameId> namesByShownTime(const Trace &trace, const Scope &scope,
                                     absl::FunctionRef<PathId(PathId)> shownPath, const std::stop_token &stop)
{
    std::vector<Time> times(trace.names.size());
    for (const PathProfile &row : profileByPath(trace, scope, stop)) {
        if (const PathId shown = shownPath(row.path); shown != rootPath) {
            Time &time = times[trace.paths[shown].name];
            time = saturatingAdd(time, row.totals.exclusive);
        }
    }
    std::vector<NameId> names;
    for (NameId name = 0; name < times.size(); ++name) {
        if (times[name] > 0)
            names.push_back(name);
    }
    std::ranges::stable_sort(names, std::greater(), [&](NameId name) { return times[name]; });
    return names;
}

void chooseBands(const Trace &trace, absl::FunctionRef<PathId(PathId)> shownPath, const std::stop_token &stop,
                 Mountain &mountain)
{
    const Scope scope{{mountain.rangeOf(0).begin, mountain.edges.back()}, mountain.lanes};
    const std::vector<NameId> names = namesByShownTime(trace, scope, shownPath, stop);
    std::vector<std::uint8_t> bandOfName(trace.names.size(), Mountain::noBand);
    for (std::size_t index = 0; index < categoryCount; ++index) {
        const auto category = static_cast<Category>(index);
        const auto isOfCategory = [&](NameId name) { return trace.names[name].category == category; };
        // One name alone is no rest.
        const bool isRestOne = std::ranges::count_if(names | std::views::drop(mostMountainNames), isOfCategory) == 1;
        bool hasRest = false;
        for (std::size_t place = 0; place < names.size(); ++place) {
            if (!isOfCategory(names[place]))
                continue;
            if (place < mostMountainNames || isRestOne)
                mountain.bands.push_back({category, names[place]});
            else if (!std::exchange(hasRest, true))
                mountain.bands.push_back({category});
            bandOfName[names[place]] = static_cast<std::uint8_t>(mountain.bands.size() - 1);
        }
    }
    mountain.bandOfPath.assign(trace.paths.size(), Mountain::noBand);
    for (PathId path = rootPath + 1; path < trace.paths.size(); ++path) {
        if (const PathId shown = shownPath(path); shown != rootPath)
            mountain.bandOfPath[path] = bandOfName[trace.paths[shown].name];
    }
}

// One thread's part of the sum over lanes. A long state costs two entries, however many columns it covers.
class BandSums
{
public:
    BandSums(const Trace &trace, const Mountain &mountain)
        : m_trace(trace), m_mountain(mountain), m_columns(mountain.edges), m_slots(mountain.bands.size() + 1),
          m_times(mountain.edges.size() * m_slots), m_wholeChanges(m_times.size())
    {
    }

    void add(const Stack &stack)
    {
        m_slotAfter.clear();
        for (const PathId path : stack.paths) {
            m_slotAfter.push_back(slotOf(path));
            m_slotAfter.push_back(slotOf(m_trace.paths[path].parent));
        }
        const std::vector<Time> &edges = m_mountain.edges;
        const std::size_t first = stack.times.lowerBound(edges.front());
        Time now = edges.front();
        std::size_t column = 0;
        std::size_t slot = slotOf(openPath(m_trace, stack, first));
        const auto waitUntil = [&](Time time) {
            if (time >= edges[column + 1]) {
                const std::size_t next = m_columns.columnOf(time);
                m_times[(column * m_slots) + slot] -= static_cast<double>(now - edges[column]);
                ++m_wholeChanges[(column * m_slots) + slot];
                --m_wholeChanges[(next * m_slots) + slot];
                column = next;
                now = edges[next];
            }
            m_times[(column * m_slots) + slot] += static_cast<double>(time - now);
            now = time;
        };
        stack.times.forEach(first, stack.times.lowerBound(edges.back()), [&](std::size_t position, Time time) {
            waitUntil(time);
            slot = m_slotAfter[static_cast<std::size_t>(stack.codes[position])];
        });
        waitUntil(edges.back());
    }

    // As nanoseconds, by column and band, so that the order of the threads does not matter.
    void addTo(std::vector<double> &times) const
    {
        const std::size_t bandCount = m_slots - 1;
        for (std::size_t band = 0; band < bandCount; ++band) {
            std::int64_t wholes = 0;
            for (std::size_t column = 0; column < m_columns.count(); ++column) {
                wholes += m_wholeChanges[(column * m_slots) + band];
                times[(column * bandCount) + band] +=
                    m_times[(column * m_slots) + band] +
                    (static_cast<double>(wholes) * static_cast<double>(m_mountain.rangeOf(column).length()));
            }
        }
    }

private:
    // The last slot is for time in no band.
    [[nodiscard]] std::uint8_t slotOf(PathId path) const
    {
        return std::min(m_mountain.bandOfPath[path], static_cast<std::uint8_t>(m_slots - 1));
    }

    const Trace &m_trace;
    const Mountain &m_mountain;
    ColumnEdges m_columns;
    std::size_t m_slots;
    std::vector<double> m_times;              // by column and slot: what the whole columns are off by
    std::vector<std::int32_t> m_wholeChanges; // in the number of lanes that end the column in the slot
    std::vector<std::uint8_t> m_slotAfter;    // by event code
};

} // namespace

std::string restLabel(Category category)
{
    return "other " + std::string(categoryName(category));
}

Mountain mountainRange(const Trace &trace, std::vector<LaneId> lanes, std::vector<Time> edges,
                       absl::FunctionRef<PathId(PathId)> shownPath, const std::stop_token &stop)
{
    lanes = countedLanes(trace, lanes);
    Mountain mountain{std::move(lanes), std::move(edges)};
    chooseBands(trace, shownPath, stop, mountain);
    tbb::enumerable_thread_specific<BandSums> threads([&] { return BandSums(trace, mountain); });
    tbb::parallel_for(std::size_t{0}, mountain.lanes.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        if (const Lane &lane = trace.lanes[mountain.lanes[index]]; lane.stackCount > 0)
            threads.local().add(trace.stacks[lane.firstStack]);
    });
    const std::size_t bandCount = mountain.bands.size();
    mountain.counts.resize(mountain.columnCount() * bandCount);
    mountain.times.resize(bandCount);
    for (const BandSums &sums : threads)
        sums.addTo(mountain.counts);
    for (std::size_t column = 0; column < mountain.columnCount(); ++column) {
        for (std::size_t band = 0; band < bandCount; ++band) {
            double &entry = mountain.counts[(column * bandCount) + band];
            if (mountain.edges[column] < mountain.edges[column + 1])
                mountain.times[band] += entry;
            entry /= static_cast<double>(mountain.rangeOf(column).length());
        }
    }
    return mountain;
}

std::optional<State> longestInBand(const Trace &trace, const Mountain &mountain, std::size_t column, std::size_t band)
{
    const TimeRange range = mountain.rangeOf(column);
    std::optional<State> longest;
    for (const LaneId lane : mountain.lanes) {
        if (trace.lanes[lane].stackCount == 0)
            continue;
        const StackId id = trace.lanes[lane].firstStack;
        const Stack &stack = trace.stacks[id];
        const std::size_t last = stack.times.lowerBound(range.end);
        for (std::size_t position = stack.times.lowerBound(range.begin + 1); position <= last; ++position) {
            if (mountain.bandOfPath[openPath(trace, stack, position)] != band)
                continue;
            if (const std::optional<State> state = openState(trace, id, position);
                !longest || state->duration() > longest->duration())
                longest = state;
        }
    }
    return longest;
}

} // namespace wideshot
