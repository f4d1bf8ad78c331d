#pragma once

#include "collectors/symbols/elf_file.h"

namespace wideshot::tracing {

// An instruction by which a call of a function ends.
//
// The kernel's return probes replace the return address, so that an exception which passes through ends the program.
// Probes on these instructions leave the stack as it is.
struct FunctionExit
{
    enum class Kind : std::uint8_t {
        Return,
        JumpToC,    // its last act is to call a function of another file that throws nothing
        JumpToOther // or one that may
    };

    std::uint64_t address = 0;
    Kind kind = Kind::Return;
};

// With those of the code in the same file that it ends by jumping to. None if the code cannot be decoded.
[[nodiscard]] std::optional<std::vector<FunctionExit>> exitsOf(ElfFile &file, const ElfFile::Function &function);

// Whether it has code that handles exceptions, or moves stacks as Go does.
[[nodiscard]] bool mayUnwind(const ElfFile &file);

} // namespace wideshot::tracing
