#include "collectors/counters/event.h"

#include "collectors/counters/known_events.h"
#include "collectors/recording/target.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace wideshot {

namespace {

// Without the kernel's share they open all the same, and stay 0.
bool happensOnlyInKernel(const perf_event_attr &attributes)
{
    return attributes.type == PERF_TYPE_TRACEPOINT ||
           (attributes.type == PERF_TYPE_SOFTWARE &&
            (attributes.config == PERF_COUNT_SW_CONTEXT_SWITCHES || attributes.config == PERF_COUNT_SW_CPU_MIGRATIONS ||
             attributes.config == PERF_COUNT_SW_CGROUP_SWITCHES));
}

int errorOfTrial(perf_event_attr attributes, perf::Place place)
{
    attributes.disabled = 1;
    return perf::openEvent(attributes, place) ? 0 : errno;
}

std::map<std::uint32_t, std::vector<int>> findSharedUnits()
{
    std::map<std::uint32_t, std::vector<int>> units;
    std::error_code missing;
    for (const auto &unit : std::filesystem::directory_iterator("/sys/bus/event_source/devices", missing)) {
        if (std::uint32_t type = 0; std::ifstream(unit.path() / "type") >> type)
            units[type] = perf::cpusListedIn(unit.path() / "cpumask");
    }
    return units;
}

} // namespace

void refuseCounter(std::string_view name, std::string_view reason)
{
    throw RecordError(fmt::format("cannot count '{}': {}{}", name, reason, reason.ends_with('?') ? "" : "."));
}

CountedEvent encodeEvent(std::string_view name)
{
    Encoding encoding = encodingOf(name);
    if (!encoding.event)
        refuseCounter(name,
                      encoding.fault.empty() ? "there is no such counter. " + adviceOnName(name) : encoding.fault);
    return std::move(*encoding.event);
}

const std::vector<int> &cpusOfSharedUnit(const CountedEvent &event)
{
    static const std::vector<int> none;
    if (event.attributes.type < PERF_TYPE_MAX)
        return none;
    static const auto units = findSharedUnits();
    const auto unit = units.find(event.attributes.type);
    return unit != units.end() ? unit->second : none;
}

std::string tryEvent(CountedEvent &event, perf::Place place)
{
    perf_event_attr &attributes = event.attributes;
    if (const std::vector<int> &cpus = cpusOfSharedUnit(event); !cpus.empty()) {
        if (place.tid >= 0)
            return "it counts for the whole host, and not for a process; record with -a";
        place.cpu = cpus.front();
    }
    if (attributes.exclude_kernel != 0 && happensOnlyInKernel(attributes))
        return "it happens only in the kernel, so it would always be 0; leave out the :u";
    int error = errorOfTrial(attributes, place);
    if ((error == EACCES || error == EPERM) && !event.choosesModes && !happensOnlyInKernel(attributes)) {
        attributes.exclude_kernel = attributes.exclude_hv = 1;
        error = errorOfTrial(attributes, place);
        // The clocks run on in the kernel.
        if (error == 0 && event.unit != "ns")
            event.description += " (outside the kernel only)";
    }
    return error == 0 ? "" : perf::explainFailure(error, attributes, place);
}

CountedEvent resolveEvent(std::string_view name, perf::Place place)
{
    CountedEvent event = encodeEvent(name);
    if (const std::string obstacle = tryEvent(event, place); !obstacle.empty())
        refuseCounter(name, obstacle);
    return event;
}

} // namespace wideshot
