#include "model/analysis/breakdown/layout.h"

#include "model/analysis/breakdown/device_layout.h"
#include "model/analysis/breakdown/program_layout.h"
#include "model/analysis/tree_order.h"
#include "model/memo.h"
#include "model/progress.h"
#include "model/storage.h"

#include <oneapi/tbb/parallel_for_each.h>

#include <numeric>

namespace wideshot {
namespace {

// Nodes are made in the order of their first appearance, which siblings keep.
std::vector<NodeId> nodesInPreOrder(std::span<const IntervalNode> nodes)
{
    std::vector<std::size_t> parents;
    parents.reserve(nodes.size());
    for (const IntervalNode &node : nodes)
        parents.push_back(node.parent.value_or(nodes.size()));
    std::vector<std::size_t> ascending(nodes.size());
    std::iota(ascending.begin(), ascending.end(), 0);
    const std::vector<std::size_t> order = inPreOrder(parents, ascending);
    return {order.begin(), order.end()};
}

} // namespace

TimeRange Party::extent() const
{
    return (kind == Kind::Device ? activity : tracks[0]).extent();
}

TimeRange Party::extentIn(TimeRange range) const
{
    return clippedTo(extent(), range);
}

const Layout &layoutOf(const Trace &trace, const std::stop_token &stop)
{
    return trace.memo->get<Layout>(stop, [&] {
        Layout layout{.storage = std::make_shared<Storage>()};
        layOutProgram(trace, layout, stop);
        layOutDevices(trace, layout, stop);
        layout.preOrder = nodesInPreOrder(layout.nodes);
        tbb::parallel_for_each(layout.parties, [&](Party &party) {
            throwIfStopped(stop);
            for (Track &track : party.tracks)
                track.makeCheckpoints(party.slots);
        });
        return layout;
    });
}

} // namespace wideshot
