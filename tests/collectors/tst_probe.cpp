#include "model/trace.h"
#include "tests/collectors/recording_test.h"
#include "tests/support/counter_at.h"
#include "tests/support/trace_listing.h"

#include <QDir>
#include <QTest>

#include <csignal>

using namespace wideshot;

namespace {

constexpr std::uint64_t callsBeforeThrottling = 100'000;

QString nameAt(const Trace &trace, const Stack &stack, std::size_t position)
{
    return QString::fromStdString(trace.nameOfPath(stack.pathOf(position)).text);
}

// "main{ solve{ } } | worker{ }" less its spaces and empty braces, with a bar between lanes.
QString treeOf(const Trace &trace)
{
    QStringList lanes;
    for (const Stack &stack : trace.stacks) {
        QString tree;
        for (std::size_t position = 0; position < stack.eventCount(); ++position)
            tree += Stack::isLeave(stack.codes[position]) ? "} " : nameAt(trace, stack, position) + '{';
        if (!tree.isEmpty())
            lanes << tree.replace(" }", "}").remove("{}").trimmed();
    }
    return lanes.join(" | ");
}

// Of the events of the states with this name: enter, leave, enter and so on, if it does not recurse.
std::vector<Time> timesOf(const Trace &trace, const std::string &name)
{
    std::vector<Time> times;
    for (const Stack &stack : trace.stacks) {
        for (std::size_t position = 0; position < stack.eventCount(); ++position) {
            if (trace.nameOfPath(stack.pathOf(position)).text == name)
                times.push_back(stack.times[position]);
        }
    }
    return times;
}

std::uint64_t callsOf(const Trace &trace, const std::string &name)
{
    return timesOf(trace, name).size() / 2;
}

std::uint64_t countOfProblem(const Trace &trace, const std::string &kind)
{
    const auto found = std::ranges::find(trace.problems, kind, &Problem::kind);
    return found != trace.problems.end() ? found->count : 0;
}

const Counter &counterNamed(const Trace &trace, const std::string &name, bool isMetric = false)
{
    static const Counter none;
    const auto found = std::ranges::find_if(
        trace.counters, [&](const Counter &counter) { return counter.name == name && counter.isMetric == isMetric; });
    return found != trace.counters.end() ? *found : none;
}

QList<double> valuesOf(const Counter &counter)
{
    QList<double> values;
    for (std::size_t sample = 0; sample < counter.size(); ++sample)
        values << counter.value(sample);
    return values;
}

// The words of the command are parted by spaces, and a word that starts with @ is one of the tests' programs.
QStringList wordsOf(const TestRecording &recording, const QString &command)
{
    QStringList words = command.split(' ');
    for (QString &word : words)
        word = word.startsWith('@') ? recording.program(word.mid(1)) : word;
    return words;
}

} // namespace

#define RECORD(command)                                                                                                \
    TestRecording recording;                                                                                           \
    QVERIFY2(recording.run(wordsOf(recording, command)) == 0, recording.errors);                                       \
    const auto trace = recording.trace()

