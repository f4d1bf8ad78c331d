#include "model/build/collective_matcher.h"

#include "model/build/sorting.h"
#include "model/messages.h"
#include "model/mpi_names.h"

#include <oneapi/tbb/parallel_for.h>

#include <map>

namespace wideshot {

namespace {

constexpr ProblemKind unevenCollectives{
    "uneven_collectives",
    "The processes of a communicator recorded different numbers of collectives; the surplus was left unmatched."};

} // namespace

class CollectiveMatcher
{
public:
    CollectiveMatcher(RawRun &run, const Arrangement &arrangement, const Trace &trace)
        : m_run(run), m_arrangement(arrangement), m_trace(trace), m_isCall(trace.paths.size())
    {
        // The outermost counts: a wrapper and the call inside it are one.
        std::vector<bool> isInCall(trace.paths.size());
        for (PathId path = rootPath + 1; path < trace.paths.size(); ++path) {
            m_isCall[path] = trace.nameOfPath(path).collective && !isInCall[trace.paths[path].parent];
            isInCall[path] = m_isCall[path] || isInCall[trace.paths[path].parent];
        }
    }

    RawCollectives match()
    {
        std::vector<std::vector<Call>> ofProcesses(m_trace.processes.size());
        tbb::parallel_for(std::size_t{0}, ofProcesses.size(), [&](std::size_t process) {
            for (const LaneId lane : m_trace.processes[process].lanes())
                readCalls(lane, ofProcesses[process]);
            sortStably(ofProcesses[process], [](const Call &call) { return std::pair(call.group, call.part.begin); });
        });

        std::map<GroupKey, std::vector<std::span<const Call>>> groups;
        std::size_t callCount = 0;
        for (const std::vector<Call> &calls : ofProcesses) {
            callCount += calls.size();
            for (auto first = calls.begin(); first != calls.end();) {
                const auto last = std::ranges::upper_bound(first, calls.end(), first->group, {}, &Call::group);
                groups[first->group].emplace_back(first, last);
                first = last;
            }
        }
        m_result.parts.reserve(callCount);
        for (const auto &[key, members] : groups)
            matchGroup(key, members);
        return std::move(m_result);
    }

private:
    struct GroupKey
    {
        bool isByName = false;
        std::uint32_t id = 0; // of the name or the communicator

        auto operator<=>(const GroupKey &) const = default;
    };

    struct Call
    {
        RawCollectives::Part part;
        GroupKey group;
        std::optional<NameId> name;
        std::optional<ProcessId> root;
        CollectiveKind kind = CollectiveKind::Other;
    };

    void readCalls(LaneId id, std::vector<Call> &calls) const
    {
        LaneWriter &lane = *m_arrangement.lanes[id];
        if (m_trace.processes.size() > 1) {
            const bool recordsAny = lane.m_collectives.size() > 0 || lane.source().recordsCollectives;
            for (const StackId stack : m_trace.lanes[id].stacks())
                inferCalls(stack, lane.source().base, recordsAny, calls);
        }
        Time begin = lane.source().base;
        lane.m_collectives.drain([&](RecordLog::Reader &reader) {
            begin = unzigzag(reader.next(), begin);
            Call call{{begin, begin + static_cast<Time>(reader.next()), 0, 0, id, m_trace.lanes[id].process}};
            call.group.id = m_arrangement.communicators[reader.next()];
            call.kind = static_cast<CollectiveKind>(reader.next());
            if (const std::uint64_t name = reader.next(); name != 0)
                call.name = m_arrangement.names[name - 1];
            call.root = m_arrangement.processesByNumber[reader.next()];
            call.part.bytesSent = reader.nextAmount();
            call.part.bytesReceived = reader.nextAmount();
            calls.push_back(call);
        });
    }

    // No format records the collectives of MPI's I/O.
    void inferCalls(StackId id, Time base, bool onlyIo, std::vector<Call> &calls) const
    {
        const Stack &stack = m_trace.stacks[id];
        const auto isInferred = [&](PathId path) {
            return m_isCall[path] && (!onlyIo || m_trace.nameOfPath(path).category == Category::Io);
        };
        if (std::ranges::none_of(stack.paths, isInferred))
            return;
        std::vector<std::uint8_t> isCallCode(2 * stack.paths.size());
        for (std::size_t code = 0; code < isCallCode.size(); ++code)
            isCallCode[code] = isInferred(stack.paths[code / 2]) ? 1 : 0;
        stack.codes.forEach(0, stack.eventCount(), [&](std::size_t position, std::int64_t code) {
            if (isCallCode[static_cast<std::size_t>(code)] == 0) [[likely]]
                return;
            const Time time = stack.times[position] + base;
            if (Stack::isLeave(code)) {
                calls.back().part.end = time;
                return;
            }
            const NameId name = m_trace.paths[stack.pathOf(position)].name;
            const ProcessId process = m_trace.lanes[stack.lane].process;
            calls.push_back({{time, time, unknownInColumn, unknownInColumn, stack.lane, process},
                             {true, name},
                             name,
                             std::nullopt,
                             m_trace.names[name].collective.value_or(CollectiveKind::Other)});
        });
    }

