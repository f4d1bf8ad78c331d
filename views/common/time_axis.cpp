#include "views/common/time_axis.h"

#include "model/text.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace wideshot {

namespace {

using Wide = __int128;

// For a positive divisor.
template <typename Integer>
Integer divideDown(Integer value, Integer divisor)
{
    return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

template <typename Integer>
Integer divideUp(Integer value, Integer divisor)
{
    return -divideDown(-value, divisor);
}

// Time is cut into columns from 0 on. This is the number of the one that the axis shows first.
Wide firstColumn(TimeRange range, int columns)
{
    return divideDown<Wide>((Wide{range.begin} * columns) + (range.length() / 2), range.length());
}

struct Unit
{
    Time size;
    std::string_view symbol;
};

Unit largestUnitWithin(Time time)
{
    constexpr std::array<Unit, 3> units{{{1'000'000'000, "s"}, {1'000'000, "ms"}, {1'000, "µs"}}};
    const auto *found = std::ranges::find_if(units, [time](const Unit &unit) { return unit.size <= time; });
    return found == units.end() ? Unit{1, "ns"} : *found;
}

// With the digits down to `resolution`, a power of ten.
std::string inUnit(Time time, Unit unit, Time resolution)
{
    int decimals = 0;
    for (Time digit = resolution; digit < unit.size; digit *= 10)
        ++decimals;
    return fmt::format("{:.{}f} {}", static_cast<double>(time) / static_cast<double>(unit.size), decimals, unit.symbol);
}

} // namespace

TimeAxis::TimeAxis(TimeRange range, double left, double width, double pixelRatio)
    : m_range{range.begin, std::max(range.end, range.begin + 1)}, m_left(left), m_width(std::max(width, 1.0)),
      m_columnCount(std::max(1, static_cast<int>(std::lround(m_width * pixelRatio)))),
      m_scale(m_width / static_cast<double>(m_range.length())), m_beginX(left)
{
    const Wide lead = (Wide{m_range.begin} * m_columnCount) - (firstColumn(m_range, m_columnCount) * m_range.length());
    m_beginX += static_cast<double>(lead) / static_cast<double>(m_range.length()) * columnWidth();
}

Time TimeAxis::time(double x) const
{
    constexpr Time limit = 2 * maxTime;
    const double distance = std::clamp<double>((x - m_beginX) / m_scale, -limit, limit);
    return std::clamp(saturatingAdd(m_range.begin, std::llround(distance)), -maxTime, limit);
}

int TimeAxis::columnOf(Time time) const
{
    const Wide column =
        divideDown<Wide>(Wide{time} * m_columnCount, m_range.length()) - firstColumn(m_range, m_columnCount);
    const int beyond = m_range.contains(time) ? 0 : 1;
    return static_cast<int>(std::clamp<Wide>(column, -beyond, m_columnCount - 1 + beyond));
}

Time TimeAxis::edge(int column) const
{
    const auto time = static_cast<Time>(
        divideUp<Wide>((firstColumn(m_range, m_columnCount) + column) * m_range.length(), m_columnCount));
    if (column == 0)
        return std::min(time, m_range.begin);
    return column == m_columnCount ? std::max(time, m_range.end) : time;
}

TimeRange TimeAxis::columnRange(int column) const
{
    const Time end = edge(column + 1);
    return {std::min(edge(column), end - 1), end};
}

std::vector<Time> TimeAxis::columnEdges() const
{
    std::vector<Time> edges;
    edges.reserve(m_columnCount + 1);
    for (int column = 0; column <= m_columnCount; ++column)
        edges.push_back(edge(column));
    return edges;
}

Ruler::Ruler(const TimeAxis &axis, double spacing)
{
    const TimeRange range = axis.range();
    const double least = std::min(axis.timePerPixel() * spacing, 1e18);
    Time digit = 1;
    while (static_cast<double>(digit) * 5 < least)
        digit *= 10;
    for (const Time multiple : {5, 2, 1}) {
        if (static_cast<double>(digit * multiple) >= least)
            step = digit * multiple;
    }
    minorStep = std::max<Time>(1, step == 2 * digit && digit > 1 ? step / 4 : step / 5);

    constexpr Time longestLabel = 2000; // in units of its last digit
    Time origin = 0;
    if (range.end / digit > longestLabel) {
        const Time roundness = 100 * digit;
        origin = divideDown(range.begin, roundness) * roundness;
        offset = origin == 0 ? "" : formatMoment(origin, roundness);
    }
    const Unit unit = largestUnitWithin(origin == 0 ? range.end - 1 : 10 * digit);
    for (Time number = divideUp(range.begin, step); number <= divideDown(range.end, step); ++number) {
        const Time time = number * step;
        ticks.push_back({time, time == 0 ? "0" : (origin == 0 ? "" : "+") + inUnit(time - origin, unit, digit)});
    }
}

} // namespace wideshot
