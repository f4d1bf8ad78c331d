#include "views/output/workbook.h"

#include "model/progress.h"
#include "model/text.h"
#include "views/output/table_export.h"
#include "views/output/table_layout.h"
#include "views/output/xlsx_file.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <numeric>

namespace wideshot {
namespace {

// A spreadsheet keeps 15 digits of a number.
constexpr std::int64_t firstInexact = 1'000'000'000'000'000;
constexpr std::uint32_t deepestIndent = 15;
constexpr std::size_t widestName = 60;
constexpr std::size_t widestSentence = 100;

bool isInSeconds(CellType type)
{
    return type == CellType::Seconds || type == CellType::Moment || type == CellType::Change;
}

std::string numberFormatOf(CellType type)
{
    if (isInSeconds(type))
        return "0.000000000";
    if (type == CellType::Count || type == CellType::Bytes)
        return "#,##0";
    if (type == CellType::Share)
        return "0.0%";
    if (type == CellType::Id)
        return "0";
    return type == CellType::Name ? "@" : ""; // as text, a name is no formula even after it is edited
}

std::string headerOf(const TableColumn &column, std::span<const TableColumn> all)
{
    const auto isNamesake = [&](const TableColumn &other) {
        return other.title == column.title && other.type == column.type;
    };
    const bool hasOwnTitle = !column.title.empty() && std::ranges::count_if(all, isNamesake) == 1;
    const std::string_view unit = isInSeconds(column.type)         ? " (s)"
                                  : column.type == CellType::Bytes ? " (bytes)"
                                  : column.type == CellType::Share ? " (%)"
                                                                   : "";
    return printable(hasOwnTitle ? column.title : column.key).append(unit);
}

// In characters, as numberFormatOf() shows it.
std::size_t widthOfNumber(double number, CellType type)
{
    constexpr std::size_t widestGeneral = 11;
    if (type == CellType::Number)
        return widestGeneral;
    const double shown = std::abs(number) * (type == CellType::Share ? 100 : 1);
    const auto digits = static_cast<std::size_t>(std::log10(std::max(shown, 1.0))) + 2; // with a sign
    return digits + (isInSeconds(type) ? 10 : type == CellType::Share ? 3 : digits / 3);
}

class SheetFiller
{
public:
    SheetFiller(std::uint32_t rowsPerSheet, std::stop_token stop)
        : m_rowsPerSheet(rowsPerSheet), m_stop(std::move(stop))
    {
    }

    void add(const Workbook::Sheet &sheet, Progress *progress)
    {
        constexpr std::uint64_t rowsAtOnce = 4096;
        const Table &table = *sheet.table;
        std::uint64_t next = 0;
        for (int part = 1; part == 1 || next < table.rowCount(); ++part) {
            begin(part == 1 ? sheet.name : fmt::format("{} {}", sheet.name, part), table.columns());
            const std::uint64_t end = std::min(next + m_rowsPerSheet - 1, table.rowCount());
            while (next < end) {
                throwIfStopped(m_stop);
                const std::uint64_t count = std::min(rowsAtOnce, end - next);
                table.forEachRow(next, count, [&](const TableRow &row) { addRow(row, table.columns()); });
                next += count;
                if (progress)
                    progress->advance(count);
            }
            m_file.endSheet(m_row, m_widths);
        }
    }

    // On what the cells so far could not hold as it is.
    void addOwnNotes(std::vector<std::string> &notes) const
    {
        if (m_hasLongNumbers)
            notes.emplace_back(
                "Numbers of over 15 digits are written as text, because a spreadsheet would round them.");
        if (m_hasCutText)
            notes.emplace_back(
                "Text beyond a cell's 32,767 characters is cut, and ends in …. CSV and JSON have it all.");
    }

    void finish(absl::FunctionRef<void(std::string_view)> write) { m_file.finish(write, m_stop); }

private:
    void begin(const std::string &name, std::span<const TableColumn> columns)
    {
        constexpr std::size_t filterButton = 4;
        m_file.beginSheet(name);
        m_row = 0;
        m_widths.clear();
        for (const TableColumn &column : columns) {
            const std::string header = headerOf(column, columns);
            m_file.writeText(0, m_widths.size(), header, m_header);
            m_widths.push_back(std::min(header.size(), widestName) + filterButton);
        }
    }

