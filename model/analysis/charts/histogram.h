#pragma once

#include "model/analysis/charts/bins.h"
#include "model/states.h"

#include <array>
#include <optional>
#include <stop_token>

// How long the states of some names take. As in the profile, they are those that begin in the range, at full length.
namespace wideshot {

struct HistogramOptions
{
    BinScale scale = BinScale::Logarithmic;
    int mostBins = 80;
    std::optional<ValueRange> durations; // the bins cover only these; the figures are of all
};

struct Histogram
{
    static constexpr std::array<int, 3> percents{50, 90, 99};

    CallTotals totals;
    // For each of `percents`, the shortest duration that so many of the states do not exceed.
    std::array<Time, percents.size()> percentiles{};
    std::vector<Bin> bins; // none without a state
};

// Exact, and linear in the events of the scope. On all cores; throws Cancelled.
[[nodiscard]] Histogram histogram(const Trace &trace, const Scope &scope, const NameSet &names,
                                  const HistogramOptions &options = {}, const std::stop_token &stop = {});

struct Instance
{
    Time duration = 0;
    StackId stack = 0;
    std::size_t enter = 0; // see stateOfEvent()
};

// Those with one of the durations, the longest first. On all cores; throws Cancelled.
[[nodiscard]] std::vector<Instance> instancesOf(const Trace &trace, const Scope &scope, const NameSet &names,
                                                ValueRange durations, const std::stop_token &stop = {});

// The name most worth a look: of those that are called again and again, the one that would save the most exclusive
// time if all its calls were as short as the shortest.
[[nodiscard]] std::optional<NameId> tellingName(const Trace &trace, const Scope &scope,
                                                const std::stop_token &stop = {});

// The names that some state has, ascending.
[[nodiscard]] std::vector<NameId> stateNames(const Trace &trace);
[[nodiscard]] NameSet nameSetOf(const Trace &trace, std::span<const NameId> names);

} // namespace wideshot
