#include "model/analysis/applied_rules.h"
#include "model/analysis/breakdown/breakdown.h"
#include "model/analysis/counter_derivation.h"
#include "model/analysis/counter_table.h"
#include "model/analysis/derived_table.h"
#include "model/analysis/event_table.h"
#include "model/analysis/message_table.h"
#include "model/analysis/problem_table.h"
#include "model/analysis/profile_table.h"
#include "model/build/trace_builder.h"
#include "model/pattern.h"
#include "tests/support/counter_at.h"
#include "tests/support/random_run.h"
#include "tests/support/table_cells.h"

#include <QTest>

#include <map>
#include <random>
#include <set>

using namespace wideshot;

namespace {

struct PlainTotals
{
    std::vector<Time> durations;
    Time inclusive = 0;
    Time exclusive = 0;
};

std::string plainKey(const RandomRun::PlainState &state, ProfileBy by)
{
    if (by != ProfileBy::Path)
        return state.path.back() + (by == ProfileBy::Lane ? " on " + std::to_string(state.lane) : "");
    std::string path;
    for (const std::string &name : state.path)
        path += (path.empty() ? "" : " > ") + name;
    return path;
}

std::map<std::string, PlainTotals> plainProfile(const RandomRun &run, ProfileBy by)
{
    std::map<std::string, PlainTotals> profile;
    for (const RandomRun::PlainState &state : run.states) {
        PlainTotals &totals = profile[plainKey(state, by)];
        const Time duration = state.end - state.begin;
        totals.durations.push_back(duration);
        totals.exclusive += duration - state.childTime;
        if (by == ProfileBy::Path || std::ranges::count(state.path, state.path.back()) == 1)
            totals.inclusive += duration;
    }
    return profile;
}

// Each row is its level in dots, its name, and maybe "=" and a number.
std::shared_ptr<const Table> tableOf(const QString &text)
{
    std::vector<TableRow> rows;
    for (const QString &word : text.split(' ')) {
        const QString name = word.section('=', 0, 0);
        rows.push_back({.cells = {QString(name).remove('.').toStdString(),
                                  word.contains('=') ? Cell(word.section('=', 1).toDouble()) : Cell()},
                        .level = static_cast<std::uint32_t>(name.count('.'))});
    }
    return std::make_shared<StoredTable>(std::vector<TableColumn>{{.key = "name"}, {.key = "value"}}, rows);
}

QString namesOf(const std::shared_ptr<const Table> &table)
{
    QStringList names;
    for (const TableRow &row : Cells(table).rows)
        names << QString(row.level, '.') + QString::fromStdString(std::get<std::string>(row.cells[0]));
    return names.join(' ');
}

// One lane on which each name is called by the one before, a nanosecond later.
std::shared_ptr<const Trace> nestedCalls(const std::vector<std::string> &names)
{
    TraceBuilder builder;
    SourceWriter &source = builder.addSource({"calls", "test"}, {});
    LaneWriter &lane = source.addLane(source.addProcess());
    Time time = 0;
    for (const std::string &name : names)
        lane.enter(time++, builder.name(name));
    for (std::size_t open = names.size(); open > 0; --open)
        lane.leave(time++, std::nullopt);
    return builder.finish();
}

// Two counters of one lane, sampled at random times, with zeros, standstills and interruptions.
std::shared_ptr<const Trace> twoCounters(std::mt19937 &random)
{
    TraceBuilder builder;
    SourceWriter &source = builder.addSource({"counters", "test"}, {});
    LaneWriter &lane = source.addLane(source.addProcess());
    lane.instant(0, builder.name("start"));
    for (const char *name : {"above", "below"}) {
        CounterWriter &counter = source.addCounter();
        counter.name = name;
        counter.lane = &lane;
        counter.kind = static_cast<CounterKind>(random() % 4);
        double value = 0;
        for (Time time = 0; time < 400;) {
            time += 2 * static_cast<Time>(random() % 6);
            value = (counter.kind == CounterKind::Total ? value : 0) + static_cast<double>(random() % 4);
            counter.sample(time, value);
            if (random() % 15 == 0) {
                counter.interrupt();
                time += 2;
            }
        }
    }
    return builder.finish();
}

} // namespace

