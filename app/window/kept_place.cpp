#include "app/window/kept_place.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace wideshot {
namespace {

// For each of the earlier items, the position of the present one with the same text.
class Matches
{
public:
    template <typename Item>
    Matches(const std::vector<Item> &earlier, const std::vector<Item> &present, std::string Item::*text)
    {
        absl::flat_hash_map<std::string_view, std::uint32_t> positions;
        for (std::uint32_t position = 0; const Item &item : present)
            positions.emplace(item.*text, position++);
        for (const Item &item : earlier) {
            const auto found = positions.find(item.*text);
            m_matches.push_back(found == positions.end() ? std::nullopt : std::optional(found->second));
        }
    }

    [[nodiscard]] std::optional<std::uint32_t> operator[](std::uint32_t id) const { return m_matches[id]; }

    template <typename Ids>
    [[nodiscard]] Ids of(const Ids &ids) const
    {
        Ids matched;
        for (const std::uint32_t id : ids) {
            if (m_matches[id])
                matched.insert(matched.end(), *m_matches[id]);
        }
        return matched;
    }

private:
    std::vector<std::optional<std::uint32_t>> m_matches;
};

LaneArrangement keptLanes(const ViewState &state, const ViewState &earlier, const Matches &lanes)
{
    LaneArrangement kept = earlier.lanes;
    kept.order = lanes.of(kept.order);
    const std::set<LaneId> known(kept.order.begin(), kept.order.end());
    std::ranges::copy_if(state.lanes.order, std::back_inserter(kept.order),
                         [&](LaneId lane) { return !known.contains(lane); });
    kept.pinned = lanes.of(kept.pinned);
    kept.hidden = lanes.of(kept.hidden);
    kept.expanded = lanes.of(kept.expanded);
    kept.foldedProcesses =
        Matches(earlier.trace->processes, state.trace->processes, &Process::name).of(kept.foldedProcesses);
    return kept;
}

// By its place on the lane, which other clocks leave alone.
Selection keptState(const Trace &trace, const Trace &earlier, const State &state, LaneId lane)
{
    const StackId offset = state.stack - earlier.lanes[state.lane].firstStack;
    const StackId stack = trace.lanes[lane].firstStack + offset;
    if (offset >= trace.lanes[lane].stackCount || state.enter >= trace.stacks[stack].eventCount())
        return {};
    const State found = stateOfEvent(trace, stack, state.enter);
    const bool isSame = found.enter == state.enter && trace.names[found.name].text == earlier.names[state.name].text;
    return isSame ? Selection(found) : Selection();
}

Selection keptSelection(const Trace &trace, const ViewState &earlier, const Matches &lanes)
{
    if (const auto *state = std::get_if<State>(&earlier.selection); state && lanes[state->lane])
        return keptState(trace, *earlier.trace, *state, *lanes[state->lane]);
    if (const auto *area = std::get_if<Scope>(&earlier.selection)) {
        Scope kept{{area->range.begin, std::min(area->range.end, trace.range().end)}, lanes.of(area->lanes)};
        std::ranges::sort(kept.lanes);
        if (!kept.lanes.empty() && !kept.range.isEmpty())
            return kept;
    }
    return {};
}

std::map<NameId, NameStyle> keptStyles(const Trace &trace, const ViewState &earlier)
{
    const Matches names(earlier.trace->names, trace.names, &Name::text);
    std::map<NameId, NameStyle> styles;
    for (const auto &[name, style] : earlier.palette->styles()) {
        if (names[name])
            styles.emplace(*names[name], style);
    }
    return styles;
}

} // namespace

void keepPlace(ViewState &state, const ViewState &earlier)
{
    const Trace &trace = *state.trace;
    const Matches lanes(earlier.trace->lanes, trace.lanes, &Lane::label);
    if (earlier.visible != earlier.trace->range())
        state.visible = earlier.visible;
    state.selection = keptSelection(trace, earlier, lanes);
    state.marks = earlier.marks;
    state.lanes = keptLanes(state, earlier, lanes);
    state.showsMessages = earlier.showsMessages;
    state.showsInstants = earlier.showsInstants;
    if (!earlier.trace->counters.empty())
        state.graphs = earlier.graphs;
    std::set<std::string_view> counters;
    for (const Counter &counter : trace.counters)
        counters.insert(counter.name);
    std::erase_if(state.graphs, [&](const CounterGraph &graph) { return !counters.contains(graph.name); });
    if (!earlier.palette->styles().empty())
        state.palette = std::make_shared<Palette>(state.trace, state.theme.isDark, keptStyles(trace, earlier));
}

} // namespace wideshot
