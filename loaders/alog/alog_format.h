#pragma once

#include "loaders/loader.h"

namespace wideshot {

// The text logs of Upshot, MPE and p4: merged, or one file for each process.
extern const Format alogFormat;

} // namespace wideshot