class TestTables : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void profileAgreesWithPlainLoop_data()
    {
        QTest::addColumn<ProfileBy>("by");
        QTest::addColumn<unsigned>("seed");
        for (const unsigned seed : {1U, 2U}) {
            QTest::addRow("by name %u", seed) << ProfileBy::Name << seed;
            QTest::addRow("by path %u", seed) << ProfileBy::Path << seed;
            QTest::addRow("by lane %u", seed) << ProfileBy::Lane << seed;
        }
    }

    void profileAgreesWithPlainLoop()
    {
        QFETCH(ProfileBy, by);
        QFETCH(unsigned, seed);
        const RandomRun run({.seed = seed, .maxStep = seed == 1 ? 1000 : 2});
        const std::map<std::string, PlainTotals> expected = plainProfile(run, by);
        const Cells table(profileTable(run.trace, run.trace->wholeScope(), by));
        QCOMPARE(table.rows.size(), expected.size());
        double shares = 0;
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            const std::string lane = by == ProfileBy::Lane ? " on " + std::to_string(table.integer(row, "rank")) : "";
            const PlainTotals &totals = expected.at(table.text(row, by == ProfileBy::Path ? "path" : "name") + lane);
            const Time sum = std::accumulate(totals.durations.begin(), totals.durations.end(), Time{0});
            QCOMPARE(table.integer(row, "calls"), std::ssize(totals.durations));
            QCOMPARE(table.integer(row, "inclusive_s"), totals.inclusive);
            QCOMPARE(table.integer(row, "exclusive_s"), totals.exclusive);
            QCOMPARE(table.integer(row, "min_s"), std::ranges::min(totals.durations));
            QCOMPARE(table.integer(row, "max_s"), std::ranges::max(totals.durations));
            QCOMPARE(table.integer(row, "mean_s"), std::llround(double(sum) / double(totals.durations.size())));
            QCOMPARE(run.trace->names[*table.rows[row].subject.name].text, table.text(row, "name"));
            QVERIFY(by == ProfileBy::Path || row == 0 || table.integer(row - 1, "exclusive_s") >= totals.exclusive);
            shares += table.number(row, "share");
        }
        QCOMPARE(shares, by == ProfileBy::Lane ? double(run.trace->lanes.size()) : 1.0);
    }

    void treeIsInPreOrderWithCostliestSiblingFirst()
    {
        const RandomRun run({});
        const Cells table(profileTable(run.trace, run.trace->wholeScope(), ProfileBy::Path));
        std::vector<std::size_t> latest; // row of each level
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            const std::uint32_t level = table.rows[row].level;
            QVERIFY(level <= latest.size());
            QCOMPARE(table.integer(row, "level"), level);
            if (level < latest.size())
                QVERIFY(table.integer(latest[level], "inclusive_s") >= table.integer(row, "inclusive_s"));
            latest.resize(level);
            const std::string above = latest.empty() ? "" : table.text(latest.back(), "path") + " > ";
            QCOMPARE(table.text(row, "path"), above + table.text(row, "name"));
            latest.push_back(row);
        }
    }

    void namesChooseRowsAndTheirAncestors()
    {
        const auto trace = nestedCalls({"a", "b", "c"}); // 2, 2 and 1 ns of their own
        const NameSet names = Pattern("b").matchingNames(*trace);
        QCOMPARE(namesOf(profileTable(trace, trace->wholeScope(), ProfileBy::Path, &names)), "a .b");
        const Cells flat(profileTable(trace, trace->wholeScope(), ProfileBy::Name, &names));
        QCOMPARE(flat.rows.size(), 1);
        QCOMPARE(flat.number(0, "share"), 0.4);
    }

    void stateThatBeganEarlierHasNoLength()
    {
        const Cells table(profileTable(nestedCalls({"a", "b"}), {{2, 3}, {0}}, ProfileBy::Name));
        QCOMPARE(table.text(0, "name"), "a");
        QCOMPARE(table.integer(0, "calls"), 0);
        QCOMPARE(table.integer(0, "exclusive_s"), 1);
        QVERIFY(table.isUnknown(0, "min_s") && table.isUnknown(0, "mean_s") && table.isUnknown(0, "max_s"));
    }

    void deepPathKeepsItsInnermostNames()
    {
        const auto trace = nestedCalls(std::vector<std::string>(10'000, "f"));
        const Cells last(slicedTable(profileTable(trace, trace->wholeScope(), ProfileBy::Path), 9999, 5));
        QCOMPARE(last.rows.size(), 1);
        QCOMPARE(last.integer(0, "level"), 9999);
        QCOMPARE(QString::fromStdString(last.text(0, "path")), "…" + QString(" > f").repeated(256));
    }

    void eventsAgreeWithPlainLoop()
    {
        const RandomRun run({.statesPerLane = 200, .maxStep = 5});
        const TimeRange range{run.trace->duration / 4, run.trace->duration / 2};
        using Fact = std::tuple<Time, std::int64_t, std::string, Cell>;
        std::multiset<Fact> expected;
        std::int64_t earlier = 0;
        const auto expect = [&](Time time, LaneId lane, const char *kind, const Cell &detail) {
            earlier += time < range.begin ? 1 : 0;
            if (range.contains(time))
                expected.emplace(time, lane, kind, detail);
        };
        for (const auto &state : run.states) {
            expect(state.begin, state.lane, "enter", state.end - state.begin);
            expect(state.end, state.lane, "leave", state.path.back());
        }
        for (const auto &instant : run.instants)
            expect(instant.time, instant.lane, "instant", instant.name);
        for (const auto &message : run.messages) {
            expect(message.sendTime, message.from, "send", message.bytes);
            expect(message.receiveTime, message.to, "receive", run.trace->lanes[message.from].label);
        }
        for (const auto &sample : run.samples)
            expect(sample.time, sample.lane, "sample", sample.value);

        const std::map<std::string, std::string> detailKeys{{"enter", "duration_s"}, {"leave", "name"},
                                                            {"instant", "name"},     {"send", "bytes"},
                                                            {"receive", "peer"},     {"sample", "value"}};
        const Cells table(eventTable(run.trace, std::make_shared<EventIndex>(*run.trace, EventFilter{}), range));
        std::multiset<Fact> listed;
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            const std::string kind = table.text(row, "kind");
            listed.emplace(table.integer(row, "time_s"), table.integer(row, "rank"), kind,
                           table.at(row, detailKeys.at(kind)));
            QCOMPARE(table.integer(row, "index"), earlier + std::int64_t(row));
            QVERIFY(row == 0 || table.integer(row - 1, "time_s") <= table.integer(row, "time_s"));
        }
        QVERIFY(!expected.empty());
        QVERIFY(listed == expected);
    }

    void longPagesOfManyLanesFollowTheIndex()
    {
        const RandomRun run({.lanes = 400, .statesPerLane = 60});
        const auto index = std::make_shared<EventIndex>(*run.trace, EventFilter{});
        const auto table = eventTable(run.trace, index, run.trace->range());
        std::vector<Event> listed;
        while (listed.size() < table->rowCount())
            table->forEachRow(listed.size(), 9000, [&](const TableRow &row) { listed.push_back(*row.subject.event); });
        QVERIFY(listed.size() > 40'000);
        QVERIFY(listed == index->read(0, index->size()));
    }

    void countersAndSamplesAgreeWithPlainLoop()
    {
        const RandomRun run({});
        const TimeRange range{run.trace->duration / 5, run.trace->duration / 2};
        const std::vector<CounterId> counters = countersOfLanes(*run.trace, run.trace->wholeScope().lanes);
        const Cells series(counterTable(run.trace, counters, range));
        const auto lazySamples = sampleTable(run.trace, counters, range);
        QCOMPARE(series.rows.size(), run.trace->lanes.size());
        std::uint64_t sampleRow = 0;
        for (std::size_t row = 0; row < series.rows.size(); ++row) {
            std::vector<double> values;
            for (const auto &sample : run.samples) {
                if (sample.lane != series.integer(row, "rank") || !range.contains(sample.time))
                    continue;
                values.push_back(sample.value);
                const Cells one(slicedTable(lazySamples, sampleRow++, 1));
                QCOMPARE(one.integer(0, "time_s"), sample.time);
                QCOMPARE(one.number(0, "value"), sample.value);
            }
            QCOMPARE(series.integer(row, "samples"), std::ssize(values));
            QCOMPARE(series.number(row, "min"), std::ranges::min(values));
            QCOMPARE(series.number(row, "max"), std::ranges::max(values));
            QCOMPARE(series.number(row, "mean"), std::reduce(values.begin(), values.end()) / double(values.size()));
            QVERIFY(series.isUnknown(row, "sum"));
        }
        const Cells samples(lazySamples);
        QCOMPARE(samples.rows.size(), sampleRow);
        QCOMPARE(samples.text(sampleRow - 1, "lane"), run.trace->lanes.back().label);
    }

    void messagesAgreeWithPlainLoop()
    {
        const RandomRun run({});
        std::map<std::pair<std::int64_t, std::int64_t>, std::pair<std::int64_t, std::int64_t>> expected;
        for (const auto &message : run.messages) {
            auto &[count, bytes] = expected[{message.from, message.to}];
            ++count;
            bytes += message.bytes;
        }
        const Cells table(messageTable(run.trace, run.trace->wholeScope()));
        QCOMPARE(table.rows.size(), expected.size());
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            const auto [count, bytes] = expected.at({table.integer(row, "from_rank"), table.integer(row, "to_rank")});
            QCOMPARE(table.integer(row, "count"), count);
            QCOMPARE(table.integer(row, "bytes"), bytes);
            QVERIFY(row == 0 || table.integer(row - 1, "bytes") >= bytes);
        }
    }

    void problemLeadsToItsLane()
    {
        Trace trace;
        trace.problems.push_back({.kind = "cut", .message = "Cut short.", .count = 3, .first = "byte 7", .lane = 2});
        const Cells table(problemTable(trace));
        QVERIFY(table.rows.at(0).cells == (std::vector<Cell>{"cut", std::int64_t{3}, "byte 7", "Cut short."}));
        QVERIFY(table.rows[0].subject.lane == 2U);
    }

    void sorting_data()
    {
        QTest::addColumn<QString>("rows");
        QTest::addColumn<int>("column");
        QTest::addColumn<QString>("ascending");
        QTest::addColumn<QString>("descending");
        QTest::newRow("names, naturally") << "r10 r2 a" << 0 << "a r2 r10" << "r10 r2 a";
        QTest::newRow("signs") << "a=0.5 b=-2 c=-1 d=0" << 1 << "b c d a" << "a d c b";
        QTest::newRow("unknown is last") << "a b=2 c=1" << 1 << "c b a" << "b c a";
        QTest::newRow("equals keep their order") << "b=1 a=1 c=0" << 1 << "c b a" << "b a c";
        QTest::newRow("tree") << "a=5 .b=9 ..c=1 .d=2 e=3 .f=7" << 1 << "e .f a .d .b ..c" << "a .b ..c .d e .f";
    }

    void sorting()
    {
        QFETCH(QString, rows);
        QFETCH(int, column);
        QTEST(namesOf(sortedTable(tableOf(rows), column, SortOrder::Ascending)), "ascending");
        QTEST(namesOf(sortedTable(tableOf(rows), column, SortOrder::Descending)), "descending");
    }

    void largestRowsKeepTheirAncestors()
    {
        const auto table = tableOf("a=9 .b=2 ..c=1 d=5 .e=5 ..f=5");
        QCOMPARE(namesOf(largestRows(table, 1, 3)), "a d .e");
        QCOMPARE(namesOf(largestRows(table, 1, 99)), namesOf(table));
    }

    void largestRowsOfALongTableAreReadInPages()
    {
        struct Watched final : Table
        {
            [[nodiscard]] const std::vector<TableColumn> &columns() const override { return table->columns(); }
            [[nodiscard]] std::uint64_t rowCount() const override { return table->rowCount(); }
            [[nodiscard]] std::vector<TableRow> rows(std::uint64_t first, std::size_t count) const override
            {
                mostAtOnce = std::max(mostAtOnce, count);
                return table->rows(first, count);
            }

            std::shared_ptr<const Table> table;
            mutable std::size_t mostAtOnce = 0;
        };
        const auto watched = std::make_shared<Watched>();
        watched->table = tableOf("a=8 " + QString("b=1 ").repeated(20'000) + "c=9");
        QCOMPARE(namesOf(largestRows(watched, 1, 2)), "a c");
        QVERIFY(watched->mostAtOnce < 10'000);
    }

    void usersCategoriesAgreeWithPlainLoop()
    {
        for (const unsigned seed : {1U, 2U, 3U}) {
            const RandomRun run({.seed = seed});
            const std::string first = run.states.front().path.back(); // it calls others, MPI's too
            const UserRules rules{{{exactPattern(first), Category::Io}, {"", Category::Computation}}};
            const auto seen = withRules(withRules(run.trace, {{{".", Category::Idle, 0x102030}}}), rules);
            Time expected = 0;
            for (const RandomRun::PlainState &state : run.states)
                expected += state.path.back() == first ? state.end - state.begin - state.childTime : 0;

            const Cells profile(profileTable(seen, seen->wholeScope(), ProfileBy::Name));
            for (std::size_t row = 0; row < profile.rows.size(); ++row)
                QCOMPARE(profile.text(row, "category"), profile.text(row, "name") == first ? "I/O" : "computation");
            QCOMPARE(breakdownOf(seen, seen->wholeScope())->intervals()[0].figures[Characteristic::Io], expected);
            Time drawn = 0;
            for (const ShareIndex &index : seen->shares) {
                ColumnShares shares;
                index.measure(*seen, std::array{Time{0}, seen->range().end}, shares);
                for (std::size_t slot = 1; slot < shares.groups.size(); ++slot) {
                    const Group &group = seen->grouping.groups[shares.groups[slot]];
                    QVERIFY(!group.colour);
                    drawn += group.category == Category::Io ? shares.timesOf(shares.stretches[0])[slot] : 0;
                }
            }
            QCOMPARE(drawn, expected);
            QCOMPARE(withRules(seen, {}).get(), run.trace.get());
        }
    }

    void ratiosAgreeWithPlainLoop()
    {
        std::mt19937 random(8);
        for (int round = 0; round < 100; ++round) {
            const auto trace =
                withDerivedCounters(withRules(twoCounters(random), {.ratios = {{"r", "ABOVE", "below"}}}));
            QCOMPARE(trace->counters.size(), 3U);
            const auto curve = [&](CounterId id, Time time) {
                const Counter &counter = trace->counters[id];
                return counterAt(counter, counter.kind == CounterKind::Level ? Quantity::Value : Quantity::Rate, time);
            };
            std::array<double, 2> sums{};
            for (Time time = 1; time < 420; time += 2) { // between the samples
                const std::optional<double> above = curve(0, time);
                const std::optional<double> below = curve(1, time);
                QCOMPARE(curve(2, time), above && below && *below != 0 ? std::optional(*above / *below) : std::nullopt);
                if (above && below)
                    sums = {sums[0] + *above, sums[1] + *below};
            }
            if (trace->counters[0].kind != CounterKind::Level && trace->counters[1].kind != CounterKind::Level)
                QCOMPARE(Cells(counterTable(trace, {2}, trace->range())).number(0, "mean"), sums[0] / sums[1]);
        }
    }

    void aRatioHasNoSampleWhereItsDenominatorIsZero()
    {
        TraceBuilder builder;
        SourceWriter &source = builder.addSource({"counters", "test"}, {});
        LaneWriter &lane = source.addLane(source.addProcess());
        lane.instant(0, builder.name("start"));
        for (const auto &[name, values] : {std::pair{"a", std::array{2, 8, 9, 5}}, {"b", {2, 0, 3, 0}}}) {
            CounterWriter &counter = source.addCounter();
            counter.name = name;
            counter.lane = &lane;
            for (Time time = 0; const int value : values)
                counter.sample(time++, value);
        }
        const auto trace = withDerivedCounters(withRules(builder.finish(), {.ratios = {{"r", "a", "b"}}}));
        QCOMPARE(listed(Cells(counterTable(trace, {2}, trace->range())), {"samples", "min", "mean", "max"}), "2 1 2 3");
        QCOMPARE(listed(Cells(sampleTable(trace, {2}, trace->range())), {"value"}), "1; -; 3; -");
    }

    void slicesStayWithinTheTable()
    {
        const auto table = tableOf("a b c");
        QCOMPARE(namesOf(slicedTable(table, 1, 1)), "b");
        QCOMPARE(namesOf(slicedTable(table, 1, UINT64_MAX)), "b c");
        QCOMPARE(slicedTable(table, UINT64_MAX, 1)->rowCount(), 0);
    }

    void stopTokenCancels()
    {
        const RandomRun run({});
        std::stop_source stop;
        stop.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, (void)profileTable(run.trace, run.trace->wholeScope(), ProfileBy::Lane,
                                                               nullptr, stop.get_token()));
        QVERIFY_THROWS_EXCEPTION(Cancelled, (void)sortedTable(tableOf("a"), 0, SortOrder::Ascending, stop.get_token()));
    }
};

QTEST_APPLESS_MAIN(TestTables)
#include "tst_tables.moc"
