#pragma once

#include "loaders/loader.h"

namespace wideshot::otf2 {

struct Archive;

// Adds the archive to the builder as one source, reading its locations on all cores. Throws LoadError and Cancelled.
void loadArchive(const Archive &archive, Source source, LoadContext &context);

} // namespace wideshot::otf2
