// SPDX-License-Identifier: MIT
// Leads each caller of a trampoline to the function that it would have reached without this library.
#include "collectors/mpi/entry/module_loader.h"
#include "collectors/mpi/entry/references.h"
#include "collectors/probe/loaded_object.h"
#include "collectors/recording/unseen_calls.h"

#include <cerrno>

namespace wideshot::mpi {
namespace {

// Then all callers reach the same functions. Libraries that are loaded later may each bring an MPI or stubs.
bool isLinkedWithMpi = false;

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

// Gives each object that refers to the trampoline its own target, so that it does not come here again.
void *bindEachCaller(Trampoline trampoline, const void *caller)
{
    const char *name = trampoline.name();
    void *function = functionSeenFrom(caller, name);
    References references;
    const std::span<const Reference> found = references.findTo(trampoline);
    for (const Reference &reference : found) {
        void *own = functionSeenFrom(reference.slot, name);
        if (own == nullptr && (own = probe::functionOfAnyObject(name)) == nullptr)
            continue;
        reference.redirect(recorded(name, own));
        // After a tail call, `caller` is not who refers to it.
        function = function != nullptr ? function : own;
    }
    if (function == nullptr && (function = probe::functionOfAnyObject(name)) == nullptr)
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

// A program that tests a weak symbol to learn whether it has an MPI must not find a trampoline.
[[gnu::constructor]] void hideAbsentMpi()
{
    const wsrec::UnseenCalls unseen;
    isLinkedWithMpi = dlsym(RTLD_NEXT, "MPI_Init") != nullptr;
    References references;
    for (const Reference &reference : references.findWeak()) {
        if (dlsym(RTLD_NEXT, reference.trampoline.name()) == nullptr)
            reference.redirect(nullptr);
    }
    dlerror();
}

} // namespace
} // namespace wideshot::mpi

[[gnu::used]] void *wideshotMpiResolve(std::size_t trampoline, const void *caller)
{
    const int error = errno;
    void *target = wideshot::mpi::bindTrampoline({trampoline}, caller);
    dlerror();
    errno = error;
    return target;
}
