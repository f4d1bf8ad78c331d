#include "collectors/counters/ratio_counter.h"

#include <cmath>

namespace wideshot {

const CounterInfo &RatioCounter::instructionsPerCycle()
{
    static const CounterInfo counter{"ipc", "", "Instructions per cycle", wsrec::CounterType::Level, 1e-4};
    return counter;
}

std::array<CountedEvent, 2> RatioCounter::eventsOfInstructionsPerCycle()
{
    return {CountedEvent{.attributes = {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS}},
            CountedEvent{.attributes = {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES}}};
}

RatioCounter::Part::Part(RatioCounter &counter, pid_t pid)
    : group(counter.m_events), series(counter.m_log, {pid}, {&counter.m_counter, 1})
{
}

RatioCounter::RatioCounter(const CounterInfo &counter, std::array<CountedEvent, 2> events, const Target &target,
                           std::span<const CounterOwner> threads, bool waitsForExec, CounterLog &log)
    : m_counter(counter), m_events(std::move(events)), m_log(log)
{
    for (const CounterOwner &thread : threads)
        open(thread.pid, waitsForExec);
    if (target.kind != Target::Kind::Host)
        return;
    Part &host = m_parts.try_emplace(0, *this, 0).first->second;
    for (const int cpu : perf::onlineCpus())
        host.group.open({.cpu = cpu}, Heirs::None);
}

void RatioCounter::open(pid_t pid, bool waitsForExec)
{
    const auto [entry, isNew] = m_parts.try_emplace(pid, *this, pid);
    if (!isNew)
        return;
    OpenGroup &group = entry->second.group;
    for (const pid_t tid : threadsOf(pid)) {
        // Before Linux 5.13, threads can be followed only together with children.
        if (group.open({.tid = tid}, Heirs::Threads, waitsForExec) == EINVAL)
            group.open({.tid = tid}, Heirs::All, waitsForExec);
    }
}

void RatioCounter::sample(const TaskChanges &changes, bool isLast)
{
    for (const CounterOwner &owner : changes.found) {
        if (owner.tid == 0)
            open(owner.pid, false);
    }
    for (const CounterOwner &owner : changes.ended) {
        if (const auto entry = m_parts.find(owner.pid); owner.tid == 0 && entry != m_parts.end()) {
            samplePart(entry->second, true);
            m_parts.erase(entry);
        }
    }
    for (auto &[pid, part] : m_parts)
        samplePart(part, isLast);
}

void RatioCounter::interrupt()
{
    for (auto &[pid, part] : m_parts) {
        samplePart(part, true);
        part.series.interrupt(part.time);
    }
}

// A level holds from its sample on, so an interval's ratio is written at the interval's begin. One in which nothing
// ran has none.
void RatioCounter::samplePart(Part &part, bool isLast) const
{
    if (part.group.read() == OpenGroup::Progress::Unread)
        return;
    const std::uint64_t begin = std::exchange(part.time, clockTime());
    const auto growth = [&](std::size_t event) {
        const std::uint64_t total = part.group.totals()[event];
        return static_cast<double>(total - std::exchange(part.totals[event], total));
    };
    const double above = growth(0);
    const double below = growth(1);
    if (below == 0 && part.ratio)
        part.series.write(begin, {&part.ratio, 1});
    part.ratio = below > 0 ? CounterValue(std::llround(above / below / m_counter.scale)) : std::nullopt;
    part.series.write(begin, {&part.ratio, 1});
    if (isLast) {
        part.series.write(part.time, {&part.ratio, 1});
        part.series.flush();
    }
}

} // namespace wideshot
