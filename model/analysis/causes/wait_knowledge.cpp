#include "model/analysis/causes/wait_knowledge.h"

#include "model/collective_names.h"
#include "model/missing_ranks.h"
#include "model/text.h"
#include "model/thread_lanes.h"

#include <fmt/core.h>

#include <numeric>

namespace wideshot {
namespace {

bool hasAllMessages(const Source &source)
{
    return source.format == "wsrec" || source.format == "perf-stat";
}

void lowerKnowledge(Knowledge &knowledge, Knowledge to)
{
    knowledge = std::max(knowledge, to);
}

Knowledge knowledgeFrom(std::uint64_t known, std::uint64_t unknown)
{
    return unknown == 0 ? Knowledge::Whole : known == 0 ? Knowledge::Unknown : Knowledge::Partial;
}

class KnowledgeJudge
{
public:
    KnowledgeJudge(const Trace &trace, const WaitEvidence &evidence, Waits &waits)
        : m_trace(trace), m_evidence(evidence), m_calls(evidence.calls), m_waits(waits)
    {
    }

    void judge()
    {
        if (!hasOwnStates(m_trace) || m_trace.storedBreakdown) {
            m_waits.ofKinds.fill(Knowledge::Unknown);
            m_waits.ofMessages = m_waits.ofCollectives = m_waits.ofRequests = Knowledge::Unknown;
            note("The run does not record single MPI calls, so who waited for whom is unknown.");
            return;
        }
        judgeMessages();
        judgeRequests();
        judgeCollectives();
        judgeRoots();
        judgeOtherLibraries();
        judgeUnseenGpus();
        judgeRanks();
        if (m_evidence.unsoundWaits > 0) {
            note(fmt::format("{} ended before the partner began, so the clocks disagree or are too coarse. Such waits "
                             "are counted, but left out of the critical path, the delay costs and the ideal network.",
                             formatCountOf(m_evidence.unsoundWaits, "waiting call")));
        }
    }

private:
    void note(std::string text) { m_waits.notes.push_back(std::move(text)); }
    Knowledge &of(WaitKind kind) { return m_waits.ofKinds[static_cast<std::size_t>(kind)]; }

    [[nodiscard]] std::uint64_t countOfProblems(std::string_view kinds) const
    {
        std::uint64_t count = 0;
        for (const Problem &problem : m_trace.problems)
            count += isAmong(problem.kind, kinds) ? problem.count : 0;
        return count;
    }

    [[nodiscard]] bool hasMessagesBetweenProcesses() const
    {
        return std::ranges::any_of(m_trace.lanes, [&](const Lane &lane) {
            const auto isElsewhere = [&](std::int64_t peer) {
                return m_trace.lanes[peer].process != lane.process && m_trace.lanes[peer].kind == LaneKind::Thread;
            };
            return lane.sends.peers.hasBlockWith(
                [&](Bounds block) { return isElsewhere(block.min) || isElsewhere(block.max); });
        });
    }

    void judgeMessages()
    {
        const std::uint64_t unmatched = countOfProblems("unmatched_send unmatched_receive unrecorded_receive");
        Knowledge &knowledge = m_waits.ofMessages;
        if (m_evidence.messages == 0 && m_calls.pointToPoint > 0) {
            knowledge = Knowledge::Unknown;
            note("No message was recorded with both its send and its receive, so waits for late senders and "
                 "receivers are unknown.");
        } else if (m_calls.mpi == 0 && hasMessagesBetweenProcesses()) {
            knowledge = Knowledge::Unknown;
            note("The messages are not sent and received in MPI calls, so waits for late senders and receivers are "
                 "unknown.");
        } else if (unmatched > 0) {
            knowledge = Knowledge::Partial;
            note(fmt::format("{} no partner, so waits for late senders and receivers are lower bounds.",
                             formatCountOf(unmatched, "send or receive has", "sends and receives have")));
        } else if (m_calls.emptyReceives > 0 && !std::ranges::all_of(m_trace.sources, hasAllMessages)) {
            // A recording has every message, so there such a call received from MPI_PROC_NULL.
            knowledge = Knowledge::Partial;
            note(fmt::format("{} no recorded message, so waits for late senders and receivers may be too low.",
                             formatCountOf(m_calls.emptyReceives, "receiving call holds", "receiving calls hold")));
        }
        of(WaitKind::LateSender) = of(WaitKind::LateReceiver) = knowledge;
    }

    void judgeRequests()
    {
        if (m_calls.nonBlocking == 0)
            return;
        if (m_calls.requests == 0) {
            m_waits.ofRequests = of(WaitKind::LateReceiver) = Knowledge::Unknown;
            note("The file does not say which call completes which non-blocking one, so overlap and waits for late "
                 "receivers are unknown.");
        } else if (m_calls.requests < m_calls.nonBlocking) {
            m_waits.ofRequests = Knowledge::Partial;
            lowerKnowledge(of(WaitKind::LateReceiver), Knowledge::Partial);
            note(fmt::format("{} no recorded completion, so overlap and waits for late receivers may be too low.",
                             formatCountOf(m_calls.nonBlocking - m_calls.requests, "non-blocking call has",
                                           "non-blocking calls have")));
        }
    }

