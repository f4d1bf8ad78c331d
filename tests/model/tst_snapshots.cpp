#include "model/analysis/profile.h"
#include "model/build/trace_builder.h"
#include "model/messages.h"
#include "model/states.h"
#include "tests/support/counter_at.h"
#include "tests/support/trace_listing.h"

#include <QTest>
#include <fmt/format.h>

#include <functional>
#include <map>
#include <random>
#include <set>

using namespace wideshot;

namespace {

constexpr std::size_t rankCount = 3;

// A builder, and what a loader would keep beside it.
struct Writers
{
    TraceBuilder builder;
    SourceWriter &source = builder.addSource({"run", "test"}, {});
    std::vector<RawProcess *> processes;
    std::map<std::pair<std::size_t, int>, LaneWriter *> lanes;
    std::map<std::size_t, CounterWriter *> counters;

    Writers()
    {
        source.recordsCollectives = true;
        source.base = 1000;
        for (std::size_t rank = 0; rank < rankCount; ++rank) {
            processes.push_back(&source.addProcess());
            processes.back()->rank = rank;
        }
    }

    LaneWriter &lane(std::size_t rank, int thread = 0)
    {
        LaneWriter *&found = lanes[{rank, thread}];
        if (found == nullptr) {
            found = &source.addLane(*processes[rank]);
            found->order = thread;
        }
        return *found;
    }

    CounterWriter &counter(std::size_t rank)
    {
        CounterWriter *&found = counters[rank];
        if (found == nullptr) {
            found = &source.addCounter();
            found->name = "bytes";
            found->kind = CounterKind::Total;
            found->process = processes[rank];
        }
        return *found;
    }

    CommunicatorId communicator(int number)
    {
        return builder.communicator(std::to_string(number), fmt::format("comm {}", number), rankCount);
    }
    MessageEnd end(std::size_t peer, std::uint32_t tag, std::optional<std::uint64_t> request = {})
    {
        return {processes[peer], communicator(5), tag, {}, request};
    }
};

using Step = std::function<void(Writers &)>;

// What each rank writes, in its order. New names, threads and communicators keep coming, and some messages are late.
class RandomProgram
{
public:
    RandomProgram(unsigned seed, std::size_t length) : m_random(seed)
    {
        for (std::size_t step = 0; step < length; ++step) {
            m_now += upTo(3) * 7;
            const std::size_t rank = upTo(rankCount - 1);
            const std::size_t choice = upTo(999);
            if (choice < 650)
                enterOrLeave(rank, step);
            else if (choice < 800)
                send(rank, choice < 652);
            else if (choice < 810)
                receiveOutOfOrder(rank);
            else if (choice < 850)
                collective(static_cast<int>(9 - (4 * step / length)));
            else if (choice < 990)
                sample(rank, step > length / 2 && rank == 0);
            else
                instant(rank, choice == 999 ? static_cast<int>(step) : 0);
            if (!m_late.empty() && upTo(1500) == 0)
                deliverLate();
        }
        while (!m_late.empty())
            deliverLate();
    }

    std::array<std::vector<Step>, rankCount> steps;

private:
    std::size_t upTo(std::size_t most) { return std::uniform_int_distribution<std::size_t>(0, most)(m_random); }

    void enterOrLeave(std::size_t rank, std::size_t step)
    {
        std::size_t &depth = m_depths[rank];
        // The outer levels are seldom left, so they last through many snapshots.
        if (depth == 4 || (depth > 0 && upTo(depth > 2 ? 1 : 300) == 0)) {
            --depth;
            steps[rank].push_back([=, time = m_now](Writers &to) { to.lane(rank).leave(time, {}); });
            return;
        }
        ++depth;
        const std::size_t number = upTo(3000) == 0 ? step : upTo(1);
        const std::string name = number == 1 ? "MPI_Wait" : fmt::format("f{}", 99999 - number);
        steps[rank].push_back([=, time = m_now](Writers &to) { to.lane(rank).enter(time, to.builder.name(name)); });
    }

