// Uses a known amount of something: usage WHAT N
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long amount;

// So many fresh pages, writes of 1,000 bytes, and sleeps of a hundredth as many.
static void *work(void *unused)
{
    const long page = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, amount * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, amount * page, MADV_NOHUGEPAGE);
    const int sink = open("sink", O_WRONLY | O_CREAT, 0600);
    for (long index = 0; index < amount; ++index) {
        memory[index * page] = 1;
        if (pwrite(sink, memory, 1000, 0) != 1000)
            exit(1);
        if (index % 100 == 0)
            usleep(200);
    }
    close(sink);
    return unused;
}

// Prints its pid in a way that does not count as I/O: the output is a pipe.
static long announce(void)
{
    static char line[16];
    return vmsplice(STDOUT_FILENO, &(struct iovec){line, sprintf(line, "%d\n", getpid())}, 1, 0);
}

// A lasting child waits for a line of input before its work and for the input's end after it.
static void workInChild(int isLasting)
{
    if (fork() == 0) {
        if (isLasting && announce() > 0)
            getchar();
        work(NULL);
        while (isLasting && getchar() != EOF) {
        }
        _exit(0);
    }
    wait(NULL);
}

// Five times the work: its own, that of two threads, and that of a brief child and a lasting one.
static void workAsFamily(void)
{
    pthread_t threads[2];
    for (int index = 0; index < 2; ++index)
        pthread_create(&threads[index], NULL, work, NULL);
    for (int index = 0; index < 2; ++index)
        pthread_join(threads[index], NULL);
    workInChild(0);
    workInChild(1);
    work(NULL);
}

// For so many milliseconds of CPU time. It prints the seconds that it has used in all.
static void spin(void)
{
    struct timespec used = {0};
    while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < amount)
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    printf("%ld.%09ld", (long)used.tv_sec, used.tv_nsec);
}

// Datagrams of 1,000 bytes, to itself.
static int sendOverLoopback(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    char data[1000] = {0};
    const int own = socket(AF_INET, SOCK_DGRAM, 0);
    if (bind(own, (struct sockaddr *)&address, size) != 0 || getsockname(own, (struct sockaddr *)&address, &size) != 0)
        return 1;
    for (long index = 0; index < amount; ++index) {
        if (sendto(own, data, sizeof data, 0, (struct sockaddr *)&address, size) < 0 ||
            recv(own, data, sizeof data, 0) < 0)
            return 1;
    }
    return 0;
}

// Runs a command as a container would, without perf_event_open.
static int runWithoutPerf(char **command)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const struct sock_fprog filter = {sizeof rules / sizeof rules[0], rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        execv(command[0], command);
    return 1;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    amount = atol(argv[2]);
    if (strcmp(argv[1], "loopback") == 0)
        return sendOverLoopback();
    if (strcmp(argv[1], "without-perf") == 0)
        return runWithoutPerf(argv + 2);
    if (strcmp(argv[1], "load") == 0)
        return dlopen(argv[2], RTLD_NOW | RTLD_LOCAL) == NULL;
    if (strcmp(argv[1], "spin") == 0)
        spin();
    // All of it just before its end.
    if (strcmp(argv[1], "late") == 0 && usleep(300000) == 0)
        work(NULL);
    if (strcmp(argv[1], "family") == 0)
        workAsFamily();
    // Once for each line of its input.
    while (strcmp(argv[1], "serve") == 0 && puts("ready") >= 0 && fflush(stdout) == 0 && getchar() != EOF)
        work(NULL);
    return 0;
}
