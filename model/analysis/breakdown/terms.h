#pragma once

#include "model/analysis/breakdown/breakdown.h"

#include <string_view>

// The words of a breakdown, the same in every table, chart and tooltip.
namespace wideshot {

struct Term
{
    std::string_view key;   // in CSV and JSON: "idle_s"
    std::string_view title; // for people: "Idle"
    std::string_view help;  // one plain sentence
};

// What follows from an interval's characteristics; efficiencies.h computes them.
enum class Measure : std::uint8_t { Total, Efficiency, LoadBalance, CommunicationEfficiency, Serialisation, Transfer };

[[nodiscard]] Term termOf(Characteristic which);
[[nodiscard]] Term termOf(Measure which);

} // namespace wideshot
