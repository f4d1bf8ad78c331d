#include "model/build/profile_settler.h"

#include <numeric>

namespace wideshot {
namespace {

// Gives as much of what is wanted as is left.
std::int64_t drawFrom(std::int64_t &left, std::int64_t wanted)
{
    const std::int64_t taken = std::min(left, wanted);
    left -= taken;
    return taken;
}

} // namespace

void ProfileSettler::settle(std::span<const ProfileRow> rows, SettledLane &lane)
{
    if (rows.empty())
        return;
    Layout &layout = layoutOf(rows);
    sum(layout, rows);
    shareCalls(layout);
    markRoot(layout);
    std::shared_ptr<const CallTreePlan> &plan = layout.plans[m_uses];
    if (!plan)
        plan = std::make_shared<const CallTreePlan>(planCallTree(layout.chains, m_uses));
    lane.plan = plan;

    const std::size_t chains = layout.chains.size();
    const std::size_t nodes = plan->names.size();
    const std::size_t metrics = m_sums.size() / chains;
    lane.stored.calls.resize(nodes);
    for (std::size_t chain = 0; chain < chains; ++chain) {
        if (m_uses[chain].isPlaced) {
            std::int64_t &calls = lane.stored.calls[plan->nodes[chain]];
            calls = saturatingAdd(calls, m_calls[chain]);
        }
    }
    lane.stored.amounts.resize(metrics * nodes, {.exclusive = unknownAmount});
    for (std::size_t metric = 0; metric < metrics; ++metric) {
        shareAmounts(layout, *plan, std::span(m_sums).subspan(metric * chains, chains),
                     std::span(lane.stored.amounts).subspan(metric * nodes, nodes));
    }
}

ProfileSettler::Layout &ProfileSettler::layoutOf(std::span<const ProfileRow> rows)
{
    m_sequence.resize(rows.size());
    std::ranges::transform(rows, m_sequence.begin(), &ProfileRow::chain);
    const auto [found, isNew] = m_layouts.try_emplace(m_sequence);
    if (isNew)
        found->second = layOut(rows);
    return found->second;
}

ProfileSettler::Layout ProfileSettler::layOut(std::span<const ProfileRow> rows)
{
    Layout layout;
    absl::flat_hash_map<std::pair<std::uint64_t, NameId>, std::uint32_t> places(rows.size());
    absl::flat_hash_map<NameId, std::uint32_t> flatOfName(rows.size());
    for (const ProfileRow &row : rows) {
        const auto [found, isNew] = places.try_emplace({row.chain->whole, row.chain->label}, layout.chains.size());
        layout.ofRows.push_back(found->second);
        if (isNew)
            layout.chains.push_back(*row.chain);
        if (row.chain->length == 1)
            flatOfName.try_emplace(row.chain->last, found->second);
    }
    layout.flats.resize(layout.chains.size(), noFlat);
    layout.firstPaths.resize(layout.chains.size());
    std::iota(layout.firstPaths.begin(), layout.firstPaths.end(), 0);
    for (auto index = static_cast<std::uint32_t>(layout.chains.size()); index-- > 0;) {
        CallChain &chain = layout.chains[index];
        if (chain.length == 1) {
            layout.flats[index] = index;
        } else if (const auto flat = flatOfName.find(chain.last); flat != flatOfName.end()) {
            layout.flats[index] = flat->second;
            layout.firstPaths[flat->second] = index;
            chain.label = layout.chains[flat->second].label;
        }
    }
    return layout;
}

void ProfileSettler::sum(const Layout &layout, std::span<const ProfileRow> rows)
{
    const std::size_t chains = layout.chains.size();
    m_sums.assign((std::ranges::max(rows, {}, &ProfileRow::metric).metric + std::size_t{1}) * chains, {});
    m_calls.assign(chains, 0);
    m_uses.assign(chains, {});
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const ProfileRow &row = rows[index];
        const std::uint32_t chain = layout.ofRows[index];
        Sums &sums = m_sums[(row.metric * chains) + chain];
        sums = {saturatingAdd(sums.calls, row.calls), saturatingAdd(sums.exclusive, row.exclusive),
                saturatingAdd(sums.inclusive, row.inclusive), true};
        m_calls[chain] = std::max(m_calls[chain], sums.calls);
        m_uses[chain].hasCallees |= row.hasCallees;
    }
}

