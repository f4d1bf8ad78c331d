// Rank 1 sends once rank 0 has long been waiting. It is a program, and a library for host.c.
#include "script.h"

#include <unistd.h>

int main(void)
{
    CALL(Init, NULL, NULL);
    beginScript();
    barrier();
    int number = 0;
    MPI_Request request;
    // Neither of these leaves anything unknown.
    CALL(Recv, &number, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    CALL(Irecv, &number, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
    CALL(Cancel, &request);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
    if (rank == 0) {
        CALL(Irecv, &number, 1, MPI_INT, 1, 1, WORLD, &request);
        CALL(Wait, &request, MPI_STATUS_IGNORE);
        expectMessage("Wait", 1, 1, sizeof number);
    } else {
        usleep(200000);
        CALL(Send, &number, 1, MPI_INT, 0, 1, WORLD);
        usleep(20000);
    }
    // Rank 0 need not wait for the root of this.
    CALL(Bcast, &number, 0, MPI_INT, 1, WORLD);
    expectPart("Bcast", 1, 0, 0);
    countCall("MPI_Finalize"), MPI_Finalize();
    endScript();
}
