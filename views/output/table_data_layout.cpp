#include "views/output/table_layout.h"

#include "model/arguments.h"
#include "model/text.h"

#include <fmt/compile.h>

#include <array>
#include <cmath>

// The formats that programs read.
namespace wideshot {
namespace {

template <typename Number>
void appendNumber(std::string &text, Number number)
{
    std::array<char, 32> digits{};
    text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number) - digits.data());
}

// Every digit that the cell has. False if it has no number.
bool appendNumberOf(std::string &text, const Cell &cell, CellType type)
{
    if (const auto *integer = std::get_if<std::int64_t>(&cell)) {
        if (type == CellType::Seconds || type == CellType::Moment || type == CellType::Change)
            text += formatSeconds(*integer);
        else
            appendNumber(text, *integer);
        return true;
    }
    const auto *number = std::get_if<double>(&cell);
    if (!number || !std::isfinite(*number))
        return false;
    appendNumber(text, *number);
    return true;
}

bool isTakenForFormula(std::string_view name)
{
    const auto first = std::ranges::find_if(name, [](char each) { return each != ' '; });
    return first != name.end() && (*first == '=' || *first == '+' || *first == '-' || *first == '@');
}

// Spreadsheets in many countries also split at semicolons.
bool needsQuotes(char each)
{
    return each == '"' || each == ',' || each == ';';
}

// Control characters are spelled out: a spreadsheet would not show them, and a terminal would obey them.
void appendField(std::string &text, std::string_view name)
{
    const bool isFormula = isTakenForFormula(name);
    const auto isPlain = [](char each) { return each >= ' ' && each <= '~' && !needsQuotes(each); };
    if (!isFormula && std::ranges::all_of(name, isPlain)) {
        text += name;
        return;
    }
    const bool isQuoted = isFormula || std::ranges::any_of(name, needsQuotes);
    text += isFormula ? "\"'" : isQuoted ? "\"" : "";
    for (const char each : printable(name))
        text.append(each == '"' ? 2 : 1, each);
    text += isQuoted ? "\"" : "";
}

class SeparatedLayout final : public TableLayout
{
public:
    SeparatedLayout(const Table &table, char separator) : m_columns(table.columns()), m_separator(separator) {}

    [[nodiscard]] std::string head() const override
    {
        TableRow keys;
        for (const TableColumn &column : m_columns)
            keys.cells.emplace_back(column.key);
        std::string text;
        appendRow(text, keys, 0);
        return text;
    }

    void appendRow(std::string &text, const TableRow &row, std::uint64_t /*number*/) const override
    {
        for (std::size_t column = 0; column < m_columns.size(); ++column) {
            if (column > 0)
                text += m_separator;
            if (const auto *name = std::get_if<std::string>(&row.cells[column]))
                appendField(text, *name);
            else
                appendNumberOf(text, row.cells[column], m_columns[column].type);
        }
        text += '\n';
    }

private:
    const std::vector<TableColumn> &m_columns;
    char m_separator;
};

// One object on each line.
class JsonLayout final : public TableLayout
{
public:
    JsonLayout(const Table &table, std::string_view indent)
        : m_columns(table.columns()), m_isEmpty(table.rowCount() == 0)
    {
        for (const TableColumn &column : m_columns) {
            std::string &prefix = m_prefixes.emplace_back(m_prefixes.empty() ? fmt::format("\n{}{{", indent) : ",");
            appendJsonString(prefix, column.key);
            prefix += ':';
        }
    }

    [[nodiscard]] std::string head() const override { return "["; }
    [[nodiscard]] std::string tail() const override { return m_isEmpty ? "]\n" : "\n]\n"; }

    void appendRow(std::string &text, const TableRow &row, std::uint64_t number) const override
    {
        if (number > 0)
            text += ',';
        for (std::size_t column = 0; column < m_columns.size(); ++column) {
            text += m_prefixes[column];
            appendJsonValue(text, row.cells[column], m_columns[column].type);
        }
        text += '}';
    }

private:
    const std::vector<TableColumn> &m_columns;
    std::vector<std::string> m_prefixes;
    bool m_isEmpty;
};

} // namespace

void appendJsonValue(std::string &json, const Cell &cell, CellType type)
{
    if (const auto *name = std::get_if<std::string>(&cell))
        appendJsonString(json, *name);
    else if (!appendNumberOf(json, cell, type))
        json += "null";
}

std::unique_ptr<TableLayout> separatedLayout(const Table &table, char separator)
{
    return std::make_unique<SeparatedLayout>(table, separator);
}

std::unique_ptr<TableLayout> jsonLayout(const Table &table, std::string_view indent)
{
    return std::make_unique<JsonLayout>(table, indent);
}

} // namespace wideshot
