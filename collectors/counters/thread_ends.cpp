#include "collectors/counters/thread_ends.h"

#include "collectors/counters/open_group.h"

#include <sys/ioctl.h>

#include <cstring>

namespace wideshot {

namespace {

// Room for the ends of 1,600 threads between two samples.
constexpr std::size_t ringSizeForEnds = 64 << 10;

struct EndRecord
{
    perf_event_header header;
    CounterOwner owner;
    std::uint64_t count;
    std::uint64_t enabled;
    std::uint64_t running;
};

} // namespace

// An inherited event can have a ring only if it is bound to a CPU.
ThreadEnds::ThreadEnds(const CountedEvent &event, pid_t tid, bool waitsForExec) : m_isScaled(event.needsHardware())
{
    perf_event_attr attributes = event.attributes;
    attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.inherit = attributes.inherit_stat = attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC; // as the ring's
    attributes.disabled = attributes.enable_on_exec = waitsForExec;
    for (const int cpu : perf::onlineCpus()) {
        const UniqueDescriptor &opened = m_events.emplace_back(openSparingly(attributes, {tid, cpu}));
        if (!opened || !m_rings.emplace_back(cpu, ringSizeForEnds) ||
            ioctl(opened.get(), PERF_EVENT_IOC_SET_OUTPUT, m_rings.back().descriptor()) != 0) {
            m_events.clear();
            m_rings.clear();
            return;
        }
    }
}

std::vector<std::pair<CounterOwner, std::uint64_t>> ThreadEnds::take()
{
    for (tracing::Ring &ring : m_rings)
        read(ring.take());
    std::vector<std::pair<CounterOwner, std::uint64_t>> ends;
    for (auto entry = m_sums.begin(); entry != m_sums.end();) {
        auto &[owner, sum] = *entry;
        if (sum.cpus == m_rings.size() && sum.running > 0)
            ends.emplace_back(owner, m_isScaled ? scaledCount(sum.count, sum.enabled, sum.running) : sum.count);
        // A thread may be ending just now. What is missing at the next call was lost.
        const bool isDone = sum.cpus == m_rings.size() || std::exchange(sum.isOverdue, true);
        entry = isDone ? m_sums.erase(entry) : std::next(entry);
    }
    return ends;
}

void ThreadEnds::read(const tracing::Chunk &chunk)
{
    // The kernel tells of a loss only with its next record, and there may be none.
    m_hasLostSome = m_hasLostSome || chunk.size + 2 * sizeof(EndRecord) > ringSizeForEnds;
    EndRecord record{};
    for (std::size_t offset = 0; offset < chunk.size; offset += record.header.size) {
        std::memcpy(&record, &chunk.bytes[offset], std::min(sizeof record, chunk.size - offset));
        if (record.header.type != PERF_RECORD_READ)
            continue;
        Sum &sum = m_sums[record.owner];
        sum.count += record.count;
        sum.enabled = std::max(sum.enabled, record.enabled);
        sum.running += record.running;
        ++sum.cpus;
    }
}

} // namespace wideshot
