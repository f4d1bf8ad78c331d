#pragma once

#include "model/analysis/diagnosis/investigation.h"

#include <functional>

// Where Investigation::delays come from, and how the rules read them.
namespace wideshot {

// From the waits that `counts` passes, or all. If they show that the clocks disagree, there are none.
void traceWaitsBack(Investigation &run, const std::function<bool(const Wait &)> &counts);
// Whether ranks may wait for each other in the calls of that name without any wait showing it.
[[nodiscard]] bool mayHideWaits(const Investigation &run, NameId name);
// Those that no wait shows: they end as idle time, or in calls whose partners are unknown.
void addDelaysOfSums(Investigation &run);

struct DelaySum
{
    std::uint32_t key = 0;
    Time cost = 0;
};

// Of the delays that productive work caused, the costliest first.
[[nodiscard]] std::vector<DelaySum> sumDelaysBy(const Investigation &run,
                                                absl::FunctionRef<std::uint32_t(const Delay &)> keyOf);
// Null if none is wanted.
[[nodiscard]] const Delay *costliestDelay(const Investigation &run, absl::FunctionRef<bool(const Delay &)> isWanted);
// Names the work, and points to the call of it that held the others up most.
[[nodiscard]] Finding findingAbout(const Investigation &run, FindingKind kind, LaneId lane, WorkId work);

} // namespace wideshot