class TestProbe : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void nestsCalls_data()
    {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("tree");
        const std::pair<const char *, const char *> deeds[] = {
            {"nests", "main{nests{leaf inlined{leaf} compare}}"},
            {"jumps", "main{jumps{callsJump{jump} callsJump{jump} callsJump{jump} roomy callsJump{jump}}}"},
            {"recurses 3", "main{recurses{descend{descend{descend}}}}"},
            {"forks", "main{forks{leaf}} | main{forks{inChild{leaf}}}"},
            {"clones", "main{clones{leaf}} | main{clones{inChild{leaf}}}"},
            {"vforks", "main{vforks{leaf}}"},
            {"execs", "main{execs} main{repeats{leaf}}"},
            {"startsThreads 1", "main{startsThreads} | worker{leaf} keyDestructor"},
            {"straddles", "main{straddles{openPhase{phase} phase{leaf closePhase} roomy}}"},
            {"loadsLibraries @library_one.so @library_two.so",
             "main{loadsLibraries{entry{one{in library}} entry{two{in library}}}}"}};
        for (const char *program : {"instrumented", "instrumented_fixed"}) {
            for (const auto &[deed, tree] : deeds)
                QTest::addRow("%s %s", program, deed) << QString("-- @%1 %2").arg(program, deed) << tree;
        }
        QTest::newRow("exception") << "-- @instrumented_classes"
                                   << "main{mesh::Grid::refine(int) const{refining{mesh::Grid::fail(int)}} "
                                      "int mesh::twice<int>(int)}";
        QTest::newRow("include") << "--include mesh::twice --include *::fail -- @instrumented_classes"
                                 << "refining{mesh::Grid::fail(int)} int mesh::twice<int>(int)";
        QTest::newRow("exclude") << "--exclude mesh::Grid::* --exclude int* -- @instrumented_classes"
                                 << "main{refining int mesh::twice<int>(int)}";
        QTest::newRow("region of excluded functions") << "--exclude *Phase -- @instrumented straddles"
                                                      << "main{straddles{phase{leaf} roomy}}";
        QTest::newRow("own allocator") << "-- @instrumented_allocator" << "main{malloc{underLock} free}";
        QTest::newRow("regions") << "-- @regions" << "run{step 1 step 2}";
        QTest::newRow("regions compiled away") << "-- @regions_disabled" << "";
    }
    void nestsCalls()
    {
        QFETCH(QString, command);
        RECORD(command);
        QTEST(treeOf(*trace), "tree");
        QCOMPARE(listProblems(*trace), "");
    }

    void leavesNoFileWithoutEvents()
    {
        RECORD("-- sh -c true;/bin/true");
        QCOMPARE(QDir(recording.path()).entryList({"*.program", "*.thread"}), QStringList());
    }

    void needsOnlyLibc()
    {
        RECORD("-- cat /proc/self/maps");
        QVERIFY(recording.output.contains("libwideshot.so"));
        for (const char *library : {"libstdc++", "libgcc_s", "libdw"})
            QVERIFY2(!recording.output.contains(library), library);
    }

    void givesSourceLines()
    {
        RECORD("-- @instrumented repeats 1");
        const Name &name = *std::ranges::find(trace->names, "leaf", &Name::text);
        QFile source(QString::fromStdString(name.file));
        QVERIFY(source.open(QIODevice::ReadOnly));
        const QByteArrayList lines = source.readAll().split('\n');
        QVERIFY(lines.mid(name.line - 2, 2).join().contains("void leaf(void)"));
    }

    void recordsMarksAndCounters()
    {
        RECORD("-- @regions");
        QCOMPARE(recording.output, "1");
        QCOMPARE(trace->instantCount, 2U);
        QCOMPARE(valuesOf(counterNamed(*trace, "residual")), QList<double>({1, 0.5}));
        const Counter &written = counterNamed(*trace, "written");
        QCOMPARE(valuesOf(written), QList<double>({0, 100, 300}));
        QCOMPARE(written.kind, CounterKind::Total);
        QCOMPARE(written.unit, "bytes");

        TestRecording alone;
        alone.startCommand({alone.program("regions")});
        QCOMPARE(alone.finish(), 0);
        QCOMPARE(alone.output, "0");
    }

    void throttlesAndCounts_data()
    {
        QTest::addColumn<QString>("command");
        QTest::addColumn<std::uint64_t>("kept");
        QTest::newRow("default") << "-- @instrumented repeats 345678" << callsBeforeThrottling;
        QTest::newRow("off") << "--no-throttle -- @instrumented repeats 345678" << std::uint64_t{345'678};
    }
    void throttlesAndCounts()
    {
        QFETCH(QString, command);
        QFETCH(std::uint64_t, kept);
        RECORD(command);
        QCOMPARE(callsOf(*trace, "leaf"), kept);
        QCOMPARE(countOfProblem(*trace, "throttled_calls"), 345'678 - kept);
    }

    void keepsAllUpToKill()
    {
        TestRecording recording;
        recording.start(wordsOf(recording, "-- @instrumented repeatsAndWaits 150000"));
        QVERIFY(recording.waitForOutput("waiting"));
        kill(recording.waitForCollector().value().programPid, SIGKILL);
        QCOMPARE(recording.finish(), 128 + SIGKILL);
        const auto trace = recording.trace();
        QCOMPARE(callsOf(*trace, "leaf") + countOfProblem(*trace, "throttled_calls"), 150'000U);
        QCOMPARE(trace->stacks.at(0).repairedEnters.size(), 2U);
    }

    void stopsWhenAsked()
    {
        TestRecording recording;
        recording.start(wordsOf(recording, "-- @instrumented repeatsAndWaits 1"));
        QVERIFY(recording.waitForOutput("waiting"));
        QCOMPARE(control::stopRecording(recording.waitForCollector().value()).value_or(""), "");
        QTest::qSleep(2);
        recording.process.write("more");
        QCOMPARE(recording.finish(), 0);
        QCOMPARE(treeOf(*recording.trace()), "main{repeatsAndWaits{repeats{leaf}}}");
    }

    void countsWhatPassesTheSizeLimit()
    {
        RECORD("--no-throttle --max-size 300K -- @instrumented repeats 500000");
        QVERIFY(callsOf(*trace, "leaf") > 1000);
        QVERIFY(2 * callsOf(*trace, "leaf") + countOfProblem(*trace, "size_limit") >= 1'000'000);
    }

    void goesDeep()
    {
        RECORD("-- @instrumented recurses 20000");
        QCOMPARE(trace->stacks.at(0).height, 20'002U);
        QCOMPARE(listProblems(*trace), "");
    }

    void namesManyThreads()
    {
        RECORD("-- @instrumented startsThreads 500");
        QCOMPARE(callsOf(*trace, "keyDestructor"), 500U);
        QCOMPARE(std::ranges::count_if(trace->lanes, [](const Lane &lane) { return lane.name.starts_with("worker"); }),
                 500);
    }

    void endsThreadsAtExit()
    {
        RECORD("--no-throttle -- @instrumented exitsAmidThreads");
        QVERIFY(callsOf(*trace, "leaf") >= 1000);
        QCOMPARE(listProblems(*trace), "");
    }

    // Half of the signals jump out of whatever the probe is doing.
    void survivesSignalHandlers()
    {
        RECORD("--no-throttle -- @instrumented isInterrupted 1500");
        QVERIFY(treeOf(*trace).endsWith(" roomy}}"));
        QCOMPARE(callsOf(*trace, "main"), 1U);
        QVERIFY(callsOf(*trace, "handler") + countOfProblem(*trace, "lost_records") >= 1500);
        QVERIFY2(trace->problems.size() == 1, listProblems(*trace).c_str());
        // A handler may come on top of one that is about to jump.
        QCOMPARE_LT(trace->stacks.at(0).height, 20U);
    }

    void agreesWithTheKernelsClock()
    {
        constexpr Time tolerance = 50;
        RECORD("-- @instrumented readsClock 2000");
        const std::vector<Time> times = timesOf(*trace, "leaf");
        QCOMPARE(times.size(), 4000U);
        // The first events are timed by the kernel itself, so one origin must put every call between its readings.
        QTextStream readings(recording.output);
        qint64 earliestOrigin = 0;
        qint64 latestOrigin = std::numeric_limits<qint64>::max();
        for (std::size_t call = 0; call < times.size(); call += 2) {
            qint64 before = 0;
            qint64 after = 0;
            readings >> before >> after;
            earliestOrigin = std::max(earliestOrigin, before - times[call]);
            latestOrigin = std::min(latestOrigin, after - times[call + 1]);
        }
        QVERIFY(earliestOrigin > 0);
        QCOMPARE_LE(earliestOrigin, latestOrigin + 2 * tolerance);
    }

    // The program closes all descriptors first.
    void readsCountersAtEnterAndLeave()
    {
        SKIP_FOR(lackOfPerfEvents());
        RECORD("--metric task-clock,page-faults -- @instrumented touchesPages 300");
        const Counter &faults = counterNamed(*trace, "page-faults", true);
        const std::vector<Time> times = timesOf(*trace, "touch");
        const double count = counterAt(faults, Quantity::Value, times.at(1)).value() -
                             counterAt(faults, Quantity::Value, times.at(0)).value();
        // Its code and its stack may be fresh too.
        QCOMPARE_GE(count, 300);
        QCOMPARE_LE(count, 304);
        QCOMPARE(counterNamed(*trace, "task-clock", true).size(), 2 * trace->stateCount);
    }
};

QTEST_GUILESS_MAIN(TestProbe)
#include "tst_probe.moc"
