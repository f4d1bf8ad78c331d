#include "views/timeline/covered_shares.h"

#include "model/analysis/causes/waits.h"
#include "model/column_edges.h"

namespace wideshot {
namespace {

std::size_t firstBeginFrom(const Column &begins, Time time, std::size_t first)
{
    return first == begins.size() || begins[first] >= time ? first : begins.lowerBoundFrom(time, first);
}

std::size_t firstBeginFrom(std::span<const Time> begins, Time time, std::size_t first)
{
    std::size_t step = 1;
    for (; first + step <= begins.size() && begins[first + step - 1] < time; step *= 2)
        first += step;
    const auto rest = begins.subspan(first, std::min(step, begins.size() - first));
    return first + static_cast<std::size_t>(std::ranges::lower_bound(rest, time) - rest.begin());
}

template <typename List>
bool addSharesOfList(const List &list, std::span<const Time> edges, float weight, std::span<float> shares)
{
    const ColumnEdges columns(edges);
    const auto totalBefore = [&](std::size_t position) { return position == 0 ? 0 : list.totals[position - 1]; };
    const auto endOf = [&](std::size_t position) {
        return list.begins[position] + list.totals[position] - totalBefore(position);
    };
    bool coversAny = false;
    const auto addPart = [&](std::size_t column, Time time) {
        shares[column] += weight * static_cast<float>(time) / static_cast<float>(edges[column + 1] - edges[column]);
        coversAny = true;
    };
    const auto addFromEdge = [&](std::size_t column, Time end) {
        const std::size_t last = columns.columnOf(end);
        for (; column < last; ++column)
            shares[column] += weight;
        coversAny = true;
        if (last < columns.count())
            addPart(last, end - edges[last]);
    };

    std::size_t next = firstBeginFrom(list.begins, edges.front(), 0);
    if (next > 0 && endOf(next - 1) > edges.front())
        addFromEdge(0, endOf(next - 1));
    while (next < list.begins.size() && list.begins[next] < edges.back()) {
        const std::size_t column = columns.columnOf(list.begins[next]);
        const std::size_t first = next;
        next = firstBeginFrom(list.begins, edges[column + 1], first + 1);
        const Time overhang = std::max<Time>(0, endOf(next - 1) - edges[column + 1]);
        addPart(column, totalBefore(next) - totalBefore(first) - overhang);
        if (overhang > 0)
            addFromEdge(column + 1, edges[column + 1] + overhang);
    }
    return coversAny;
}

} // namespace

bool addCoveredShares(const Stretches &stretches, std::span<const Time> edges, float weight, std::span<float> shares)
{
    return addSharesOfList(stretches, edges, weight, shares);
}

bool addCoveredShares(const LaneWaits &waits, std::span<const Time> edges, float weight, std::span<float> shares)
{
    return addSharesOfList(waits, edges, weight, shares);
}

} // namespace wideshot
