#pragma once

#include <QString>

#include <stop_token>

// The analyses behind the waits and the critical path, as far as a view shows them.
namespace wideshot {

struct ViewState;

[[nodiscard]] bool areShownCausesFound(const ViewState &state);
// For a worker; throws Cancelled.
void findShownCauses(const ViewState &state, const std::stop_token &stop = {});
// For the ruler: how to read them, or why there is nothing to see. Empty if neither is shown.
[[nodiscard]] QString causesNote(const ViewState &state);

} // namespace wideshot
