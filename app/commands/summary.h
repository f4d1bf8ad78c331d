#pragma once

#include "app/commands/part.h"

#include <string>

namespace wideshot {

// What `info` prints, in the format of the request.
[[nodiscard]] std::string summary(const Request &request, const Part &part);

} // namespace wideshot
