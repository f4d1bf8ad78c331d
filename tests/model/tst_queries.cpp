#include "model/analysis/profile.h"
#include "model/events.h"
#include "model/messages.h"
#include "model/states.h"
#include "tests/support/random_run.h"

#include <QTest>

#include <array>
#include <map>
#include <random>
#include <tuple>

using namespace wideshot;

namespace {

using NamePath = std::vector<std::string>;
using PlainState = RandomRun::PlainState;

NamePath namesOf(const Trace &trace, PathId path)
{
    NamePath names;
    for (; path != rootPath; path = trace.paths[path].parent)
        names.insert(names.begin(), trace.nameOfPath(path).text);
    return names;
}

Time overlap(const PlainState &state, TimeRange range)
{
    return std::max<Time>(0, std::min(state.end, range.end) - std::max(state.begin, range.begin));
}

std::vector<State> statesInOrder(const Trace &trace)
{
    std::vector<State> states;
    for (StackId id = 0; id < trace.stacks.size(); ++id) {
        for (std::size_t position = 0; position < trace.stacks[id].eventCount(); ++position) {
            if (!Stack::isLeave(trace.stacks[id].codes[position]))
                states.push_back(stateOfEvent(trace, id, position));
        }
    }
    return states;
}

} // namespace

// Each indexed query against a plain loop over the same seeded run.
class TestQueries : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void initTestCase_data();
    void init();
    void states();
    void stateAtTime();
    void neighbours();
    void wideStates();
    void profile();
    void longest();
    void shares();
    void events();
    void filteredEvents();
    void messages();
    void counters();

private:
    Time randomTime() { return static_cast<Time>(m_random() % static_cast<std::uint64_t>(trace().duration + 1)); }
    // Of any length from a nanosecond to the run, and sometimes reaching past its ends.
    TimeRange randomRange()
    {
        const Time length = std::max<Time>(1, (trace().duration + 2) >> (m_random() % 14));
        const Time begin = randomTime() - length / 2;
        return {begin, begin + length};
    }
    std::vector<Time> randomEdges()
    {
        const TimeRange range = randomRange();
        const auto count = static_cast<Time>(1 + m_random() % 40);
        std::vector<Time> edges;
        for (Time column = 0; column <= count; ++column)
            edges.push_back(range.begin + range.length() * column / count);
        return edges;
    }
    [[nodiscard]] const Trace &trace() const { return *m_run->trace; }
    [[nodiscard]] std::span<const PlainState> statesOfFirstLane() const
    {
        return std::span(m_run->states).first(trace().stacks[0].eventCount() / 2);
    }

    std::map<unsigned, RandomRun> m_runs;
    const RandomRun *m_run = nullptr;
    std::mt19937_64 m_random;
};

void TestQueries::initTestCase_data()
{
    QTest::addColumn<RandomRunShape>("shape");
    QTest::newRow("short lanes") << RandomRunShape{.seed = 1, .lanes = 9, .statesPerLane = 40};
    QTest::newRow("equal times") << RandomRunShape{.seed = 2, .lanes = 3, .statesPerLane = 900, .maxStep = 1};
    QTest::newRow("summarised") << RandomRunShape{
        .seed = 3, .lanes = 2, .statesPerLane = 9000, .names = 4, .maxDepth = 2};
    QTest::newRow("deep") << RandomRunShape{.seed = 4, .lanes = 2, .statesPerLane = 700, .names = 2, .maxDepth = 30};
    QTest::newRow("wide times") << RandomRunShape{
        .seed = 5, .lanes = 2, .statesPerLane = 1024, .names = 40, .maxStep = Time{1} << 40};
}

void TestQueries::init()
{
    QFETCH_GLOBAL(const RandomRunShape, shape);
    m_run = &m_runs.try_emplace(shape.seed, shape).first->second;
    m_random.seed(shape.seed);
}

void TestQueries::states()
{
    const std::vector<State> states = statesInOrder(trace());
    QCOMPARE(states.size(), m_run->states.size());
    QCOMPARE(trace().stateCount, m_run->states.size());
    for (std::size_t index = 0; index < states.size(); ++index) {
        const State &state = states[index];
        const PlainState &plain = m_run->states[index];
        QVERIFY(std::tie(state.lane, state.begin, state.end) == std::tie(plain.lane, plain.begin, plain.end));
        QCOMPARE(namesOf(trace(), state.path), plain.path);
        QVERIFY(stateOfEvent(trace(), state.stack, state.leave) == state);
        QCOMPARE(exclusiveTime(trace(), state), plain.end - plain.begin - plain.childTime);
    }
}

