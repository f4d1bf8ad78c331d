#pragma once

#include "model/states.h"

#include <optional>
#include <span>
#include <stop_token>

namespace wideshot {

// One layer of a mountain range.
struct MountainBand
{
    Category category = Category::Computation;
    std::optional<NameId> name; // without one, the rest of the category

    auto operator<=>(const MountainBand &) const = default;
};

// "other computation".
[[nodiscard]] std::string restLabel(Category category);

// How many lanes have each band as their innermost state, column by column.
struct Mountain
{
    static constexpr std::uint8_t noBand = 255;

    std::vector<LaneId> lanes;
    std::vector<Time> edges;         // n + 1 of them make n columns
    std::vector<MountainBand> bands; // from the bottom: by category, and within it the most time first
    std::vector<std::uint8_t> bandOfPath;
    std::vector<double> counts; // by column, then band: the mean over the column's time
    std::vector<double> times;  // by band: over all columns and lanes

    [[nodiscard]] std::size_t columnCount() const { return edges.size() - 1; }
    [[nodiscard]] std::span<const double> countsOf(std::size_t column) const
    {
        return std::span(counts).subspan(column * bands.size(), bands.size());
    }
    // At least a nanosecond.
    [[nodiscard]] TimeRange rangeOf(std::size_t column) const
    {
        return {std::min(edges[column], edges[column + 1] - 1), edges[column + 1]};
    }
};

constexpr std::size_t mostMountainNames = 12;

// The names with the most time between the edges get a band each. `edges` ascend, strictly or not, and are about
// evenly spaced. Time in a path counts for shownPath(it), or not at all if that is rootPath.
// Exact, and linear in the events between the edges. On all cores; throws Cancelled.
[[nodiscard]] Mountain mountainRange(const Trace &trace, std::vector<LaneId> lanes, std::vector<Time> edges,
                                     absl::FunctionRef<PathId(PathId)> shownPath, const std::stop_token &stop = {});

// Of the states that are innermost at some time of the column and count for the band there.
[[nodiscard]] std::optional<State> longestInBand(const Trace &trace, const Mountain &mountain, std::size_t column,
                                                 std::size_t band);

} // namespace wideshot
