// SPDX-License-Identifier: MIT
#pragma once

#include <link.h>

#include <algorithm>
#include <cstdint>

namespace wideshot::probe {

// The program or one of its libraries, as it lies in memory. Unlike dlopen(), reading it runs no constructor.
struct MappedObject
{
    using Segment = ElfW(Phdr);

    const dl_phdr_info &info;

    // Until `visit` returns true, which this then does too. It must not call dlopen() or dlsym().
    template <typename Visit>
    static bool any(Visit visit)
    {
        const auto callback = [](dl_phdr_info *each, std::size_t, void *data) {
            return (*static_cast<Visit *>(data))(MappedObject{*each}) ? 1 : 0;
        };
        return dl_iterate_phdr(callback, &visit) != 0;
    }

    [[nodiscard]] const Segment *segmentAround(const void *address) const
    {
        const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - info.dlpi_addr;
        return segment(
            [&](const Segment &each) { return each.p_type == PT_LOAD && offset - each.p_vaddr < each.p_memsz; });
    }

    [[nodiscard]] const Segment *segmentOfType(Elf64_Word type) const
    {
        return segment([&](const Segment &each) { return each.p_type == type; });
    }

    // Of its dynamic section; 0 if there is none.
    [[nodiscard]] std::uintptr_t entry(Elf64_Sxword tag) const
    {
        const Segment *dynamic = segmentOfType(PT_DYNAMIC);
        if (dynamic == nullptr)
            return 0;
        const auto *each = reinterpret_cast<const ElfW(Dyn) *>(info.dlpi_addr + dynamic->p_vaddr);
        while (each->d_tag != tag && each->d_tag != DT_NULL)
            ++each;
        return each->d_tag == tag ? each->d_un.d_val : 0;
    }

    // The dynamic linker adds the base to the entries of most objects, but not of all.
    template <typename Row>
    [[nodiscard]] const Row *table(Elf64_Sxword tag) const
    {
        const std::uintptr_t address = entry(tag);
        return reinterpret_cast<const Row *>(address != 0 && address < info.dlpi_addr ? address + info.dlpi_addr
                                                                                      : address);
    }

private:
    template <typename Predicate>
    [[nodiscard]] const Segment *segment(Predicate isWanted) const
    {
        const Segment *end = info.dlpi_phdr + info.dlpi_phnum;
        const Segment *found = std::find_if(info.dlpi_phdr, end, isWanted);
        return found != end ? found : nullptr;
    }
};

} // namespace wideshot::probe
