#include "model/analysis/problem_table.h"

namespace wideshot {

std::shared_ptr<const Table> problemTable(const Trace &trace)
{
    std::vector<TableColumn> columns{
        {"kind", "Kind", "The problem's name, for scripts.", CellType::Name, true},
        {"count", "Count", "How often it was met.", CellType::Count},
        {"first", "First place", "Where it was first met.", CellType::Name},
        {"message", "Problem", "What was wrong, and what was done about it.", CellType::Name}};
    std::vector<TableRow> rows;
    rows.reserve(trace.problems.size());
    for (const Problem &problem : trace.problems) {
        rows.push_back(
            {.cells = {problem.kind, static_cast<std::int64_t>(problem.count), problem.first, problem.message},
             .subject = {.lane = problem.lane}});
    }
    return std::make_shared<StoredTable>(std::move(columns), std::move(rows));
}

} // namespace wideshot
