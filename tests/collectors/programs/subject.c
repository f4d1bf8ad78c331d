// Takes steps from its arguments:
//   calls N   calls work() N times
//   wait      says so, and reads a line
//   signals   says so, and names each signal that comes, up to the last real-time one
//   die       is killed
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) void work(void)
{
    __asm__ volatile("");
}

static void nameSignals(void)
{
    sigset_t awaited;
    sigfillset(&awaited);
    sigdelset(&awaited, SIGTSTP);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    puts("listening");
    for (int signal = 0; (signal = sigwaitinfo(&awaited, NULL)) != SIGRTMAX;) {
        if (signal > 0)
            printf("got %d\n", signal);
    }
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int step = 1; step < argc; ++step) {
        if (strcmp(argv[step], "calls") == 0) {
            for (long left = atol(argv[++step]); left > 0; --left)
                work();
        } else if (strcmp(argv[step], "wait") == 0) {
            puts("waiting");
            for (int letter = 0; letter != EOF && letter != '\n';)
                letter = getchar();
        } else if (strcmp(argv[step], "signals") == 0) {
            nameSignals();
        } else {
            raise(SIGKILL);
        }
    }
    puts("done");
    return 7;
}
