#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace wideshot::otf2 {

// Reads OTF2's basic types and never leaves its bytes. After a fault it is at their end, and every value is 0.
class ByteCursor
{
public:
    explicit ByteCursor(std::span<const std::uint8_t> bytes, bool isBigEndian = false)
        : m_at(bytes.data()), m_end(bytes.data() + bytes.size()), m_isBigEndian(isBigEndian)
    {
    }

    [[nodiscard]] bool isSound() const { return m_isSound; }
    [[nodiscard]] std::size_t left() const { return static_cast<std::size_t>(m_end - m_at); }
    [[nodiscard]] std::span<const std::uint8_t> rest() const { return {m_at, m_end}; }

    void fail()
    {
        m_at = m_end;
        m_isSound = false;
    }

    // The two bytes that begin an anchor and every chunk; they give the byte order of what follows.
    void readSignature()
    {
        const std::uint8_t mark = byte();
        const std::uint8_t order = byte();
        m_isBigEndian = order == bigEndianMark;
        if (mark != chunkMark || (order != littleEndianMark && !m_isBigEndian))
            fail();
    }

    void skip(std::uint64_t size)
    {
        if (size > left())
            fail();
        else
            m_at += size;
    }

    // Skips the next bytes, and gives a cursor for them alone.
    ByteCursor take(std::uint64_t size)
    {
        const std::uint8_t *begin = m_at;
        skip(size);
        return ByteCursor({begin, m_at}, m_isBigEndian);
    }

    std::uint8_t byte()
    {
        if (m_at != m_end)
            return *m_at++;
        fail();
        return 0;
    }

    // An integer of up to 8 bytes.
    std::uint64_t fixed(std::size_t size)
    {
        const std::span<const std::uint8_t> bytes = take(size).rest();
        std::uint64_t value = 0;
        for (std::size_t i = 0; i < bytes.size(); ++i)
            value = (value << 8) | bytes[m_isBigEndian ? i : bytes.size() - 1 - i];
        return value;
    }

    // A compressed integer is a size and that many bytes, or a single byte that stands for all ones.
    void skipCompressed(std::size_t largestSize)
    {
        const std::uint8_t size = byte();
        if (size <= largestSize)
            skip(size);
        else if (size != allOnes)
            fail();
    }

    std::uint64_t compressed(std::size_t largestSize)
    {
        ByteCursor start = *this;
        skipCompressed(largestSize);
        if (!m_isSound)
            return 0;
        const std::uint8_t size = start.byte();
        return size == allOnes ? ~std::uint64_t{0} : start.fixed(size);
    }

    void skipString()
    {
        const void *end = left() > 0 ? std::memchr(m_at, 0, left()) : nullptr;
        if (end)
            m_at = static_cast<const std::uint8_t *>(end) + 1;
        else
            fail();
    }

    static constexpr std::uint8_t allOnes = 0xff;

private:
    static constexpr std::uint8_t chunkMark = 0x03;
    static constexpr std::uint8_t littleEndianMark = 0x42;
    static constexpr std::uint8_t bigEndianMark = 0x23;

    const std::uint8_t *m_at;
    const std::uint8_t *m_end;
    bool m_isBigEndian;
    bool m_isSound = true;
};

} // namespace wideshot::otf2
