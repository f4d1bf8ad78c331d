#include "model/build/arrangement.h"

#include "model/build/skeleton.h"
#include "model/second_account.h"
#include "model/text.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <tuple>

namespace wideshot {

namespace {

constexpr ProblemKind secondAccount{
    "second_account",
    "A recording and a trace both have states, which are taken to be of one program. The profile and the "
    "analyses count only the trace's. Lists of events and messages have both."};
constexpr ProblemKind rankOfTwoSources{
    "repeated_rank", "Two traces have the same rank. Both count, so if they are of one program, every sum is doubled."};

const RawProcess *mergedProcess(const RawProcess *process)
{
    return process != nullptr && process->mergedInto != nullptr ? process->mergedInto : process;
}

// Sorts by `key`, and equal keys naturally by `name`.
template <typename Item, typename Key, typename NameOf>
void sortByKeyAndName(std::vector<Item> &items, Key key, NameOf name)
{
    std::ranges::stable_sort(items, [&](const Item &a, const Item &b) {
        const auto order = key(a) <=> key(b);
        return order != 0 ? order < 0 : naturalLess(name(a), name(b));
    });
}

// Numbers the second and later uses of a label.
class UniqueLabels
{
public:
    std::string take(const std::string &wanted)
    {
        std::string label = wanted;
        while (!m_taken.insert(label).second)
            label = fmt::format("{} ({})", wanted, ++m_repeats[wanted] + 1);
        return label;
    }

private:
    absl::flat_hash_set<std::string> m_taken;
    absl::flat_hash_map<std::string, std::size_t> m_repeats;
};

} // namespace

class Arranger
{
public:
    Arranger(RawRun &run, Trace &trace) : m_run(run), m_trace(trace), m_parts(shareSkeleton(run)) {}

    Arrangement arrange()
    {
        m_result.names = m_run.isGrowing ? m_run.names.copy(m_trace.names) : m_run.names.seal(m_trace.names);
        m_result.communicators.resize(m_run.communicators.size());
        for (const auto &[key, communicator] : m_run.communicators) {
            m_result.communicators[communicator.id] = static_cast<CommunicatorId>(m_trace.communicators.size());
            m_result.communicatorNumbers.push_back(communicator.id);
            m_trace.communicators.push_back(communicator.label);
        }
        for (const RawDetail detail : m_run.details)
            m_result.details.push_back(m_result.finalOf(detail));
        for (const SourceWriter &source : m_run.sources) {
            m_trace.sources.push_back(source.source);
            for (const LaneWriter *lane : m_parts[source.id()].lanes) {
                if (lane->thread != nullptr && lane->holdsAnything())
                    m_run.lanes[lane->thread->number()]->isKeptEmpty = true;
            }
        }
        for (const SourceParts &parts : m_parts) {
            std::ranges::copy_if(parts.lanes, std::back_inserter(m_result.lanes),
                                 [](const LaneWriter *lane) { return lane->isKeptEmpty || lane->holdsAnything(); });
        }
        arrangeProcesses();
        arrangeLanes();
        arrangeCounters();
        listHolders();
        return std::move(m_result);
    }

private:
    static const RawProcess *processOf(const CounterWriter &counter)
    {
        return mergedProcess(counter.lane != nullptr ? counter.lane->process : counter.process);
    }

    [[nodiscard]] absl::flat_hash_set<const RawProcess *> usedProcesses() const
    {
        absl::flat_hash_set<const RawProcess *> used;
        for (const LaneWriter *lane : m_result.lanes)
            used.insert(mergedProcess(lane->process));
        for (const SourceParts &parts : m_parts) {
            for (const CounterWriter *counter : parts.counters) {
                if (!counter->isEmpty())
                    used.insert(processOf(*counter));
            }
        }
        return used;
    }

    // Unlike its log, these outlast a snapshot.
    static bool hasStates(const LaneWriter &lane)
    {
        return lane.m_hasWholeStates || lane.m_markTime != std::numeric_limits<Time>::min();
    }

    // Whether the sources that give way have a trace to give way to.
    bool findSecondAccount()
    {
        const auto withStates = [&](bool givesWay) {
            const auto found = std::ranges::find_if(m_result.lanes, [&](const LaneWriter *lane) {
                return lane->source().givesWay == givesWay && lane->kind != LaneKind::Kernel && hasStates(*lane);
            });
            return found != m_result.lanes.end() ? &(*found)->source() : nullptr;
        };
        if (withStates(false) == nullptr)
            return false;
        if (const SourceWriter *second = withStates(true); second != nullptr && m_run.exchange->isFirst())
            m_run.problems.report(secondAccount, {second});
        return true;
    }

