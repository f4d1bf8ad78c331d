#pragma once

#include "app/commands/part.h"

#include <string>

namespace wideshot {

// "12 times, first: trace.json, byte 1204".
[[nodiscard]] std::string placesOf(const Problem &problem);

// What `info` prints, in the format of the request.
[[nodiscard]] std::string summary(const Request &request, const Part &part);

} // namespace wideshot
