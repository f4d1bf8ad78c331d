#pragma once

#include "model/analysis/profile.h"

// Regions of the host that a profiler draws again on a stream. A collapsed lane and the pictures' legends leave them
// out, so that an idle GPU looks idle.
namespace wideshot {

[[nodiscard]] bool isCopiedRegion(const Trace &trace, StackId stack, PathId path);
[[nodiscard]] bool hasCopiedRegions(const Trace &trace, StackId stack);
// As profileByPath(), but they have no exclusive time.
[[nodiscard]] std::vector<PathProfile> profileWithoutCopies(const Trace &trace, const Scope &scope,
                                                            const std::stop_token &stop);

} // namespace wideshot
