// SPDX-License-Identifier: MIT
#include "collectors/openmp/gomp_runtime.h"

#include "collectors/probe/loaded_object.h"
#include "collectors/recording/unseen_calls.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>

namespace wideshot::openmp {

namespace {

#define WIDESHOT_GOMP_NAME(name, version, arguments, how) #name,
constexpr auto gompNames = std::to_array<const char *>({WIDESHOT_GOMP_FUNCTIONS(WIDESHOT_GOMP_NAME)});
#undef WIDESHOT_GOMP_NAME

constexpr const char *anchorName = "GOMP_barrier";

// A loaded object that has called. These form a list that only grows.
struct Caller
{
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    bool hasRuntime = false;
    Runtime runtime;
    const Caller *next = nullptr;
};

Runtime linkedRuntime; // that the program started with, and which all its code then calls
std::atomic<bool> hasLinkedRuntime = false;
std::atomic<const Caller *> firstCaller = nullptr;
constinit thread_local const Runtime *latestRuntime [[gnu::tls_model("initial-exec")]] = nullptr;

template <typename Find>
Runtime runtimeFoundBy(const Find &find)
{
    Runtime runtime;
    std::ranges::transform(gompNames, runtime.functions.begin(), find);
    runtime.hasOmpt = probe::LoadedObject(runtime[Gomp::GOMP_barrier]).find("__kmpc_fork_call") != nullptr;
    if (void *cancellation = runtime.hasOmpt ? nullptr : find("omp_get_cancellation"))
        runtime.allowsCancelling = reinterpret_cast<int (*)()>(cancellation);
    return runtime;
}

[[gnu::constructor]] void findLinkedRuntime()
{
    const wsrec::UnseenCalls unseen;
    if (dlsym(RTLD_NEXT, anchorName) != nullptr) {
        linkedRuntime = runtimeFoundBy([](const char *name) { return dlsym(RTLD_NEXT, name); });
        hasLinkedRuntime = true;
    }
    dlerror();
}

// The function that the code at an address would have reached without this library.
void *functionSeenFrom(const void *address, const char *name)
{
    const probe::LoadedObject object(address);
    void *own = object.find(name);
    void *global = dlsym(RTLD_NEXT, name);
    if (own == nullptr || global == nullptr)
        return own != nullptr ? own : global;
    return probe::LoadedObject(global).wasLoadedBefore(object) ? global : own;
}

// Its bounds, or else those of the one byte.
Caller objectAround(const void *code)
{
    const auto address = reinterpret_cast<std::uintptr_t>(code);
    Caller caller{address, address + 1};
    probe::MappedObject::any([&](const probe::MappedObject &object) {
        const auto *segment = object.segmentAround(code);
        if (segment != nullptr) {
            caller.begin = object.info.dlpi_addr + segment->p_vaddr;
            caller.end = caller.begin + segment->p_memsz;
        }
        return segment != nullptr;
    });
    return caller;
}

const Caller *remember(Caller caller, void *anchor)
{
    if (anchor != nullptr) {
        const probe::LoadedObject library(anchor);
        // It stays loaded, as its functions are kept.
        void *handle = library.keptHandle();
        caller.runtime = runtimeFoundBy([handle](const char *name) { return dlsym(handle, name); });
        caller.hasRuntime = true;
    }
    void *memory = std::malloc(sizeof caller);
    if (memory == nullptr)
        std::abort();
    auto *kept = new (memory) Caller(caller);
    kept->next = firstCaller;
    while (!firstCaller.compare_exchange_weak(kept->next, kept)) {
    }
    return kept;
}

const Caller *callerAt(const void *code)
{
    const auto address = reinterpret_cast<std::uintptr_t>(code);
    for (const Caller *caller = firstCaller; caller != nullptr; caller = caller->next) {
        if (address >= caller->begin && address < caller->end)
            return caller;
    }
    return remember(objectAround(code), functionSeenFrom(code, anchorName));
}

// A worker must not ask the dynamic linker, whose lock its master may hold: a library's constructor may run a region.
// So the first lookup, which is a master's, also settles this library's own code, to which tail calls return.
const Runtime &loadedRuntimeOf(const void *code)
{
    const int error = errno;
    if (firstCaller == nullptr)
        remember(objectAround(reinterpret_cast<const void *>(&loadedRuntimeOf)), nullptr);
    if (const Caller *caller = callerAt(code); caller->hasRuntime)
        latestRuntime = &caller->runtime;
    if (latestRuntime == nullptr) {
        void *anchor = probe::functionOfAnyObject(anchorName);
        if (anchor == nullptr) {
            std::fputs("wideshot: the program calls OpenMP, but has no runtime for it.\n", stderr);
            std::abort();
        }
        latestRuntime = &remember({}, anchor)->runtime;
    }
    errno = error;
    return *latestRuntime;
}

} // namespace

const Runtime &runtimeOf(const void *caller)
{
    return hasLinkedRuntime.load(std::memory_order_acquire) ? linkedRuntime : loadedRuntimeOf(caller);
}

void expectCallsTo(const Runtime &runtime)
{
    latestRuntime = &runtime;
}

} // namespace wideshot::openmp
