// An MPI program that writes down what its recording must hold, in script.RANK, as tst_mpi lists a trace.
#pragma once

#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed at line %d\n", __LINE__), abort()))
// Makes a call and counts it.
#define CALL(name, ...) (countCall("MPI_" #name), MPI_##name(__VA_ARGS__))

enum { Unknown = -1, NoRoot = -1, MostNames = 200 };

static int rank;
static int size;
static FILE *script;
static const char *callNames[MostNames];
static long callCounts[MostNames];

static inline void countCall(const char *name)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    int place = 0;
    while (callNames[place] != NULL && strcmp(callNames[place], name) != 0)
        ++place;
    callNames[place] = name;
    ++callCounts[place];
    pthread_mutex_unlock(&mutex);
}

static inline void beginScript(void)
{
    CALL(Comm_rank, WORLD, &rank);
    CALL(Comm_size, WORLD, &size);
    char name[32];
    snprintf(name, sizeof name, "script.%d", rank);
    script = fopen(name, "w");
}

static inline void endScript(void)
{
    for (int place = 0; callNames[place] != NULL; ++place)
        fprintf(script, "rank %d calls %s %ld\n", rank, callNames[place], callCounts[place]);
    fclose(script);
}

// This rank has received it in the call of that name.
static inline void expectMessageOn(const char *communicator, const char *call, int from, int tag, int bytes)
{
    fprintf(script, "rank %d in MPI_%s from %d on %s: tag %d, %d bytes\n", rank, call, from, communicator, tag, bytes);
}

static inline void expectMessage(const char *call, int from, int tag, int bytes)
{
    expectMessageOn("MPI_COMM_WORLD", call, from, tag, bytes);
}

static inline void expectPartOn(const char *communicator, int members, const char *call, int root, int sent,
                                int received)
{
    fprintf(script, "rank %d in MPI_%s of %d on %s: root %d, %d sent, %d received\n", rank, call, members, communicator,
            root, sent, received);
}

static inline void expectPart(const char *call, int root, int sent, int received)
{
    expectPartOn("MPI_COMM_WORLD", size, call, root, sent, received);
}

static inline void barrier(void)
{
    CALL(Barrier, WORLD);
    expectPart("Barrier", NoRoot, 0, 0);
}
