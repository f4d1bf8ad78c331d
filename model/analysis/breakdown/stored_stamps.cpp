#include "model/analysis/breakdown/stored_stamps.h"

namespace wideshot::dvm {
namespace {

// The same series of each member.
using SeriesOfMembers = std::vector<const StampSeries *>;

SeriesOfMembers seriesOfMembers(std::span<const Record *const> members, OperationKind kind, StampPoint point)
{
    static const StampSeries none;
    SeriesOfMembers all;
    for (const Record *member : members) {
        const auto found = std::ranges::find_if(
            member->stamps, [&](const StampSeries &each) { return each.kind == kind && each.point == point; });
        all.push_back(found != member->stamps.end() ? &*found : &none);
    }
    return all;
}

std::vector<Time> latestOfEach(const SeriesOfMembers &all, std::vector<Time> StampSeries::*list, std::size_t count)
{
    std::vector<Time> latest(count, StampSeries::noStart);
    for (const StampSeries *series : all) {
        for (std::size_t k = 0; k < count; ++k)
            latest[k] = std::max(latest[k], (series->*list)[k]);
    }
    return latest;
}

void addGaps(Time &sum, std::span<const Time> from, std::span<const Time> to)
{
    for (std::size_t k = 0; k < std::min(from.size(), to.size()); ++k) {
        if (from[k] != StampSeries::noStart && from[k] < to[k])
            sum = saturatingAdd(sum, to[k] - from[k]);
    }
}

void compareSeries(std::span<const Record *const> members, OperationKind kind, StampPoint point,
                   StampComparison &comparison)
{
    const SeriesOfMembers all = seriesOfMembers(members, kind, point);
    const auto [shortest, longest] =
        std::ranges::minmax(all, {}, [](const StampSeries *series) { return series->times.size(); });
    const std::size_t count = shortest->times.size();
    comparison.isUneven = comparison.isUneven || count != longest->times.size();

    const bool isEntry = point == StampPoint::Entry || point == StampPoint::WaitEntry;
    const std::vector<Time> latest = latestOfEach(all, &StampSeries::times, count);
    const std::vector<Time> started =
        latestOfEach(all, &StampSeries::starts, point == StampPoint::WaitEntry ? count : 0);
    for (std::size_t member = 0; member < all.size(); ++member) {
        StampFigures &figures = comparison.members[member][static_cast<std::size_t>(kind)];
        addGaps(isEntry ? figures.synchronization : figures.variation, all[member]->times, latest);
        addGaps(figures.overlap, started, all[member]->times);
    }
}

} // namespace

StampComparison compareStamps(std::span<const Record *const> members)
{
    using enum StampPoint;
    StampComparison comparison{std::vector<StampFiguresByKind>(members.size())};
    for (std::size_t kind = 0; kind < kindCount; ++kind) {
        for (const StampPoint point : {Entry, Return, WaitEntry, WaitReturn})
            compareSeries(members, static_cast<OperationKind>(kind), point, comparison);
    }
    return comparison;
}

} // namespace wideshot::dvm
