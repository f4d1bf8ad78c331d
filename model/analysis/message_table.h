#pragma once

#include "model/table.h"

#include <memory>
#include <stop_token>

namespace wideshot {

// A row per sender and receiver of traffic(), the most bytes first, then the most messages.
// Keys: from, from_rank, to, to_rank, count, bytes, time_s, longest_s. Subjects have both lanes. Throws Cancelled.
[[nodiscard]] std::shared_ptr<const Table> messageTable(std::shared_ptr<const Trace> trace, const Scope &scope,
                                                        const NameSet *names = nullptr,
                                                        const std::stop_token &stop = {});

} // namespace wideshot
