#include "collectors/collect/collector.h"

int main(int argc, char **argv)
{
    return wideshot::collect::runCollector(argc, argv);
}
