#pragma once

#include "collectors/recording/target.h"

#include <string>

namespace wideshot::collect {

// The command cannot be run.
struct CommandError : RecordError
{
    CommandError(const std::string &command, int error);

    int status; // 126 or 127, as a shell's
};

// The file that a shell would run for `command`. Throws CommandError.
[[nodiscard]] std::string findProgram(const std::string &command);

enum class ProgramKind : std::uint8_t {
    Usual, // also a script
    Static,
    OtherWidth,
    Privileged // setuid or setgid, to another user or group
};

[[nodiscard]] ProgramKind kindOfProgram(const std::string &path);

} // namespace wideshot::collect
