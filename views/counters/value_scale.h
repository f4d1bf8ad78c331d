#pragma once

#include "model/counter.h"

#include <span>
#include <string>
#include <vector>

namespace wideshot {

// Of what is plotted: "B/s" for the rate of a counter in "B". Without the counters' own where they differ in it.
[[nodiscard]] std::string plottedUnit(const Trace &trace, std::span<const CounterId> series, Quantity quantity);

[[nodiscard]] std::string plottedText(double value, std::string_view unit);

// A value axis with round ends.
class ValueScale
{
public:
    struct Tick
    {
        double fraction = 0;
        std::string label;
    };

    ValueScale() = default;
    // Holds the band. It starts at 0 unless that would flatten the curve.
    explicit ValueScale(ValueBand band);

    [[nodiscard]] double low() const { return m_low; }
    [[nodiscard]] double high() const { return m_high; }
    // 0 at the low end and 1 at the high end, and never beyond.
    [[nodiscard]] double fraction(double value) const
    {
        return std::clamp((value - m_low) / (m_high - m_low), 0.0, 1.0);
    }
    // Both ends, and as many between as evenly fit `most`. Where values would read the same, all but the lowest are
    // given as distances from it.
    [[nodiscard]] std::vector<Tick> ticks(int most, std::string_view unit) const;

private:
    double m_low = 0;
    double m_high = 1;
    int m_steps = 1;
};

} // namespace wideshot
