#pragma once

#include "model/types.h"

#include <array>
#include <string_view>

// How the time of a run, or of one step, divides.
namespace wideshot {

// In the order of a stacked bar.
enum class Portion : std::uint8_t {
    Productive,
    Waiting,
    Communication, // that no wait explains
    Insufficient,
    Idle
};
constexpr std::array allPortions{Portion::Productive, Portion::Waiting, Portion::Communication, Portion::Insufficient,
                                 Portion::Idle};

// Sums over lanes, processors or devices.
struct Division
{
    std::array<Time, allPortions.size()> times{};
    bool knowsWaiting = true;       // if not, it is all in the communication
    bool knowsInsufficient = false; // if not, it looks productive

    [[nodiscard]] Time &operator[](Portion portion) { return times[static_cast<std::size_t>(portion)]; }
    [[nodiscard]] Time operator[](Portion portion) const { return times[static_cast<std::size_t>(portion)]; }
    [[nodiscard]] bool knows(Portion portion) const;
    [[nodiscard]] Time total() const;
    [[nodiscard]] Time lost() const { return total() - (*this)[Portion::Productive]; }
    // Of the total; 0 if that is.
    [[nodiscard]] double share(Time time) const;
    [[nodiscard]] double efficiency() const { return share((*this)[Portion::Productive]); }
    // "productive", "other communication"; and a sentence that explains it.
    [[nodiscard]] std::string_view nameOf(Portion portion) const;
    [[nodiscard]] std::string_view helpOf(Portion portion) const;

    void add(const Division &other);
    bool operator==(const Division &) const = default;
};

} // namespace wideshot
