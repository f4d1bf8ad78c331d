// Threads that are in MPI at once, on two ranks. Each has its own tag, and sends sizes that tell its messages apart.
#include "script.h"

enum { Threads = 3, Rounds = 20, AtOnce = 10 };

static void *exchange(void *argument)
{
    const int tag = (int)(long)argument;
    char out[Rounds + AtOnce] = {0};
    char in[AtOnce][Rounds + AtOnce];
    for (int round = 0; round < Rounds; ++round) {
        MPI_Request requests[2 * AtOnce];
        for (int place = 0; place < AtOnce; ++place) {
            CALL(Irecv, in[place], sizeof in[0], MPI_BYTE, 1 - rank, tag, WORLD, &requests[place]);
            CALL(Isend, out, round + place, MPI_BYTE, 1 - rank, tag, WORLD, &requests[AtOnce + place]);
            expectMessage("Testany", 1 - rank, tag, round + place);
        }
        for (int flag = 0, index = 0; !flag || index != MPI_UNDEFINED; sched_yield())
            CALL(Testany, 2 * AtOnce, requests, &index, &flag, MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void *complete(void *request)
{
    CALL(Wait, request, MPI_STATUS_IGNORE);
    expectMessage("Wait", 1 - rank, Threads, sizeof(int));
    return NULL;
}

int main(void)
{
    int level = 0;
    CALL(Init_thread, NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    CHECK(level == MPI_THREAD_MULTIPLE);
    beginScript();
    pthread_t threads[Threads + 1];
    for (long tag = 0; tag < Threads; ++tag)
        pthread_create(&threads[tag], NULL, exchange, (void *)tag);
    MPI_Request request;
    CALL(Irecv, &level, 1, MPI_INT, 1 - rank, Threads, WORLD, &request);
    pthread_create(&threads[Threads], NULL, complete, &request);
    CALL(Send, &rank, 1, MPI_INT, 1 - rank, Threads, WORLD);
    for (int place = 0; place <= Threads; ++place)
        pthread_join(threads[place], NULL);
    countCall("MPI_Finalize"), MPI_Finalize();
    endScript();
}
