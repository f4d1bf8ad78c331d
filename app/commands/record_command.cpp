#include "app/commands/command.h"

namespace wideshot {

// Its arguments are the collector's, and go to it unread.
Command recordCommand()
{
    return {.name = "record",
            .summary = "Record a program, a running process or the host",
            .applies = [](const Trace &) { return false; }};
}

} // namespace wideshot
