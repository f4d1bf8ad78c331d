#pragma once

#include "loaders/chrome_json/trace_file.h"

#include <span>

namespace wideshot::chrome {

// Groups the lanes of a run's files into processes, and names and orders both.
// Throws LoadError if the files are of several runs.
void layOut(std::span<TraceFile *const> files, TraceBuilder &builder);

} // namespace wideshot::chrome
