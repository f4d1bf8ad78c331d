#include "model/analysis/breakdown/breakdown.h"

#include <absl/container/flat_hash_map.h>

namespace wideshot {
namespace {

// A sum is known if any of its terms is.
template <typename Number>
void add(std::optional<Number> &sum, const std::optional<Number> &term)
{
    if (!term)
        return;
    if constexpr (std::is_integral_v<Number>)
        sum = saturatingAdd(sum.value_or(0), *term);
    else
        sum = sum.value_or(0) + *term;
}

void add(OperationFigures &sum, const OperationFigures &term)
{
    add(sum.calls, term.calls);
    for (const auto &[which, time] : operationTimes)
        add(sum.*time, term.*time);
}

void add(TransferFigures &sum, const TransferFigures &term)
{
    add(sum.count, term.count);
    add(sum.time, term.time);
    if (term.shortest)
        sum.shortest = std::min(sum.shortest.value_or(*term.shortest), *term.shortest);
    sum.longest = std::max(sum.longest, term.longest);
}

template <typename TimeOf>
std::optional<Extremes> extremesOf(std::span<const Member> members, TimeOf timeOf)
{
    std::optional<Extremes> extremes;
    Time sum = 0;
    Time count = 0;
    for (const Member &member : members) {
        const std::optional<Time> time = timeOf(member);
        if (!time)
            continue;
        if (!extremes)
            extremes = {*time, 0, *time, member.processor, member.processor};
        if (*time < extremes->min)
            std::tie(extremes->min, extremes->minProcessor) = std::pair(*time, member.processor);
        if (*time >= extremes->max)
            std::tie(extremes->max, extremes->maxProcessor) = std::pair(*time, member.processor);
        sum = saturatingAdd(sum, *time);
        extremes->mean = sum / ++count;
    }
    return extremes;
}

} // namespace

IntervalDetails Breakdown::details(IntervalId interval, const std::stop_token &stop) const
{
    const std::vector<Member> all = members(interval, stop);
    IntervalDetails details;
    for (std::size_t which = 0; which < characteristicCount; ++which) {
        details.extremes[which] =
            extremesOf(all, [&](const Member &member) { return member.figures[static_cast<Characteristic>(which)]; });
    }
    for (std::size_t kind = 0; kind < operationKindCount; ++kind) {
        for (std::size_t which = 0; which < operationTimes.size(); ++which) {
            details.operationExtremes[kind][which] = extremesOf(
                all, [&](const Member &member) { return member.operations[kind].*operationTimes[which].second; });
        }
    }
    absl::flat_hash_map<std::string_view, std::size_t> groupPlaces;
    for (const Member &member : all) {
        for (std::size_t kind = 0; kind < operationKindCount; ++kind)
            add(details.operations[kind], member.operations[kind]);
        add(details.sends, member.sends);
        add(details.receives, member.receives);
        for (const GroupFigures &group : member.groups) {
            const auto [place, isNew] = groupPlaces.try_emplace(group.name, details.groups.size());
            GroupFigures &sum =
                isNew ? details.groups.emplace_back(GroupFigures{group.name}) : details.groups[place->second];
            add(sum.calls, group.calls);
            add(sum.productive, group.productive);
            add(sum.lost, group.lost);
        }
    }
    return details;
}

std::optional<Visit> Breakdown::worstVisit(IntervalId /*interval*/, std::optional<std::uint32_t> /*processor*/,
                                           const std::stop_token & /*stop*/) const
{
    return std::nullopt;
}

std::shared_ptr<const Breakdown> Breakdown::restrictedTo(std::span<const std::uint32_t> /*processors*/) const
{
    return nullptr;
}

std::optional<IntervalId> intervalNamed(const Breakdown &breakdown, std::string_view name)
{
    const std::vector<Interval> &intervals = breakdown.intervals();
    const auto executionOf = [&](IntervalId id) { return intervals[id].figures[Characteristic::Execution]; };
    std::optional<IntervalId> longest;
    for (IntervalId id = 0; id < intervals.size(); ++id) {
        if (intervals[id].name == name && (!longest || executionOf(id) > executionOf(*longest)))
            longest = id;
    }
    return longest;
}

} // namespace wideshot
