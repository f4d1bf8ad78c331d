#pragma once

#include "model/types.h"

#include <cstdint>
#include <span>
#include <vector>

// Finds the place in a call tree of each row of a profile whose call paths may be cut at the front, or missing.
namespace wideshot {

// What a row is about: one name over all its calls (a *flat* row), or a name as reached through some callers.
struct CallChain
{
    // From the outermost known caller on. Not empty.
    explicit CallChain(std::span<const NameId> names);

    NameId last;
    NameId label; // what a flat row, and every path that ends in it, is shown as
    std::uint32_t length;
    std::uint64_t whole; // these three are hashes of names
    std::uint64_t withoutLast;
    std::uint64_t withoutFirst;
    bool isRoot = false;  // a flat row that is known to enclose all others
    bool isPhase = false; // a flat row. Where there is one, the names of a chain may have any others between them
};

// What the sums of a lane say about one of its chains.
struct ChainUse
{
    bool isPlaced = false; // a flat row is only if some of its calls are in no path
    bool hasCallees = false;
    bool isRoot = false;

    bool operator==(const ChainUse &) const = default;
    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const ChainUse &use) // NOLINT(readability-identifier-naming): abseil's name
    {
        return Hash::combine(std::move(hash), use.isPlaced, use.hasCallees, use.isRoot);
    }
};

struct CallTreePlan
{
    static constexpr NameId gap = ~NameId{0};

    std::vector<NameId> names;          // by node
    std::vector<std::uint32_t> parents; // as StoredTree has them
    std::vector<std::uint32_t> nodes;   // by chain, for those that are placed
};

// A chain goes right under its caller if all calls of that are at one node. If not, it goes under a gap, below the
// deepest node that encloses them all. The chains differ from each other, and their labels are final.
[[nodiscard]] CallTreePlan planCallTree(std::span<const CallChain> chains, std::span<const ChainUse> uses);

} // namespace wideshot
