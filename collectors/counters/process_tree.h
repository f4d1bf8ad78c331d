#pragma once

#include "collectors/counters/followed_process.h"
#include "collectors/counters/orphan_search.h"
#include "collectors/recording/target.h"

#include <list>
#include <unordered_map>

namespace wideshot {

// Follows a target and all that it starts, and writes their usage.
class ProcessTree
{
public:
    ProcessTree(const Target &target, CounterLog &log, const CounterSelection &selection);

    // Of the processes that it finds from now on.
    void askForReports(ExitReports &reports) { m_reports = &reports; }
    void followOrphans(const std::string &token) { m_orphans.emplace(token); }
    // What the first finds was there before the recording.
    [[nodiscard]] const TaskChanges &sample(bool isLast);
    // Of the processes that are followed and all under them, as they are now.
    [[nodiscard]] std::vector<CounterOwner> threads() const;

private:
    void follow(pid_t pid, FollowedProcess::Origin origin);
    [[nodiscard]] FollowedProcess *find(pid_t pid) const;

    CounterLog &m_log;
    const CounterSelection &m_selection;
    ExitReports *m_reports = nullptr;
    std::optional<OrphanSearch> m_orphans;
    std::list<FollowedProcess> m_processes; // parents first
    std::unordered_map<pid_t, FollowedProcess *> m_byPid;
    TaskChanges m_changes;
    std::uint64_t m_sampledAt = 0;
};

} // namespace wideshot
