#pragma once

#include "model/analysis/diagnosis/diagnosis.h"
#include "views/report/html.h"
#include "views/report/reported_run.h"

// The parts of a report that divide its time. Each is empty where the run has nothing for it, and throws Cancelled.
namespace wideshot {

// With a chart of the root that the diagnosis divides. It calls madeOnApplicationThread().
[[nodiscard]] Html breakdownHtml(const ReportedRun &run, const Diagnosis &diagnosis, const std::stop_token &stop);
[[nodiscard]] Html profileHtml(const ReportedRun &run, const std::stop_token &stop);
[[nodiscard]] Html stepsHtml(const ReportedRun &run, const std::stop_token &stop);
[[nodiscard]] Html kernelHtml(const ReportedRun &run, const std::stop_token &stop);

} // namespace wideshot
