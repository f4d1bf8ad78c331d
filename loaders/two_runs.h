#pragma once

#include <filesystem>

namespace wideshot {

struct Trace;

// Whether two paths are rather a run each than the parts of one. It reads only the first bytes of files, and no pipe.
[[nodiscard]] bool areTwoRuns(const std::filesystem::path &one, const std::filesystem::path &other);
// Whether files of one format, which were read as one run, turn out to have a rank in common.
[[nodiscard]] bool repeatsRank(const Trace &trace);

} // namespace wideshot
