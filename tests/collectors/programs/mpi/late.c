// Rank 1 sends once rank 0 has long been waiting. It is a program, and a library for host.c.
#include "script.h"

#include <unistd.h>

int main(void)
{
    CALL(Init, NULL, NULL);
    beginScript();
    barrier();
    int number = 0;
    if (rank == 0) {
        MPI_Request request;
        CALL(Irecv, &number, 1, MPI_INT, 1, 1, WORLD, &request);
        CALL(Wait, &request, MPI_STATUS_IGNORE);
        expectMessage("Wait", 1, 1, sizeof number);
    } else {
        usleep(200000);
        CALL(Send, &number, 1, MPI_INT, 0, 1, WORLD);
    }
    countCall("MPI_Finalize"), MPI_Finalize();
    endScript();
}
