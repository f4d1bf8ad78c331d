#pragma once

#include "views/common/view_state.h"

// The way from an event to what the views select, and back.
namespace wideshot {

// The event's state, instant or message; nothing for a sample.
[[nodiscard]] Selection selectionOf(const Trace &trace, const Event &event);
// The enter of a state, an instant, or the send of a message.
[[nodiscard]] std::optional<Event> eventOf(const Trace &trace, const Selection &selection);

// Whether it was open when a growing trace was taken.
[[nodiscard]] bool isStillRunning(const Trace &trace, const State &state);

} // namespace wideshot
