// Built with -finstrument-functions. Its first argument names what it does; it exits with 1 if it is disturbed.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wideshot.h>

#define UNSEEN __attribute__((no_instrument_function))
#define APART __attribute__((noinline))

static long count;
static char **arguments;
static volatile long work;
static sigjmp_buf landing;

static UNSEEN void require(int isTrue)
{
    if (!isTrue)
        exit(1);
}

static UNSEEN void awaitChild(pid_t child)
{
    int status = 1;
    require(waitpid(child, &status, 0) == child && status == 0);
}

static APART void leaf(void)
{
    ++work;
}
static inline __attribute__((always_inline)) void inlined(void)
{
    leaf();
}
static APART int compare(const void *one, const void *other)
{
    return *(const int *)one - *(const int *)other;
}

static void nests(void)
{
    int pair[2] = {2, 1};
    errno = EDOM;
    leaf();
    inlined();
    require(errno == EDOM && dup(0) == 3 && dup(0) == 4);
    qsort(pair, 2, sizeof(int), compare);
}

static void repeats(void)
{
    for (long call = 0; call < count; ++call)
        leaf();
}

static void repeatsAndWaits(void)
{
    repeats();
    puts("waiting");
    fflush(stdout);
    while (getchar() != EOF)
        repeats();
}

static APART void descend(long depth)
{
    if (depth > 1)
        descend(depth - 1);
    ++work;
}
static void recurses(void)
{
    descend(count);
}

static APART void jump(void)
{
    siglongjmp(landing, 1);
}
static APART void callsJump(void)
{
    jump();
}
static APART void roomy(void)
{
    volatile char room[900];
    room[work % 900] = 1;
}
static void jumps(void)
{
    for (volatile int turn = 0; turn < 3; ++turn) {
        if (sigsetjmp(landing, 0) == 0)
            callsJump();
    }
    roomy();
    if (sigsetjmp(landing, 0) == 0)
        callsJump();
}

static void handler(int signal)
{
    (void)signal;
    if (--count % 2 == 0 && count > 0)
        siglongjmp(landing, 1);
}
static void isInterrupted(void)
{
    const struct itimerval often = {{0, 100}, {0, 100}};
    if (sigsetjmp(landing, 1) == 0) {
        signal(SIGALRM, handler);
        setitimer(ITIMER_REAL, &often, NULL);
    }
    while (*(volatile long *)&count > 0)
        leaf();
    signal(SIGALRM, SIG_IGN);
    roomy();
}

static void keyDestructor(void *value)
{
    (void)value;
}
static void *worker(void *key)
{
    pthread_setname_np(pthread_self(), "worker");
    pthread_setspecific(*(pthread_key_t *)key, key);
    leaf();
    return NULL;
}
static void startsThreads(void)
{
    pthread_key_t key;
    pthread_key_create(&key, keyDestructor);
    for (long index = 0; index < count; ++index) {
        pthread_t thread;
        require(pthread_create(&thread, NULL, worker, &key) == 0 && pthread_join(thread, NULL) == 0);
    }
}

static void *spin(void *unused)
{
    while (unused == NULL)
        leaf();
    return NULL;
}
static void exitsAmidThreads(void)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, spin, NULL) == 0);
    while (work < 1000)
        usleep(100);
    exit(0);
}

static APART void inChild(void)
{
    leaf();
}
static UNSEEN void goOnAs(pid_t child)
{
    if (child == 0) {
        inChild();
        _exit(0);
    }
    awaitChild(child);
    leaf();
}
static void forks(void)
{
    goOnAs(fork());
}
static void clones(void)
{
    goOnAs((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
}
static void vforks(void)
{
    const pid_t child = vfork();
    if (child == 0)
        _exit(0);
    awaitChild(child);
    leaf();
}
static void execs(void)
{
    execl(arguments[0], arguments[0], "repeats", "1", (char *)NULL);
}

static void loadsLibraries(void)
{
    for (char **path = arguments + 2; *path != NULL; ++path) {
        void *library = dlopen(*path, RTLD_NOW);
        require(library != NULL);
        ((void (*)(void))dlsym(library, "entry"))();
        dlclose(library);
    }
}

static APART void openPhase(void)
{
    WIDESHOT_BEGIN("phase");
}
static APART void closePhase(void)
{
    WIDESHOT_END();
}
static void straddles(void)
{
    openPhase();
    leaf();
    closePhase();
    roomy();
}

static APART void touch(char *pages)
{
    for (long page = 0; page < count; ++page)
        ((volatile char *)pages)[page * sysconf(_SC_PAGESIZE)] = 1;
}
static void touchesPages(void)
{
    const size_t size = count * sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size, MADV_NOHUGEPAGE);
    require(dup(0) == 3);
    closefrom(3);
    leaf();
    touch(pages);
}

static UNSEEN long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}
static void readsClock(void)
{
    for (long call = 0; call < count; ++call) {
        const long long before = now();
        leaf();
        const long long after = now();
        printf("%lld %lld\n", before, after);
        while (now() < after + 20000) {
        }
    }
}

int main(int argumentCount, char **given)
{
#define DEED(function) {#function, function}
    static const struct
    {
        const char *name;
        void (*run)(void);
    } deeds[] = {DEED(nests),          DEED(repeats),       DEED(repeatsAndWaits), DEED(recurses),
                 DEED(jumps),          DEED(isInterrupted), DEED(startsThreads),   DEED(forks),
                 DEED(clones),         DEED(vforks),        DEED(execs),           DEED(exitsAmidThreads),
                 DEED(loadsLibraries), DEED(straddles),     DEED(touchesPages),    DEED(readsClock)};
    arguments = given;
    count = argumentCount > 2 ? atol(given[2]) : 0;
    for (size_t index = 0; index < sizeof deeds / sizeof *deeds; ++index) {
        if (strcmp(deeds[index].name, given[1]) == 0) {
            deeds[index].run();
            return 0;
        }
    }
    return 2;
}
