#pragma once

#include "model/build/arrangement.h"
#include "model/build/column_joiner.h"

namespace wideshot {

// Makes `recent`, which holds what was written since the snapshot `earlier`, hold all of it, with its indexes.
void joinTraces(const Trace &earlier, const Arrangement &earlierIds, Trace &recent, const Arrangement &recentIds,
                ColumnJoiner &joiner);

} // namespace wideshot
