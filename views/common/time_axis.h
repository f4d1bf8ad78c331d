#pragma once

#include "model/types.h"

#include <string>
#include <vector>

namespace wideshot {

// Maps time to logical pixels and back. Its columns are device pixels whose edges are tied to absolute time: a pan
// moves the picture by whole columns and changes none of them. So x(range.begin) may be half a column off left().
class TimeAxis
{
public:
    TimeAxis() : TimeAxis({0, 1}, 0, 1) {}
    TimeAxis(TimeRange range, double left, double width, double pixelRatio = 1);

    [[nodiscard]] TimeRange range() const { return m_range; }
    [[nodiscard]] double left() const { return m_left; }
    [[nodiscard]] double width() const { return m_width; }
    [[nodiscard]] double right() const { return m_left + m_width; }
    [[nodiscard]] double timePerPixel() const { return static_cast<double>(m_range.length()) / m_width; }

    // Stops some way beyond either side, so that it is safe to paint with and to convert to int.
    [[nodiscard]] double x(Time time) const { return std::clamp(exactX(time), m_left - overhang, right() + overhang); }
    // However far off screen: for the slope of an arrow.
    [[nodiscard]] double exactX(Time time) const
    {
        return m_beginX + static_cast<double>(time - m_range.begin) * m_scale;
    }
    // The nearest time, also outside the range.
    [[nodiscard]] Time time(double x) const;

    [[nodiscard]] int columnCount() const { return m_columnCount; }
    [[nodiscard]] double columnWidth() const { return m_width / m_columnCount; }
    [[nodiscard]] double columnX(int column) const { return m_left + column * columnWidth(); }
    // The one whose edges hold the time; -1 or columnCount() for a time off screen.
    [[nodiscard]] int columnOf(Time time) const;
    // The time that it shows, which is at least a nanosecond.
    [[nodiscard]] TimeRange columnRange(int column) const;
    // columnCount() + 1 times that cover the whole range. Neighbours are equal where a column is under a nanosecond.
    [[nodiscard]] std::vector<Time> columnEdges() const;

    bool operator==(const TimeAxis &) const = default;

private:
    static constexpr double overhang = 10'000;

    [[nodiscard]] Time edge(int column) const;

    TimeRange m_range;
    double m_left;
    double m_width;
    int m_columnCount;
    double m_scale;  // pixels per nanosecond
    double m_beginX; // of range.begin
};

// Ticks at round times. A tick's time is the offset plus its label.
struct Ruler
{
    struct Tick
    {
        Time time = 0;
        std::string label; // all in one unit: "250 µs", or "+250 µs" where there is an offset
    };

    // Ticks are at least `spacing` logical pixels apart.
    explicit Ruler(const TimeAxis &axis, double spacing = 90);

    std::string offset; // "12.503 s"; empty where the labels are short without one
    Time step = 1;      // ticks are the multiples of this
    Time minorStep = 1; // divides `step`, for ticks without a label
    std::vector<Tick> ticks;
};

} // namespace wideshot
