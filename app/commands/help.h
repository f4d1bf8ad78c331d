#pragma once

#include <string>

namespace wideshot {

struct Command;

// What --help prints above the options, and below them.
[[nodiscard]] std::string helpIntroduction(const Command &command);
[[nodiscard]] std::string helpConclusion(const Command &command);

} // namespace wideshot
