#pragma once

#include "model/table.h"
#include "views/report/html.h"

#include <functional>
#include <memory>

namespace wideshot {

// What a report shows of a table.
struct TableExcerpt
{
    static constexpr std::size_t usualRows = 20;

    std::shared_ptr<const Table> table;
    std::vector<std::string> phoneKeys;   // of the columns that a narrow screen has room for, beside the first
    std::vector<std::string> droppedKeys; // of those that no page has room for, beside long names
    std::size_t mostRows = usualRows;
    std::string weightKey;                     // keeps the rows that are largest in this column, and not the first
    std::function<Html(const TableRow &)> bar; // follows the first column
    std::string command;                       // that lists all the rows
};

// The columns that the table has as text, but for the dropped ones, and a line that says so if rows are left out.
// Nothing without rows.
[[nodiscard]] Html htmlTable(const TableExcerpt &excerpt);

} // namespace wideshot
