#include "collectors/counters/known_events.h"

#include "collectors/control/spelling.h"
#include "collectors/counters/network_counters.h"
#include "collectors/counters/presets.h"
#include "collectors/counters/usage.h"
#include "collectors/tracefs/tracefs.h"

#include <fmt/format.h>
#include <perfmon/pfmlib_perf_event.h>

#include <algorithm>

namespace wideshot {

namespace {

constexpr std::size_t mostSuggestions = 3;

void initialiseLibrary()
{
    [[maybe_unused]] static const int status = pfm_initialize();
}

std::string lowerCase(std::string_view text)
{
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return lower;
}

pfm_event_info_t libraryEvent(int index)
{
    pfm_event_info_t event{.size = sizeof event};
    pfm_get_event_info(index, PFM_OS_PERF_EVENT, &event);
    return event;
}

std::vector<pfm_event_attr_info_t> unitMasksOf(const pfm_event_info_t &event)
{
    std::vector<pfm_event_attr_info_t> masks;
    for (int index = 0; index < event.nattrs; ++index) {
        pfm_event_attr_info_t attribute{.size = sizeof attribute};
        if (pfm_get_event_attr_info(event.idx, index, PFM_OS_PERF_EVENT, &attribute) == PFM_SUCCESS &&
            attribute.type == PFM_ATTR_UMASK)
            masks.push_back(attribute);
    }
    return masks;
}

// libpfm4 describes the kernel's generic events by their names alone.
std::string_view meaningOfGeneric(const perf_event_attr &attributes)
{
    constexpr std::array<std::string_view, 10> hardware{"Cycles",
                                                        "Instructions completed",
                                                        "Accesses to a cache, mostly the last level",
                                                        "Misses of a cache, mostly the last level",
                                                        "Branch instructions",
                                                        "Mispredicted branches",
                                                        "Cycles of the bus",
                                                        "Cycles in which the front end issued nothing",
                                                        "Cycles in which the back end completed nothing",
                                                        "Cycles at the reference frequency"};
    constexpr std::array<std::string_view, 12> software{"Time on a CPU, by the CPU's timer",
                                                        "Time on a CPU",
                                                        "Page faults",
                                                        "Times that a thread left a CPU",
                                                        "Moves of a thread to another CPU",
                                                        "Page faults that needed no storage",
                                                        "Page faults that had to wait for storage",
                                                        "Unaligned accesses that the kernel mended",
                                                        "Instructions that the kernel emulated",
                                                        "Nothing",
                                                        "Output of BPF programs",
                                                        "Context switches to a thread of another cgroup"};
    if (attributes.type == PERF_TYPE_HARDWARE && attributes.config < hardware.size())
        return hardware[attributes.config];
    if (attributes.type == PERF_TYPE_SOFTWARE && attributes.config < software.size())
        return software[attributes.config];
    return {};
}

std::string describeLibraryEvent(const std::string &name, int index, const perf_event_attr &attributes)
{
    if (const std::string_view meaning = meaningOfGeneric(attributes); !meaning.empty())
        return std::string(meaning);
    const pfm_event_info_t event = libraryEvent(index);
    std::string description = event.desc != nullptr ? event.desc : "";
    if (constexpr std::array operations{"loads", "stores", "prefetches"}; attributes.type == PERF_TYPE_HW_CACHE) {
        return fmt::format("{}: {}{}", description, operations.at(attributes.config >> 8 & 0xFF),
                           (attributes.config >> 16 & 0xFF) == PERF_COUNT_HW_CACHE_RESULT_MISS ? " that missed" : "");
    }
    const std::string parts = lowerCase(name) + ':';
    for (const pfm_event_attr_info_t &mask : unitMasksOf(event)) {
        if (mask.desc != nullptr && parts.find(':' + lowerCase(mask.name) + ':') != std::string::npos)
            description.append(description.ends_with('.') ? " " : ": ").append(mask.desc);
    }
    return description;
}

Encoding encodeWithLibrary(const std::string &name)
{
    initialiseLibrary();
    const auto encode = [&](int modes, perf_event_attr &attributes) {
        attributes.size = sizeof attributes;
        pfm_perf_encode_arg_t argument{.attr = &attributes, .size = sizeof argument};
        const int status = pfm_get_os_event_encoding(name.c_str(), modes, PFM_OS_PERF_EVENT, &argument);
        return status == PFM_SUCCESS ? argument.idx : status;
    };
    CountedEvent event{.name = name};
    const int index = encode(PFM_PLM0 | PFM_PLM3, event.attributes);
    if (index == PFM_ERR_NOTFOUND)
        return {};
    if (index < 0)
        return {.fault = fmt::format("libpfm4 says \"{}\"; see its forms with `wideshot list-counters --name NAME`",
                                     pfm_strerror(index))};
    perf_event_attr ofUser{};
    encode(PFM_PLM3, ofUser);
    event.choosesModes = ofUser.exclude_kernel == event.attributes.exclude_kernel;
    event.description = describeLibraryEvent(name, index, event.attributes);
    if (event.attributes.type == PERF_TYPE_SOFTWARE && event.attributes.config <= PERF_COUNT_SW_TASK_CLOCK)
        event.unit = "ns";
    return {std::move(event)};
}

Encoding encodePreset(std::string_view name)
{
    const std::string_view head = name.substr(0, name.find(':'));
    const auto *preset =
        std::ranges::find(presets, lowerCase(head), [](const Preset &known) { return lowerCase(known.name); });
    if (preset == presets.end())
        return {.fault = "it is none of PAPI's presets that one event stands for. " + adviceOnName(name)};
    for (const std::string_view candidate : preset->events) {
        if (candidate.empty() || !encodeWithLibrary(std::string(candidate)).event)
            continue;
        Encoding encoding = encodeWithLibrary(std::string(candidate).append(name.substr(head.size())));
        if (encoding.event) {
            encoding.event->description =
                preset->difference.empty()
                    ? fmt::format("{}, counted as {}", preset->meaning, candidate)
                    : fmt::format("{}, approximated by {}: {}", preset->meaning, candidate, preset->difference);
        }
        return encoding;
    }
    return {.fault = "no one event of this processor has its meaning; choose among the processor's own in `wideshot "
                     "list-counters`"};
}

// libpfm4 finds tracepoints only where debugfs is mounted.
Encoding encodeTracepoint(std::string_view name)
{
    if (constexpr std::string_view prefix = "perf::"; name.starts_with(prefix))
        name.remove_prefix(prefix.size());
    if (std::ranges::count(name, ':') != 1)
        return {};
    const std::optional<std::uint64_t> id = tracefs::idOf(name);
    if (!id) {
        const std::string &obstacle = tracefs::obstacle();
        return {.fault = obstacle.empty() ? "" : "it may be a tracepoint, but " + obstacle};
    }
    return {CountedEvent{.description = std::string(tracepointDescription),
                         .attributes = {.type = PERF_TYPE_TRACEPOINT, .size = sizeof(perf_event_attr), .config = *id},
                         .choosesModes = true}};
}

std::vector<pfm_pmu_info_t> presentUnits()
{
    initialiseLibrary();
    std::vector<pfm_pmu_info_t> units;
    for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; ++id) {
        pfm_pmu_info_t unit{.size = sizeof unit};
        if (pfm_get_pmu_info(static_cast<pfm_pmu_t>(id), &unit) == PFM_SUCCESS && unit.is_present != 0 &&
            unit.pmu != PFM_PMU_PERF_EVENT_RAW)
            units.push_back(unit);
    }
    return units;
}

// Such as `L1-dcache-loads` and `dTLB-loads`. Case does not matter to libpfm4.
std::string spellingOfPerf(std::string_view name)
{
    std::string spelling = lowerCase(name);
    for (const std::string_view part : {"L1-", "LLC-", "TLB-"}) {
        if (const std::size_t place = name.find(part); place != std::string_view::npos)
            spelling.replace(place, part.size(), part);
    }
    return spelling;
}

void appendNamesOf(const pfm_pmu_info_t &unit, std::vector<std::string> &names)
{
    const bool isGeneric = unit.pmu == PFM_PMU_PERF_EVENT;
    const std::string prefix = isGeneric || unit.is_dfl != 0 ? "" : std::string(unit.name) + "::";
    for (int index = unit.first_event; index != -1; index = pfm_get_event_next(index)) {
        const pfm_event_info_t event = libraryEvent(index);
        if (event.name == nullptr)
            continue;
        const std::string_view name = event.name;
        const std::vector<pfm_event_attr_info_t> masks = unitMasksOf(event);
        // The generic events with masks are tracepoints, and caches, which have plain names too.
        if (isGeneric && masks.empty())
            names.push_back(name.starts_with("PERF_COUNT_") ? std::string(name) : spellingOfPerf(name));
        if (isGeneric)
            continue;
        if (masks.empty())
            names.push_back(prefix + event.name);
        for (const pfm_event_attr_info_t &mask : masks)
            names.push_back(fmt::format("{}{}:{}", prefix, name, mask.name));
    }
}

bool knowsProcessor()
{
    return std::ranges::count(presentUnits(), PFM_PMU_TYPE_CORE, &pfm_pmu_info_t::type) > 0;
}

std::vector<std::string> allCounterNames()
{
    CounterLog log;
    std::vector<std::string> names;
    for (const CounterInfo &counter : Usage::counters())
        names.push_back(counter.name);
    for (const CounterInfo &counter : NetworkCounters(log, {}).counters())
        names.push_back(counter.name);
    for (const Preset &preset : presets)
        names.emplace_back(preset.name);
    std::ranges::move(libraryEventNames(), std::back_inserter(names));
    std::ranges::move(tracefs::tracepoints(), std::back_inserter(names));
    return names;
}

} // namespace

