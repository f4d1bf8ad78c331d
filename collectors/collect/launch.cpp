#include "collectors/collect/launch.h"

#include "collectors/collect/system.h"
#include "collectors/counters/proc_file.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace wideshot::collect {

namespace {

struct Launcher
{
    const char *rank;
    const char *size;
    std::array<const char *, 3> job; // those that are set tell one launch from another
    bool mayBeHydra = false;
};

// Slurm's come last: the other launchers start their daemons through it, and their ranks inherit its variables.
constexpr std::array launchers{
    Launcher{"OMPI_COMM_WORLD_RANK",
             "OMPI_COMM_WORLD_SIZE",
             {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports", "OMPI_MCA_ess_base_jobid"}},
    Launcher{"PMI_RANK", "PMI_SIZE", {"PMI_JOBID", "I_MPI_HYDRA_UUID", "SLURM_JOB_ID"}, true},
    Launcher{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"}}};

std::optional<std::uint32_t> launchNumber(const char *name)
{
    const std::string text = variable(name);
    std::uint32_t number = 0;
    const bool isNumber = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
    return isNumber ? std::optional(number) : std::nullopt;
}

// Hydra names its job in no variable, but each of its proxies is told the address of the one mpiexec.
std::string hydraAddress()
{
    for (pid_t ancestor = getppid(); ancestor > 0; ancestor = parentOf(ancestor)) {
        const std::vector<std::string> words = commandLineOf(ancestor);
        const auto option = std::ranges::find(words, "--control-port");
        if (words.end() - option >= 2 && words.front().ends_with("hydra_pmi_proxy"))
            return option[1];
    }
    return {};
}

} // namespace

std::optional<Launch> Launch::ofThisProcess()
{
    for (const Launcher &launcher : launchers) {
        const std::optional<std::uint32_t> rank = launchNumber(launcher.rank);
        const std::optional<std::uint32_t> size = launchNumber(launcher.size);
        if (!rank || !size || *rank >= *size)
            continue;
        if (*size == 1)
            break;
        std::string job = std::to_string(*size);
        for (const char *name : launcher.job)
            job += '\n' + variable(name);
        if (launcher.mayBeHydra)
            job += '\n' + hydraAddress() + '\n' + variable("SLURM_STEP_ID");
        return Launch{.key = digestOf(job), .rank = *rank, .size = *size};
    }
    return std::nullopt;
}

} // namespace wideshot::collect
