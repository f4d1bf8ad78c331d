#include "app/commands/command.h"

#include "app/commands/options.h"
#include "model/analysis/causes/cause_tables.h"
#include "views/output/run_contents.h"

namespace wideshot {

Command waitsCommand()
{
    return {.name = "waits",
            .summary = "List who waited, in which way, and whose fault it was",
            .examples = R"(
  wideshot waits traces.otf2
  wideshot waits traces.otf2 --by cause
  wideshot waits traces.otf2 --by lane --from 2s --to 2.5s -o waits.csv
)",
            .addOptions =
                [](Options &options, Request &request) {
                    options.addChoice("--by", {"kind", "lane", "path", "cause"},
                                      "By kind (default), where they fell, or what caused them", request.table.by);
                },
            .rows = [](const Request &request, const Part &part) -> Rows {
                const auto by = static_cast<WaitsBy>(request.table.by);
                return {waitsTable(part.trace(), part.scope(), by, part.names()),
                        by == WaitsBy::Cause ? "causes of waits were found" : "waits were found"};
            },
            .applies = hasWholeTrace,
            .subject = "calls whose waits could be found",
            .printsUnknown = true};
}

Command criticalPathCommand()
{
    return {.name = "critical-path",
            .summary = "List the work that the run's end had to wait for",
            .examples = R"(
  wideshot critical-path traces.otf2
  wideshot critical-path traces.otf2 --lanes 3 --format json
)",
            .rows = [](const Request &, const Part &part) -> Rows {
                return {criticalPathTable(part.trace(), part.scope(), part.names()), "piece of the critical path lies"};
            },
            .applies = hasWholeTrace,
            .subject = "critical path"};
}

} // namespace wideshot
