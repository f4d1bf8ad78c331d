// The program that the demo run was recorded from: a fire spreading over a sheet, cut into one strip per rank.
// One rank starts with five fires where the others have one, so it falls ever further behind.
//
// The sheet is tiny. Each phase does its work and then sleeps for as long as a real mesh would have taken, so that
// eight ranks can be recorded on two cores without disturbing each other.

#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <wideshot.h>

enum { Rows = 320, Columns = 64, Steps = 10, SweepsPerStep = 2, StepsPerSnapshot = 5, SlowRank = 5 };
enum { TagUp = 1, TagDown = 2 };

static int rank, ranks;
static float heat[Rows + 2][Columns]; // the first and last rows are the neighbours'
static float flux[Rows + 2][Columns];
static int burning;

static void take(double milliseconds)
{
    const long nanoseconds = (long)(milliseconds * 1e6 * (0.92 + 0.16 * drand48()));
    nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

// Open MPI calls this while it waits. Sleeping, where the C library would spin, keeps the cores free.
int sched_yield(void)
{
    return nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static float read_parameters(void)
{
    float radius = 0;
    if (rank == 0) {
        radius = 11;
        take(24);
    }
    MPI_Bcast(&radius, 1, MPI_FLOAT, 0, MPI_COMM_WORLD);
    return radius;
}

static void build_mesh(float radius)
{
    const int fires = rank == SlowRank ? 5 : 1;
    const int spacing = Rows / fires;
    radius *= 0.8f + 0.4f * (float)drand48();
    for (int y = 1; y <= Rows; ++y) {
        for (int x = 0; x < Columns; ++x)
            heat[y][x] = hypotf(y % spacing - spacing / 2, x - Columns / 2) < radius;
    }
    take(56);
}

static void exchange_halo(void)
{
    // Rows are small enough to be sent without waiting for the receiver.
    if (rank > 0)
        MPI_Send(heat[1], Columns, MPI_FLOAT, rank - 1, TagUp, MPI_COMM_WORLD);
    if (rank + 1 < ranks)
        MPI_Send(heat[Rows], Columns, MPI_FLOAT, rank + 1, TagDown, MPI_COMM_WORLD);
    if (rank > 0)
        MPI_Recv(heat[0], Columns, MPI_FLOAT, rank - 1, TagDown, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank + 1 < ranks)
        MPI_Recv(heat[Rows + 1], Columns, MPI_FLOAT, rank + 1, TagUp, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void diffuse(void)
{
    for (int y = 1; y <= Rows; ++y) {
        for (int x = 1; x < Columns - 1; ++x)
            flux[y][x] = 0.2f * (heat[y - 1][x] + heat[y + 1][x] + heat[y][x - 1] + heat[y][x + 1] - 4 * heat[y][x]);
    }
    take(56);
}

static void burn(void)
{
    burning = 0;
    for (int y = 1; y <= Rows; ++y) {
        for (int x = 0; x < Columns; ++x) {
            heat[y][x] += flux[y][x] + 0.5f * heat[y][x] * (1 - heat[y][x]);
            burning += heat[y][x] > 0.5f;
        }
    }
    take(16 + 0.012 * burning);
}

static void sweep(void)
{
    diffuse();
    burn();
    exchange_halo();
}

static void count_burning(void)
{
    int total = 0;
    take(12);
    MPI_Allreduce(&burning, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void time_step(void)
{
    for (int i = 0; i < SweepsPerStep; ++i)
        sweep();
    WIDESHOT_LEVEL("burning cells", "", burning);
    count_burning();
}

static void write_file(const float *sheet)
{
    FILE *file = fopen("snapshot.bin", "wb");
    if (!file || fwrite(sheet, sizeof heat[0], Rows * ranks, file) == 0 || fsync(fileno(file)) != 0 ||
        fclose(file) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    take(120);
}

static void write_snapshot(void)
{
    float *sheet = rank == 0 ? calloc(Rows * ranks, sizeof heat[0]) : NULL;
    MPI_Gather(heat[1], Rows * Columns, MPI_FLOAT, sheet, Rows * Columns, MPI_FLOAT, 0, MPI_COMM_WORLD);
    if (rank == 0)
        write_file(sheet);
    free(sheet);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void free_mesh(void)
{
    take(16);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    srand48(rank);
    build_mesh(read_parameters());
    for (int step = 1; step <= Steps; ++step) {
        time_step();
        if (step % StepsPerSnapshot == 0)
            write_snapshot();
    }
    free_mesh();
    MPI_Finalize();
    return 0;
}
