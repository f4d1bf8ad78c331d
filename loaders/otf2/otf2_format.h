#pragma once

#include "loaders/loader.h"

namespace wideshot {

// The archives of Score-P, EZTrace and others, by their anchor files.
extern const Format otf2Format;

} // namespace wideshot
