#include "views/common/kept_place.h"

#include "model/analysis/applied_rules.h"
#include "model/metric.h"
#include "views/common/succession.h"

#include <algorithm>

namespace wideshot {

namespace {

// Each new lane follows the one that it follows as the run opens.
std::vector<LaneId> withNewLanes(const std::vector<LaneId> &kept, const std::vector<LaneId> &opening,
                                 const std::vector<bool> &isKnown)
{
    std::vector<LaneId> order;
    std::map<LaneId, std::vector<LaneId>> followers;
    std::optional<LaneId> leader;
    for (const LaneId lane : opening) {
        if (isKnown[lane])
            leader = lane;
        else
            (leader ? followers[*leader] : order).push_back(lane);
    }
    for (const LaneId lane : kept) {
        order.push_back(lane);
        if (const auto found = followers.find(lane); found != followers.end())
            order.insert(order.end(), found->second.begin(), found->second.end());
    }
    return order;
}

LaneArrangement keptLanes(const LaneArrangement &opening, const LaneArrangement &earlier, const Succession &succession)
{
    LaneArrangement kept = earlier;
    kept.order = succession.lanes(earlier.order);
    std::vector<bool> isKnown(opening.order.size());
    for (const LaneId lane : kept.order)
        isKnown[lane] = true;
    kept.order = withNewLanes(kept.order, opening.order, isKnown);
    kept.pinned = succession.lanes(earlier.pinned);
    kept.hidden = succession.lanes(earlier.hidden);
    // A thread that has fallen asleep goes, and one that has woken comes back. For the rest, the user's choice stands.
    const std::set<LaneId> before = succession.lanes(earlier.hiddenAtFirst);
    kept.hiddenAtFirst = opening.hiddenAtFirst;
    std::ranges::set_difference(kept.hiddenAtFirst, before, std::inserter(kept.hidden, kept.hidden.end()));
    std::erase_if(kept.hidden,
                  [&](LaneId lane) { return before.contains(lane) && !kept.hiddenAtFirst.contains(lane); });
    kept.expanded = succession.lanes(earlier.expanded);
    kept.foldedProcesses.clear();
    for (const ProcessId process : earlier.foldedProcesses) {
        if (const std::optional<ProcessId> found = succession.process(process))
            kept.foldedProcesses.insert(*found);
    }
    return kept;
}

// A recorded one that the user has removed or renamed does not come back.
std::vector<Mark> keptMarks(std::vector<Mark> recorded, const ViewState &earlier, const Succession &succession)
{
    for (const Mark &known : recordedMarks(*earlier.trace)) {
        if (const auto found = std::ranges::find(recorded, known.label, &Mark::label); found != recorded.end())
            recorded.erase(found);
    }
    std::vector<Mark> marks = earlier.marks;
    for (Mark &mark : marks)
        mark.range = succession.range(mark.range);
    marks.insert(marks.end(), recorded.begin(), recorded.end());
    return marks;
}

// A ratio that the user has just added comes on top.
std::vector<CounterGraph> keptGraphs(const ViewState &state, const ViewState &earlier)
{
    std::set<std::string_view> counters;
    for (const Counter &counter : state.trace->counters)
        counters.insert(counter.name);
    const auto isRatioOf = [](const ViewState &each, const CounterGraph &graph) {
        return std::ranges::count(rulesOf(*each.trace).ratios, graph.name, &RatioRule::name) > 0;
    };
    std::vector<CounterGraph> graphs = state.graphs;
    std::erase_if(graphs, [&](const CounterGraph &graph) {
        return !isRatioOf(state, graph) || isRatioOf(earlier, graph) ||
               std::ranges::count(earlier.graphs, graph.name, &CounterGraph::name) > 0;
    });
    std::ranges::copy_if(earlier.graphs, std::back_inserter(graphs),
                         [&](const CounterGraph &graph) { return counters.contains(graph.name); });
    return graphs;
}

// Which shade a name gets depends on how much of the run it covers, and must not change before the user's eyes.
void keepShades(Palette &palette, const Palette &earlier, const Succession &succession)
{
    const auto groupIn = [](const Palette &colours, NameId name) {
        return colours.grouping().groups[colours.grouping().ofName[name]];
    };
    for (NameId name = 0; name < succession.from().names.size(); ++name) {
        if (const auto found = succession.name(name); found && groupIn(palette, *found) == groupIn(earlier, name))
            palette.setShade(*found, earlier.colour(name));
    }
}

} // namespace

void keepPlace(ViewState &state, const ViewState &earlier, const Succession &succession)
{
    if (earlier.trace->isGrowing || earlier.visible != earlier.trace->range())
        state.visible = succession.range(earlier.visible);
    state.title = earlier.title;
    state.notes = earlier.notes;
    state.selection = succession.selection(earlier.selection);
    state.marks = keptMarks(std::move(state.marks), earlier, succession);
    state.lanes = keptLanes(state.lanes, earlier.lanes, succession);
    state.showsMessages = earlier.showsMessages;
    state.showsInstants = earlier.showsInstants;
    state.showsWaits = earlier.showsWaits;
    state.showsCriticalPath = earlier.showsCriticalPath;
    if (earlier.metric != 0)
        state.metric = findMetric(*state.trace, metricsOf(*earlier.trace)[earlier.metric].name).value_or(0);
    if (!earlier.trace->counters.empty())
        state.graphs = keptGraphs(state, earlier);
}

void keepLegend(ViewState &state, const ViewState &earlier, const Succession &succession)
{
    std::map<NameId, NameStyle> styles;
    for (const auto &[name, style] : earlier.palette->styles()) {
        if (const std::optional<NameId> found = succession.name(name))
            styles.emplace(*found, style);
    }
    auto palette = styles.empty() ? std::make_shared<Palette>(*state.palette)
                                  : std::make_shared<Palette>(state.trace, state.theme, std::move(styles));
    if (earlier.trace->isGrowing && earlier.theme == state.theme)
        keepShades(*palette, *earlier.palette, succession);
    for (StackId stack = 0; earlier.trace->isGrowing && state.trace->isGrowing && stack < earlier.trace->stacks.size();
         ++stack) {
        if (const std::optional<StackId> found = succession.stack(stack); found && earlier.palette->hasShares(stack))
            palette->continueShares(*found, earlier.palette->shares(stack));
    }
    state.palette = std::move(palette);
}

} // namespace wideshot
