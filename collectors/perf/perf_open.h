#pragma once

#include "collectors/control/descriptor.h"

#include <linux/perf_event.h>
#include <sys/types.h>

#include <cstddef>
#include <string>
#include <vector>

namespace wideshot::perf {

// Where an event counts: in a thread on any CPU, on a CPU for any thread, or in a thread on a CPU.
struct Place
{
    pid_t tid = -1; // 0 is the caller
    int cpu = -1;
};

// perf_event_open. Where it fails, errno says why.
[[nodiscard]] UniqueDescriptor openEvent(const perf_event_attr &attributes, Place place, int leader = -1);

// Why that failed with `error`, and what would help, as a clause without a full stop.
[[nodiscard]] std::string explainFailure(int error, const perf_event_attr &attributes, Place place);

[[nodiscard]] std::vector<int> onlineCpus();
// From a file that holds a list such as `0-3,8`. Empty if there is none.
[[nodiscard]] std::vector<int> cpusListedIn(const std::string &path);

// Raises the limit of open files as far as is allowed, and gives it. A child that is forked later inherits it.
std::size_t raiseDescriptorLimit();

} // namespace wideshot::perf
