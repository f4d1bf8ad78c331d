#pragma once

#include "app/commands/request.h"

#include <span>
#include <string_view>

namespace wideshot {

struct CommandHelp
{
    Command command = Command::Window;
    std::string_view name; // empty for the window
    std::string_view summary;
    std::string_view examples;
};

// The window first.
[[nodiscard]] std::span<const CommandHelp> commandHelps();

// What --help prints above the options, and below them.
[[nodiscard]] std::string helpIntroduction(const CommandHelp &help);
[[nodiscard]] std::string helpConclusion(const CommandHelp &help);

} // namespace wideshot
