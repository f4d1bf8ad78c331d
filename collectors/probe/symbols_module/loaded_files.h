// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/symbols/elf_file.h"

#include <map>

namespace wideshot::probe {

// The program and the libraries of this process.
class LoadedFiles
{
public:
    struct Function
    {
        std::string name;
        ElfFile::SourceLine source;
        std::string notice;
    };

    // Nothing if no file lies there.
    [[nodiscard]] std::optional<Function> functionAt(std::uintptr_t address);
    void forgetMappings() { m_mappings.clear(); }

private:
    struct File
    {
        ElfFile *elf = nullptr;
        bool hasUnnamedFunction = false;
    };

    struct Mapping
    {
        std::uintptr_t begin = 0;
        std::uint64_t offset = 0;
        std::uint64_t inode = 0;
        std::string path;
    };

    void readMappings();
    [[nodiscard]] const Mapping *mappingAt(std::uintptr_t address) const;
    [[nodiscard]] File &fileOf(const Mapping &mapping);

    std::map<std::uintptr_t, Mapping> m_mappings; // of code, by their ends
    std::map<std::pair<std::uint64_t, std::string>, File> m_files;
};

} // namespace wideshot::probe
