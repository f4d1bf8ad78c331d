#pragma once

#include "collectors/control/descriptor.h"

#include <functional>
#include <vector>

namespace wideshot::tracing {

struct Keeper
{
    UniqueDescriptor leash;
    pid_t pid = 0;
};

// Starts a process that holds copies of `descriptors` until its leash is closed, as it also is when the
// collector is killed. It then calls `cleanUp`, which may do only what a signal handler may, and ends. So it is that
// process which waits for the kernel to let go of each tracepoint. It has no output, and wait() does not see it.
[[nodiscard]] Keeper startKeeper(std::vector<int> descriptors, const std::function<void()> &cleanUp);

} // namespace wideshot::tracing
