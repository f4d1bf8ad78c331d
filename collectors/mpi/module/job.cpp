// SPDX-License-Identifier: MIT
#include "collectors/mpi/module/job.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string_view>

namespace wideshot::mpi {
namespace {

std::string variableOrNothing(const char *name)
{
    const char *value = std::getenv(name);
    return value != nullptr ? value : "";
}

// MPICH's mpiexec names the job only to its proxy on each host, which holds the other end of each rank's socket.
std::string jobOfHydra()
{
    const char *socket = std::getenv("PMI_FD");
    ucred proxy{};
    socklen_t size = sizeof proxy;
    if (socket == nullptr || getsockopt(std::atoi(socket), SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
        return {};
    const int file = open(("/proc/" + std::to_string(proxy.pid) + "/cmdline").c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return {};
    std::array<char, 4096> command{};
    const ssize_t length = read(file, command.data(), command.size() - 2);
    close(file);

    std::string job;
    for (const char *word = command.data(); word < command.data() + length;) {
        const std::string_view option = word;
        word += option.size() + 1;
        if (option == "--control-port" || option == "--pgid")
            job.append(word).append(" ");
    }
    return job;
}

} // namespace

std::string jobIdentity(int worldSize)
{
    if (worldSize == 1) {
        std::array<char, 256> host{};
        gethostname(host.data(), host.size() - 1);
        return std::to_string(getpid()) + ' ' + host.data();
    }
    // From the innermost launcher outwards: one that runs in a batch job gives each host other variables of the latter.
    if (std::string job = jobOfHydra(); !job.empty())
        return job;
    for (const char *name : {"PMIX_NAMESPACE", "PALS_APID", "FLUX_JOB_ID"}) {
        if (std::string job = variableOrNothing(name); !job.empty())
            return job;
    }
    return variableOrNothing("SLURM_JOB_ID") + ' ' + variableOrNothing("SLURM_STEP_ID");
}

} // namespace wideshot::mpi
