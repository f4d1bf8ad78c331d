#include "collectors/kernel/record_decoder.h"

#include "collectors/kernel/system_calls.h"

#include "collectors/recording/own_calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace wideshot::tracing {

namespace {

using Work = KernelLane::Work;
using wsrec::NameKind;

#if defined(__x86_64__)
constexpr std::uint64_t returnAddressSize = 8;
#else
constexpr std::uint64_t returnAddressSize = 0;
#endif

bool isThreadAsleep(pid_t tid)
{
    std::string status;
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", tid)), status, '\0');
    const std::size_t state = status.rfind(") ");
    return state != std::string::npos && std::string_view("SDTt").find(status[state + 2]) != std::string_view::npos;
}

// Whether a call with this first argument is libwideshot's.
bool followOwnCalls(Threads::Thread &thread, std::uint64_t argument)
{
    using wsrec::OwnCall;
    const OwnCall mark = wsrec::markOf(argument);
    if (mark == OwnCall::First)
        ++thread.ownWorkDepth;
    else if (mark == OwnCall::Last && thread.ownWorkDepth > 0)
        --thread.ownWorkDepth;
    return thread.ownWorkDepth > 0 || mark == OwnCall::Last || mark == OwnCall::Single;
}

} // namespace

RecordDecoder::RecordDecoder(const Target &target, const Plan &plan, const Probes &probes, const EventSet &events,
                             wsrec::RecordWriter &writer, std::uint64_t beginTime, pid_t keeper)
    : m_target(target), m_plan(plan), m_probes(probes), m_events(events), m_writer(writer), m_beginTime(beginTime),
      m_keeperPid(keeper), m_names(writer), m_threads(writer, plan.samplePeriod), m_unwinder(m_names)
{
    writer.reserve(beginTime, 1);
    for (const Part &part : plan.parts) {
        for (const NameKind kind : part.obstacle.empty() ? part.measures : std::vector<NameKind>())
            writer.write<wsrec::Record::Measured>(beginTime, kind);
    }
    if (plan.recordsKernel) {
        m_voluntary = m_names.idOf(NameKind::Scheduler, "schedule (voluntary)");
        m_preempted = m_names.idOf(NameKind::Scheduler, "schedule (preempted)");
        m_minorFault = m_names.idOf(NameKind::Exception, "page fault (minor)");
        m_majorFault = m_names.idOf(NameKind::Exception, "page fault (major)");
        m_unfinishedFault = m_names.idOf(NameKind::Exception, "page fault (unfinished)");
    }
    for (const std::string &call : plan.probedCalls)
        m_names.probed(kindOfSystemCall(call), "sys_" + call);
    for (const Probes::Probe &probe : probes.probes())
        m_probeNames.push_back(m_names.probed(probe.kind, probe.name));
    for (const auto &[id, opened] : events.opened()) {
        const Event &event = *opened.event;
        Meaning &meaning = m_meanings[id] = {&event, opened.thread};
        if (event.source == Source::NamedCallBegin)
            meaning.name = m_names.idOf(kindOfSystemCall(event.name), "sys_" + event.name);
        else if (event.source == Source::NamedIrqBegin)
            meaning.name = m_names.idOf(NameKind::Irq, "irq: " + event.name);
        m_seesSockets = m_seesSockets || event.source == Source::SocketUse;
    }
    for (const pid_t tid : events.threads())
        join(tid);
}

void RecordDecoder::join(pid_t tid)
{
    Thread &thread = m_threads.add(m_target.pid, tid, m_beginTime);
    thread.origin = tid;
    std::ignore = m_threads.spaceOf(thread);
    if (m_plan.recordsKernel && isThreadAsleep(tid)) {
        thread.kernel.begin(Work::Switch, m_beginTime, m_voluntary);
        m_threads.noteWork(thread);
    }
}

void RecordDecoder::decode(const RingReader::Batch &batch)
{
    for (const RingReader::Entry &entry : batch.entries)
        decode(entry);
    // A ring tells of a loss only with its next record, and there may have been none.
    if (const std::uint64_t lost = batch.isLast ? m_events.lostRecords() : 0; lost > m_lostCount)
        lose(lost - m_lostCount, 0);
    m_threads.write(batch.end);
}

void RecordDecoder::lose(std::uint64_t count, std::uint64_t since)
{
    m_threads.loseTrack(since);
    m_lostCount += count;
    m_writer.write<wsrec::Record::Notice>(
        m_writer.time(), wsrec::NoticeKind::LostRecords, count,
        "The kernel's records came faster than they could be read, so some kernel time or samples are missing. Record "
        "less at a time, or leave a CPU free.");
}

