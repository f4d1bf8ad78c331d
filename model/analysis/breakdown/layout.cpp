#include "model/analysis/breakdown/layout.h"

#include "model/analysis/breakdown/device_layout.h"
#include "model/analysis/breakdown/program_layout.h"
#include "model/analysis/tree_order.h"
#include "model/memo.h"
#include "model/progress.h"
#include "model/storage.h"

#include <oneapi/tbb/parallel_for_each.h>

namespace wideshot {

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
        const std::vector<std::size_t> order = preOrderOf(layout.nodes);
        layout.preOrder.assign(order.begin(), order.end());
        // A training run is judged by its GPUs, so they come first.
        if (rolesOf(trace).isOfPyTorch) {
            const auto isOfDevices = [&](NodeId node) { return layout.nodes[node].isOfDevices; };
            std::ranges::rotate(layout.preOrder, std::ranges::find_if(layout.preOrder, isOfDevices));
        }
        tbb::parallel_for_each(layout.parties, [&](Party &party) {
            throwIfStopped(stop);
            for (Track &track : party.tracks)
                track.makeCheckpoints(party.slots);
        });
        return layout;
    });
}

} // namespace wideshot
