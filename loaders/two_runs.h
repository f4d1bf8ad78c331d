#pragma once

#include <filesystem>

namespace wideshot {

// Whether two paths are rather a run each than the parts of one. It reads only the first bytes of files, and no pipe.
[[nodiscard]] bool areTwoRuns(const std::filesystem::path &one, const std::filesystem::path &other);

} // namespace wideshot
