// SPDX-License-Identifier: MIT
#include "collectors/mpi/entry/references.h"

#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace wideshot::mpi {
namespace {

#if defined(__x86_64__)
constexpr std::array<std::uint32_t, 3> addressRelocations{R_X86_64_64, R_X86_64_GLOB_DAT, R_X86_64_JUMP_SLOT};
#else
constexpr std::array<std::uint32_t, 3> addressRelocations{R_AARCH64_ABS64, R_AARCH64_GLOB_DAT, R_AARCH64_JUMP_SLOT};
#endif

std::uintptr_t pageOf(std::uintptr_t address)
{
    return address - address % getpagesize();
}

} // namespace

struct References::Object
{
    const dl_phdr_info &info;

    [[nodiscard]] std::span<const Elf64_Phdr> segments() const { return {info.dlpi_phdr, info.dlpi_phnum}; }

    // 0 if there is none.
    [[nodiscard]] std::uintptr_t entry(Elf64_Sxword tag) const
    {
        const auto segment = std::ranges::find(segments(), PT_DYNAMIC, &Elf64_Phdr::p_type);
        if (segment == segments().end())
            return 0;
        const auto *each = reinterpret_cast<const Elf64_Dyn *>(info.dlpi_addr + segment->p_vaddr);
        while (each->d_tag != tag && each->d_tag != DT_NULL)
            ++each;
        return each->d_tag == tag ? each->d_un.d_val : 0;
    }

    // The dynamic linker adds the base to the entries of most objects, but not of all.
    template <typename Row>
    [[nodiscard]] const Row *table(Elf64_Sxword tag) const
    {
        const std::uintptr_t address = entry(tag);
        return reinterpret_cast<const Row *>(address < info.dlpi_addr ? address + info.dlpi_addr : address);
    }

    [[nodiscard]] std::span<const Elf64_Rela> relocations(Elf64_Sxword tag, Elf64_Sxword sizeTag) const
    {
        return {table<Elf64_Rela>(tag), entry(sizeTag) / sizeof(Elf64_Rela)};
    }

    [[nodiscard]] bool isInData(Elf64_Addr offset) const
    {
        return std::ranges::any_of(segments(), [&](const Elf64_Phdr &each) {
            return each.p_type == PT_LOAD && (each.p_flags & PF_W) != 0 && offset - each.p_vaddr < each.p_memsz;
        });
    }

    // A page that the segment only begins stays writable.
    [[nodiscard]] bool isProtected(std::uintptr_t address) const
    {
        return std::ranges::any_of(segments(), [&](const Elf64_Phdr &each) {
            const std::uintptr_t begin = info.dlpi_addr + each.p_vaddr;
            return each.p_type == PT_GNU_RELRO && address >= pageOf(begin) && address < pageOf(begin + each.p_memsz);
        });
    }
};

void Reference::redirect(void *target) const
{
    static pthread_mutex_t protection = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&protection);
    void *page = reinterpret_cast<void *>(pageOf(reinterpret_cast<std::uintptr_t>(slot)));
    if (!isReadOnly || mprotect(page, 1, PROT_READ | PROT_WRITE) == 0)
        std::atomic_ref(*slot).store(target, std::memory_order_release);
    if (isReadOnly)
        mprotect(page, 1, PROT_READ);
    pthread_mutex_unlock(&protection);
}

std::span<const Reference> References::find(std::optional<Trampoline> wanted)
{
    m_wanted = wanted;
    m_count = 0;
    const auto visit = [](dl_phdr_info *info, std::size_t, void *self) {
        static_cast<References *>(self)->search({*info});
        return 0;
    };
    dl_iterate_phdr(visit, this);
    return {m_found.data(), m_count};
}

void References::search(const Object &object)
{
    const auto *symbols = object.table<Elf64_Sym>(DT_SYMTAB);
    // The many that name no symbol come first.
    const auto ofData = object.relocations(DT_RELA, DT_RELASZ).subspan(object.entry(DT_RELACOUNT));
    const auto ofCalls = m_wanted ? object.relocations(DT_JMPREL, DT_PLTRELSZ) : std::span<const Elf64_Rela>();
    for (const std::span<const Elf64_Rela> relocations : {ofData, ofCalls}) {
        for (const Elf64_Rela &relocation : relocations) {
            if (std::ranges::count(addressRelocations, ELF64_R_TYPE(relocation.r_info)) == 0)
                continue;
            const std::uintptr_t address = object.info.dlpi_addr + relocation.r_offset;
            auto *slot = reinterpret_cast<void **>(address);
            const std::optional<Trampoline> trampoline = Trampoline::at(*slot);
            if (!trampoline || !object.isInData(relocation.r_offset) || m_count == m_found.size())
                continue;
            const bool isWeak = ELF64_ST_BIND(symbols[ELF64_R_SYM(relocation.r_info)].st_info) == STB_WEAK;
            if (m_wanted ? trampoline->index == m_wanted->index : isWeak)
                m_found[m_count++] = {slot, *trampoline, object.isProtected(address)};
        }
    }
}

} // namespace wideshot::mpi
