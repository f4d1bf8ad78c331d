#pragma once

#include "model/table.h"

#include <fmt/format.h>

#include <memory>
#include <string_view>

namespace wideshot {

// A table's cells by key.
class Cells
{
public:
    explicit Cells(const std::shared_ptr<const Table> &table)
        : rows(table->rows(0, table->rowCount())), m_columns(table->columns())
    {
    }

    [[nodiscard]] const Cell &at(std::size_t row, std::string_view key) const
    {
        return rows.at(row).cells.at(std::ranges::find(m_columns, key, &TableColumn::key) - m_columns.begin());
    }
    [[nodiscard]] std::int64_t integer(std::size_t row, std::string_view key) const
    {
        return std::get<std::int64_t>(at(row, key));
    }
    [[nodiscard]] double number(std::size_t row, std::string_view key) const { return std::get<double>(at(row, key)); }
    [[nodiscard]] std::string text(std::size_t row, std::string_view key) const
    {
        return std::get<std::string>(at(row, key));
    }
    [[nodiscard]] bool isUnknown(std::size_t row, std::string_view key) const { return at(row, key).index() == 0; }

    std::vector<TableRow> rows;

private:
    std::vector<TableColumn> m_columns;
};

// "a 1; b -": the cells of those keys, row by row.
inline std::string listed(const Cells &cells, const std::vector<std::string_view> &keys)
{
    std::vector<std::string> rows(cells.rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (const std::string_view key : keys) {
            const auto textOf = [](const auto &cell) -> std::string {
                if constexpr (std::is_same_v<decltype(cell), const std::monostate &>)
                    return "-";
                else
                    return fmt::to_string(cell);
            };
            rows[row] += (rows[row].empty() ? "" : " ") + std::visit(textOf, cells.at(row, key));
        }
    }
    return fmt::to_string(fmt::join(rows, "; "));
}

} // namespace wideshot
