#include "app/commands/command.h"

#include "app/commands/options.h"
#include "app/commands/run_input.h"
#include "model/analysis/breakdown/breakdown_tables.h"
#include "model/analysis/causes/replay.h"
#include "model/pattern.h"
#include "views/output/run_contents.h"

namespace wideshot {
namespace {

void addBreakdownOptions(Options &options, Request &request)
{
    options.addChoice("--by", {"interval", "process", "operation", "group", "extremes", "transfer", "thread", "gpu"},
                      "A row per interval (default), or per this in each", request.table.by);
    options.addInterval(request, "With --by, only this interval; rows count from 0");
    options.addCheck([&request] {
        if (request.interval && static_cast<BreakdownBy>(request.table.by) == BreakdownBy::Interval)
            throw UsageError(
                "--interval needs a --by, such as --by process. To find intervals in the tree, use --name.");
    });
}

Rows breakdownRows(const Request &request, const Part &part)
{
    const Trace &trace = *part.trace();
    refuseRangeOfStoredBreakdown(request, trace);
    const std::shared_ptr<const Breakdown> breakdown = breakdownOf(part.trace(), part.scope());
    std::optional<Pattern> names;
    if (!request.part.pattern.empty())
        names.emplace(request.part.pattern);
    BreakdownQuery query{.by = static_cast<BreakdownBy>(request.table.by),
                         .interval = chosenInterval(request, *breakdown),
                         .names = names ? &*names : nullptr};
    const bool isTree = query.by == BreakdownBy::Interval;
    if (isTree && hasWholeTrace(trace))
        query.idealTime = idealTime(trace, part.scope());
    return {breakdownTable(part.trace(), breakdown, query), isTree ? "intervals" : "such figures",
            isTree ? "total_s" : ""};
}

} // namespace

Command breakdownCommand()
{
    return {.name = "breakdown",
            .summary = "Divide each interval's time into productive time and losses",
            .examples = R"(
  wideshot breakdown sts.gz+
  wideshot breakdown traces.otf2 --from 2s --to 2.5s -o breakdown.csv
  wideshot breakdown traces.otf2 --by process --interval solve
  wideshot breakdown sts.gz+ --by operation --interval 0
)",
            .addOptions = addBreakdownOptions,
            .rows = breakdownRows,
            .applies = hasBreakdown,
            .subject = "time to divide",
            .printsUnknown = true};
}

} // namespace wideshot
