#pragma once

#include "model/analysis/causes/waits.h"
#include "tests/support/mpi_run.h"

#include <map>

namespace wideshot {

// Waits, delay costs, the critical path and the ideal network, straight from their definitions and slowly.
class PlainCauses
{
public:
    using NamePath = std::vector<std::string>;
    using State = MpiRun::PlainState;

    struct PlainWait
    {
        LaneId lane = 0;
        TimeRange range;
        WaitKind kind = WaitKind::LateSender;
        LaneId cause = 0;

        bool operator==(const PlainWait &) const = default;
    };

    explicit PlainCauses(const MpiRun &run) : m_run(run), m_statesOfLanes(run.trace->lanes.size())
    {
        for (const State &state : run.states)
            m_statesOfLanes[state.lane].push_back(&state);
        findPartners();
        for (const auto &[call, partners] : m_partners) {
            const auto &[cause, kind] = std::ranges::min(partners, {}, [&](const auto &partner) {
                return std::tuple(-enter(partner.first), partner.second, run.states[partner.first].lane);
            });
            if (enter(cause) > enter(call))
                waits.push_back({run.states[call].lane, {enter(call), enter(cause)}, kind, run.states[cause].lane});
        }
        std::ranges::sort(waits, {}, [](const PlainWait &wait) { return std::pair(wait.lane, wait.range.begin); });
    }

    [[nodiscard]] std::map<NamePath, Time> busy(LaneId lane, TimeRange range) const
    {
        std::map<NamePath, Time> times{{{}, range.length()}};
        for (const State *state : m_statesOfLanes[lane]) {
            if (const Time inside = overlap(state->range, range); inside > 0) {
                times[state->path] += inside;
                times[{state->path.begin(), state->path.end() - 1}] -= inside;
            }
        }
        for (const PlainWait &wait : waits) {
            if (wait.lane == lane && overlap(wait.range, range) > 0)
                times[callAt(lane, wait.range.begin).path] -= overlap(wait.range, range);
        }
        return times;
    }

    [[nodiscard]] std::map<std::pair<LaneId, NamePath>, double> delayCosts(const Scope &scope) const
    {
        std::vector<std::pair<PlainWait, double>> open;
        open.reserve(waits.size());
        for (const PlainWait &wait : waits)
            open.emplace_back(wait, std::ranges::count(scope.lanes, wait.lane) * overlap(wait.range, scope.range));
        std::ranges::sort(open, {}, [](const auto &each) { return -each.first.range.end; });
        std::map<std::pair<LaneId, NamePath>, double> costs;
        for (const auto &[wait, cost] : open) {
            const TimeRange window{lastInStep(wait), wait.range.end};
            std::map<NamePath, Time> excesses = busy(wait.cause, window);
            std::map<NamePath, Time> own = busy(wait.lane, {window.begin, wait.range.begin});
            double all = 0;
            for (auto &[path, time] : excesses)
                all += static_cast<double>(time = std::max<Time>(0, time - own[path]));
            for (const PlainWait &other : waits)
                all += other.lane == wait.cause ? static_cast<double>(overlap(other.range, window)) : 0;
            for (const auto &[path, time] : excesses)
                costs[{wait.cause, path}] += cost * static_cast<double>(time) / all;
            for (auto &[other, inherited] : open)
                inherited +=
                    other.lane == wait.cause ? cost * static_cast<double>(overlap(other.range, window)) / all : 0;
        }
        return costs;
    }

    // From the last to the first.
    [[nodiscard]] std::vector<std::pair<LaneId, TimeRange>> criticalPath() const
    {
        const State &last = *std::ranges::min_element(
            m_run.states, {}, [](const State &state) { return std::pair(-state.range.end, state.lane); });
        std::vector<std::pair<LaneId, TimeRange>> pieces{{last.lane, {0, last.range.end}}};
        while (true) {
            auto &[lane, range] = pieces.back();
            const PlainWait *latest = nullptr;
            for (const PlainWait &wait : waits)
                latest = wait.lane == lane && wait.range.end <= range.end ? &wait : latest;
            range.begin = latest != nullptr ? latest->range.end : m_statesOfLanes[lane].front()->range.begin;
            if (latest == nullptr)
                return pieces;
            pieces.push_back({latest->cause, {0, latest->range.end}});
        }
    }

