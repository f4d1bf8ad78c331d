#include "views/overview/run_shares.h"

#include "model/progress.h"
#include "views/common/view_state.h"
#include "views/timeline/shading.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

namespace wideshot {

namespace {

// One thread's part of the sum over stacks. A long state costs two entries, however many columns it covers.
class ShareSum
{
public:
    ShareSum(std::span<const Time> edges, std::size_t groupCount)
        : m_edges(edges), m_groupCount(groupCount), m_parts(edges.size() * groupCount),
          m_wholeChanges(edges.size() * groupCount)
    {
    }

    void add(const Trace &trace, const ShareIndex &index)
    {
        index.measure(trace, m_edges, m_columns);
        for (const ColumnShares::Stretch &stretch : m_columns.stretches) {
            const std::size_t first = stretch.firstColumn * m_groupCount;
            if (!stretch.hasEvents()) {
                ++m_wholeChanges[first + stretch.group];
                --m_wholeChanges[(stretch.lastColumn * m_groupCount) + stretch.group];
                continue;
            }
            const auto length = static_cast<double>(m_edges[stretch.lastColumn] - m_edges[stretch.firstColumn]);
            const std::span<const Time> times = m_columns.timesOf(stretch);
            for (std::size_t slot = 0; slot < times.size(); ++slot)
                m_parts[first + m_columns.groups[slot]] += static_cast<double>(times[slot]) / length;
        }
    }

    void addTo(RunShares &total, double weight) const
    {
        for (std::size_t group = noGroup + 1; group < m_groupCount; ++group) {
            int wholes = 0;
            for (std::size_t entry = group; entry < total.shares.size(); entry += m_groupCount) {
                wholes += m_wholeChanges[entry];
                total.shares[entry] += (wholes + m_parts[entry]) * weight;
            }
        }
    }

private:
    std::span<const Time> m_edges;
    std::size_t m_groupCount;
    std::vector<double> m_parts;     // of columns that hold events
    std::vector<int> m_wholeChanges; // in the number of stacks whose column lies wholly in the group
    ColumnShares m_columns;
};

} // namespace

RunShares measureRunShares(const ViewState &state, std::span<const Time> edges, const std::stop_token &stop)
{
    const Trace &trace = *state.trace;
    const std::vector<LaneId> lanes = state.workLanes();
    RunShares total{.columnCount = edges.size() - 1, .groupCount = state.palette->grouping().groups.size()};
    total.shares.resize(total.columnCount * total.groupCount);
    ViewState undimmed = state;
    undimmed.hits = nullptr;
    const Shading shading(undimmed);
    tbb::enumerable_thread_specific<ShareSum> sums(edges, total.groupCount);
    tbb::parallel_for(std::size_t{0}, lanes.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        sums.local().add(trace, shading.shares(trace.lanes[lanes[index]].firstStack, std::nullopt));
    });
    for (const ShareSum &sum : sums)
        sum.addTo(total, 1.0 / static_cast<double>(lanes.size()));
    return total;
}

} // namespace wideshot
