#pragma once

#include "app/commands/request.h"

namespace wideshot {

// By the suffix .html or .htm, in any case.
[[nodiscard]] bool isNameOfReport(const std::filesystem::path &file);

// Whether each path is a run of its own. Where it has to judge that, it says what it chose. Throws UsageError.
[[nodiscard]] bool reportsComparison(const Request &request);

} // namespace wideshot
