#include "views/report/run_report.h"

#include "model/analysis/fact_table.h"
#include "views/output/run_contents.h"
#include "views/report/analysis_sections.h"
#include "views/report/html_table.h"
#include "views/report/report_threads.h"
#include "views/report/text_sections.h"
#include "views/report/timeline_sections.h"

namespace wideshot {
namespace {

// The totals of `perf stat` are facts. Those of other runs name folders and hosts, and stay out of what is passed on.
Html totalsHtml(const ReportedRun &run)
{
    constexpr std::size_t mostTotals = 100;
    if (run.trace().hasTimeAxis() || hasBreakdown(run.trace()))
        return {};
    return htmlTable({.table = factTable(run.state.trace, run.scope.lanes),
                      .phoneKeys = {"value", "lane"},
                      .mostRows = mostTotals,
                      .command = "info"});
}

} // namespace

ReportPage runReport(const ReportedRun &run, const std::stop_token &stop)
{
    std::future<Diagnosis> diagnosing = beside([&] { return diagnosisOf(run, stop); });
    std::future<Html> timeline = beside([&] { return timelineHtml(run.state); });
    std::future<Html> profile = beside([&] { return profileHtml(run, stop); });
    std::future<Html> steps = beside([&] { return stepsHtml(run, stop); });
    std::future<Html> kernel = beside([&] { return kernelHtml(run, stop); });
    const Html counters = countersHtml(run, stop);
    const Diagnosis diagnosis = diagnosing.get();
    std::future<Html> closeViews = beside([&] { return closeViewsHtml(run, diagnosis); });
    const Html breakdown = breakdownHtml(run, diagnosis, stop);
    return {.title = run.state.title,
            .facts = run.facts(),
            .sections = {{"Findings", findingsHtml(diagnosis) + divisionHtml(run, diagnosis)},
                         {"Notes", userNotesHtml(run)},
                         {"Timeline", timeline.get() + closeViews.get()},
                         {"Breakdown", breakdown},
                         {"Profile", profile.get()},
                         {"Counters", counters + totalsHtml(run)},
                         {"Steps", steps.get()},
                         {"Kernel time", kernel.get()},
                         {"Problems of the input", problemsHtml(run.trace())}}};
}

} // namespace wideshot
