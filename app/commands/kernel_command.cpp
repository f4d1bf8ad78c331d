#include "app/commands/command.h"

#include "app/commands/options.h"
#include "app/commands/run_input.h"
#include "model/analysis/kernel_table.h"

namespace wideshot {
namespace {

UserFunctions chosenFunctions(const Request &request, const Trace &trace)
{
    const MetricId metric = chosenMetric(request, trace);
    const UserFunctions functions = userFunctionsOf(trace, metric);
    if (metric != 0 && functions != UserFunctions::Sampled)
        throw UsageError("--metric: the kernel's time can be divided only by the metrics time and sampled.");
    return functions;
}

} // namespace

Command kernelCommand()
{
    return {.name = "kernel",
            .summary = "List the kernel's time within each user function",
            .examples = R"(
  wideshot kernel run.wsrec
  wideshot kernel run.wsrec --by thread --from 1.2s --to 1.9s
  wideshot kernel run.wsrec --by symbol --name '^solve$'
  wideshot kernel Kprofile/ --by function
  wideshot kernel Kprofile/ --by symbol --lanes 0 -o symbols.csv
)",
            .addOptions =
                [](Options &options, Request &request) {
                    options.addChoice("--by", {"group", "lane", "function", "symbol", "process", "thread"},
                                      "A row per function and kernel group (default), or per this", request.table.by);
                    options.addMetric(request);
                },
            .rows = [](const Request &request, const Part &part) -> Rows {
                return {kernelTable(part.trace(), part.scope(), static_cast<KernelBy>(request.table.by), part.names(),
                                    {}, chosenFunctions(request, *part.trace())),
                        "such kernel data"};
            },
            .applies = hasKernelData,
            .subject = "kernel data, which 'wideshot record --kernel' and KTAU give"};
}

} // namespace wideshot
