#pragma once

#include "app/commands/saved_view/saved_view.h"
#include "views/common/view_state.h"

// Between a ViewState, which has ids, and a saved view, which has names.
namespace wideshot {

// But for what only the widgets know: the find pattern and the top lane.
[[nodiscard]] SavedPlace savedPlaceOf(const ViewState &state);
[[nodiscard]] Annotations annotationsOf(const ViewState &state, UserRules rules);

// Shows the range, and hides the other lanes.
void showScope(ViewState &state, const Scope &scope);

// These two are for a state as its run opens, and give a sentence for each thing that the run lacks.
std::vector<std::string> applyPlace(ViewState &state, const SavedPlace &place);
// Its notes and marks join those of the state. Its rules are for the caller, as they make another trace.
std::vector<std::string> applyView(ViewState &state, const SavedView &view);

// In place of the state's notes and marks.
void setAnnotations(ViewState &state, const Annotations &annotations);

} // namespace wideshot
