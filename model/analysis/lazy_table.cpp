#include "model/analysis/lazy_table.h"

#include "model/analysis/path_text.h"

namespace wideshot {
namespace {

class LazyTable final : public Table
{
public:
    LazyTable(std::vector<TableColumn> columns, std::uint64_t rowCount, RowSource source,
              std::vector<std::string> notes)
        : m_columns(std::move(columns)), m_rowCount(rowCount), m_source(std::move(source)), m_notes(std::move(notes))
    {
    }

    [[nodiscard]] const std::vector<TableColumn> &columns() const override { return m_columns; }
    [[nodiscard]] std::uint64_t rowCount() const override { return m_rowCount; }
    [[nodiscard]] std::vector<std::string> notes() const override { return m_notes; }

    [[nodiscard]] std::vector<TableRow> rows(std::uint64_t first, std::size_t count) const override
    {
        std::vector<TableRow> page;
        forEachRow(first, count, [&](const TableRow &row) { page.push_back(row); });
        return page;
    }

    void forEachRow(std::uint64_t first, std::size_t count,
                    absl::FunctionRef<void(const TableRow &)> visit) const override
    {
        if (first < m_rowCount && count > 0)
            m_source(first, first + std::min<std::uint64_t>(count, m_rowCount - first), visit);
    }

private:
    std::vector<TableColumn> m_columns;
    std::uint64_t m_rowCount;
    RowSource m_source;
    std::vector<std::string> m_notes;
};

} // namespace

std::shared_ptr<const Table> lazyTable(std::vector<TableColumn> columns, std::uint64_t rowCount, RowSource source,
                                       std::vector<std::string> notes)
{
    return std::make_shared<LazyTable>(std::move(columns), rowCount, std::move(source), std::move(notes));
}

std::shared_ptr<const Table> lazyTable(std::vector<TableColumn> columns, std::uint64_t rowCount, RowMaker maker,
                                       std::vector<std::string> notes)
{
    RowSource source = [width = columns.size(), maker = std::move(maker)](auto first, auto last, auto visit) {
        RowWriter writer(width, visit);
        maker(first, last, writer);
    };
    return lazyTable(std::move(columns), rowCount, std::move(source), std::move(notes));
}

std::string pathText(const Trace &trace, PathId path)
{
    return pathText([&]() -> std::optional<std::string_view> {
        if (path == rootPath)
            return std::nullopt;
        return trace.nameOfPath(std::exchange(path, trace.paths[path].parent)).text;
    });
}

TableColumn laneColumn(std::string help)
{
    return {"lane", "Lane", std::move(help), CellType::Name};
}

TableColumn rankColumn(const Trace &trace)
{
    // A launcher such as mpirun has only counters, and is no rank.
    const bool isInLabels = std::ranges::all_of(trace.processes, [&](const Process &process) {
        return (process.laneCount == 0 && !trace.lanes.empty()) ||
               process.name == "rank " + std::to_string(process.rank);
    });
    return {"rank", "Rank", "The rank of the lane's process, or its position if the file gives no rank.", CellType::Id,
            isInLabels};
}

} // namespace wideshot
