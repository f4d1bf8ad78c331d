#include "model/analysis/breakdown/worst_visit.h"

namespace wideshot {
namespace {

enum class VisitLoss : std::uint8_t { Idle, Communication, Insufficient };

Time weightOf(VisitLoss loss, const Part &part)
{
    return loss == VisitLoss::Communication  ? part.of(TimeClass::Communication)
           : loss == VisitLoss::Insufficient ? part.insufficient()
                                             : part.time;
}

VisitLoss largestLossOf(std::span<const MemberPart *const> members, Time idle)
{
    std::pair<Time, VisitLoss> largest{idle, VisitLoss::Idle};
    for (const VisitLoss loss : {VisitLoss::Communication, VisitLoss::Insufficient}) {
        Time sum = 0;
        for (const MemberPart *member : members)
            sum = saturatingAdd(sum, weightOf(loss, member->part));
        if (sum > largest.first)
            largest = {sum, loss};
    }
    return largest.second;
}

// Weighs a party's visits to a slot by the time that they spend in what causes the loss.
class VisitWeigher
{
public:
    VisitWeigher(const Roster &roster, const Party &party, std::uint32_t slot, VisitLoss loss)
        : m_slots(party.slots), m_slot(slot), m_range(roster.range()), m_isInside(m_slots.size()),
          m_weighs(m_slots.size())
    {
        for (std::size_t each = slot; each < m_slots.size(); ++each) {
            const IntervalNode &node = roster.layout().nodes[m_slots[each].node];
            m_isInside[each] = each == slot || m_isInside[m_slots[each].parent];
            m_weighs[each] = loss == VisitLoss::Communication ? node.timeClass == TimeClass::Communication
                                                              : loss == VisitLoss::Idle || !node.isParallel;
        }
        for (const Track &track : party.tracks)
            weigh(track);
    }

    [[nodiscard]] std::optional<Visit> worst() const { return m_worst; }

private:
    void weigh(const Track &track)
    {
        const std::size_t first = track.times.lowerBound(m_range.begin);
        const std::size_t last = track.times.lowerBound(m_range.end, first, track.times.size());
        std::uint32_t open = track.openSlot(m_slots, first);
        Time begin = m_range.begin;
        Time now = begin;
        Time weight = 0;
        track.codes.forEach(first, last, [&](std::size_t position, std::int64_t code) {
            const Time time = track.times[position];
            weight += m_weighs[open] ? time - now : 0;
            now = time;
            open = Track::slotAfter(m_slots, code);
            if (code == Track::enterOf(m_slot))
                std::tie(begin, weight) = std::pair(time, 0);
            else if (code == Track::leaveOf(m_slot))
                consider({track.lane, {begin, time}}, weight);
        });
        if (m_isInside[open])
            consider({track.lane, {begin, m_range.end}}, weight + (m_weighs[open] ? m_range.end - now : 0));
    }

    void consider(Visit visit, Time weight)
    {
        if (!m_worst || std::pair(weight, visit.range.length()) > std::pair(m_weight, m_worst->range.length()))
            std::tie(m_worst, m_weight) = std::pair(visit, weight);
    }

    std::span<const Slot> m_slots;
    std::uint32_t m_slot;
    TimeRange m_range;
    std::vector<bool> m_isInside; // by slot
    std::vector<bool> m_weighs;
    std::optional<Visit> m_worst;
    Time m_weight = 0;
};

} // namespace

std::optional<Visit> worstVisitAmong(const Roster &roster, NodeId node, std::span<const MemberPart *const> members,
                                     Time idle)
{
    if (members.empty() || roster.trace().storedProfile)
        return std::nullopt;
    const VisitLoss loss = largestLossOf(members, idle);
    const MemberPart *member =
        std::ranges::max(members, {}, [&](const MemberPart *each) { return weightOf(loss, each->part); });
    const Party *party = roster.parties()[member->processor];
    const Layout &layout = roster.layout();
    if (party->kind == Party::Kind::Worker && !layout.nodes[node].isParallel)
        party = &layout.parties[party->master];
    const auto slot = std::ranges::find(party->slots, node, &Slot::node) - party->slots.begin();
    if (slot != 0)
        return VisitWeigher(roster, *party, static_cast<std::uint32_t>(slot), loss).worst();
    const TimeRange extent = party->extentIn(roster.range());
    return Visit{*party->processor.lane, extent.isEmpty() ? roster.range() : extent};
}

} // namespace wideshot
