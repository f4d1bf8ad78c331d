#pragma once

#include "loaders/otf2/definitions.h"
#include "loaders/otf2/region_names.h"
#include "loaders/otf2/system_layout.h"
#include "loaders/otf2/tick_clock.h"
#include "model/build/trace_builder.h"

#include <mutex>

namespace wideshot::otf2 {

// What the decoders of one archive's locations share.
struct ArchiveContext
{
    TraceBuilder &builder;
    SourceWriter &source;
    const Definitions &definitions;
    TickClock clock;
    RegionNames regions{definitions, builder};
    SystemLayout layout{definitions, source};
    std::mutex sourceMutex; // for adding counters
};

} // namespace wideshot::otf2
