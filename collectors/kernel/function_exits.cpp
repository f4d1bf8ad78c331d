#include "collectors/kernel/function_exits.h"

#include "collectors/kernel/call_frame.h"

#include <dlfcn.h>
#include <gelf.h>

#include <algorithm>

#ifdef WIDESHOT_ZYDIS
#include <Zydis/Zydis.h>
#endif

namespace wideshot::tracing {

#ifdef WIDESHOT_ZYDIS

namespace {

using Instruction = ZydisDisassembledInstruction;

// The symbol that the dynamic linker puts into a slot of the offset table: an empty one for a local IFUNC.
std::optional<std::string_view> symbolOfSlot(Elf *elf, std::uint64_t slot)
{
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_RELA)
            continue;
        GElf_Rela relocation;
        for (int index = 0; gelf_getrela(elf_getdata(section, nullptr), index, &relocation) != nullptr; ++index) {
            const auto type = GELF_R_TYPE(relocation.r_info);
            if (relocation.r_offset != slot)
                continue;
            if (type == R_X86_64_IRELATIVE)
                return "";
            Elf_Scn *symbols = elf_getscn(elf, header.sh_link);
            GElf_Sym symbol;
            if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
                gelf_getshdr(symbols, &header) == nullptr ||
                gelf_getsym(elf_getdata(symbols, nullptr), GELF_R_SYM(relocation.r_info), &symbol) == nullptr)
                return std::nullopt;
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            return name != nullptr ? std::optional<std::string_view>(name) : std::nullopt;
        }
    }
    return std::nullopt;
}

// `operator delete`, and the functions of libc and libm but for those that call back or unwind.
bool throwsNothing(std::string_view symbol)
{
    constexpr std::string_view exceptions[] = {"qsort",   "bsearch", "tsearch", "twalk",        "ftw",         "nftw",
                                               "scandir", "dl",      "exit",    "pthread_once", "pthread_exit"};
    static void *const libraries = dlopen("libm.so.6", RTLD_LAZY);
    if (symbol.empty() || symbol.starts_with("_Zd"))
        return true;
    return libraries != nullptr && dlsym(libraries, std::string(symbol).c_str()) != nullptr &&
           std::ranges::none_of(exceptions, [symbol](std::string_view start) { return symbol.starts_with(start); });
}

class ExitSearch
{
public:
    explicit ExitSearch(ElfFile &file) : m_file(file) {}

