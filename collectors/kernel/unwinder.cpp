#include "collectors/kernel/unwinder.h"

#include "collectors/control/descriptor.h"
#include "collectors/kernel/call_frame.h"
#include "collectors/kernel/records.h"
#include "collectors/symbols/elf_file.h"

#include <fmt/format.h>
#include <gelf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <filesystem>

namespace wideshot::tracing {

// A mapped file, and what is known of the places in it where samples have been.
class CodeFile
{
public:
    struct Place
    {
        std::uint32_t name = 0;
        CallFrame frame;
        bool isAtEntry = false; // the dynamic linker has no call frame information there
    };

    CodeFile(std::unique_ptr<ElfFile> elf, std::string label) : m_elf(std::move(elf)), m_label(std::move(label)) {}

    const Place &placeAt(std::uint64_t offset, Names &names)
    {
        const auto [entry, isNew] = m_places.try_emplace(m_elf ? offset : 0);
        if (!isNew)
            return entry->second;
        const std::optional<std::uint64_t> address = m_elf ? m_elf->addressAtOffset(offset) : std::nullopt;
        const ElfFile::Function *function = address ? m_elf->functionAt(*address) : nullptr;
        const std::string name = function != nullptr ? demangled(originalOf(function->symbol)) : m_label;
        return entry->second = {names.idOf(wsrec::NameKind::Function, name),
                                address ? CallFrame(*m_elf, *address) : CallFrame(), address && isAtEntry(*address)};
    }

private:
    [[nodiscard]] bool isAtEntry(std::uint64_t address) const
    {
        constexpr std::uint64_t entryCodeSize = 64;
        GElf_Ehdr header;
        return gelf_getehdr(m_elf->elf(), &header) != nullptr && address - header.e_entry < entryCodeSize &&
               m_label.starts_with("[ld-");
    }

    std::unique_ptr<ElfFile> m_elf;
    std::string m_label;
    std::unordered_map<std::uint64_t, Place> m_places;
};

namespace {

// Every process has the same as this one.
std::unique_ptr<ElfFile> openVdso()
{
    AddressSpace own;
    own.read(getpid());
    const AddressSpace::Mapping *vdso = own.mappingAt(getauxval(AT_SYSINFO_EHDR));
    const UniqueDescriptor copy(memfd_create("vdso", MFD_CLOEXEC));
    if (vdso == nullptr || write(copy.get(), reinterpret_cast<const void *>(vdso->begin), vdso->end - vdso->begin) < 0)
        return nullptr;
    return ElfFile::open(fmt::format("/proc/self/fd/{}", copy.get()));
}

// The file at its path may have been built anew since, or be another outside the process's container.
std::unique_ptr<ElfFile> openMappedFile(const AddressSpace::Mapping &mapping, pid_t pid, std::time_t startTime)
{
    const std::string asProcessSees = fmt::format("/proc/{}/root{}", pid, mapping.path);
    struct stat status{};
    for (const std::string &path : {mapping.path, asProcessSees, fmt::format("/proc/{}/exe", pid)}) {
        if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_ino == mapping.inode)
            return ElfFile::open(path);
    }
    // On an overlay the kernel may give the inode of the file underneath.
    const bool isOld =
        stat(asProcessSees.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_ctime < startTime;
    return isOld ? ElfFile::open(asProcessSees) : nullptr;
}

} // namespace

Unwinder::Unwinder(Names &names) : m_names(names), m_startTime(std::time(nullptr)) {}

Unwinder::~Unwinder() = default;

CodeFile &Unwinder::fileOf(AddressSpace::Mapping &mapping, pid_t pid)
{
    if (mapping.file != nullptr)
        return *mapping.file;
    const std::string &path = mapping.path;
    // A file that was copied over keeps its inode.
    std::error_code error;
    const auto changeTime = std::filesystem::last_write_time(path, error).time_since_epoch().count();
    std::unique_ptr<CodeFile> &file = m_files[{path, mapping.inode, changeTime}];
    if (!file && path == "[vdso]") {
        file = std::make_unique<CodeFile>(openVdso(), path);
    } else if (!file && mapping.inode == 0) {
        file = std::make_unique<CodeFile>(nullptr, path.starts_with('[') ? path : "[generated code]");
    } else if (!file) {
        file = std::make_unique<CodeFile>(openMappedFile(mapping, pid, m_startTime),
                                          '[' + path.substr(path.rfind('/') + 1) + ']');
    }
    return *(mapping.file = file.get());
}

std::span<const std::uint32_t> Unwinder::stackOf(std::string_view sample, pid_t pid, AddressSpace &space)
{
    constexpr std::size_t word = sizeof(std::uint64_t);
    constexpr std::size_t deepestStack = 4096;
    // Its fields: the kind of registers, their values, the room for the stack, the stack, and how much of it is used.
    const auto registerKind = valueAt<std::uint64_t>(sample);
    if (registerKind == PERF_SAMPLE_REGS_ABI_NONE)
        return {};
    Registers registers = registersOfSample(sample.substr(word));
    sample.remove_prefix((1 + std::popcount(sampledRegisters())) * word);
    const auto used = valueAt<std::uint64_t>(sample, word + valueAt<std::uint64_t>(sample));
    const StackCopy stack{stackPointerIn(registers), sample.substr(word, used)};

    m_stack.clear();
    auto caller = CallFrame::Caller::Found;
    while (caller == CallFrame::Caller::Found && m_stack.size() < deepestStack) {
        const std::uint64_t address = registers.instruction - (registers.isInterrupted ? 0 : 1);
        AddressSpace::Mapping *mapping = space.mappingAt(address);
        if (mapping == nullptr)
            break;
        const CodeFile::Place &place =
            fileOf(*mapping, pid).placeAt(address - mapping->begin + mapping->offset, m_names);
        m_stack.push_back(place.name);
        if (registerKind != PERF_SAMPLE_REGS_ABI_64)
            break;
        caller = place.isAtEntry ? CallFrame::Caller::None : place.frame.unwind(registers, stack);
    }
    if (caller != CallFrame::Caller::None)
        m_stack.push_back(m_names.idOf(wsrec::NameKind::Function, m_stack.empty() ? "[unknown]" : "[unknown callers]"));
    std::ranges::reverse(m_stack);
    return m_stack;
}

} // namespace wideshot::tracing
