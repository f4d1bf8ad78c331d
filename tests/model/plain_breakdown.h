#pragma once

#include "model/analysis/breakdown/breakdown.h"
#include "tests/support/mpi_run.h"

#include <map>
#include <set>

// The breakdown by its definitions, from plain lists, state by state and nanosecond by nanosecond.
namespace wideshot::plain {

using Names = std::vector<std::string>;
using PlainState = MpiRun::PlainState;
using Times = std::map<Characteristic, Time>;
// By the names from the root down, then by the member's lane.
using Tree = std::map<Names, std::map<LaneId, Times>>;

struct Run
{
    std::vector<PlainState> states;
    std::vector<MpiRun::PlainMessage> messages;
    std::vector<MpiRun::PlainCollective> collectives;
    std::map<LaneId, LaneId> masters; // of the workers
    std::map<LaneId, int> devices;    // of the streams
};

inline Time shared(TimeRange a, TimeRange b)
{
    return std::max<Time>(0, std::min(a.end, b.end) - std::max(a.begin, b.begin));
}

inline bool isRegion(const std::string &name)
{
    return name.starts_with("!$omp parallel");
}

inline Characteristic classOf(const std::string &name)
{
    if (name == "MPI_Comm_rank")
        return Characteristic::SystemCpu;
    if (name.starts_with("MPI_") || name == "!$omp barrier" || name.starts_with("nccl") || name == "Memcpy")
        return Characteristic::Communication;
    return name == "fwrite" ? Characteristic::Io : Characteristic::UserCpu;
}

class Reckoner
{
public:
    Reckoner(const Run &run, const Scope &scope) : m_run(run), m_scope(scope), m_range(scope.range)
    {
        for (const PlainState &state : run.states) {
            TimeRange &extent = m_extents.try_emplace(state.lane, state.range).first->second;
            extent = {std::min(extent.begin, state.range.begin), std::max(extent.end, state.range.end)};
            m_paths.push_back(intervalOf(state));
        }
        addStates();
        addMessages();
        addCollectives();
        addWorkers();
        addDevices();
        for (auto &[names, members] : m_tree)
            std::erase_if(members, [&](const auto &member) { return !isChosen(member.first); });
        std::erase_if(m_tree, [](const auto &interval) { return interval.second.empty(); });
    }

    [[nodiscard]] const Tree &tree() const { return m_tree; }

    [[nodiscard]] Time executionOf(const Names &names) const
    {
        Time execution = 0;
        for (const auto &[lane, times] : m_tree.at(names))
            execution = std::max(execution, times.at(Characteristic::Execution));
        TimeRange span{maxTime, 0};
        for (const auto &[lane, extent] : m_extents) {
            if (isChosen(lane) && isStream(lane) == (names[0] == "(devices)"))
                span = {std::min(span.begin, extent.begin), std::max(span.end, extent.end)};
        }
        return std::max(execution, names.size() == 1 ? shared(span, m_range) : 0);
    }

private:
    using enum Characteristic;

    [[nodiscard]] bool isChosen(LaneId lane) const { return std::ranges::binary_search(m_scope.lanes, lane); }
    [[nodiscard]] bool isStream(LaneId lane) const { return m_run.devices.contains(lane); }
    [[nodiscard]] bool counts(TimeRange range) const
    {
        return m_range.contains(range.begin) || shared(range, m_range) > 0;
    }
    [[nodiscard]] TimeRange rangeOf(std::size_t state) const { return m_run.states[state].range; }

    [[nodiscard]] Names intervalOf(const PlainState &state)
    {
        if (std::ranges::find_if(state.path, isRegion) == state.path.end() - 1)
            m_regions[state.lane][state.range.end] = {state.path.begin(), state.path.end() - 1};
        if (m_run.masters.contains(state.lane) && state.path.size() == 1) {
            const std::map<Time, Names> &regions = m_regions[m_run.masters.at(state.lane)];
            const auto region = regions.upper_bound(state.range.begin);
            m_anchors[state.lane] = region == regions.end() ? Names() : region->second;
        }
        Names names{isStream(state.lane) ? "(devices)" : "(program)"};
        for (const Names &part : {m_anchors[state.lane], state.path})
            names.insert(names.end(), part.begin(), part.end());
        return names;
    }

    // To an interval and those around it.
    void book(Names names, LaneId lane, Characteristic which, Time time)
    {
        for (; !names.empty(); names.pop_back())
            m_tree[names][lane][which] += time;
    }

    void bookCall(std::size_t state, Characteristic which, Time time)
    {
        if (counts(rangeOf(state)))
            book(m_paths[state], m_run.states[state].lane, which, time);
    }

    [[nodiscard]] std::map<LaneId, std::set<Time>> pendingMoments() const
    {
        std::map<LaneId, std::set<Time>> moments;
        for (const MpiRun::PlainMessage &message : m_run.messages) {
            for (const auto &[start, end] :
                 {std::pair(message.send, message.completion), {message.post, message.receive}}) {
                for (Time time = rangeOf(start).end; time < rangeOf(end).begin; ++time)
                    moments[m_run.states[start].lane].insert(time);
            }
        }
        return moments;
    }

