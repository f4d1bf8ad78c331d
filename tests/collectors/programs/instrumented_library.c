// Built twice, with names of equal length for OWN, so that the two have their functions at the same addresses.
#include <wideshot.h>

static __attribute__((noinline)) void OWN(void)
{
    WIDESHOT_SCOPE("in library");
}

void entry(void)
{
    OWN();
}
