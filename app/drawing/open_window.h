#pragma once

#include "app/commands/request.h"

#include <functional>
#include <string>

namespace wideshot {

// Shows the window, and gives the exit status once it is closed. Where there is no display, or none that Qt can use,
// the process instead ends with the status that `instead` gives, which is told the reason.
[[nodiscard]] int openWindow(const Request &request, char *program, std::function<int(const std::string &)> instead);

} // namespace wideshot
