#pragma once

#include <cstddef>

namespace wideshot {

struct BarSpan
{
    std::size_t first = 0;
    std::size_t count = 0;

    [[nodiscard]] std::size_t end() const { return first + count; }
    [[nodiscard]] bool contains(std::size_t bar) const { return first <= bar && bar < end(); }
    bool operator==(const BarSpan &) const = default;
};

} // namespace wideshot
