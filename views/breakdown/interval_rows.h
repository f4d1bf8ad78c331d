#pragma once

#include "model/table.h"
#include "views/breakdown/scoped_breakdown.h"

class QPainter;
class QRect;

namespace wideshot {

struct Theme;

// The tree of intervals as the view shows it: what tells most comes first, so that a narrow panel has it in sight.
class IntervalRows final : public Table
{
public:
    // For a worker; throws Cancelled.
    IntervalRows(std::shared_ptr<const ScopedBreakdown> source, const std::stop_token &stop);

    [[nodiscard]] const std::shared_ptr<const ScopedBreakdown> &source() const { return m_source; }

    [[nodiscard]] const std::vector<TableColumn> &columns() const override { return m_columns; }
    [[nodiscard]] std::uint64_t rowCount() const override { return m_table->rowCount(); }
    [[nodiscard]] std::vector<TableRow> rows(std::uint64_t first, std::size_t count) const override;
    [[nodiscard]] std::vector<std::string> notes() const override { return m_table->notes(); }

private:
    std::shared_ptr<const ScopedBreakdown> m_source;
    std::shared_ptr<const Table> m_table;
    std::vector<std::size_t> m_order; // of its columns
    std::vector<TableColumn> m_columns;
};

// The stacked bar of an interval's total time, and its efficiency as a number, in the painter's font.
void paintEfficiency(QPainter &painter, const QRect &area, const Interval &interval, const Theme &theme);

// The main characteristics of one interval, as a tree. Keys: name, seconds, share.
[[nodiscard]] std::shared_ptr<const Table> figuresTable(const Interval &interval, std::optional<Time> idealTime);

} // namespace wideshot
