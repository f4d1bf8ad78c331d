#include "model/build/trace_builder.h"
#include "model/events.h"
#include "model/messages.h"
#include "model/states.h"
#include "tests/model/script.h"
#include "tests/support/counter_at.h"

#include <QTest>
#include <fmt/format.h>

#include <map>
#include <random>
#include <set>
#include <tuple>

using namespace wideshot;

namespace {

using Leave = PairingRules::Leave;
using Order = PairingRules::Order;
using Unfinished = PairingRules::Unfinished;

constexpr PairingRules strict{Leave::ClosesInner, Unfinished::EndsWithLane, Order::File};
constexpr PairingRules crossing{Leave::ClosesOwn, Unfinished::EndsWithLane, Order::File};
constexpr PairingRules byTime{Leave::ClosesOwn, Unfinished::EndsWithSource, Order::Time};

// Stacks as "a 0-9 (b 1-2)", with "!" after a repaired state, separated by " | ", in the file's times.
QString statesOf(const Trace &trace)
{
    QStringList stacks;
    for (StackId id = 0; id < trace.stacks.size(); ++id) {
        std::string text;
        for (std::size_t position = 0; position < trace.stacks[id].eventCount(); ++position) {
            const State state = stateOfEvent(trace, id, position);
            if (position == state.enter) {
                text += fmt::format("{}{} {}-{}{}{}", text.empty() || text.back() == '(' ? "" : " ",
                                    trace.names[state.name].text, state.begin + trace.origin, state.end + trace.origin,
                                    isRepaired(trace, state) ? "!" : "", state.descendants() > 0 ? " (" : "");
            } else if (state.descendants() > 0) {
                text += ')';
            }
        }
        stacks << QString::fromStdString(text);
    }
    return stacks.join(" | ");
}

QString messagesOf(const Trace &trace)
{
    QStringList texts;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        for (std::size_t position = 0; position < trace.lanes[lane].sends.times.size(); ++position) {
            const Message each = message(trace, lane, position);
            texts << QString::fromStdString(fmt::format("{}@{}>{}@{}", trace.rankOf(lane), each.sendTime + trace.origin,
                                                        trace.rankOf(each.to), each.receiveTime + trace.origin));
        }
    }
    return texts.join(' ');
}

QString problemsOf(const Trace &trace)
{
    QStringList texts;
    for (const Problem &problem : trace.problems)
        texts << QString::fromStdString(fmt::format("{} {}", problem.count, problem.kind));
    return texts.join(", ");
}

} // namespace

class TestBuilder : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void pairing_data();
    void pairing();
    void overlapsAgreeWithTryingEachStack();
    void manyOverlapsAreSearchedAsEachStackWouldBe();
    void messages_data();
    void messages();
    void messageEndsFindTheirStates();
    void clocks_data();
    void clocks();
    void rawClocksAreKept();
    void flowsWithinARankMoveWithIt();
    void eachCallPathIsListedOnce();
    void transfersKeepTheirOwnClock();
    void randomSkewIsUndone();
    void codesMayBeDefinedLate();
    void arguments();
    void lanesAreSortedAndLabelled();
    void basesMeetOnOneAxis();
    void hintsDoNotDependOnOrder();
    void problemsLeadToTheirPlace();
    void counterSums();
    void extremeTimes();
    void stopCancels();
};

