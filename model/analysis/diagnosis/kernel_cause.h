#pragma once

#include "model/analysis/diagnosis/investigation.h"

namespace wideshot {

// A sentence, with a space before it, if the kernel took most of the time by which the lane's work outlasts the same on
// the other ranks: by preempting it, in page faults or in interrupts. Else empty.
[[nodiscard]] std::string kernelCauseOf(const Investigation &run, LaneId lane, WorkId work);

} // namespace wideshot
