#pragma once

#include "model/column.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

namespace wideshot {

// Pages of one size, cut from huge pages and all freed together. Safe from any thread.
class PagePool
{
public:
    static constexpr std::size_t pageSize = std::size_t{64} * 1024;

    PagePool() = default;
    ~PagePool();
    PagePool(const PagePool &) = delete;
    PagePool &operator=(const PagePool &) = delete;

    [[nodiscard]] std::byte *take();
    void giveBack(std::byte *page);

    // Small parts of pages, side by side. A page is free again once all of its pieces are.
    [[nodiscard]] std::byte *takePiece(std::size_t size);
    void giveBackPiece(std::byte *piece);

private:
    std::mutex m_pieceMutex;
    std::byte *m_piecePage = nullptr;
    std::size_t m_pieceOffset = pageSize;

    std::mutex m_mutex;
    std::vector<std::byte *> m_slabs;
    std::vector<std::byte *> m_free;
};

// One thread's share of a Storage.
class Arena
{
public:
    explicit Arena(PagePool &pool) : m_pool(&pool) {}

    // Packs up to Block::capacity values.
    [[nodiscard]] Block pack(std::span<const std::int64_t> values);
    // A lasting copy.
    [[nodiscard]] Block *keep(std::span<const Block> blocks);

private:
    [[nodiscard]] std::byte *allocate(std::size_t size);

    PagePool *m_pool;
    std::byte *m_cursor = nullptr;
    std::size_t m_left = 0;
    std::deque<std::vector<Block>> m_longLists;
};

// Owns the bytes of a trace's columns.
class Storage
{
public:
    [[nodiscard]] PagePool &pages() { return m_pages; }
    [[nodiscard]] Arena &threadArena() { return m_arenas.local(); }

private:
    PagePool m_pages;
    tbb::enumerable_thread_specific<Arena> m_arenas{[this] { return Arena(m_pages); }};
};

// Appends to a column. Use it on the thread that owns the arena.
class ColumnWriter
{
public:
    explicit ColumnWriter(Arena &arena) : m_arena(&arena) {}
    ColumnWriter(ColumnWriter &&) = default;

    void add(std::int64_t value)
    {
        if (m_next == m_limit) [[unlikely]]
            makeRoom();
        *m_next++ = value;
    }
    // Leaves the writer ready for another column.
    [[nodiscard]] Column seal();

private:
    void makeRoom();

    Arena *m_arena;
    std::vector<std::int64_t> m_tail;
    std::int64_t *m_next = nullptr;
    std::int64_t *m_limit = nullptr;
    std::vector<Block> m_blocks;
};

// The column of project(item) for each item.
template <typename Items, typename Project>
[[nodiscard]] Column packColumn(ColumnWriter &writer, const Items &items, Project &&project)
{
    for (const auto &item : items)
        writer.add(static_cast<std::int64_t>(std::invoke(project, item)));
    return writer.seal();
}

} // namespace wideshot