    void addRow(const TableRow &row, std::span<const TableColumn> columns)
    {
        constexpr std::size_t padding = 2;
        ++m_row;
        for (std::size_t column = 0; column < columns.size(); ++column) {
            const std::uint32_t indent = column == 0 ? std::min(row.level, deepestIndent) : 0;
            const std::size_t width = addCell(column, row.cells[column], columns[column].type, indent);
            m_widths[column] = std::max(m_widths[column], width + padding);
        }
    }

    // Gives its width.
    std::size_t addCell(std::size_t column, const Cell &cell, CellType type, std::uint32_t indent)
    {
        if (const auto *text = std::get_if<std::string>(&cell)) {
            m_hasCutText |= !m_file.writeText(m_row, column, printable(*text), styleOf(type, indent));
            return std::min(text->size() + (std::size_t{2} * indent),
                            type == CellType::Sentence ? widestSentence : widestName);
        }
        const auto *integer = std::get_if<std::int64_t>(&cell);
        if (integer && (*integer >= firstInexact || *integer <= -firstInexact)) {
            std::string digits;
            appendJsonValue(digits, cell, type);
            m_file.writeText(m_row, column, digits, m_longNumber);
            m_hasLongNumbers = true;
            return digits.size();
        }
        const auto *real = std::get_if<double>(&cell);
        if (!integer && !(real && std::isfinite(*real)))
            return 0;
        const double number = real ? *real : static_cast<double>(*integer) / (isInSeconds(type) ? 1e9 : 1);
        m_file.writeNumber(m_row, column, number, styleOf(type, 0));
        return widthOfNumber(number, type);
    }

    XlsxFile::StyleId styleOf(CellType type, std::uint32_t indent)
    {
        const auto [entry, isNew] = m_styles.try_emplace({type, indent});
        if (isNew) {
            entry->second = m_file.addStyle({.numbers = numberFormatOf(type),
                                             .indent = static_cast<std::uint8_t>(indent),
                                             .wraps = type == CellType::Sentence});
        }
        return entry->second;
    }

    std::uint32_t m_rowsPerSheet;
    std::stop_token m_stop;
    XlsxFile m_file;
    XlsxFile::StyleId m_header = m_file.addStyle({.isHeader = true});
    XlsxFile::StyleId m_longNumber = m_file.addStyle({.numbers = "@", .isRightAligned = true});
    std::map<std::pair<CellType, std::uint32_t>, XlsxFile::StyleId> m_styles;
    std::uint32_t m_row = 0;
    std::vector<std::size_t> m_widths;
    bool m_hasLongNumbers = false;
    bool m_hasCutText = false;
};

} // namespace

void Workbook::writeTo(absl::FunctionRef<void(std::string_view)> write, const std::stop_token &stop,
                       Progress *progress) const
{
    const auto rowCountOf = [](const Sheet &sheet) { return sheet.table->rowCount(); };
    if (progress) {
        progress->start(Progress::Phase::Reading,
                        std::transform_reduce(sheets.begin(), sheets.end(), std::uint64_t{0}, std::plus(), rowCountOf));
    }
    SheetFiller filler(rowsPerSheet, stop);
    std::vector<std::string> allNotes = notes;
    for (const Sheet &sheet : sheets) {
        filler.add(sheet, progress);
        std::ranges::move(sheet.table->notes(), std::back_inserter(allNotes));
    }
    filler.addOwnNotes(allNotes);
    if (!allNotes.empty()) {
        std::vector<TableRow> rows;
        rows.reserve(allNotes.size());
        for (const std::string &note : allNotes)
            rows.push_back({.cells = {note}});
        const StoredTable table({{.title = "Notes", .type = CellType::Sentence}}, std::move(rows));
        filler.add({"Notes", &table}, nullptr);
    }
    filler.finish(write);
}

} // namespace wideshot
