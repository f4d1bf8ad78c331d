#pragma once

#include "model/table.h"

#include <memory>
#include <stop_token>

// Each column has its help, each table its notes, and each row's subject the lane and range of its worst instance.
// With `names`, only those have rows, or count. All run on all cores and throw Cancelled.
namespace wideshot {

enum class WaitsBy : std::uint8_t {
    Kind, // all six, always. Keys: kind, seconds, count, share
    Lane, // and kind; the longest first. Also lane and rank
    Path, // and kind; likewise. Also name and path
    Cause // delay costs by name and lane, the costliest first. Keys: name, lane, rank, seconds, share
};

[[nodiscard]] std::shared_ptr<const Table> waitsTable(const std::shared_ptr<const Trace> &trace, const Scope &scope,
                                                      WaitsBy by, const NameSet *names = nullptr,
                                                      const std::stop_token &stop = {});

// A row per name, the longest first. Keys: name, seconds, share, imbalance_s.
[[nodiscard]] std::shared_ptr<const Table> criticalPathTable(const std::shared_ptr<const Trace> &trace,
                                                             const Scope &scope, const NameSet *names = nullptr,
                                                             const std::stop_token &stop = {});

} // namespace wideshot
