#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string_view>

struct Dwarf_Frame_s;

namespace wideshot {
class ElfFile;
}

namespace wideshot::tracing {

// A thread's registers in one of its frames, by their DWARF numbers.
struct Registers
{
    std::array<std::uint64_t, 32> values{};
    std::uint64_t instruction = 0;
    // Else `instruction` is a return address, which may lie past the end of the calling function.
    bool isInterrupted = true;
};

// The top of a thread's stack.
struct StackCopy
{
    std::uint64_t address = 0;
    std::string_view bytes;
};

// The mask of the registers that a sample needs. 0 on a processor whose stacks cannot be unwound.
[[nodiscard]] std::uint64_t sampledRegisters();
// The same, of the instruction pointer alone.
[[nodiscard]] std::uint64_t instructionRegister();
[[nodiscard]] Registers registersOfSample(std::string_view values);
[[nodiscard]] std::uint64_t stackPointerIn(const Registers &registers);

// What a file's call frame information says of one address. Every compiler writes it, frame pointers or not.
class CallFrame
{
public:
    enum class Caller : std::uint8_t { Found, None, Unknown };

    CallFrame() = default;
    CallFrame(const ElfFile &file, std::uint64_t address);

    // Turns the registers into the caller's.
    [[nodiscard]] Caller unwind(Registers &registers, const StackCopy &stack) const;
    // Whether the function is known to have more on the stack than it had at its entry.
    [[nodiscard]] bool holdsStack() const;

private:
    std::unique_ptr<Dwarf_Frame_s, decltype(&std::free)> m_frame{nullptr, std::free};
};

} // namespace wideshot::tracing
