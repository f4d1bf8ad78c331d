#pragma once

#include "collectors/perf/perf_open.h"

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

    // It may then have to share that with others.
    [[nodiscard]] bool needsHardware() const
    {
        return attributes.type != PERF_TYPE_SOFTWARE && attributes.type != PERF_TYPE_TRACEPOINT;
    }
};

// By one of libpfm4's names, a tracepoint's or a preset of PAPI's. Nothing is opened. Throws RecordError.
[[nodiscard]] CountedEvent encodeEvent(std::string_view name);

// Opens it on trial, and leaves out the kernel's share if that is forbidden. Gives the cause and the remedy, as a
// clause, if it cannot be counted there or would always be 0.
[[nodiscard]] std::string tryEvent(CountedEvent &event, perf::Place place);

// Both of those, for a thread of this user's. Throws RecordError.
[[nodiscard]] CountedEvent resolveEvent(std::string_view name, perf::Place place = {.tid = 0});

// Where an event that is not a core's own, such as a memory controller's, is read. Else empty.
[[nodiscard]] const std::vector<int> &cpusOfSharedUnit(const CountedEvent &event);

// Throws RecordError.
[[noreturn]] void refuseCounter(std::string_view name, std::string_view reason);

} // namespace wideshot
