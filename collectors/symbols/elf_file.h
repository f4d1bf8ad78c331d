// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct Dwfl;
struct Elf;
struct Dwfl_Module;

namespace wideshot {

// The functions of a program or a library, from its own symbols or from a debug file that is installed.
// Addresses are the file's own: one in a process, less the `dlpi_addr` or `l_addr` of the object that holds it.
// For one thread at a time.
class ElfFile
{
public:
    struct Function
    {
        std::uint64_t address = 0;
        std::uint64_t size = 0;
        const char *symbol = nullptr; // for demangled()
        bool isIndirect = false;      // an IFUNC: this code only chooses the function
    };

    struct SourceLine
    {
        std::string file;
        int line = 0;
    };

    // Null if it cannot be read, or is no ELF file.
    [[nodiscard]] static std::unique_ptr<ElfFile> open(const std::string &path);
    // One that keeps no descriptor for its file, and must never be destroyed, as libdw would close that again.
    [[nodiscard]] static ElfFile *openForGood(const std::string &path);
    ~ElfFile();
    ElfFile(const ElfFile &) = delete;
    ElfFile &operator=(const ElfFile &) = delete;

    // Null outside all known functions. Of several names for one function, it gives the most public.
    [[nodiscard]] const Function *functionAt(std::uint64_t address);
    // Each function that has this symbol, or this demangled name with or without its parameters.
    [[nodiscard]] std::vector<Function> functionsNamed(std::string_view name);
    // Slow at first in a large file, whose debug information it reads.
    [[nodiscard]] std::optional<SourceLine> sourceLineAt(std::uint64_t address);

    [[nodiscard]] std::optional<std::uint64_t> addressAtOffset(std::uint64_t offset) const;
    [[nodiscard]] std::optional<std::uint64_t> offsetOfAddress(std::uint64_t address) const;
    [[nodiscard]] Dwfl_Module *module() const { return m_module; }
    [[nodiscard]] Elf *elf() const { return m_elf; }

private:
    struct Segment
    {
        std::uint64_t address = 0;
        std::uint64_t offset = 0;
        std::uint64_t size = 0;
    };

    ElfFile();
    [[nodiscard]] bool readSegments();
    const std::vector<Function> &functions();

    int m_descriptor = -1; // libdw owns it
    Dwfl *m_session = nullptr;
    Dwfl_Module *m_module = nullptr;
    Elf *m_elf = nullptr;
    std::vector<Segment> m_segments;
    std::optional<std::vector<Function>> m_functions; // by address, and then the most public name first
};

// `solve` for `solve.isra.0` and `solve.cold`, which the compiler made of it.
[[nodiscard]] std::string_view originalOf(std::string_view symbol);
// `ns::solve(int)` for `_ZN2ns5solveEi`, and `memcpy` for `memcpy@@GLIBC_2.14`.
[[nodiscard]] std::string demangled(std::string_view symbol);
// A demangled name less its return type, its parameters and its unnamed namespaces.
[[nodiscard]] std::string shortFormOf(std::string full);
// `name` may also leave out the template's arguments.
[[nodiscard]] bool isShortFormOf(std::string_view name, std::string full);

} // namespace wideshot
