#pragma once

#include "collectors/counters/counter_log.h"
#include "collectors/counters/event.h"
#include "collectors/kernel/rings.h"

#include <map>

namespace wideshot {

// Tells the whole count of one event in each heir of a thread, once that has ended: also in those that no sample saw.
class ThreadEnds
{
public:
    // Where the kernel refuses, it tells nothing.
    ThreadEnds(const CountedEvent &event, pid_t tid, bool waitsForExec);

    [[nodiscard]] bool isOpen() const { return !m_rings.empty(); }
    [[nodiscard]] bool hasLostSome() const { return m_hasLostSome; }
    // Since the call before. An event that never ran has no count.
    [[nodiscard]] std::vector<std::pair<CounterOwner, std::uint64_t>> take();

private:
    // The kernel tells of each CPU apart.
    struct Sum
    {
        std::uint64_t count = 0;
        std::uint64_t enabled = 0;
        std::uint64_t running = 0;
        std::size_t cpus = 0;
        bool isOverdue = false;
    };

    void read(const tracing::Chunk &chunk);

    bool m_isScaled;
    std::vector<tracing::Ring> m_rings;
    std::vector<UniqueDescriptor> m_events;
    std::map<CounterOwner, Sum> m_sums;
    bool m_hasLostSome = false;
};

} // namespace wideshot
