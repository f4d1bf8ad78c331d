#pragma once

#include <ostream>

namespace wideshot {

// For `wideshot-collect --list-counters`: every counter that this machine knows, one a line. Tabs part its name, its
// source, why a trial shows it to be unavailable (nothing if it is available), its unit and its description.
void printCounterCatalogue(std::ostream &out);

} // namespace wideshot
