#pragma once

#include "model/states.h"
#include "model/table.h"
#include "views/breakdown/scoped_breakdown.h"

// Where a row of the tree leads, on the subject's lane if it has one. For a worker; both throw Cancelled.
namespace wideshot {

// The state of the interval's worst visit. For a root, which has none, the longest outermost state of that lane.
[[nodiscard]] std::optional<State> worstInstance(const ScopedBreakdown &source, const RowSubject &subject,
                                                 const std::stop_token &stop);
// The call with the longest wait.
[[nodiscard]] std::optional<State> longestWaiter(const ScopedBreakdown &source, const RowSubject &subject,
                                                 const std::stop_token &stop);

} // namespace wideshot
