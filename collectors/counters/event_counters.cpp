#include "collectors/counters/event_counters.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace wideshot {

namespace {

void addTotals(std::vector<std::uint64_t> &sums, std::span<const std::uint64_t> totals)
{
    std::ranges::transform(sums, totals, sums.begin(), std::plus{});
}

} // namespace

EventCounters::Part::Part(EventCounters &counters, CounterOwner owner, std::uint64_t since)
    : group(counters.m_request.events),
      series(counters.m_log, owner, counters.m_counters, counters.m_selection, since,
             std::ranges::any_of(counters.m_request.events, &CountedEvent::needsHardware))
{
}

EventCounters::EventCounters(Request request, const Target &target, std::span<const CounterOwner> threads,
                             bool waitsForExec, CounterLog &log)
    : m_request(std::move(request)), m_target(target), m_log(log), m_totalsOfEnded(m_request.events.size())
{
    for (const CountedEvent &event : m_request.events) {
        m_counters.push_back({event.name, event.unit, event.description});
        if (event.unit == "ns") {
            m_counters.back().unit = "s";
            m_counters.back().scale = secondsPerNanosecond;
        }
    }
    if (!m_request.isByThread) {
        openWhole(threads, waitsForExec);
        return;
    }
    for (const CounterOwner &thread : threads)
        check(openPart(thread, waitsForExec), {.tid = thread.tid});
    for (const CountedEvent &event : m_request.events)
        m_ends.emplace_back(event, target.pid, waitsForExec);
}

void EventCounters::openWhole(std::span<const CounterOwner> threads, bool waitsForExec)
{
    OpenGroup &group = m_whole.emplace(*this, CounterOwner{m_target.pid}, clockTime()).group;
    for (const CounterOwner &thread : threads)
        check(group.open({.tid = thread.tid}, Heirs::All, waitsForExec), {.tid = thread.tid});
    if (m_target.kind == Target::Kind::Host) {
        const std::vector<int> &shared = cpusOfSharedUnit(m_request.events.front());
        for (const int cpu : shared.empty() ? perf::onlineCpus() : shared)
            check(group.open({.cpu = cpu}, Heirs::None), {.cpu = cpu});
    }
    for (const CounterOwner &thread : threads) {
        if (thread.pid != m_target.pid)
            openPart({thread.pid}, false);
    }
}

int EventCounters::openPart(CounterOwner owner, bool waitsForExec)
{
    const auto [entry, isNew] = m_parts.try_emplace(owner, *this, owner, clockTime());
    if (!isNew)
        return 0;
    OpenGroup &group = entry->second.group;
    int error = 0;
    for (const pid_t tid : owner.tid != 0 ? std::vector{owner.tid} : threadsOf(owner.pid)) {
        if (error == 0 || error == ESRCH)
            error = group.open({.tid = tid}, owner.tid != 0 ? Heirs::None : Heirs::Threads, waitsForExec);
    }
    if (!group.isOpen() || (error != 0 && error != ESRCH))
        m_parts.erase(entry);
    return error;
}

// A thread that has ended meanwhile is no fault.
void EventCounters::check(int error, perf::Place place) const
{
    if (error == 0 || error == ESRCH)
        return;
    const std::string name = fmt::to_string(fmt::join(names(), ","));
    // Each has been tried alone.
    if (m_request.events.size() > 1 && (error == EINVAL || error == ENOSPC))
        refuseCounter(name, "they cannot all be counted at once; make smaller groups");
    refuseCounter(name, perf::explainFailure(error, m_request.events.front().attributes, place));
}

std::vector<std::string> EventCounters::names() const
{
    std::vector<std::string> names;
    for (const CounterInfo &counter : m_counters) {
        if (m_selection.wants(counter.name))
            names.push_back(counter.name);
    }
    return names;
}

