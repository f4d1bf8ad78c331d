#include "model/analysis/charts/instance_scanner.h"

namespace wideshot {

namespace {

// Without a branch, which could not be predicted.
template <typename Read>
std::size_t gatherWanted(Read isWanted, std::size_t first, std::size_t last, std::uint16_t *indexes)
{
    std::size_t count = 0;
#pragma GCC unroll 8
    for (std::size_t index = first; index < last; ++index) {
        indexes[count] = static_cast<std::uint16_t>(index);
        count += isWanted(index);
    }
    return count;
}

template <typename Offset>
auto offsetReader(const Block &codes, const std::uint8_t *isWanted)
{
    return [data = codes.data, table = isWanted + codes.min](std::size_t index) {
        Offset offset = 0;
        std::memcpy(&offset, data + (index * sizeof offset), sizeof offset);
        return table[offset];
    };
}

} // namespace

bool InstanceScanner::prepare(const Stack &stack)
{
    bool hasAny = false;
    m_isWanted.resize(2 * stack.paths.size());
    for (std::size_t code = 0; const PathId path : stack.paths) {
        const bool isWanted = m_names[m_trace.paths[path].name];
        m_isWanted[code++] = isWanted ? 1 : 0;
        m_isWanted[code++] = isWanted ? 1 : 0;
        hasAny |= isWanted;
    }
    m_enters.assign(stack.paths.size(), {});
    return hasAny;
}

std::span<const std::uint16_t> InstanceScanner::wantedIn(const Block &codes, std::size_t first, std::size_t last)
{
    const std::uint8_t *const isWanted = m_isWanted.data();
    const auto gather = [&](auto read) {
        return std::span(m_indexes).first(gatherWanted(read, first, last, m_indexes.data()));
    };
    if (codes.width == 1)
        return gather(offsetReader<std::uint8_t>(codes, isWanted));
    if (codes.width == 2)
        return gather(offsetReader<std::uint16_t>(codes, isWanted));
    return gather([codes, isWanted](std::size_t index) { return isWanted[codes[index]]; });
}

} // namespace wideshot