    // They are in the order of their ranks.
    void checkRanks(std::span<const std::pair<const RawProcess *, SourceId>> processes)
    {
        for (std::size_t index = 1; index < processes.size() && m_run.exchange->isFirst(); ++index) {
            const std::optional<std::int64_t> rank = processes[index].first->rank;
            const SourceWriter &source = m_run.sources[processes[index].second];
            const auto &[before, sourceBefore] = processes[index - 1];
            if (rank && rank == before->rank && !source.givesWay && source.id() != sourceBefore)
                m_run.problems.report(rankOfTwoSources, {.source = &source, .note = fmt::format("rank {}", *rank)});
        }
    }

    void arrangeProcesses()
    {
        using Entry = std::pair<const RawProcess *, SourceId>;
        const auto used = usedProcesses();
        std::vector<Entry> order;
        for (const SourceWriter &source : m_run.sources) {
            for (const RawProcess *process : m_parts[source.id()].processes) {
                if (used.contains(process))
                    order.emplace_back(process, source.id());
            }
        }
        sortByKeyAndName(
            order,
            [&](const Entry &each) {
                return std::tuple(!each.first->rank, each.first->rank, m_run.sources[each.second].givesWay, each.second,
                                  each.first->order);
            },
            [](const Entry &each) { return std::string_view(each.first->name); });

        checkRanks(order);
        const bool hasTrace = findSecondAccount();
        m_result.processesByNumber.resize(m_run.processCount + 1);
        UniqueLabels labels;
        std::int64_t nextRank = 0;
        for (const auto &[process, source] : order) {
            const std::int64_t rank = process->rank.value_or(std::max(nextRank, m_run.sources[source].rankCount));
            nextRank = std::max(nextRank, saturatingAdd(rank, 1));
            std::string name = process->name.empty() ? fmt::format("{} {}", process->rank ? "rank" : "process", rank)
                                                     : validUtf8(process->name);
            if (hasTrace && m_run.sources[source].givesWay)
                name += secondAccountMark;
            const auto id = static_cast<ProcessId>(m_trace.processes.size());
            m_result.processesByNumber[process->id + 1] = id;
            m_result.clocks.push_back(
                process->clock.empty() ? id : m_result.namedClocks.try_emplace(process->clock, id).first->second);
            m_trace.processes.push_back({labels.take(name), validUtf8(process->host), rank});
        }
        for (const SourceParts &parts : m_parts) {
            for (const RawProcess *process : parts.processes)
                m_result.processesByNumber[process->id + 1] = m_result.processOf(mergedProcess(process));
        }
    }

    // The lanes that tell more about a thread follow it.
    void placeAfterThreads()
    {
        absl::flat_hash_map<const LaneWriter *, std::vector<LaneWriter *>> followers;
        for (LaneWriter *lane : m_result.lanes) {
            if (lane->thread != nullptr)
                followers[lane->thread].push_back(lane);
        }
        for (LaneWriter *lane : std::exchange(m_result.lanes, {})) {
            if (lane->thread == nullptr)
                m_result.lanes.push_back(lane);
            if (const auto found = followers.find(lane); found != followers.end())
                m_result.lanes.insert(m_result.lanes.end(), found->second.begin(), found->second.end());
        }
    }

    // The only thread with states, if the others are known just from outside, as the helpers of an MPI library are.
    [[nodiscard]] const Lane *leadingThread(const Process &process) const
    {
        const Lane *leader = nullptr;
        const LaneId end = process.firstLane + process.laneCount;
        for (LaneId id = process.firstLane; id < end; ++id) {
            const LaneWriter &writer = *m_result.lanes[id];
            if (writer.thread != nullptr)
                continue;
            const bool hasCompanion = id + 1 < end && m_trace.lanes[id + 1].thread;
            if (hasStates(writer) ? leader != nullptr : !hasCompanion)
                return nullptr;
            if (hasStates(writer))
                leader = &m_trace.lanes[id];
        }
        return leader;
    }

    void labelLanes(const Process &process, UniqueLabels &labels)
    {
        const std::span lanes = std::span(m_trace.lanes).subspan(process.firstLane, process.laneCount);
        const bool isAlone = std::ranges::count(lanes, std::optional<LaneId>(), &Lane::thread) == 1;
        const Lane *leader = leadingThread(process);
        std::size_t position = 0;
        for (Lane &lane : lanes) {
            if (lane.thread) {
                lane.name = lane.kind == LaneKind::Kernel ? "kernel" : "sampled";
                lane.label = labels.take(m_trace.lanes[*lane.thread].label + " / " + lane.name);
                continue;
            }
            const bool isProcess = isAlone || (&lane == leader && lane.name.empty());
            if (lane.name.empty() && !isAlone)
                lane.name = fmt::format("thread {}", position);
            ++position;
            lane.label = labels.take(isProcess ? process.name : process.name + " / " + lane.name);
        }
    }

