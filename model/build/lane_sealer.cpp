#include "model/build/lane_sealer.h"

#include "model/build/raw_run.h"
#include "model/build/sorting.h"

namespace wideshot {

namespace {

constexpr ProblemKind unfinishedState{"unfinished_state",
                                      "A state never ended, so it lasts until the last thing that was recorded."};
constexpr ProblemKind crossedState{"crossed_state",
                                   "A state was still open when the one around it ended, and was ended with it."};
constexpr ProblemKind negativeDuration{"negative_duration", "A state ended before it began, and was given no length."};

constexpr std::size_t recordsBetweenStops = std::size_t{1} << 16;

} // namespace

// Where only the innermost state can end and times ascend, states need not be held to be sorted and nested.
struct LaneSealer::DirectSink
{
    StackWriter &stack;

    std::size_t enter(Time time, NameId name, ArgumentsId arguments) { return stack.enter(time, name, arguments); }
    bool close(std::size_t /*handle*/, Time time)
    {
        stack.leave(time);
        return true;
    }
    [[nodiscard]] NameId nameOf(std::size_t /*handle*/) const { return stack.innermostName(); }
    void annotate(std::size_t handle, ArgumentsId arguments) { stack.annotate(handle, arguments); }
    void markRepaired(std::size_t handle) { stack.markRepaired(handle); }
};

LaneSealer::LaneSealer(RawRun &run, const Arrangement &arrangement, Trace &trace, std::stop_token stop)
    : m_run(run), m_arrangement(arrangement), m_trace(trace), m_stop(std::move(stop)),
      m_stack(run.storage->threadArena()), m_column(run.storage->threadArena()), m_unmatched(unmatchedLeave),
      m_unfinished(unfinishedState), m_crossed(crossedState), m_negative(negativeDuration)
{
}

void LaneSealer::addWholeState(LaneWriter::Record record, Time begin, Time duration, NameId name, ArgumentsId arguments)
{
    const std::size_t handle = m_nester.enter(begin, name, arguments);
    m_nester.close(handle, record == LaneWriter::Record::Unfinished ? m_end : begin + duration);
    if (record != LaneWriter::Record::State) [[unlikely]] {
        m_nester.markRepaired(handle);
        (record == LaneWriter::Record::Unfinished ? m_unfinished : m_negative).add(begin, name);
    }
}

// Reads the lane's log. Each enter goes to the sink at once, so that states keep their file order; `take` then gets
// it, and each leave and annotation, to pair.
template <typename Sink, typename Take>
void LaneSealer::decode(LaneWriter &lane, Sink &sink, Take &&take)
{
    using Record = LaneWriter::Record;
    const NameId *const names = m_arrangement.names.data();
    Time time = 0;
    std::int64_t lastArguments = 0;
    std::size_t count = 0;
    lane.m_events.drain([&](RecordLog::Reader &reader) {
        if (++count % recordsBetweenStops == 0)
            throwIfStopped(m_stop);
        const std::uint64_t head = reader.next();
        const auto record = static_cast<Record>(head % LaneWriter::hasArguments);
        const std::uint64_t payload = head >> LaneWriter::payloadShift;
        time = unzigzag(reader.next(), time);
        const auto duration = static_cast<Time>(record == Record::State ? reader.next() : 0);
        ArgumentsId arguments = noArguments;
        if ((head & LaneWriter::hasArguments) != 0) {
            lastArguments = unzigzag(reader.next(), lastArguments);
            arguments = static_cast<ArgumentsId>(lastArguments) + m_run.argumentsShift;
        }
        const auto enter = [&](std::uint32_t key, NameId name) {
            take(Mark{Mark::Type::Enter, time, key, name, noArguments, sink.enter(time, name, arguments)});
        };

        if (record == Record::Enter) {
            enter(names[payload], names[payload]);
        } else if (record == Record::Leave) {
            const std::optional<NameId> name = payload == 0 ? std::nullopt : std::optional(names[payload - 1]);
            take(Mark{Mark::Type::Leave, time, name, name, arguments});
        } else if (record == Record::Coded) {
            const CodeMeaning &meaning = lane.source().codes->at(unzigzag(payload));
            if (meaning.closes)
                take(Mark{Mark::Type::Leave, time, meaning.closes->number, names[meaning.closes->name], arguments});
            if (meaning.opens)
                enter(meaning.opens->number, names[meaning.opens->name]);
            else if (!meaning.closes)
                m_instants.push_back({time, names[meaning.instant], arguments});
        } else if (record == Record::Instant) {
            m_instants.push_back({time, names[payload], arguments});
        } else if (record == Record::Annotation) {
            take(Mark{.type = Mark::Type::Annotation, .time = time, .arguments = arguments});
        } else {
            addWholeState(record, time, duration, names[payload], arguments);
        }
    });
}

template <typename Sink>
void LaneSealer::pair(const Mark &mark, Sink &sink)
{
    if (mark.type == Mark::Type::Enter) {
        m_open.open(mark.key.value_or(0), mark.handle);
        return;
    }
    const std::optional<std::size_t> found = m_open.find(mark.key);
    if (!found) [[unlikely]] {
        if (mark.type == Mark::Type::Leave)
            m_unmatched.add(mark.time, mark.name);
        return;
    }
    const std::size_t handle = m_open[*found].handle;
    if (mark.arguments != noArguments)
        sink.annotate(handle, mark.arguments);
    if (mark.type == Mark::Type::Annotation)
        return;
    while (m_open.top() != *found && m_rules.leave == PairingRules::Leave::ClosesInner) [[unlikely]] {
        const std::size_t inner = m_open.close(m_open.top());
        m_crossed.add(mark.time, sink.nameOf(inner));
        sink.markRepaired(inner);
        sink.close(inner, mark.time);
    }
    m_open.close(*found);
    if (!sink.close(handle, mark.time)) [[unlikely]] {
        m_negative.add(mark.time, mark.name);
        sink.markRepaired(handle);
    }
}

template <typename Sink>
void LaneSealer::closeUnfinished(Sink &sink)
{
    for (m_running = 0; !m_open.isEmpty();) {
        const std::size_t handle = m_open.close(m_open.top());
        if (m_run.isGrowing)
            ++m_running;
        else
            m_unfinished.add(m_end, sink.nameOf(handle));
        sink.markRepaired(handle);
        sink.close(handle, m_end);
    }
}

template <typename Sink>
void LaneSealer::pairInFileOrder(LaneWriter &lane, Sink &sink)
{
    decode(lane, sink, [&](const Mark &mark) { pair(mark, sink); });
    closeUnfinished(sink);
}

// As a plain stack, each leave closes the top state, none stays open, and each lies within the one below it.
bool LaneSealer::isSound(const std::vector<Mark> &marks)
{
    struct Open
    {
        const Mark *enter = nullptr;
        Time latest = 0; // of its begin and its children's ends
    };
    std::vector<Open> open;
    for (const Mark &mark : marks) {
        if (mark.type == Mark::Type::Enter) {
            if (!open.empty() && mark.time < open.back().enter->time)
                return false;
            open.push_back({&mark, mark.time});
        } else if (mark.type == Mark::Type::Leave) {
            if (open.empty() || (mark.key && mark.key != open.back().enter->key) || mark.time < open.back().latest)
                return false;
            open.pop_back();
            if (!open.empty())
                open.back().latest = std::max(open.back().latest, mark.time);
        }
    }
    return open.empty();
}

void LaneSealer::pairUnordered(LaneWriter &lane)
{
    std::vector<Mark> marks;
    decode(lane, m_nester, [&](const Mark &mark) { marks.push_back(mark); });
    if (!isSound(marks))
        sortStably(marks, &Mark::time);
    for (const Mark &mark : marks)
        pair(mark, m_nester);
    closeUnfinished(m_nester);
}

void LaneSealer::packInstants(Instants &instants)
{
    sortStably(m_instants, &Instant::time);
    instants.times = packColumn(m_column, m_instants, &Instant::time);
    instants.names = packColumn(m_column, m_instants, &Instant::name);
    instants.arguments = packColumn(m_column, m_instants, &Instant::arguments);
    m_instants.clear();
}

std::vector<SealedStack> LaneSealer::seal(LaneId id, Time sourceEnd)
{
    LaneWriter &lane = *m_arrangement.lanes[id];
    m_rules = lane.source().rules();
    m_end = m_rules.unfinished == PairingRules::Unfinished::EndsWithLane ? lane.m_extent.last : sourceEnd;
    const bool trustsFile = m_rules.order == PairingRules::Order::File;
    const bool cannotCross = m_rules.leave == PairingRules::Leave::ClosesInner;
    const bool nestsByOrder = (trustsFile || cannotCross) && lane.m_areMarksOrdered && !lane.m_hasWholeStates;

    std::vector<SealedStack> stacks;
    if (nestsByOrder && cannotCross) {
        DirectSink sink{m_stack};
        pairInFileOrder(lane, sink);
        m_stack.sealInto(stacks, id);
    } else {
        m_nester.start(nestsByOrder, lane.m_events.size());
        if (trustsFile || lane.m_areMarksOrdered)
            pairInFileOrder(lane, m_nester);
        else
            pairUnordered(lane);
        throwIfStopped(m_stop);
        m_nester.finish(m_stack, stacks, id);
    }
    if (!stacks.empty())
        stacks.front().stack.runningCount = m_running;
    packInstants(m_trace.lanes[id].instants);
    for (LaneProblem *problem : {&m_unmatched, &m_unfinished, &m_crossed, &m_negative})
        problem->flush(m_run.problems, lane, m_trace);
    return stacks;
}

} // namespace wideshot
