// Says whether it sees an MPI. Then it loads the given libraries as Python does, and runs them one after the other.
#include <dlfcn.h>
#include <stdio.h>

__attribute__((weak)) int MPI_Init(int *count, char ***arguments);

int main(int count, char **arguments)
{
    printf("weak %d, dlsym %d\n", MPI_Init != NULL, dlsym(RTLD_DEFAULT, "MPI_Init") != NULL);
    for (int place = 1; place < count; ++place)
        dlopen(arguments[place], RTLD_NOW | RTLD_LOCAL);
    for (int place = 1; place < count; ++place)
        ((int (*)(void))dlsym(dlopen(arguments[place], RTLD_NOW | RTLD_NOLOAD), "main"))();
}
