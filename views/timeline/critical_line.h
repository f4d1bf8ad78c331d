#pragma once

#include "views/timeline/covered_shares.h"

namespace wideshot {

struct CriticalPath;
struct PlacedRow;
struct StripContext;

// Draws the critical path: lines along each lane that it is on, and upright ones where it jumps. Where its pieces are
// narrower than a column, those on each lane are as strong as that lane's share of the column.
class CriticalLine
{
public:
    CriticalLine(const CriticalPath &path, std::size_t laneCount);

    // O(columns log pieces) for each lane in sight that has any.
    void paint(const StripContext &context, std::span<const PlacedRow> rows, int scroll) const;

private:
    const CriticalPath &m_path;
    std::vector<Stretches> m_lanes;
};

} // namespace wideshot
