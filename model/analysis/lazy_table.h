#pragma once

#include "model/table.h"

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

namespace wideshot {

// Makes rows one after the other, cell by cell, in the same memory.
class RowWriter
{
public:
    RowWriter(std::size_t columns, absl::FunctionRef<void(const TableRow &)> visit) : m_visit(visit)
    {
        m_row.cells.resize(columns);
    }

    // An empty text is a name too; pass nothing for an unknown one.
    void text(std::optional<std::string_view> value)
    {
        Cell &cell = m_row.cells[m_column++];
        if (!value)
            cell = std::monostate();
        else if (auto *old = std::get_if<std::string>(&cell))
            old->assign(*value);
        else
            cell.emplace<std::string>(*value);
    }
    void integer(std::optional<std::int64_t> value) { set(value); }
    void count(std::uint64_t value) { integer(static_cast<std::int64_t>(value)); }
    void number(std::optional<double> value) { set(value); }
    // The cells of laneColumn() and rankColumn().
    void lane(const Trace &trace, LaneId id)
    {
        text(trace.lanes[id].label);
        integer(trace.rankOf(id));
    }
    // The same for a counter, which may belong to a process or a host instead.
    void owner(const Trace &trace, const Counter &counter)
    {
        text(counter.owner);
        if (counter.lane)
            integer(trace.rankOf(*counter.lane));
        else
            integer(counter.process ? std::optional(trace.processes[*counter.process].rank) : std::nullopt);
    }

    void finish(const RowSubject &subject, std::uint32_t level = 0)
    {
        m_row.subject = subject;
        m_row.level = level;
        m_column = 0;
        m_visit(m_row);
    }

private:
    template <typename Value>
    void set(std::optional<Value> value)
    {
        Cell &cell = m_row.cells[m_column++];
        if (value)
            cell = *value;
        else
            cell = std::monostate();
    }

    absl::FunctionRef<void(const TableRow &)> m_visit;
    TableRow m_row;
    std::size_t m_column = 0;
};

// Visits the rows [first, last), which exist. Called from any thread.
using RowSource =
    std::function<void(std::uint64_t first, std::uint64_t last, absl::FunctionRef<void(const TableRow &)> visit)>;
// The same, for a source that makes its own cells.
using RowMaker = std::function<void(std::uint64_t first, std::uint64_t last, RowWriter &writer)>;

// A table that keeps no rows.
[[nodiscard]] std::shared_ptr<const Table> lazyTable(std::vector<TableColumn> columns, std::uint64_t rowCount,
                                                     RowSource source, std::vector<std::string> notes = {});
[[nodiscard]] std::shared_ptr<const Table> lazyTable(std::vector<TableColumn> columns, std::uint64_t rowCount,
                                                     RowMaker maker, std::vector<std::string> notes = {});

// "main > solve > halo".
[[nodiscard]] std::string pathText(const Trace &trace, PathId path);

[[nodiscard]] TableColumn laneColumn(std::string help);
// People are shown it only where the lanes' labels do not give the rank away.
[[nodiscard]] TableColumn rankColumn(const Trace &trace);

} // namespace wideshot
