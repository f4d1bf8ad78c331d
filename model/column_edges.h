#pragma once

#include "model/types.h"

#include <span>

namespace wideshot {

// Ascending times that are about evenly spaced; n + 1 of them make n pixel columns.
class ColumnEdges
{
public:
    explicit ColumnEdges(std::span<const Time> edges)
        : m_edges(edges), m_count(edges.empty() ? 0 : edges.size() - 1),
          m_perNanosecond(m_count == 0 ? 0
                                       : static_cast<double>(m_count) /
                                             static_cast<double>(std::max<Time>(1, edges.back() - edges.front())))
    {
    }

    [[nodiscard]] std::size_t count() const { return m_count; }

    // For a time not before the first edge; count() if it is past the last column. O(1).
    [[nodiscard]] std::size_t columnOf(Time time) const
    {
        if (time >= m_edges.back())
            return m_count;
        const double guess = static_cast<double>(time - m_edges.front()) * m_perNanosecond;
        std::size_t column = std::min(static_cast<std::size_t>(static_cast<std::int64_t>(guess)), m_count - 1);
        while (m_edges[column] > time)
            --column;
        while (m_edges[column + 1] <= time)
            ++column;
        return column;
    }

private:
    std::span<const Time> m_edges;
    std::size_t m_count;
    double m_perNanosecond;
};

} // namespace wideshot
