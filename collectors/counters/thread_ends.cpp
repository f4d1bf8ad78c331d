#include "collectors/counters/thread_ends.h"

#include "collectors/counters/open_group.h"

#include <sys/ioctl.h>
#include <sys/mman.h>

#include <atomic>
#include <bit>

namespace wideshot {

void ThreadEnds::Unmap::operator()(perf_event_mmap_page *ring) const
{
    munmap(ring, size);
}

// An inherited event that counts on any CPU cannot be mapped, but may write to the ring of one that is not inherited.
// The kernel writes the ends of one event in turn, so each event has a ring of its own.
ThreadEnds::ThreadEnds(const CountedEvent &event, pid_t tid, bool waitsForExec, std::size_t pages)
    : m_ring(nullptr, {(1 + pages) * sysconf(_SC_PAGESIZE)})
{
    perf_event_attr owner{.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};
    owner.exclude_kernel = owner.exclude_hv = 1;
    m_ringOwner = openSparingly(owner, {.tid = tid});
    void *ring = mmap(nullptr, m_ring.get_deleter().size, PROT_READ | PROT_WRITE, MAP_SHARED, m_ringOwner.get(), 0);
    if (ring == MAP_FAILED)
        return;
    m_ring.reset(static_cast<perf_event_mmap_page *>(ring));

    perf_event_attr attributes = event.attributes;
    attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.inherit = attributes.inherit_stat = 1;
    attributes.disabled = attributes.enable_on_exec = waitsForExec;
    m_event = openSparingly(attributes, {.tid = tid});
    if (m_event && ioctl(m_event.get(), PERF_EVENT_IOC_SET_OUTPUT, m_ringOwner.get()) != 0)
        m_event = {};
}

std::uint64_t ThreadEnds::drain(const std::function<void(CounterOwner, std::uint64_t)> &take)
{
    if (!isOpen())
        return 0;
    const auto *words = reinterpret_cast<const std::uint64_t *>(m_ring.get()) + m_ring->data_offset / 8;
    const std::uint64_t head = std::atomic_ref(m_ring->data_head).load(std::memory_order_acquire);
    std::uint64_t lost = 0;
    for (std::uint64_t tail = m_ring->data_tail; tail < head;) {
        const auto word = [&](std::size_t index) { return words[(tail / 8 + index) % (m_ring->data_size / 8)]; };
        const auto header = std::bit_cast<perf_event_header>(word(0));
        if (header.type == PERF_RECORD_LOST)
            lost += word(2);
        // The times are those enabled and running: an event that never ran has no count.
        if (header.type == PERF_RECORD_READ && word(4) > 0)
            take(std::bit_cast<CounterOwner>(word(1)), scaledCount(word(2), word(3), word(4)));
        tail += std::max<std::size_t>(header.size, sizeof header);
    }
    std::atomic_ref(m_ring->data_tail).store(head, std::memory_order_release);
    return lost;
}

} // namespace wideshot
