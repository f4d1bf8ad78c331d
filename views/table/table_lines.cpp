#include "views/table/table_lines.h"

#include <algorithm>

namespace wideshot {

bool Expansion::isOpen(std::size_t key, std::uint32_t level) const
{
    const auto exception = exceptions.find(key);
    return exception == exceptions.end() ? level < openLevels : exception->second;
}

void Expansion::uncover(const TableArrangement &arrangement, std::uint64_t row)
{
    if (arrangement.levels.empty())
        return;
    for (std::uint32_t level = arrangement.levels[row]; level > 0 && row-- > 0;) {
        if (arrangement.levels[row] < level) {
            level = arrangement.levels[row];
            exceptions[arrangement.keys[row]] = true;
        }
    }
}

TableLines::TableLines(std::shared_ptr<const TableArrangement> arrangement, const Expansion &expansion)
    : m_arrangement(std::move(arrangement))
{
    std::uint32_t deepestShown = 0;
    for (std::uint64_t row = 0; row < m_arrangement->levels.size(); ++row) {
        const std::uint32_t level = m_arrangement->levels[row];
        if (level > deepestShown)
            continue;
        m_rows.push_back(row);
        deepestShown = expansion.isOpen(m_arrangement->keys[row], level) ? level + 1 : level;
    }
}

std::uint64_t TableLines::count() const
{
    return isTree() ? m_rows.size() : m_arrangement->table->rowCount();
}

std::uint64_t TableLines::lineOf(std::uint64_t row) const
{
    return isTree() ? std::ranges::upper_bound(m_rows, row) - m_rows.begin() - 1 : row;
}

Branch TableLines::branch(std::uint64_t line) const
{
    if (!isTree())
        return Branch::None;
    const std::vector<std::uint32_t> &levels = m_arrangement->levels;
    const std::uint64_t next = m_rows[line] + 1;
    if (next == levels.size() || levels[next] <= levels[next - 1])
        return Branch::Leaf;
    return line + 1 < m_rows.size() && m_rows[line + 1] == next ? Branch::Open : Branch::Closed;
}

std::uint64_t TableLines::parentOf(std::uint64_t line) const
{
    const std::vector<std::uint32_t> &levels = m_arrangement->levels;
    for (std::uint64_t above = line; isTree() && above-- > 0;) {
        if (levels[m_rows[above]] < levels[m_rows[line]])
            return above;
    }
    return line;
}

std::shared_ptr<const Table> TableLines::table(std::uint64_t first, std::uint64_t count) const
{
    if (!isTree())
        return slicedTable(m_arrangement->table, first, count);
    const auto rest = std::span(m_rows).subspan(std::min<std::size_t>(first, m_rows.size()));
    const auto rows = rest.first(std::min<std::size_t>(count, rest.size()));
    return pickedRows(m_arrangement->table, {rows.begin(), rows.end()});
}

std::vector<TableLine> TableLines::read(std::uint64_t first, std::size_t count) const
{
    std::vector<TableLine> lines;
    table(first, count)->forEachRow(0, count, [&](const TableRow &row) {
        lines.push_back({row, branch(first + lines.size())});
    });
    return lines;
}

} // namespace wideshot
