#pragma once

#include "collectors/counters/event.h"

#include <span>
#include <vector>

namespace wideshot {

// Which of the tasks that a thread starts are counted with it.
enum class Heirs : std::uint8_t { None, Threads, All };

// Events that the kernel counts at the same moments, in one or more places whose counts add up.
class OpenGroup
{
public:
    enum class Progress : std::uint8_t {
        Unread,  // the totals have not moved, and the next reading makes up for it
        Idle,    // there was nothing to count
        Counted, // throughout or, where the hardware is shared, for a part from which the rest is estimated
        Starved  // the hardware was never free, so the totals lack that time
    };

    // The events must outlive it.
    explicit OpenGroup(std::span<const CountedEvent> events) : m_events(events), m_totals(events.size()) {}

    // Gives 0 or an errno value. It counts from now, or from the thread's next exec.
    int open(perf::Place place, Heirs heirs, bool waitsForExec = false);
    [[nodiscard]] bool isOpen() const { return !m_places.empty(); }

    // Since the reading before.
    Progress read();
    [[nodiscard]] std::span<const std::uint64_t> totals() const { return m_totals; }

private:
    struct Opening
    {
        std::vector<UniqueDescriptor> members; // the leader first
        std::vector<std::uint64_t> reading;    // as the kernel gives it
    };

    Progress read(Opening &opening);

    std::span<const CountedEvent> m_events;
    std::vector<Opening> m_places;
    std::vector<std::uint64_t> m_totals;
    std::vector<std::uint64_t> m_buffer;
};

// perf::openEvent, which fails with EMFILE before the collector is left without descriptors for its own files.
[[nodiscard]] UniqueDescriptor openSparingly(const perf_event_attr &attributes, perf::Place place, int leader = -1);

// The estimate for all the time that an event was enabled.
[[nodiscard]] std::uint64_t scaledCount(std::uint64_t count, std::uint64_t enabled, std::uint64_t running);

} // namespace wideshot
