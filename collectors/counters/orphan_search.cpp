#include "collectors/counters/orphan_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

namespace wideshot {

OrphanSearch::OrphanSearch(std::string token)
    : m_token(std::move(token)), m_lookedTwiceUpTo(newestPid()), m_lookedUpTo(m_lookedTwiceUpTo)
{
    for (pid_t ancestor = getppid(); ancestor > 0; ancestor = parentOf(ancestor))
        m_adopters.insert(ancestor);
}

// Each pid gets a second look, as a process shows no token in the middle of an exec.
std::vector<pid_t> OrphanSearch::find()
{
    std::vector<pid_t> orphans;
    const auto search = [&](pid_t after, pid_t last) {
        for (pid_t pid = after + 1; pid <= last; ++pid) {
            if (isOrphan(pid))
                orphans.push_back(pid);
        }
    };
    pid_t after = std::exchange(m_lookedTwiceUpTo, m_lookedUpTo);
    m_lookedUpTo = newestPid();
    if (m_lookedUpTo < after) {
        std::string_view limit = ProcFile("/proc/sys/kernel/pid_max").readRecord().value_or("");
        search(std::exchange(after, 0), static_cast<pid_t>(takeNumber(limit).value_or(0)));
    }
    search(after, m_lookedUpTo);
    return orphans;
}

pid_t OrphanSearch::newestPid()
{
    std::array<std::uint64_t, 5> fields{};
    return readNumbers(m_load.readRecord().value_or(""), fields) ? static_cast<pid_t>(fields.back()) : 0;
}

bool OrphanSearch::isOrphan(pid_t pid) const
{
    // Most pids are gone or are those of threads, and neither has such a clock.
    if (clockid_t clock{}; clock_getcpuclockid(pid, &clock) != 0 || !m_adopters.contains(parentOf(pid)))
        return false;
    // A static program maps nothing, and a daemon may write its title over its environment.
    return std::ranges::any_of(std::array{"environ", "maps"}, [&](const char *name) {
        return ProcFile(fmt::format("/proc/{}/{}", pid, name)).readList().value_or("").find(m_token) !=
               std::string_view::npos;
    });
}

} // namespace wideshot
