#pragma once

#include "model/build/arrangement.h"
#include "model/build/open_states.h"
#include "model/build/problem_log.h"
#include "model/build/span_nester.h"
#include "model/build/stack_writer.h"

#include <stop_token>
#include <vector>

namespace wideshot {

// Pairs a lane's enters with its leaves, and packs its states and instants. One object serves one thread.
class LaneSealer
{
public:
    LaneSealer(RawRun &run, const Arrangement &arrangement, Trace &trace, std::stop_token stop);

    // Fills in the lane's instants, and gives its stacks. `sourceEnd` is the last time of the lane's source.
    [[nodiscard]] std::vector<SealedStack> seal(LaneId id, Time sourceEnd);

    // How much work that is.
    [[nodiscard]] static std::size_t recordCount(const LaneWriter &lane) { return lane.m_events.size(); }

private:
    struct Mark
    {
        enum class Type : std::uint8_t { Enter, Leave, Annotation };

        Type type = Type::Enter;
        Time time = 0;
        std::optional<std::uint32_t> key; // what an enter and its leave share
        std::optional<NameId> name;
        ArgumentsId arguments = noArguments;
        std::size_t handle = 0; // of an enter
    };
    struct Instant
    {
        Time time = 0;
        NameId name = 0;
        ArgumentsId arguments = noArguments;
    };
    struct DirectSink;

    template <typename Sink, typename Take>
    void decode(LaneWriter &lane, Sink &sink, Take &&take);
    template <typename Sink>
    void pair(const Mark &mark, Sink &sink);
    template <typename Sink>
    void closeUnfinished(Sink &sink);
    template <typename Sink>
    void pairInFileOrder(LaneWriter &lane, Sink &sink);
    void pairUnordered(LaneWriter &lane);
    void addWholeState(LaneWriter::Record record, Time begin, Time duration, NameId name, ArgumentsId arguments);
    [[nodiscard]] static bool isSound(const std::vector<Mark> &marks);
    void packInstants(Instants &instants);

    RawRun &m_run;
    const Arrangement &m_arrangement;
    Trace &m_trace;
    std::stop_token m_stop;
    StackWriter m_stack;
    ColumnWriter m_column;
    SpanNester m_nester;
    OpenStates m_open;
    std::vector<Instant> m_instants;

    // Of the lane in hand.
    PairingRules m_rules;
    Time m_end = 0;
    std::uint32_t m_running = 0;
    LaneProblem m_unmatched;
    LaneProblem m_unfinished;
    LaneProblem m_crossed;
    LaneProblem m_negative;
};

} // namespace wideshot
