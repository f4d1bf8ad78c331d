// A library for host.c that is built without MPI, and has stubs of its own in its place.
#include <stdio.h>

__attribute__((weak)) int MPI_Win_sync(int window);

int MPI_Comm_rank(const char *comm, int *rank)
{
    *rank = *comm;
    return 0;
}

int main(void)
{
    int rank = 0;
    MPI_Comm_rank("*", &rank);
    printf("the stub gave %d, weak %d\n", rank, MPI_Win_sync != NULL);
    return 0;
}
