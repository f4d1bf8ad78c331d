#pragma once

#include "model/analysis/causes/waits.h"
#include "model/states.h"

// What tooltips and the details say about the waiting in a state. Each is O(log n).
namespace wideshot {

struct StateWaits
{
    Time time = 0; // of all the calls in it
    std::size_t count = 0;
    std::optional<Wait> own; // if it is itself a call that waited
};

[[nodiscard]] StateWaits waitsInState(const Trace &trace, const Waits &waits, const State &state);
// The call whose late begin ended the wait; nothing if the wait is not sound.
[[nodiscard]] std::optional<State> latePartner(const Trace &trace, const Waits &waits, const Wait &wait);

} // namespace wideshot
