#pragma once

#include "collectors/counters/counter_log.h"
#include "collectors/counters/event.h"

#include <functional>
#include <memory>

namespace wideshot {

// Tells the whole count of one event in each heir of a thread, when that ends: also in those that no sample saw.
class ThreadEnds
{
public:
    // It tells nothing if the kernel refuses, which isOpen() shows.
    ThreadEnds(const CountedEvent &event, pid_t tid, bool waitsForExec, std::size_t pages);

    [[nodiscard]] bool isOpen() const { return static_cast<bool>(m_event); }
    // Gives the number of ends for which there was no room.
    std::uint64_t drain(const std::function<void(CounterOwner, std::uint64_t count)> &take);

private:
    struct Unmap
    {
        std::size_t size;
        void operator()(perf_event_mmap_page *ring) const;
    };

    UniqueDescriptor m_ringOwner;
    std::unique_ptr<perf_event_mmap_page, Unmap> m_ring;
    UniqueDescriptor m_event;
};

} // namespace wideshot
