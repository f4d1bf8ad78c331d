#pragma once

#include "model/column.h"
#include "views/common/time_axis.h"

#include <bit>

namespace wideshot {

// Stretches of time of about some width on the screen. They are a power of two long and count from time 0, so they
// stay put in a pan.
class TimeBuckets
{
public:
    TimeBuckets(const TimeAxis &axis, double width)
        : m_shift(static_cast<int>(
              std::bit_width(static_cast<std::uint64_t>(std::min(axis.timePerPixel() * width / 1.5, 1e18)))))
    {
    }

    [[nodiscard]] TimeRange around(Time time) const
    {
        const Time begin = (time >> m_shift) << m_shift;
        return {begin, begin + (Time{1} << m_shift)};
    }

    // Calls visit(bucket, first position, count) for each that touches the range and holds any of the ascending times.
    template <typename Visit>
    void forEach(const Column &times, TimeRange range, Visit &&visit) const
    {
        const Time end = around(range.end - 1).end;
        std::size_t first = times.lowerBound(around(range.begin).begin);
        while (first < times.size() && times[first] < end) {
            const TimeRange bucket = around(times[first]);
            const std::size_t last = times.lowerBoundFrom(bucket.end, first);
            visit(bucket, first, last - first);
            first = last;
        }
    }

private:
    int m_shift;
};

} // namespace wideshot