void TestQueries::stateAtTime()
{
    const std::vector<State> states = statesInOrder(trace());
    for (int round = 0; round < 100; ++round) {
        const Time time = randomTime();
        std::vector<State> open;
        std::ranges::copy_if(states, std::back_inserter(open), [&](const State &state) {
            return state.lane == 0 && state.begin <= time && time < state.end;
        });
        QVERIFY(openStates(trace(), 0, trace().stacks[0].times.lowerBound(time + 1)) == open);
        QVERIFY(stateAt(trace(), 0, time) == (open.empty() ? std::nullopt : std::optional(open.back())));
        QVERIFY(stateAt(trace(), 0, time, 1) == (open.size() < 2 ? std::nullopt : std::optional(open[1])));
    }
}

void TestQueries::neighbours()
{
    std::map<std::pair<LaneId, std::uint32_t>, std::optional<State>> latest;
    for (const State &state : statesInOrder(trace())) {
        const std::optional<State> before = std::exchange(latest[{state.lane, state.depth}], state);
        QVERIFY(previousState(trace(), state) == before);
        QVERIFY(!before || nextState(trace(), *before) == state);
        QVERIFY(parentState(trace(), state) ==
                (state.depth == 0 ? std::nullopt : latest[{state.lane, state.depth - 1}]));
    }
    for (const auto &[row, last] : latest)
        QVERIFY(!last || !nextState(trace(), *last));
}

void TestQueries::wideStates()
{
    const std::vector<State> states = statesInOrder(trace());
    for (std::uint32_t round = 0; round < 60; ++round) {
        const std::vector<Time> edges = randomEdges();
        const std::uint32_t firstDepth = round % 2;
        const std::uint32_t lastDepth = 2 + round % 7;
        std::vector<State> expected;
        std::ranges::copy_if(states, std::back_inserter(expected), [&](const State &state) {
            const auto left = std::ranges::lower_bound(edges, state.begin);
            const auto right = left == edges.end() ? left : std::ranges::upper_bound(edges, *left);
            return state.lane == 0 && state.depth >= firstDepth && state.depth < lastDepth && right != edges.end() &&
                   *right <= state.end;
        });
        std::vector<State> found;
        forEachWideState(trace(), 0, edges, firstDepth, lastDepth, [&](const State &state) { found.push_back(state); });
        QVERIFY(found == expected);
    }
}

void TestQueries::profile()
{
    for (int round = 0; round < 14; ++round) {
        Scope scope{round == 0 ? trace().range() : randomRange(), {1}};
        if (round % 2 == 0)
            scope.lanes = trace().wholeScope().lanes;
        std::map<NamePath, ProfileTotals> byPath;
        std::map<std::string, Time> inclusiveByName;
        for (const PlainState &state : m_run->states) {
            const Time time = overlap(state, scope.range);
            if (!std::ranges::binary_search(scope.lanes, state.lane) ||
                (time == 0 && !scope.range.contains(state.begin)))
                continue;
            ProfileTotals &totals = byPath[state.path];
            if (scope.range.contains(state.begin))
                totals.whole.add(state.end - state.begin);
            totals.inclusive += time;
            totals.exclusive += time;
            for (NamePath above = state.path; above.pop_back(), !above.empty();)
                byPath[above].exclusive -= above.size() + 1 == state.path.size() ? time : 0;
            if (std::ranges::count(state.path, state.path.back()) == 1)
                inclusiveByName[state.path.back()] += time;
        }

        const std::vector<PathProfile> rows = profileByPath(trace(), scope);
        QCOMPARE(rows.size(), byPath.size());
        for (const PathProfile &row : rows)
            QVERIFY(row.totals == byPath[namesOf(trace(), row.path)]);
        for (const NameProfile &row : profileByName(trace(), rows))
            QCOMPARE(row.totals.inclusive, inclusiveByName[trace().names[row.name].text]);
        if (scope.lanes.size() == 1) {
            QVERIFY(std::ranges::equal(rows, profileOfLane(trace(), 1, scope.range), {}, &PathProfile::totals,
                                       &PathProfile::totals));
        }
    }
}

void TestQueries::longest()
{
    const std::vector<State> states = statesInOrder(trace());
    const auto isWanted = [&](PathId path) { return trace().nameOfPath(path).text == "f1"; };
    for (int round = 0; round < 40; ++round) {
        const Scope scope{randomRange(), trace().wholeScope().lanes};
        const auto merit = [&](const State &state) {
            return std::pair(scope.range.contains(state.begin), state.duration());
        };
        std::optional<State> expected;
        for (const State &state : states) {
            const bool isInRange =
                state.begin < scope.range.end && (state.begin >= scope.range.begin || state.end > scope.range.begin);
            if (isInRange && isWanted(state.path) && (!expected || merit(state) > merit(*expected)))
                expected = state;
        }
        QVERIFY(longestState(trace(), scope, isWanted) == expected);
    }
}

