#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace wideshot {

// A set of positions that can count those before any position in O(1).
class RankedBits
{
public:
    static constexpr std::size_t wordSize = 64;

    explicit RankedBits(std::size_t size) : m_words(size / wordSize + 1) {}

    // Call seal() after the last of these.
    void add(std::size_t position) { m_words[position / wordSize] |= std::uint64_t{1} << (position % wordSize); }
    void addWord(std::size_t firstPosition, std::uint64_t bits) { m_words[firstPosition / wordSize] |= bits; }
    void seal()
    {
        std::size_t count = 0;
        m_countsBefore.reserve(m_words.size());
        for (const std::uint64_t word : m_words) {
            m_countsBefore.push_back(count);
            count += word == 0 ? 0 : static_cast<std::size_t>(std::popcount(word));
        }
    }

    [[nodiscard]] bool contains(std::size_t position) const
    {
        return ((m_words[position / wordSize] >> (position % wordSize)) & 1) != 0;
    }
    [[nodiscard]] std::size_t countBefore(std::size_t position) const
    {
        const std::uint64_t below = m_words[position / wordSize] & ((std::uint64_t{1} << (position % wordSize)) - 1);
        return m_countsBefore[position / wordSize] + static_cast<std::size_t>(std::popcount(below));
    }
    // The member that has `rank` others before it, which must exist. O(log n).
    [[nodiscard]] std::size_t at(std::size_t rank) const
    {
        const auto index =
            static_cast<std::size_t>(std::ranges::upper_bound(m_countsBefore, rank) - m_countsBefore.begin()) - 1;
        std::uint64_t word = m_words[index];
        for (rank -= m_countsBefore[index]; rank > 0; --rank)
            word &= word - 1;
        return index * wordSize + static_cast<std::size_t>(std::countr_zero(word));
    }

private:
    std::vector<std::uint64_t> m_words;
    std::vector<std::size_t> m_countsBefore; // by word
};

} // namespace wideshot
