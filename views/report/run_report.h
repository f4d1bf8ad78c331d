#pragma once

#include "views/report/report_page.h"
#include "views/report/reported_run.h"

namespace wideshot {

// On all cores. Call it on the thread of a QApplication, or on a worker while that runs its events. Throws Cancelled.
[[nodiscard]] ReportPage runReport(const ReportedRun &run, const std::stop_token &stop = {});

} // namespace wideshot
