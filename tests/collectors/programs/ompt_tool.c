// An OMPT tool of a user's own, which says that it runs.
#include <stdio.h>

static int initialise(void)
{
    puts("own tool");
    return 1;
}

static void finalise(void) {}

void *ompt_start_tool(void)
{
    static struct
    {
        int (*initialise)(void);
        void (*finalise)(void);
        long data;
    } tool = {initialise, finalise, 0};
    return &tool;
}
