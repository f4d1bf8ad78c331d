#include "app/saved_view/saved_state.h"

#include "app/commands/saved_view/merging.h"
#include "app/commands/saved_view/view_part.h"
#include "model/metric.h"
#include "model/text.h"
#include "views/output/run_contents.h"
#include "views/output/shown_lanes.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

namespace wideshot {
namespace {

std::set<LaneId> without(const std::set<LaneId> &lanes, const std::set<LaneId> &others)
{
    std::set<LaneId> rest;
    std::ranges::set_difference(lanes, others, std::inserter(rest, rest.end()));
    return rest;
}

SavedLanes savedLanesOf(const Trace &trace, const LaneArrangement &lanes)
{
    SavedLanes saved{.pinned = orderedLaneListOf(trace, lanes.pinned),
                     .expanded = laneListOf(trace, lanes.expanded),
                     .foldedHosts = {lanes.foldedHosts.begin(), lanes.foldedHosts.end()},
                     .fitsAll = lanes.fitsAll};
    if (lanes.order != lanesByHost(trace))
        saved.order = orderedLaneListOf(trace, lanes.order);
    // Whoever hides most lanes means the others, also in a run that has more.
    if (const std::set<LaneId> hidden = without(lanes.hidden, lanes.hiddenAtFirst);
        hidden.size() > trace.lanes.size() - lanes.hidden.size()) {
        saved.only = laneListOf(trace, without({lanes.order.begin(), lanes.order.end()}, lanes.hidden));
    } else {
        saved.hidden = laneListOf(trace, hidden);
        saved.shown = laneListOf(trace, without(lanes.hiddenAtFirst, lanes.hidden));
    }
    std::set<LaneId> folded;
    for (const ProcessId process : lanes.foldedProcesses)
        std::ranges::copy(trace.processes[process].lanes(), std::inserter(folded, folded.end()));
    saved.folded = laneListOf(trace, folded);
    if (lanePattern(lanes.filter.toStdString()))
        saved.filter = lanes.filter.toStdString();
    return saved;
}

void saveSelection(SavedPlace &place, const ViewState &state)
{
    const Trace &trace = *state.trace;
    if (const auto *selected = std::get_if<State>(&state.selection))
        place.state = {laneListOf(trace, {selected->lane}), selected->begin, trace.names[selected->name].text};
    if (const auto *area = std::get_if<Scope>(&state.selection); area != nullptr && !area->range.isEmpty()) {
        place.area = {area->range};
        const std::vector<LaneId> shown = state.shownLanes();
        if (const std::set lanes(area->lanes.begin(), area->lanes.end()); lanes != std::set(shown.begin(), shown.end()))
            place.area->lanes = laneListOf(trace, lanes);
    }
}

std::vector<SavedMark> savedMarksOf(const std::vector<Mark> &marks)
{
    std::vector<SavedMark> saved;
    saved.reserve(marks.size());
    for (const Mark &mark : marks)
        saved.push_back({mark.range.begin, mark.range.end, mark.label.toStdString(), mark.isKept});
    return saved;
}

std::vector<SavedMark> marksWithout(std::vector<SavedMark> marks, const std::vector<SavedMark> &others)
{
    const std::set unwanted(others.begin(), others.end());
    std::erase_if(marks, [&](const SavedMark &mark) { return unwanted.contains(mark); });
    return marks;
}

void arrangeLanes(LaneArrangement &lanes, const Trace &trace, const SavedLanes &saved, std::vector<std::string> &lacks)
{
    std::vector<std::string> missing;
    if (!saved.order.empty()) {
        const std::vector<LaneId> first = lanesOfList(trace, saved.order, missing);
        const std::set placed(first.begin(), first.end());
        std::erase_if(lanes.order, [&](LaneId lane) { return placed.contains(lane); });
        lanes.order.insert(lanes.order.begin(), first.begin(), first.end());
    }
    lanes.pinned = lanesOfList(trace, saved.pinned, missing);
    if (saved.expanded) {
        const std::vector<LaneId> expanded = lanesOfList(trace, *saved.expanded, missing);
        lanes.expanded = {expanded.begin(), expanded.end()};
    }
    for (const LaneId lane : lanesOfList(trace, saved.folded, missing))
        lanes.foldedProcesses.insert(trace.lanes[lane].process);
    lanes.fitsAll = saved.fitsAll.value_or(lanes.fitsAll);
    noteMissing(lacks, "lane", std::move(missing));

    std::set<std::string> missingHosts(saved.foldedHosts.begin(), saved.foldedHosts.end());
    for (const Process &process : trace.processes) {
        if (missingHosts.erase(process.host) > 0)
            lanes.foldedHosts.insert(process.host);
    }
    noteMissing(lacks, "host", {missingHosts.begin(), missingHosts.end()});
}

// Another run has other times, so nothing is said where it is not found.
Selection stateSavedAs(const Trace &trace, const SavedState &saved)
{
    std::vector<std::string> missing;
    const std::vector<LaneId> lanes = lanesOfList(trace, saved.lane, missing);
    // Just at its beginning, the state before it would count too.
    std::optional<State> state = lanes.empty() ? std::nullopt : stateAround(trace, lanes.front(), saved.begin + 1);
    while (state && (state->begin != saved.begin || trace.names[state->name].text != saved.name))
        state = parentState(trace, *state);
    return state ? Selection(*state) : Selection();
}

void applyLegend(ViewState &state, const std::vector<SavedName> &legend, std::vector<std::string> &lacks)
{
    if (legend.empty())
        return;
    absl::flat_hash_map<std::string_view, NameId> ids(state.trace->names.size());
    for (NameId name = 0; name < state.trace->names.size(); ++name)
        ids.emplace(state.trace->names[name].text, name);
    std::map<NameId, NameStyle> styles;
    std::vector<std::string> missing;
    for (const SavedName &saved : legend) {
        if (const auto id = ids.find(saved.name); id == ids.end()) {
            missing.push_back(saved.name);
        } else {
            styles[id->second] = {saved.colour,
                                  saved.label ? std::optional(QString::fromStdString(*saved.label)) : std::nullopt,
                                  saved.isHidden};
        }
    }
    state.palette = std::make_shared<Palette>(state.trace, state.theme, std::move(styles));
    noteMissing(lacks, "name", std::move(missing));
}

void applyGraphs(ViewState &state, const std::vector<SavedGraph> &graphs, std::vector<std::string> &lacks)
{
    absl::flat_hash_map<std::string_view, const Counter *> counters;
    for (const Counter &counter : state.trace->counters)
        counters.emplace(counter.name, &counter);
    std::vector<CounterGraph> shown;
    std::vector<std::string> missing;
    for (const SavedGraph &saved : graphs) {
        if (const auto found = counters.find(saved.counter); found == counters.end())
            missing.push_back(saved.counter);
        else if (const Counter *counter = std::exchange(found->second, nullptr))
            shown.push_back({saved.counter, saved.quantity.value_or(graphOf(*counter).quantity), saved.isApart});
    }
    state.graphs = std::move(shown);
    noteMissing(lacks, "counter", std::move(missing));
}

void applySwitches(ViewState &state, const SavedPlace &place, std::vector<std::string> &lacks)
{
    state.showsMessages = place.showsMessages;
    state.showsInstants = place.showsInstants;
    if (hasWholeTrace(*state.trace)) {
        state.showsWaits = place.showsWaits;
        state.showsCriticalPath = place.showsCriticalPath;
    } else if (place.showsWaits || place.showsCriticalPath) {
        lacks.emplace_back("The run has no calls whose waits or critical path could be shown.");
    }
    if (place.metric.empty())
        return;
    if (const std::optional<MetricId> metric = findMetric(*state.trace, place.metric))
        state.metric = *metric;
    else
        noteMissing(lacks, "metric", {place.metric});
}

} // namespace

SavedPlace savedPlaceOf(const ViewState &state)
{
    const Trace &trace = *state.trace;
    SavedPlace place{.lanes = savedLanesOf(trace, state.lanes),
                     .showsMessages = state.showsMessages,
                     .showsInstants = state.showsInstants,
                     .showsWaits = state.showsWaits,
                     .showsCriticalPath = state.showsCriticalPath,
                     .metric = state.metric == 0 ? "" : metricsOf(trace)[state.metric].name};
    if (!hasTimeline(trace)) {
        place.lanes.expanded.reset();
        place.lanes.fitsAll.reset();
    } else if (state.visible != trace.range()) {
        place.range = state.visible;
    }
    saveSelection(place, state);
    for (const auto &[name, style] : state.palette->styles()) {
        place.legend.push_back({trace.names[name].text, style.colour,
                                style.label ? std::optional(style.label->toStdString()) : std::nullopt,
                                style.isHidden});
    }
    if (hasGraphs(trace)) {
        place.graphs.emplace();
        for (const CounterGraph &graph : state.graphs)
            place.graphs->push_back({graph.name, graph.quantity, graph.isApart});
    }
    return place;
}

Annotations annotationsOf(const ViewState &state, UserRules rules)
{
    const std::vector<SavedMark> shown = savedMarksOf(state.marks);
    const std::vector<SavedMark> recorded = savedMarksOf(recordedMarks(*state.trace));
    return {state.notes.toStdString(), marksWithout(shown, recorded), marksWithout(recorded, shown), std::move(rules)};
}

void showScope(ViewState &state, const Scope &scope)
{
    state.visible = scope.range;
    for (LaneId lane = 0; lane < state.trace->lanes.size(); ++lane) {
        if (!std::ranges::binary_search(scope.lanes, lane))
            state.lanes.hidden.insert(lane);
    }
    // It may hold just those that start out hidden.
    for (const LaneId lane : state.shownLanes().empty() ? std::span(scope.lanes) : std::span<const LaneId>())
        state.lanes.hidden.erase(lane);
}

std::vector<std::string> applyPlace(ViewState &state, const SavedPlace &place)
{
    const Trace &trace = *state.trace;
    ViewPart part(place, trace, state.lanes.hidden);
    state.visible = part.range.value_or(state.visible);
    state.lanes.hidden = std::move(part.hidden);
    state.lanes.filter = QString::fromStdString(part.filter);
    if (part.area)
        state.selection = std::move(*part.area);
    else if (place.state)
        state.selection = stateSavedAs(trace, *place.state);
    std::vector<std::string> lacks = std::move(part.lacks);
    arrangeLanes(state.lanes, trace, place.lanes, lacks);
    applyLegend(state, place.legend, lacks);
    if (place.graphs)
        applyGraphs(state, *place.graphs, lacks);
    applySwitches(state, place, lacks);
    lacks.erase(std::ranges::unique(lacks).begin(), lacks.end());
    return lacks;
}

std::vector<std::string> applyView(ViewState &state, const SavedView &view)
{
    std::vector<std::string> lacks = applyPlace(state, view.place);
    Annotations theirs = view.annotations;
    const auto isOutside = [&trace = *state.trace](const SavedMark &mark) {
        return !hasTimeline(trace) || mark.end < 0 || mark.begin > trace.duration;
    };
    if (const std::size_t outside = std::erase_if(theirs.marks, isOutside); outside > 0)
        lacks.push_back(fmt::format("Passed over {} outside the run.", formatCountOf(outside, "mark")));
    setAnnotations(state, merged(annotationsOf(state, {}), theirs));
    return lacks;
}

void setAnnotations(ViewState &state, const Annotations &annotations)
{
    state.notes = QString::fromStdString(annotations.notes);
    std::vector<SavedMark> marks = marksWithout(savedMarksOf(recordedMarks(*state.trace)), annotations.removedMarks);
    std::ranges::move(marksWithout(annotations.marks, marks), std::back_inserter(marks));
    state.marks.clear();
    for (const SavedMark &mark : marks)
        state.marks.push_back({{mark.begin, mark.end}, QString::fromStdString(mark.label), mark.isKept});
}

} // namespace wideshot