    void send(std::size_t from, bool isLate)
    {
        const std::size_t peer = (from + 1 + upTo(rankCount - 2)) % rankCount;
        const std::uint32_t tag = isLate ? 9 : 0;
        steps[from].push_back([=, time = m_now, bytes = upTo(999)](Writers &to) {
            MessageEnd end = to.end(peer, tag, 77);
            end.bytes = bytes;
            to.lane(from).send(time, end);
            to.lane(from).completeRequest(time, 77);
        });
        if (isLate)
            m_late.emplace_back(from, peer);
        else
            steps[peer].push_back([=, time = m_now](Writers &to) { to.lane(peer).receive(time, to.end(from, tag)); });
    }

    void deliverLate()
    {
        const auto [from, peer] = m_late.back();
        m_late.pop_back();
        steps[peer].push_back([=, time = m_now](Writers &to) { to.lane(peer).receive(time, to.end(from, 9)); });
    }

    void receiveOutOfOrder(std::size_t rank)
    {
        const std::size_t from = (rank + 1) % rankCount;
        for (const std::uint64_t request : {1, 2}) {
            steps[from].push_back([=, time = ++m_now](Writers &to) { to.lane(from).send(time, to.end(rank, 3)); });
            steps[rank].push_back([=, time = m_now](Writers &to) { to.lane(rank).postReceive(time, request); });
        }
        for (const std::uint64_t request : {2, 1}) {
            steps[rank].push_back(
                [=, time = ++m_now](Writers &to) { to.lane(rank).receive(time, to.end(from, 3, request)); });
        }
    }

    void collective(int communicator)
    {
        const std::size_t root = upTo(rankCount - 1);
        for (std::size_t rank = 0; rank < rankCount; ++rank) {
            steps[rank].push_back([=, time = ++m_now](Writers &to) {
                to.lane(rank).collective({time, time, to.communicator(communicator), CollectiveKind::OneToAll,
                                          to.builder.name("g_bcast"), to.processes[root], time % 100});
            });
        }
    }

    void sample(std::size_t rank, bool isFractional)
    {
        const double value = static_cast<double>(upTo(1000)) + (isFractional ? 0.5 : 0);
        const bool isBreak = upTo(50) == 0;
        m_now += isBreak ? 1 : 0;
        steps[rank].push_back([=, time = m_now](Writers &to) {
            if (isBreak)
                to.counter(rank).interrupt();
            to.counter(rank).sample(time, value);
        });
    }

    void instant(std::size_t rank, int thread)
    {
        steps[rank].push_back(
            [=, time = m_now](Writers &to) { to.lane(rank, thread).instant(time, to.builder.name("mark")); });
    }

    std::mt19937 m_random;
    Time m_now = 0;
    std::array<std::size_t, rankCount> m_depths{};
    std::vector<std::pair<std::size_t, std::size_t>> m_late;
};

// Each message by way of its receive, and each part in a collective.
std::multiset<std::string> tiesOf(const Trace &trace)
{
    std::multiset<std::string> ties;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        const Lane &lane = trace.lanes[id];
        for (std::size_t row = 0; row < lane.receives.times.size(); ++row) {
            const Message each = receivedMessage(trace, id, row);
            ties.insert(fmt::format("{} {} > {} {} {} {} posted {}, {} B on {}", each.from, each.sendTime, each.to, id,
                                    each.receiveTime, lane.receives.times[row], each.postTime, each.bytes.value_or(-1),
                                    trace.communicators[*each.detail.communicator]));
        }
        for (std::size_t row = 0; row < lane.collectives.begins.size(); ++row) {
            const CollectivePart part = collectivePart(trace, id, row);
            const Collective &whole = trace.collectives[part.collective];
            ties.insert(fmt::format("{} {} {} B in {} on {} from {} {}-{} last {}", id, part.begin, *part.bytesSent,
                                    trace.names[*whole.name].text, trace.communicators[*whole.communicator],
                                    *whole.root, whole.firstBegin, whole.lastEnd, whole.lastLane));
        }
        for (std::size_t row = 0; row < lane.requests.begins.size(); ++row)
            ties.insert(fmt::format("{} request {}-{}", id, lane.requests.begins[row], lane.requests.ends[row]));
    }
    return ties;
}

