#include "model/analysis/roles.h"
#include "model/build/source_placer.h"
#include "model/thread_lanes.h"
#include "tests/loaders/loader_testing.h"
#include "tests/loaders/test_archive.h"
#include "tests/support/counter_at.h"
#include "tests/support/written_recording.h"

#include <QTemporaryDir>
#include <QTest>
#include <fmt/format.h>

#include <ctime>

using namespace wideshot;
namespace fs = std::filesystem;

namespace {

constexpr Time ms = 1'000'000;
constexpr Time second = 1000 * ms;
// WrittenRecording::usualRealTime, in UTC.
constexpr auto heading = "# started on Fri Jan 15 08:00:00 2027\n\n";
constexpr Time stamp = WrittenRecording::usualRealTime;
constexpr auto tenSeconds = "5.000000000,7,,faults,1,100.00,,\n10.000000000,9,,faults,1,100.00,,\n";

// "name@owner unit: samples, sum".
QString seriesOf(const Trace &trace)
{
    QStringList all;
    for (const Counter &counter : trace.counters) {
        const CounterStatistics statistics = counterStatistics(counter, trace.range());
        all << fmt::format("{}@{} {}: {}, {}", counter.name, counter.owner, counter.unit, statistics.samples,
                           statistics.sum.value_or(-1))
                   .c_str();
    }
    for (const Problem &problem : trace.problems)
        all << fmt::format("{} {}", problem.kind, problem.count).c_str();
    return all.join("; ");
}

QString placementOf(const Trace &trace)
{
    QStringList all;
    for (const Fact &fact : trace.facts) {
        if (fact.name == timeAxisFact)
            all << fact.value.c_str();
    }
    return all.join(' ');
}

// One state of a second.
std::string traceFrom(Time begin)
{
    return fmt::format(R"([{{"ph":"M","pid":1,"name":"process_name","args":{{"name":"rank 0"}}}},
                           {{"ph":"X","pid":1,"tid":1,"name":"solve","ts":{},"dur":1000000}}])",
                       begin / 1000);
}

Time beginOfLane(const Trace &trace, LaneId lane)
{
    return trace.stacks[trace.lanes[lane].firstStack].times.front();
}

// How long after the first lane the first counter begins.
Time lagOfLog(const Trace &trace)
{
    return trace.counters.at(0).times.front() - beginOfLane(trace, 0);
}

} // namespace

class TestPerfStat : public QObject
{
    Q_OBJECT

    [[nodiscard]] fs::path folder() const { return m_folder->path().toStdString(); }

    fs::path write(const fs::path &name, std::string_view text)
    {
        create_directories((folder() / name).parent_path());
        writeFile(folder() / name, text);
        return folder() / name;
    }

    static std::shared_ptr<const Trace> open(const std::vector<fs::path> &paths, std::vector<SourceShift> shifts = {})
    {
        Progress progress;
        return openRun(paths, {Clocks::Aligned, std::move(shifts)}, progress, {});
    }

    std::unique_ptr<QTemporaryDir> m_folder;

private Q_SLOTS:
    void init()
    {
        m_folder = std::make_unique<QTemporaryDir>();
        qputenv("TZ", "UTC");
        tzset();
    }

    void rows_data()
    {
        QTest::addColumn<QString>("log");
        QTest::addColumn<QString>("series");
        const auto row = [](const char *name, const char *log, const char *series) {
            QTest::newRow(name) << log << series;
        };
        row("the separator in an event", "0.100000000,5,,cpu/a=1,b=2/u,9,100.00,,", "cpu/a=1,b=2/u@perf stat : 1, 5");
        row("the separator in a thread", "0.100000000,a,7,b-12,5,,e,9,100.00,,", "e@a,7,b-12 : 1, 5");
        row("a core", "0.100000000,S0-D0-C1,2,1.50,msec,cpu-clock,9,100.00,1.0,x", "cpu-clock@S0-D0-C1 ms: 1, 1.5");
        row("a node", "0.100000000,N1,2,5,,e,9,100.00,,", "e@N1 : 1, 5");
        row("a cgroup", "0.100000000,5,,e,job/1,9,100.00,,", "e@job/1 : 1, 5");
        row("a decimal comma", "0.100000000;1,50;msec;e;9;100,00;;", "e@perf stat ms: 1, 1.5");
        row("an event twice", "0.100000000,5,,e,9,50.00,,\n0.100000000,6,,e,9,50.00,,",
            "e@perf stat : 1, 5; e@perf stat (2) : 1, 6");
        row("only a ratio", "0.100000000,5,,e,9,100.00,,\n0.100000000,,,,,0.3,stalls", "e@perf stat : 1, 5");
        row("totals", "0.100000000,5,,e,9,100.00,,\nsummary,5,,e,9,100.00,,\n5,,e,9,100.00,,", "e@perf stat : 1, 5");
        row("only totals", "# started on Fri Jan 15 08:00:00 2027\n5,,e,1.20%,9,100.00,,", "no_intervals 1");
        row("not supported", "0.100000000,5,,e,9,100.00,,\n0.100000000,<not supported>,,f,0,100.00,,",
            "e@perf stat : 1, 5; uncounted_counter 1");
        row("a banner, and the program's output", "Job 7\n0.100000000,5,,e,9,100.00,,\nstep 3, residual 0.2\n",
            "e@perf stat : 1, 5; malformed_line 1");
        row("cut in an event", "0.100000000,5,,ev,9,100.00,,\n0.200000000,5,,e",
            "ev@perf stat : 1, 5; truncated_file 1");
        row("back in time", "0.200000000,5,,e,9,100.00,,\n0.100000000,6,,e,9,100.00,,",
            "e@perf stat : 1, 5; backward_time 1");
        row("appended",
            "0.200000000,5,,e,9,100.00,,\n# started on Fri Jan 15 08:00:00 2027\n0.100000000,6,,e,9,100.00,,",
            "e@perf stat : 2, 11; appended_run 1");
        row("JSON", R"({"interval" : 0.1, "cpu" : 3, "counter-value" : "5.5", "unit" : "Joules", "event" : "a,b"})",
            "a,b@CPU3 Joules: 1, 5.5");
    }

