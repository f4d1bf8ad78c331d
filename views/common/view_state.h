#pragma once

#include "model/events.h"
#include "model/messages.h"
#include "model/pattern.h"
#include "model/states.h"
#include "views/common/palette.h"
#include "views/common/theme.h"

#include <QString>

#include <memory>
#include <set>
#include <variant>
#include <vector>

namespace wideshot {

struct InstantRef
{
    LaneId lane = 0;
    std::size_t position = 0;

    bool operator==(const InstantRef &) const = default;
};

// Nothing, an area of time and lanes, or one thing.
using Selection = std::variant<std::monostate, Scope, State, InstantRef, Message>;

struct Mark
{
    TimeRange range;
    QString label;
    bool isKept = false; // the next mark replaces one that is not

    bool operator==(const Mark &) const = default;
};

struct LaneArrangement
{
    std::vector<LaneId> order;  // every lane once
    std::vector<LaneId> pinned; // shown above the rest, and not scrolled
    std::set<LaneId> hidden;
    std::set<LaneId> hiddenAtFirst;      // as the run opens, before the user has chosen
    std::set<LaneId> expanded;           // one row per depth
    std::set<ProcessId> foldedProcesses; // all their lanes in one row
    std::set<std::string> foldedHosts;
    QString filter; // a Pattern for the lane's label or host
    bool fitsAll = false;

    bool operator==(const LaneArrangement &) const = default;
};

// What LaneArrangement::filter lets through. An expression that is empty, or not valid, passes every lane.
class LaneFilter
{
public:
    LaneFilter(const Trace &trace, const QString &expression);

    [[nodiscard]] bool passes(LaneId lane) const;

private:
    const Trace &m_trace;
    std::optional<Pattern> m_pattern;
};

// A counter graph: all the series of one name.
struct CounterGraph
{
    std::string name;
    Quantity quantity = Quantity::Value;
    bool isApart = false; // one plot per series, not overlaid

    bool operator==(const CounterGraph &) const = default;
};

// As it is first shown: a level or a total that stands still as its value, the others as rates.
[[nodiscard]] CounterGraph graphOf(const Counter &counter);
// One for each name of a counter, in the trace's order.
[[nodiscard]] std::vector<CounterGraph> allGraphs(const Trace &trace);

// Those that were set while it was recorded, up to as many as a ruler has room for.
[[nodiscard]] std::vector<Mark> recordedMarks(const Trace &trace);

// All that a picture depends on. A copy is safe on a worker, and the command line fills one without a window.
struct ViewState
{
    // The whole run, arranged as it opens.
    ViewState(std::shared_ptr<const Trace> run, Theme look);

    std::shared_ptr<const Trace> trace;
    QString title;                  // of the run
    std::optional<QString> heading; // in place of an exported picture's title line; an empty one leaves that out
    Theme theme;
    std::shared_ptr<const Palette> palette;
    TimeRange visible;
    Selection selection;
    std::vector<Mark> marks;
    QString notes; // the user's own text
    LaneArrangement lanes;
    std::vector<CounterGraph> graphs;       // those shown, from the top
    std::shared_ptr<const EventIndex> hits; // of find; null while there is none
    bool showsMessages = true;
    bool showsInstants = true;
    bool showsLegend = true; // of an exported picture
    bool showsWaits = false;
    bool showsCriticalPath = false;
    MetricId metric = 0; // of the profile and the flame graph

    // Neither hidden nor filtered out, in their order. O(lanes).
    [[nodiscard]] std::vector<LaneId> shownLanes() const;
    // The shown lanes whose states are work, ascending.
    [[nodiscard]] std::vector<LaneId> workLanes() const;
    // What panels cover: a selected area, or else the visible range of the shown lanes.
    [[nodiscard]] Scope scope() const;
};

} // namespace wideshot
