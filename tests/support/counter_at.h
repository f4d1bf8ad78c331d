#pragma once

#include "model/counter.h"

namespace wideshot {

// The step curve at a time; nothing before the first sample, after the last or in a break.
inline std::optional<double> counterAt(const Counter &counter, Quantity quantity, Time time)
{
    if (counter.size() == 0 || time < counter.times.front() || time > counter.times.back())
        return std::nullopt;
    const std::size_t next = counter.times.lowerBound(time);
    if (counter.times[next] > time && counter.isBreak(next))
        return std::nullopt;
    const bool isBackwards = quantity == Quantity::Rate || counter.holdsBackwards || counter.holdsChanges();
    const std::size_t sample = isBackwards ? next : counter.times.lowerBound(time + 1) - 1;
    if (counter.isMark(sample))
        return std::nullopt;
    return quantity == Quantity::Rate ? counter.rate(sample) : counter.value(sample);
}

} // namespace wideshot
