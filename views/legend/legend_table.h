#pragma once

#include "model/table.h"

#include <memory>
#include <stop_token>

namespace wideshot {

// A tree of the categories that occur in the scope, over their names, and then the names that only instants have.
// In all but the last, the smaller names lie one level deeper, under "other computation" and so on.
// Keys: name, share (of all exclusive time; the largest first). Only the names' rows have a subject. Throws Cancelled.
[[nodiscard]] std::shared_ptr<const Table> legendTable(std::shared_ptr<const Trace> trace, const Scope &scope,
                                                       const std::stop_token &stop = {});

} // namespace wideshot
