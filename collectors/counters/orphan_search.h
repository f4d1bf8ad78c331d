#pragma once

#include "collectors/counters/proc_file.h"

#include <set>

namespace wideshot {

// Finds those of a command's processes that lost their parent before a sample saw them, as a daemon does. Adopting
// them as a subreaper would be simpler, but they could tell.
class OrphanSearch
{
public:
    // `token` is a text in the environment, or the name of a mapped file, that only the command's processes have.
    explicit OrphanSearch(std::string token);

    // Gives each at most twice.
    [[nodiscard]] std::vector<pid_t> find();

private:
    [[nodiscard]] pid_t newestPid();
    [[nodiscard]] bool isOrphan(pid_t pid) const;

    std::string m_token;
    std::set<pid_t> m_adopters{1};
    ProcFile m_load{"/proc/loadavg"};
    pid_t m_lookedTwiceUpTo;
    pid_t m_lookedUpTo;
};

} // namespace wideshot