void RecordDecoder::decode(const RingReader::Entry &entry)
{
    const PerfRecord &record = entry.record;
    const perf_event_header &header = record.header();
    if (header.type == PERF_RECORD_LOST)
        return lose(valueAt<LossFields>(record.fields()).count, entry.time);
    const Stamp stamp = record.stamp();
    const auto meaning = m_meanings.find(stamp.id);
    Thread *thread = meaning != m_meanings.end() ? threadOf(stamp, meaning->second) : nullptr;
    if (thread == nullptr)
        return;
    const bool isSwitch = header.type == PERF_RECORD_SWITCH || header.type == PERF_RECORD_SWITCH_CPU_WIDE;
    if (header.type != PERF_RECORD_SAMPLE && !isSwitch)
        return decodeTask(record, stamp, *thread);
    // While events are enabled or disabled one by one, a begin may lack its end.
    if (!thread->process || stamp.time < m_beginTime || stamp.time > m_endTime.load(std::memory_order_relaxed))
        return;
    m_threads.noteWork(*thread);
    if (isSwitch)
        decodeSwitch(header.misc, stamp.time, *thread);
    else
        decodeSample(meaning->second, record.fields(), stamp.time, *thread);
}

// Null for a record that is not to be kept.
RecordDecoder::Thread *RecordDecoder::threadOf(const Stamp &stamp, const Meaning &meaning)
{
    // The idle task and those of other containers have the id 0, and one that has been reaped has -1.
    if (stamp.pid <= 0 || stamp.tid <= 0 || stamp.pid == m_ownPid || stamp.pid == m_keeperPid)
        return nullptr;
    Thread *thread = m_threads.find(stamp.tid);
    if (thread == nullptr) {
        if (meaning.thread < 0 && m_target.kind == Target::Kind::Process && stamp.pid != m_target.pid)
            return nullptr;
        thread = &m_threads.add(stamp.pid, stamp.tid, std::max(m_beginTime, stamp.time - m_plan.samplePeriod));
    }
    if (meaning.thread > 0 && thread->origin == 0)
        thread->origin = meaning.thread;
    return meaning.thread < 0 || meaning.thread == thread->origin ? thread : nullptr;
}

void RecordDecoder::decodeTask(const PerfRecord &record, const Stamp &stamp, Thread &thread)
{
    const std::string_view fields = record.fields();
    const std::uint32_t type = record.header().type;
    if (type == PERF_RECORD_COMM && (record.header().misc & PERF_RECORD_MISC_COMM_EXEC) != 0)
        m_threads.exec(stamp.pid, stamp.time);
    if (!thread.process)
        return;
    if (type == PERF_RECORD_FORK) {
        const auto ids = valueAt<TaskFields>(fields);
        if (ids.tid <= 0)
            return;
        if (Thread &child = m_threads.fork(thread, ids, stamp.time); child.pid != thread.pid)
            child.process->probeHolders = m_events.holdProbesIn(child.pid);
    } else if (type == PERF_RECORD_EXIT) {
        m_threads.exit(thread, stamp.time);
    } else if (type == PERF_RECORD_COMM) {
        // One thread may name another.
        if (Thread *named = m_threads.find(valueAt<NameFields>(fields).tid); named != nullptr && named->process)
            m_threads.rename(*named, textAt(fields, sizeof(NameFields)));
    } else if (type == PERF_RECORD_MMAP2) {
        const auto mapping = valueAt<MappingFields>(fields);
        thread.process->space.add({mapping.address, mapping.address + mapping.size, mapping.offset, mapping.inode,
                                   std::string(textAt(fields, sizeof mapping))});
    } else if (type == PERF_RECORD_THROTTLE) {
        m_writer.write<wsrec::Record::Notice>(stamp.time, wsrec::NoticeKind::Incomplete, 1,
                                              "The kernel paused the sampling, which took too long. Use a lower rate.");
    }
}

