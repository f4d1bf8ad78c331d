// SPDX-License-Identifier: MIT
// Leads each caller of a trampoline to the function that it would have reached without this library.
#include "collectors/mpi/entry/module_loader.h"
#include "collectors/mpi/entry/references.h"
#include "collectors/probe/loaded_object.h"
#include "collectors/recording/unseen_calls.h"

#include <array>

namespace wideshot::mpi {
namespace {

// Then all callers reach the same functions. Libraries that are loaded later may each bring an MPI or stubs.
bool isLinkedWithMpi = false;
bool isToldOfObjects = false;

int failWithoutMpi()
{
    return 1;
}

void *functionSeenFrom(const void *address, const char *name)
{
    const probe::LoadedObject object(address);
    void *own = object.find(name);
    void *global = dlsym(RTLD_NEXT, name);
    if (own == nullptr || global == nullptr)
        return own != nullptr ? own : global;
    // The global one may be a tool's. If it is of another MPI, it became global after this object was linked, as Open
    // MPI does when it starts.
    return object.find("PMPI_Init") == dlsym(RTLD_NEXT, "PMPI_Init") ? global : own;
}

// A library need not name its MPI if the one that loads it does.
void *orAnyDefinition(void *function, const char *name)
{
    return function != nullptr ? function : findAnyDefinition(name);
}

// Gives each object that refers to the trampoline its own target, so that it does not come here again.
void *bindEachCaller(Trampoline trampoline, const void *caller)
{
    const char *name = trampoline.name();
    void *function = functionSeenFrom(caller, name);
    std::array<Reference, 64> room;
    const std::span<const Reference> found = findReferencesTo(trampoline, room);
    for (const Reference &reference : found) {
        void *own = orAnyDefinition(functionSeenFrom(static_cast<void *>(reference.slot), name), name);
        if (own == nullptr)
            continue;
        reference.redirect(recorded(name, own));
        // After a tail call, `caller` is not who refers to it.
        function = function != nullptr ? function : own;
    }
    function = orAnyDefinition(function, name);
    if (function == nullptr)
        return reinterpret_cast<void *>(failWithoutMpi);
    void *target = recorded(name, function);
    // The caller keeps a copy of the address.
    if (found.empty() && target != function)
        trampoline.setTarget(target);
    return target;
}

void *bindTrampoline(Trampoline trampoline, const void *caller)
{
    void *function = isLinkedWithMpi ? dlsym(RTLD_NEXT, trampoline.name()) : nullptr;
    if (function == nullptr)
        return bindEachCaller(trampoline, caller);
    void *target = recorded(trampoline.name(), function);
    trampoline.setTarget(target);
    return target;
}

[[gnu::constructor]] void startBinding()
{
    isLinkedWithMpi = findAnyDefinition("MPI_Init") != nullptr;
    // A program that was built with -pg has its own hook.
    if (!isToldOfObjects)
        clearWeakReferences(nullptr);
}

} // namespace
} // namespace wideshot::mpi

[[gnu::used]] void *wideshotMpiResolve(std::size_t trampoline, const void *caller)
{
    const wideshot::wsrec::UnseenCalls unseen;
    void *target = wideshot::mpi::bindTrampoline({trampoline}, caller);
    dlerror();
    return target;
}

// The start-up code of the program and of each library calls this, if it is defined, before their constructors. One
// that tests a weak symbol to learn whether there is an MPI, or how new it is, must not find a trampoline.
extern "C" [[gnu::visibility("default")]] void __gmon_start__() // NOLINT(readability-identifier-naming)
{
    wideshot::mpi::isToldOfObjects = true;
    wideshot::mpi::clearWeakReferences(__builtin_return_address(0));
}