    std::optional<std::vector<FunctionExit>> run(const ElfFile::Function &function)
    {
        m_pieces = {function};
        for (std::size_t index = 0; index < m_pieces.size(); ++index) {
            if (!sweep(m_pieces[index]))
                return std::nullopt;
        }
        return m_exits;
    }

private:
    [[nodiscard]] std::optional<Instruction> decode(std::uint64_t address) const
    {
        std::size_t size = 0;
        const char *bytes = elf_rawfile(m_file.elf(), &size);
        const std::uint64_t offset = m_file.offsetOfAddress(address).value_or(size);
        Instruction instruction;
        if (bytes == nullptr || offset >= size ||
            ZYAN_FAILED(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, address, bytes + offset, size - offset,
                                              &instruction)))
            return std::nullopt;
        return instruction;
    }

    // Where a jump leads, or the slot that holds that.
    static std::optional<std::uint64_t> operandAddress(const Instruction &jump)
    {
        ZyanU64 address = 0;
        if (ZYAN_FAILED(ZydisCalcAbsoluteAddress(&jump.info, &jump.operands[0], jump.runtime_address, &address)))
            return std::nullopt;
        return address;
    }

    bool sweep(ElfFile::Function piece)
    {
        ZydisRegister lastSum = ZYDIS_REGISTER_NONE;
        std::uint64_t address = piece.address;
        while (address < piece.address + piece.size) {
            const std::optional<Instruction> instruction = decode(address);
            if (!instruction)
                return false;
            const ZydisInstructionCategory category = instruction->info.meta.category;
            const ZydisDecodedOperand &first = instruction->operands[0];
            if (category == ZYDIS_CATEGORY_RET)
                m_exits.push_back({address, FunctionExit::Kind::Return});
            else if (category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_COND_BR)
                followJump(*instruction, lastSum);
            else if (first.type == ZYDIS_OPERAND_TYPE_REGISTER && instruction->info.mnemonic == ZYDIS_MNEMONIC_ADD)
                lastSum = first.reg.value != ZYDIS_REGISTER_RSP ? first.reg.value : lastSum;
            else if (first.type == ZYDIS_OPERAND_TYPE_REGISTER && first.reg.value == lastSum)
                lastSum = ZYDIS_REGISTER_NONE;
            address += instruction->info.length;
        }
        return piece.size != 0 && address == piece.address + piece.size;
    }

    // A switch jumps to an entry of its table, or to the sum of one and the table's address.
    static bool isSwitch(const Instruction &jump, ZydisRegister lastSum)
    {
        const ZydisDecodedOperand &target = jump.operands[0];
        return (jump.info.attributes & ZYDIS_ATTRIB_HAS_NOTRACK) != 0 ||
               (target.type == ZYDIS_OPERAND_TYPE_REGISTER && target.reg.value == lastSum) ||
               (target.type == ZYDIS_OPERAND_TYPE_MEMORY && target.mem.base == ZYDIS_REGISTER_NONE &&
                target.mem.index != ZYDIS_REGISTER_NONE);
    }

    void followJump(const Instruction &jump, ZydisRegister lastSum)
    {
        const bool isDirect = jump.operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
        if (isDirect ? addPiece(m_file.functionAt(operandAddress(jump).value_or(0))) : isSwitch(jump, lastSum))
            return;
        // A probe on a conditional jump would also fire when it is not taken.
        if (jump.info.meta.category == ZYDIS_CATEGORY_COND_BR || CallFrame(m_file, jump.runtime_address).holdsStack())
            return;
        const std::optional<std::string_view> symbol = isDirect ? symbolOfStub(*operandAddress(jump)) : symbolOf(jump);
        const bool isHarmless = symbol && throwsNothing(*symbol);
        if (symbol && !isHarmless) {
            if (const auto own = m_file.functionsNamed(*symbol); own.size() == 1 && addPiece(own.data()))
                return;
        }
        m_exits.push_back(
            {jump.runtime_address, isHarmless ? FunctionExit::Kind::JumpToC : FunctionExit::Kind::JumpToOther});
    }

    bool addPiece(const ElfFile::Function *piece)
    {
        constexpr std::size_t mostPieces = 32;
        if (piece == nullptr)
            return false;
        if (std::ranges::find(m_pieces, piece->address, &ElfFile::Function::address) != m_pieces.end())
            return true;
        // Some linkers give the stubs of other files' functions a symbol.
        if (piece->size == 0 || m_pieces.size() == mostPieces || std::string_view(piece->symbol).ends_with("plt"))
            return false;
        m_pieces.push_back(*piece);
        return true;
    }

    [[nodiscard]] std::optional<std::string_view> symbolOf(const Instruction &jump) const
    {
        const bool usesSlot =
            jump.info.mnemonic == ZYDIS_MNEMONIC_JMP && jump.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY;
        const std::optional<std::uint64_t> slot = usesSlot ? operandAddress(jump) : std::nullopt;
        return slot ? symbolOfSlot(m_file.elf(), *slot) : std::nullopt;
    }

    // A stub of the procedure linkage table jumps through its slot, in one of its first three instructions.
    [[nodiscard]] std::optional<std::string_view> symbolOfStub(std::uint64_t address) const
    {
        std::optional<Instruction> instruction = decode(address);
        for (int skipped = 0; skipped < 2 && instruction; ++skipped) {
            if (instruction->info.mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
                instruction->info.mnemonic == ZYDIS_MNEMONIC_MOV)
                instruction = decode(address += instruction->info.length);
        }
        return instruction ? symbolOf(*instruction) : std::nullopt;
    }

    ElfFile &m_file;
    std::vector<ElfFile::Function> m_pieces;
    std::vector<FunctionExit> m_exits;
};

} // namespace

std::optional<std::vector<FunctionExit>> exitsOf(ElfFile &file, const ElfFile::Function &function)
{
    GElf_Ehdr header;
    if (gelf_getehdr(file.elf(), &header) == nullptr || header.e_machine != EM_X86_64)
        return std::nullopt;
    return ExitSearch(file).run(function);
}

#else

std::optional<std::vector<FunctionExit>> exitsOf(ElfFile &, const ElfFile::Function &)
{
    return std::nullopt;
}

#endif

bool mayUnwind(const ElfFile &file)
{
    std::size_t names = 0;
    elf_getshdrstrndx(file.elf(), &names);
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(file.elf(), section)) != nullptr;) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) != nullptr ? elf_strptr(file.elf(), names, header.sh_name) : nullptr;
        if (name != nullptr &&
            (name == std::string_view(".gcc_except_table") || name == std::string_view(".gopclntab")))
            return true;
    }
    return false;
}

} // namespace wideshot::tracing
