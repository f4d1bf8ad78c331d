#include "collectors/kernel/call_frame.h"

#include "collectors/kernel/records.h"
#include "collectors/symbols/elf_file.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <span>

namespace wideshot::tracing {

namespace {

#if defined(__x86_64__)
// Of ax, bx, cx, dx, si, di, bp, sp, ip and r8 to r15, in the order of a sample.
constexpr std::uint64_t registerMask = 0xFF01FF;
constexpr std::array<std::size_t, 17> dwarfNumbers{0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr std::size_t instructionInSample = 8;
constexpr std::size_t stackPointerNumber = 7;
constexpr std::uint64_t codeAddressMask = ~std::uint64_t{0};
constexpr std::uint64_t stackAtEntry = 8;
#else
// Of x0 to x30, sp and pc.
#if defined(__aarch64__)
constexpr std::uint64_t registerMask = 0x1FFFFFFFF;
#else
constexpr std::uint64_t registerMask = 0;
#endif
constexpr auto dwarfNumbers = [] {
    std::array<std::size_t, 32> numbers{};
    for (std::size_t number = 0; number < numbers.size(); ++number)
        numbers[number] = number;
    return numbers;
}();
constexpr std::size_t instructionInSample = 32;
constexpr std::size_t stackPointerNumber = 31;
// A return address may be signed in its upper bits.
constexpr std::uint64_t codeAddressMask = (std::uint64_t{1} << 48) - 1;
constexpr std::uint64_t stackAtEntry = 0;
#endif

// The DWARF expressions that compilers and linkers write for frames. libdw evaluates them only in its own unwinder,
// which guesses from the frame pointer where it finds no rule, and looks each rule up anew.
class FrameExpression
{
public:
    FrameExpression(const Registers &registers, const StackCopy &stack) : m_registers(registers), m_stack(stack) {}

    [[nodiscard]] std::optional<std::uint64_t> valueOf(std::span<const Dwarf_Op> operations)
    {
        m_count = 0;
        for (const Dwarf_Op &operation : operations) {
            if (!apply(operation))
                return std::nullopt;
        }
        return pop();
    }

    // Of a register, whose rule mostly gives the place where it was saved.
    [[nodiscard]] std::optional<std::uint64_t> savedValueOf(std::span<const Dwarf_Op> rule)
    {
        if (rule.back().atom == DW_OP_stack_value)
            return valueOf(rule.first(rule.size() - 1));
        if (rule.back().atom == DW_OP_regx)
            return registerPlus(rule.back().number, 0);
        return load(valueOf(rule));
    }

    std::uint64_t frameAddress = 0;

private:
    [[nodiscard]] std::optional<std::uint64_t> registerPlus(std::uint64_t number, std::uint64_t offset) const
    {
        return number < m_registers.values.size() ? std::optional(m_registers.values[number] + offset) : std::nullopt;
    }

    [[nodiscard]] std::optional<std::uint64_t> load(std::optional<std::uint64_t> address) const
    {
        const std::uint64_t offset = address.value_or(0) - m_stack.address;
        if (offset >= m_stack.bytes.size() || m_stack.bytes.size() - offset < sizeof(std::uint64_t))
            return std::nullopt;
        return valueAt<std::uint64_t>(m_stack.bytes, offset);
    }

    std::optional<std::uint64_t> pop() { return m_count > 0 ? std::optional(m_values[--m_count]) : std::nullopt; }

    bool push(std::optional<std::uint64_t> value)
    {
        if (!value || m_count == m_values.size())
            return false;
        m_values[m_count++] = *value;
        return true;
    }

    bool apply(const Dwarf_Op &operation)
    {
        const std::uint8_t atom = operation.atom;
        if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
            return push(atom - DW_OP_lit0);
        if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
            return push(operation.number);
        if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
            return push(registerPlus(atom - DW_OP_breg0, operation.number));
        switch (atom) {
        case DW_OP_bregx:
            return push(registerPlus(operation.number, operation.number2));
        case DW_OP_call_frame_cfa:
            return push(frameAddress);
        case DW_OP_deref:
            return push(load(pop()));
        case DW_OP_drop:
            return pop().has_value();
        case DW_OP_plus_uconst:
            return push(operation.number) && combine(DW_OP_plus);
        default:
            return combine(atom);
        }
    }

    bool combine(std::uint8_t atom)
    {
        if (m_count < 2)
            return false;
        const std::uint64_t right = *pop();
        const std::uint64_t left = *pop();
        switch (atom) {
        case DW_OP_plus:
            return push(left + right);
        case DW_OP_minus:
            return push(left - right);
        case DW_OP_mul:
            return push(left * right);
        case DW_OP_and:
            return push(left & right);
        case DW_OP_shl:
            return right < 64 && push(left << right);
        case DW_OP_ge:
            return push(left >= right ? 1 : 0);
        default:
            return false;
        }
    }

    const Registers &m_registers;
    const StackCopy &m_stack;
    std::array<std::uint64_t, 8> m_values{};
    std::size_t m_count = 0;
};

std::span<const Dwarf_Op> frameAddressRule(Dwarf_Frame *frame)
{
    Dwarf_Op *operations = nullptr;
    std::size_t count = 0;
    if (frame == nullptr || dwarf_frame_cfa(frame, &operations, &count) != 0)
        return {};
    return {operations, count};
}

} // namespace

std::uint64_t sampledRegisters()
{
    return registerMask;
}

std::uint64_t instructionRegister()
{
    return registerMask & (std::uint64_t{1} << instructionInSample);
}

Registers registersOfSample(std::string_view values)
{
    Registers registers{.instruction = valueAt<std::uint64_t>(values, instructionInSample * sizeof(std::uint64_t))};
    for (std::size_t index = 0; index < dwarfNumbers.size(); ++index)
        registers.values[dwarfNumbers[index]] = valueAt<std::uint64_t>(values, index * sizeof(std::uint64_t));
    return registers;
}

std::uint64_t stackPointerIn(const Registers &registers)
{
    return registers.values[stackPointerNumber];
}

CallFrame::CallFrame(const ElfFile &file, std::uint64_t address)
{
    for (const auto tableOf : {dwfl_module_eh_cfi, dwfl_module_dwarf_cfi}) {
        Dwarf_Addr bias = 0;
        Dwarf_Frame *frame = nullptr;
        if (Dwarf_CFI *table = tableOf(file.module(), &bias); dwarf_cfi_addrframe(table, address - bias, &frame) == 0) {
            m_frame.reset(frame);
            return;
        }
    }
}

CallFrame::Caller CallFrame::unwind(Registers &registers, const StackCopy &stack) const
{
    FrameExpression expression(registers, stack);
    const std::optional<std::uint64_t> frameAddress = expression.valueOf(frameAddressRule(m_frame.get()));
    if (!frameAddress)
        return Caller::Unknown;
    expression.frameAddress = *frameAddress;
    Registers caller = registers;
    const auto returnNumber =
        static_cast<std::size_t>(dwarf_frame_info(m_frame.get(), nullptr, nullptr, &caller.isInterrupted));
    if (returnNumber >= dwarfNumbers.size())
        return Caller::Unknown;
    for (const std::size_t number : dwarfNumbers) {
        std::array<Dwarf_Op, 3> room{};
        Dwarf_Op *rule = nullptr;
        std::size_t size = 0;
        if (dwarf_frame_register(m_frame.get(), static_cast<int>(number), room.data(), &rule, &size) != 0)
            return Caller::Unknown;
        // Without a rule a register is unchanged, but the outermost frame says that it has no return address.
        if (size == 0 && rule != nullptr && number == returnNumber)
            return Caller::None;
        // One that was saved below the top of the stack has been taken back by the epilogue.
        if (const auto value = size != 0 ? expression.savedValueOf({rule, size}) : registers.values[number])
            caller.values[number] = *value;
        else if (number == returnNumber)
            return Caller::Unknown;
    }
    caller.values[stackPointerNumber] = *frameAddress;
    caller.instruction = caller.values[returnNumber] & codeAddressMask;
    if (*frameAddress < stackPointerIn(registers) + stackAtEntry)
        return Caller::Unknown;
    registers = caller;
    return caller.instruction != 0 ? Caller::Found : Caller::None;
}

bool CallFrame::holdsStack() const
{
    const std::span<const Dwarf_Op> rule = frameAddressRule(m_frame.get());
    return !rule.empty() &&
           (rule[0].atom != DW_OP_bregx || rule[0].number != stackPointerNumber || rule[0].number2 != stackAtEntry);
}

} // namespace wideshot::tracing
