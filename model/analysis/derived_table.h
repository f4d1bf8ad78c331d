#pragma once

#include "model/table.h"

#include <memory>
#include <stop_token>

// Tables that show another's rows without copying them.
namespace wideshot {

enum class SortOrder : std::uint8_t { Ascending, Descending };

// Names sort naturally, unknown cells come last in either order, and equal ones keep their order. A tree is sorted
// among siblings. Reads every row once, so it is not for the events of a run. Throws Cancelled.
[[nodiscard]] std::shared_ptr<const Table> sortedTable(std::shared_ptr<const Table> table, std::size_t column,
                                                       SortOrder order, const std::stop_token &stop = {});

// The `count` rows that are largest in a column, in the order that they have. Of equals the earlier is kept, so a tree
// keeps the ancestors of its rows if none is larger than its parent. Reads every row once.
[[nodiscard]] std::shared_ptr<const Table> largestRows(std::shared_ptr<const Table> table, std::size_t column,
                                                       std::size_t count);

// The rows of those numbers, in that order.
[[nodiscard]] std::shared_ptr<const Table> pickedRows(std::shared_ptr<const Table> table,
                                                      std::vector<std::size_t> rows);

// Up to `count` rows from `first` on. O(1).
[[nodiscard]] std::shared_ptr<const Table> slicedTable(std::shared_ptr<const Table> table, std::uint64_t first,
                                                       std::uint64_t count);

} // namespace wideshot