void TestQueries::shares()
{
    std::map<std::string, GroupId> groupOfName;
    for (NameId name = 0; name < trace().names.size(); ++name)
        groupOfName[trace().names[name].text] = trace().grouping.ofName[name];
    ColumnShares shares;
    for (int round = 0; round < 30; ++round) {
        const std::vector<Time> edges = randomEdges();
        trace().shares[0].measure(trace(), edges, shares);
        std::size_t column = 0;
        for (const ColumnShares::Stretch &stretch : shares.stretches) {
            QCOMPARE(stretch.firstColumn, column);
            column = stretch.lastColumn;
            const TimeRange range{edges[stretch.firstColumn], edges[stretch.lastColumn]};
            QCOMPARE(stretch.firstEvent, trace().stacks[0].times.lowerBound(range.begin));
            QCOMPARE(stretch.lastEvent, trace().stacks[0].times.lowerBound(range.end));

            std::array<Time, 256> expected{range.length()};
            for (const PlainState &state : statesOfFirstLane()) {
                if (const Time time = overlap(state, range); time > 0) {
                    expected[groupOfName[state.path.back()]] += time;
                    expected[state.path.size() == 1 ? noGroup : groupOfName[state.path.end()[-2]]] -= time;
                }
            }
            std::array<Time, 256> measured{};
            for (std::size_t slot = 0; slot < shares.groups.size() && stretch.hasEvents(); ++slot)
                measured[shares.groups[slot]] = shares.timesOf(stretch)[slot];
            if (!stretch.hasEvents())
                measured[stretch.group] = range.length();
            QCOMPARE(measured, expected);
        }
        QCOMPARE(column, edges.size() - 1);
    }
}

void TestQueries::events()
{
    using Plain = std::tuple<Time, LaneId, EventKind>;
    std::vector<Plain> expected;
    for (const PlainState &state : m_run->states) {
        expected.emplace_back(state.begin, state.lane, EventKind::Enter);
        expected.emplace_back(state.end, state.lane, EventKind::Enter);
    }
    for (const auto &instant : m_run->instants)
        expected.emplace_back(instant.time, instant.lane, EventKind::Instant);
    for (const auto &sample : m_run->samples)
        expected.emplace_back(sample.time, sample.lane, EventKind::Sample);
    for (const auto &each : m_run->messages) {
        expected.emplace_back(each.sendTime, each.from, EventKind::Send);
        expected.emplace_back(each.receiveTime, each.to, EventKind::Receive);
    }
    std::ranges::sort(expected);

    const EventIndex index(trace(), {});
    const std::vector<Event> all = index.read(0, expected.size() + 1);
    QVERIFY(std::ranges::equal(all, expected, {}, [](const Event &event) {
        return Plain{event.time, event.lane.value_or(99),
                     event.kind == EventKind::Leave ? EventKind::Enter : event.kind};
    }));
    for (int round = 0; round < 200; ++round) {
        const std::size_t number = round == 0 ? all.size() - 1 : m_random() % all.size();
        QVERIFY(std::ranges::equal(index.read(number, 3), std::span(all).subspan(number) | std::views::take(3)));
        QCOMPARE(index.numberOf(all[number]), number);
        const Time time = randomTime();
        QCOMPARE(index.firstAt(time), std::ranges::lower_bound(all, time, {}, &Event::time) - all.begin());
    }
    QVERIFY(index.read(all.size(), 1).empty());
}

