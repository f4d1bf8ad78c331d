#pragma once

#include "loaders/loader.h"

namespace wideshot {

// DVM's statistics, and its analyser's report and export.
extern const Format dvmFormat;
// The analyser's report and its JSON export.
extern const Format dvmListingFormat;

} // namespace wideshot
