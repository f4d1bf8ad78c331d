// SPDX-License-Identifier: MIT
#include "collectors/mpi/module/library.h"

#include <dlfcn.h>

namespace wideshot::mpi {

bool Library::attach(void *handle)
{
    bool isWhole = true;
    const auto find = [&]<typename Pointer>(Pointer &pointer, const char *name, void *found = nullptr) {
        pointer = reinterpret_cast<Pointer>(found != nullptr ? found : dlsym(handle, name));
        isWhole = isWhole && pointer != nullptr;
    };
#define WIDESHOT_MPI_FIND(name, member) find(member, "PMPI_" #name);
    WIDESHOT_MPI_INQUIRIES(WIDESHOT_MPI_FIND)

#ifdef OPEN_MPI
    // A program that names one of the library's objects holds it, and the library's own is not used.
    const auto findObject = [&](auto &pointer, const char *name) { find(pointer, name, dlsym(RTLD_DEFAULT, name)); };
    findObject(world, "ompi_mpi_comm_world");
    findObject(self, "ompi_mpi_comm_self");
    findObject(noCommunicator, "ompi_mpi_comm_null");
    findObject(emptyRequest, "ompi_request_empty");
#else
    world = MPI_COMM_WORLD;
    self = MPI_COMM_SELF;
    noCommunicator = MPI_COMM_NULL;
#endif
    return isWhole;
}

} // namespace wideshot::mpi
