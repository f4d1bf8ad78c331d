// SPDX-License-Identifier: MIT
#pragma once

#include <mpi.h>

#include <cstdint>

// The module is not linked to the MPI, whose file name differs between builds that have one binary interface.
// This is all that it asks of it, and all that differs between Open MPI and MPICH.
namespace wideshot::mpi {

// clang-format off
#define WIDESHOT_MPI_INQUIRIES(X) \
    X(Comm_group, commGroup) X(Comm_rank, commRank) X(Comm_remote_group, commRemoteGroup) X(Comm_size, commSize) \
    X(Comm_test_inter, commTestInter) X(Error_class, errorClass) X(Group_free, groupFree) X(Group_size, groupSize) \
    X(Group_translate_ranks, groupTranslateRanks) X(Initialized, initialized) X(Query_thread, queryThread) \
    X(Type_size_x, typeSize)
// clang-format on

struct Library
{
#define WIDESHOT_MPI_MEMBER(name, member) decltype(&PMPI_##name) member; // NOLINT(bugprone-macro-parentheses)
    WIDESHOT_MPI_INQUIRIES(WIDESHOT_MPI_MEMBER)

    MPI_Comm world;
    MPI_Comm self;
    MPI_Comm noCommunicator;
    MPI_Request emptyRequest;

    [[nodiscard]] bool attach(void *handle);

    [[nodiscard]] std::uint64_t bytesOf(MPI_Count count, MPI_Datatype type) const
    {
        MPI_Count size = 0;
        // Without elements, the type need not be valid.
        if (count != 0)
            typeSize(type, &size);
        return count * size;
    }

    [[nodiscard]] bool isOfClass(int result, int wanted) const
    {
        int found = MPI_SUCCESS;
        return result != MPI_SUCCESS && errorClass(result, &found) == MPI_SUCCESS && found == wanted;
    }

    // A message that was too long for its buffer is used up too.
    [[nodiscard]] bool hasReceived(int result) const
    {
        return result == MPI_SUCCESS || isOfClass(result, MPI_ERR_TRUNCATE);
    }

    // One handle stands for many operations that were complete as soon as they were started.
    [[nodiscard]] bool isCompleteAtOnce(MPI_Request request) const
    {
#ifdef OPEN_MPI
        return request == emptyRequest;
#else
        constexpr unsigned builtIn = 1;
        return static_cast<unsigned>(request) >> 30 == builtIn;
#endif
    }
};

inline Library library;

// The fields of a status are part of the binary interface. Asking for them would cost as much as all the rest.
[[nodiscard]] inline std::uint64_t receivedBytes(const MPI_Status &status)
{
#ifdef OPEN_MPI
    return status._ucount;
#else
    const std::uint64_t high = static_cast<unsigned>(status.count_hi_and_cancelled) >> 1;
    return (high << 32) | static_cast<unsigned>(status.count_lo);
#endif
}

[[nodiscard]] inline bool wasCancelled(const MPI_Status &status)
{
#ifdef OPEN_MPI
    return status._cancelled != 0;
#else
    return (status.count_hi_and_cancelled & 1) != 0;
#endif
}

} // namespace wideshot::mpi
