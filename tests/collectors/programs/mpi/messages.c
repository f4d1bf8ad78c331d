// Point-to-point calls round a ring. Each rank sends to the next; a message with tag N has N bytes.
#include "script.h"

#include <setjmp.h>

enum { Many = 100 };

static char out[1 << 20];
static char in[Many][256];
static int next;
static int previous;

#define SEND(name, tag, ...) CALL(name, out, tag, MPI_BYTE, next, tag, WORLD, ##__VA_ARGS__)
#define RECEIVE(name, tag, last) CALL(name, in[(tag) % Many], 256, MPI_BYTE, previous, tag, WORLD, last)

static void expectTags(const char *call, int first, int count)
{
    for (int tag = first; tag < first + count; ++tag)
        expectMessage(call, previous, tag, tag);
}

static void sendInAllModes(void)
{
    static char attached[1 << 19];
    CALL(Buffer_attach, attached, sizeof attached);
    MPI_Request requests[12];
    for (int tag = 1; tag <= 8; ++tag)
        RECEIVE(Irecv, tag, &requests[tag - 1]);
    barrier();
    SEND(Send, 1), SEND(Bsend, 2), SEND(Ssend, 3), SEND(Rsend, 4);
    SEND(Isend, 5, &requests[8]), SEND(Ibsend, 6, &requests[9]);
    SEND(Issend, 7, &requests[10]), SEND(Irsend, 8, &requests[11]);
    CALL(Waitall, 12, requests, MPI_STATUSES_IGNORE);
    expectTags("Waitall", 1, 8);
}

static void startMany(MPI_Request *requests, int count)
{
    for (int place = 0; place < count; ++place) {
        RECEIVE(Irecv, 10 + place, &requests[2 * place]);
        SEND(Isend, 10 + place, &requests[2 * place + 1]);
    }
}

