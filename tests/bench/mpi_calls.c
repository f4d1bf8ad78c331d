// Makes one kind of MPI call again and again on one rank, and prints the number of calls and the nanoseconds of each.
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { Calls = 1500000 };

static double out[128];
static double in[128];

static int sendToNobody(void)
{
    MPI_Send(out, 128, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    return 1;
}

static int exchange(void)
{
    MPI_Request request;
    MPI_Irecv(in, 128, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Send(out, 128, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return 3;
}

static int reduce(void)
{
    MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return 1;
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    const char *kind = arguments[1];
    int (*round)(void) = strcmp(kind, "null") == 0 ? sendToNobody : strcmp(kind, "messages") == 0 ? exchange : reduce;
    const double begin = MPI_Wtime();
    int calls = 0;
    while (calls < Calls)
        calls += round();
    printf("calls: %d %f\n", calls, (MPI_Wtime() - begin) * 1e9 / calls);
    MPI_Finalize();
}