// Leaves each flat chain the calls that no path has.
void ProfileSettler::shareCalls(const Layout &layout)
{
    for (std::uint32_t chain = 0; chain < layout.chains.size(); ++chain) {
        if (const std::uint32_t flat = layout.flats[chain]; flat != chain && flat != noFlat)
            m_calls[chain] = drawFrom(m_calls[flat], m_calls[chain]);
    }
    for (std::uint32_t chain = 0; chain < layout.chains.size(); ++chain) {
        const std::uint32_t flat = layout.flats[chain];
        m_uses[chain].isPlaced =
            flat == chain ? m_calls[chain] > 0 || layout.firstPaths[chain] == chain : flat != noFlat;
    }
}

// Unless the file names the root, it is the flat chain that takes as long as all of them do by themselves.
void ProfileSettler::markRoot(const Layout &layout)
{
    constexpr double rounding = 1e-6;
    const auto weightOf = [&](std::uint32_t chain) {
        return std::pair(layout.chains[chain].isRoot, m_sums[chain].inclusive);
    };
    double total = 0;
    std::optional<std::uint32_t> root;
    for (std::uint32_t chain = 0; chain < layout.chains.size(); ++chain) {
        if (layout.flats[chain] != chain)
            continue;
        total += static_cast<double>(m_sums[chain].exclusive);
        if (m_uses[chain].isPlaced && m_uses[chain].hasCallees && (!root || weightOf(chain) > weightOf(*root)))
            root = chain;
    }
    if (root) {
        const auto inclusive = static_cast<double>(m_sums[*root].inclusive);
        m_uses[*root].isRoot = layout.chains[*root].isRoot || (total > 0 && inclusive >= total * (1 - rounding));
    }
}

void ProfileSettler::shareAmounts(const Layout &layout, const CallTreePlan &plan, std::span<Sums> sums,
                                  std::span<NodeAmounts> nodes) const
{
    const auto add = [&](std::uint32_t chain, const NodeAmounts &amounts) {
        NodeAmounts &node = nodes[plan.nodes[chain]];
        node = {saturatingAdd(std::max<std::int64_t>(node.exclusive, 0), amounts.exclusive),
                saturatingAdd(node.recorded, amounts.recorded), saturatingAdd(node.ofName, amounts.ofName)};
    };
    const auto homeOf = [&](std::uint32_t flat) { return m_uses[flat].isPlaced ? flat : layout.firstPaths[flat]; };
    for (std::uint32_t chain = 0; chain < sums.size(); ++chain) {
        if (layout.flats[chain] == chain && sums[chain].isKnown)
            add(homeOf(chain), {.ofName = sums[chain].inclusive});
    }
    for (std::uint32_t chain = 0; chain < sums.size(); ++chain) {
        const std::uint32_t flat = layout.flats[chain];
        if (flat != chain && flat != noFlat && sums[flat].isKnown) {
            drawFrom(sums[flat].inclusive, sums[chain].inclusive);
            add(chain, {drawFrom(sums[flat].exclusive, sums[chain].exclusive), sums[chain].inclusive});
        }
    }
    for (std::uint32_t chain = 0; chain < sums.size(); ++chain) {
        if (layout.flats[chain] == chain && sums[chain].isKnown)
            add(homeOf(chain), {sums[chain].exclusive, m_uses[chain].isPlaced ? sums[chain].inclusive : 0});
    }
}

} // namespace wideshot
