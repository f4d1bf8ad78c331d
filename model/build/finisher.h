#pragma once

#include "model/build/raw_run.h"

#include <memory>
#include <stop_token>

namespace wideshot {

// Takes the steps from what the loaders wrote to a trace, using it up.
[[nodiscard]] std::shared_ptr<const Trace> finishRun(RawRun &run, Clocks clocks, Progress &progress,
                                                     const std::stop_token &stop);

} // namespace wideshot
