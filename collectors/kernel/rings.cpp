#include "collectors/kernel/rings.h"

#include "collectors/kernel/plan.h"
#include "collectors/perf/perf_open.h"

#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

namespace wideshot::tracing {

namespace {

// A thread that does nothing but system calls fills the largest in about 60 ms.
constexpr std::size_t largestRing = std::size_t{8} << 20;
constexpr std::size_t smallestRing = std::size_t{64} << 10;
constexpr std::size_t allRings = std::size_t{256} << 20;

std::size_t memoryPageSize()
{
    return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

// Each rank of a job has a collector, and is mostly bound to a few of the host's CPUs.
std::vector<int> likelyCpus(const Target &target, std::vector<int> cpus)
{
    cpu_set_t allowed;
    if (target.kind == Target::Kind::Command && sched_getaffinity(target.pid, sizeof allowed, &allowed) == 0)
        std::erase_if(cpus, [&allowed](int cpu) { return !CPU_ISSET(cpu, &allowed); });
    return cpus;
}

} // namespace

void Ring::Unmap::operator()(char *mapping) const
{
    munmap(mapping, size);
}

Ring::Ring(int cpu, std::size_t size) : m_cpu(cpu), m_mapping(nullptr, {memoryPageSize() + size})
{
    // The owner counts nothing. It is the collector's own, and so outlives every recorded thread.
    perf_event_attr owner = softwareAttributes(PERF_COUNT_SW_DUMMY);
    owner.watermark = 1;
    owner.wakeup_watermark = static_cast<std::uint32_t>(size / 4);
    const perf::Place place{.tid = 0, .cpu = cpu};
    m_owner = perf::openEvent(owner, place);
    if (const int error = errno; !m_owner)
        throw RecordError("cannot record the kernel's events: " + perf::explainFailure(error, owner, place));
    void *mapping = mmap(nullptr, memoryPageSize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, m_owner.get(), 0);
    if (mapping != MAP_FAILED)
        m_mapping.reset(static_cast<char *>(mapping));
}

Chunk Ring::take()
{
    auto &control = *reinterpret_cast<perf_event_mmap_page *>(m_mapping.get());
    const std::uint64_t head = std::atomic_ref(control.data_head).load(std::memory_order_acquire);
    const std::size_t size = head - control.data_tail;
    if (size == 0)
        return {};
    const char *data = m_mapping.get() + control.data_offset;
    const std::size_t begin = control.data_tail % control.data_size;
    const std::size_t beforeWrap = std::min<std::size_t>(size, control.data_size - begin);
    Chunk chunk{.bytes = std::make_unique_for_overwrite<char[]>(size), .size = size};
    std::memcpy(chunk.bytes.get(), data + begin, beforeWrap);
    std::memcpy(chunk.bytes.get() + beforeWrap, data, size - beforeWrap);
    std::atomic_ref(control.data_tail).store(head, std::memory_order_release);
    return chunk;
}

std::vector<Ring> mapRings(const Target &target)
{
    const std::vector<int> cpus = perf::onlineCpus();
    const std::vector<int> likely = likelyCpus(target, cpus);
    const std::size_t share = std::bit_floor(allRings / std::max<std::size_t>(likely.size(), 1));
    // An ordinary user may lock only so much memory, and other recordings may have taken some.
    for (std::size_t size = std::clamp(share, smallestRing, largestRing); size >= smallestRing; size /= 2) {
        std::vector<Ring> rings;
        for (const int cpu : cpus) {
            Ring ring(cpu, std::ranges::binary_search(likely, cpu) ? size : std::min(size, 4 * smallestRing));
            if (!ring)
                break;
            rings.push_back(std::move(ring));
        }
        if (rings.size() == cpus.size())
            return rings;
    }
    throw RecordError("cannot record the kernel's events: too little memory may be locked for them; raise the limit "
                      "(ulimit -l), end other recordings, or run it with sudo");
}

} // namespace wideshot::tracing