    void judgeCollectives()
    {
        using enum CollectiveKind;
        if (m_trace.processes.size() == 1 && m_calls.library == 0)
            return;
        for (const auto &[kind, waitKind] : {std::pair{Barrier, WaitKind::Barrier},
                                             {AllToAll, WaitKind::NxN},
                                             {AllToOne, WaitKind::EarlyReduce},
                                             {OneToAll, WaitKind::LateBroadcast}}) {
            const auto index = static_cast<std::size_t>(kind);
            of(waitKind) = knowledgeFrom(m_calls.matched[index], m_calls.unmatched[index]);
        }
        const std::uint64_t unmatched = std::reduce(m_calls.unmatched.begin(), m_calls.unmatched.end());
        m_waits.ofCollectives = knowledgeFrom(std::reduce(m_calls.matched.begin(), m_calls.matched.end()), unmatched);
        if (unmatched > 0 && m_trace.processes.size() == 1) {
            note("The run holds one rank, so how long it waited for the others in its collectives is unknown.");
        } else if (unmatched > 0) {
            note(fmt::format("{} not be matched with those of other ranks; any waiting there is not counted.",
                             formatCountOf(unmatched, "collective call could", "collective calls could")));
        }
        for (std::size_t id = 0; id < m_waits.operations.size(); ++id) {
            if (m_waits.operations[id].callCount > 0 && !m_trace.collectives[id].communicator) {
                note("Collectives without a recorded communicator were matched by name and order, which is wrong if "
                     "the program used sub-communicators.");
                break;
            }
        }
    }

    void judgeRoots()
    {
        bool isAnyMissing = false;
        for (const auto &[kind, waitKind] : {std::pair{CollectiveKind::AllToOne, WaitKind::EarlyReduce},
                                             {CollectiveKind::OneToAll, WaitKind::LateBroadcast}}) {
            std::array<std::uint64_t, 2> counts{};
            for (const Operation &operation : m_waits.operations) {
                if (operation.callCount > 1 && operation.kind == kind)
                    ++counts[operation.rootLane ? 0 : 1];
            }
            lowerKnowledge(of(waitKind), knowledgeFrom(counts[0], counts[1]));
            isAnyMissing = isAnyMissing || counts[1] > 0;
        }
        if (isAnyMissing)
            note("The root of a reduction or broadcast was not recorded, so the waits in it are unknown.");
    }

    void judgeOtherLibraries()
    {
        if (m_calls.libraryTransfers > 0) {
            for (const WaitKind kind : {WaitKind::LateSender, WaitKind::LateReceiver})
                lowerKnowledge(of(kind), knowledgeFrom(m_evidence.messages, 1));
            note(fmt::format("{} of NCCL or Gloo could not be paired; any waiting there is not counted.",
                             formatCountOf(m_calls.libraryTransfers, "send or receive", "sends and receives")));
        }
        const Roles &roles = rolesOf(m_trace);
        const auto isForeign = [&](PathId path) {
            const bool isLinked =
                roles.paths[path].call != rootPath || (roles.paths[path].isGloo && m_calls.library > 0);
            return m_trace.nameOfPath(path).collective && !isLinked;
        };
        const auto holdsForeign = [&](const Stack &stack) {
            return roles.lanes[stack.lane] != LaneRole::Stream && std::ranges::any_of(stack.paths, isForeign);
        };
        if (std::ranges::none_of(m_trace.stacks, holdsForeign))
            return;
        const Knowledge knowledge = knowledgeFrom(m_calls.mpi + m_calls.library, 1);
        for (const WaitKind kind : {WaitKind::Barrier, WaitKind::NxN, WaitKind::EarlyReduce, WaitKind::LateBroadcast})
            lowerKnowledge(of(kind), knowledge);
        lowerKnowledge(m_waits.ofCollectives, knowledge);
        note("Waits are found in MPI, NCCL and Gloo; those in the collectives of other libraries are unknown.");
    }

    void judgeUnseenGpus()
    {
        if (!drivesUnseenGpus(m_trace))
            return;
        if (std::ranges::any_of(m_trace.names, [](const Name &name) { return name.text.starts_with(ncclMark); })) {
            lowerKnowledge(of(WaitKind::NxN), knowledgeFrom(m_calls.mpi + m_calls.library, 1));
            lowerKnowledge(m_waits.ofCollectives, knowledgeFrom(m_calls.mpi + m_calls.library, 1));
        }
        note("The run gives work to GPUs, but holds none of it. Record with ProfilerActivity.CUDA to see that.");
    }

    void judgeRanks()
    {
        if (m_calls.mpi + std::reduce(m_calls.matched.begin(), m_calls.matched.end()) == 0 ||
            (!skipsRank(m_trace) && countOfProblems("missing_events unusable_file") == 0))
            return;
        for (Knowledge &knowledge : m_waits.ofKinds)
            lowerKnowledge(knowledge, Knowledge::Partial);
        lowerKnowledge(m_waits.ofCollectives, Knowledge::Partial);
        note("The events of a rank are missing. Waits for it cannot be seen, so the cause may lie there.");
    }

    const Trace &m_trace;
    const WaitEvidence &m_evidence;
    const CallCensus &m_calls;
    Waits &m_waits;
};

} // namespace

bool drivesUnseenGpus(const Trace &trace)
{
    const auto queues = [](const Name &name) {
        return name.text.starts_with(ncclMark) || name.group == "cuda_runtime";
    };
    return rolesOf(trace).isOfPyTorch && !hasLaneOfKind(trace, LaneKind::Stream) &&
           std::ranges::any_of(trace.names, queues);
}

bool skipsRank(const Trace &trace)
{
    const Roles &roles = rolesOf(trace);
    std::int64_t expected = 0;
    for (const Process &process : trace.processes) {
        if (std::ranges::none_of(process.lanes(), [&](LaneId lane) { return roles.lanes[lane] == LaneRole::Thread; }))
            continue;
        if (process.rank > expected)
            return true;
        expected = process.rank + 1;
    }
    return missingRanks(trace) > 0;
}

void stateKnowledge(const Trace &trace, const WaitEvidence &evidence, Waits &waits)
{
    KnowledgeJudge(trace, evidence, waits).judge();
}

} // namespace wideshot
