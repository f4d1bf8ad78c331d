// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/mpi/entry/trampolines.h"

#include <array>
#include <span>

namespace wideshot::mpi {

// A place where the dynamic linker has put the address of a trampoline, for the program or one of its libraries.
struct Reference
{
    void **slot = nullptr;
    Trampoline trampoline;
    bool isReadOnly = false;

    void redirect(void *target) const;
};

// The first references that are weak, or that lead to one trampoline.
class References
{
public:
    [[nodiscard]] std::span<const Reference> findWeak() { return find(std::nullopt); }
    [[nodiscard]] std::span<const Reference> findTo(Trampoline trampoline) { return find(trampoline); }

private:
    struct Object;

    std::span<const Reference> find(std::optional<Trampoline> wanted);
    void search(const Object &object);

    std::optional<Trampoline> m_wanted;
    std::array<Reference, 256> m_found;
    std::size_t m_count = 0;
};

} // namespace wideshot::mpi
