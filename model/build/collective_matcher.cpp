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
        : m_run(run), m_arrangement(arrangement), m_trace(trace), m_isCall(trace.paths.size()),
          m_memberCounts(run.communicators.size())
    {
        for (const auto &[key, communicator] : run.communicators)
            m_memberCounts[communicator.id] = communicator.members;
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
        CommunicatorId communicator = 0; // these three as logged, where the call was
        std::uint32_t name = 0;
        std::uint32_t root = 0;
        CollectiveKind kind = CollectiveKind::Other;
    };

    void readCalls(LaneId id, std::vector<Call> &calls) const
    {
        LaneWriter &lane = *m_arrangement.lanes[id];
        if (m_trace.processes.size() > 1 && !m_run.isGrowing && !lane.source().recordsIoCollectives) {
            const bool recordsAny = lane.m_collectives.size() > 0 || lane.source().recordsCollectives;
            for (const StackId stack : m_trace.lanes[id].stacks())
                inferCalls(stack, lane.source().base, recordsAny, calls);
        }
        Time begin = lane.source().base;
        lane.m_collectives.drain([&](RecordLog::Reader &reader) {
            begin = unzigzag(reader.next(), begin);
            Call call{{begin, begin + static_cast<Time>(reader.next()), 0, 0, id, m_trace.lanes[id].process}};
            call.communicator = reader.nextId();
            call.group.id = m_arrangement.communicators[call.communicator];
            call.kind = static_cast<CollectiveKind>(reader.next());
            call.name = reader.nextId();
            call.root = reader.nextId();
            call.part.bytesSent = reader.nextAmount();
            call.part.bytesReceived = reader.nextAmount();
            calls.push_back(call);
        });
    }

    // Most formats that record collectives leave out those of MPI's I/O.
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
            calls.push_back({.part = {time, time, unknownInColumn, unknownInColumn, stack.lane, process},
                             .group = {true, name},
                             .kind = m_trace.names[name].collective.value_or(CollectiveKind::Other)});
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
        std::size_t count = shortest.size();
        if (m_run.isGrowing) {
            count = members.size() < m_memberCounts[shortest[0].communicator] ? 0 : count;
            putBackSurplus(members, count);
        } else if (!isEven && areAllRecorded) {
            reportSurplus(members, count);
        } else if (!isEven && !(key.isByName && mpiCallOf(m_trace.names[key.id]))) {
            return;
        }
        for (std::size_t index = 0; index < count; ++index) {
            const Call &first = members[0][index];
            Collective collective{nameOf(first), first.kind, key.isByName ? std::nullopt : std::optional(key.id)};
            collective.participants = static_cast<std::uint32_t>(members.size());
            const std::size_t firstPart = m_result.parts.size();
            for (const std::span<const Call> calls : members) {
                m_result.parts.push_back(calls[index].part);
                collective.root =
                    collective.root ? collective.root : m_arrangement.processesByNumber[calls[index].root];
            }
            m_result.operations.push_back({collective, firstPart, isEven || areAllRecorded});
        }
    }

    [[nodiscard]] std::optional<NameId> nameOf(const Call &call) const
    {
        if (call.group.isByName)
            return call.group.id;
        return call.name == 0 ? std::nullopt : std::optional(m_arrangement.names[call.name - 1]);
    }

    void putBackSurplus(const std::vector<std::span<const Call>> &members, std::size_t matched) const
    {
        for (const std::span<const Call> calls : members) {
            for (const Call &call : calls.subspan(matched)) {
                LaneWriter &lane = *m_arrangement.lanes[call.part.lane];
                const Time base = lane.source().base;
                lane.logCollective({call.part.begin - base, call.part.end - base, call.part.bytesSent,
                                    call.part.bytesReceived, call.communicator, call.name, call.root, call.kind});
            }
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
    std::vector<bool> m_isCall;                // by path
    std::vector<std::uint32_t> m_memberCounts; // by communicator, as logged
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
    std::vector<Collective> all;
    all.reserve(collectives.operations.size());
    for (const RawCollectives::Operation &operation : collectives.operations) {
        Collective collective = operation.collective;
        TimeExtent begins;
        TimeExtent ends;
        for (const Part &part : collectives.partsOf(operation)) {
            if (part.begin + shifts[part.process] > begins.last)
                collective.lastLane = part.lane;
            begins.add(part.begin + shifts[part.process]);
            ends.add(part.end + shifts[part.process]);
            ofLanes[part.lane].emplace_back(&part, all.size());
        }
        collective.firstBegin = begins.first;
        collective.lastBegin = begins.last;
        collective.firstEnd = ends.first;
        collective.lastEnd = ends.last;
        all.push_back(collective);
    }
    trace.collectives = SharedList(std::move(all));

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
