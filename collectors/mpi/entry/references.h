// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/mpi/entry/trampolines.h"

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

// As many as there is room for.
[[nodiscard]] std::span<Reference> findReferencesTo(Trampoline trampoline, std::span<Reference> room);

// Makes null each weak reference to a function that only this library defines: in the object around that address, or
// without one, in all.
void clearWeakReferences(const void *address);

// The first function of that name that is no trampoline, in any object, whoever may see it.
[[nodiscard]] void *findAnyDefinition(const char *name);

} // namespace wideshot::mpi
