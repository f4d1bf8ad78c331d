// SPDX-License-Identifier: MIT
#include "collectors/symbols/elf_file.h"

#include "collectors/symbols/debug_file.h"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <tuple>

namespace wideshot {

namespace {

constexpr Dwfl_Callbacks localFileCallbacks{.find_debuginfo = findInstalledDebugFile,
                                            .section_address = dwfl_offline_section_address};

std::string_view withoutVersion(std::string_view symbol)
{
    return symbol.substr(0, symbol.find('@'));
}

// `malloc` is a better name than `__libc_malloc`, and `free` than `cfree@GLIBC_2.2.5`.
auto obscurityOf(std::string_view symbol)
{
    const std::string_view plain = withoutVersion(symbol);
    const bool isOldVersion = plain.size() < symbol.size() && symbol.find("@@") == std::string_view::npos;
    return std::tuple(plain.find_first_not_of('_'), isOldVersion, plain.size(), plain);
}

// `ns::solve<int>` for `void ns::solve<int>(char) const`.
std::string_view withoutSignature(std::string_view full)
{
    int depth = 0;
    for (std::size_t at = full.rfind(')'); at != std::string_view::npos; --at) {
        depth += int{full[at] == ')'} - int{full[at] == '('};
        if (depth == 0) {
            full = full.substr(0, at);
            break;
        }
    }
    // Only a template's name has its return type before it.
    for (std::size_t at = full.size(); full.ends_with('>') && at-- > 0;) {
        depth += int{full[at] == '>' || full[at] == ')'} - int{full[at] == '<' || full[at] == '('};
        if (depth == 0 && full[at] == ' ')
            return full.substr(at + 1);
    }
    return full;
}

std::string withoutUnnamedNamespaces(std::string full)
{
    constexpr std::string_view unnamed = "(anonymous namespace)::";
    for (std::size_t at = 0; (at = full.find(unnamed, at)) != std::string::npos;)
        full.erase(at, unnamed.size());
    return full;
}

// gfortran's symbol for `step` of the module `mesh` is `__mesh_MOD_step`.
std::size_t fortranSeparatorIn(std::string_view symbol)
{
    return symbol.starts_with("__") ? symbol.find("_MOD_", 3) : std::string_view::npos;
}

bool hasFunctionName(std::string_view symbol, std::string_view name)
{
    symbol = withoutVersion(symbol);
    if (symbol == name)
        return true;
    // These are pieces of a function, and not copies that are called in its place.
    if (symbol.find(".cold") != std::string_view::npos || symbol.find(".part.") != std::string_view::npos)
        return false;
    symbol = originalOf(symbol);
    if ((!symbol.starts_with("_Z") && fortranSeparatorIn(symbol) == std::string_view::npos) || symbol == name)
        return symbol == name;
    const std::string full = demangled(symbol);
    return full == name || isShortFormOf(name, full);
}

// Of the rows for one address, the first is a function's own, and the rest are of code that is inlined at its start.
Dwarf_Line *lineAt(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Lines *lines = nullptr;
    std::size_t count = 0;
    if (dwarf_getsrclines(unit, &lines, &count) != 0)
        return nullptr;
    const auto isBefore = [&](std::size_t row) {
        Dwarf_Addr at = 0;
        bool isEnd = false;
        dwarf_lineaddr(dwarf_onesrcline(lines, row), &at);
        dwarf_lineendsequence(dwarf_onesrcline(lines, row), &isEnd);
        return at < address || (at == address && isEnd);
    };
    const auto rows = std::views::iota(std::size_t{0}, count);
    Dwarf_Line *first = dwarf_onesrcline(lines, std::ranges::partition_point(rows, isBefore) - rows.begin());
    Dwarf_Addr at = 0;
    return dwarf_lineaddr(first, &at) == 0 && at == address ? first : dwarf_getsrc_die(unit, address);
}

} // namespace

ElfFile::ElfFile() : m_session(dwfl_begin(&localFileCallbacks)) {}

ElfFile::~ElfFile()
{
    dwfl_end(m_session);
}

std::unique_ptr<ElfFile> ElfFile::open(const std::string &path)
{
    std::unique_ptr<ElfFile> file(new ElfFile);
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return nullptr;
    file->m_descriptor = descriptor;
    file->m_module = dwfl_report_elf(file->m_session, path.c_str(), path.c_str(), descriptor, 0, true);
    if (file->m_module == nullptr)
        close(descriptor);
    return file->readSegments() ? std::move(file) : nullptr;
}

ElfFile *ElfFile::openForGood(const std::string &path)
{
    ElfFile *file = open(path).release();
    if (file != nullptr && elf_cntl(file->m_elf, ELF_C_FDREAD) == 0)
        close(file->m_descriptor);
    return file;
}

bool ElfFile::readSegments()
{
    if (m_module == nullptr || dwfl_report_end(m_session, nullptr, nullptr) != 0)
        return false;
    Dwarf_Addr bias = 0; // none, as the module was reported at 0
    m_elf = dwfl_module_getelf(m_module, &bias);
    std::size_t count = 0;
    if (m_elf == nullptr || elf_getphdrnum(m_elf, &count) != 0)
        return false;
    for (std::size_t index = 0; index < count; ++index) {
        GElf_Phdr header;
        if (gelf_getphdr(m_elf, static_cast<int>(index), &header) != nullptr && header.p_type == PT_LOAD)
            m_segments.push_back({header.p_vaddr, header.p_offset, header.p_filesz});
    }
    return true;
}

const std::vector<ElfFile::Function> &ElfFile::functions()
{
    if (m_functions)
        return *m_functions;
    std::vector<Function> &all = m_functions.emplace();
    const int count = dwfl_module_getsymtab(m_module);
    for (int index = 1; index < count; ++index) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        GElf_Word section = SHN_UNDEF;
        const char *name = dwfl_module_getsym_info(m_module, index, &symbol, &address, &section, nullptr, nullptr);
        if (name == nullptr || *name == '\0' || section == SHN_UNDEF)
            continue;
        if (const int type = GELF_ST_TYPE(symbol.st_info); type == STT_FUNC || type == STT_GNU_IFUNC)
            all.push_back({address, symbol.st_size, name, type == STT_GNU_IFUNC});
    }
    std::ranges::sort(all, [](const Function &one, const Function &other) {
        return one.address != other.address ? one.address < other.address
                                            : obscurityOf(one.symbol) < obscurityOf(other.symbol);
    });
    return all;
}

