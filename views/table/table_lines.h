#pragma once

#include "views/table/table_arrangement.h"

#include <map>

namespace wideshot {

enum class Branch : std::uint8_t { None, Leaf, Closed, Open }; // None: the table is no tree

// Which rows of a tree show their children.
struct Expansion
{
    static constexpr std::uint32_t allLevels = std::numeric_limits<std::uint32_t>::max();

    std::uint32_t openLevels = 3;
    std::map<std::size_t, bool> exceptions; // by the row's key

    [[nodiscard]] bool isOpen(std::size_t key, std::uint32_t level) const;
    // Opens all that lies above a row.
    void uncover(const TableArrangement &arrangement, std::uint64_t row);
};

struct TableLine
{
    TableRow row;
    Branch branch = Branch::None;
};

// The rows that are not inside a closed branch, numbered as lines. Immutable, so workers may read it.
class TableLines
{
public:
    // O(rows) for a tree, else O(1).
    TableLines(std::shared_ptr<const TableArrangement> arrangement, const Expansion &expansion);

    [[nodiscard]] const std::shared_ptr<const TableArrangement> &arrangement() const { return m_arrangement; }
    [[nodiscard]] bool isTree() const { return !m_arrangement->levels.empty(); }
    [[nodiscard]] std::uint64_t count() const;
    [[nodiscard]] std::uint64_t rowOf(std::uint64_t line) const { return isTree() ? m_rows[line] : line; }
    // For a row inside a closed branch, the line of that branch.
    [[nodiscard]] std::uint64_t lineOf(std::uint64_t row) const;
    [[nodiscard]] Branch branch(std::uint64_t line) const;
    // The line itself at the top level.
    [[nodiscard]] std::uint64_t parentOf(std::uint64_t line) const;

    // Up to `count` lines from `first` on.
    [[nodiscard]] std::shared_ptr<const Table> table(std::uint64_t first, std::uint64_t count) const;
    [[nodiscard]] std::vector<TableLine> read(std::uint64_t first, std::size_t count) const;

private:
    std::shared_ptr<const TableArrangement> m_arrangement;
    std::vector<std::uint64_t> m_rows; // of each line of a tree
};

} // namespace wideshot
