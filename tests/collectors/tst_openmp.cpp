#include "model/analysis/profile.h"
#include "model/analysis/roles.h"
#include "tests/collectors/recording_test.h"

#include <QFile>
#include <QTest>

#include <map>

using namespace wideshot;

namespace {

const char *lackOfBuilt(const QString &path)
{
    return QFile::exists(path) ? nullptr : "This compiler is not installed";
}

// By name up to its line, or up to its function for a task.
std::map<std::string, ProfileTotals> constructsOf(const Trace &trace, LaneId lane)
{
    std::map<std::string, ProfileTotals> totals;
    for (const NameProfile &each : profileByName(trace, profileOfLane(trace, lane, {0, maxTime}))) {
        const std::string name(trace.names[each.name].text);
        totals[name.substr(0, name.starts_with("!$omp task ") ? name.find(" @") : name.find(':'))].merge(each.totals);
    }
    return totals;
}

int callsOf(const Trace &trace, const std::string &name)
{
    int calls = 0;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane)
        calls += static_cast<int>(constructsOf(trace, lane)[name].whole.calls);
    return calls;
}

QByteArray outputAlone(const QStringList &command, const QProcessEnvironment &environment)
{
    TestRecording alone;
    alone.environment = environment;
    alone.startCommand(command);
    return alone.finish() == 0 ? alone.output : "failed";
}

void addCompilers()
{
    QTest::addColumn<QString>("program");
    QTest::addColumn<QString>("preload");
    QTest::newRow("gcc") << "constructs_gcc" << "";
    QTest::newRow("clang") << "constructs_clang" << "";
    QTest::newRow("gcc on LLVM's runtime") << "constructs_gcc" << "libomp.so.5";
}

} // namespace

class OpenMpTest : public QObject
{
    Q_OBJECT

    std::shared_ptr<const Trace> m_trace;

    // The program of the row. It must print what it prints alone.
    void record(const QStringList &arguments, const QString &variable = "OMP_CANCELLATION",
                const QString &value = "false")
    {
        QFETCH(const QString, program);
        QFETCH(const QString, preload);
        m_trace.reset();
        TestRecording recording;
        SKIP_FOR(lackOfBuilt(recording.program(preload.isEmpty() ? program : "constructs_clang")));
        recording.environment.insert(variable, value);
        QStringList command{"env", "OMP_WAIT_POLICY=passive", recording.program(program)};
        if (program.endsWith(".so"))
            command = {recording.program("usage"), "load", recording.program(program)};
        if (!preload.isEmpty())
            command = QStringList{"sh", "-c", "LD_PRELOAD=\"$LD_PRELOAD " + preload + "\" exec \"$@\"", "sh"} + command;
        command += arguments;
        QVERIFY2(recording.run(QStringList{"--"} + command) == 0, recording.errors);
        QCOMPARE(recording.output, outputAlone(command, recording.environment));
        m_trace = recording.trace();
    }

private Q_SLOTS:
    void recordsEachConstruct_data()
    {
        addCompilers();
        QTest::newRow("gcc, in the constructor of a library that is loaded later") << "constructs_gcc.so" << "";
    }