void TestBuilder::pairing_data()
{
    QTest::addColumn<PairingRules>("rules");
    QTest::addColumn<QString>("script");
    QTest::addColumn<QString>("states");
    QTest::addColumn<QString>("problems");

    const QString crossed = "0 enter 0 a; 0 enter 1 b; 0 leave 2 a; 0 leave 3 b";
    QTest::newRow("a leave closes what is inside")
        << strict << crossed << "a 0-2 (b 1-2!)" << "1 crossed_state, 1 unmatched_leave";
    QTest::newRow("or states cross") << crossing << crossed << "a 0-2 | b 1-3" << "";
    QTest::newRow("but not where they end together")
        << crossing << "0 enter 0 a; 0 enter 1 b; 0 leave 2 a" << "a 0-2 (b 1-2!)" << "1 unfinished_state";
    QTest::newRow("recursion") << strict << "0 enter 0 a; 0 enter 1 a; 0 leave 2 a; 0 leave 3 -" << "a 0-3 (a 1-2)"
                               << "";
    const QString open = "0 enter 0 a; 0 instant 5 i; 1 instant 9 i";
    QTest::newRow("unfinished ends with its lane") << strict << open << "a 0-5!" << "1 unfinished_state";
    QTest::newRow("or with its source") << byTime << open << "a 0-9!" << "1 unfinished_state";
    const QString empty = "0 enter 0 a; 0 leave 0 a; 0 enter 0 b; 0 enter 4 c; 0 leave 4 c; 0 leave 4 b";
    QTest::newRow("file order places empty states") << crossing << empty << "a 0-0 b 0-4 (c 4-4)" << "";
    QTest::newRow("or length does") << byTime << empty << "b 0-4 (a 0-0) c 4-4" << "";
    QTest::newRow("sound file order is kept")
        << byTime << "0 enter 0 a; 0 leave 5 -; 0 enter 3 b; 0 leave 8 -" << "a 0-5 | b 3-8" << "";
    QTest::newRow("unsound order is sorted")
        << byTime << "0 leave 9 a; 0 enter 2 b; 0 leave 3 b; 0 enter 1 a" << "a 1-9 (b 2-3)" << "";
    QTest::newRow("one wild time costs one state") << strict << "0 enter 900 a; 0 leave 2 a; 0 enter 3 b; 0 leave 4 b"
                                                   << "b 3-4 a 900-900!" << "1 negative_duration";
    QTest::newRow("children first") << byTime << "0 state 1 2 b; 0 state 2 4 c; 0 state 1 4 a" << "a 1-4 (b 1-2 c 2-4)"
                                    << "";
    QTest::newRow("equal spans nest as written")
        << byTime << "0 enter 1 a; 0 state 1 4 b; 0 leave 4 a" << "a 1-4 (b 1-4)" << "";
    QTest::newRow("whole states with bad ends") << byTime << "0 state 1 - a; 0 state 5 3 b; 0 state 6 7 c"
                                                << "a 1-7! (b 5-5! c 6-7)" << "1 negative_duration, 1 unfinished_state";
    QTest::newRow("async bursts share free lanes")
        << byTime
        << "0 begin 0 1 a; 0 begin 1 2 b; 0 begin 2 1 c; 1 end 3 1 c; 0 end 4 1 -; 0 end 9 2 b; "
           "0 begin 4 3 d; 0 end 5 3 d; 0 end 6 3 d"
        << "a 0-4 (c 2-3) d 4-5 | b 1-9" << "1 unmatched_leave";
}

void TestBuilder::pairing()
{
    QFETCH(const PairingRules, rules);
    QFETCH(const QString, script);
    const auto trace = Script(rules).run(script);
    QTEST(statesOf(*trace), "states");
    QTEST(problemsOf(*trace), "problems");
}

void TestBuilder::manyOverlapsAreSearchedAsEachStackWouldBe()
{
    std::mt19937 random(5);
    // The backward flow makes clock alignment search the lane, before its times move.
    QString text = "1 state 1000 5 a; 1 flow 1300 s 1 m; 0 flow 1200 f 1 m;";
    for (int count = 0; count < 900; ++count) {
        const unsigned begin = 1000 + random() % 600 + (count % 2) * 1000;
        const unsigned duration = count % 5 == 0 ? random() % 3 : 150 + random() % 20;
        text += QString("0 state %1 %2 a;").arg(begin).arg(begin + duration);
    }
    const auto trace = Script(crossing).run(text);
    QVERIFY(trace->lanes[0].stackCount > 32);
    // Its lane n has only stack n.
    Trace apart;
    apart.paths = trace->paths;
    apart.stacks = trace->stacks;
    for (const StackId stack : trace->lanes[0].stacks()) {
        apart.lanes.emplace_back().firstStack = stack;
        apart.lanes.back().stackCount = 1;
    }

    for (Time time = -1; time <= trace->duration + 1; ++time) {
        for (const Boundary boundary : {Boundary::Earlier, Boundary::Later}) {
            std::optional<State> shortest;
            for (const StackId stack : trace->lanes[0].stacks()) {
                const auto state = stateAround(apart, stack, time, boundary);
                if (state && (!shortest || state->duration() < shortest->duration()))
                    shortest = state;
            }
            QVERIFY(stateAround(*trace, 0, time, boundary) == shortest);
        }
        std::optional<State> next;
        for (const StackId stack : trace->lanes[0].stacks()) {
            const auto state = firstStateFrom(*trace, stack, time);
            if (state && (!next || state->begin < next->begin))
                next = state;
        }
        Message flow;
        flow.receiveTime = time;
        flow.detail.endsAtNextState = true;
        QVERIFY(receivingState(*trace, flow) == next);
    }
}

