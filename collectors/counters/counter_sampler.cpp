#include "collectors/counters/counter_sampler.h"

#include "collectors/counters/counter_list.h"
#include "collectors/counters/event_counters.h"
#include "collectors/counters/host_usage.h"
#include "collectors/counters/known_events.h"
#include "collectors/counters/network_counters.h"
#include "collectors/counters/process_tree.h"
#include "collectors/counters/ratio_counter.h"
#include "collectors/counters/sampling_pace.h"

#include <fmt/format.h>

#include <algorithm>

namespace wideshot {

namespace {

bool isNetworkName(std::string_view name)
{
    return name.starts_with(networkPrefix);
}

} // namespace

class CounterSampler::Sources
{
public:
    Sources(const Target &target, std::string_view names) : m_target(target)
    {
        if (isHost())
            m_hostSeries.emplace(m_log, CounterOwner{}, Usage::counters(), &m_selection);
        add(names);
        if (!m_ratio)
            openRatio(m_ratio);
    }

    void start(wsrec::RecordWriter &writer, ExitReports &reports, const std::string &token)
    {
        m_tree.askForReports(reports);
        if (!token.empty())
            m_tree.followOrphans(token);
        m_log.writer = &writer;
        sample(false);
    }

    void setSamplesHost(bool samplesHost)
    {
        if (std::exchange(m_samplesHost, samplesHost) == samplesHost || samplesHost)
            return;
        m_network.interrupt();
        if (m_hostSeries)
            m_hostSeries->interrupt(clockTime());
    }

    void sample(bool isLast)
    {
        m_taskPace.run(isLast, [&] { sampleTasks(isLast); });
        if (m_samplesHost)
            m_hostPace.run(isLast, [&] { sampleHost(isLast); });
    }

    void add(std::string_view list)
    {
        Additions additions;
        for (const CounterItem &item : parseCounterList(list))
            prepare(item, additions);
        for (const auto &[name, isWanted] : additions.choices)
            m_selection.choose(name, isWanted);
        m_events.splice(m_events.end(), additions.events);
        if (additions.ratio)
            m_ratio = std::move(additions.ratio);
    }

    void remove(std::string_view list)
    {
        std::vector<std::string> names;
        for (const CounterItem &item : parseCounterList(list))
            names.insert(names.end(), item.names.begin(), item.names.end());
        const std::vector<std::string> present = recorded();
        for (const std::string &name : names) {
            if (isNetworkName(name) ? !m_network.knows(name) : std::ranges::count(present, name) == 0)
                throw RecordError(fmt::format("'{}' is not being recorded.", name));
        }
        sample(false);
        for (const std::string &name : names)
            removeOne(name);
    }

    [[nodiscard]] std::vector<std::string> recorded()
    {
        std::vector<std::string> names;
        for (const EventCounters &events : m_events)
            std::ranges::move(events.names(), std::back_inserter(names));
        for (const CounterInfo &counter : Usage::counters()) {
            if (isUsage(counter.name) && m_selection.wants(counter.name))
                names.push_back(counter.name);
        }
        if (m_ratio)
            names.push_back(RatioCounter::instructionsPerCycle().name);
        for (CounterInfo &counter : m_samplesHost ? m_network.counters() : std::vector<CounterInfo>()) {
            if (m_selection.wants(counter.name))
                names.push_back(std::move(counter.name));
        }
        return names;
    }

private:
    // What takes effect only if all of a list can be counted.
    struct Additions
    {
        std::vector<std::pair<std::string, bool>> choices;
        std::list<EventCounters> events;
        std::unique_ptr<RatioCounter> ratio;
    };

    [[nodiscard]] bool isHost() const { return m_target.kind == Target::Kind::Host; }
    [[nodiscard]] bool hasStarted() const { return m_log.writer != nullptr; }
    [[nodiscard]] bool waitsForExec() const { return m_target.kind == Target::Kind::Command && !hasStarted(); }
    [[nodiscard]] perf::Place trialPlace() const
    {
        return isHost() ? perf::Place{.cpu = 0} : perf::Place{m_target.pid};
    }

    [[nodiscard]] bool isUsage(const std::string &name) const
    {
        const auto counters = Usage::counters();
        const std::size_t index = std::ranges::find(counters, name, &CounterInfo::name) - counters.begin();
        return index < counters.size() && Usage::isKnownOf(m_target.kind, index);
    }

    [[nodiscard]] bool isCounted(const std::string &name, const Additions &additions) const
    {
        const auto holdsIt = [&](const EventCounters &events) { return std::ranges::count(events.names(), name) > 0; };
        return std::ranges::any_of(m_events, holdsIt) || std::ranges::any_of(additions.events, holdsIt);
    }

