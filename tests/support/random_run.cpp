#include "tests/support/random_run.h"

#include "model/build/trace_builder.h"

#include <fmt/format.h>

#include <array>
#include <random>

namespace wideshot {

namespace {

std::string nameText(std::size_t number)
{
    constexpr std::array calls{"MPI_Send", "MPI_Recv", "MPI_Wait", "MPI_Put"};
    if (number % 4 != 3)
        return fmt::format("f{}", number);
    return number / 4 < calls.size() ? calls[number / 4] : fmt::format("MPI_Test{}", number);
}

class Generator
{
public:
    Generator(const RandomRunShape &shape, RandomRun &run)
        : m_shape(shape), m_run(run), m_random(shape.seed), m_source(m_builder.addSource({"random", "test"}, {}))
    {
        for (std::size_t rank = 0; rank < shape.lanes; ++rank) {
            RawProcess &process = m_source.addProcess();
            process.rank = rank;
            process.host = fmt::format("node{}", rank / 4);
            m_lanes.push_back(&m_source.addLane(process));
            m_lanes.back()->isKeptEmpty = true;
        }
    }

    std::shared_ptr<const Trace> generate()
    {
        for (LaneId lane = 0; lane < m_lanes.size(); ++lane)
            fillLane(lane);
        return m_builder.finish();
    }

private:
    std::size_t below(std::size_t limit) { return m_random() % limit; }
    Time step() { return static_cast<Time>(below(static_cast<std::size_t>(m_shape.maxStep) + 1)); }

    void fillLane(LaneId lane)
    {
        CounterWriter &counter = m_source.addCounter();
        counter.name = "load";
        counter.lane = m_lanes[lane];
        addSample(counter, lane, 0);
        std::vector<std::size_t> open;
        std::size_t entered = 0;
        for (Time time = lane == 0 ? 0 : step(); entered < m_shape.statesPerLane || !open.empty(); time += step()) {
            // Top-level states end rarely, so that some are long.
            const bool leaves = open.size() == 1 ? below(100) == 0 : below(2) == 0;
            if (entered < m_shape.statesPerLane && open.size() < m_shape.maxDepth && (open.empty() || !leaves)) {
                enter(lane, time, open);
                ++entered;
            } else {
                leave(lane, time, open);
            }
            if (const std::size_t extra = below(20); extra == 0)
                addInstant(lane, time);
            else if (extra == 1)
                addMessage(lane, time);
            else if (extra <= 3)
                addSample(counter, lane, time);
        }
    }

    void enter(LaneId lane, Time time, std::vector<std::size_t> &open)
    {
        RandomRun::PlainState state{lane, time, time};
        if (!open.empty())
            state.path = m_run.states[open.back()].path;
        state.path.push_back(nameText(below(m_shape.names)));
        m_lanes[lane]->enter(time, m_builder.name(state.path.back()));
        open.push_back(m_run.states.size());
        m_run.states.push_back(std::move(state));
    }

    void leave(LaneId lane, Time time, std::vector<std::size_t> &open)
    {
        RandomRun::PlainState &state = m_run.states[open.back()];
        state.end = time;
        m_lanes[lane]->leave(time, m_builder.name(state.path.back()));
        open.pop_back();
        if (!open.empty())
            m_run.states[open.back()].childTime += state.end - state.begin;
    }

    void addInstant(LaneId lane, Time time)
    {
        m_run.instants.push_back({lane, time, fmt::format("tick{}", below(3))});
        m_lanes[lane]->instant(time, m_builder.name(m_run.instants.back().name));
    }

    void addMessage(LaneId from, Time time)
    {
        const auto to = static_cast<LaneId>(below(m_lanes.size()));
        const auto tag = static_cast<std::uint32_t>(m_run.messages.size());
        const RandomRun::PlainMessage message{from, to, time, time + 5 * step(),
                                              static_cast<std::int64_t>(below(9000))};
        m_lanes[from]->send(time, {.peer = m_lanes[to]->process, .tag = tag, .bytes = message.bytes});
        m_lanes[to]->receive(message.receiveTime, {.peer = m_lanes[from]->process, .tag = tag});
        m_run.messages.push_back(message);
    }

    void addSample(CounterWriter &counter, LaneId lane, Time time)
    {
        // Odd lanes have fractions, which are stored another way.
        m_run.samples.push_back({lane, time, static_cast<double>(below(1000)) / (lane % 2 == 0 ? 1 : 4)});
        counter.sample(time, m_run.samples.back().value);
    }

    const RandomRunShape &m_shape;
    RandomRun &m_run;
    std::mt19937_64 m_random;
    TraceBuilder m_builder;
    SourceWriter &m_source;
    std::vector<LaneWriter *> m_lanes;
};

} // namespace

RandomRun::RandomRun(const RandomRunShape &shape)
{
    trace = Generator(shape, *this).generate();
}

} // namespace wideshot