void RecordDecoder::decodeSwitch(std::uint16_t flags, std::uint64_t time, Thread &thread)
{
    if ((flags & PERF_RECORD_MISC_SWITCH_OUT) == 0) {
        thread.kernel.end(Work::Switch, time);
        thread.sampled.switchIn(time);
        return;
    }
    if (m_plan.recordsKernel)
        thread.kernel.begin(Work::Switch, time,
                            (flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0 ? m_preempted : m_voluntary);
    if (m_plan.samplePeriod != 0)
        thread.sampled.switchOut(time);
}

void RecordDecoder::decodeSample(const Meaning &meaning, std::string_view fields, std::uint64_t time, Thread &thread)
{
    const Event &event = *meaning.event;
    KernelLane &lane = thread.kernel;
    // A tracepoint's data follows its size.
    const std::string_view data = fields.substr(std::min(fields.size(), sizeof(std::uint32_t)));
    switch (event.source) {
    case Source::Tasks:
        return;
    case Source::CallBegin:
        return beginCall(event, data, time, thread);
    case Source::NamedCallBegin:
        if (!followOwnCalls(thread, event.fields.empty() ? 0 : valueAt<unsigned long>(data, event.fields[0])))
            lane.begin(Work::Call, time, meaning.name);
        return;
    case Source::OwnCallMark:
        followOwnCalls(thread, valueAt<unsigned long>(data, event.fields[0]));
        return;
    case Source::CallEnd:
        return lane.end(Work::Call, time);
    case Source::SocketUse:
        return lane.useSocket();
    case Source::DeviceIrqBegin: {
        // The field has the text's place in its lower half.
        const std::string_view device = textAt(data, valueAt<std::uint32_t>(data, event.fields[0]) & 0xFFFF);
        return lane.begin(Work::Irq, time, m_names.idOf(NameKind::Irq, "irq: " + std::string(device)));
    }
    case Source::NamedIrqBegin:
        return lane.begin(Work::Irq, time, meaning.name);
    case Source::IrqEnd:
        return lane.end(Work::Irq, time);
    case Source::SoftIrqBegin: {
        const auto number = valueAt<std::uint32_t>(data, event.fields[0]);
        const std::string name =
            number < m_plan.softIrqNames.size() ? m_plan.softIrqNames[number] : std::to_string(number);
        return lane.begin(Work::SoftIrq, time, m_names.idOf(NameKind::BottomHalf, "softirq: " + name));
    }
    case Source::SoftIrqEnd:
        return lane.end(Work::SoftIrq, time);
    case Source::FaultBegin:
        return beginFault(fields, time, thread);
    case Source::MinorFaultEnd:
        return lane.endFault(time, m_minorFault);
    case Source::MajorFaultEnd:
        return lane.endFault(time, m_majorFault);
    case Source::Probe:
        if (thread.ownWorkDepth == 0)
            reachProbe(event, data, time, lane);
        return;
    case Source::Sample:
        return thread.sampled.sample(time, m_unwinder.stackOf(fields, thread.tid, m_threads.spaceOf(thread)));
    }
}

RecordDecoder::Call RecordDecoder::callNamed(const std::string &name)
{
    Call call{.name = m_names.idOf(kindOfSystemCall(name), "sys_" + name),
              .mayBeMarked = markedFieldOf(name) != nullptr};
    if (m_seesSockets && mayUseSocket(name)) {
        const std::string text = "sys_" + name + " (socket)";
        const bool isProbed = std::ranges::count(m_plan.probedCalls, name) != 0;
        call.socketName = isProbed ? m_names.probed(NameKind::Socket, text) : m_names.idOf(NameKind::Socket, text);
    }
    return call;
}

void RecordDecoder::beginCall(const Event &event, std::string_view data, std::uint64_t time, Thread &thread)
{
    const auto argument = valueAt<unsigned long>(data, event.fields[1]);
    const auto number = static_cast<std::uint32_t>(valueAt<long>(data, event.fields[0]));
    const bool isNarrow = m_threads.spaceOf(thread).isNarrow();
    const auto [entry, isNew] = m_calls.try_emplace(std::int64_t{number} * 2 + int{isNarrow});
    if (isNew)
        entry->second = callNamed(isNarrow ? fmt::format("{} (32-bit)", number) : systemCallName(number));
    const Call &call = entry->second;
    if (followOwnCalls(thread, call.mayBeMarked ? argument : 0))
        return;
    if (call.socketName)
        thread.kernel.beginTransfer(time, call.name, {*call.socketName, static_cast<int>(argument)});
    else
        thread.kernel.begin(Work::Call, time, call.name);
}

void RecordDecoder::beginFault(std::string_view registers, std::uint64_t time, Thread &thread)
{
    // It follows the kind of registers.
    const auto instruction = valueAt<std::uint64_t>(registers, sizeof(std::uint64_t));
    if (thread.ownWorkDepth > 0 || m_threads.spaceOf(thread).isInWideshot(instruction))
        thread.kernel.skipFault();
    else
        thread.kernel.beginFault(time, m_unfinishedFault);
}

void RecordDecoder::reachProbe(const Event &event, std::string_view data, std::uint64_t time, KernelLane &lane)
{
    using Role = ProbeSite::Role;
    const ProbeSite &site = m_probes.sites()[valueAt<std::uint64_t>(data, event.fields[0])];
    const auto stack = valueAt<std::uint64_t>(data, event.fields[1]);
    const auto argument = valueAt<std::uint64_t>(data, event.fields[2]);
    if (site.role == Role::RoutineBegin)
        return lane.begin(Work::Routine, time, m_probeNames[site.probes.front()]);
    if (site.role == Role::RoutineEnd)
        return lane.endRoutine(time, m_probeNames[site.probes.front()]);
    for (const std::size_t probe : site.probes)
        lane.enterFunction(time, m_probeNames[probe], stack);
    if (site.role == Role::Leaves || site.role == Role::Returned)
        lane.leaveFunctions(time, site.role == Role::Returned ? stack - returnAddressSize : stack);
    else if (site.role == Role::SetJump)
        lane.setJump(argument, stack);
    else if (site.role == Role::LongJump)
        lane.longJump(time, argument);
}

} // namespace wideshot::tracing
