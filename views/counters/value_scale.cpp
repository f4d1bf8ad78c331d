#include "views/counters/value_scale.h"

#include "model/text.h"
#include "model/trace.h"

#include <array>
#include <cmath>

namespace wideshot {

namespace {

// The first of 1, 2, 5, 10, 20 and so on that is not below `least`.
double roundStep(double least)
{
    const double digit = std::pow(10, std::floor(std::log10(least)));
    for (const double multiple : {1, 2, 5}) {
        if (digit * multiple >= least)
            return digit * multiple;
    }
    return digit * 10;
}

} // namespace

std::string plottedUnit(const Trace &trace, std::span<const CounterId> series, Quantity quantity)
{
    std::string unit = series.empty() ? "" : trace.counters[series.front()].unit;
    if (std::ranges::any_of(series, [&](CounterId counter) { return trace.counters[counter].unit != unit; }))
        unit.clear();
    // Seconds on a CPU, per second.
    constexpr std::array<std::string_view, 3> processorTimes{"cpu-time", "task-clock", "cpu-clock"};
    if (quantity == Quantity::Rate && unit == "s" && std::ranges::any_of(processorTimes, [&](std::string_view name) {
            return trace.counters[series.front()].name.starts_with(name);
        }))
        return "cores";
    return quantity == Quantity::Rate ? unit + "/s" : unit;
}

std::string plottedText(double value, std::string_view unit)
{
    const bool isRounded = unit == "cores" && value >= 0.1;
    const std::string text = formatQuantity(isRounded ? std::round(value * 100) / 100 : value, unit);
    return text == "1 cores" ? "1 core" : text;
}

ValueScale::ValueScale(ValueBand band)
{
    constexpr double largest = 1e300;   // so that no difference overflows
    constexpr double finest = 1e-12;    // of the values' size: what a double still resolves well
    constexpr double smallest = 1e-290; // and no step underflows
    constexpr double mostSteps = 6;

    double low = std::clamp(band.min, -largest, largest);
    double high = std::clamp(band.max, -largest, largest);
    const double size = std::max(std::abs(low), std::abs(high));
    if (band.isEmpty() || size < smallest)
        return;
    if (high - low <= size * finest || high - low >= size / 4) {
        low = std::min(low, 0.0);
        high = std::max(high, 0.0);
    }
    const double step = roundStep((high - low) / mostSteps);
    const double first = std::floor(low / step);
    const double last = std::ceil(high / step);
    m_low = first * step;
    m_high = last * step;
    m_steps = static_cast<int>(last - first);
}

std::vector<ValueScale::Tick> ValueScale::ticks(int most, std::string_view unit) const
{
    int parts = std::clamp(most - 1, 1, m_steps);
    while (m_steps % parts != 0)
        --parts;
    const double step = (m_high - m_low) / parts;
    const double lastDigit = std::pow(10, std::floor(std::log10(std::max(std::abs(m_low), std::abs(m_high)))) - 2);
    const bool readTheSame = (m_high - m_low) / m_steps < lastDigit * 0.9; // labels have three digits
    std::vector<Tick> ticks;
    for (int part = 0; part <= parts; ++part) {
        const double value = m_low + (part * step);
        ticks.push_back({static_cast<double>(part) / parts,
                         readTheSame && part > 0 ? "+" + plottedText(part * step, unit)
                                                 : plottedText(std::abs(value) < step / 1000 ? 0 : value, unit)});
    }
    return ticks;
}

} // namespace wideshot
