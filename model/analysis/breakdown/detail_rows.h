#pragma once

#include "model/analysis/breakdown/breakdown_tables.h"
#include "model/analysis/breakdown/terms.h"
#include "model/analysis/lazy_table.h"

// What the tables of a breakdown say about one interval.
namespace wideshot {

[[nodiscard]] TableColumn columnOf(const Term &term, CellType type, bool isDetail = false);
// Whether text, which has room for a few, leaves it out.
[[nodiscard]] bool isDetailOf(const Breakdown &breakdown, Characteristic which);

// Of any table but the tree.
[[nodiscard]] std::vector<TableColumn> detailColumns(const Trace &trace, const Breakdown &breakdown, BreakdownBy by);

// An interval's rows in such a table.
class DetailRows
{
public:
    // Throws Cancelled.
    DetailRows(const Breakdown &breakdown, IntervalId interval, BreakdownBy by, bool hasWholeCalls,
               const std::stop_token &stop);

    [[nodiscard]] IntervalId interval() const { return m_interval; }
    [[nodiscard]] std::size_t size() const { return m_rows.size(); }
    // Writes the cells of detailColumns(). Gives the lane that the row is about, if any.
    std::optional<LaneId> write(std::size_t index, RowWriter &writer) const;

private:
    // A member and a thread or metric of it; a kind of operation and one of its times; or a single position.
    struct Row
    {
        std::size_t outer = 0;
        std::size_t inner = 0;
    };

    void listMembers();
    void listDetails();
    void listOperations();
    [[nodiscard]] const std::optional<Extremes> &extremesAt(Row row) const;
    [[nodiscard]] const TransferFigures &transfersAt(Row row) const;
    void writeCalls(std::optional<double> calls, RowWriter &writer) const;
    std::optional<LaneId> writeMember(Row row, RowWriter &writer) const;
    std::optional<LaneId> writeExtremes(Row row, RowWriter &writer) const;

    const Breakdown &m_breakdown;
    IntervalId m_interval;
    BreakdownBy m_by;
    bool m_hasWholeCalls;
    std::vector<Member> m_members;
    IntervalDetails m_details;
    std::vector<Row> m_rows;
};

} // namespace wideshot
