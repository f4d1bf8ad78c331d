// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/mpi/module/call.h"
#include "collectors/mpi/module/communicators.h"

#include <algorithm>
#include <numeric>

namespace wideshot::mpi {

// A rank's part in a collective: the sizes of its buffers, as if it did not use MPI_IN_PLACE. An argument that MPI
// ignores on this rank may be anything, and is never looked at.
struct Part
{
    static constexpr std::uint64_t unknown = ~std::uint64_t{0};

    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    int root = -1; // in the world
};

// One block for each rank. The plain, `v` and `w` forms of a call give one or many counts, and one or many types.
template <typename Counts, typename Types>
struct Blocks
{
    Counts counts;
    Types types;

    [[nodiscard]] std::uint64_t of(int rank) const
    {
        if constexpr (!std::is_pointer_v<Counts>)
            return library.bytesOf(counts, types);
        else if constexpr (std::is_same_v<Types, MPI_Datatype>)
            return library.bytesOf(counts[rank], types);
        else
            return library.bytesOf(counts[rank], types[rank]);
    }

    [[nodiscard]] std::uint64_t ofAll(const Group &group) const
    {
        if constexpr (!std::is_pointer_v<Counts>) {
            return of(0) * group.size();
        } else if constexpr (std::is_same_v<Types, MPI_Datatype>) {
            return library.bytesOf(std::accumulate(counts, counts + group.size(), MPI_Count{0}), types);
        } else {
            std::uint64_t bytes = 0;
            for (int rank = 0; rank < group.size(); ++rank)
                bytes += of(rank);
            return bytes;
        }
    }
};

template <typename Counts, typename Types>
Blocks(Counts, Types) -> Blocks<Counts, Types>;

// Of an intercommunicator, the root has no block of its own, and the rest of its side takes no part.
struct Rooted
{
    bool isRoot;
    bool hasBlock;
    int root;

    Rooted(const Communicator &on, int given)
        : isRoot(on.isInter() ? given == MPI_ROOT : given == on.rank), hasBlock(given >= 0),
          root(isRoot ? on.local->worldRank(on.rank) : on.peers->worldRank(given))
    {
    }
};

struct Barrier
{
    static Part of(const Communicator &, MPI_Comm) { return {}; }
};

struct Broadcast
{
    static Part of(const Communicator &on, void *, MPI_Count count, MPI_Datatype type, int root, MPI_Comm)
    {
        const Rooted role(on, root);
        const std::uint64_t bytes = role.isRoot || role.hasBlock ? library.bytesOf(count, type) : 0;
        return {role.isRoot ? bytes : 0, role.isRoot ? 0 : bytes, role.root};
    }
};

// The `v` form has displacements between the counts and the type, here and below.
struct Gather
{
    static Part of(const Communicator &on, const void *own, MPI_Count count, MPI_Datatype type, void *, auto counts,
                   auto... rest)
    {
        const Rooted role(on, fromEnd<2>(rest...));
        const Blocks all{counts, fromEnd<3>(rest...)};
        Part part{0, role.isRoot ? all.ofAll(*on.peers) : 0, role.root};
        if (role.hasBlock)
            part.sent = own == MPI_IN_PLACE ? all.of(on.rank) : library.bytesOf(count, type);
        return part;
    }
};

struct Scatter
{
    static Part of(const Communicator &on, const void *, auto counts, auto... rest)
    {
        const Part part = Gather::of(on, fromEnd<5>(rest...), fromEnd<4>(rest...), fromEnd<3>(rest...), nullptr, counts,
                                     fromEnd<6>(rest...), fromEnd<2>(rest...), fromEnd<1>(rest...));
        return {part.received, part.sent, part.root};
    }
};

struct AllGather
{
    static Part of(const Communicator &on, const void *own, MPI_Count count, MPI_Datatype type, void *, auto counts,
                   auto... rest)
    {
        const Blocks all{counts, fromEnd<2>(rest...)};
        return {own == MPI_IN_PLACE ? all.of(on.rank) : library.bytesOf(count, type), all.ofAll(*on.peers)};
    }
};

struct AllToAll
{
    static Part of(const Communicator &on, const void *own, auto counts, auto types, void *, auto theirCounts,
                   auto theirTypes, MPI_Comm)
    {
        const std::uint64_t received = Blocks{theirCounts, theirTypes}.ofAll(*on.peers);
        return {own == MPI_IN_PLACE ? received : Blocks{counts, types}.ofAll(*on.peers), received};
    }

    static Part of(const Communicator &on, const void *own, auto counts, const void *, auto types, void *theirs,
                   auto theirCounts, const void *, auto theirTypes, MPI_Comm comm)
    {
        return of(on, own, counts, types, theirs, theirCounts, theirTypes, comm);
    }
};

struct Reduce
{
    static Part of(const Communicator &on, const void *, void *, MPI_Count count, MPI_Datatype type, MPI_Op, int root,
                   MPI_Comm)
    {
        const Rooted role(on, root);
        const std::uint64_t bytes = role.isRoot || role.hasBlock ? library.bytesOf(count, type) : 0;
        return {role.hasBlock ? bytes : 0, role.isRoot ? bytes : 0, role.root};
    }
};

struct AllReduce
{
    static Part of(const Communicator &, const void *, void *, MPI_Count count, MPI_Datatype type, MPI_Op, MPI_Comm)
    {
        const std::uint64_t bytes = library.bytesOf(count, type);
        return {bytes, bytes};
    }
};

struct ExclusiveScan
{
    static Part of(const Communicator &on, auto... arguments)
    {
        const Part part = AllReduce::of(on, arguments...);
        return {part.sent, on.rank == 0 ? 0 : part.received};
    }
};

struct ReduceScatter
{
    static Part of(const Communicator &on, const void *, void *, auto counts, MPI_Datatype type, MPI_Op, MPI_Comm)
    {
        const Blocks all{counts, type};
        return {all.ofAll(*on.local), all.of(on.rank)};
    }
};

struct Neighbours
{
    static Part of(const Communicator &, auto...) { return {Part::unknown, Part::unknown}; }
};

[[gnu::noinline]] inline void writePart(Call &call, std::uint32_t communicator, const Part &part)
{
    call.writeAtEnd<wsrec::Record::Collective>(communicator, call.id(), std::max(part.root + 1, 0), part.sent + 1,
                                               part.received + 1);
}

template <typename Pattern>
struct Collective
{
    static void after(Call &call, auto... arguments)
    {
        if (const Communicator on = communicators.find(fromEnd<1>(arguments...)))
            writePart(call, on.id, Pattern::of(on, arguments...));
    }
};

struct FileCollective
{
    static void after(Call &call, MPI_File file, auto...)
    {
        if (const Communicator on = communicators.ofFile(file))
            writePart(call, on.id, {Part::unknown, Part::unknown});
    }
};

} // namespace wideshot::mpi
