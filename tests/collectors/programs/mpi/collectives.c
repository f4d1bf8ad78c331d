// Collectives, communicators, windows and files, on three ranks.
#include "script.h"

static int out[64];
static int in[64];
static const int counts[] = {1, 2, 3};
static const int places[] = {0, 8, 16};

// What MPI ignores is invalid.
static void useRoots(void)
{
    const int root = 1;
    const int isRoot = rank == root;
    const int own = 4 * counts[rank];
    const MPI_Datatype ofRoot = isRoot ? MPI_INT : MPI_DATATYPE_NULL;
    const MPI_Datatype ofOthers = isRoot ? MPI_DATATYPE_NULL : MPI_INT;
    void *inPlace = isRoot ? MPI_IN_PLACE : out;
    CALL(Bcast, in, 5, MPI_INT, root, WORLD);
    expectPart("Bcast", root, isRoot ? 20 : 0, isRoot ? 0 : 20);
    CALL(Reduce, inPlace, in, 3, MPI_INT, MPI_SUM, root, WORLD);
    expectPart("Reduce", root, 12, isRoot ? 12 : 0);
    CALL(Gather, inPlace, 2, ofOthers, in, 2, ofRoot, root, WORLD);
    expectPart("Gather", root, 8, isRoot ? 24 : 0);
    CALL(Gatherv, out, counts[rank], MPI_INT, in, isRoot ? counts : NULL, places, ofRoot, root, WORLD);
    expectPart("Gatherv", root, own, isRoot ? 24 : 0);
    CALL(Scatter, in, 2, ofRoot, out, 2, MPI_INT, root, WORLD);
    expectPart("Scatter", root, isRoot ? 24 : 0, 8);
    CALL(Scatterv, in, isRoot ? counts : NULL, places, ofRoot, inPlace, counts[rank], ofOthers, root, WORLD);
    expectPart("Scatterv", root, isRoot ? 24 : 0, own);
}

