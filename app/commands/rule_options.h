#pragma once

#include "app/commands/options.h"
#include "model/trace.h"

namespace wideshot {

// --category and --ratio.
void addRuleOptions(Options &options, Request &request);

// Says which rules of the request do nothing to the run. It is never freed, as loadRun() promises.
[[nodiscard]] std::shared_ptr<const Trace> withUserRules(const Request &request,
                                                         const std::shared_ptr<const Trace> &trace);

} // namespace wideshot