void TestBuilder::overlapsAgreeWithTryingEachStack()
{
    for (unsigned seed = 0; seed < 30; ++seed) {
        std::mt19937 random(seed);
        Script script(byTime);
        std::vector<TimeRange> spans;
        for (int count = 0; count < 300; ++count) {
            const Time begin = count == 0 ? 0 : static_cast<Time>(random() % 500);
            spans.push_back({begin, begin + static_cast<Time>(random() % (1 + 3 * seed))});
            script.lane(0).state(begin, spans.back().end, script.builder.name("s"));
        }
        std::ranges::stable_sort(spans, {}, [](TimeRange span) { return std::pair(span.begin, -span.end); });
        using Placed = std::tuple<Time, Time, std::size_t>;
        std::vector<std::vector<Time>> open(spans.size());
        std::map<std::size_t, std::vector<Placed>> expected;
        for (const TimeRange span : spans) {
            for (std::size_t stack = 0;; ++stack) {
                std::erase_if(open[stack], [&](Time end) { return end <= span.begin; });
                if (open[stack].empty() || open[stack].back() >= span.end) {
                    expected[stack].emplace_back(span.begin, span.end, open[stack].size());
                    open[stack].push_back(span.end);
                    break;
                }
            }
        }

        const auto trace = script.builder.finish();
        std::map<std::size_t, std::vector<Placed>> found;
        for (StackId id = 0; id < trace->stacks.size(); ++id) {
            for (std::size_t position = 0; position < trace->stacks[id].eventCount(); ++position) {
                if (const State state = stateOfEvent(*trace, id, position); state.enter == position)
                    found[id].emplace_back(state.begin, state.end, state.depth);
            }
        }
        QVERIFY(found == expected);
    }
}

void TestBuilder::messages_data()
{
    QTest::addColumn<QString>("script");
    QTest::addColumn<QString>("messages");
    QTest::addColumn<QString>("problems");

    QTest::newRow("k-th with k-th, by tag")
        << "0 send 1 1 7; 0 send 2 1 8; 0 send 3 1 7; 1 receive 4 0 8; 1 receive 5 0 7; 1 receive 6 0 7"
        << "0@1>1@5 0@2>1@4 0@3>1@6" << "";
    QTest::newRow("receives count as posted")
        << "1 post 0 1; 1 post 0 2; 0 send 1 1 0; 0 send 2 1 0; 1 receive 5 0 0 2; 1 receive 6 0 0 1"
        << "0@1>1@6 0@2>1@5" << "";
    QTest::newRow("a cancelled send is none")
        << "0 send 1 1 0 9; 0 cancel 2 9; 0 send 3 1 0 9; 1 receive 5 0 0" << "0@3>1@5" << "";
    QTest::newRow("leftovers") << "0 send 1 1 0; 0 send 2 5 0; 1 receive 3 0 1" << ""
                               << "1 unmatched_receive, 2 unmatched_send";
    QTest::newRow("a get points from the other side") << "0 get 1 1 4" << "1@1>0@4" << "";
    QTest::newRow("steps chain and ends fan out")
        << "2 flow 4 f 1; 0 flow 1 s 1; 1 flow 2 t 1; 2 flow 3 f 1" << "0@1>1@2 1@2>2@3 1@2>2@4" << "";
    QTest::newRow("flow ids are used again")
        << "1 flow 0 f 1; 0 flow 1 s 1; 1 flow 2 f 1; 0 flow 3 s 1; 1 flow 4 f 1; 0 flow 5 s 2" << "0@1>1@2 0@3>1@4"
        << "";
    QTest::newRow("a lone start comes first") << "0 flow 1 f 1; 0 flow 2 s 1" << "0@2>0@1" << "";
}

void TestBuilder::messages()
{
    QFETCH(const QString, script);
    const auto trace = Script(byTime).run(script);
    QTEST(messagesOf(*trace), "messages");
    QTEST(problemsOf(*trace), "problems");
}