static void useAllRanks(void)
{
    const int own = 4 * counts[rank];
    const int same[] = {counts[rank], counts[rank], counts[rank]};
    const MPI_Datatype types[] = {MPI_BYTE, MPI_BYTE, MPI_BYTE};
    CALL(Allreduce, MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, WORLD);
    expectPart("Allreduce", NoRoot, 8, 8);
    CALL(Scan, out, in, 1, MPI_INT, MPI_SUM, WORLD);
    expectPart("Scan", NoRoot, 4, 4);
    CALL(Exscan, out, in, 1, MPI_INT, MPI_SUM, WORLD);
    expectPart("Exscan", NoRoot, 4, rank == 0 ? 0 : 4);
    CALL(Allgather, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    expectPart("Allgather", NoRoot, 8, 24);
    CALL(Allgatherv, MPI_IN_PLACE, 9, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, WORLD);
    expectPart("Allgatherv", NoRoot, own, 24);
    CALL(Alltoall, MPI_IN_PLACE, 9, MPI_DATATYPE_NULL, in, 1, MPI_INT, WORLD);
    expectPart("Alltoall", NoRoot, 12, 12);
    CALL(Alltoallv, out, counts, places, MPI_INT, in, same, places, MPI_INT, WORLD);
    expectPart("Alltoallv", NoRoot, 24, 3 * own);
    CALL(Alltoallw, out, counts, places, types, in, same, places, types, WORLD);
    expectPart("Alltoallw", NoRoot, 6, 3 * counts[rank]);
    CALL(Reduce_scatter, out, in, counts, MPI_INT, MPI_SUM, WORLD);
    expectPart("Reduce_scatter", NoRoot, 24, own);
    CALL(Reduce_scatter_block, out, in, 2, MPI_INT, MPI_SUM, WORLD);
    expectPart("Reduce_scatter_block", NoRoot, 24, 8);

    MPI_Request requests[2];
    CALL(Ibarrier, WORLD, &requests[0]);
    CALL(Iallreduce, out, in, 1, MPI_INT, MPI_SUM, WORLD, &requests[1]);
    CALL(Waitall, 2, requests, MPI_STATUSES_IGNORE);
}

static void meetAndFree(MPI_Comm comm, const char *label, int members)
{
    CALL(Barrier, comm);
    expectPartOn(label, members, "Barrier", NoRoot, 0, 0);
    CALL(Comm_free, &comm);
}

// They are first used in another order on each side, and differ in nothing but the order of their construction.
static void duplicate(void)
{
    MPI_Comm first, second;
    MPI_Request requests[2];
    CALL(Comm_dup, WORLD, &first);
    CALL(Comm_dup, WORLD, &second);
    if (rank == 0) {
        CALL(Isend, out, 1, MPI_INT, 1, 0, first, &requests[0]);
        CALL(Isend, out, 2, MPI_INT, 1, 0, second, &requests[1]);
        CALL(Waitall, 2, requests, MPI_STATUSES_IGNORE);
    } else if (rank == 1) {
        CALL(Recv, in, 9, MPI_INT, 0, 0, second, MPI_STATUS_IGNORE);
        CALL(Recv, in, 9, MPI_INT, 0, 0, first, MPI_STATUS_IGNORE);
        expectMessageOn("MPI_Comm_dup of ranks 0-2", "Recv", 0, 0, 4);
        expectMessageOn("MPI_Comm_dup 2 of ranks 0-2", "Recv", 0, 0, 8);
    }
    CALL(Comm_free, &first), CALL(Comm_free, &second);

    CALL(Comm_idup, WORLD, &first, &requests[0]);
    CALL(Wait, &requests[0], MPI_STATUS_IGNORE);
    CALL(Comm_set_name, first, "solver");
    meetAndFree(first, "solver", 3);
    CALL(Barrier, MPI_COMM_SELF);
    expectPartOn("MPI_COMM_SELF", 1, "Barrier", NoRoot, 0, 0);
}

// Ranks 2 and 0, in that order, are one side, and rank 1 is the other.
static void split(void)
{
    MPI_Comm side, between, merged;
    CALL(Comm_split, WORLD, rank % 2, -rank, &side);
    const char *label = rank == 1 ? "MPI_Comm_split of rank 1" : "MPI_Comm_split of ranks 0, 2";
    CALL(Bcast, in, 0, MPI_INT, 0, side);
    expectPartOn(label, rank == 1 ? 1 : 2, "Bcast", rank == 1 ? 1 : 2, 0, 0);

    CALL(Intercomm_create, side, 0, WORLD, rank == 1 ? 2 : 1, 7, &between);
    label = "MPI_Intercomm_create of ranks 0-2";
    if (rank == 0)
        CALL(Send, out, 1, MPI_INT, 0, 3, between);
    if (rank == 1) {
        CALL(Recv, in, 1, MPI_INT, MPI_ANY_SOURCE, 3, between, MPI_STATUS_IGNORE);
        expectMessageOn(label, "Recv", 0, 3, 4);
    }
    const int roots[] = {MPI_ROOT, 1, MPI_PROC_NULL};
    CALL(Gather, out, 1, MPI_INT, in, 1, MPI_INT, roots[rank], between);
    expectPartOn(label, 3, "Gather", 0, rank == 1 ? 4 : 0, rank == 0 ? 4 : 0);
    CALL(Intercomm_merge, between, rank % 2, &merged);
    meetAndFree(merged, "MPI_Intercomm_merge of ranks 0-2", 3);
    CALL(Comm_free, &between), CALL(Comm_free, &side);
}

static void leaveRanksOut(void)
{
    MPI_Comm some;
    CALL(Comm_split, WORLD, rank == 0 ? MPI_UNDEFINED : 0, 0, &some);
    if (rank == 0)
        return;
    MPI_Group group;
    MPI_Comm again;
    MPI_Comm_group(some, &group);
    CALL(Comm_create_group, WORLD, group, 5, &again);
    MPI_Group_free(&group);
    meetAndFree(some, "MPI_Comm_split of ranks 1-2", 2);
    meetAndFree(again, "MPI_Comm_create_group of ranks 1-2", 2);
}

static void useTopology(void)
{
    MPI_Comm ring;
    CALL(Cart_create, WORLD, 1, &size, counts, 0, &ring);
    CALL(Neighbor_allgather, out, 1, MPI_INT, in, 1, MPI_INT, ring);
    expectPartOn("MPI_Cart_create of ranks 0-2", 3, "Neighbor_allgather", NoRoot, Unknown, Unknown);
    CALL(Comm_free, &ring);
}

// The MPI makes calls of its own for these.
static void useWindowAndFile(void)
{
    MPI_Win window;
    int *memory;
    CALL(Win_allocate, 64, 4, MPI_INFO_NULL, WORLD, &memory, &window);
    CALL(Win_fence, 0, window);
    CALL(Put, &rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, window);
    CALL(Win_fence, 0, window);
    CHECK(*memory == (rank + size - 1) % size);
    CALL(Win_free, &window);

    MPI_File file;
    CALL(File_open, WORLD, "ranks", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    CALL(File_write_at_all, file, 4 * rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    expectPartOn("MPI_File_open of ranks 0-2", 3, "File_write_at_all", NoRoot, Unknown, Unknown);
    CALL(File_sync, file), barrier(), CALL(File_sync, file);
    CALL(File_read_at, file, 4 * rank, in, 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(in[0] == rank);
    CALL(File_close, &file);

    // Files of their own, with different numbers of calls.
    char name[64];
    snprintf(name, sizeof name, "MPI_File_open of rank %d", rank);
    CALL(File_open, MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    for (int turn = 0; turn <= rank; ++turn) {
        CALL(File_write_all, file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
        expectPartOn(name, 1, "File_write_all", NoRoot, Unknown, Unknown);
    }
    CALL(File_close, &file);
}

int main(void)
{
    CALL(Init, NULL, NULL);
    beginScript();
    useRoots();
    useAllRanks();
    duplicate();
    split();
    leaveRanksOut();
    useTopology();
    useWindowAndFile();
    countCall("MPI_Finalize"), MPI_Finalize();
    endScript();
}
