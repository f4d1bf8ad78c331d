#pragma once

#include "app/commands/request.h"

#include <string>
#include <variant>
#include <vector>

namespace wideshot {

// Takes the arguments after the program's name. Gives a request, or the text that answers --help or --version.
// Throws UsageError.
[[nodiscard]] std::variant<Request, std::string> parseCommandLine(std::vector<std::string> arguments);

} // namespace wideshot
