// SPDX-License-Identifier: MIT
#include "collectors/mpi/entry/module_loader.h"

#include "collectors/mpi/module.h"
#include "collectors/probe/loaded_object.h"

#include <algorithm>
#include <cstdio>

namespace wideshot::mpi {

__thread std::uintptr_t outerCall = 0;

namespace {

struct MpiFamily
{
    const char *symbol; // that its binary interface requires, and no other has
    const char *name;
    const char *module;
    const char *package;
};

constexpr std::array<MpiFamily, 2> mpiFamilies{{
    {"ompi_mpi_comm_world", "Open MPI", "libwideshot-openmpi.so", "libopenmpi-dev"},
    {"MPIR_Dup_fn", "MPICH", "libwideshot-mpich.so", "libmpich-dev"},
}};

using WrapFunction = decltype(&wideshotMpiWrap);

template <typename... Arguments>
void noticeUnrecordedMpi(const char *format, Arguments... arguments)
{
    static std::atomic_flag isNoticed;
    std::array<char, 1024> sentence{};
    std::snprintf(sentence.data(), sentence.size(), format, arguments...);
    noticeOnce(isNoticed, sentence.data());
}

WrapFunction loadModuleFor(const probe::LoadedObject &library)
{
    const auto isItsFamily = [&](const MpiFamily &each) { return library.find(each.symbol) != nullptr; };
    const auto *family = std::ranges::find_if(mpiFamilies, isItsFamily);
    if (family == mpiFamilies.end()) {
        noticeUnrecordedMpi("MPI calls were not recorded: the program's MPI is not compatible with %s or %s.",
                            mpiFamilies[0].name, mpiFamilies[1].name);
        return nullptr;
    }
    std::array<char, PATH_MAX> path{};
    void *module = probe::findModule(family->module, path) ? dlopen(path.data(), RTLD_NOW) : nullptr;
    if (module == nullptr) {
        noticeUnrecordedMpi("MPI calls were not recorded: %s could not be loaded. Build Wideshot where the headers of "
                            "%s are installed (%s).",
                            family->module, family->name, family->package);
        return nullptr;
    }
    const auto attach = reinterpret_cast<decltype(&wideshotMpiAttach)>(dlsym(module, "wideshotMpiAttach"));
    if (!attach(library.keptHandle())) {
        noticeUnrecordedMpi("MPI calls were not recorded: this %s is older than MPI 3.", family->name);
        return nullptr;
    }
    return reinterpret_cast<WrapFunction>(dlsym(module, "wideshotMpiWrap"));
}

} // namespace

// No lock may be held here: a thread that is loading a library holds the dynamic linker's, and may call MPI.
void *recorded(const char *name, void *function)
{
    static std::atomic<void *> firstInit;
    static std::atomic<WrapFunction> loadedWrap;

    // A library of serial stubs has no profiling interface.
    void *init = probe::isRecording() ? probe::LoadedObject(function).find("PMPI_Init") : nullptr;
    if (init == nullptr)
        return function;
    if (void *first = nullptr; !firstInit.compare_exchange_strong(first, init) && first != init) {
        noticeUnrecordedMpi("The program loaded %s. Only the calls of the first were recorded.", "two MPI libraries");
        return function;
    }
    WrapFunction wrap = loadedWrap;
    if (wrap == nullptr)
        loadedWrap = wrap = loadModuleFor(probe::LoadedObject(init));
    return wrap != nullptr ? wrap(name, function) : function;
}

} // namespace wideshot::mpi
