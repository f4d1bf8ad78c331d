#pragma once

#include "app/commands/saved_view/saved_view.h"

namespace wideshot {

// All of `ours`, then the lines, marks and rules that only `theirs` has. What `base` has, which `ours` was made from,
// has been removed on purpose and stays out. Of two rules for one pattern or name, ours counts.
[[nodiscard]] Annotations merged(Annotations ours, const Annotations &theirs, const Annotations &base = {});
[[nodiscard]] UserRules merged(UserRules ours, const UserRules &theirs, const UserRules &base = {});

} // namespace wideshot
