#pragma once

#include "model/table.h"

#include <memory>

namespace wideshot {

// The index's events in a range, made on demand: row r is its event number firstAt(range.begin) + r.
// Keys: index (that number), time_s, lane, rank, kind, name, duration_s, depth, peer, bytes, tag, value.
// Subjects have the event, and its lane, name, path and counter where it has them.
[[nodiscard]] std::shared_ptr<const Table> eventTable(std::shared_ptr<const Trace> trace,
                                                      std::shared_ptr<const EventIndex> index, TimeRange range);

} // namespace wideshot