// Both ends lie just where two states meet.
void TestBuilder::messageEndsFindTheirStates()
{
    const auto trace = Script(byTime).run("0 state 0 9 main; 0 state 0 2 pack; 0 state 2 4 send; 0 send 2 1 0;"
                                          "1 state 1 6 receive; 1 state 6 8 unpack; 1 receive 6 0 0");
    const Message sent = message(*trace, 0, 0);
    QVERIFY(sendingState(*trace, sent) == stateAt(*trace, 0, 3));
    QVERIFY(receivingState(*trace, sent) == stateAt(*trace, 1, 3));
    QCOMPARE(messagesSentIn(*trace, stateOfEvent(*trace, 0, 0), 9).size(), 1);
    QCOMPARE(messagesSentIn(*trace, stateOfEvent(*trace, 0, 1), 9).size(), 0);
    QCOMPARE(messagesReceivedIn(*trace, stateOfEvent(*trace, 1, 0), 9).size(), 1);
    QCOMPARE(messagesReceivedIn(*trace, stateOfEvent(*trace, 1, 2), 9).size(), 0);
}

void TestBuilder::clocks_data()
{
    QTest::addColumn<QString>("script");
    QTest::addColumn<Time>("offset"); // of the last process
    QTest::addColumn<QString>("problems");

    QTest::newRow("waiting proves nothing") << "0 allreduce 0 100; 1 allreduce 90 130" << Time{0} << "";
    QTest::newRow("the median of the ends")
        << "0 allreduce 0 10; 1 allreduce 100 110; 0 allreduce 20 30; 1 allreduce 120 131; "
           "0 allreduce 40 50; 1 allreduce 140 159"
        << Time{-101} << "1 clock_shift";
    QTest::newRow("messages bound it") << "0 send 100 1 0; 1 receive 10 0 0; 1 send 20 0 0; 0 receive 130 1 0"
                                       << Time{90} << "1 clock_shift";
    QTest::newRow("no offset mends a drift")
        << "0 send 100 1 0; 1 receive 10 0 0; 1 send 900 0 0; 0 receive 800 1 0" << Time{0} << "2 clock_violation";
    const QString apart = "0 state 0 10 MPI_Allreduce; 1 state 50 60 MPI_Allreduce; "
                          "0 state 100 110 MPI_Allreduce; 1 state 150 160 MPI_Allreduce;";
    QTest::newRow("collectives are known by name") << apart << Time{-50} << "1 clock_shift";
    QTest::newRow("unless a barrier speaks against it")
        << apart + "0 state 200 210 MPI_Barrier; 1 state 200 210 MPI_Barrier" << Time{0} << "";
    QTest::newRow("or their numbers differ") << apart + "1 state 300 310 MPI_Allreduce" << Time{0} << "";
    QTest::newRow("a small violation does not vouch for a large shift")
        << apart + "0 state 200 210 MPI_Barrier; 1 state 200 210 MPI_Barrier; 0 send 301 1 0; 1 receive 300 0 0"
        << Time{1} << "1 clock_shift";
    const QString paces = "0 state 0 40 MPI_Allreduce; 1 state 100 140 MPI_Allreduce; "
                          "0 state 1000 1040 MPI_Allreduce; 1 state 1200 1240 MPI_Allreduce; "
                          "0 state 2000 2040 MPI_Allreduce; 1 state 2210 2250 MPI_Allreduce;";
    QTest::newRow("no one offset explains them") << paces << Time{0} << "";
    QTest::newRow("and they do not outvote a message")
        << paces + "0 send 3005 1 0; 1 receive 3000 0 0" << Time{5} << "1 clock_shift";
    QTest::newRow("an uneven exchange need not wait")
        << "0 state 0 10 MPI_Alltoallv; 1 state 50 60 MPI_Alltoallv" << Time{0} << "";
    QTest::newRow("nor one that receives nothing") << "0 allreduce 0 10 0; 1 allreduce 50 60 8" << Time{0} << "";
    const QString flow = "0 state 100 120 give; 0 flow 100 s 1; 1 flow 10 f 1;";
    QTest::newRow("a flow into the begin of a wait") << flow + "1 state 10 130 take" << Time{0} << "";
    QTest::newRow("or into a call") << flow + "1 state 9 130 MPI_Recv" << Time{0} << "";
    QTest::newRow("from the end of a call")
        << "0 state 90 100 MPI_Send; 0 state 100 120 work; 0 flow 100 s 1; 1 flow 95 f 1; 1 state 10 95 MPI_Recv"
        << Time{0} << "";
    QTest::newRow("that ends too early") << flow + "1 state 10 99 take" << Time{90} << "1 clock_shift";
    QTest::newRow("a flow amid other work") << flow + "1 state 0 130 main" << Time{90} << "1 clock_shift";
    QTest::newRow("an id that was used before") << flow + "1 flow 110 f 1" << Time{0} << "";
    QTest::newRow("a recorded surplus is reported")
        << "0 allreduce 0 10; 1 allreduce 0 10; 1 allreduce 20 30" << Time{0} << "1 uneven_collectives";
}