    // A state's time counts for its own class, and not for that of the state around it.
    void addStates()
    {
        std::map<LaneId, std::set<Time>> pending = pendingMoments();
        const auto add = [&](const Names &names, LaneId lane, TimeRange range, Time sign) {
            book(names, lane, classOf(names.back()), sign * shared(range, m_range));
            const auto isShared = [&](Time time) { return m_range.contains(time); };
            if (classOf(names.back()) == UserCpu) {
                book(names, lane, Overlap,
                     sign * std::count_if(pending[lane].lower_bound(range.begin), pending[lane].lower_bound(range.end),
                                          isShared));
            }
        };
        for (const auto &[lane, extent] : m_extents) {
            if (isStream(lane) || m_run.masters.contains(lane))
                continue;
            m_tree[{"(program)"}][lane][Execution] = shared(extent, m_range);
            add({"(program)"}, lane, extent, 1);
        }
        for (std::size_t index = 0; index < m_paths.size(); ++index) {
            const auto &[lane, range, path] = m_run.states[index];
            if (isStream(lane) || !counts(range))
                continue;
            m_tree[m_paths[index]][lane][Execution] += shared(range, m_range);
            add(m_paths[index], lane, range, 1);
            if (path.size() > 1 || !m_run.masters.contains(lane))
                add({m_paths[index].begin(), m_paths[index].end() - 1}, lane, range, -1);
        }
    }

    void addMessages()
    {
        for (const MpiRun::PlainMessage &message : m_run.messages) {
            waitFor(message.receive, rangeOf(message.send).begin);
            if (rangeOf(message.post).begin < rangeOf(message.completion).end)
                waitFor(message.completion, rangeOf(message.post).begin);
        }
    }

    void waitFor(std::size_t call, Time enter) { m_waitEnds[call] = std::max(m_waitEnds[call], enter); }

    void addCollectives()
    {
        for (const auto &[calls, root] : m_run.collectives) {
            const std::string &name = m_run.states[calls[0]].path.back();
            addSpread(calls);
            for (const std::size_t call : calls) {
                for (const std::size_t other : calls) {
                    if (name == "MPI_Reduce" ? m_run.states[call].lane == root
                                             : name != "MPI_Bcast" || m_run.states[other].lane == root)
                        waitFor(call, rangeOf(other).begin);
                }
            }
        }
        for (const auto &[call, end] : m_waitEnds)
            bookCall(call, RealSynchronization,
                     shared({rangeOf(call).begin, std::min(end, rangeOf(call).end)}, m_range));
    }

    void addSpread(const std::vector<std::size_t> &calls)
    {
        TimeRange last;
        for (const std::size_t call : calls)
            last = {std::max(last.begin, rangeOf(call).begin), std::max(last.end, rangeOf(call).end)};
        for (const std::size_t call : calls) {
            const bool hasLeft = rangeOf(call).end <= m_range.end;
            const TimeRange counted{m_range.begin, hasLeft ? maxTime : m_range.end};
            bookCall(call, Synchronization, shared({rangeOf(call).begin, last.begin}, counted));
            bookCall(call, Variation, hasLeft ? last.end - rangeOf(call).end : 0);
        }
    }

    void addWorkers()
    {
        for (auto &[names, members] : m_tree) {
            for (const auto &[worker, master] : m_run.masters) {
                if (std::ranges::any_of(names, isRegion) || !(members.contains(master) || members.contains(worker)))
                    continue;
                Times &times = members[worker];
                const Time own = times[UserCpu] + times[SystemCpu] + times[Io] + times[Communication];
                times[Execution] = std::max(own, members.contains(master) ? members[master][Execution] : 0);
                times[InsufficientUser] = times[Execution] - own;
            }
        }
    }

    // A device is known by its first stream in the scope.
    void addDevices()
    {
        std::map<int, LaneId> firstStreams;
        for (const auto &[lane, device] : m_run.devices) {
            if (isChosen(lane))
                firstStreams.try_emplace(device, lane);
        }
        std::map<std::pair<LaneId, Time>, std::set<Characteristic>> moments;
        for (std::size_t index = 0; index < m_paths.size(); ++index) {
            const auto &[lane, range, path] = m_run.states[index];
            if (!isStream(lane) || !isChosen(lane))
                continue;
            const LaneId device = firstStreams[m_run.devices.at(lane)];
            m_tree[{"(devices)"}][device][Execution] = 0;
            if (!counts(range))
                continue;
            for (const Characteristic which : {Execution, classOf(path[0])})
                m_tree[m_paths[index]][device][which] += shared(range, m_range);
            for (Time time = std::max(range.begin, m_range.begin); time < std::min(range.end, m_range.end); ++time)
                moments[{device, time}].insert(classOf(path[0]));
        }
        for (const auto &[moment, classes] : moments) {
            Times &times = m_tree[{"(devices)"}][moment.first];
            ++times[Execution];
            ++times[classes.contains(UserCpu) ? UserCpu : Communication];
            times[Overlap] += classes.size() == 2 ? 1 : 0;
        }
    }

    const Run &m_run;
    const Scope &m_scope;
    TimeRange m_range;
    std::map<LaneId, TimeRange> m_extents;
    std::map<LaneId, std::map<Time, Names>> m_regions; // the path around each outermost one, by its end
    std::map<LaneId, Names> m_anchors;                 // of each worker's latest region
    std::vector<Names> m_paths;                        // the interval of each state
    std::map<std::size_t, Time> m_waitEnds;
    Tree m_tree;
};

} // namespace wideshot::plain