    void rows()
    {
        QFETCH(QString, log);
        QTEST(seriesOf(*openRun(write("log", log.toStdString()))), "series");
    }

    void refusesCommasThatAreBoth()
    {
        QVERIFY(refusalOf(write("log", "0.100000000,1,50,msec,e,9,100,00,0,4,x\n")).find("LC_ALL=C") !=
                std::string::npos);
    }

    void leavesOtherLogsAlone()
    {
        QVERIFY(!refusalOf(write("log", "0.100000000,5,residual,0.25\n12,,step,3,100.00,,\n")).empty());
    }

    void agreesWithAPlainModel()
    {
        for (unsigned seed = 0; const std::string separator : {",", ";", "\t", " ", "|", ":", ", ", "::", "-", "x"}) {
            std::mt19937 random(++seed);
            std::string log;
            std::vector<std::pair<TimeRange, std::optional<double>>> intervals;
            for (Time end = 0; intervals.size() < 100;) {
                const Time begin = std::exchange(end, end + 2 + static_cast<Time>(random() % second));
                const auto value = random() % 3 != 0 ? std::optional<double>(1 + random() % 1000) : std::nullopt;
                intervals.push_back({{begin, end}, value});
                log += fmt::format("{1:6}.{2:09}{0}CPU1{0}{3}{0}{0}page-faults:u{0}9{0}100.00{0}{0}\n", separator,
                                   end / second, end % second, value ? fmt::to_string(*value) : "<not counted>");
            }
            const auto trace = openRun(write("log", log));
            QCOMPARE(trace->counters.size(), 1U);
            const Counter &counter = trace->counters[0];
            QCOMPARE(counter.name + counter.owner, "page-faults:uCPU1");
            QCOMPARE(trace->duration, intervals.back().first.end);
            std::uint64_t samples = 0;
            double least = 1000;
            for (const auto &[range, value] : intervals) {
                QCOMPARE(counterAt(counter, Quantity::Value, range.begin + 1), value);
                QCOMPARE(counterAt(counter, Quantity::Rate, range.begin + 1).value_or(-1),
                         value ? *value * 1e9 / static_cast<double>(range.length()) : -1);
                QCOMPARE(counterStatistics(counter, {range.begin + 1, range.end + 1}).sum, value);
                samples += value ? 1 : 0;
                least = std::min(least, value.value_or(least));
            }
            QCOMPARE(trace->sampleCount, samples);
            QCOMPARE(counterStatistics(counter, trace->range()).min, least);
        }
    }

