#include "app/commands/run_program.h"

int main(int argc, char **argv)
{
    return wideshot::runProgram(argc, argv, nullptr);
}