    [[nodiscard]] Time idealTime() const
    {
        std::vector<std::tuple<Time, bool, std::size_t>> events;
        for (std::size_t state = 0; state < m_run.states.size(); ++state) {
            events.emplace_back(enter(state), false, state);
            events.emplace_back(m_run.states[state].range.end, true, state);
        }
        std::ranges::sort(events);
        std::vector<Time> saved(m_statesOfLanes.size());
        std::vector<Time> enters(m_run.states.size());
        Time end = 0;
        for (const auto &[time, isLeave, state] : events) {
            Time &ahead = saved[m_run.states[state].lane];
            if (!isLeave) {
                enters[state] = time - ahead;
            } else if (m_run.states[state].path.back().starts_with("MPI_")) {
                Time leave = enters[state];
                if (m_partners.contains(state)) {
                    for (const auto &partner : m_partners.at(state))
                        leave = std::max(leave, enters[partner.first]);
                }
                ahead = time - leave;
            }
            end = std::max(end, time - ahead);
        }
        return end - std::get<0>(events.front());
    }

    std::vector<PlainWait> waits; // by lane, then time

private:
    static Time overlap(TimeRange a, TimeRange b)
    {
        return std::max<Time>(0, std::min(a.end, b.end) - std::max(a.begin, b.begin));
    }
    [[nodiscard]] Time enter(std::size_t state) const { return m_run.states[state].range.begin; }
    [[nodiscard]] const State &callAt(LaneId lane, Time begin) const
    {
        return **std::ranges::lower_bound(m_statesOfLanes[lane], begin, {},
                                          [](const State *state) { return state->range.begin; });
    }
    [[nodiscard]] const std::string &nameOf(const MpiRun::PlainCollective &collective) const
    {
        return m_run.states[collective.calls.front()].path.back();
    }

    void findPartners()
    {
        for (const auto &[send, completion, post, receive] : m_run.messages) {
            m_partners[receive].emplace_back(send, WaitKind::LateSender);
            if (enter(completion) < enter(post) && enter(post) < m_run.states[completion].range.end)
                m_partners[completion].emplace_back(post, WaitKind::LateReceiver);
        }
        const std::map<std::string, WaitKind> kinds{{"MPI_Barrier", WaitKind::Barrier},
                                                    {"MPI_Allreduce", WaitKind::NxN},
                                                    {"MPI_Reduce", WaitKind::EarlyReduce},
                                                    {"MPI_Bcast", WaitKind::LateBroadcast}};
        for (const MpiRun::PlainCollective &collective : m_run.collectives) {
            const WaitKind kind = kinds.at(nameOf(collective));
            const auto isRoot = [&](std::size_t call) { return m_run.states[call].lane == collective.root; };
            for (const std::size_t call : collective.calls) {
                for (const std::size_t other : collective.calls) {
                    if (other != call && (kind != WaitKind::EarlyReduce || isRoot(call)) &&
                        (kind != WaitKind::LateBroadcast || isRoot(other)))
                        m_partners[call].emplace_back(other, kind);
                }
            }
        }
    }

    [[nodiscard]] Time lastInStep(const PlainWait &wait) const
    {
        Time latest = 0;
        const auto consider = [&](Time time) { latest = time <= wait.range.begin ? std::max(latest, time) : latest; };
        for (const PlainWait &other : waits) {
            if (std::minmax(other.lane, other.cause) == std::minmax(wait.lane, wait.cause))
                consider(other.range.end);
        }
        for (const MpiRun::PlainCollective &collective : m_run.collectives) {
            int found = 0;
            Time last = 0;
            for (const std::size_t call : collective.calls) {
                found += m_run.states[call].lane == wait.lane || m_run.states[call].lane == wait.cause ? 1 : 0;
                last = std::max(last, enter(call));
            }
            if (found == 2 && !collective.root)
                consider(last);
        }
        return latest;
    }

    const MpiRun &m_run;
    std::vector<std::vector<const State *>> m_statesOfLanes;
    std::map<std::size_t, std::vector<std::pair<std::size_t, WaitKind>>> m_partners;
};

} // namespace wideshot
