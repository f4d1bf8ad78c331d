// OpenMP's constructs, a known number of times. It prints what they computed.
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { threads = 3 };

static int sum;

static void add(int amount)
{
#pragma omp atomic
    sum += amount;
}

static int fibonacci(int n)
{
    int first = 0;
    int second = 0;
    if (n < 2)
        return n;
#pragma omp task shared(first)
    first = fibonacci(n - 1);
#pragma omp task shared(second) if (n > 4)
    second = fibonacci(n - 2);
#pragma omp taskwait
    return first + second;
}

// Its name must not make it a wait.
__attribute__((noinline)) void barrier_free(void)
{
#pragma omp parallel for schedule(dynamic, 2) num_threads(threads)
    for (int index = 0; index < 30; ++index)
        add(index);
    add(1);
}

__attribute__((noinline)) void share(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(threads)
    {
        int copied = 0;
#pragma omp for ordered schedule(guided)
        for (int index = 0; index < 12; ++index) {
#pragma omp ordered
            sum = sum * 3 % 1009 + index;
        }
#pragma omp sections
        {
#pragma omp section
            add(1);
#pragma omp section
            add(2);
        }
#pragma omp single copyprivate(copied)
        copied = 7;
#pragma omp critical
        add(copied);
        omp_set_lock(&lock);
        omp_unset_lock(&lock);
#pragma omp barrier
#pragma omp single
        add(fibonacci(8));
    }
    omp_destroy_lock(&lock);
}

__attribute__((noinline)) void spawn(void)
{
    int reduced = 0;
#pragma omp parallel num_threads(threads) reduction(task, + : reduced)
    {
#pragma omp master
#pragma omp taskloop num_tasks(5)
        for (int index = 0; index < 50; ++index)
            add(index);
#pragma omp task in_reduction(+ : reduced)
        reduced += 100;
    }
    add(reduced);
}

// The first thread works for 60 ms while the others wait for it, and then alone for 200 ms.
__attribute__((noinline)) void uneven(void)
{
#pragma omp parallel num_threads(threads)
    if (omp_get_thread_num() == 0)
        usleep(60000);
    usleep(200000);
}

__attribute__((noinline)) void nest(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
#pragma omp parallel num_threads(2)
        add(1);
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp barrier
    }
    add(1);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "uneven") == 0) {
        uneven();
        uneven();
        // This leaves the runtime no chance to wake its workers.
        if (argc > 2)
            _exit(0);
    } else if (argc > 1 && strcmp(argv[1], "nest") == 0) {
        nest();
    } else {
        barrier_free();
        share();
        spawn();
    }
    printf("%d\n", sum);
    return 0;
}

#ifdef AS_LIBRARY
// The dynamic linker holds its lock meanwhile.
__attribute__((constructor)) static void load(void)
{
    main(0, NULL);
}
#endif
