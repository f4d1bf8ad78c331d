#pragma once

#include "collectors/counters/event.h"

#include <optional>
#include <vector>

// The names of events, from libpfm4, PAPI's presets and tracefs.
namespace wideshot {

constexpr std::string_view tracepointDescription = "Times that the kernel passed this tracepoint";

struct Encoding
{
    std::optional<CountedEvent> event;
    std::string fault; // without an event: what is wrong and what would help, or nothing if the name is unknown
};

[[nodiscard]] Encoding encodingOf(std::string_view name);

// libpfm4's for this machine, with one for each unit mask.
[[nodiscard]] std::vector<std::string> libraryEventNames();

// "Did you mean…?" from all events and the default counters, or else where to look.
[[nodiscard]] std::string adviceOnName(std::string_view name);

} // namespace wideshot
