#pragma once

#include "model/build/call_tree_plan.h"
#include "model/stored_profile.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <memory>
#include <span>
#include <vector>

namespace wideshot {

// Nothing in it is negative. Rows of equal chains and metrics are added; calls count in one metric only.
struct ProfileRow
{
    const CallChain *chain = nullptr; // must outlive the settler
    MetricId metric = 0;
    bool hasCallees = false;
    std::int64_t calls = 0;
    std::int64_t exclusive = 0;
    std::int64_t inclusive = 0;
};

// With the builder's names, and no tree yet.
struct SettledLane
{
    StoredLane stored;
    std::shared_ptr<const CallTreePlan> plan;
};

// Turns the rows of a lane into a tree that holds each flat row's calls and exclusive amounts exactly once: paths only
// say where they go. For one thread; lanes that have the same rows as an earlier one cost only their sums.
class ProfileSettler
{
public:
    void settle(std::span<const ProfileRow> rows, SettledLane &lane);

private:
    static constexpr std::uint32_t noFlat = ~std::uint32_t{0};

    // All that follows from the sequence of chains.
    struct Layout
    {
        std::vector<std::uint32_t> ofRows; // a place in `chains`
        std::vector<CallChain> chains;
        std::vector<std::uint32_t> flats;      // of each chain: the flat one of its last name
        std::vector<std::uint32_t> firstPaths; // of each flat chain: the first that ends in it, or else itself
        absl::flat_hash_map<std::vector<ChainUse>, std::shared_ptr<const CallTreePlan>> plans;
    };
    struct Sums
    {
        std::int64_t calls = 0;
        std::int64_t exclusive = 0;
        std::int64_t inclusive = 0;
        bool isKnown = false;
    };

    [[nodiscard]] Layout &layoutOf(std::span<const ProfileRow> rows);
    [[nodiscard]] static Layout layOut(std::span<const ProfileRow> rows);
    void sum(const Layout &layout, std::span<const ProfileRow> rows);
    void shareCalls(const Layout &layout);
    void markRoot(const Layout &layout);
    void shareAmounts(const Layout &layout, const CallTreePlan &plan, std::span<Sums> sums,
                      std::span<NodeAmounts> nodes) const;

    absl::node_hash_map<std::vector<const CallChain *>, Layout> m_layouts;
    std::vector<const CallChain *> m_sequence;
    std::vector<Sums> m_sums;          // by metric, then chain
    std::vector<std::int64_t> m_calls; // by chain
    std::vector<ChainUse> m_uses;
};

} // namespace wideshot