void TestQueries::filteredEvents()
{
    const std::vector<Event> all = EventIndex(trace(), {}).read(0, 1'000'000);
    for (const bool isFind : {false, true}) {
        const EventIndex index(
            trace(), {.lanes = std::vector<LaneId>{1}, .pattern = "^f1$|TICK2|tick1|^load", .isFind = isFind});
        std::vector<Event> expected;
        for (const Event &event : all) {
            const std::string_view name = eventName(trace(), event);
            const bool passes = event.lane == 1 && (name == "f1" || name == "tick1" || name == "load") &&
                                (!isFind || event.kind == EventKind::Enter || event.kind == EventKind::Instant);
            QCOMPARE(index.contains(event), passes);
            QCOMPARE(index.numberOf(event), expected.size());
            if (passes)
                expected.push_back(event);
        }
        QVERIFY(index.read(0, all.size()) == expected);
        for (std::size_t number = 0; number < expected.size(); number += 7)
            QVERIFY(index.read(number, 1).at(0) == expected[number]);

        for (int round = 0; round < 20; ++round) {
            const std::vector<Time> edges = randomEdges();
            std::vector<std::uint64_t> counts(edges.size() - 1);
            index.addColumnCounts(round % 2 == 0 ? std::optional<LaneId>(1) : std::nullopt, edges, counts);
            for (std::size_t column = 0; column < counts.size(); ++column)
                QCOMPARE(counts[column], index.firstAt(edges[column + 1]) - index.firstAt(edges[column]));
        }
    }
}

void TestQueries::messages()
{
    QCOMPARE(trace().messageCount, m_run->messages.size());
    QVERIFY(trace().problems.empty());
    for (int round = 0; round < 30; ++round) {
        const Scope scope{round == 0 ? trace().range() : randomRange(), {0}};
        std::map<std::pair<LaneId, LaneId>, Traffic> sums;
        std::vector<Time> touching;
        for (const auto &each : m_run->messages) {
            if (each.from == 0 && each.sendTime < scope.range.end && each.receiveTime >= scope.range.begin)
                touching.push_back(each.receiveTime);
            if (!scope.range.contains(each.sendTime) || (each.from != 0 && each.to != 0))
                continue;
            Traffic &sum = sums[{each.from, each.to}];
            const Time flight = each.receiveTime - each.sendTime;
            sum = {each.from,
                   each.to,
                   sum.count + 1,
                   sum.bytes.value_or(0) + each.bytes,
                   sum.time.value_or(0) + flight,
                   std::max(sum.longest.value_or(0), flight)};
        }
        QVERIFY(std::ranges::equal(traffic(trace(), scope), sums | std::views::values));
        std::vector<Time> found;
        forEachSendTouching(trace(), 0, scope.range, [&](std::size_t position) {
            found.push_back(message(trace(), 0, position).receiveTime);
            return true;
        });
        QCOMPARE(found, touching);
    }
    const Column &arrivals = trace().lanes[1].receives.times;
    for (std::size_t position = 0; position < arrivals.size(); ++position) {
        const Message received = receivedMessage(trace(), 1, position);
        QVERIFY(received.to == 1 && received.receiveTime == arrivals[position]);
    }
}

void TestQueries::counters()
{
    for (LaneId round = 0; round < 24; ++round) {
        const Counter &counter = trace().counters[round % 2];
        std::vector<RandomRun::PlainSample> samples;
        std::ranges::copy_if(m_run->samples, std::back_inserter(samples),
                             [&](const auto &sample) { return sample.lane == round % 2; });
        const std::vector<Time> edges = randomEdges();
        std::vector<ValueBand> values;
        std::vector<ValueBand> rates;
        counterBands(counter, Quantity::Value, edges, values);
        counterBands(counter, Quantity::Rate, edges, rates);
        for (std::size_t column = 0; column + 1 < edges.size(); ++column) {
            const TimeRange range{edges[column], std::max(edges[column + 1], edges[column] + 1)};
            ValueBand inside;
            ValueBand value;
            ValueBand rate;
            double sum = 0;
            for (std::size_t index = 0; index < samples.size(); ++index) {
                const auto [lane, time, amount] = samples[index];
                if (range.contains(time)) {
                    inside.add(amount);
                    sum += amount;
                } else if (time < range.begin && index + 1 < samples.size() && samples[index + 1].time > range.begin) {
                    value.add(amount);
                }
                const auto &before = samples[index == 0 ? 0 : index - 1];
                if (before.time < time && time >= range.begin && before.time + 1 < range.end) {
                    const auto last = std::ranges::upper_bound(samples, time, {}, &RandomRun::PlainSample::time) - 1;
                    rate.add((last->value - before.value) * 1e9 / static_cast<double>(time - before.time));
                }
            }
            value.merge(inside);
            QVERIFY(values[column] == value);
            QVERIFY(rates[column] == rate);
            const CounterStatistics statistics = counterStatistics(counter, range);
            QCOMPARE(statistics.min.value_or(ValueBand().min), inside.min);
            QCOMPARE(statistics.max.value_or(ValueBand().max), inside.max);
            QCOMPARE(statistics.mean.value_or(0) * static_cast<double>(statistics.samples), sum);
        }
    }
}

QTEST_APPLESS_MAIN(TestQueries)
#include "tst_queries.moc"
