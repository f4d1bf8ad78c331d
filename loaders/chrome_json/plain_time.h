#pragma once

#include "model/types.h"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

namespace wideshot::chrome {

// In place of an optional, which is slow to copy in the innermost loop.
constexpr Time noTime = std::numeric_limits<Time>::min();

// Up to eight digits, read at once and without a branch. Eight bytes must be readable.
struct DigitRun
{
    static_assert(std::endian::native == std::endian::little);

    [[gnu::always_inline]] explicit DigitRun(const char *text)
    {
        constexpr std::uint64_t ones = 0x0101010101010101;
        std::uint64_t bytes = 0;
        std::memcpy(&bytes, text, sizeof bytes);
        bytes ^= ones * '0';
        const std::uint64_t others = (bytes | (bytes + (ones * (0x80 - 10)))) & (ones * 0x80);
        size = static_cast<std::size_t>(std::countr_zero(others)) / 8;
        // Twice by half, as a shift by all 64 bits is undefined.
        bytes = (bytes << (32 - (4 * size))) << (32 - (4 * size));
        bytes = ((bytes * 10) + (bytes >> 8)) & 0x00FF00FF00FF00FF;
        bytes = ((bytes * 100) + (bytes >> 16)) & 0x0000FFFF0000FFFF;
        value = ((bytes * 10'000) + (bytes >> 32)) & 0xFFFFFFFF;
    }

    std::size_t size = 0;
    std::uint64_t value = 0;
};

// What parseScaled(token, 3) gives for the usual microseconds, of up to 16 digits and 3 decimals; else noTime.
// No digit may follow the token, and eight bytes after it must be readable.
[[nodiscard]] [[gnu::always_inline]] inline Time plainTime(std::string_view token)
{
    static constexpr std::array<std::uint64_t, 9> powers{1,       10,        100,        1'000,      10'000,
                                                         100'000, 1'000'000, 10'000'000, 100'000'000};
    const DigitRun first(token.data());
    std::size_t size = first.size;
    std::uint64_t value = first.value;
    if (size == 8) {
        const DigitRun second(token.data() + size);
        size += second.size;
        value = (value * powers[second.size]) + second.value;
    }
    value *= 1000;
    if (size != 0 && size < token.size() && token[size] == '.') {
        const DigitRun decimals(token.data() + size + 1);
        if (decimals.size > 3)
            return noTime;
        size += 1 + decimals.size;
        value += decimals.value * powers[3 - decimals.size];
    }
    return size == token.size() && size != 0 && value <= maxTime ? static_cast<Time>(value) : noTime;
}

} // namespace wideshot::chrome
