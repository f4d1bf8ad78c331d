#include "app/commands/command.h"

#include "app/commands/run_input.h"
#include "model/analysis/diagnosis/diagnosis.h"
#include "model/analysis/diagnosis/steps.h"
#include "model/pattern.h"
#include "views/output/run_contents.h"

namespace wideshot {
namespace {

Rows diagnosisRows(const Request &request, const Part &part)
{
    refuseRangeOfStoredBreakdown(request, *part.trace());
    Diagnosis diagnosis = diagnose(part.trace(), part.scope());
    if (!request.part.pattern.empty()) {
        const Pattern names(request.part.pattern);
        if (std::erase_if(diagnosis.findings, [&](const Finding &each) { return !names.matches(each.name); }) > 0)
            diagnosis.notes.emplace_back("The findings that --name does not match are left out.");
    }
    return {.table = findingsTable(*part.trace(), diagnosis), .noun = "findings", .text = diagnosisText(diagnosis)};
}

} // namespace

Command diagnoseCommand()
{
    return {.name = "diagnose",
            .summary = "Say where the time was lost and why, the costliest first",
            .examples = R"(
  wideshot diagnose traces.otf2
  wideshot diagnose ranks/ --from 10s
  wideshot diagnose traces.otf2 --format json
)",
            .rows = diagnosisRows,
            .applies = hasBreakdown,
            .subject = "time to divide",
            .printsUnknown = true};
}

Command stepsCommand()
{
    return {.name = "steps",
            .summary = "List the iterations or training steps, and mark the slow ones",
            .examples = R"(
  wideshot steps traces.otf2
  wideshot steps traces.otf2 --name '^solve$'     take these states for the steps
  wideshot steps ranks/ -o steps.csv
)",
            .rows = [](const Request &, const Part &part) -> Rows {
                const auto steps = std::make_shared<const Steps>(findSteps(*part.trace(), part.scope(), part.names()));
                return {stepsTable(part.trace(), steps), "steps were found"};
            },
            .applies = hasWholeTrace,
            .subject = "steps"};
}

} // namespace wideshot
