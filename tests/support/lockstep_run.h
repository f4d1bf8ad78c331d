#pragma once

#include "model/build/trace_builder.h"

#include <functional>

namespace wideshot {

// Writes a run of ranks, four to a host, each with a clock that its states move on.
class LockstepRun
{
public:
    using Duration = std::function<Time(LaneId rank)>;

    explicit LockstepRun(LaneId ranks) : m_now(ranks)
    {
        for (LaneId rank = 0; rank < ranks; ++rank) {
            RawProcess &process = m_source.addProcess();
            process.rank = rank;
            process.host = "node" + std::to_string(rank / 4);
            m_lanes.push_back(&m_source.addLane(process));
        }
    }

    // A state on each rank for which the duration is not 0. Without a name, a gap.
    void work(std::string_view name, const Duration &durationOf)
    {
        for (LaneId rank = 0; rank < m_lanes.size(); ++rank) {
            const Time begin = std::exchange(m_now[rank], m_now[rank] + durationOf(rank));
            if (m_now[rank] > begin && !name.empty())
                m_lanes[rank]->state(begin, m_now[rank], m_builder.name(name));
        }
    }
    void work(std::string_view name, Time duration)
    {
        work(name, [duration](LaneId) { return duration; });
    }
    // A call that all leave together, `transfer` after the last has entered.
    void meet(std::string_view name = "MPI_Allreduce", Time transfer = 1000)
    {
        const Time end = std::ranges::max(m_now) + transfer;
        work(name, [&](LaneId rank) { return end - m_now[rank]; });
    }
    void within(std::string_view name, const std::function<void()> &body)
    {
        const std::vector<Time> begins = m_now;
        body();
        for (LaneId rank = 0; rank < m_lanes.size(); ++rank)
            m_lanes[rank]->state(begins[rank], ++m_now[rank], m_builder.name(name));
    }
    // A further thread of the rank.
    LaneWriter &addThread(LaneId rank)
    {
        LaneWriter &thread = m_source.addLane(*m_lanes[rank]->process);
        thread.order = ++m_threadCount;
        return thread;
    }

    [[nodiscard]] LaneWriter &lane(LaneId rank) const { return *m_lanes[rank]; }
    [[nodiscard]] CommunicatorId world() { return m_builder.communicator("world", "world"); }
    [[nodiscard]] NameId name(std::string_view text) { return m_builder.name(text); }
    [[nodiscard]] std::shared_ptr<const Trace> finish(Clocks clocks = Clocks::Aligned)
    {
        return m_builder.finish(clocks);
    }

private:
    TraceBuilder m_builder;
    SourceWriter &m_source = m_builder.addSource({"lockstep", "test"}, {.order = PairingRules::Order::Time});
    std::vector<LaneWriter *> m_lanes;
    std::vector<Time> m_now;
    std::int64_t m_threadCount = 0;
};

} // namespace wideshot
