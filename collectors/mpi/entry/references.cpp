// SPDX-License-Identifier: MIT
#include "collectors/mpi/entry/references.h"

#include "collectors/probe/mapped_object.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>

namespace wideshot::mpi {
namespace {

using probe::MappedObject;

#if defined(__x86_64__)
constexpr std::array<std::uint32_t, 3> addressRelocations{R_X86_64_64, R_X86_64_GLOB_DAT, R_X86_64_JUMP_SLOT};
#else
constexpr std::array<std::uint32_t, 3> addressRelocations{R_AARCH64_ABS64, R_AARCH64_GLOB_DAT, R_AARCH64_JUMP_SLOT};
#endif

std::uintptr_t pageOf(std::uintptr_t address)
{
    return address - address % getpagesize();
}

// A page that the segment only begins stays writable.
bool isProtected(const MappedObject &object, std::uintptr_t address)
{
    const Elf64_Phdr *segment = object.segmentOfType(PT_GNU_RELRO);
    const std::uintptr_t begin = segment != nullptr ? object.info.dlpi_addr + segment->p_vaddr : 0;
    return segment != nullptr && address >= pageOf(begin) && address < pageOf(begin + segment->p_memsz);
}

std::span<const Elf64_Rela> relocationsOfData(const MappedObject &object)
{
    const std::span all(object.table<Elf64_Rela>(DT_RELA), object.entry(DT_RELASZ) / sizeof(Elf64_Rela));
    // The many that name no symbol come first.
    return all.subspan(object.entry(DT_RELACOUNT));
}

std::span<const Elf64_Rela> relocationsOfCalls(const MappedObject &object)
{
    return {object.table<Elf64_Rela>(DT_JMPREL), object.entry(DT_PLTRELSZ) / sizeof(Elf64_Rela)};
}

template <typename Visit>
void forEachReference(const MappedObject &object, std::span<const Elf64_Rela> relocations, Visit visit)
{
    for (const Elf64_Rela &relocation : relocations) {
        if (std::ranges::count(addressRelocations, ELF64_R_TYPE(relocation.r_info)) == 0)
            continue;
        const std::uintptr_t address = object.info.dlpi_addr + relocation.r_offset;
        auto *slot = reinterpret_cast<void **>(address);
        const std::optional<Trampoline> trampoline = Trampoline::at(*slot);
        if (trampoline && (object.segmentAround(static_cast<void *>(slot))->p_flags & PF_W) != 0) {
            visit(Reference{slot, *trampoline, isProtected(object, address)},
                  object.table<Elf64_Sym>(DT_SYMTAB)[ELF64_R_SYM(relocation.r_info)]);
        }
    }
}

// Those that may have the name: one chain of the GNU hash table, or else all.
std::span<const Elf64_Sym> candidatesFor(const MappedObject &object, const char *name)
{
    const auto *symbols = object.table<Elf64_Sym>(DT_SYMTAB);
    const auto *table = object.table<std::uint32_t>(DT_GNU_HASH);
    if (table == nullptr) {
        table = object.table<std::uint32_t>(DT_HASH);
        return {symbols, table != nullptr ? table[1] : 0};
    }
    std::uint32_t hash = 5381;
    for (; *name != 0; ++name)
        hash = 33 * hash + *name;
    const std::uint32_t bucketCount = table[0];
    const std::uint32_t firstHashed = table[1];
    const std::uint32_t *buckets = table + 4 + 2 * table[2];
    const std::uint32_t first = bucketCount != 0 ? buckets[hash % bucketCount] : 0;
    if (first == 0)
        return {};
    const std::uint32_t *chain = buckets + bucketCount + (first - firstHashed);
    std::size_t count = 1;
    while ((chain[count - 1] & 1) == 0)
        ++count;
    return {symbols + first, count};
}

} // namespace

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

std::span<Reference> findReferencesTo(Trampoline trampoline, std::span<Reference> room)
{
    std::size_t count = 0;
    const auto keep = [&](const Reference &reference, const Elf64_Sym &) {
        if (reference.trampoline.index == trampoline.index && count < room.size())
            room[count++] = reference;
    };
    MappedObject::any([&](const MappedObject &object) {
        forEachReference(object, relocationsOfData(object), keep);
        forEachReference(object, relocationsOfCalls(object), keep);
        return count == room.size();
    });
    return room.first(count);
}

void clearWeakReferences(const void *address)
{
    const auto clear = [](const Reference &reference, const Elf64_Sym &symbol) {
        if (ELF64_ST_BIND(symbol.st_info) == STB_WEAK && findAnyDefinition(reference.trampoline.name()) == nullptr)
            reference.redirect(nullptr);
    };
    MappedObject::any([&](const MappedObject &object) {
        const bool isMeant = object.segmentAround(address) != nullptr;
        if (isMeant || address == nullptr)
            forEachReference(object, relocationsOfData(object), clear);
        return isMeant;
    });
}

void *findAnyDefinition(const char *name)
{
    void *function = nullptr;
    const bool isFound = MappedObject::any([&](const MappedObject &object) {
        return std::ranges::any_of(candidatesFor(object, name), [&](const Elf64_Sym &symbol) {
            function = reinterpret_cast<void *>(object.info.dlpi_addr + symbol.st_value);
            return symbol.st_shndx != SHN_UNDEF && !Trampoline::at(function) &&
                   std::strcmp(object.table<char>(DT_STRTAB) + symbol.st_name, name) == 0;
        });
    });
    return isFound ? function : nullptr;
}

} // namespace wideshot::mpi