void TestBuilder::clocks()
{
    QFETCH(const QString, script);
    const auto trace = Script(byTime).run(script);
    QCOMPARE(trace->processes.front().clockOffset, 0);
    QTEST(trace->processes.back().clockOffset, "offset");
    QTEST(problemsOf(*trace), "problems");
}

void TestBuilder::rawClocksAreKept()
{
    const QString script = "0 send 100 1 0; 1 receive 10 0 0; 1 state 5 20 a";
    const auto raw = Script(byTime).run(script, Clocks::Raw);
    QCOMPARE(messagesOf(*raw) + ' ' + statesOf(*raw) + ' ' + problemsOf(*raw), "0@100>1@10 a 5-20 1 clock_violation");
    const auto aligned = Script(byTime).run(script);
    QCOMPARE(messagesOf(*aligned) + ' ' + statesOf(*aligned), "0@100>1@100 a 95-110");
    QCOMPARE(aligned->duration, 15);
}

void TestBuilder::flowsWithinARankMoveWithIt()
{
    const auto trace = Script(byTime).run("0 allreduce 0 10; 1 allreduce 1000 1010; 0 flow 20 s 1; 0 flow 30 f 1;"
                                          "1 flow 1040 s 2; 1 flow 1050 f 2");
    QCOMPARE(messagesOf(*trace), "0@20>0@30 1@40>1@50");
    QCOMPARE(trace->lanes[1].receives.times.front() + trace->origin, 50);
}

// Some names are common, some belong to one lane, and either kind lies within the other.
void TestBuilder::eachCallPathIsListedOnce()
{
    std::mt19937 random(7);
    std::set<std::string> expected;
    QString script;
    for (int call = 0; call < 300; ++call) {
        const auto lane = random() % 4;
        std::string path;
        for (int depth = 0; depth < 3; ++depth) {
            const std::string name = random() % 3 == 0 ? fmt::format("own{}", lane) : fmt::format("c{}", random() % 3);
            expected.insert(path += "/" + name);
            script +=
                fmt::format("{} state {} {} {};", lane, (10 * call) + depth, (10 * call) + 9 - depth, name).c_str();
        }
    }
    const auto trace = Script(byTime).run(script);
    std::vector<std::string> listed(1);
    for (const Path &path : std::span(trace->paths).subspan(1))
        listed.push_back(listed.at(path.parent) + "/" + trace->names[path.name].text);
    std::ranges::sort(listed);
    QCOMPARE(std::vector(listed.begin() + 1, listed.end()), std::vector(expected.begin(), expected.end()));
}

// Rank 1's clock is 1,000 ahead. Each get has both its times from the rank that made it, and so proves nothing.
void TestBuilder::transfersKeepTheirOwnClock()
{
    const auto trace =
        Script(strict).run("0 allreduce 0 10; 1 allreduce 1000 1010; 0 allreduce 90 100; 1 allreduce 1090 1100;"
                           "0 get 20 1 25; 1 get 1040 0 1045; 0 send 60 1 0; 1 receive 1065 0 0");
    QCOMPARE(messagesOf(*trace), "0@40>1@45 0@60>1@65 1@20>0@25");
    QCOMPARE(problemsOf(*trace), "1 clock_shift");
    QCOMPARE(trace->duration, 100);
}

