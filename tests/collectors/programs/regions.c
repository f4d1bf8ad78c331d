/* Strict C99 that uses each macro of wideshot.h, and prints whether it is recorded. */
#include <stdio.h>
#include <wideshot.h>

int main(void)
{
    char name[16];
    WIDESHOT_BEGIN("run");
    for (int step = 1; step <= 2; ++step) {
        sprintf(name, "step %d", step);
        WIDESHOT_SCOPE(name);
        WIDESHOT_MARK("tick");
        WIDESHOT_LEVEL("residual", "", 1.0 / step);
        WIDESHOT_ADD("written", "bytes", 100 * step);
    }
    WIDESHOT_END();
    printf("%d", WIDESHOT_IS_RECORDING());
    return 0;
}