void EventCounters::sample(const TaskChanges &changes, bool isLast)
{
    const std::uint64_t before = m_sampledAt != 0 ? m_sampledAt : clockTime();
    for (const CounterOwner &owner : changes.found) {
        if (m_request.isByThread ? owner.tid == 0 : owner.tid != 0 || owner.pid == m_target.pid)
            continue;
        const int error = openPart(owner, false);
        m_missedThreads += m_request.isByThread && error != 0 && error != ESRCH ? 1 : 0;
    }
    for (const CounterOwner &owner : changes.ended) {
        if (const auto entry = m_parts.find(owner); entry != m_parts.end())
            entry->second.hasEnded = true;
    }
    drainEnds(before);

    // The whole is read first, so that the rest is never taken for more than it is.
    const OpenGroup::Progress progress = m_whole ? m_whole->group.read() : OpenGroup::Progress::Unread;
    m_sampledAt = clockTime();
    std::vector<std::uint64_t> ofParts = m_totalsOfEnded;
    for (auto &[owner, part] : m_parts) {
        samplePart(part, m_sampledAt, isLast);
        addTotals(ofParts, part.group.totals());
        if (part.hasEnded)
            addTotals(m_totalsOfEnded, part.group.totals());
    }
    std::erase_if(m_parts, [](const auto &entry) { return entry.second.hasEnded; });
    if (!m_whole)
        return;
    note(progress);
    std::ranges::transform(m_whole->group.totals(), ofParts, ofParts.begin(), excessOf);
    m_whole->series.write(m_sampledAt, progress, ofParts);
    if (isLast)
        m_whole->series.flush();
}

void EventCounters::interrupt()
{
    if (m_whole)
        m_whole->series.interrupt();
    for (auto &[owner, part] : m_parts)
        part.series.interrupt();
}

void EventCounters::drainEnds(std::uint64_t before)
{
    const std::size_t eventCount = m_request.events.size();
    for (std::size_t event = 0; event < m_ends.size(); ++event) {
        for (const auto &[owner, count] : m_ends[event].take()) {
            Part &part = m_parts.try_emplace(owner, *this, owner, before).first->second;
            part.endCounts.resize(eventCount);
            part.endCounts[event] = count;
            part.hasEnded = ++part.endsTold == eventCount || part.hasEnded;
        }
    }
}

void EventCounters::samplePart(Part &part, std::uint64_t time, bool isLast)
{
    const OpenGroup::Progress progress = part.group.read();
    note(progress);
    if (part.endsTold < m_request.events.size()) {
        part.series.write(time, progress, part.group.totals());
    } else {
        m_hasCounted = true;
        part.series.write(time, OpenGroup::Progress::Counted, part.endCounts);
    }
    if (part.hasEnded || isLast)
        part.series.flush();
}

void EventCounters::note(OpenGroup::Progress progress)
{
    m_hasCounted = m_hasCounted || progress == OpenGroup::Progress::Counted;
    m_wasStarved = m_wasStarved || progress == OpenGroup::Progress::Starved;
}

void EventCounters::writeNotices() const
{
    const auto write = [&](wsrec::NoticeKind kind, std::uint64_t count, std::string_view what) {
        m_log.writer->write<wsrec::Record::Notice>(
            clockTime(), kind, count,
            fmt::format("{} {}", fmt::join(m_counters | std::views::transform(&CounterInfo::name), ", "), what));
    };
    if (m_wasStarved && !m_hasCounted)
        write(wsrec::NoticeKind::Uncounted, m_counters.size(),
              "never got a hardware counter. Ask for fewer events, or for smaller groups.");
    if (!std::ranges::all_of(m_ends, &ThreadEnds::isOpen) || std::ranges::any_of(m_ends, &ThreadEnds::hasLostSome))
        write(wsrec::NoticeKind::Incomplete, 1,
              "lacks what some threads did before a sample found them. Choose a shorter interval, raise the limits of "
              "open files and locked memory, or count by process.");
    if (m_missedThreads > 0)
        write(wsrec::NoticeKind::Incomplete, m_missedThreads,
              "lacks samples of some threads, as there were too many. Raise the hard limit of open files (ulimit "
              "-Hn), or count by process.");
}

} // namespace wideshot
