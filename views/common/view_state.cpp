#include "views/common/view_state.h"

#include "model/analysis/applied_rules.h"
#include "model/thread_lanes.h"
#include "views/common/qt_text.h"
#include "views/output/shown_lanes.h"

namespace wideshot {

namespace {

constexpr std::size_t openingGraphCount = 3;

// With many ranks, the innermost state of each says most; with few lanes, there is room for their depths.
std::set<LaneId> lanesToExpand(const Trace &trace, const std::set<LaneId> &hidden)
{
    constexpr std::size_t alwaysExpanded = 3;
    constexpr std::size_t mostExpanded = 8;
    constexpr std::size_t mostRows = 40;

    std::set<LaneId> lanes;
    std::size_t rows = 0;
    for (const Stack &stack : trace.stacks) {
        // Sampled stacks are deep, and the innermost function or routine says most.
        if (hidden.contains(stack.lane) || trace.lanes[stack.lane].thread)
            continue;
        if (stack.height > 0)
            lanes.insert(stack.lane);
        rows += stack.height;
        if (lanes.size() > mostExpanded)
            return {};
    }
    return lanes.size() <= alwaysExpanded || rows <= mostRows ? lanes : std::set<LaneId>{};
}

// Of the totals whose names pass, the one that grew most; null if none grew.
const Counter *busiestTotal(const Trace &trace, absl::FunctionRef<bool(std::string_view)> passes)
{
    const Counter *busiest = nullptr;
    double most = 0;
    for (const Counter &counter : trace.counters) {
        if (const double growth = passes(counter.name) ? counterStatistics(counter, trace.range()).sum.value_or(0) : 0;
            growth > most) {
            busiest = &counter;
            most = growth;
        }
    }
    return busiest;
}

// A recording has scores of counters. These tell most: the program's own, which alone have no description, then the
// cores in use, the memory, and the busiest traffic.
std::vector<CounterGraph> graphsOfRecording(const Trace &trace)
{
    const auto named = [&](std::string_view name) {
        const auto found = std::ranges::find(trace.counters, name, &Counter::name);
        return found == trace.counters.end() ? nullptr : &*found;
    };
    if (named("cpu-time") == nullptr)
        return {};
    const Counter *traffic = busiestTotal(
        trace, [](std::string_view name) { return name.starts_with("net:::") && name.ends_with(":bytes"); });
    if (traffic == nullptr)
        traffic = busiestTotal(trace, [](std::string_view name) { return name == "io:read" || name == "io:written"; });
    std::vector<CounterGraph> graphs;
    for (const Counter &counter : trace.counters) {
        if (counter.description.empty() && graphs.size() + 1 < openingGraphCount &&
            (graphs.empty() || graphs.back().name != counter.name))
            graphs.push_back(graphOf(counter));
    }
    graphs.push_back({.name = "cpu-time", .quantity = Quantity::Rate});
    if (const Counter *memory = named("memory:resident"))
        graphs.push_back(graphOf(*memory));
    if (traffic != nullptr)
        graphs.push_back(graphOf(*traffic));
    graphs.resize(std::min(graphs.size(), openingGraphCount));
    return graphs;
}

// A flat line is not worth the room.
std::vector<CounterGraph> graphsOfRun(const Trace &trace)
{
    std::vector<CounterGraph> graphs = graphsOfRecording(trace);
    if (!graphs.empty())
        return graphs;
    for (const Counter &counter : trace.counters) {
        if (graphs.size() == openingGraphCount)
            break;
        if (!graphs.empty() && graphs.back().name == counter.name)
            continue;
        const CounterStatistics statistics = counterStatistics(counter, trace.range());
        if (statistics.min != statistics.max)
            graphs.push_back(graphOf(counter));
    }
    if (graphs.empty() && !trace.counters.empty())
        graphs.push_back(graphOf(trace.counters.front()));
    return graphs;
}

// The user's ratios come first.
std::vector<CounterGraph> openingGraphs(const Trace &trace)
{
    std::vector<CounterGraph> graphs = graphsOfRun(trace);
    for (const RatioRule &ratio : rulesOf(trace).ratios | std::views::reverse) {
        if (const auto counter = std::ranges::find(trace.counters, ratio.name, &Counter::name);
            counter != trace.counters.end()) {
            std::erase(graphs, graphOf(*counter));
            graphs.insert(graphs.begin(), graphOf(*counter));
        }
    }
    return graphs;
}

} // namespace

LaneFilter::LaneFilter(const Trace &trace, const QString &expression)
    : m_trace(trace), m_pattern(lanePattern(expression.toStdString()))
{
}

bool LaneFilter::passes(LaneId lane) const
{
    return lanePasses(m_trace, m_pattern, lane);
}

CounterGraph graphOf(const Counter &counter)
{
    const bool hasRate =
        counter.size() > 1 && (counter.holdsChanges() || (counter.kind == CounterKind::Total &&
                                                          counter.value(0) != counter.value(counter.size() - 1)));
    return {.name = counter.name, .quantity = hasRate ? Quantity::Rate : Quantity::Value};
}

std::vector<CounterGraph> allGraphs(const Trace &trace)
{
    std::vector<CounterGraph> graphs;
    for (const Counter &counter : trace.counters) {
        if (graphs.empty() || graphs.back().name != counter.name)
            graphs.push_back(graphOf(counter));
    }
    return graphs;
}

std::vector<Mark> recordedMarks(const Trace &trace)
{
    constexpr std::size_t mostMarks = 200;
    std::vector<Mark> marks;
    if (std::ranges::count(trace.sources, "wsrec", &Source::format) == 0)
        return marks;
    for (const Lane &lane : trace.lanes) {
        for (std::size_t index = 0;
             lane.kind == LaneKind::Async && index < lane.instants.times.size() && marks.size() < mostMarks; ++index) {
            const Time time = lane.instants.times[index];
            marks.push_back({{time, time}, plainText(trace.names[lane.instants.names[index]].text), true});
        }
    }
    return marks;
}

ViewState::ViewState(std::shared_ptr<const Trace> run, Theme look)
    : trace(std::move(run)), theme(std::move(look)), palette(std::make_shared<Palette>(trace, theme)),
      visible(trace->range()), marks(recordedMarks(*trace)), graphs(openingGraphs(*trace))
{
    lanes.order = lanesByHost(*trace);
    lanes.hidden = lanes.hiddenAtFirst = lanesToHide(*trace);
    lanes.expanded = lanesToExpand(*trace, lanes.hidden);
}

std::vector<LaneId> ViewState::shownLanes() const
{
    return shownAmong(*trace, lanes.order, lanes.hidden, lanes.filter.toStdString());
}

std::vector<LaneId> ViewState::workLanes() const
{
    std::vector<LaneId> work = shownLanes();
    std::ranges::sort(work);
    work = countedLanes(*trace, work);
    std::erase_if(work, [this](LaneId id) {
        const Lane &lane = trace->lanes[id];
        return lane.kind == LaneKind::Overview || lane.stackCount == 0 || trace->stacks[lane.firstStack].height == 0;
    });
    return work;
}

Scope ViewState::scope() const
{
    if (const auto *area = std::get_if<Scope>(&selection))
        return *area;
    Scope covered{visible, shownLanes()};
    std::ranges::sort(covered.lanes);
    return covered;
}

} // namespace wideshot
