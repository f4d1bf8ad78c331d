#include "views/report/html_table.h"

#include "model/text.h"
#include "views/output/table_export.h"
#include "views/table/table_arrangement.h"

namespace wideshot {
namespace {

constexpr qsizetype longestCell = 160;
constexpr qsizetype longestUnbrokenCell = 16;
constexpr std::uint32_t deepestIndent = 12;

// Long names tend to differ at either end, so the middle goes.
QString shortCell(const Cell &cell, CellType type)
{
    const QString text = QString::fromStdString(cellText(cell, type));
    if (text.isEmpty() && !isText(type))
        return QStringLiteral("–");
    return text.size() <= longestCell ? text : text.first(longestCell * 2 / 3) + u'…' + text.last(longestCell / 3);
}

std::vector<std::size_t> columnsForPeople(const TableExcerpt &excerpt, std::span<const TableRow> rows)
{
    std::vector<std::size_t> shown;
    for (std::size_t index = 0; const TableColumn &column : excerpt.table->columns()) {
        const auto isKnown = [&](const TableRow &row) {
            return !std::holds_alternative<std::monostate>(row.cells[index]);
        };
        if (!column.isForScripts && !column.isDetail && std::ranges::count(excerpt.droppedKeys, column.key) == 0 &&
            std::ranges::any_of(rows, isKnown))
            shown.push_back(index);
        ++index;
    }
    return shown;
}

Html classesOf(const TableExcerpt &excerpt, const TableColumn &column, bool isFirst, const QString &text)
{
    const bool isOnPhone = isFirst || std::ranges::count(excerpt.phoneKeys, column.key) > 0;
    const bool mayBreak = isFirst || text.size() > longestUnbrokenCell;
    return std::string(!isText(column.type) ? "number" : mayBreak ? "name" : "word") + (isOnPhone ? "" : " wide");
}

Html headOf(const TableExcerpt &excerpt, std::span<const std::size_t> shown)
{
    Html cells;
    for (const std::size_t index : shown) {
        const TableColumn &column = excerpt.table->columns()[index];
        cells += Html::of(R"(<th class="{}" title="{}">{}</th>)",
                          classesOf(excerpt, column, index == shown.front(), {}), column.help, column.title);
        if (excerpt.bar && index == shown.front())
            cells += Html::of(R"(<td class="plot"></td>)");
    }
    return Html::of("<thead><tr>{}</tr></thead>\n", cells);
}

Html lineOfRow(const TableExcerpt &excerpt, std::span<const std::size_t> shown, const TableRow &row)
{
    Html cells;
    for (const std::size_t index : shown) {
        const TableColumn &column = excerpt.table->columns()[index];
        const bool isFirst = index == shown.front();
        const Html indent = isFirst && row.level > 0
                                ? Html::of(R"( style="--level:{}")", std::to_string(std::min(row.level, deepestIndent)))
                                : Html();
        const QString text = shortCell(row.cells[index], column.type);
        cells += Html::of(R"(<td class="{}"{}>{}</td>)", classesOf(excerpt, column, isFirst, text), indent, text);
        if (excerpt.bar && isFirst)
            cells += Html::of(R"(<td class="plot">{}</td>)", excerpt.bar(row));
    }
    return Html::of("<tr>{}</tr>\n", cells);
}

} // namespace

Html htmlTable(const TableExcerpt &excerpt)
{
    const Table &table = *excerpt.table;
    const std::optional<std::size_t> weight = columnOf(table.columns(), excerpt.weightKey);
    const std::vector<TableRow> rows =
        (weight ? largestRows(excerpt.table, *weight, excerpt.mostRows) : excerpt.table)->rows(0, excerpt.mostRows);
    const std::vector<std::size_t> shown = columnsForPeople(excerpt, rows);
    if (shown.empty())
        return {};
    Html body;
    for (const TableRow &row : rows)
        body += lineOfRow(excerpt, shown, row);
    Html html =
        Html::of("<div class=\"table\"><table>\n{}<tbody>\n{}</tbody></table></div>\n", headOf(excerpt, shown), body);
    if (rows.size() < table.rowCount()) {
        html +=
            htmlNote(Html::of("The {} {} of {}. <code>wideshot {}</code> lists them all.", weight ? "longest" : "first",
                              formatCount(std::ssize(rows)), formatCountOf(table.rowCount(), "row"), excerpt.command));
    }
    return html;
}

} // namespace wideshot
