#include "model/analysis/breakdown/device_activity.h"

#include "model/storage.h"

#include <queue>

namespace wideshot {
namespace {

// How many streams are at each kind of work.
class StreamCounts
{
public:
    void add(const IntervalNode &node, int change)
    {
        (node.kind ? m_communicating[static_cast<std::size_t>(*node.kind)] : m_computing) += change;
    }

    [[nodiscard]] std::uint32_t activity() const
    {
        const auto *kind = std::ranges::find_if(m_communicating, [](int count) { return count > 0; });
        if (kind == m_communicating.end())
            return m_computing > 0 ? std::uint32_t{OnlyComputing} : 0;
        return m_computing > 0 ? std::uint32_t{ComputingAndCommunicating}
                               : static_cast<std::uint32_t>(OnlyCommunicating + (kind - m_communicating.begin()));
    }

private:
    int m_computing = 0;
    std::array<int, operationKindCount> m_communicating{};
};

} // namespace

Track activityOf(const Party &device, std::span<const IntervalNode> nodes, Storage &storage)
{
    using Next = std::pair<Time, std::size_t>; // a track's next event
    std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
    for (std::size_t track = 0; track < device.tracks.size(); ++track)
        queue.emplace(device.tracks[track].times.front(), track);
    std::vector<std::size_t> positions(device.tracks.size());
    ColumnWriter times(storage.threadArena());
    ColumnWriter codes(storage.threadArena());
    StreamCounts counts;
    for (std::uint32_t open = 0; !queue.empty();) {
        const auto [time, index] = queue.top();
        queue.pop();
        const Track &track = device.tracks[index];
        const std::int64_t code = track.codes[positions[index]];
        if (++positions[index] < track.times.size())
            queue.emplace(track.times[positions[index]], index);
        counts.add(nodes[device.slots[Track::slotOf(code)].node], Stack::isLeave(code) ? -1 : 1);
        const std::uint32_t slot = counts.activity();
        if (slot != open && open != 0) {
            times.add(time);
            codes.add(Track::leaveOf(open));
        }
        if (slot != open && slot != 0) {
            times.add(time);
            codes.add(Track::enterOf(slot));
        }
        open = slot;
    }
    Track activity{device.tracks[0].lane, times.seal(), codes.seal()};
    activity.makeCheckpoints(activitySlots);
    return activity;
}

} // namespace wideshot