    void prepare(const CounterItem &item, Additions &additions)
    {
        const std::string &name = item.names.front();
        const bool isPlain = !item.isGroup && !item.isByThread;
        if (std::ranges::all_of(item.names, [&](const auto &member) { return isCounted(member, additions); }))
            return;
        if (isPlain && isNetworkName(name)) {
            if (!m_network.knows(name))
                refuseCounter(name, "no network interface has such a counter. " + adviceOnName(name));
            additions.choices.emplace_back(name, true);
        } else if (isPlain && name == RatioCounter::instructionsPerCycle().name) {
            if (const std::string obstacle = m_ratio ? "" : openRatio(additions.ratio); !obstacle.empty())
                refuseCounter(name, obstacle);
        } else if (isPlain && isUsage(name) && (hasStarted() || !isCountable(name))) {
            additions.choices.emplace_back(name, true);
        } else {
            prepareEvents(item, additions);
        }
    }

    [[nodiscard]] bool isCountable(const std::string &name) const
    {
        Encoding encoding = encodingOf(name);
        return encoding.event && tryEvent(*encoding.event, trialPlace()).empty();
    }

    // An event takes the place of the default counter of its name.
    void prepareEvents(const CounterItem &item, Additions &additions)
    {
        EventCounters::Request request{.isByThread = item.isByThread};
        std::vector<std::string> repeated;
        for (const std::string &name : item.names) {
            if (isNetworkName(name) || name == RatioCounter::instructionsPerCycle().name ||
                (isUsage(name) && !encodingOf(name).event))
                refuseCounter(name, "only events such as task-clock can be in a group or by thread; name it alone");
            if (item.isByThread && isHost())
                refuseCounter(name, "-a follows no threads; leave out @thread, or record a command or a process");
            if (std::ranges::count(request.events, name, &CountedEvent::name) > 0)
                continue;
            request.events.push_back(resolveEvent(name, trialPlace()));
            additions.choices.emplace_back(name, false);
            if (isCounted(name, additions))
                repeated.push_back(name);
        }
        additions.events.emplace_back(std::move(request), m_target, m_tree.threads(), waitsForExec(), m_log);
        for (const std::string &name : repeated)
            additions.events.back().drop(name);
    }

    // Gives the obstacle, if there is one.
    std::string openRatio(std::unique_ptr<RatioCounter> &ratio)
    {
        std::array<CountedEvent, 2> events = RatioCounter::eventsOfInstructionsPerCycle();
        for (CountedEvent &event : events) {
            if (std::string obstacle = tryEvent(event, trialPlace()); !obstacle.empty())
                return obstacle;
        }
        ratio = std::make_unique<RatioCounter>(RatioCounter::instructionsPerCycle(), std::move(events), m_target,
                                               m_tree.threads(), waitsForExec(), m_log);
        return {};
    }

    void removeOne(const std::string &name)
    {
        m_selection.choose(name, false);
        if (m_ratio && name == RatioCounter::instructionsPerCycle().name)
            std::exchange(m_ratio, nullptr)->interrupt();
        for (auto events = m_events.begin(); events != m_events.end();) {
            events->drop(name);
            if (events->names().empty()) {
                events->interrupt();
                events->writeNotices();
                events = m_events.erase(events);
            } else {
                ++events;
            }
        }
    }

    void sampleTasks(bool isLast)
    {
        const TaskChanges &changes = m_tree.sample(isLast);
        if (m_ratio)
            m_ratio->sample(changes, isLast);
        for (EventCounters &events : m_events) {
            events.sample(changes, isLast);
            if (isLast)
                events.writeNotices();
        }
    }

    void sampleHost(bool isLast)
    {
        m_network.sample();
        if (m_hostSeries) {
            const Usage::Values values = m_hostUsage.read();
            m_hostSeries->write(clockTime(), values);
        }
        if (isLast)
            m_network.flush();
    }

    Target m_target;
    CounterLog m_log;
    CounterSelection m_selection;
    bool m_samplesHost = true;

    ProcessTree m_tree{m_target, m_log, m_selection};
    std::unique_ptr<RatioCounter> m_ratio;
    std::list<EventCounters> m_events;
    SamplingPace m_taskPace;

    NetworkCounters m_network{m_log, m_selection};
    HostUsage m_hostUsage;
    std::optional<SeriesSet> m_hostSeries;
    SamplingPace m_hostPace;
};

CounterSampler::CounterSampler(const Target &target, const std::vector<std::string> &names)
    : m_sources(std::make_unique<Sources>(target, fmt::to_string(fmt::join(names, ","))))
{
}

CounterSampler::~CounterSampler() = default;

void CounterSampler::start(wsrec::RecordWriter &writer, ExitReports &reports, const std::string &token)
{
    m_sources->start(writer, reports, token);
}

void CounterSampler::setSamplesHost(bool samplesHost)
{
    m_sources->setSamplesHost(samplesHost);
}

void CounterSampler::sample()
{
    m_sources->sample(false);
}

void CounterSampler::finish()
{
    m_sources->sample(true);
}

void CounterSampler::add(std::string_view names)
{
    m_sources->add(names);
}

void CounterSampler::remove(std::string_view names)
{
    m_sources->remove(names);
}

std::vector<std::string> CounterSampler::recorded() const
{
    return m_sources->recorded();
}

} // namespace wideshot
