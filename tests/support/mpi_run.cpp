#include "tests/support/mpi_run.h"

#include "model/build/trace_builder.h"

#include <fmt/format.h>

#include <array>
#include <random>

namespace wideshot {
namespace {

class MpiSimulator
{
public:
    MpiSimulator(const MpiRunShape &shape, MpiRun &run) : m_shape(shape), m_run(run), m_random(shape.seed)
    {
        SourceWriter &source = m_builder.addSource({"simulated", "test"}, {});
        source.recordsCollectives = true;
        m_world = m_builder.communicator("world", "world");
        for (LaneId rank = 0; rank < shape.ranks; ++rank) {
            RawProcess &process = source.addProcess();
            process.rank = rank;
            process.host = fmt::format("node{}", rank / 4);
            const Time start = rank == shape.lateRank ? shape.lateness : 0;
            m_ranks.push_back({&source.addLane(process), start, rank == shape.skewedRank ? shape.skew : 0});
            m_all.push_back(rank);
        }
    }

    std::shared_ptr<const Trace> run()
    {
        forAll([&](LaneId rank) { enter(rank, "main"); });
        for (std::size_t step = 0; step < m_shape.steps; ++step) {
            forAll([&](LaneId rank) {
                enter(rank, "step");
                compute(rank, "assemble");
                compute(rank, "solve", "smooth");
            });
            communicate();
            forAll([&](LaneId rank) { compute(rank, "update"); });
            communicate();
            forAll([&](LaneId rank) { leave(rank); });
        }
        forAll([&](LaneId rank) { leave(rank); });
        return m_builder.finish();
    }

private:
    using Pattern = MpiRunShape::Pattern;

    struct Rank
    {
        LaneWriter *lane = nullptr;
        Time now = 0;
        Time skew = 0;
        std::vector<std::size_t> open;

        [[nodiscard]] Time clock() const { return now + skew; }
    };

    template <typename Work>
    void forAll(Work &&work)
    {
        std::ranges::for_each(m_all, work);
    }
    [[nodiscard]] LaneId rightOf(LaneId rank) const { return (rank + 1) % m_all.size(); }
    [[nodiscard]] LaneId leftOf(LaneId rank) const { return (rank + m_all.size() - 1) % m_all.size(); }
    [[nodiscard]] Time enterOf(std::size_t state) const { return m_run.states[state].range.begin; }
    Time moment() { return 1 + static_cast<Time>(m_random() % static_cast<std::size_t>(m_shape.work / 500 + 2)); }

    std::size_t enter(LaneId id, const std::string &name)
    {
        Rank &rank = m_ranks[id];
        std::vector<std::string> path =
            rank.open.empty() ? std::vector<std::string>() : m_run.states[rank.open.back()].path;
        path.push_back(name);
        rank.open.push_back(m_run.states.size());
        m_run.states.push_back({id, {rank.now, rank.now}, std::move(path)});
        rank.lane->enter(rank.clock(), m_builder.name(name));
        rank.now += moment();
        return rank.open.back();
    }

    void leave(LaneId id)
    {
        Rank &rank = m_ranks[id];
        m_run.states[rank.open.back()].range.end = rank.now;
        rank.open.pop_back();
        rank.lane->leave(rank.clock(), std::nullopt);
        rank.now += moment();
    }

    void waitFor(LaneId rank, Time time)
    {
        m_ranks[rank].now = std::max(m_ranks[rank].now, time + m_shape.work / 100 + moment());
    }

    void compute(LaneId rank, const std::string &name, const std::string &child = {})
    {
        enter(rank, name);
        const double noise = 1 + m_shape.noise * (static_cast<double>(m_random() % 2001) / 1000 - 1);
        const double slowness = rank == m_shape.slowRank && name == m_shape.slowFunction ? m_shape.slowness : 1;
        m_ranks[rank].now += static_cast<Time>(static_cast<double>(m_shape.work) * noise * slowness);
        if (!child.empty())
            compute(rank, child);
        leave(rank);
    }

    void communicate()
    {
        const Pattern pattern =
            m_shape.pattern == Pattern::Mixed ? static_cast<Pattern>(1 + m_random() % 7) : m_shape.pattern;
        switch (pattern) {
        case Pattern::Ring:
            return passAround();
        case Pattern::Halo:
            return exchangeHalos();
        case Pattern::Pairs:
            return sendInPairs();
        case Pattern::Master:
            return askMaster();
        case Pattern::Rooted:
            collective("MPI_Reduce", CollectiveKind::AllToOne, m_all, m_world, m_random() % m_all.size());
            return collective("MPI_Bcast", CollectiveKind::OneToAll, m_all, m_world, m_random() % m_all.size());
        case Pattern::Barrier:
            return meetInHalves();
        default:
            return collective("MPI_Allreduce", CollectiveKind::AllToAll, m_all, m_world);
        }
    }

    [[nodiscard]] MessageEnd endTo(LaneId peer, std::uint32_t tag = 0, std::optional<std::uint64_t> request = {}) const
    {
        return {m_ranks[peer].lane->process, m_world, tag, 1024, request};
    }

