#pragma once

namespace wideshot::collect {

// Does what the command line says, and gives the exit status. If a signal killed the recorded command, it kills this
// process too.
[[nodiscard]] int runCollector(int argc, char **argv);

} // namespace wideshot::collect
