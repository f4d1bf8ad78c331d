#pragma once

#include "model/build/stack_writer.h"
#include "model/trace.h"

#include <vector>

namespace wideshot {

// Moves the stacks of each lane into the trace, and numbers the run's call paths in the order of the lanes.
void mergePaths(std::vector<std::vector<SealedStack>> ofLanes, Trace &trace);

// Sets Path::isOutermost of all paths.
void flagRecursion(Trace &trace);

} // namespace wideshot
