#pragma once

#include "model/analysis/diagnosis/diagnosis.h"
#include "views/report/html.h"
#include "views/report/reported_run.h"

// The parts of a report that are sentences. Each is empty where the run has nothing for it.
namespace wideshot {

// Of the scope, with the findings about the names that are asked for. Throws Cancelled.
[[nodiscard]] Diagnosis diagnosisOf(const ReportedRun &run, const std::stop_token &stop);
// The verdict, then the findings.
[[nodiscard]] Html findingsHtml(const Diagnosis &diagnosis);
// How the time divides, and what is unknown about it.
[[nodiscard]] Html divisionHtml(const ReportedRun &run, const Diagnosis &diagnosis);
// The user's notes, and the kept marks that reach into the range.
[[nodiscard]] Html userNotesHtml(const ReportedRun &run);
// Their places are without folders.
[[nodiscard]] Html problemsHtml(const Trace &trace);

} // namespace wideshot
