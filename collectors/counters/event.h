#pragma once

#include <linux/perf_event.h>

#include <string>
#include <string_view>

namespace wideshot {

// Something that perf_event_open counts.
struct CountedEvent
{
    std::string name; // as it was asked for
    std::string unit;
    std::string description;
    // Only what to count and in which modes. How to read it, and whether it is inherited, is left to the caller.
    perf_event_attr attributes{};
    bool choosesModes = false; // the name has a modifier such as `:u`
};

// By one of libpfm4's names, a tracepoint's or a preset of PAPI's. Nothing is opened. Throws RecordError.
[[nodiscard]] CountedEvent encodeEvent(std::string_view name);

// The same, as a trial open shows that this user can count it in a thread: without the kernel's share, if that is
// forbidden. Throws RecordError, also where it would then always be 0.
[[nodiscard]] CountedEvent resolveEvent(std::string_view name);

} // namespace wideshot
