#pragma once

#include "model/analysis/breakdown/layout.h"

namespace wideshot {

// Adds the tree "(devices)" and its members, the GPUs that have work. On all cores; throws Cancelled.
void layOutDevices(const Trace &trace, Layout &layout, const std::stop_token &stop);

} // namespace wideshot
