#pragma once

#include "views/compare/compared_runs.h"
#include "views/report/report_page.h"

// Call these as runReport(). With a pattern, only the names that match have findings and rows.
namespace wideshot {

struct Scaling;

[[nodiscard]] ReportPage comparisonReport(const ComparedRuns &runs, const OfBothRuns<ViewState> &states,
                                          const std::string &pattern = {}, const std::stop_token &stop = {});
[[nodiscard]] ReportPage scalingReport(const std::shared_ptr<const Scaling> &scaling, const std::string &pattern = {},
                                       const QString &notes = {}, const std::stop_token &stop = {});

} // namespace wideshot
