#include "collectors/kernel/ring_reader.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include <algorithm>
#include <limits>

namespace wideshot::tracing {

namespace {

constexpr int harvestMilliseconds = 10;
// A record is stamped a moment before it can be read.
constexpr std::uint64_t recordDelay = 1'000'000;
// Past this the rings fill, and the kernel counts what it drops.
constexpr std::size_t mostWaitingBytes = std::size_t{256} << 20;

// A ring is in order but for interrupts that overtake a record, so there are few ascending runs to merge.
void mergeAscendingRuns(std::vector<RingReader::Entry> &entries)
{
    for (bool isSorted = false; !isSorted;) {
        isSorted = true;
        for (auto begin = entries.begin(); begin != entries.end();) {
            const auto middle = std::ranges::is_sorted_until(begin, entries.end(), {}, &RingReader::Entry::time);
            const auto end = std::ranges::is_sorted_until(middle, entries.end(), {}, &RingReader::Entry::time);
            std::ranges::inplace_merge(begin, middle, end, {}, &RingReader::Entry::time);
            isSorted = isSorted && end == entries.end();
            begin = end;
        }
    }
}

} // namespace

RingReader::RingReader(std::vector<Ring> &rings)
    : m_rings(rings), m_stopSignal(eventfd(0, EFD_CLOEXEC)), m_ringTimes(rings.size()),
      m_thread(&RingReader::emptyRings, this)
{
}

RingReader::~RingReader()
{
    stop();
    m_thread.join();
}

void RingReader::stop()
{
    eventfd_write(m_stopSignal.get(), 1);
}

void RingReader::emptyRings()
{
    // Where it is allowed, this thread alone goes before a program that keeps every CPU busy.
    setpriority(PRIO_PROCESS, 0, -10);
    std::vector<pollfd> watched{{.fd = m_stopSignal.get(), .events = POLLIN}};
    for (const Ring &ring : m_rings)
        watched.push_back({.fd = ring.descriptor(), .events = POLLIN});
    for (bool isLast = false; !isLast;) {
        poll(watched.data(), watched.size(), harvestMilliseconds);
        isLast = watched.front().revents != 0;
        Harvest taken = harvest(isLast);
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [this] { return m_waitingSize < mostWaitingBytes; });
        m_waitingSize += taken.size;
        m_waiting.push_back(std::move(taken));
        lock.unlock();
        m_changed.notify_one();
    }
}

RingReader::Harvest RingReader::harvest(bool isLast)
{
    Harvest taken{.end = isLast ? std::numeric_limits<std::uint64_t>::max() : clockTime() - recordDelay,
                  .isLast = isLast};
    for (std::size_t ring = 0; ring < m_rings.size(); ++ring) {
        if (Chunk chunk = m_rings[ring].take(); chunk.size != 0) {
            chunk.ring = ring;
            taken.size += chunk.size;
            taken.chunks.push_back(std::move(chunk));
        }
    }
    return taken;
}

void RingReader::index(Harvest &harvest)
{
    for (const Chunk &chunk : harvest.chunks) {
        std::uint64_t &time = m_ringTimes[chunk.ring];
        for (std::size_t offset = 0; offset < chunk.size;) {
            const PerfRecord record(chunk.bytes.get() + offset);
            offset += record.header().size;
            if (record.header().type != PERF_RECORD_LOST)
                time = record.stamp().time;
            m_entries.push_back({time, record});
            harvest.latest = std::max(harvest.latest, time);
        }
    }
    mergeAscendingRuns(m_entries);
}

RingReader::Batch RingReader::next()
{
    m_entries.erase(m_entries.begin(), m_entries.begin() + static_cast<std::ptrdiff_t>(m_givenCount));
    while (!m_indexed.empty() && m_indexed.front().latest < m_givenEnd)
        m_indexed.pop_front();

    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [this] { return !m_waiting.empty(); });
    Harvest &taken = m_indexed.emplace_back(std::move(m_waiting.front()));
    m_waiting.pop_front();
    m_waitingSize -= taken.size;
    lock.unlock();
    m_changed.notify_one();

    index(taken);
    m_givenEnd = taken.end;
    m_givenCount = std::ranges::lower_bound(m_entries, m_givenEnd, {}, &Entry::time) - m_entries.begin();
    return {{m_entries.data(), m_givenCount}, m_givenEnd, taken.isLast};
}

} // namespace wideshot::tracing
