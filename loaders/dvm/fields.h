#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

namespace wideshot::dvm {

constexpr std::size_t shortSize = 2;
constexpr std::size_t doubleSize = 8;

// The byte order and word sizes of the machine that wrote a buffer.
struct Words
{
    static constexpr std::size_t declarationSize = 5 * shortSize;

    bool isSwapped = false;
    std::size_t longSize = 0;
    std::size_t pointerSize = 0;
};

// Reads fields that follow each other without padding. Beyond the end they are 0.
class Fields
{
public:
    Fields(std::string_view bytes, const Words &words) : m_bytes(bytes), m_words(words) {}

    std::int64_t nextShort() { return next<std::int16_t>(); }
    std::int64_t nextLong() { return m_words.longSize == 4 ? next<std::int32_t>() : next<std::int64_t>(); }
    std::uint64_t nextPointer() { return m_words.pointerSize == 4 ? next<std::uint32_t>() : next<std::uint64_t>(); }
    double nextDouble() { return next<double>(); }
    std::string_view nextBytes(std::size_t count)
    {
        const std::string_view bytes = m_bytes.substr(0, count);
        m_bytes.remove_prefix(bytes.size());
        return bytes;
    }
    // Up to a NUL, which is passed over.
    std::string_view nextString()
    {
        const std::string_view text = nextBytes(m_bytes.find('\0'));
        nextBytes(1);
        return text;
    }

private:
    template <typename Number>
    Number next()
    {
        std::array<char, sizeof(Number)> bytes{};
        if (m_bytes.size() >= bytes.size())
            std::copy_n(m_bytes.data(), bytes.size(), bytes.data());
        nextBytes(bytes.size());
        if (m_words.isSwapped)
            std::ranges::reverse(bytes);
        return std::bit_cast<Number>(bytes);
    }

    std::string_view m_bytes;
    Words m_words;
};

// From a buffer's first bytes; nothing if they are not such a declaration.
[[nodiscard]] inline std::optional<Words> declaredWords(std::string_view bytes)
{
    for (const bool isSwapped : {false, true}) {
        Fields fields(bytes, {isSwapped});
        const auto nextSize = [&] { return static_cast<std::size_t>(fields.nextShort()); };
        if (fields.nextShort() != 1 || nextSize() != shortSize)
            continue;
        const Words words{isSwapped, nextSize(), nextSize()};
        const auto isWord = [](std::size_t size) { return size == 4 || size == 8; };
        if (isWord(words.longSize) && isWord(words.pointerSize) && nextSize() == doubleSize)
            return words;
    }
    return std::nullopt;
}

} // namespace wideshot::dvm