Encoding encodingOf(std::string_view name)
{
    const bool isPreset = lowerCase(name).starts_with("papi_");
    Encoding encoding = isPreset ? encodePreset(name) : encodeWithLibrary(std::string(name));
    if (!isPreset && !encoding.event) {
        if (Encoding tracepoint = encodeTracepoint(name); tracepoint.event || encoding.fault.empty())
            encoding = std::move(tracepoint);
    }
    if (encoding.event)
        encoding.event->name = name;
    return encoding;
}

std::vector<std::string> libraryEventNames()
{
    std::vector<std::string> names;
    for (const pfm_pmu_info_t &unit : presentUnits())
        appendNamesOf(unit, names);
    return names;
}

std::string adviceOnName(std::string_view name)
{
    const std::string typed = lowerCase(name);
    const std::size_t farthest = std::clamp<std::size_t>(typed.size() / 4, 1, 3);
    std::vector<std::pair<std::size_t, std::string>> near;
    for (std::string &known : allCounterNames()) {
        const std::string lower = lowerCase(known);
        if (typed.size() > lower.size() + farthest || std::ranges::count(near, known, [](auto &e) { return e.second; }))
            continue;
        const bool isPart = typed.size() >= 4 && lower.find(typed) != std::string::npos;
        if (const std::size_t distance = editDistance(typed, lower); distance <= farthest || isPart)
            near.emplace_back(distance, std::move(known));
    }
    if (near.empty()) {
        return std::string("`wideshot list-counters` shows those of this machine") +
               (knowsProcessor() ? ""
                                 : ". This libpfm4 does not know the processor's own events: update it, or give a raw "
                                   "code such as r00c0");
    }
    std::ranges::stable_sort(near, {}, [](const auto &entry) { return entry.first; });
    std::vector<std::string_view> best;
    for (const auto &[distance, known] : near) {
        if (best.size() < mostSuggestions && (distance == near.front().first || near.front().first > farthest))
            best.push_back(known);
    }
    return fmt::format("Did you mean {}?", fmt::join(best, " or "));
}

} // namespace wideshot
