#pragma once

#include "views/output/cut.h"

#include <filesystem>
#include <optional>
#include <stop_token>

namespace wideshot {

class Progress;

enum class RunFormat : std::uint8_t { Json, GzippedJson };

// Not so a run of sums, even with some timed operations: alone, those would pass for all that it did.
[[nodiscard]] bool canExportRun(const Trace &trace);

// By the suffix .json or .json.gz, in any case.
[[nodiscard]] std::optional<RunFormat> runFormatOf(const std::filesystem::path &path);

// The file appears whole or not at all. Gives a sentence for each thing that it could not carry. Progress is in events.
// Throws OutputError, also for a cut without events, and Cancelled.
[[nodiscard]] std::vector<std::string> exportRun(const Cut &cut, RunFormat format, const std::filesystem::path &path,
                                                 const std::stop_token &stop, Progress &progress);

} // namespace wideshot
