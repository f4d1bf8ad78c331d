#pragma once

#include "model/analysis/breakdown/breakdown.h"

namespace wideshot {

// Shares, 1 being all. Each is unknown where what it is built on is.
struct Efficiencies
{
    std::optional<double> parallel; // productive / total, and the product of the next two
    std::optional<double> loadBalance;
    std::optional<double> communication; // the product of the next two
    std::optional<double> serialisation;
    std::optional<double> transfer;
};

// Execution times members.
[[nodiscard]] std::optional<Time> totalOf(const Interval &interval);
// `idealTime` is the interval's execution on an ideal network, which is known only for the whole program.
[[nodiscard]] Efficiencies efficienciesOf(const Interval &interval, std::optional<Time> idealTime = {});

} // namespace wideshot
