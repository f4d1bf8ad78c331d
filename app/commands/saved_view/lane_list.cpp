#include "app/commands/saved_view/lane_list.h"

#include "app/commands/option_values.h"
#include "model/trace.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

namespace wideshot {
namespace {

// Half-open.
struct LaneSpan
{
    LaneId begin = 0;
    LaneId end = 0;
};

LaneSpan lanesOfRanks(const Trace &trace, RankRange ranks)
{
    const auto rankOf = [&](const Lane &lane) { return trace.processes[lane.process].rank; };
    return {static_cast<LaneId>(std::ranges::lower_bound(trace.lanes, ranks.first, {}, rankOf) - trace.lanes.begin()),
            static_cast<LaneId>(std::ranges::upper_bound(trace.lanes, ranks.last, {}, rankOf) - trace.lanes.begin())};
}

// Ranks and names are preferred to labels, which may hold a process id that the next run does not have.
class LaneLister
{
public:
    LaneLister(const Trace &trace, bool keepsOrder) : m_trace(trace), m_keepsOrder(keepsOrder) {}

    template <typename Lanes>
    [[nodiscard]] LaneList list(const Lanes &lanes) &&
    {
        LaneSpan neighbours;
        for (const LaneId lane : lanes) {
            if (lane != neighbours.end)
                add(std::exchange(neighbours, {lane, lane}));
            ++neighbours.end;
        }
        add(neighbours);
        return std::move(m_list);
    }

private:
    void add(LaneSpan lanes)
    {
        constexpr LaneId mostNamed = 16;
        while (lanes.begin < lanes.end) {
            const std::int64_t rank = m_trace.rankOf(lanes.begin);
            const LaneSpan ofRank = lanesOfRanks(m_trace, {rank, rank});
            const LaneId end = std::min(lanes.end, ofRank.end);
            if (rank >= 0 && lanes.begin == ofRank.begin && end == ofRank.end) {
                addRank(rank, {});
            } else if (end - lanes.begin > mostNamed) {
                m_list.push_back(
                    {.firstLabel = m_trace.lanes[lanes.begin].label, .lastLabel = m_trace.lanes[end - 1].label});
            } else {
                for (LaneId lane = lanes.begin; lane < end; ++lane)
                    addLane(m_trace.lanes[lane], rank, ofRank);
            }
            lanes.begin = end;
        }
    }

    void addLane(const Lane &lane, std::int64_t rank, LaneSpan ofRank)
    {
        const auto [uses, isNew] = m_usesOfNames.try_emplace(rank);
        for (LaneId each = ofRank.begin; isNew && each < ofRank.end; ++each)
            ++uses->second[m_trace.lanes[each].name];
        if (rank >= 0 && !lane.name.empty() && uses->second[lane.name] == 1)
            addRank(rank, lane.name);
        else
            m_list.push_back({.firstLabel = lane.label, .lastLabel = lane.label});
    }

    void addRank(std::int64_t rank, const std::string &name)
    {
        std::size_t &place = m_placeOfName.try_emplace(name, m_list.size()).first->second;
        if (place == m_list.size() || (m_keepsOrder && place + 1 < m_list.size())) {
            place = m_list.size();
            m_list.push_back({.name = name});
        }
        std::vector<RankRange> &ranks = m_list[place].ranks;
        if (!ranks.empty() && ranks.back().last == rank - 1)
            ranks.back().last = rank;
        else
            ranks.push_back({rank, rank});
    }

    const Trace &m_trace;
    bool m_keepsOrder;
    LaneList m_list;
    absl::flat_hash_map<std::string, std::size_t> m_placeOfName;
    absl::flat_hash_map<std::int64_t, absl::flat_hash_map<std::string_view, std::size_t>> m_usesOfNames; // by rank
};

// A lane that is found leaves the set that it was found in, so choices that overlap cost no more than others.
class LaneGatherer
{
public:
    LaneGatherer(const Trace &trace, std::vector<std::string> &missing)
        : m_trace(trace), m_missing(missing), m_isTaken(trace.lanes.size())
    {
    }

    [[nodiscard]] std::vector<LaneId> gather(const LaneList &list) &&
    {
        for (const LaneChoice &choice : list) {
            if (choice.ranks.empty())
                takeLabelled(choice);
            for (const RankRange &ranks : choice.ranks)
                takeRanks(ranks, choice.name);
        }
        return std::move(m_lanes);
    }

private:
    void takeLabelled(const LaneChoice &choice)
    {
        for (auto lane = static_cast<LaneId>(m_labelled.empty() ? 0 : m_trace.lanes.size());
             lane < m_trace.lanes.size(); ++lane)
            m_labelled.emplace(m_trace.lanes[lane].label, lane);
        const auto first = m_labelled.find(choice.firstLabel);
        const auto last = m_labelled.find(choice.lastLabel);
        if (first == m_labelled.end() || last == m_labelled.end())
            m_missing.push_back(first == m_labelled.end() ? choice.firstLabel : choice.lastLabel);
        else
            take({}, {std::min(first->second, last->second), std::max(first->second, last->second) + 1});
    }

    void takeRanks(RankRange ranks, const std::string &name)
    {
        const LaneSpan lanes = lanesOfRanks(m_trace, ranks);
        const auto miss = [&](RankRange some) {
            m_missing.push_back(fmt::format("{}{}rank{} {}", name, name.empty() ? "" : " of ",
                                            some.first == some.last ? "" : "s", ranksText({&some, 1})));
        };
        if (!take(name, lanes))
            miss(ranks);
        else if (const std::int64_t highest = m_trace.rankOf(lanes.end - 1); highest < ranks.last)
            miss({highest + 1, ranks.last});
    }

    // Gives whether there are any, taken or not.
    bool take(std::string_view name, LaneSpan lanes)
    {
        if (name.empty() ? m_all.lanes.empty() : m_named.empty()) {
            for (LaneId lane = 0; lane < m_trace.lanes.size(); ++lane) {
                Group &group = name.empty() ? m_all : m_named[m_trace.lanes[lane].name];
                group.lanes.push_back(lane);
                group.left.insert(group.left.end(), lane);
            }
        }
        auto &[all, left] = name.empty() ? m_all : m_named[name];
        for (auto lane = left.lower_bound(lanes.begin); lane != left.end() && *lane < lanes.end;
             lane = left.erase(lane)) {
            if (!m_isTaken[*lane])
                m_lanes.push_back(*lane);
            m_isTaken[*lane] = true;
        }
        return std::ranges::lower_bound(all, lanes.begin) < std::ranges::lower_bound(all, lanes.end);
    }

    struct Group
    {
        std::vector<LaneId> lanes;
        std::set<LaneId> left;
    };

    const Trace &m_trace;
    std::vector<std::string> &m_missing;
    std::vector<bool> m_isTaken;
    std::vector<LaneId> m_lanes;
    Group m_all;
    absl::flat_hash_map<std::string_view, Group> m_named;
    absl::flat_hash_map<std::string_view, LaneId> m_labelled;
};

} // namespace

LaneList laneListOf(const Trace &trace, const std::set<LaneId> &lanes)
{
    return LaneLister(trace, false).list(lanes);
}

LaneList orderedLaneListOf(const Trace &trace, std::span<const LaneId> lanes)
{
    return LaneLister(trace, true).list(lanes);
}

std::vector<LaneId> lanesOfList(const Trace &trace, const LaneList &list, std::vector<std::string> &missing)
{
    return LaneGatherer(trace, missing).gather(list);
}

} // namespace wideshot