    void arrangeLanes()
    {
        sortByKeyAndName(
            m_result.lanes,
            [&](const LaneWriter *lane) {
                return std::tuple(m_result.processOf(lane->process), lane->kind, lane->order);
            },
            [](const LaneWriter *lane) { return std::string_view(lane->name); });
        placeAfterThreads();
        m_result.lanesByNumber.resize(m_run.lanes.size());
        m_trace.lanes.reserve(m_result.lanes.size());
        for (const LaneWriter *lane : m_result.lanes) {
            const ProcessId process = m_result.processOf(lane->process).value_or(0);
            m_result.lanesByNumber[lane->number()] = m_trace.lanes.size();
            m_trace.lanes.push_back({.name = validUtf8(lane->name), .kind = lane->kind, .process = process});
            if (lane->thread != nullptr)
                m_trace.lanes.back().thread = m_result.laneOf(*lane->thread);
            ++m_trace.processes[process].laneCount;
        }
        LaneId next = 0;
        UniqueLabels labels;
        for (Process &process : m_trace.processes) {
            process.firstLane = std::exchange(next, next + process.laneCount);
            labelLanes(process, labels);
        }
    }

    [[nodiscard]] Counter describe(const CounterWriter &writer) const
    {
        Counter counter{validUtf8(writer.name),
                        validUtf8(writer.unit),
                        validUtf8(writer.description),
                        validUtf8(writer.owner),
                        writer.kind,
                        writer.holdsBackwards,
                        m_result.processOf(processOf(writer))};
        counter.isMetric = writer.isMetric;
        if (writer.lane != nullptr)
            counter.lane = m_result.laneOf(*writer.lane);
        if (counter.owner.empty() && counter.lane)
            counter.owner = m_trace.lanes[*counter.lane].label;
        else if (counter.owner.empty() && counter.process)
            counter.owner = m_trace.processes[*counter.process].name;
        return counter;
    }

    void arrangeCounters()
    {
        struct Entry
        {
            Counter counter;
            CounterWriter *writer = nullptr;
            const SourceWriter *source = nullptr;
        };
        std::deque<Entry> entries;
        std::vector<Entry *> order;
        for (const SourceWriter &source : m_run.sources) {
            for (CounterWriter *writer : m_parts[source.id()].counters) {
                if (!writer->isEmpty())
                    order.push_back(&entries.emplace_back(Entry{describe(*writer), writer, &source}));
            }
        }
        // Series of one name share a graph, but another tool's may have another unit.
        absl::flat_hash_set<std::string_view> otherNames;
        for (const Entry &entry : entries) {
            if (entry.counter.kind != CounterKind::Amount)
                otherNames.insert(entry.writer->name);
        }
        for (Entry &entry : entries) {
            if (entry.counter.kind == CounterKind::Amount && otherNames.contains(entry.writer->name))
                entry.counter.name += fmt::format(" ({})", entry.source->source.format);
        }
        std::ranges::stable_sort(order, [](const Entry *a, const Entry *b) {
            const Counter &first = a->counter;
            const Counter &second = b->counter;
            if (first.name != second.name)
                return naturalLess(first.name, second.name);
            if (first.process != second.process || first.lane != second.lane)
                return std::tie(first.process, first.lane) < std::tie(second.process, second.lane);
            if (first.owner != second.owner)
                return naturalLess(first.owner, second.owner);
            return std::pair(a->source->id(), a->writer->order) < std::pair(b->source->id(), b->writer->order);
        });
        m_trace.counters.reserve(order.size());
        for (Entry *entry : order) {
            m_trace.counters.push_back(std::move(entry->counter));
            m_result.counters.push_back(entry->writer);
            m_result.counterSources.push_back(entry->source);
        }
    }

    void listHolders()
    {
        for (LaneId id = 0; id < m_result.lanes.size(); ++id) {
            m_result.laneHolders.push_back(m_result.lanes[id]->m_holder);
            if (!m_result.lanes[id]->isForeign)
                m_result.ownLanes.push_back(id);
        }
        for (const Process &process : m_trace.processes)
            m_result.processHolders.push_back(process.laneCount > 0 ? m_result.laneHolders[process.firstLane] : 0);
        for (CounterId id = 0; id < m_result.counters.size(); ++id) {
            if (!m_result.counters[id]->isForeign)
                m_result.ownCounters.push_back(id);
        }
    }

    RawRun &m_run;
    Trace &m_trace;
    std::vector<SourceParts> m_parts;
    Arrangement m_result;
};

Arrangement arrange(RawRun &run, Trace &trace)
{
    return Arranger(run, trace).arrange();
}

} // namespace wideshot
