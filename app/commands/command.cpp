#include "app/commands/command.h"

namespace wideshot {

std::span<const Command> commands()
{
    // In the order of --help.
    // clang-format off
    static const std::vector<Command> all{
        windowCommand(),
        infoCommand(),
        diagnoseCommand(),
        profileCommand(),
        breakdownCommand(),
        waitsCommand(),
        criticalPathCommand(),
        collectivesCommand(),
        stepsCommand(),
        kernelCommand(),
        eventsCommand(),
        countersCommand(),
        messagesCommand(),
        compareCommand(),
        reportCommand(),
        renderCommand(),
        convertCommand(),
        recordCommand(),
        attachCommand(),
        listCountersCommand(),
        clearCacheCommand(),
    };
    // clang-format on
    return all;
}

} // namespace wideshot
