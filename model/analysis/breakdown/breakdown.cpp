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

class ExtremesFinder
{
public:
    void add(std::optional<Time> time, std::uint32_t processor)
    {
        if (!time)
            return;
        if (!m_found)
            m_found = {*time, 0, *time, processor, processor};
        if (*time < m_found->min)
            std::tie(m_found->min, m_found->minProcessor) = std::pair(*time, processor);
        if (*time >= m_found->max)
            std::tie(m_found->max, m_found->maxProcessor) = std::pair(*time, processor);
        m_sum = saturatingAdd(m_sum, *time);
        m_found->mean = m_sum / ++m_count;
    }

    [[nodiscard]] std::optional<Extremes> found() const { return m_found; }

private:
    std::optional<Extremes> m_found;
    Time m_sum = 0;
    Time m_count = 0;
};

} // namespace

void Breakdown::forEachMember(IntervalId interval, const std::stop_token &stop,
                              absl::FunctionRef<void(const Member &)> visit) const
{
    std::ranges::for_each(members(interval, stop), visit);
}

IntervalDetails Breakdown::details(IntervalId interval, const std::stop_token &stop) const
{
    IntervalDetails details;
    std::array<ExtremesFinder, characteristicCount> ofFigures;
    std::array<std::array<ExtremesFinder, operationTimes.size()>, operationKindCount> ofOperations;
    absl::flat_hash_map<std::string, std::size_t> groupPlaces;
    forEachMember(interval, stop, [&](const Member &member) {
        for (std::size_t which = 0; which < characteristicCount; ++which)
            ofFigures[which].add(member.figures[static_cast<Characteristic>(which)], member.processor);
        for (std::size_t kind = 0; kind < operationKindCount; ++kind) {
            for (std::size_t which = 0; which < operationTimes.size(); ++which)
                ofOperations[kind][which].add(member.operations[kind].*operationTimes[which].second, member.processor);
            add(details.operations[kind], member.operations[kind]);
        }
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
    });
    std::ranges::transform(ofFigures, details.extremes.begin(), &ExtremesFinder::found);
    for (std::size_t kind = 0; kind < operationKindCount; ++kind)
        std::ranges::transform(ofOperations[kind], details.operationExtremes[kind].begin(), &ExtremesFinder::found);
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
