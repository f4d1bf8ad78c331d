#pragma once

#include "app/commands/saved_view/lane_list.h"
#include "model/counter.h"
#include "model/user_rules.h"

namespace wideshot {

// What a list leaves out is as the run opens.
struct SavedLanes
{
    LaneList order; // the rest follow
    LaneList pinned;
    LaneList hidden;
    LaneList shown;               // of those that a run hides at first
    std::optional<LaneList> only; // in place of those two
    std::optional<LaneList> expanded;
    LaneList folded; // their processes are
    std::vector<std::string> foldedHosts;
    std::string filter;
    std::optional<bool> fitsAll;
    LaneList top; // the first in sight

    [[nodiscard]] bool leavesSomeOut() const { return !hidden.empty() || only || !filter.empty(); }
};

struct SavedArea
{
    TimeRange range;
    std::optional<LaneList> lanes; // or else the shown ones
};

struct SavedState
{
    LaneList lane;
    Time begin = 0;
    std::string name;
};

struct SavedName
{
    std::string name;
    std::optional<Rgb> colour;
    std::optional<std::string> label;
    bool isHidden = false;
};

struct SavedGraph
{
    std::string counter;
    std::optional<Quantity> quantity;
    bool isApart = false;
};

// What is shown of a run, and how. By default, what it opens with.
struct SavedPlace
{
    std::optional<TimeRange> range;
    std::optional<SavedArea> area;
    std::optional<SavedState> state;
    SavedLanes lanes;
    std::vector<SavedName> legend;
    std::string find;
    bool findsInArguments = false;
    std::optional<std::vector<SavedGraph>> graphs;
    bool showsMessages = true;
    bool showsInstants = true;
    bool showsWaits = false;
    bool showsCriticalPath = false;
    std::string metric;
};

struct SavedMark
{
    Time begin = 0;
    Time end = 0;
    std::string label;
    bool isKept = true;

    auto operator<=>(const SavedMark &) const = default;
};

// What the user has written about a run, which no view replaces.
struct Annotations
{
    std::string notes;
    std::vector<SavedMark> marks;
    std::vector<SavedMark> removedMarks; // of those that the run was recorded with
    UserRules rules;

    bool operator==(const Annotations &) const = default;
};

// The contents of a .wsview file. It knows things by their names, ranks and labels, so it fits other runs too.
struct SavedView
{
    std::filesystem::path file;               // that it was read from
    std::vector<std::filesystem::path> paths; // of its run, if that has any
    bool isDemo = false;
    std::string fingerprint; // of the run, in what the window remembers
    Alignment alignment;
    SavedPlace place;
    Annotations annotations;
    std::vector<std::string> remarks; // a sentence for each thing that has been passed over
};

} // namespace wideshot
