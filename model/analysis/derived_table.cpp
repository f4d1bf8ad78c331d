#include "model/analysis/derived_table.h"

#include "model/analysis/lazy_table.h"
#include "model/analysis/tree_order.h"
#include "model/progress.h"
#include "model/text.h"

#include <absl/container/flat_hash_map.h>
#include <oneapi/tbb/parallel_sort.h>

#include <bit>
#include <cmath>

namespace wideshot {
namespace {

constexpr std::size_t rowsPerPage = 4096;

struct SortKey
{
    bool isUnknown = false;
    std::int64_t value = 0;
    std::size_t row = 0;

    auto operator<=>(const SortKey &) const = default;
};

// Reduces the cells of a column to integers that sort as they do, so that no two texts are compared twice.
class SortKeys
{
public:
    void add(const Cell &cell)
    {
        SortKey key{.row = m_keys.size()};
        if (const auto *integer = std::get_if<std::int64_t>(&cell))
            key.value = *integer;
        else if (const auto *text = std::get_if<std::string>(&cell))
            key.value = m_texts.try_emplace(*text, std::ssize(m_texts)).first->second;
        else if (const auto *number = std::get_if<double>(&cell); number && !std::isnan(*number))
            key.value = std::bit_cast<std::int64_t>(std::abs(*number)) * (*number < 0 ? -1 : 1);
        else
            key.isUnknown = true;
        m_keys.push_back(key);
    }

    [[nodiscard]] std::vector<std::size_t> sortedRows(SortOrder order)
    {
        const std::vector<std::int64_t> places = placesOfTexts();
        for (SortKey &key : m_keys) {
            if (!places.empty() && !key.isUnknown)
                key.value = places[key.value];
            if (order == SortOrder::Descending)
                key.value = ~key.value;
        }
        tbb::parallel_sort(m_keys);
        std::vector<std::size_t> rows(m_keys.size());
        std::ranges::transform(m_keys, rows.begin(), &SortKey::row);
        return rows;
    }

private:
    [[nodiscard]] std::vector<std::int64_t> placesOfTexts() const
    {
        std::vector<std::pair<std::string_view, std::int64_t>> texts(m_texts.begin(), m_texts.end());
        tbb::parallel_sort(texts, [](const auto &a, const auto &b) {
            return naturalLess(a.first, b.first) || (!naturalLess(b.first, a.first) && a.second < b.second);
        });
        std::vector<std::int64_t> places(texts.size());
        for (std::int64_t place = 0; const auto &[text, id] : texts)
            places[id] = place++;
        return places;
    }

    std::vector<SortKey> m_keys;
    absl::flat_hash_map<std::string, std::int64_t> m_texts; // numbered as they came
};

} // namespace

std::shared_ptr<const Table> pickedRows(std::shared_ptr<const Table> table, std::vector<std::size_t> rows)
{
    const Table &source = *table;
    const std::size_t rowCount = rows.size();
    return lazyTable(source.columns(), rowCount,
                     RowSource([table = std::move(table), rows = std::move(rows)](auto first, auto last, auto visit) {
                         for (; first < last; ++first)
                             table->forEachRow(rows[first], 1, visit);
                     }),
                     source.notes());
}

std::shared_ptr<const Table> sortedTable(std::shared_ptr<const Table> table, std::size_t column, SortOrder order,
                                         const std::stop_token &stop)
{
    const std::size_t rowCount = table->rowCount();
    SortKeys keys;
    std::vector<std::size_t> parents;
    std::vector<std::size_t> ancestors;
    for (std::size_t first = 0; first < rowCount; first += rowsPerPage) {
        throwIfStopped(stop);
        table->forEachRow(first, rowsPerPage, [&](const TableRow &row) {
            keys.add(row.cells[column]);
            ancestors.resize(std::min<std::size_t>(row.level, ancestors.size()));
            parents.push_back(ancestors.empty() ? rowCount : ancestors.back());
            ancestors.push_back(parents.size() - 1);
        });
    }
    return pickedRows(std::move(table), inPreOrder(parents, keys.sortedRows(order)));
}

std::shared_ptr<const Table> largestRows(std::shared_ptr<const Table> table, std::size_t column, std::size_t count)
{
    SortKeys keys;
    for (std::size_t first = 0; first < table->rowCount(); first += rowsPerPage)
        table->forEachRow(first, rowsPerPage, [&](const TableRow &row) { keys.add(row.cells[column]); });
    std::vector<std::size_t> rows = keys.sortedRows(SortOrder::Descending);
    rows.resize(std::min(count, rows.size()));
    std::ranges::sort(rows);
    return pickedRows(std::move(table), std::move(rows));
}

std::shared_ptr<const Table> slicedTable(std::shared_ptr<const Table> table, std::uint64_t first, std::uint64_t count)
{
    const Table &source = *table;
    const std::uint64_t offset = std::min(first, source.rowCount());
    return lazyTable(source.columns(), std::min(count, source.rowCount() - offset),
                     RowSource([table = std::move(table), offset](auto from, auto last, auto visit) {
                         table->forEachRow(offset + from, last - from, visit);
                     }),
                     source.notes());
}

} // namespace wideshot
