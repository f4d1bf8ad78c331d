#pragma once

#include "model/build/raw_run.h"

namespace wideshot {

// Writes a source's async events to lanes of their own. A *burst* lasts from a key's first begin until nothing of it is
// open; each goes, whole, to the first async lane of its first begin's process that is free by then.
void placeAsyncEvents(RawRun &run, SourceWriter &source);

} // namespace wideshot
