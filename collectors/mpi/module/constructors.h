// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/mpi/module/requests.h"

namespace wideshot::mpi {

struct Initialize
{
    static void after(Call &, auto...)
    {
        int level = MPI_THREAD_MULTIPLE;
        library.queryThread(&level);
        isThreaded = level == MPI_THREAD_MULTIPLE;
        communicators.start();
    }
};

// The parent comes first, and the new communicator last.
struct Construct
{
    static void after(Call &call, MPI_Comm parent, auto... rest)
    {
        communicators.add(*fromEnd<1>(rest...), {call.name(), parent});
    }
};

struct Duplicate
{
    static void after(Call &call, MPI_Comm parent, auto... rest)
    {
        communicators.addDuplicate(*fromEnd<1>(rest...), {call.name(), parent});
    }
};

struct StartDuplicate
{
    static void after(Call &call, MPI_Comm parent, auto... rest)
    {
        Duplicate::after(call, parent, fromEnd<2>(rest...));
        requests.start(call, *fromEnd<1>(rest...), {});
    }
};

// Threads may construct these side by side, with different tags.
struct ConstructAmongGroup
{
    static void after(Call &call, MPI_Comm parent, MPI_Group, int tag, MPI_Comm *made)
    {
        communicators.add(*made, {call.name(), parent, static_cast<std::uint64_t>(tag)});
    }
};

// Its two sides have different parents, and only their leaders need agree on the tag.
struct ConstructBetweenGroups
{
    static void after(Call &call, auto... arguments) { communicators.add(*fromEnd<1>(arguments...), {call.name()}); }
};

struct ConstructFromGroups
{
    static void after(Call &call, auto... arguments)
    {
        communicators.add(*fromEnd<1>(arguments...), {call.name(), std::nullopt, hashOf(fromEnd<4>(arguments...))});
    }
};

struct OpenFile
{
    static void after(Call &call, MPI_Comm parent, auto... rest)
    {
        communicators.addFile(*fromEnd<1>(rest...), {call.name(), parent});
    }
};

struct NameCommunicator
{
    static void after(Call &, MPI_Comm comm, const char *name) { communicators.setName(comm, name); }
};

// Libraries free theirs from the callbacks of attributes, inside other calls. The handle may be used again even so.
struct FreeCommunicator : State
{
    static void before(MPI_Comm *comm)
    {
        if (comm != nullptr && *comm != library.world && *comm != library.self)
            communicators.forget(*comm);
    }
};

} // namespace wideshot::mpi
