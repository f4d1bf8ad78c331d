#pragma once

#include "model/table.h"

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

namespace wideshot {

// How one format spells one table.
class TableLayout
{
public:
    virtual ~TableLayout() = default;

    [[nodiscard]] virtual std::string head() const = 0;
    // Called from several threads.
    virtual void appendRow(std::string &text, const TableRow &row, std::uint64_t number) const = 0;
    [[nodiscard]] virtual std::string tail() const { return {}; }
};

// Reads the table once, to find the widths of its columns. Throws Cancelled.
[[nodiscard]] std::unique_ptr<TableLayout> textLayout(const Table &table, const std::stop_token &stop);
[[nodiscard]] std::unique_ptr<TableLayout> separatedLayout(const Table &table, char separator);
[[nodiscard]] std::unique_ptr<TableLayout> jsonLayout(const Table &table, std::string_view indent = {});

// As jsonLayout() spells a cell.
void appendJsonValue(std::string &json, const Cell &cell, CellType type);

} // namespace wideshot