void TestBuilder::randomSkewIsUndone()
{
    constexpr int ranks = 12;
    constexpr Time longestLatency = 50;
    for (unsigned seed = 0; seed < 20; ++seed) {
        std::mt19937 random(seed);
        std::vector<Time> skews(ranks);
        std::ranges::generate(skews, [&] { return static_cast<Time>(random() % 1'000'000); });
        Script script(strict);
        for (Time time = 0; time < 100'000; time += 100) {
            const auto from = static_cast<int>(random() % ranks);
            const int to = (from + (random() % 2 == 0 ? 1 : ranks - 1)) % ranks;
            const Time arrival = time + static_cast<Time>(random() % longestLatency);
            script.lane(from).send(time + skews[from], {script.lane(to).process});
            script.lane(to).receive(arrival + skews[to], {script.lane(from).process});
        }
        const auto trace = script.builder.finish();
        QCOMPARE(problemsOf(*trace), "11 clock_shift");
        for (int rank = 0; rank < ranks; ++rank)
            QVERIFY(std::abs(trace->processes[rank].clockOffset + skews[rank] - skews[0]) < ranks * longestLatency);
    }
}

void TestBuilder::codesMayBeDefinedLate()
{
    Script script(crossing);
    for (const auto &[time, code] : {std::pair(0, 1), {1, 3}, {2, 2}, {3, -200}, {4, 4}})
        script.lane(0).coded(time, code);
    const NameId name = script.builder.name("same");
    const CodeMeaning::Definition first{name, 0};
    const CodeMeaning::Definition second{name, 1};
    script.source.codes = std::make_shared<CodeTable>(CodeTable{{1, {.opens = first}},
                                                                {2, {.closes = first}},
                                                                {3, {.opens = second}},
                                                                {4, {.closes = second}},
                                                                {-200, {.instant = name}}});
    const auto trace = script.builder.finish();
    QCOMPARE(statesOf(*trace), "same 0-2 | same 1-4");
    QCOMPARE(trace->instantCount, 1);
}

void TestBuilder::arguments()
{
    for (const PairingRules &rules : {strict, byTime}) {
        Script script(rules);
        LaneWriter &lane = script.lane(0);
        lane.enter(0, script.builder.name("a"),
                   script.arguments("{\"n\": 18446744073709551616, \"o\": {\"s\": \"x\\ny\"}}"));
        lane.enter(1, script.builder.name("b"));
        lane.leave(2, std::nullopt);
        lane.annotate(script.arguments("{\"grid\": [1, 2] }"));
        lane.leave(3, std::nullopt, script.arguments("{\"file\": \"needle.txt\"}"));
        const auto trace = script.builder.finish();

        const std::vector<Argument> expected{
            {"n", "18446744073709551616"}, {"o.s", "x\ny"}, {"grid", "[1, 2]"}, {"file", "needle.txt"}};
        QVERIFY(argumentsOf(*trace, stateOfEvent(*trace, 0, 0)) == expected);
        QVERIFY(argumentsOf(*trace, stateOfEvent(*trace, 0, 1)).empty());
        QCOMPARE(EventIndex(*trace, {.pattern = "needle", .isFind = true}).size(), 0);
        QCOMPARE(EventIndex(*trace, {.pattern = "needle", .searchesArguments = true, .isFind = true}).size(), 1);
        QCOMPARE(EventIndex(*trace, {.pattern = "616", .searchesArguments = true}).size(), 2);
    }
}

void TestBuilder::lanesAreSortedAndLabelled()
{
    Script script(strict);
    const NameId name = script.builder.name("i");
    const auto addLane = [&](const RawProcess &process, const char *label, LaneKind kind = LaneKind::Thread) {
        LaneWriter &lane = script.source.addLane(process);
        lane.name = label;
        lane.kind = kind;
        lane.instant(0, name);
    };
    for (const char *label : {"job 10", "job 2", "job 2"}) {
        RawProcess &process = script.source.addProcess();
        process.name = label;
        addLane(process, "main");
    }
    const RawProcess &ranked = *script.lane(4).process; // its first lane stays empty
    RawProcess &device = script.source.addProcess();
    device.mergedInto = &ranked;
    addLane(device, "GPU", LaneKind::Stream);
    addLane(ranked, "thread 10");
    addLane(ranked, "thread 9");

    const auto trace = script.builder.finish();
    QStringList labels;
    for (LaneId lane = 0; lane < trace->lanes.size(); ++lane)
        labels << QString::fromStdString(fmt::format("{}: {}", trace->rankOf(lane), trace->lanes[lane].label));
    QCOMPARE(labels.join(", "),
             "4: rank 4 / thread 9, 4: rank 4 / thread 10, 4: rank 4 / GPU, 5: job 2, 6: job 2 (2), 7: job 10");
}

