#pragma once

#include "views/details/details_writer.h"

namespace wideshot {

// What the details panel says while nothing is selected.
void describeRun(const ViewState &state, DetailsWriter &writer);

} // namespace wideshot