    void matchGroup(GroupKey key, const std::vector<std::span<const Call>> &members)
    {
        const auto [shortest, longest] = std::ranges::minmax(members, {}, &std::span<const Call>::size);
        // Only a format that records every collective makes sure that the lists start together. An MPI program is
        // traced from its start, but a profiler may begin to watch each rank at another step.
        const bool isEven = shortest.size() == longest.size();
        const bool areAllRecorded =
            !key.isByName && m_arrangement.lanes[shortest[0].part.lane]->source().recordsCollectives;
        if (!isEven && areAllRecorded)
            reportSurplus(members, shortest.size());
        else if (!isEven && !(key.isByName && mpiCallOf(m_trace.names[key.id])))
            return;
        for (std::size_t index = 0; index < shortest.size(); ++index) {
            const Call &first = members[0][index];
            Collective collective{first.name, first.kind, key.isByName ? std::nullopt : std::optional(key.id)};
            collective.participants = static_cast<std::uint32_t>(members.size());
            const std::size_t firstPart = m_result.parts.size();
            for (const std::span<const Call> calls : members) {
                m_result.parts.push_back(calls[index].part);
                collective.root = collective.root ? collective.root : calls[index].root;
            }
            m_result.operations.push_back({collective, firstPart, isEven || areAllRecorded});
        }
    }

    void reportSurplus(const std::vector<std::span<const Call>> &members, std::size_t matched)
    {
        for (const std::span<const Call> calls : members) {
            if (calls.size() == matched || m_arrangement.lanes[calls[matched].part.lane]->source().endsInFlight)
                continue;
            const LaneWriter *lane = m_arrangement.lanes[calls[matched].part.lane];
            m_run.problems.report(unevenCollectives,
                                  {.lane = lane, .time = calls[matched].part.begin - lane->source().base},
                                  calls.size() - matched);
        }
    }

    RawRun &m_run;
    const Arrangement &m_arrangement;
    const Trace &m_trace;
    std::vector<bool> m_isCall; // by path
    RawCollectives m_result;
};

RawCollectives matchCollectives(RawRun &run, const Arrangement &arrangement, const Trace &trace)
{
    return CollectiveMatcher(run, arrangement, trace).match();
}

void packCollectives(const RawCollectives &collectives, std::span<const Time> shifts, Storage &storage, Trace &trace)
{
    using Part = RawCollectives::Part;
    using Entry = std::pair<const Part *, std::size_t>;
    std::vector<std::vector<Entry>> ofLanes(trace.lanes.size());
    for (const RawCollectives::Operation &operation : collectives.operations) {
        Collective collective = operation.collective;
        TimeExtent begins;
        TimeExtent ends;
        for (const Part &part : collectives.partsOf(operation)) {
            if (part.begin + shifts[part.process] > begins.last)
                collective.lastLane = part.lane;
            begins.add(part.begin + shifts[part.process]);
            ends.add(part.end + shifts[part.process]);
            ofLanes[part.lane].emplace_back(&part, trace.collectives.size());
        }
        collective.firstBegin = begins.first;
        collective.lastBegin = begins.last;
        collective.firstEnd = ends.first;
        collective.lastEnd = ends.last;
        trace.collectives.push_back(collective);
    }

    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, ofLanes.size()), [&](const auto &lanes) {
        ColumnWriter writer(storage.threadArena());
        for (std::size_t id = lanes.begin(); id < lanes.end(); ++id) {
            std::vector<Entry> &entries = ofLanes[id];
            sortStably(entries, [](const Entry &entry) { return entry.first->begin; });
            const Time shift = shifts[trace.lanes[id].process];
            trace.lanes[id].collectives = {
                packColumn(writer, entries, [&](const Entry &entry) { return entry.first->begin + shift; }),
                packColumn(writer, entries, [&](const Entry &entry) { return entry.first->end + shift; }),
                packColumn(writer, entries, &Entry::second),
                packColumn(writer, entries, [](const Entry &entry) { return entry.first->bytesSent; }),
                packColumn(writer, entries, [](const Entry &entry) { return entry.first->bytesReceived; })};
        }
    });
}

} // namespace wideshot
