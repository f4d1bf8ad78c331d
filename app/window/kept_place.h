#pragma once

#include "views/common/view_state.h"

namespace wideshot {

// Gives a run that was read again the range, selection, marks, lanes, graphs and legend of its earlier self.
// The file may have changed, so things are matched by their names and times; what is gone is dropped.
void keepPlace(ViewState &state, const ViewState &earlier);

} // namespace wideshot
