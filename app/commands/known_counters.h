#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wideshot {

// One that this machine can record, or knows by name.
struct KnownCounter
{
    std::string name;
    std::string source; // default, software, hardware, preset, network or tracepoint
    std::string reason; // why it is unavailable, and what would help; empty if it is available
    std::string unit;
    std::string description;
};

// From the output of `wideshot-collect --list-counters`.
[[nodiscard]] std::vector<KnownCounter> parseKnownCounters(std::string_view listing);

} // namespace wideshot
