#pragma once

#include "model/analysis/steps/step_numbers.h"
#include "views/breakdown/scoped_breakdown.h"
#include "views/common/view_state.h"

namespace wideshot {

// What a report is about.
struct ReportedRun
{
    // The pictures show just the scope, and are light, as the page is.
    ReportedRun(ViewState view, Scope part);

    ViewState state;
    Scope scope;
    std::optional<TimeRange> zoomed;                  // what the view showed of the scope, if not all
    std::shared_ptr<const ScopedBreakdown> breakdown; // made once, for all sections
    std::vector<CounterId> counters;                  // at first, those of the scope's lanes
    std::string pattern;                              // only these names have findings and rows; all if it is empty
    StepNumbers steps;

    [[nodiscard]] const Trace &trace() const { return *state.trace; }
    // The format, and which part of the run it is.
    [[nodiscard]] std::vector<std::string> facts() const;
};

// Nothing for an empty one.
[[nodiscard]] std::optional<Pattern> patternOf(const std::string &expression);

} // namespace wideshot
