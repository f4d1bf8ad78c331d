#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace wideshot {

static_assert(std::endian::native == std::endian::little, "blocks are read with little-endian loads");

// Up to 1,024 integers, stored as offsets from the smallest in as few whole bytes as the largest needs.
// Eight bytes past the last offset must be readable.
struct Block
{
    static constexpr std::size_t shift = 10;
    static constexpr std::size_t capacity = std::size_t{1} << shift;

    const std::byte *data = nullptr;
    std::int64_t min = 0;
    std::int64_t max = 0;
    std::uint64_t mask = 0;
    std::size_t width = 0;

    [[nodiscard]] std::int64_t operator[](std::size_t index) const
    {
        std::uint64_t bits = 0;
        std::memcpy(&bits, data + index * width, sizeof bits);
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(min) + (bits & mask));
    }
};

// An immutable list of integers in blocks. It is a view: the trace's Storage owns the bytes.
class Column
{
public:
    Column() = default;
    Column(Block *blocks, std::size_t size) : m_blocks(blocks), m_size(size) {}

    [[nodiscard]] std::size_t size() const { return m_size; }
    [[nodiscard]] bool isEmpty() const { return m_size == 0; }
    [[nodiscard]] std::int64_t operator[](std::size_t index) const
    {
        return m_blocks[index >> Block::shift][index & (Block::capacity - 1)];
    }
    [[nodiscard]] std::int64_t front() const { return (*this)[0]; }
    [[nodiscard]] std::int64_t back() const { return (*this)[m_size - 1]; }
    [[nodiscard]] std::span<const Block> blocks() const
    {
        return {m_blocks, (m_size + Block::capacity - 1) >> Block::shift};
    }

    // In an ascending column: the first position in [first, last] whose value is not below `value`. O(log n).
    [[nodiscard]] std::size_t lowerBound(std::int64_t value, std::size_t first, std::size_t last) const;
    [[nodiscard]] std::size_t lowerBound(std::int64_t value) const { return lowerBound(value, 0, m_size); }
    // The same from `first` to the end, in O(log distance).
    [[nodiscard]] std::size_t lowerBoundFrom(std::int64_t value, std::size_t first) const;

    // Calls visit(position, value) for [first, last).
    template <typename Visit>
    void forEach(std::size_t first, std::size_t last, Visit &&visit) const
    {
        while (first < last) {
            const Block block = m_blocks[first >> Block::shift];
            const std::size_t start = first & ~(Block::capacity - 1);
            for (const std::size_t stop = std::min(last, start + Block::capacity); first < stop; ++first)
                visit(first, block[first - start]);
        }
    }

    // Adds to every value, in O(blocks). For the builder, before the trace is shared.
    void shift(std::int64_t amount);

private:
    Block *m_blocks = nullptr;
    std::size_t m_size = 0;
};

} // namespace wideshot