void TestBuilder::basesMeetOnOneAxis()
{
    Script script(byTime);
    script.source.base = 1000;
    SourceWriter &other = script.builder.addSource({"other", "test"}, byTime);
    other.base = 1'000'000;
    LaneWriter &lane = other.addLane(other.addProcess());
    lane.state(5, 6, script.builder.name("b"));
    lane.receive(6, {script.lane(0).process});
    script.lane(0).send(2, {lane.process});
    const auto trace = script.run("0 state 1 3 a");
    QCOMPARE(statesOf(*trace) + ' ' + messagesOf(*trace), "a 1001-1003 | b 1000005-1000006 0@1002>1@1000006");
    QCOMPARE(trace->origin, 1001);
}

void TestBuilder::hintsDoNotDependOnOrder()
{
    std::vector<NameHint> hints{{.category = Category::Gpu, .group = "kernel"},
                                {.colour = 0xFF0000, .group = "cpu_op"}};
    for (int turn = 0; turn < 2; ++turn, std::ranges::reverse(hints)) {
        TraceBuilder builder;
        for (const NameHint &hint : hints) {
            builder.name("gemm", hint);
            builder.name("MPI_Send", hint);
        }
        const auto trace = builder.finish();
        QCOMPARE(trace->names.at(0).category, Category::Communication);
        const Name &gemm = trace->names.at(1);
        QVERIFY(gemm.category == Category::Gpu && gemm.colour == 0xFF0000 && gemm.group == "kernel");
    }
}

void TestBuilder::problemsLeadToTheirPlace()
{
    Script script(strict);
    constexpr ProblemKind bad{"bad", "Bad."};
    script.builder.report(bad, {.source = &script.source, .line = 9});
    script.builder.report(bad, {.source = &script.source, .line = 4, .note = "\x1b[0m"}, 2);
    const auto trace = script.run("0 instant 1000 i; 0 leave 9000 a; 1 leave 3000 b");
    QCOMPARE(problemsOf(*trace), "3 bad, 2 unmatched_leave");
    QCOMPARE(trace->problems[0].first, "script, line 4: \\x1b[0m");
    QCOMPARE(trace->problems[1].first, "rank 1, at 2.000 µs: b");
    QVERIFY(trace->problems[1].lane == 1 && trace->problems[1].time == 2000);
}

void TestBuilder::counterSums()
{
    Script script(strict);
    for (const CounterKind kind : {CounterKind::Level, CounterKind::Total, CounterKind::Change}) {
        CounterWriter &counter = script.source.addCounter();
        counter.kind = kind;
        for (const auto &[time, value] : {std::pair(20, 7.5), {0, 1}, {10, 4}})
            counter.sample(time, value);
    }
    const auto trace = script.builder.finish();
    const auto sumOf = [&](CounterId id, TimeRange range) { return counterStatistics(trace->counters[id], range).sum; };
    QVERIFY(!sumOf(0, trace->range()));
    QVERIFY(sumOf(1, trace->range()) == 6.5 && sumOf(1, {15, 30}) == 3.5 && !sumOf(1, {1, 9}));
    QVERIFY(sumOf(2, trace->range()) == 12.5);
    QVERIFY(counterAt(trace->counters[0], Quantity::Value, 15) == 4 &&
            !counterAt(trace->counters[0], Quantity::Value, 21));
    QVERIFY(counterAt(trace->counters[1], Quantity::Rate, 5) == 3e8);
    QVERIFY(counterAt(trace->counters[2], Quantity::Rate, 5) == 4e8);
}

void TestBuilder::extremeTimes()
{
    Script script(byTime);
    script.source.base = maxTime;
    script.lane(0).state(-maxTime, maxTime, script.builder.name("a"));
    script.lane(0).send(maxTime, {script.lane(1).process});
    script.lane(1).receive(-maxTime, {script.lane(0).process});
    script.lane(1).instant(maxTime, script.builder.name("i"));
    const auto trace = script.builder.finish();
    QCOMPARE(problemsOf(*trace), "1 clock_violation, 1 unusable_time_base");
    QCOMPARE(stateOfEvent(*trace, 0, 0).duration(), 2 * maxTime);
}

void TestBuilder::stopCancels()
{
    Script script(strict);
    script.lane(0).instant(0, script.builder.name("i"));
    Progress progress;
    std::stop_source stop;
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled, (void)script.builder.finish(Clocks::Aligned, progress, stop.get_token()));
}

QTEST_APPLESS_MAIN(TestBuilder)
#include "tst_builder.moc"
