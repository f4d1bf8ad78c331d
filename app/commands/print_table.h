#pragma once

#include "app/commands/command.h"

namespace wideshot {

class OutputFile;

// Throws UsageError.
void refuseBinaryOnTerminal(const Request &request, const OutputFile &output);

// Writes the rows that --skip and --limit choose to the request's output, in its format. The table's notes follow text,
// and else go to standard error. Throws OutputError.
void printRows(const Request &request, const Rows &rows);

} // namespace wideshot
