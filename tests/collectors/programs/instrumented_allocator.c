// Its malloc() is instrumented, and first calls some functions while it holds its lock. It aborts if it is re-entered.
#include <stdlib.h>
#include <string.h>

static _Alignas(16) char heap[1 << 22];
static size_t used;
static int isLocked;
static int isInMain;

static __attribute__((noinline)) void underLock(void)
{
    used += 16;
}

void *malloc(size_t size)
{
    if (isLocked++ || used + size > sizeof heap)
        abort();
    if (isInMain)
        underLock();
    void *memory = heap + used;
    used += (size + 15) / 16 * 16;
    --isLocked;
    return memory;
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void *realloc(void *old, size_t size)
{
    void *memory = malloc(size);
    return old != NULL ? memmove(memory, old, size) : memory;
}

void free(void *memory)
{
    (void)memory;
}

int main(void)
{
    isInMain = 1;
    free(malloc(8));
    return 0;
}
