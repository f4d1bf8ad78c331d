// SPDX-License-Identifier: MIT
#pragma once

#include <elfutils/libdwfl.h>

namespace wideshot {

// libdw's `find_debuginfo` callback. Its standard one would ask the servers of DEBUGINFOD_URLS.
int findInstalledDebugFile(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, const char *path,
                           const char *link, GElf_Word checksum, char **foundPath);

} // namespace wideshot