static void completeInAllForms(int count)
{
    MPI_Request requests[2 * Many];
    MPI_Status statuses[2 * Many];
    int indices[2 * Many];
    int done = 0;
    int flag = 0;
#define UNTIL(condition, name, ...)                                                                                    \
    startMany(requests, count);                                                                                        \
    do                                                                                                                 \
        CALL(name, 2 * count, requests, __VA_ARGS__);                                                                  \
    while (!(condition));                                                                                              \
    expectTags(#name, 10, count)
    UNTIL(statuses[0].MPI_TAG == 10, Waitall, statuses);
    UNTIL(flag, Testall, &flag, MPI_STATUSES_IGNORE);
    UNTIL(done == MPI_UNDEFINED, Waitany, &done, MPI_STATUS_IGNORE);
    UNTIL(flag && done == MPI_UNDEFINED, Testany, &done, &flag, statuses);
    UNTIL(done == MPI_UNDEFINED, Waitsome, &done, indices, MPI_STATUSES_IGNORE);
    UNTIL(done == MPI_UNDEFINED, Testsome, &done, indices, statuses);

    startMany(requests, 1);
    for (flag = 0; !flag;)
        CALL(Test, &requests[0], &flag, MPI_STATUS_IGNORE);
    CALL(Wait, &requests[1], MPI_STATUS_IGNORE);
    CALL(Wait, &requests[1], MPI_STATUS_IGNORE);
    expectTags("Test", 10, 1);
}

static void receiveFromAnybody(void)
{
    barrier();
    SEND(Bsend, 21);
    CALL(Recv, in, 256, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    expectTags("Recv", 21, 1);
    MPI_Request request;
    CALL(Irecv, in, 256, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    SEND(Send, 22);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
    expectTags("Wait", 22, 1);
    CALL(Sendrecv, out, 23, MPI_BYTE, next, 23, in, 256, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
         MPI_STATUS_IGNORE);
    expectTags("Sendrecv", 23, 1);
    CALL(Sendrecv_replace, out, 24, MPI_BYTE, next, 24, previous, 24, WORLD, MPI_STATUS_IGNORE);
    expectTags("Sendrecv_replace", 24, 1);
}

// Messages go to receives in the order of their posts, not of their completions.
static void completeOutOfOrder(void)
{
    MPI_Request requests[2];
    for (int place = 0; place < 2; ++place)
        CALL(Irecv, in[place], 256, MPI_BYTE, previous, 0, WORLD, &requests[place]);
    CALL(Send, out, 1, MPI_BYTE, next, 0, WORLD);
    CALL(Send, out, 2, MPI_BYTE, next, 0, WORLD);
    CALL(Waitall, 1, &requests[1], MPI_STATUSES_IGNORE);
    CALL(Wait, &requests[0], MPI_STATUS_IGNORE);
    expectMessage("Wait", previous, 0, 1);
    expectMessage("Waitall", previous, 0, 2);
}

static void usePersistentRequests(void)
{
    MPI_Request requests[2];
    RECEIVE(Recv_init, 30, &requests[0]);
    SEND(Send_init, 30, &requests[1]);
    CALL(Startall, 2, requests);
    CALL(Waitall, 2, requests, MPI_STATUSES_IGNORE);
    CALL(Waitall, 2, requests, MPI_STATUSES_IGNORE);
    expectTags("Waitall", 30, 1);
    CALL(Start, &requests[0]), CALL(Start, &requests[1]);
    for (int place = 0; place < 2; ++place) {
        CALL(Wait, &requests[place], MPI_STATUS_IGNORE);
        CALL(Request_free, &requests[place]);
    }
    expectTags("Wait", 30, 1);
}

// Nobody has received the first message when the second starts, so Open MPI gives the request another handle.
static void restartBufferedSend(void)
{
    static char received[100000];
    MPI_Request request;
    CALL(Bsend_init, out, sizeof received, MPI_BYTE, next, 31, WORLD, &request);
    for (int round = 0; round < 3; ++round) {
        round == 1 ? CALL(Startall, 1, &request) : CALL(Start, &request);
        CALL(Wait, &request, MPI_STATUS_IGNORE);
    }
    CALL(Request_free, &request);
    barrier();
    for (int round = 0; round < 3; ++round) {
        CALL(Recv, received, sizeof received, MPI_BYTE, previous, 31, WORLD, MPI_STATUS_IGNORE);
        expectMessage("Recv", previous, 31, sizeof received);
    }
}

static void probe(void)
{
    SEND(Bsend, 40), SEND(Bsend, 41);
    MPI_Message message;
    CALL(Probe, previous, 40, WORLD, MPI_STATUS_IGNORE);
    CALL(Mprobe, MPI_ANY_SOURCE, 40, WORLD, &message, MPI_STATUS_IGNORE);
    CALL(Mrecv, in, 256, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    expectTags("Mrecv", 40, 1);
    int flag = 0;
    while (!flag)
        CALL(Improbe, previous, MPI_ANY_TAG, WORLD, &flag, &message, MPI_STATUS_IGNORE);
    MPI_Request request;
    CALL(Imrecv, in, 256, MPI_BYTE, &message, &request);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
    expectTags("Wait", 41, 1);
    for (int count = 0; count < 1000; ++count)
        CALL(Iprobe, MPI_ANY_SOURCE, 42, WORLD, &flag, MPI_STATUS_IGNORE);
}

static void talkToNobody(void)
{
    MPI_Request requests[3];
    MPI_Message message;
    CALL(Send, out, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
    CALL(Recv, in, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    CALL(Isend, out, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    CALL(Irecv, in, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    CALL(Mprobe, MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
    CALL(Imrecv, in, 1, MPI_BYTE, &message, &requests[2]);
    CALL(Waitall, 3, requests, MPI_STATUSES_IGNORE);
}

static void giveUpRequests(void)
{
    MPI_Request request;
    RECEIVE(Irecv, 50, &request);
    CALL(Cancel, &request);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
    barrier();
    SEND(Issend, 50, &request);
    CALL(Request_free, &request);
    RECEIVE(Recv, 50, MPI_STATUS_IGNORE);
    expectTags("Recv", 50, 1);
}

static void lookAtRequests(void)
{
    for (int round = 0; round < 2; ++round) {
        MPI_Request request;
        RECEIVE(Irecv, 51, &request);
        SEND(Send, 51);
        for (int flag = 0; !flag;)
            CALL(Request_get_status, request, &flag, MPI_STATUS_IGNORE);
        round == 0 ? CALL(Request_free, &request) : CALL(Wait, &request, MPI_STATUS_IGNORE);
        expectTags("Request_get_status", 51, 1);
    }
}

// The second type is likely to get the handle of the first.
static void useDerivedTypes(void)
{
    static double received[1 << 16];
    for (int blocks = 3; blocks <= 30000; blocks *= 10000) {
        MPI_Datatype type;
        MPI_Type_vector(blocks, 1, 2, MPI_DOUBLE, &type);
        MPI_Type_commit(&type);
        MPI_Request request;
        CALL(Isend, out, 2, type, next, 60, WORLD, &request);
        MPI_Type_free(&type);
        CALL(Recv, received, 1 << 16, MPI_DOUBLE, previous, 60, WORLD, MPI_STATUS_IGNORE);
        CALL(Wait, &request, MPI_STATUS_IGNORE);
        expectMessage("Recv", previous, 60, 2 * blocks * 8);
    }
}

static void fail(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK(CALL(Send, out, 1, MPI_BYTE, size, 70, WORLD) != MPI_SUCCESS);
    CHECK(CALL(Send, out, 1, MPI_DATATYPE_NULL, next, 70, WORLD) != MPI_SUCCESS);
    CHECK(CALL(Bcast, out, 1, MPI_BYTE, size, WORLD) != MPI_SUCCESS);
    CHECK(CALL(Wait, NULL, MPI_STATUS_IGNORE) != MPI_SUCCESS);

    SEND(Bsend, 70), SEND(Bsend, 71);
    CHECK(CALL(Recv, in, 1, MPI_BYTE, previous, 70, WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    expectTags("Recv", 70, 1);
    MPI_Request request;
    CALL(Irecv, in, 1, MPI_BYTE, previous, 71, WORLD, &request);
    CHECK(CALL(Waitall, 1, &request, MPI_STATUSES_IGNORE) != MPI_SUCCESS);
    expectTags("Waitall", 71, 1);
}

static jmp_buf escape;

static void leaveHandler(MPI_Comm *comm, int *error, ...)
{
    longjmp(escape, 1);
}

static void escapeFromCall(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(leaveHandler, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (setjmp(escape) == 0)
        CALL(Ssend, out, -1, MPI_BYTE, next, 0, WORLD);
    CALL(Comm_size, WORLD, &size);
}

static void useFourthVersion(void)
{
#if MPI_VERSION >= 4
    MPI_Request request;
    countCall("MPI_Irecv"), MPI_Irecv_c(in, 256, MPI_BYTE, previous, 80, WORLD, &request);
    countCall("MPI_Send"), MPI_Send_c(out, 80, MPI_BYTE, next, 80, WORLD);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
    CALL(Isendrecv, out, 81, MPI_BYTE, next, 81, in, 256, MPI_BYTE, previous, 81, WORLD, &request);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
    expectTags("Wait", 80, 2);
#endif
}

int main(void)
{
    CALL(Init, NULL, NULL);
    beginScript();
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    sendInAllModes();
    completeInAllForms(2);
    completeInAllForms(Many);
    receiveFromAnybody();
    completeOutOfOrder();
    usePersistentRequests();
    restartBufferedSend();
    probe();
    talkToNobody();
    giveUpRequests();
    lookAtRequests();
    useDerivedTypes();
    useFourthVersion();
    fail();
    escapeFromCall();
    countCall("MPI_Finalize"), MPI_Finalize();
    endScript();
}