const ElfFile::Function *ElfFile::functionAt(std::uint64_t address)
{
    const std::vector<Function> &all = functions();
    const auto after = std::ranges::upper_bound(all, address, {}, &Function::address);
    if (after == all.begin())
        return nullptr;
    const auto first = std::ranges::lower_bound(all.begin(), after, std::prev(after)->address, {}, &Function::address);
    const auto found = std::find_if(first, after, [address](const Function &function) {
        return address - function.address < std::max<std::uint64_t>(function.size, 1);
    });
    return found != after ? &*found : nullptr;
}

std::vector<ElfFile::Function> ElfFile::functionsNamed(std::string_view name)
{
    std::vector<Function> found;
    for (const Function &function : functions()) {
        if ((found.empty() || found.back().address != function.address) && hasFunctionName(function.symbol, name))
            found.push_back(function);
    }
    return found;
}

std::optional<ElfFile::SourceLine> ElfFile::sourceLineAt(std::uint64_t address)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = dwfl_module_addrdie(m_module, address, &bias);
    // Clang writes no index of its units' addresses.
    for (Dwarf_Die *next = nullptr; unit == nullptr && (next = dwfl_module_nextcu(m_module, next, &bias)) != nullptr;)
        unit = dwarf_haspc(next, address - bias) > 0 ? next : nullptr;
    Dwarf_Line *entry = unit != nullptr ? lineAt(unit, address - bias) : nullptr;
    int line = 0;
    const char *file = dwarf_lineno(entry, &line) == 0 ? dwarf_linesrc(entry, nullptr, nullptr) : nullptr;
    if (file == nullptr)
        return std::nullopt;
    return SourceLine{file, line};
}

std::optional<std::uint64_t> ElfFile::addressAtOffset(std::uint64_t offset) const
{
    for (const Segment &segment : m_segments) {
        if (offset - segment.offset < segment.size)
            return offset - segment.offset + segment.address;
    }
    return std::nullopt;
}

std::optional<std::uint64_t> ElfFile::offsetOfAddress(std::uint64_t address) const
{
    for (const Segment &segment : m_segments) {
        if (address - segment.address < segment.size)
            return address - segment.address + segment.offset;
    }
    return std::nullopt;
}

std::string_view originalOf(std::string_view symbol)
{
    for (const std::string_view suffix : {".cold", ".constprop.", ".isra.", ".llvm.", ".lto_priv."})
        symbol = symbol.substr(0, symbol.find(suffix));
    return symbol;
}

std::string demangled(std::string_view symbol)
{
    std::string name(withoutVersion(symbol));
    if (const std::size_t at = fortranSeparatorIn(name); at != std::string::npos)
        return name.replace(at, std::string_view("_MOD_").size(), "::").substr(2);
    // The demangler also takes types, and would call a function `f` float.
    if (!name.starts_with("_Z"))
        return name;
    const std::unique_ptr<char, decltype(&std::free)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                           std::free);
    return text ? text.get() : name;
}

std::string shortFormOf(std::string full)
{
    return std::string(withoutSignature(withoutUnnamedNamespaces(std::move(full))));
}

bool isShortFormOf(std::string_view name, std::string full)
{
    full = withoutUnnamedNamespaces(std::move(full));
    const std::string_view plain = withoutSignature(full);
    if (full == name || plain == name)
        return true;
    if (!plain.starts_with(name))
        return false;
    // A template's arguments and an ABI tag may be left out.
    const std::string_view rest = plain.substr(name.size());
    int depth = 0;
    return std::ranges::all_of(rest, [&depth](char letter) {
        depth += int{letter == '<' || letter == '['};
        const bool isEnclosed = depth > 0;
        depth -= int{letter == '>' || letter == ']'};
        return isEnclosed;
    });
}

} // namespace wideshot
