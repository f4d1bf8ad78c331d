#pragma once

#include "collectors/kernel/plan.h"
#include "collectors/kernel/rings.h"

#include <unordered_map>

namespace wideshot::tracing {

// A plan's events, open for a target on each CPU, and writing to the rings.
class EventSet
{
public:
    struct Opened
    {
        UniqueDescriptor descriptor;
        const Event *event = nullptr;
        pid_t thread = 0; // that it was opened for, or -1 for all of the host's
    };

    // A part that cannot be opened and is not required gets its obstacle. Throws RecordError.
    EventSet(const Target &target, Plan &plan);

    void enable();
    void disable();

    [[nodiscard]] std::vector<Ring> &rings() { return m_rings; }
    // Those that ran when it was opened. All later ones inherit their events.
    [[nodiscard]] const std::vector<pid_t> &threads() const { return m_threads; }
    // By the id in their records.
    [[nodiscard]] const std::unordered_map<std::uint64_t, Opened> &opened() const { return m_opened; }
    // Records that found no room, told in a ring or not. Kernels before 6.0 do not say, which gives 0.
    [[nodiscard]] std::uint64_t lostRecords() const;

    // For as long as these are open, a new process keeps its breakpoints, also where threads trade their events.
    [[nodiscard]] std::vector<UniqueDescriptor> holdProbesIn(pid_t pid) const;

private:
    void openThreads(Plan &plan);
    void openFor(Plan &plan, pid_t thread, bool isFirst);
    [[nodiscard]] std::string openOnEachCpu(const Event &event, pid_t thread);
    void keepWithItsThread(const Event &probe, pid_t thread);

    Target m_target;
    std::vector<Ring> m_rings;
    std::vector<pid_t> m_threads;
    std::unordered_map<std::uint64_t, Opened> m_opened;
    std::vector<UniqueDescriptor> m_anchors;
    std::vector<const Event *> m_tradedProbes; // those that no inherited anchor protects
    std::uint64_t m_readFormat = 0;
    bool m_watchesHost = false;
};

} // namespace wideshot::tracing
