#pragma once

#include "collectors/collect/size_limit.h"

namespace wideshot::collect {

// With the remedy. `error` is an errno value, or for the size limit 0 or RecordWriter::pastAllowance.
[[nodiscard]] std::string causeOfDrops(int error, const SizeLimit &limit);
// Cuts the files that this collector's writers left without closing them down to their records.
void trimAbandonedFiles(const RecordingFolder &folder, std::uint64_t collector);
// Says what was written and dropped, and how to open it. Of a launch's collectors, the last to end does.
void tellOutcome(const RecordingFolder &folder, const SizeLimit &limit, bool isStopped);

} // namespace wideshot::collect
