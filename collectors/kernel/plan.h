#pragma once

#include "collectors/kernel/kernel_recorder.h"

#include <linux/perf_event.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wideshot::tracing {

// What an event's records mean.
enum class Source : std::uint8_t {
    Tasks, // forks, exits, names, mappings and context switches
    CallBegin,
    NamedCallBegin,
    CallEnd,
    OwnCallMark,
    SocketUse,
    DeviceIrqBegin,
    NamedIrqBegin,
    IrqEnd,
    SoftIrqBegin,
    SoftIrqEnd,
    FaultBegin,
    MinorFaultEnd,
    MajorFaultEnd,
    Probe,
    Sample
};

struct Event
{
    Source source = Source::Tasks;
    perf_event_attr attributes{};
    std::string name;        // of the state that it begins, where that is always the same
    std::vector<int> fields; // the offsets of those that are read from a tracepoint's data
};

// Events that are of use only together.
struct Part
{
    std::string what; // as a message names it
    bool isRequired = true;
    std::vector<Event> events;
    std::vector<wsrec::NameKind> measures;
    std::string obstacle; // why it cannot be had, and the remedy
};

// The events that the options need, and what it takes to read their records.
struct Plan
{
    std::vector<Part> parts;
    bool recordsKernel = false;
    bool seesKernelMode = false;
    std::uint64_t samplePeriod = 0;
    std::vector<std::string> probedCalls;
    std::vector<std::string> softIrqNames;
};

// All but the probes. Throws RecordError.
[[nodiscard]] Plan planFor(const KernelOptions &options);
// False if there is no such system call.
[[nodiscard]] bool addSystemCallProbe(Plan &plan, const std::string &name);
// For probes without --kernel, which must not count what libwideshot does either.
void addOwnCallMarks(Plan &plan);
// Adds to the part, or gives it an obstacle. Without fields, the records hold no data and are much smaller.
void addTracepoint(Part &part, Source source, const std::string &tracepoint,
                   const std::vector<const char *> &fields = {}, const std::string &name = {});

[[nodiscard]] perf_event_attr softwareAttributes(std::uint64_t config, bool seesKernelMode = false);

} // namespace wideshot::tracing