    void recordsEachConstruct()
    {
        record({});
        if (!m_trace)
            return;
        const Trace &trace = *m_trace;
        QVERIFY2(trace.problems.empty(), trace.problems.empty() ? "" : trace.problems.front().message.c_str());
        // fibonacci(8) has 33 calls that each make two tasks, and there are 5 of a loop and 3 of a reduction.
        const std::map<std::string, int> expected{{"!$omp parallel @barrier_free", 3},
                                                  {"!$omp parallel @share", 3},
                                                  {"!$omp task", 74},
                                                  {"!$omp taskwait", 33},
                                                  {"!$omp critical wait", 3},
                                                  {"!$omp critical", 3},
                                                  {"!$omp lock wait", 3},
                                                  {"!$omp ordered wait", 12},
                                                  {"!$omp ordered", 12}};
        for (const auto &[name, calls] : expected)
            QVERIFY2(callsOf(trace, name) == calls, (name + ": " + std::to_string(callsOf(trace, name))).c_str());
        QFETCH(const QString, preload);
        // LLVM's runtime does not tell of all that is in GCC's code.
        if (preload.isEmpty()) {
            QCOMPARE(callsOf(trace, "!$omp parallel @spawn"), 3);
            QCOMPARE(callsOf(trace, "!$omp for"), 6);
            QCOMPARE(callsOf(trace, "!$omp sections"), 3);
            QCOMPARE(callsOf(trace, "!$omp single"), 2);
        }
        QCOMPARE(std::ranges::count(rolesOf(trace).lanes, LaneRole::Worker), 2);
        for (const Name &name : trace.names) {
            const QString construct = QString::fromStdString(std::string(name.text)).section(" @", 0, 0);
            QCOMPARE(name.category == Category::Synchronization,
                     construct.endsWith("wait") || construct.endsWith("barrier"));
        }
    }

    void endsWorkersBarriersWithTheirRegion_data() { addCompilers(); }

    void endsWorkersBarriersWithTheirRegion()
    {
        for (const QStringList &arguments : {QStringList{"uneven"}, QStringList{"uneven", "_exit"}}) {
            record(arguments);
            if (!m_trace)
                return;
            const Trace &trace = *m_trace;
            const Time ofMaster = constructsOf(trace, 0)["!$omp parallel @uneven"].inclusive;
            QVERIFY(ofMaster >= 120'000'000);
            QCOMPARE(trace.lanes.size(), 3U);
            for (const LaneId worker : {1, 2}) {
                auto constructs = constructsOf(trace, worker);
                QCOMPARE(constructs["!$omp implicit barrier"].whole.calls, 2U);
                QVERIFY(constructs["!$omp implicit barrier"].inclusive >
                        constructs["!$omp parallel @uneven"].exclusive);
                // The master sleeps for 200 ms after each region.
                QVERIFY(constructs["!$omp parallel @uneven"].inclusive < ofMaster + 150'000'000);
            }
        }
    }

    void followsNestedAndCancelledRegions_data() { addCompilers(); }

    void followsNestedAndCancelledRegions()
    {
        for (const char *cancellation : {"false", "true"}) {
            record({"nest"}, "OMP_CANCELLATION", cancellation);
            if (!m_trace)
                return;
            QCOMPARE(callsOf(*m_trace, "!$omp parallel @nest") + callsOf(*m_trace, "!$omp parallel @constructs.c") +
                         callsOf(*m_trace, "!$omp parallel"),
                     6);
            QVERIFY(m_trace->problems.empty());
        }
    }

    void givesWayToUsersTool_data()
    {
        QTest::addColumn<bool>("isPreloaded");
        QTest::newRow("OMP_TOOL_LIBRARIES") << false;
        QTest::newRow("LD_PRELOAD") << true;
    }

    void givesWayToUsersTool()
    {
        QFETCH(const bool, isPreloaded);
        TestRecording recording;
        const QString tool = recording.program("ompt_tool.so");
        SKIP_FOR(lackOfBuilt(tool));
        const QString setting = isPreloaded ? "LD_PRELOAD=\"$LD_PRELOAD $1\"" : "OMP_TOOL_LIBRARIES=\"./none.so:$1\"";
        QCOMPARE(
            recording.run({"--", "sh", "-c", setting + " exec \"$0\"", recording.program("constructs_clang"), tool}),
            0);
        QCOMPARE(recording.output.count("own tool"), 1);
        const auto trace = recording.trace();
        QCOMPARE(trace->problems.size(), 1U);
        QVERIFY(QString::fromStdString(trace->problems.front().message).contains("another OMPT tool"));
    }
};

QTEST_GUILESS_MAIN(OpenMpTest)
#include "tst_openmp.moc"
