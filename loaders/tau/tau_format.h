#pragma once

#include "loaders/loader.h"

namespace wideshot {

// TAU's profiles, with KTAU's additions: text, merged XML, snapshots and ParaProf's packed form.
extern const Format tauProfileFormat;

} // namespace wideshot
