#pragma once

#include "model/types.h"

#include <stop_token>
#include <vector>

namespace wideshot {

struct ViewState;

struct NameTime
{
    NameId name = 0;
    Time time = 0;
};

// Exclusive time as pictures show it, the most first: that of a hidden name goes to what lies around it.
// On all cores; throws Cancelled.
[[nodiscard]] std::vector<NameTime> topNames(const ViewState &state, const Scope &scope,
                                             const std::stop_token &stop = {});

} // namespace wideshot
