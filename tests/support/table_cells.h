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

struct ListingStyle
{
    std::int64_t unit = 1;    // of integers; with another than 1, all numbers are rounded to six digits
    bool showsLevels = false; // as that many ">"
};

// "a 1; b -": the cells of those keys, row by row, with "-" for what is unknown.
inline std::string listed(const Cells &cells, const std::vector<std::string_view> &keys, ListingStyle style = {})
{
    const auto textOf = [&]<typename Value>(const Value &cell) -> std::string {
        if constexpr (std::is_same_v<Value, std::monostate>) {
            return "-";
        } else if constexpr (std::is_arithmetic_v<Value>) {
            const auto unit = static_cast<double>(std::is_integral_v<Value> ? style.unit : 1);
            return style.unit == 1 ? fmt::to_string(cell) : fmt::format("{:g}", static_cast<double>(cell) / unit);
        } else {
            return cell;
        }
    };
    std::vector<std::string> rows;
    for (std::size_t row = 0; row < cells.rows.size(); ++row) {
        std::string line;
        for (const std::string_view key : keys)
            line += (line.empty() ? "" : " ") + std::visit(textOf, cells.at(row, key));
        rows.push_back(std::string(style.showsLevels ? cells.rows[row].level : 0, '>') + line);
    }
    return fmt::to_string(fmt::join(rows, "; "));
}

} // namespace wideshot
