#pragma once

#include "model/analysis/breakdown/layout.h"

namespace wideshot {

// Adds the tree "(program)" and its members: threads and OpenMP workers, or the lanes of a stored profile.
// On all cores; throws Cancelled.
void layOutProgram(const Trace &trace, Layout &layout, const std::stop_token &stop);

} // namespace wideshot
