#include "collectors/kernel/event_set.h"

#include "collectors/counters/proc_file.h"
#include "collectors/perf/perf_open.h"

#include <fmt/format.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>

namespace wideshot::tracing {

namespace {

constexpr std::uint64_t readsLostRecords = 1U << 4; // PERF_FORMAT_LOST, which older headers lack

std::uint64_t supportedReadFormat()
{
    perf_event_attr trial = softwareAttributes(PERF_COUNT_SW_DUMMY);
    trial.read_format = readsLostRecords;
    return perf::openEvent(trial, {.tid = 0}) ? readsLostRecords : 0;
}

} // namespace

EventSet::EventSet(const Target &target, Plan &plan) : m_target(target), m_readFormat(supportedReadFormat())
{
    m_rings = mapRings(target);
    const std::size_t descriptorLimit = perf::raiseDescriptorLimit();
    if (target.kind != Target::Kind::Process) {
        openFor(plan, target.kind == Target::Kind::Host ? -1 : target.pid, true);
        return;
    }
    std::size_t eventCount = 0;
    for (const Part &part : plan.parts)
        eventCount += part.events.size();
    // With many threads and CPUs there are too few descriptors, and it is left to the reader to pick out the threads.
    m_watchesHost = threadsOf(target.pid).size() * m_rings.size() * eventCount > descriptorLimit / 2 &&
                    perf::openEvent(softwareAttributes(PERF_COUNT_SW_DUMMY, true), {.cpu = m_rings.front().cpu()});
    openThreads(plan);
}

// A thread that starts meanwhile may have inherited none, some or all of the events, so it gets its own too.
void EventSet::openThreads(Plan &plan)
{
    constexpr int mostRounds = 16;
    for (int round = 0; round < mostRounds; ++round) {
        std::vector<pid_t> added;
        std::ranges::set_difference(threadsOf(m_target.pid), m_threads, std::back_inserter(added));
        if (added.empty())
            break;
        for (const pid_t thread : added) {
            openFor(plan, thread, m_threads.empty());
            m_threads.push_back(thread);
        }
        std::ranges::sort(m_threads);
    }
    if (m_threads.empty())
        throw RecordError(fmt::format("there is no process {}; choose one that runs", m_target.pid));
}

void EventSet::openFor(Plan &plan, pid_t thread, bool isFirst)
{
    for (Part &part : plan.parts) {
        for (const Event &event : part.events) {
            // A probe for the whole host would put its breakpoints into other processes.
            const bool isForHost = m_watchesHost && event.source != Source::Probe && event.source != Source::Sample;
            if (part.obstacle.empty() && (isFirst || !isForHost))
                part.obstacle = openOnEachCpu(event, isForHost ? -1 : thread);
            if (event.source == Source::Probe && thread > 0)
                keepWithItsThread(event, thread);
        }
        if (part.obstacle.empty())
            continue;
        if (part.isRequired || !isFirst)
            throw RecordError(fmt::format("cannot record {}: {}", part.what, part.obstacle));
        std::erase_if(m_opened, [&part](const auto &entry) {
            return std::ranges::any_of(part.events, [&](const Event &event) { return &event == entry.second.event; });
        });
        part.events.clear();
    }
}

std::string EventSet::openOnEachCpu(const Event &event, pid_t thread)
{
    perf_event_attr attributes = event.attributes;
    attributes.read_format = m_readFormat;
    attributes.inherit = thread > 0;
    attributes.enable_on_exec = m_target.kind == Target::Kind::Command;
    for (const Ring &ring : m_rings) {
        const perf::Place place{.tid = thread, .cpu = ring.cpu()};
        UniqueDescriptor descriptor = perf::openEvent(attributes, place);
        if (!descriptor && errno == ESRCH && m_target.kind == Target::Kind::Process)
            break;
        std::uint64_t id = 0;
        if (!descriptor || ioctl(descriptor.get(), PERF_EVENT_IOC_SET_OUTPUT, ring.descriptor()) != 0 ||
            ioctl(descriptor.get(), PERF_EVENT_IOC_ID, &id) != 0)
            return perf::explainFailure(errno, attributes, place);
        m_opened[id] = {std::move(descriptor), &event, thread};
    }
    return {};
}

// At a context switch the kernel lets related threads trade their events. When one then exits with the other's uprobe,
// the breakpoints are taken from both. An inherited event that reads its count in samples forbids the trade. Before
// Linux 6.12 there is none such, and one that is not inherited forbids it for this thread and those that it starts.
void EventSet::keepWithItsThread(const Event &probe, pid_t thread)
{
    perf_event_attr anchor = softwareAttributes(PERF_COUNT_SW_DUMMY);
    anchor.inherit = 1;
    anchor.disabled = 0;
    anchor.sample_type |= PERF_SAMPLE_READ;
    UniqueDescriptor descriptor = perf::openEvent(anchor, {.tid = thread});
    if (!descriptor && std::ranges::count(m_tradedProbes, &probe) == 0)
        m_tradedProbes.push_back(&probe);
    anchor.inherit = 0;
    m_anchors.push_back(descriptor ? std::move(descriptor) : perf::openEvent(anchor, {.tid = thread}));
}

std::vector<UniqueDescriptor> EventSet::holdProbesIn(pid_t pid) const
{
    std::vector<UniqueDescriptor> holders;
    holders.reserve(m_tradedProbes.size());
    for (const Event *probe : m_tradedProbes)
        holders.push_back(perf::openEvent(probe->attributes, {.tid = pid}));
    return holders;
}

void EventSet::enable()
{
    for (const auto &[id, opened] : m_opened)
        ioctl(opened.descriptor.get(), PERF_EVENT_IOC_ENABLE, 0);
}

void EventSet::disable()
{
    for (const auto &[id, opened] : m_opened)
        ioctl(opened.descriptor.get(), PERF_EVENT_IOC_DISABLE, 0);
}

std::uint64_t EventSet::lostRecords() const
{
    std::uint64_t lost = 0;
    for (const auto &[id, opened] : m_opened) {
        std::array<std::uint64_t, 2> countAndLost{};
        if (read(opened.descriptor.get(), countAndLost.data(), sizeof countAndLost) == sizeof countAndLost)
            lost += countAndLost[1];
    }
    return lost;
}

} // namespace wideshot::tracing