bool ascends(const Column &times)
{
    bool isSorted = true;
    times.forEach(1, times.size(), [&](std::size_t row, Time time) { isSorted = isSorted && times[row - 1] <= time; });
    return isSorted;
}

// What the indexes answer for some ranges.
std::string answersOf(const Trace &trace, unsigned seed)
{
    std::mt19937 random(seed);
    std::string text = fmt::format("{} states, {} instants, {} samples, {} + {};", trace.stateCount, trace.instantCount,
                                   trace.sampleCount, trace.origin, trace.duration);
    for (int round = 0; round < 6; ++round) {
        const Time begin = round == 0 ? 0 : static_cast<Time>(random() % (trace.duration + 1));
        const Time end =
            round < 2 ? trace.duration + 1 : begin + 1 + static_cast<Time>(random() % (trace.duration + 1));
        Scope scope = trace.wholeScope();
        scope.range = {begin, end};
        for (const auto &[path, totals] : profileByPath(trace, scope)) {
            text += fmt::format(" {}:{} {} {} {} {}", path, totals.whole.calls, totals.whole.sum, totals.whole.min,
                                totals.whole.max, totals.exclusive);
        }
        const std::array edges{begin, begin + ((end - begin) / 3), end};
        for (const ShareIndex &index : trace.shares) {
            ColumnShares shares;
            index.measure(trace, edges, shares);
            for (const ColumnShares::Stretch &stretch : shares.stretches)
                text += stretch.hasEvents() ? fmt::format(" {}", fmt::join(shares.timesOf(stretch), ",")) : " -";
        }
        for (const Counter &counter : trace.counters) {
            std::vector<ValueBand> bands;
            counterBands(counter, Quantity::Rate, edges, bands);
            const CounterStatistics statistics = counterStatistics(counter, scope.range);
            text += fmt::format(" {} {} {} {}", bands[0].min, bands[1].max, statistics.mean.value_or(-1),
                                statistics.sum.value_or(-1));
        }
    }
    for (const Stack &stack : trace.stacks)
        stack.repairedEnters.forEach(0, stack.repairedEnters.size(),
                                     [&](auto, auto enter) { text += fmt::format(" !{}", enter); });
    return text + listLanes(trace) + listStates(trace) + listInstants(trace);
}

} // namespace

class TestSnapshots : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void eachIsWhatOneLoadGives_data();
    void eachIsWhatOneLoadGives();
    void replacedBlocksAreGivenUp();
    void aBreakIsUnknown();
};

void TestSnapshots::eachIsWhatOneLoadGives_data()
{
    QTest::addColumn<unsigned>("seed");
    QTest::addColumn<int>("length");
    QTest::addColumn<int>("stride");
    for (unsigned seed = 1; seed <= 6; ++seed)
        QTest::addRow("short %u", seed) << seed << 400 << 3;
    for (unsigned seed = 7; seed <= 9; ++seed)
        QTest::addRow("long %u", seed) << seed << 40'000 << (seed == 9 ? 6000 : 500);
}

