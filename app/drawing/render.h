#pragma once

#include "app/commands/part.h"

namespace wideshot {

// Writes the picture that the request asks for. Needs no display. Throws OutputError, and LoadError for a run that
// has nothing to show in that view.
void render(const Request &request, const Part &part);

} // namespace wideshot