    void placesALog_data()
    {
        QTest::addColumn<Time>("traceBegin");
        QTest::addColumn<Time>("lag");
        QTest::addColumn<QString>("words");
        QTest::newRow("a trace with no date") << 77 * second << Time{0} << "share no clock";
        QTest::newRow("within the stamp's second") << stamp + 700 * ms << Time{0} << "up to 1 s off.";
        QTest::newRow("a trace that begins late") << stamp + 4 * second << -3 * second << "3.00 s before t.json";
        QTest::newRow("a log that begins late") << stamp - 500 * ms << 500 * ms << "500 ms after t.json";
        QTest::newRow("another time zone") << stamp + (4 - 19'800) * second << -3 * second << "time zone is +5:30";
        QTest::newRow("another run") << stamp + 400 * second << Time{0} << "say otherwise";
    }

    void placesALog()
    {
        QFETCH(Time, traceBegin);
        QFETCH(QString, words);
        write("t.json", traceFrom(traceBegin));
        write("perf.csv", std::string(heading) + tenSeconds);
        const auto trace = open({folder()});
        QTEST(lagOfLog(*trace), "lag");
        QVERIFY2(placementOf(*trace).contains(words), qPrintable(placementOf(*trace)));
        QCOMPARE(trace->problems.size(), words == "say otherwise" ? 1U : 0U);
    }

    void placesAnArchiveByItsTimeOfDay()
    {
        TestArchive archive(1, 1'000'000, stamp / 1000);
        OTF2_EvtWriter_Enter(archive.events(0), nullptr, stamp / 1000 + 4'000'000, archive.region("f"));
        OTF2_EvtWriter_Leave(archive.events(0), nullptr, stamp / 1000 + 5'000'000, archive.region("f"));
        archive.close();
        QCOMPARE(lagOfLog(*open({archive.anchor(), write("perf.csv", std::string(heading) + tenSeconds)})),
                 -3 * second);
        QVERIFY(seriesOf(*open({archive.anchor(), write("t.json", traceFrom(stamp))})).contains("repeated_rank"));
    }

    void mendingClocksKeepsTheCommonStart()
    {
        write("t.json", R"([{"ph":"X","pid":1,"tid":1,"name":"a","ts":9000000,"dur":100},
                            {"ph":"X","pid":2,"tid":1,"name":"b","ts":0,"dur":100},
                            {"ph":"s","pid":1,"tid":1,"name":"m","id":1,"ts":9000010},
                            {"ph":"f","pid":2,"tid":1,"name":"m","id":1,"bp":"e","ts":50}])");
        write("perf.csv", tenSeconds);
        const auto trace = open({folder()});
        QVERIFY(seriesOf(*trace).contains("clock_shift"));
        QCOMPARE(std::min(beginOfLane(*trace, 0), beginOfLane(*trace, 1)), trace->counters[0].times.front());
    }

    void findsTheTraceBelowALog()
    {
        write("traces/t.json", traceFrom(0));
        write("a.csv", tenSeconds);
        write("b.csv", tenSeconds);
        const auto trace = open({folder()});
        QCOMPARE(trace->stateCount, 1U);
        QCOMPARE(seriesOf(*trace), "faults@a.csv : 2, 16; faults@b.csv : 2, 16");
    }

    void keepsApartFromCountersOfTheSameName()
    {
        write("t.json", R"([{"ph":"C","pid":1,"name":"faults","ts":0,"args":{"all":3}}])");
        write("perf.csv", "1.000000000,7,,faults all,1,100.00,,");
        const auto trace = open({folder()});
        QCOMPARE(trace->counters.at(0).name, "faults all");
        QCOMPARE(trace->counters.at(1).name, "faults all (perf-stat)");
    }

    void givesWayToAProfileInItsFolder()
    {
        fs::copy(WIDESHOT_TEST_DATA "/tau/callpath-mpi3", folder(), fs::copy_options::recursive);
        write("perf.csv", tenSeconds);
        QCOMPARE(open({folder()})->format(), "tau-profile");
    }

    void shifts()
    {
        const fs::path json = write("traces/t.json", traceFrom(0));
        const fs::path log = write("perf.csv", tenSeconds);
        QCOMPARE(lagOfLog(*open({folder()}, {{"perf.csv", 3 * ms}})), 3 * ms);
        QCOMPARE(lagOfLog(*open({json, log}, {{log, -ms}, {folder() / "./traces/", 4 * ms}})), -5 * ms);
        QVERIFY(placementOf(*open({folder()}, {{log, 3 * ms}})).contains("perf.csv is shifted by +3.00 ms"));
        QVERIFY_THROWS_EXCEPTION(LoadError, open({folder()}, {{"other.csv", ms}}));
        QVERIFY_THROWS_EXCEPTION(LoadError, open({folder()}, {{folder(), ms}}));
    }

    void countsARecordedProgramOnce()
    {
        WrittenRecording recording(folder() / "run.wsrec");
        auto &program = recording.addProgram(recording.addCollector("host", 50), 7);
        program.write<wsrec::Record::Name>(50, 0, wsrec::NameKind::Function, 0, "solve", "");
        program.write<wsrec::Record::Rank>(50, 0, 1, "job");
        auto &thread = recording.addThread(program);
        thread.enter(50, 0);
        thread.leave(50 + second);
        recording.close();

        const auto trace = open({recording.folder(), write("t.json", traceFrom(stamp + 2 * ms))});
        QCOMPARE(trace->lanes.size(), 2U);
        QCOMPARE(trace->lanes[1].label, "rank 0 (recording)");
        QCOMPARE(trace->rankOf(1), 0);
        QCOMPARE(beginOfLane(*trace, 0) - beginOfLane(*trace, 1), 2 * ms);
        QVERIFY(placementOf(*trace).contains("absolute clocks"));
        QCOMPARE(seriesOf(*trace), "second_account 1");
        QCOMPARE(countedLanes(*trace, trace->wholeScope().lanes), std::vector<LaneId>{0});
        QCOMPARE(countedLanes(*trace, std::array<LaneId, 1>{1}), std::vector<LaneId>{1});
        QCOMPARE(rolesOf(*trace).lanes, (std::vector{LaneRole::Thread, LaneRole::None}));
    }
};

QTEST_GUILESS_MAIN(TestPerfStat)
#include "tst_perf_stat.moc"
