#pragma once

#include "views/common/view_state.h"

// What a run keeps of its earlier self when it has grown, or has been read again. What is gone is dropped.
namespace wideshot {

class Succession;

// The range, selection, marks, lanes, graphs and switches. New lanes and marks are as `state` has them. O(lanes).
void keepPlace(ViewState &state, const ViewState &earlier, const Succession &succession);

// What the user did in the legend; in a run that grows, the other names' shades too. O(names).
void keepLegend(ViewState &state, const ViewState &earlier, const Succession &succession);

} // namespace wideshot
