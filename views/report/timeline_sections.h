#pragma once

#include "model/analysis/diagnosis/diagnosis.h"
#include "views/report/html.h"
#include "views/report/reported_run.h"

// The parts of a report that lie on the time axis. Each is empty where the run has nothing for it.
namespace wideshot {

// Of the visible range, without graphs.
[[nodiscard]] Html timelineHtml(ViewState state);
// The surroundings of the first finding's worst instance, if those are much less than the whole; then the range that
// the view was zoomed to, if that is another.
[[nodiscard]] Html closeViewsHtml(const ReportedRun &run, const Diagnosis &diagnosis);
// The graphs that are shown and a few more, then a table. It calls madeOnApplicationThread().
[[nodiscard]] Html countersHtml(const ReportedRun &run, const std::stop_token &stop);

} // namespace wideshot
