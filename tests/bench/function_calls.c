// Prints the nanoseconds of one call of a tiny function, or with -DREGIONS, of one with a region in it.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <wideshot.h>

static volatile long work;

static __attribute__((noinline)) void tiny(void)
{
#ifdef REGIONS
    WIDESHOT_SCOPE("tiny region");
#endif
    ++work;
}

static __attribute__((no_instrument_function)) double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int count, char **arguments)
{
    const long calls = count > 1 ? atol(arguments[1]) : 1;
    const double begin = nanoseconds();
    for (long call = 0; call < calls; ++call)
        tiny();
    printf("%f\n", (nanoseconds() - begin) / (double)calls);
    return 0;
}
