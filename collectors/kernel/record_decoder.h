#pragma once

#include "collectors/kernel/event_set.h"
#include "collectors/kernel/probes.h"
#include "collectors/kernel/ring_reader.h"
#include "collectors/kernel/threads.h"
#include "collectors/kernel/unwinder.h"

#include <atomic>

namespace wideshot::tracing {

// Turns the kernel's records into a Kernel file's.
class RecordDecoder
{
public:
    // All events are enabled at `beginTime`.
    RecordDecoder(const Target &target, const Plan &plan, const Probes &probes, const EventSet &events,
                  wsrec::RecordWriter &writer, std::uint64_t beginTime, pid_t keeper);

    void decode(const RingReader::Batch &batch);
    // From any thread, before the first event is disabled. Later records begin and end no states.
    void endAt(std::uint64_t time) { m_endTime = time; }
    [[nodiscard]] std::uint64_t lostRecords() const { return m_lostCount; }

private:
    using Thread = Threads::Thread;

    struct Meaning
    {
        const Event *event = nullptr;
        pid_t thread = 0;
        std::uint32_t name = 0;
    };

    struct Call
    {
        std::uint32_t name = 0;
        std::optional<std::uint32_t> socketName;
        bool mayBeMarked = false; // a call without arguments shows what an earlier one left in the register
    };

    void join(pid_t tid);
    void decode(const RingReader::Entry &entry);
    [[nodiscard]] Thread *threadOf(const Stamp &stamp, const Meaning &meaning);
    void decodeTask(const PerfRecord &record, const Stamp &stamp, Thread &thread);
    void decodeSwitch(std::uint16_t flags, std::uint64_t time, Thread &thread);
    void decodeSample(const Meaning &meaning, std::string_view fields, std::uint64_t time, Thread &thread);
    void beginCall(const Event &event, std::string_view data, std::uint64_t time, Thread &thread);
    void beginFault(std::string_view registers, std::uint64_t time, Thread &thread);
    void reachProbe(const Event &event, std::string_view data, std::uint64_t time, KernelLane &lane);
    void lose(std::uint64_t count, std::uint64_t since);
    [[nodiscard]] Call callNamed(const std::string &name);

    Target m_target;
    const Plan &m_plan;
    const Probes &m_probes;
    const EventSet &m_events;
    wsrec::RecordWriter &m_writer;
    std::uint64_t m_beginTime;
    std::atomic<std::uint64_t> m_endTime = std::numeric_limits<std::uint64_t>::max();
    pid_t m_ownPid = getpid();
    pid_t m_keeperPid;

    Names m_names;
    Threads m_threads;
    Unwinder m_unwinder;
    std::unordered_map<std::uint64_t, Meaning> m_meanings;
    std::unordered_map<std::int64_t, Call> m_calls;
    std::vector<std::uint32_t> m_probeNames;
    bool m_seesSockets = false;
    std::uint32_t m_voluntary = 0;
    std::uint32_t m_preempted = 0;
    std::uint32_t m_minorFault = 0;
    std::uint32_t m_majorFault = 0;
    std::uint32_t m_unfinishedFault = 0;

    std::atomic<std::uint64_t> m_lostCount = 0;
};

} // namespace wideshot::tracing
