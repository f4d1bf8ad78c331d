// SPDX-License-Identifier: MIT
#include "collectors/symbols/debug_file.h"

#include "collectors/recording/unseen_calls.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <string>

namespace wideshot {

namespace {

bool isOfSameBuild(Dwfl_Module *module, int descriptor)
{
    const unsigned char *wanted = nullptr;
    GElf_Addr place = 0;
    const int size = dwfl_module_build_id(module, &wanted, &place);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
    const void *found = nullptr;
    const bool isSame = size > 0 && elf != nullptr && dwelf_elf_gnu_build_id(elf, &found) == size &&
                        std::memcmp(wanted, found, size) == 0;
    elf_end(elf);
    return isSame;
}

} // namespace

int findInstalledDebugFile(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, const char *path,
                           const char *link, GElf_Word checksum, char **foundPath)
{
    const int byId = dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, foundPath);
    if (byId >= 0 || path == nullptr || link == nullptr)
        return wsrec::moveOutOfTheWay(byId);
    std::string folder = path;
    folder.erase(folder.rfind('/') + 1);
    for (const std::string &place : {folder + link, folder + ".debug/" + link, "/usr/lib/debug" + folder + link}) {
        const int descriptor = place != path ? open(place.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
        if (descriptor < 0)
            continue;
        if (isOfSameBuild(module, descriptor)) {
            *foundPath = strdup(place.c_str());
            return wsrec::moveOutOfTheWay(descriptor);
        }
        close(descriptor);
    }
    return -1;
}

} // namespace wideshot
