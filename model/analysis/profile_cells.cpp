#include "model/analysis/profile_cells.h"

#include "model/analysis/gpu/gpu_profile.h"
#include "model/analysis/metric_profile.h"
#include "model/stored_profile.h"
#include "model/text.h"
#include "model/thread_lanes.h"

#include <fmt/format.h>

namespace wideshot {
namespace {

std::vector<std::string> notesOnTracedProfile(const Trace &trace, std::span<const LaneId> lanes, MetricId id)
{
    const Metric &metric = metricsOf(trace)[id];
    const std::vector<LaneId> profiled = profiledLanes(trace, lanes, id);
    const auto countOf = [&](std::span<const LaneId> some, LaneKind kind) {
        return std::ranges::count(some, kind, [&](LaneId lane) { return trace.lanes[lane].kind; });
    };
    std::vector<std::string> notes;
    if (metric.basis == Metric::Basis::Launches) {
        notes.emplace_back("The host's names have the GPU time that they launched as their inclusive time.");
        if (std::optional<std::string> note = noteOnUnknownLaunches(trace, profiled))
            notes.push_back(std::move(*note));
        return notes;
    }
    if (metric.basis == Metric::Basis::Counter) {
        notes.push_back(fmt::format("The figures are {} {}.", metric.isTime ? "those of" : "counts of", metric.name));
        const auto lacking = static_cast<std::size_t>(std::ranges::count_if(
            profiled, [&](LaneId lane) { return holdsStates(trace, lane) && !hasMetric(trace, lane, id); }));
        if (lacking > 0)
            notes.push_back(
                fmt::format("It is unknown on {}, which the sums leave out.", formatCountOf(lacking, "lane")));
        return notes;
    }
    if (countOf(profiled, LaneKind::Sampled) > 0)
        notes.emplace_back(
            "The times of sampled functions are estimates of their time on a CPU, and their calls are unknown.");
    if (countOf(profiled, LaneKind::Sampled) < countOf(lanes, LaneKind::Sampled)) {
        notes.emplace_back("The sampled functions of these threads are in the metric \"sampled time\" "
                           "(--metric sampled).");
    }
    if (countOf(profiled, LaneKind::Kernel) > 0)
        notes.emplace_back("These lanes hold no user function, so the names are the kernel's and the probes'.");
    if (std::optional<std::string> advice = adviceOnFunctions(trace))
        notes.push_back(std::move(*advice));
    return notes;
}

} // namespace

TableColumn amountColumn(const Metric &metric, std::string key, std::string title, std::string help)
{
    if (metric.isTime)
        return {std::move(key) + "_s", std::move(title), std::move(help), CellType::Seconds};
    return {std::move(key), metric.unit.empty() ? title : fmt::format("{} ({})", title, metric.unit), std::move(help),
            metric.decimals == 0 ? CellType::Count : CellType::Number};
}

void writeAmount(RowWriter &writer, const Metric &metric, std::optional<std::int64_t> amount)
{
    if (amount && metric.decimals != 0)
        writer.number(valueOfAmount(metric, *amount));
    else
        writer.integer(amount);
}

std::optional<std::string> adviceOnFunctions(const Trace &trace)
{
    if (trace.isGrowing || hasOwnStates(trace) || hasLaneOfKind(trace, LaneKind::Sampled) || trace.format() != "wsrec")
        return std::nullopt;
    return "No function was recorded. 'wideshot record --sample 1000' finds them in any program.";
}

std::vector<std::string> profileNotes(const Trace &trace, std::span<const LaneId> lanes, MetricId id)
{
    if (trace.storedBreakdown)
        return {"These are only the calls that DVM stamps, without the time inside starts. The breakdown has all of "
                "the time."};
    if (!trace.storedProfile)
        return notesOnTracedProfile(trace, lanes, id);
    std::vector<std::string> notes;
    const Metric &metric = metricsOf(trace)[id];
    if (metric.decimals != 0 && metric.name.find('/') != std::string::npos)
        notes.push_back(
            fmt::format("{} is a ratio: only its figures by lane mean anything, not their sums.", metric.name));
    else if (!metricsOf(trace).front().isTime && !metric.isTime)
        notes.push_back(fmt::format("The figures are counts of {}. The run has no metric of time.", metric.name));
    else if (id != 0)
        notes.push_back(fmt::format("The figures are {} {}.", metric.isTime ? "those of" : "counts of", metric.name));
    std::ranges::copy(trace.storedProfile->notes, std::back_inserter(notes));
    return notes;
}

} // namespace wideshot
