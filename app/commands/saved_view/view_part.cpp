#include "app/commands/saved_view/view_part.h"

#include "model/text.h"
#include "model/trace.h"
#include "views/output/run_contents.h"
#include "views/output/shown_lanes.h"

#include <fmt/format.h>

namespace wideshot {
namespace {

std::optional<TimeRange> rangeWithin(const Trace &trace, TimeRange range, std::string_view subject,
                                     std::vector<std::string> &lacks)
{
    const TimeRange within{std::max<Time>(range.begin, 0), std::min(range.end, trace.range().end)};
    if (!hasTimeline(trace)) {
        lacks.push_back(fmt::format("The run has no time axis, so the {} is passed over.", subject));
    } else if (within.isEmpty()) {
        lacks.push_back(fmt::format("The run lasts {}, so the {} of {} is passed over.", formatDuration(trace.duration),
                                    subject, formatRange(range)));
    } else {
        if (within.end < range.end && range.end < maxTime)
            lacks.push_back(fmt::format("The run ends within the {}, at {}.", subject, formatDuration(trace.duration)));
        return within;
    }
    return std::nullopt;
}

std::set<LaneId> hiddenLanes(const Trace &trace, const SavedLanes &lanes, std::set<LaneId> hidden,
                             std::vector<std::string> &missing)
{
    for (LaneId lane = 0; lanes.only && lane < trace.lanes.size(); ++lane)
        hidden.insert(hidden.end(), lane);
    for (const LaneId lane : lanesOfList(trace, lanes.only ? *lanes.only : lanes.shown, missing))
        hidden.erase(lane);
    std::ranges::copy(lanesOfList(trace, lanes.hidden, missing), std::inserter(hidden, hidden.end()));
    return hidden;
}

} // namespace

ViewPart::ViewPart(const SavedPlace &place, const Trace &trace, std::set<LaneId> hiddenBefore)
    : filter(place.lanes.filter)
{
    if (place.range)
        range = rangeWithin(trace, *place.range, "range", lacks);
    std::vector<std::string> missing;
    const std::vector<LaneId> all = trace.wholeScope().lanes;
    hidden = hiddenLanes(trace, place.lanes, hiddenBefore, missing);
    shown = shownAmong(trace, all, hidden, filter);
    if (shown.empty() && place.lanes.leavesSomeOut()) {
        lacks.emplace_back("The view would show none of the run's lanes, so its choice of lanes is passed over.");
        hidden = std::move(hiddenBefore);
        filter.clear();
        shown = shownAmong(trace, all, hidden, filter);
    }
    std::ranges::sort(shown);
    if (const auto within = place.area ? rangeWithin(trace, place.area->range, "selected area", lacks) : std::nullopt) {
        area = {*within, place.area->lanes ? lanesOfList(trace, *place.area->lanes, missing) : shown};
        std::ranges::sort(area->lanes);
        if (area->lanes.empty())
            area->lanes = shown;
    }
    noteMissing(lacks, "lane", std::move(missing));
}

void noteMissing(std::vector<std::string> &lacks, std::string_view noun, std::vector<std::string> missing)
{
    constexpr std::size_t mostListed = 3;
    if (missing.empty())
        return;
    std::ranges::sort(missing, [](const auto &a, const auto &b) { return naturalLess(a, b); });
    missing.erase(std::ranges::unique(missing).begin(), missing.end());
    const std::size_t more = missing.size() - std::min(missing.size(), mostListed);
    missing.resize(missing.size() - more);
    lacks.push_back(fmt::format("The run has no {} “{}”{}.", noun,
                                printable(fmt::to_string(fmt::join(missing, "”, “"))),
                                more == 0 ? "" : fmt::format(", nor {} more", more)));
}

} // namespace wideshot
