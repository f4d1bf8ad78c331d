#pragma once

#include "app/commands/request.h"

namespace wideshot {

// Gives the request the path of the recording that it means, or leaves it without one if the user must choose.
// Throws where there is none.
void findAttachedRecording(Request &request);

// What can be done instead, where there is no display.
[[nodiscard]] std::string adviceInsteadOfAttaching(const Request &request);

} // namespace wideshot
