#pragma once

#include <cstdint>

namespace wideshot {

// Whether a terminal or a text layout would obey the code point, or XML cannot hold it.
[[nodiscard]] constexpr bool isUnprintable(std::uint32_t point)
{
    const bool isControl = point < ' ' || (point >= 0x7F && point <= 0x9F);
    const bool steersLayout = point == 0x061C || point == 0x200E || point == 0x200F ||
                              (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
    return isControl || steersLayout || point == 0xFFFE || point == 0xFFFF;
}

} // namespace wideshot
