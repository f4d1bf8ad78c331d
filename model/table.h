#pragma once

#include "model/events.h"
#include "model/types.h"

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace wideshot {

enum class CellType : std::uint8_t {
    Name,    // std::string
    Id,      // std::int64_t that labels and is not an amount: a rank, an index
    Count,   // std::int64_t
    Seconds, // std::int64_t nanoseconds: a duration
    Moment,  // std::int64_t nanoseconds from the run's start, always shown in full
    Bytes,   // std::int64_t
    Share,   // double, 1 being all
    Number,  // double
    Change,  // std::int64_t nanoseconds, shown with their sign
    Sentence // std::string that is shown whole, wrapped if need be
};

// std::monostate is unknown.
using Cell = std::variant<std::monostate, std::string, std::int64_t, double>;

struct TableColumn
{
    std::string key;   // in CSV and JSON: "inclusive_s"
    std::string title; // for people: "Inclusive"
    std::string help;  // one sentence
    CellType type = CellType::Name;
    bool isForScripts = false; // only in CSV and JSON: people see the same in another column, or in the indentation
    bool isDetail = false;     // left out of text, which would be too wide with it
};

// What a row is about, so that a view can lead to it.
struct RowSubject
{
    std::optional<NameId> name;
    std::optional<PathId> path;
    std::optional<LaneId> lane;
    std::optional<CounterId> counter;
    std::optional<Event> event;
    std::optional<IntervalId> interval;
    std::optional<LaneId> peer;     // the other end, where `lane` sends
    std::optional<TimeRange> range; // of its worst or only instance
};

struct TableRow
{
    std::vector<Cell> cells;
    std::uint32_t level = 0; // in a tree, whose rows come in pre-order
    RowSubject subject;
};

// What every analysis returns, and what every table view and writer takes. Immutable; any thread may read it.
class Table
{
public:
    virtual ~Table() = default;

    [[nodiscard]] virtual const std::vector<TableColumn> &columns() const = 0;
    [[nodiscard]] virtual std::uint64_t rowCount() const = 0;
    // Up to `count` rows. A long table makes them on demand, so read it in pages of some thousands.
    [[nodiscard]] virtual std::vector<TableRow> rows(std::uint64_t first, std::size_t count) const = 0;
    // Sentences on what is unknown, partial or assumed, and why. They go with the table wherever it is shown.
    [[nodiscard]] virtual std::vector<std::string> notes() const { return {}; }
    // The same rows, one at a time. Each is valid only during its visit, which lets a long table reuse its memory.
    virtual void forEachRow(std::uint64_t first, std::size_t count,
                            absl::FunctionRef<void(const TableRow &)> visit) const
    {
        for (const TableRow &row : rows(first, count))
            visit(row);
    }
};

// A table whose rows are all in memory.
class StoredTable final : public Table
{
public:
    StoredTable(std::vector<TableColumn> columns, std::vector<TableRow> rows, std::vector<std::string> notes = {})
        : m_columns(std::move(columns)), m_rows(std::move(rows)), m_notes(std::move(notes))
    {
    }

    [[nodiscard]] const std::vector<TableColumn> &columns() const override { return m_columns; }
    [[nodiscard]] std::uint64_t rowCount() const override { return m_rows.size(); }
    [[nodiscard]] std::vector<TableRow> rows(std::uint64_t first, std::size_t count) const override
    {
        const auto rest = std::span(m_rows).subspan(std::min<std::size_t>(first, m_rows.size()));
        const auto page = rest.first(std::min(count, rest.size()));
        return {page.begin(), page.end()};
    }
    [[nodiscard]] std::vector<std::string> notes() const override { return m_notes; }

private:
    std::vector<TableColumn> m_columns;
    std::vector<TableRow> m_rows;
    std::vector<std::string> m_notes;
};

} // namespace wideshot
