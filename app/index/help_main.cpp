#include "app/index/index_request.h"

#include <cstdio>

// Prints the help of wideshot-index for its manual. The program itself would start MPI, which a build host may not
// allow.
int main()
{
    const std::string_view help = wideshot::indexHelpText();
    return std::fwrite(help.data(), 1, help.size(), stdout) == help.size() ? 0 : 1;
}