void TestSnapshots::eachIsWhatOneLoadGives()
{
    QFETCH(unsigned, seed);
    QFETCH(int, length);
    QFETCH(int, stride);
    const RandomProgram program(seed, length);
    std::mt19937 random(seed);
    auto growing = std::make_unique<Writers>();
    std::array<std::size_t, rankCount> done{};
    std::vector<std::pair<std::shared_ptr<const Trace>, std::string>> kept;
    for (bool isLast = false; !isLast;) {
        isLast = true;
        for (std::size_t rank = 0; rank < rankCount; ++rank) {
            const std::vector<Step> &steps = program.steps[rank];
            for (std::size_t count = random() % stride; count > 0 && done[rank] < steps.size(); --count)
                steps[done[rank]++](*growing);
            isLast = isLast && done[rank] == steps.size();
        }
        const std::shared_ptr<const Trace> snapshot = growing->builder.snapshot();
        QVERIFY(snapshot->isGrowing);
        QCOMPARE(listProblems(*snapshot), "");
        if (!isLast && random() % 16 != 0)
            continue;

        Writers whole;
        for (std::size_t rank = 0; rank < rankCount; ++rank) {
            for (const Step &step : std::span(program.steps[rank]).first(done[rank]))
                step(whole);
        }
        const std::shared_ptr<const Trace> loaded = whole.builder.finish(Clocks::Raw);
        kept.emplace_back(snapshot, answersOf(*loaded, seed));
        for (const Lane &lane : snapshot->lanes)
            QVERIFY(ascends(lane.sends.times) && ascends(lane.receives.times) && ascends(lane.collectives.begins));
        if (isLast) {
            QCOMPARE(snapshot->messageCount, loaded->messageCount);
            QVERIFY(tiesOf(*snapshot) == tiesOf(*loaded));
        }
    }
    // Neither later snapshots nor the end of the builder may touch them.
    growing.reset();
    for (const auto &[snapshot, expected] : kept)
        QVERIFY(answersOf(*snapshot, seed) == expected);
}

void TestSnapshots::replacedBlocksAreGivenUp()
{
    Writers growing;
    constexpr Time count = 40'000;
    for (Time time = 0; time < count; ++time) {
        growing.lane(1).send(time, growing.end(2, 0));
        growing.lane(2).receive(time + 1, growing.end(1, 0));
    }
    std::shared_ptr<const Trace> latest;
    // Each new thread renumbers the lanes of all messages.
    for (int thread = 0; thread < 60; ++thread) {
        growing.lane(0, thread).instant(0, growing.builder.name("mark"));
        const std::shared_ptr<const Trace> before = std::exchange(latest, growing.builder.snapshot());
        const Message last = receivedMessage(*latest, thread + 2, count - 1);
        QCOMPARE(last.from, thread + 1);
        QCOMPARE(last.sendTime, count - 1);
        if (before &&
            before->lanes[thread].sends.times.block(0).data != latest->lanes[thread + 1].sends.times.block(0).data) {
            QVERIFY2(thread > 5, "blocks that stay the same are shared");
            return;
        }
    }
    QFAIL("the first storage is still in use");
}

void TestSnapshots::aBreakIsUnknown()
{
    Writers run;
    CounterWriter &writer = run.counter(0);
    writer.sample(0, 100);
    writer.sample(10, 130);
    writer.interrupt();
    writer.sample(40, 5);
    writer.sample(50, 25);
    const std::shared_ptr<const Trace> trace = run.builder.finish();
    const Counter &counter = trace->counters[0];

    QCOMPARE(counterStatistics(counter, trace->range()).sum, 50);
    QCOMPARE(counterStatistics(counter, {20, 45}).sum, 0);
    QCOMPARE(counterAt(counter, Quantity::Value, 10), 130);
    QCOMPARE(counterAt(counter, Quantity::Value, 11), std::nullopt);
    QCOMPARE(counterAt(counter, Quantity::Rate, 40), std::nullopt);
    QCOMPARE(counterAt(counter, Quantity::Rate, 45), 2e9);
    for (const Quantity quantity : {Quantity::Value, Quantity::Rate}) {
        std::vector<ValueBand> bands;
        counterBands(counter, quantity, std::array<Time, 5>{0, 15, 25, 35, 51}, bands);
        QVERIFY(bands[1].isEmpty() && bands[2].isEmpty());
        QCOMPARE(bands[3], (quantity == Quantity::Value ? ValueBand{5, 25} : ValueBand{2e9, 2e9}));
    }
}

QTEST_APPLESS_MAIN(TestSnapshots)
#include "tst_snapshots.moc"
