#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <string>

namespace wideshot::tracing {

class CodeFile;

// The code that a process has mapped.
class AddressSpace
{
public:
    struct Mapping
    {
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
        std::uint64_t offset = 0;
        std::uint64_t inode = 0;
        std::string path;
        CodeFile *file = nullptr; // once a sample has needed it
    };

    // It replaces what lay there.
    void add(Mapping mapping);
    // Adds what the process has mapped at this moment.
    void read(pid_t pid);

    [[nodiscard]] Mapping *mappingAt(std::uint64_t address);
    [[nodiscard]] bool isInWideshot(std::uint64_t address);
    [[nodiscard]] const std::map<std::uint64_t, Mapping> &mappings() const { return m_mappings; }
    // Whether it is a 32-bit program's on a 64-bit kernel, whose system calls have other numbers.
    [[nodiscard]] bool isNarrow() const { return m_isNarrow; }

private:
    std::map<std::uint64_t, Mapping> m_mappings; // by their ends
    bool m_isNarrow = false;
};

} // namespace wideshot::tracing
