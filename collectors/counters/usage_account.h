#pragma once

#include "collectors/counters/usage.h"

namespace wideshot {

// The totals of one process. When it waits for a child, the kernel adds all that the child used to its own. Of that,
// the account keeps only what the child's series lack: the child's last moments, or all of a child that was never seen.
// So the series of a run add up to its whole usage.
class UsageAccount
{
public:
    // Each takes a total from the process's start.
    void setOwn(Usage::Index index, std::uint64_t total);
    void setReaped(Usage::Index index, std::uint64_t total);
    // The process's own and its reaped children's together.
    void setWhole(Usage::Index index, std::uint64_t total) { setReaped(index, excessOf(total, m_entries[index].own)); }
    // A child, or a child's child, has been reaped.
    void credit(const UsageAccount &child);

    // Once for each sample, after the rest. The levels are left empty.
    [[nodiscard]] Usage::Values settle();

private:
    struct Entry
    {
        bool isKnown = false;
        std::uint64_t own = 0;
        CounterValue reaped;
        std::uint64_t credited = 0; // of `reaped`, what other series hold
        std::uint64_t adopted = 0;  // and what this one does
    };

    void splitCpuTime(Usage::Values &values);

    std::array<Entry, Usage::totalCount> m_entries;
    bool m_hasFreshCredit = false;
    std::uint64_t m_userTime = 0;
    std::uint64_t m_systemTime = 0;
};

} // namespace wideshot
