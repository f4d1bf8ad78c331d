#pragma once

#include "model/stored_profile.h"
#include "model/table.h"

#include <memory>
#include <span>
#include <vector>

// The rows of a stored profile that are no part of its tree.
namespace wideshot {

struct AsideSum
{
    NameId name = 0;
    std::optional<NameId> within;
    std::int64_t calls = 0;
    std::int64_t exclusive = 0;
    std::int64_t inclusive = 0;
};

// O(lanes and their asides).
[[nodiscard]] bool hasAsides(const Trace &trace, AsideKind kind);

// Over the lanes, the largest exclusive amount first; each is followed by its parts within states.
[[nodiscard]] std::vector<AsideSum> sumAsides(const Trace &trace, std::span<const LaneId> lanes, AsideKind kind,
                                              MetricId metric = 0);

// The same as a tree. Keys: name, calls, inclusive_s, exclusive_s, level; samples have share for inclusive_s.
[[nodiscard]] std::shared_ptr<const Table> asideTable(const std::shared_ptr<const Trace> &trace,
                                                      std::span<const LaneId> lanes, AsideKind kind,
                                                      const NameSet *names, MetricId id);

} // namespace wideshot
