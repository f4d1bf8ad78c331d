#pragma once

#include "app/commands/part.h"
#include "app/commands/request.h"

#include <functional>
#include <string>

namespace wideshot {

struct CompareResult;

// The commands that need Qt. Loading its libraries takes as long as opening a small run, so `wideshot` is linked
// without them, and hands these over to `wideshot-qt` beside it.
struct Drawing
{
    int (*openWindow)(const Request &, char *program, std::function<int(const std::string &)> instead);
    void (*render)(const Request &, const Part &);
    void (*renderComparison)(const Request &, const CompareResult &);
    void (*report)(const Request &, const Part &);
    void (*reportComparison)(const Request &, const CompareResult &);
};

// Does what the command line says, and gives the exit status. A command that succeeds ends the process itself, since
// taking a large trace apart would only keep the user waiting.
[[nodiscard]] int runProgram(int argc, char **argv, const Drawing *drawing);

} // namespace wideshot
