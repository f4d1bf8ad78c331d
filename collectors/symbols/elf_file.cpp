// SPDX-License-Identifier: MIT
#include "collectors/symbols/elf_file.h"

#include "collectors/symbols/debug_file.h"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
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

// Whether `name` is a demangled name less its parameters, and less the return type that a template's has.
bool isShortFormOf(std::string_view name, std::string_view full)
{
    for (std::size_t at = full.find(name); at != std::string_view::npos; at = full.find(name, at + 1)) {
        const std::string_view before = full.substr(0, at);
        const std::string_view after = full.substr(at + name.size());
        const bool beginsName = before.empty() || before == "(anonymous namespace)::"
                                || (before.ends_with(' ') && before.find('(') == std::string_view::npos
                                    && std::ranges::count(before, '<') == std::ranges::count(before, '>'));
        // A lambda or a local class has `)::` after the name of the function that holds it.
        const std::size_t parameters = after.starts_with('<') ? after.find(">(") + 1
                                       : after.starts_with("[abi:") ? after.find("](") + 1
                                                                    : 0;
        if (beginsName && after.substr(parameters).starts_with('(')
            && after.find(")::", after.starts_with("((") ? after.find(")::") + 1 : 0) == std::string_view::npos)
            return true;
    }
    return false;
}

bool hasFunctionName(std::string_view symbol, std::string_view name)
{
    symbol = withoutVersion(symbol);
    // The cold part of a function is jumped to, and not called. Its other copies, such as `.isra.0`, are called.
    if (symbol == name)
        return true;
    if (symbol.find(".cold") != std::string_view::npos || symbol.find(".part.") != std::string_view::npos)
        return false;
    symbol = symbol.substr(0, symbol.find('.'));
    if (!symbol.starts_with("_Z"))
        return symbol == name;
    const std::string full = demangled(symbol);
    return full == name || isShortFormOf(name, full);
}

} // namespace

ElfFile::ElfFile()
    : m_session(dwfl_begin(&localFileCallbacks))
{
}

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
    file->m_module = dwfl_report_elf(file->m_session, path.c_str(), path.c_str(), descriptor, 0, true);
    if (file->m_module == nullptr)
        close(descriptor);
    return file->readSegments() ? std::move(file) : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::open(std::span<char> image)
{
    std::unique_ptr<ElfFile> file(new ElfFile);
    file->m_module = dwfl_report_offline_memory(file->m_session, "", "", image.data(), image.size());
    return file->readSegments() ? std::move(file) : nullptr;
}

bool ElfFile::readSegments()
{
    if (m_module == nullptr || dwfl_report_end(m_session, nullptr, nullptr) != 0)
        return false;
    Elf *elf = dwfl_module_getelf(m_module, &m_bias);
    std::size_t count = 0;
    if (elf == nullptr || elf_getphdrnum(elf, &count) != 0)
        return false;
    for (std::size_t index = 0; index < count; ++index) {
        GElf_Phdr header;
        if (gelf_getphdr(elf, static_cast<int>(index), &header) != nullptr && header.p_type == PT_LOAD)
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
            all.push_back({address - m_bias, symbol.st_size, name, type == STT_GNU_IFUNC});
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
    Dwfl_Line *entry = dwfl_module_getsrc(m_module, address + m_bias);
    int line = 0;
    const char *file = entry != nullptr ? dwfl_lineinfo(entry, nullptr, &line, nullptr, nullptr, nullptr) : nullptr;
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

std::string demangled(std::string_view symbol)
{
    std::string name(withoutVersion(symbol));
    // The demangler also takes types, and would call a function `f` float.
    if (!name.starts_with("_Z"))
        return name;
    const std::unique_ptr<char, decltype(&std::free)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                           std::free);
    return text ? text.get() : name;
}

} // namespace wideshot
