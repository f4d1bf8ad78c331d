#include "app/commands/command.h"

#include "app/commands/options.h"
#include "app/commands/run_input.h"
#include "model/analysis/diagnosis/diagnosis.h"
#include "model/analysis/steps/step_map.h"
#include "model/analysis/steps/steps.h"
#include "model/pattern.h"
#include "views/output/run_contents.h"

namespace wideshot {
namespace {

Rows diagnosisRows(const Request &request, const Part &part)
{
    refuseRangeOfStoredBreakdown(request, *part.trace());
    Diagnosis diagnosis = diagnose(part.trace(), part.scope());
    if (!request.part.pattern.empty())
        keepFindingsAbout(Pattern(request.part.pattern), diagnosis);
    return {.table = findingsTable(*part.trace(), diagnosis), .noun = "findings", .text = diagnosisText(diagnosis)};
}

void addStepsOptions(Options &options, Request &request)
{
    options.addChoice("--by", {"step", "rank"},
                      "A row per step (default), or per step and rank with the time of --name", request.table.by);
    options.addCheck([&request] { request.part.namesSteps = request.table.by == 0; });
}

Rows stepRows(const Request &request, const Part &part)
{
    const Trace &trace = *part.trace();
    if (request.table.by == 0) {
        const auto steps = std::make_shared<const Steps>(findSteps(trace, part.scope(), part.names(), part.steps()));
        return {stepsTable(part.trace(), steps), "steps were found"};
    }
    const auto map = std::make_shared<const StepMap>(mapSteps(trace, part.scope(), part.names(), part.steps()));
    return {stepMapTable(part.trace(), map), "times by step were found"};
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
  wideshot steps ranks/ --by rank --name nccl     its time in each rank's steps
  wideshot steps ranks/ --steps 3-5 -o steps.csv
)",
            .addOptions = addStepsOptions,
            .rows = stepRows,
            .applies = hasWholeTrace,
            .subject = "steps"};
}

} // namespace wideshot
