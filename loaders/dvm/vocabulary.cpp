#include "loaders/dvm/vocabulary.h"

#include "model/text.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace wideshot::dvm {
namespace {

struct IntervalType
{
    std::int64_t code;
    std::string_view abbreviation;
    std::string_view name;
};

constexpr std::string_view rootType = "program";
constexpr std::string_view userType = "user interval";

// A phase lasts from the operation that it is named after to the next.
constexpr auto intervalTypes = std::to_array<IntervalType>({
    {5, "REDUC", "reduction phase"},
    {6, "SREDUC", "reduction start phase"},
    {7, "WREDUC", "reduction wait phase"},
    {9, "SHAD", "shadow phase"},
    {10, "SSHAD", "shadow start phase"},
    {11, "WSHAD", "shadow wait phase"},
    {13, "RACC", "remote access phase"},
    {14, "SRACC", "remote access start phase"},
    {15, "WRACC", "remote access wait phase"},
    {17, "REDISTR", "redistribution phase"},
    {18, "SREDISTR", "redistribution start phase"},
    {19, "WREDISTR", "redistribution wait phase"},
    {20, "PREFIX", "first phase"},
    {21, "SEQ", "sequential loop"},
    {22, "PAR", "parallel loop"},
    {23, "USER", userType},
});

struct GpuMetricName
{
    std::string_view name;
    std::string_view unit = "bytes";
};

constexpr auto gpuMetricNames = std::to_array<GpuMetricName>({
    {"Kernel executions", "s"},
    {"Copy GPU to CPU"},
    {"Copy CPU to GPU"},
    {"Copy GPU to GPU"},
    {"[Shadow] Copy GPU to CPU"},
    {"[Shadow] Copy CPU to GPU"},
    {"[Shadow] Copy GPU to GPU"},
    {"[Remote] Copy GPU to CPU"},
    {"[Remote] Copy CPU to GPU"},
    {"[Remote] Copy GPU to GPU"},
    {"[Redistribution] Copy GPU to CPU"},
    {"[Redistribution] Copy CPU to GPU"},
    {"[Redistribution] Copy GPU to GPU"},
    {"[Region IN] Copy GPU to CPU"},
    {"[Region IN] Copy CPU to GPU"},
    {"[Region IN] Copy GPU to GPU"},
    {"GET_ACTUAL"},
    {"Loop execution", "s"},
    {"Data reorganization"},
    {"Reduction", "s"},
    {"GPU Runtime compilation", "s"},
    {"Page lock host memory", "s"},
});

std::string typeAndNumber(const IntervalKey &key)
{
    const std::string_view type = key.type == userType ? "interval" : std::string_view(key.type);
    return key.number ? fmt::format("{} {}", type, *key.number) : std::string(type);
}

} // namespace

std::string typeOfCode(std::int64_t code, bool isRoot)
{
    const auto found = std::ranges::find(intervalTypes, code, &IntervalType::code);
    return isRoot                         ? std::string(rootType)
           : found != intervalTypes.end() ? std::string(found->name)
                                          : fmt::format("type {}", code);
}

std::string typeOfAbbreviation(std::string_view abbreviation, bool isRoot)
{
    const auto found =
        std::ranges::find(intervalTypes, absl::AsciiStrToUpper(std::string(abbreviation)), &IntervalType::abbreviation);
    if (isRoot || found != intervalTypes.end())
        return std::string(isRoot ? rootType : found->name);
    return abbreviation.empty() ? "interval" : validUtf8(abbreviation);
}

std::string fullName(const IntervalKey &key)
{
    return key.type == rootType ? std::string(programName)
                                : fmt::format("{} at {}:{}", typeAndNumber(key), key.file, key.line);
}

void nameIntervals(std::span<StoredInterval> intervals)
{
    const auto keyOf = [](const Interval &each) {
        return IntervalKey{each.type, each.file, each.line.value_or(0), each.number};
    };
    absl::flat_hash_map<std::string, std::optional<std::int64_t>> onlyLines; // by the name without a line
    for (StoredInterval &each : intervals) {
        Interval &interval = each.interval;
        interval.name = fmt::format("{} in {}", typeAndNumber(keyOf(interval)), interval.file);
        std::optional<std::int64_t> &line = onlyLines.try_emplace(interval.name, interval.line).first->second;
        if (line != interval.line)
            line.reset();
    }
    for (StoredInterval &each : intervals) {
        Interval &interval = each.interval;
        if (!interval.parent || !interval.number || !onlyLines[interval.name])
            interval.name = fullName(keyOf(interval));
    }
}

std::string gpuLabel(std::size_t slot, std::string_view name)
{
    return name.empty() ? fmt::format("GPU {}", slot + 1) : fmt::format("GPU {} ({})", slot + 1, validUtf8(name));
}

void nameMetric(GpuFigures &metric, std::size_t position, std::size_t metricCount)
{
    // The layout with three more metrics has them somewhere before those of shadow exchanges.
    constexpr std::size_t added = 3;
    constexpr std::size_t firstOfShadows = 4;
    const bool isKnown = metricCount == gpuMetricNames.size() || metricCount + 1 == gpuMetricNames.size();
    const bool isShifted = metricCount == gpuMetricNames.size() + added && position >= firstOfShadows + added;
    if (isKnown || isShifted) {
        const GpuMetricName &known = gpuMetricNames[isShifted ? position - added : position];
        metric.metric = known.name;
        metric.unit = known.unit;
    } else {
        metric.metric = fmt::format("metric {}", position);
    }
}

} // namespace wideshot::dvm
