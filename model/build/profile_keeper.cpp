#include "model/build/profile_keeper.h"

#include "model/build/path_merger.h"
#include "model/build/trace_builder.h"

#include <numeric>

namespace wideshot {
namespace {

// Numbers the paths of plans in the order in which it is given them.
class TreePlanter
{
public:
    TreePlanter(Trace &trace, std::span<const NameId> names, NameId gap) : m_trace(trace), m_names(names), m_gap(gap) {}

    [[nodiscard]] bool hasGaps() const { return m_hasGaps; }

    std::shared_ptr<const StoredTree> treeOf(const CallTreePlan *plan)
    {
        std::shared_ptr<const StoredTree> &tree = m_trees[plan];
        if (plan != nullptr && !tree)
            tree = std::make_shared<const StoredTree>(plant(*plan));
        return tree;
    }

private:
    StoredTree plant(const CallTreePlan &plan)
    {
        StoredTree tree{.parents = plan.parents};
        tree.paths.reserve(plan.names.size());
        for (std::size_t node = 0; node < plan.names.size(); ++node) {
            const bool isGap = plan.names[node] == CallTreePlan::gap;
            m_hasGaps = m_hasGaps || isGap;
            const NameId name = m_names[isGap ? m_gap : plan.names[node]];
            const PathId parent =
                plan.parents[node] == StoredTree::noParent ? rootPath : tree.paths[plan.parents[node]];
            const auto [found, isNew] = m_paths.try_emplace({parent, name}, m_trace.paths.size());
            if (isNew)
                m_trace.paths.push_back({parent, name, m_trace.paths[parent].length + 1});
            tree.paths.push_back(found->second);
        }
        tree.ascending.resize(tree.paths.size());
        std::iota(tree.ascending.begin(), tree.ascending.end(), 0);
        std::ranges::sort(tree.ascending, {}, [&](std::uint32_t node) { return tree.paths[node]; });
        return tree;
    }

    Trace &m_trace;
    std::span<const NameId> m_names;
    NameId m_gap;
    bool m_hasGaps = false;
    absl::flat_hash_map<std::pair<PathId, NameId>, PathId> m_paths;
    absl::flat_hash_map<const CallTreePlan *, std::shared_ptr<const StoredTree>> m_trees;
};

void renameAsides(std::vector<Aside> &asides, std::span<const NameId> names)
{
    for (Aside &aside : asides) {
        aside.name = names[aside.name];
        if (aside.within)
            aside.within = names[*aside.within];
    }
}

struct PendingProfile
{
    StoredProfile profile;
    std::vector<ProfiledLane> lanes;
    std::vector<Fact> facts;
    NameId gap = 0;

    void moveInto(Trace &trace, const FinalIds &ids)
    {
        const auto idOf = [&](const ProfiledLane &lane) { return ids.lanes[lane.writer->number()].value_or(0); };
        if (!std::ranges::is_sorted(lanes, {}, idOf))
            std::ranges::sort(lanes, {}, idOf);
        TreePlanter planter(trace, ids.names, gap);
        profile.lanes.resize(trace.lanes.size());
        trace.facts = std::move(facts);
        trace.facts.reserve(std::transform_reduce(lanes.begin(), lanes.end(), trace.facts.size(), std::plus(),
                                                  [](const ProfiledLane &lane) { return lane.facts.size(); }));
        for (ProfiledLane &lane : lanes) {
            StoredLane &stored = profile.lanes[idOf(lane)] = std::move(lane.settled.stored);
            stored.tree = planter.treeOf(lane.settled.plan.get());
            renameAsides(stored.asides, ids.names);
            for (HostProcess &process : stored.hostProcesses)
                renameAsides(process.routines, ids.names);
            for (Fact &fact : lane.facts)
                trace.facts.push_back({std::move(fact.name), std::move(fact.value), idOf(lane)});
        }
        if (planter.hasGaps())
            profile.gap = ids.names[gap];
        flagRecursion(trace);
        trace.storedProfile = std::make_shared<const StoredProfile>(std::move(profile));
    }
};

} // namespace

void keepProfile(TraceBuilder &builder, StoredProfile profile, std::vector<ProfiledLane> lanes,
                 std::vector<Fact> factsOfRun)
{
    auto pending = std::make_shared<PendingProfile>(
        PendingProfile{std::move(profile), std::move(lanes), std::move(factsOfRun), builder.name("(unknown callers)")});
    builder.addWhenArranged([pending](Trace &trace, const FinalIds &ids) { pending->moveInto(trace, ids); });
}

} // namespace wideshot
