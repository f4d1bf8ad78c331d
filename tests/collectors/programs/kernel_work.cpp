// Known work for the kernel, for probes and for a sampler. The first argument says which, and the second how much.
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

#define KEPT [[gnu::noinline, gnu::used]]

volatile long sink = 0;
sigjmp_buf jumpBuffer;

extern "C" {

KEPT void writeBytes(int descriptor, int count)
{
    for (int index = 0; index < count; ++index)
        sink = write(descriptor, "x", 1);
}

KEPT void stayQuiet()
{
    for (int index = 0; index < 100'000; ++index)
        sink = index;
}

KEPT void doNothing()
{
    sink = 0;
}

KEPT void touchPages(int count)
{
    const long page = sysconf(_SC_PAGESIZE);
    void *pages = mmap(nullptr, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, count * page, MADV_NOHUGEPAGE);
    for (int index = 0; index < count; ++index)
        static_cast<volatile char *>(pages)[index * page] = 1;
}

// Optimised, it ends by jumping to usleep.
KEPT void doze(int milliseconds)
{
    usleep(milliseconds * 1000);
}

KEPT void useSocket(int count)
{
    int ends[2] = {};
    socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
    char byte = 0;
    for (int index = 0; index < count; ++index) {
        sink = write(ends[0], &byte, 1);
        sink = read(ends[1], &byte, 1);
    }
    const timeval patience{.tv_usec = 40'000};
    setsockopt(ends[1], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    sink = read(ends[1], &byte, 1);
}

KEPT void takeSignals(int count)
{
    for (int index = 0; index < count; ++index)
        kill(getpid(), SIGUSR1);
}

KEPT void surviveBadAccess()
{
    void *page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (sigsetjmp(jumpBuffer, 1) == 0)
        *static_cast<volatile char *>(page) = 1;
}

KEPT void spin(int milliseconds)
{
    const auto now = [] {
        timespec time{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return time.tv_sec * 1'000'000'000L + time.tv_nsec;
    };
    for (const long end = now() + milliseconds * 1'000'000L; now() < end;)
        stayQuiet();
}

KEPT void heavy(int milliseconds)
{
    spin(3 * milliseconds);
    sink = 1;
}

KEPT int lightOrder(const void *milliseconds, const void *)
{
    spin(*static_cast<const int *>(milliseconds));
    return 0;
}

// Its callee's caller is in the C library.
KEPT void light(int milliseconds)
{
    int pair[] = {milliseconds, milliseconds};
    qsort(pair, 2, sizeof(int), lightOrder);
}

} // extern "C"

namespace work {

enum class Way { Return, Throw, Jump };

KEPT void descend(int depth, Way way)
{
    if (depth > 1)
        descend(depth - 1, way);
    else if (way == Way::Throw)
        throw 1;
    else if (way == Way::Jump)
        siglongjmp(jumpBuffer, 1);
    sink = depth;
}

} // namespace work

namespace {

struct Mode
{
    const char *name;
    void (*run)(int);
};

void doKnownWork(int count)
{
    std::signal(SIGUSR1, [](int) {});
    std::signal(SIGSEGV, [](int) { siglongjmp(jumpBuffer, 1); });
    writeBytes(open("/dev/null", O_WRONLY), count);
    stayQuiet();
    touchPages(count);
    surviveBadAccess();
    doze(50);
    useSocket(count);
    takeSignals(count);
}

// In nine threads of three processes. All share a CPU, on which the kernel may let them trade their events.
void spreadWork(int count)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    const int null = open("/dev/null", O_WRONLY);
    const auto work = [=] {
        for (int index = 0; index < count; ++index)
            writeBytes(null, 1);
    };
    int generation = 0;
    while (generation < 2 && fork() == 0)
        ++generation;
    wait(nullptr);
    std::thread(work).join();
    std::thread(work).join();
    work();
    _exit(0);
}

void leaveInEachWay(int depth)
{
    work::descend(depth, work::Way::Return);
    doze(20);
    try {
        work::descend(depth, work::Way::Throw);
    } catch (int) {
        std::puts("caught");
    }
    doze(20);
    if (sigsetjmp(jumpBuffer, 0) == 0)
        work::descend(depth, work::Way::Jump);
    doze(20);
}

// The collector is its parent, and reads nothing meanwhile.
void floodStoppedCollector(int count)
{
    const pid_t collector = getppid();
    kill(collector, SIGSTOP);
    writeBytes(open("/dev/null", O_WRONLY), count);
    kill(collector, SIGCONT);
}

// Its threads wait for the end of the input, and then each writes 10 times, as does one that it starts.
void waitToBeJoined(int count)
{
    const int null = open("/dev/null", O_WRONLY);
    std::vector<std::thread> threads(count);
    for (std::thread &thread : threads) {
        thread = std::thread([null] {
            char byte = 0;
            sink = read(STDIN_FILENO, &byte, 1);
            writeBytes(null, 10);
            std::thread(writeBytes, null, 10).join();
        });
    }
    std::puts("ready");
    std::fflush(stdout);
    for (std::thread &thread : threads)
        thread.join();
}

void callOften(int count)
{
    for (int index = 0; index < count; ++index)
        doNothing();
}

void haveShares(int milliseconds)
{
    heavy(milliseconds);
    doze(2 * milliseconds);
    light(milliseconds);
}

// Prints the nanoseconds that one takes, and the seconds of CPU time that the program took.
void timeCalls(int count)
{
    timespec begin{};
    timespec end{};
    clock_gettime(CLOCK_MONOTONIC, &begin);
    for (int index = 0; index < count; ++index)
        syscall(SYS_getppid);
    clock_gettime(CLOCK_MONOTONIC, &end);
    std::printf("%f %f\n", (1e9 * double(end.tv_sec - begin.tv_sec) + double(end.tv_nsec - begin.tv_nsec)) / count,
                double(std::clock()) / CLOCKS_PER_SEC);
}

void execFromThread(int count)
{
    std::thread([count] {
        execl("/proc/self/exe", "kernel_work", "known", std::to_string(count).c_str(), nullptr);
    }).join();
}

} // namespace

int main(int count, char **arguments)
{
    constexpr Mode modes[] = {
        {"known", doKnownWork},   {"spread", spreadWork}, {"leave", leaveInEachWay}, {"flood", floodStoppedCollector},
        {"wait", waitToBeJoined}, {"shares", haveShares}, {"time", timeCalls},       {"exec", execFromThread},
        {"idle", callOften}};
    for (const auto &mode : modes) {
        if (count == 3 && std::strcmp(arguments[1], mode.name) == 0) {
            mode.run(std::atoi(arguments[2]));
            return 0;
        }
    }
    return 2;
}
