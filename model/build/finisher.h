#pragma once

#include "model/build/arrangement.h"
#include "model/build/raw_run.h"

#include <stop_token>

namespace wideshot {

struct FinishedRun
{
    Trace trace;
    Arrangement arrangement;
};

// Takes the steps from what the loaders wrote to a trace, using it up.
[[nodiscard]] FinishedRun finishRun(RawRun &run, Clocks clocks, Progress &progress, const std::stop_token &stop);

} // namespace wideshot
