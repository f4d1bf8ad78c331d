#pragma once

#include "model/analysis/derived_table.h"
#include "model/pattern.h"
#include "model/table.h"

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace wideshot {

class Palette;
struct Trace;

// Makes a table on a worker, and owns all that it needs for that.
using TableMaker = std::function<std::shared_ptr<const Table>(const std::stop_token &)>;

struct Sorting
{
    std::string key; // of a column
    SortOrder order = SortOrder::Descending;
};

// What the user asks of a table.
struct TableOptions
{
    std::shared_ptr<const Palette> palette; // its labels replace the names; may be null
    std::optional<Pattern> filter;          // keeps the rows with a matching name, and their ancestors
    std::optional<Sorting> sorting;
    bool isOfGrowingRun = false; // or of one that was: its rows are known by their texts, as ids may change
};

// A table, and what a view needs to know about all its rows. The lists are empty for a table too long to read.
struct TableArrangement
{
    std::shared_ptr<const Table> table;
    std::vector<std::size_t> keys;     // of each row: the same for the row about the same thing in another table
    std::vector<std::uint32_t> levels; // of each row; empty unless it is a tree
    std::vector<double> maxima;        // of each column
};

// With a filter or a sorting, this reads every row. Throws Cancelled.
[[nodiscard]] std::shared_ptr<const Table> applyOptions(std::shared_ptr<const Table> table, const TableOptions &options,
                                                        const std::stop_token &stop = {});
// Reads every row. With the trace that it is of, the keys outlast that trace's numbering. Throws Cancelled.
[[nodiscard]] TableArrangement surveyTable(std::shared_ptr<const Table> table, const std::stop_token &stop = {},
                                           const Trace *trace = nullptr);

// Visits each row with its number, a page at a time. Throws Cancelled.
void forEveryRow(const Table &table, const std::stop_token &stop,
                 absl::FunctionRef<void(std::uint64_t, const TableRow &)> visit);

using RowTest = std::function<bool(const RowSubject &)>;
// The first row that passes. Throws Cancelled.
[[nodiscard]] std::optional<std::uint64_t> findRow(const Table &table, const RowTest &test,
                                                   const std::stop_token &stop = {});

[[nodiscard]] std::optional<std::size_t> columnOf(const std::vector<TableColumn> &columns, std::string_view key);
// Nothing for text and for what is unknown.
[[nodiscard]] std::optional<double> amountOf(const Cell &cell);

} // namespace wideshot
