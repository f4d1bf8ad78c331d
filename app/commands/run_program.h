#pragma once

namespace wideshot {

// Does what the command line says, and gives the exit status. A command that succeeds ends the process itself, since
// taking a large trace apart would only keep the user waiting.
[[nodiscard]] int runProgram(int argc, char **argv);

} // namespace wideshot
