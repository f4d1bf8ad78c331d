#include "app/commands/command.h"

#include "app/commands/options.h"
#include "model/analysis/kernel_table.h"

namespace wideshot {

Command kernelCommand()
{
    return {.name = "kernel",
            .summary = "List the kernel's time within each user function, from KTAU",
            .examples = R"(
  wideshot kernel Kprofile/
  wideshot kernel Kprofile/ --by function
  wideshot kernel Kprofile/ --by symbol --lanes 0 -o symbols.csv
)",
            .addOptions =
                [](Options &options, Request &request) {
                    options.addChoice("--by", {"group", "lane", "function", "symbol", "process"},
                                      "A row per function and kernel group (default), or per this", request.table.by);
                },
            .rows = [](const Request &request, const Part &part) -> Rows {
                return {kernelTable(part.trace(), part.scope(), static_cast<KernelBy>(request.table.by), part.names()),
                        "such kernel data"};
            },
            .applies = hasKernelData,
            .subject = "kernel data from KTAU"};
}

} // namespace wideshot
