#pragma once

#include "app/commands/part.h"

namespace wideshot {

class OutputFile;

// Writes the table of `profile`, `events`, `counters` or `messages`. Throws OutputError.
void printTable(const Request &request, const Part &part, OutputFile &output);

// The first rows of the profile, as text.
[[nodiscard]] std::string topOfProfile(const Part &part);

} // namespace wideshot
