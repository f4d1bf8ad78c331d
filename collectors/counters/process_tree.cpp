#include "collectors/counters/process_tree.h"

#include <algorithm>
#include <set>

namespace wideshot {

ProcessTree::ProcessTree(const Target &target, CounterLog &log, const CounterSelection &selection)
    : m_log(log), m_selection(selection)
{
    if (target.kind != Target::Kind::Host)
        follow(target.pid, {.isCommand = target.kind == Target::Kind::Command});
}

void ProcessTree::follow(pid_t pid, FollowedProcess::Origin origin)
{
    // The collector may run under the process that it records.
    if (!m_byPid.contains(pid) && (m_processes.empty() || pid != getpid()))
        m_byPid[pid] = &m_processes.emplace_back(pid, origin, m_log, m_selection);
}

FollowedProcess *ProcessTree::find(pid_t pid) const
{
    const auto entry = m_byPid.find(pid);
    return entry != m_byPid.end() ? entry->second : nullptr;
}

const TaskChanges &ProcessTree::sample(bool isLast)
{
    m_changes.found.clear();
    m_changes.ended.clear();
    const std::uint64_t before = std::exchange(m_sampledAt, clockTime());
    for (const pid_t orphan : m_orphans ? m_orphans->find() : std::vector<pid_t>())
        follow(orphan, {.bornAfter = before, .reports = m_reports});
    for (FollowedProcess &process : m_processes) {
        m_changes.children.clear();
        process.read(isLast, m_changes);
        for (const pid_t child : m_changes.children)
            follow(child, {.bornAfter = before, .reports = m_reports});
    }
    for (auto process = m_processes.rbegin(); process != m_processes.rend(); ++process) {
        if (!process->isGone())
            continue;
        process->write(isLast, m_changes);
        if (FollowedProcess *parent = find(process->parent()))
            process->passOnTo(*parent);
        m_byPid.erase(process->pid());
    }
    m_processes.remove_if([](const FollowedProcess &process) { return process.isGone(); });
    for (FollowedProcess &process : m_processes)
        process.write(isLast, m_changes);
    return m_changes;
}

std::vector<CounterOwner> ProcessTree::threads() const
{
    std::vector<pid_t> waiting;
    for (const FollowedProcess &process : m_processes)
        waiting.push_back(process.pid());
    std::set<pid_t> seen(waiting.begin(), waiting.end());
    seen.insert(getpid());
    std::vector<CounterOwner> threads;
    while (!waiting.empty()) {
        const pid_t pid = waiting.back();
        waiting.pop_back();
        for (const pid_t tid : threadsOf(pid)) {
            threads.push_back({pid, tid});
            ProcFile file(threadFile(pid, tid, "children"));
            std::ranges::copy_if(childrenIn(file), std::back_inserter(waiting),
                                 [&](pid_t child) { return seen.insert(child).second; });
        }
    }
    return threads;
}

} // namespace wideshot
