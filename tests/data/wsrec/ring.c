// version-1.wsrec is a recording of this program, and must never be made anew: each release has to open it.
//
//     mpicc.mpich -finstrument-functions ring.c -o ring
//     mpiexec.mpich -n 2 wideshot-collect -o version-1.wsrec --probe getppid --metric page-faults -- ./ring
#include <mpi.h>
#include <unistd.h>
#include <wideshot.h>

static void exchange(int other, int step)
{
    char in[100];
    char out[100] = {0};
    MPI_Request requests[2];
    MPI_Irecv(in, sizeof in, MPI_BYTE, other, step, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 10 * step, MPI_BYTE, other, step, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 1; step <= 3; ++step) {
        WIDESHOT_BEGIN("step");
        getppid();
        exchange(1 - rank, step);
        MPI_Allreduce(MPI_IN_PLACE, &argc, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        WIDESHOT_LEVEL("residual", "", 1.0 / (1 << step));
        WIDESHOT_END();
    }
    WIDESHOT_MARK("done");
    return MPI_Finalize();
}
