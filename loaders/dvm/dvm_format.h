#pragma once

#include "loaders/loader.h"

namespace wideshot {

// DVM's statistics, and its analyser's report and export.
extern const Format dvmFormat;

} // namespace wideshot
