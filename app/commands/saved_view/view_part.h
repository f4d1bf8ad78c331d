#pragma once

#include "app/commands/saved_view/saved_view.h"

namespace wideshot {

// The times and lanes that a view chooses of a run, which may be another than its own.
struct ViewPart
{
    // `hiddenBefore` are the lanes that would be hidden without the view.
    ViewPart(const SavedPlace &place, const Trace &trace, std::set<LaneId> hiddenBefore);

    std::optional<TimeRange> range;
    std::set<LaneId> hidden;
    std::string filter;
    std::vector<LaneId> shown; // ascending
    std::optional<Scope> area;
    std::vector<std::string> lacks; // a sentence for each thing that is passed over
};

// Adds "The run has no lane “a”, “b” or 3 more.", unless nothing is missing.
void noteMissing(std::vector<std::string> &lacks, std::string_view noun, std::vector<std::string> missing);

} // namespace wideshot
