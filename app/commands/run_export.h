#pragma once

#include "model/trace.h"

#include <filesystem>
#include <optional>
#include <stop_token>

namespace wideshot {

constexpr std::string_view rulesNotWritten = "Your categories and ratios are not in the file. A saved view holds them.";

class Progress;

enum class RunFormat : std::uint8_t { Wshot, Json, GzippedJson };

// By the suffix .wshot, .json or .json.gz, in any case.
[[nodiscard]] std::optional<RunFormat> runFormatOf(const std::filesystem::path &path);

// A run of sums is written only whole, as .wshot, even if it has some timed operations: alone, those would pass for all
// that it did.
[[nodiscard]] bool holdsSums(const Trace &trace);

// The file appears whole or not at all. Gives a sentence for each thing that it could not carry.
// Throws OutputError, also for a cut without events, Cancelled and DamagedRun.
[[nodiscard]] std::vector<std::string> exportRun(const Trace &trace, const Scope &scope,
                                                 std::vector<CounterId> counters, RunFormat format,
                                                 const std::filesystem::path &path, const std::stop_token &stop,
                                                 Progress &progress);

} // namespace wideshot
