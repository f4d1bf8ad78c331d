#pragma once

#include "tests/bench/generator/simulation.h"

#include <filesystem>

// Each throws if it cannot write.
namespace wideshot::simulation {

// Complete events, written as their states end, so children come first; lanes take turns, as threads flush buffers.
void writeChromeJson(const Run &run, const std::filesystem::path &file);
// Merged by time, as MPE does. The format has no counters.
void writeAlog(const Run &run, const std::filesystem::path &file);
// In a new folder, laid out as Score-P does.
void writeOtf2(const Run &run, const std::filesystem::path &folder);

} // namespace wideshot::simulation
