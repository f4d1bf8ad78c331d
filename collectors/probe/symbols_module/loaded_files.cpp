// SPDX-License-Identifier: MIT
#include "collectors/probe/symbols_module/loaded_files.h"

#include <elfutils/libdwfl.h>
#include <unistd.h>

#include <array>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <utility>

namespace wideshot::probe {

namespace {

// In a program that is not position-independent, a library's function has the address of its stub.
const char *importedSymbolAt(const ElfFile &elf, std::uint64_t address)
{
    const int count = dwfl_module_getsymtab(elf.module());
    for (int index = 1; index < count; ++index) {
        GElf_Sym symbol;
        GElf_Addr value = 0;
        const char *name = dwfl_module_getsym_info(elf.module(), index, &symbol, &value, nullptr, nullptr, nullptr);
        if (name != nullptr && symbol.st_shndx == SHN_UNDEF && symbol.st_value == address)
            return name;
    }
    return nullptr;
}

// The program can be read even after its file was replaced.
std::string readablePathOf(const std::string &path)
{
    constexpr const char *program = "/proc/thread-self/exe";
    std::array<char, PATH_MAX> target{};
    const bool isProgram = readlink(program, target.data(), target.size() - 1) > 0 && path == target.data();
    return isProgram && path.ends_with(" (deleted)") ? program : path;
}

} // namespace

void LoadedFiles::readMappings()
{
    m_mappings.clear();
    const auto closeFile = [](std::FILE *file) { std::fclose(file); };
    const std::unique_ptr<std::FILE, decltype(closeFile)> maps(std::fopen("/proc/thread-self/maps", "re"));
    std::array<char, 2 * PATH_MAX> line{};
    while (maps && std::fgets(line.data(), line.size(), maps.get()) != nullptr) {
        Mapping mapping;
        std::uintptr_t end = 0;
        int pathStart = 0;
        if (std::sscanf(line.data(), "%" SCNxPTR "-%" SCNxPTR " %*c%*cx%*c %" SCNx64 " %*s %" SCNu64 " %n",
                        &mapping.begin, &end, &mapping.offset, &mapping.inode, &pathStart) != 4 ||
            line[pathStart] != '/')
            continue;
        mapping.path = &line[pathStart];
        mapping.path.pop_back();
        m_mappings[end] = std::move(mapping);
    }
}

const LoadedFiles::Mapping *LoadedFiles::mappingAt(std::uintptr_t address) const
{
    const auto found = m_mappings.upper_bound(address);
    return found != m_mappings.end() && found->second.begin <= address ? &found->second : nullptr;
}

LoadedFiles::File &LoadedFiles::fileOf(const Mapping &mapping)
{
    const auto [entry, isNew] = m_files.try_emplace({mapping.inode, mapping.path});
    File &file = entry->second;
    if (isNew)
        file.elf = ElfFile::openForGood(readablePathOf(mapping.path));
    return file;
}

std::optional<LoadedFiles::Function> LoadedFiles::functionAt(std::uintptr_t address)
{
    if (mappingAt(address) == nullptr)
        readMappings();
    const Mapping *mapping = mappingAt(address);
    if (mapping == nullptr)
        return std::nullopt;
    File &file = fileOf(*mapping);
    std::uint64_t place = address - mapping->begin + mapping->offset;
    if (const auto inFile = file.elf ? file.elf->addressAtOffset(place) : std::nullopt) {
        place = *inFile;
        if (const ElfFile::Function *function = file.elf->functionAt(place))
            return Function{demangled(function->symbol), file.elf->sourceLineAt(place).value_or(ElfFile::SourceLine())};
        if (const char *symbol = importedSymbolAt(*file.elf, place))
            return Function{demangled(symbol)};
    }
    std::array<char, 24> suffix{};
    std::snprintf(suffix.data(), suffix.size(), "+0x%" PRIx64, place);
    Function unnamed{mapping->path.substr(mapping->path.rfind('/') + 1) + suffix.data()};
    if (!std::exchange(file.hasUnnamedFunction, true)) {
        unnamed.notice = "Functions of " + mapping->path + " are named by their addresses, as " +
                         (file.elf ? "it has no symbols for them; do not strip it." : "it cannot be read.");
    }
    return unnamed;
}

} // namespace wideshot::probe