    std::size_t beginSend(LaneId from, const std::string &name, const MessageEnd &end)
    {
        const std::size_t call = enter(from, name);
        m_ranks[from].lane->send(m_ranks[from].clock(), end);
        return call;
    }

    std::size_t send(LaneId from, LaneId to)
    {
        const std::size_t call = beginSend(from, "MPI_Send", endTo(to));
        leave(from);
        return call;
    }

    std::size_t receive(LaneId to, std::size_t sendCall)
    {
        const std::size_t call = enter(to, "MPI_Recv");
        waitFor(to, enterOf(sendCall));
        m_ranks[to].lane->receive(m_ranks[to].clock(), endTo(m_run.states[sendCall].lane));
        leave(to);
        m_run.messages.push_back({sendCall, sendCall, call, call});
        return call;
    }

    void passAround()
    {
        std::vector<std::size_t> sends;
        forAll([&](LaneId rank) { sends.push_back(send(rank, rightOf(rank))); });
        forAll([&](LaneId rank) { receive(rank, sends[leftOf(rank)]); });
    }

    void sendInPairs()
    {
        for (LaneId rank = 0; rank + 1 < m_all.size(); rank += 2) {
            waitFor(rank, enterOf(receive(rank + 1, beginSend(rank, "MPI_Ssend", endTo(rank + 1)))));
            leave(rank);
        }
    }

    void askMaster()
    {
        for (LaneId rank = 1; rank < m_all.size(); ++rank) {
            receive(0, send(rank, 0));
            receive(rank, send(0, rank));
        }
    }

    void exchangeHalos()
    {
        // Side 0 sends to the right and receives from the left.
        const auto peer = [&](LaneId rank, std::uint32_t side) { return side == 0 ? rightOf(rank) : leftOf(rank); };
        std::vector<std::array<std::size_t, 2>> posts(m_all.size());
        std::vector<std::array<std::size_t, 2>> sends(m_all.size());
        std::vector<std::size_t> waits;
        forAll([&](LaneId rank) {
            for (const std::uint32_t side : {0, 1}) {
                posts[rank][side] = enter(rank, "MPI_Irecv");
                m_ranks[rank].lane->postReceive(m_ranks[rank].clock(), side);
                leave(rank);
                sends[rank][side] = beginSend(rank, "MPI_Isend", endTo(peer(rank, side), 1 + side, 2 + side));
                leave(rank);
            }
            enter(rank, "interior");
            m_ranks[rank].now += m_shape.work / 10;
            leave(rank);
            waits.push_back(enter(rank, "MPI_Waitall"));
        });
        forAll([&](LaneId rank) {
            for (const std::uint32_t side : {0, 1}) {
                const LaneId from = peer(rank, 1 - side);
                waitFor(rank, enterOf(sends[from][side]));
                m_ranks[rank].lane->receive(m_ranks[rank].clock(), endTo(from, 1 + side, side));
                m_ranks[rank].lane->completeRequest(m_ranks[rank].clock(), 2 + side);
                m_run.messages.push_back({sends[from][side], waits[from], posts[rank][side], waits[rank]});
            }
            leave(rank);
        });
    }

    void meetInHalves()
    {
        for (const LaneId parity : {0, 1}) {
            std::vector<LaneId> half;
            std::ranges::copy_if(m_all, std::back_inserter(half), [&](LaneId rank) { return rank % 2 == parity; });
            const std::string name = parity == 0 ? "even" : "odd";
            collective("MPI_Barrier", CollectiveKind::Barrier, half, m_builder.communicator(name, name));
        }
    }

    void collective(const std::string &name, CollectiveKind kind, const std::vector<LaneId> &ranks,
                    CommunicatorId communicator, std::optional<LaneId> root = {})
    {
        MpiRun::PlainCollective plain{.root = root};
        Time last = 0;
        for (const LaneId rank : ranks) {
            plain.calls.push_back(enter(rank, name));
            if (kind != CollectiveKind::OneToAll || rank == root)
                last = std::max(last, enterOf(plain.calls.back()));
        }
        for (const LaneId id : ranks) {
            Rank &rank = m_ranks[id];
            const Time begin = rank.clock();
            if (kind != CollectiveKind::AllToOne || id == root)
                waitFor(id, last);
            rank.lane->collective({begin, rank.clock(), communicator, kind, m_builder.name(name),
                                   root ? m_ranks[*root].lane->process : nullptr, 8, 8});
            leave(id);
        }
        if (!ranks.empty())
            m_run.collectives.push_back(std::move(plain));
    }

    const MpiRunShape &m_shape;
    MpiRun &m_run;
    std::mt19937_64 m_random;
    TraceBuilder m_builder;
    CommunicatorId m_world = 0;
    std::vector<Rank> m_ranks;
    std::vector<LaneId> m_all;
};

} // namespace

MpiRun::MpiRun(const MpiRunShape &shape)
{
    trace = MpiSimulator(shape, *this).run();
}

} // namespace wideshot
