#pragma once

#include "app/commands/request.h"

#include <memory>

namespace wideshot {

struct Trace;

// By the suffix .html or .htm, in any case.
[[nodiscard]] bool isNameOfReport(const std::filesystem::path &file);

// Null if each path is a run of its own, to be compared. Where it has to judge that, it says what it chose.
// Throws as loadRun() does, and UsageError.
[[nodiscard]] std::shared_ptr<const Trace> loadReportedRun(const Request &request);

} // namespace wideshot
