#include "collectors/kernel/address_space.h"
#include "collectors/perf/perf_open.h"
#include "collectors/tracefs/tracefs.h"
#include "model/analysis/kernel.h"
#include "model/analysis/profile.h"
#include "tests/collectors/recording_test.h"

#include <QRegularExpression>
#include <QTest>

#include <numeric>
#include <random>

namespace wideshot {

namespace {

constexpr Time oneMillisecond = 1'000'000;

const char *lackOfTracepoints()
{
    for (const char *lack : {lackOfRoot(), lackOfPerfEvents()}) {
        if (lack != nullptr)
            return lack;
    }
    return tracefs::idOf("raw_syscalls:sys_enter") ? nullptr : "the kernel's tracepoints cannot be read here";
}

const char *lackOfUprobes()
{
    if (const char *lack = lackOfTracepoints())
        return lack;
    return QFile::exists(tracefs::pathOf("uprobe_events").c_str()) ? nullptr : "this kernel has no uprobes";
}

// Those of the collector that had this process id.
bool hasProbeDefinitions(qint64 collector)
{
    QFile list(tracefs::pathOf("uprobe_events").c_str());
    return list.open(QIODevice::ReadOnly) && list.readAll().contains('_' + QByteArray::number(collector) + '/');
}

// A recording's sums, by name.
class KernelRun
{
public:
    explicit KernelRun(const TestRecording &recording) : trace(recording.trace()) {}

    // Of the states on lanes of a kind whose path ends in these names.
    [[nodiscard]] ProfileTotals totals(const std::vector<std::string> &names, LaneKind kind = LaneKind::Kernel) const
    {
        ProfileTotals sum;
        for (LaneId lane = 0; lane < trace->lanes.size(); ++lane) {
            if (trace->lanes[lane].kind != kind)
                continue;
            for (const PathProfile &row : profileOfLane(*trace, lane, range())) {
                if (endsIn(row.path, names))
                    sum.merge(row.totals);
            }
        }
        return sum;
    }

    [[nodiscard]] std::uint64_t calls(const std::string &name) const { return totals({name}).whole.calls; }

    [[nodiscard]] KernelSplit within(const std::string &function) const
    {
        Scope scope{range(), std::vector<LaneId>(trace->lanes.size())};
        std::iota(scope.lanes.begin(), scope.lanes.end(), 0);
        for (const KernelFunction &row : kernelProfile(*trace, scope).functions) {
            if (trace->names[row.name].text == function)
                return row.own;
        }
        throw std::runtime_error("no function " + function);
    }

    [[nodiscard]] KernelSums within(const std::string &function, KernelGroup group) const
    {
        return within(function).groups[static_cast<std::size_t>(group)];
    }

    std::shared_ptr<const Trace> trace;

private:
    [[nodiscard]] TimeRange range() const { return {0, trace->duration + 1}; }

    [[nodiscard]] bool endsIn(PathId path, const std::vector<std::string> &names) const
    {
        for (auto name = names.rbegin(); name != names.rend(); ++name, path = trace->paths[path].parent) {
            if (path == rootPath || trace->names[trace->paths[path].name].text != *name)
                return false;
        }
        return true;
    }
};

} // namespace

class KernelRecordingTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void dividesKnownWorkAmongFunctions()
    {
        SKIP_FOR(lackOfTracepoints());
        TestRecording recording;
        QVERIFY2(recording.run({"--kernel", "--probe", "write,sys_write", "--",
                                recording.program("kernel_work_instrumented"), "known", "300"}) == 0,
                 recording.errors);
        const KernelRun run(recording);
        QVERIFY(run.trace->problems.empty());
        QCOMPARE(run.trace->kernelCoverage.groups.size(), 7U);
        QCOMPARE(run.within("writeBytes", KernelGroup::Syscall).calls.value_or(-1), 300);
        QCOMPARE(run.within("stayQuiet", KernelGroup::Syscall).calls.value_or(-1), 0);
        QCOMPARE(run.within("touchPages", KernelGroup::Exception).calls.value_or(-1), 300);
        QVERIFY(run.within("doze", KernelGroup::Scheduler).exclusive >= 49 * oneMillisecond);
        QCOMPARE(run.totals({"sys_clock_nanosleep", "schedule (voluntary)"}).whole.calls, 1U);
        // Each kill, and the return from its handler.
        QCOMPARE(run.within("takeSignals", KernelGroup::Signal).calls.value_or(-1), 600);
        // The first getpid, which has no argument, follows a call of libwideshot's.
        QCOMPARE(run.within("takeSignals", KernelGroup::Syscall).calls.value_or(-1), 300);
        // With socketpair, setsockopt and a last read, which waits for long.
        const bool seesSockets = tracefs::idOf("sock:sock_send_length").has_value();
        QCOMPARE(run.within("useSocket", KernelGroup::Socket).calls.value_or(-1), seesSockets ? 603 : 2);
        QCOMPARE(run.calls("page fault (unfinished)"), 1U);
        QCOMPARE(run.totals({"page fault (unfinished)"}).inclusive, 0);
        QCOMPARE(run.calls("sys_exit_group"), 1U);
    }

    void leavesOutItsOwnCallsAndFaults()
    {
        SKIP_FOR(lackOfTracepoints());
        TestRecording recording;
        QVERIFY2(recording.run({"--kernel", "--no-throttle", "--", recording.program("kernel_work_instrumented"),
                                "idle", "200000"}) == 0,
                 recording.errors);
        const KernelRun run(recording);
        QCOMPARE(run.totals({"doNothing"}, LaneKind::Thread).whole.calls, 200'000U);
        for (const KernelGroup group : {KernelGroup::Syscall, KernelGroup::Signal, KernelGroup::Exception})
            QCOMPARE(run.within("doNothing", group).calls.value_or(-1), 0);
    }

    void probesLeaveOutItsOwnCalls()
    {
        SKIP_FOR(lackOfTracepoints());
        TestRecording recording;
        QVERIFY2(recording.run({"--probe", "read,ioctl,rt_sigprocmask", "--metric", "page-faults", "--",
                                recording.program("kernel_work_instrumented"), "known", "300"}) == 0,
                 recording.errors);
        const KernelRun run(recording);
        const KernelSplit reading = run.within("useSocket");
        QCOMPARE(reading.routines.size(), 1U);
        QCOMPARE(run.trace->names[reading.routines[0].name].text, "sys_read");
        QCOMPARE(reading.routines[0].sums.calls.value_or(-1), 301);
        QVERIFY(run.within("stayQuiet").routines.empty());
    }

    void givesAnOrdinaryUserSchedulingAndFaults()
    {
        SKIP_FOR(lackOfPerfEvents());
        TestRecording recording(TestRecording::User::Ordinary);
        const int status =
            recording.run({"--kernel", "--", recording.program("kernel_work_instrumented"), "known", "300"});
        if (recording.errors.contains("perf_event_paranoid is"))
            QSKIP("ordinary users may open no perf event here");
        QVERIFY2(status == 0, recording.errors);
        const KernelRun run(recording);
        QCOMPARE(run.within("touchPages", KernelGroup::Exception).calls.value_or(-1), 300);
        // The sleep follows a fault that never ended.
        QVERIFY(run.within("doze", KernelGroup::Scheduler).exclusive >= 49 * oneMillisecond);
        QCOMPARE(run.totals({"page fault (unfinished)"}).inclusive, 0);
        const bool isAdvised = recording.errors.contains("system calls, interrupts and softirqs are left out");
        QCOMPARE(run.within("writeBytes", KernelGroup::Syscall).calls, isAdvised ? std::nullopt : std::optional(300L));
    }

    void probesEveryThreadAndAcrossFork()
    {
        SKIP_FOR(lackOfUprobes());
        TestRecording recording;
        recording.start({"--probe", "write,kernel_work:writeBytes", "--probe", "libc:write", "--",
                         recording.program("kernel_work"), "spread", "50"});
        const qint64 collector = recording.process.processId();
        QVERIFY2(recording.finish() == 0, recording.errors);
        QVERIFY(!hasProbeDefinitions(collector));
        const KernelRun run(recording);
        QCOMPARE(run.totals({"kernel_work:writeBytes", "libc:write", "sys_write"}).whole.calls, 9 * 50U);
        QCOMPARE(run.calls("kernel_work:writeBytes"), 9 * 50U);
        QCOMPARE(run.trace->processes.size(), 3U);
        QCOMPARE(std::ranges::count(run.trace->lanes, LaneKind::Kernel, &Lane::kind), 9);
        QCOMPARE(run.trace->kernelCoverage.probes.size(), 3U);
        QVERIFY(run.trace->kernelCoverage.groups.empty());
    }

    void letsExceptionsAndJumpsPassThroughProbes()
    {
        SKIP_FOR(lackOfUprobes());
        TestRecording recording;
        const int status = recording.run({"--probe", "kernel_work:work::descend(int, work::Way),kernel_work:doze", "--",
                                          recording.program("kernel_work"), "leave", "100"});
        if (recording.errors.contains("cannot be decoded here"))
            QSKIP("this build cannot decode the program's instructions");
        QVERIFY2(status == 0, recording.errors);
        QCOMPARE(recording.output, "caught\n");
        const KernelRun run(recording);
        const std::string descend = "kernel_work:work::descend(int, work::Way)";
        QCOMPARE(run.calls(descend), 300U);
        QCOMPARE(run.totals(std::vector(100, descend)).whole.calls, 3U);
        QCOMPARE(run.totals({descend, "kernel_work:doze"}).whole.calls, 0U);
        QCOMPARE(run.calls("kernel_work:doze"), 3U);
        QVERIFY(run.totals({"kernel_work:doze"}).whole.min >= 20 * oneMillisecond);
    }

    void removesItsProbesWhenKilled()
    {
        SKIP_FOR(lackOfUprobes());
        TestRecording recording;
        recording.start({"--probe", "kernel_work:writeBytes", "--", recording.program("kernel_work"), "wait", "1"});
        QVERIFY2(recording.waitForOutput("ready"), recording.process.readAllStandardError());
        const qint64 collector = recording.process.processId();
        QVERIFY(hasProbeDefinitions(collector));
        recording.process.kill();
        recording.finish();
        QTRY_VERIFY_WITH_TIMEOUT(!hasProbeDefinitions(collector), 20'000);
    }

    void countsWhatAFullRingLoses()
    {
        SKIP_FOR(lackOfTracepoints());
        constexpr std::uint64_t writes = 400'000;
        TestRecording recording;
        QVERIFY2(recording.run({"--probe", "write", "--", recording.program("kernel_work"), "flood",
                                QString::number(writes)}) == 0,
                 recording.errors);
        const auto told = QRegularExpression("dropped ([0-9,]+)").match(recording.errors);
        QVERIFY2(told.hasMatch(), recording.errors);
        const std::uint64_t lost = told.captured(1).remove(',').toULongLong();
        const KernelRun run(recording);
        QCOMPARE(run.trace->problems.size(), 1U);
        QCOMPARE(run.trace->problems[0].count, lost);
        // A call has two records. One may be lost alone at each move between CPUs, and so may the thread's exit.
        const auto surplus = static_cast<std::int64_t>(2 * run.calls("sys_write") + lost - 2 * writes);
        QVERIFY2(std::abs(surplus) <= 200, QByteArray::number(qint64(surplus)));
    }

    void joinsAProcessInMidCall_data()
    {
        QTest::addColumn<QStringList>("launcher");
        QTest::newRow("events for each thread") << QStringList();
        QTest::newRow("too few descriptors for that") << QStringList{"prlimit", "--nofile=1024"};
    }

    void joinsAProcessInMidCall()
    {
        SKIP_FOR(lackOfTracepoints());
        QFETCH(QStringList, launcher);
        if (!launcher.isEmpty() && perf::onlineCpus().size() > 16)
            QSKIP("this host's CPUs alone need more descriptors");
        TestRecording program;
        program.startCommand({program.program("kernel_work"), "wait", "40"});
        QVERIFY(program.waitForOutput("ready"));
        TestRecording recording;
        recording.launcher = launcher;
        recording.start({"--kernel", "-p", QString::number(program.process.processId())});
        QVERIFY2(recording.waitForCollector(), recording.process.readAllStandardError());
        QCOMPARE(program.finish(), 0);
        QVERIFY2(recording.finish() == 0, recording.errors);
        const KernelRun run(recording);
        QCOMPARE(run.calls("sys_write"), 80 * 10U);
        QCOMPARE(run.trace->processes.size(), 1U);
        QVERIFY(run.trace->problems.empty());
    }

    void followsAnExecFromAnotherThread()
    {
        SKIP_FOR(lackOfTracepoints());
        TestRecording recording;
        QVERIFY2(recording.run({"--kernel", "--", recording.program("kernel_work"), "exec", "20"}) == 0,
                 recording.errors);
        const KernelRun run(recording);
        QCOMPARE(run.calls("sys_execve"), 1U);
        QCOMPARE(run.calls("sys_kill"), 20U);
        QVERIFY(run.trace->problems.empty());
    }

    void samplesKnownSharesWithoutFramePointers()
    {
        SKIP_FOR(lackOfPerfEvents());
        TestRecording recording(TestRecording::User::Ordinary);
        const int status = recording.run({"--sample", "1000", "--", recording.program("kernel_work"), "shares", "100"});
        if (recording.errors.contains("perf_event_paranoid is"))
            QSKIP("ordinary users may open no perf event here");
        QVERIFY2(status == 0, recording.errors);
        const KernelRun run(recording);
        const auto milliseconds = [&run](const std::vector<std::string> &names) {
            return run.totals(names, LaneKind::Sampled).inclusive / oneMillisecond;
        };
        // The program spins for so much CPU time, whatever else runs.
        const Time heavy = milliseconds({"heavy", "spin"});
        const Time light = milliseconds({"lightOrder", "spin"});
        QVERIFY2(heavy > 240 && heavy < 360, QByteArray::number(qint64(heavy)));
        QVERIFY2(light > 70 && light < 130, QByteArray::number(qint64(light)));
        QCOMPARE(run.totals({"spin"}, LaneKind::Sampled).inclusive,
                 run.totals({"heavy", "spin"}, LaneKind::Sampled).inclusive +
                     run.totals({"lightOrder", "spin"}, LaneKind::Sampled).inclusive);
        QVERIFY(milliseconds({"light"}) >= light);
        QVERIFY(milliseconds({"main"}) >= heavy + light);
        QVERIFY(milliseconds({"main"}) < heavy + light + 20);
    }

    void refusesBeforeTheProgramStarts_data()
    {
        QTest::addColumn<QString>("probe");
        QTest::addColumn<QByteArray>("cause");
        QTest::newRow("routine") << "no_such_routine" << QByteArray("FILE:function");
        QTest::newRow("no file") << "work::descend" << QByteArray("FILE:function");
        QTest::newRow("file") << "libnowhere.so:f" << QByteArray("give its path");
        QTest::newRow("not ELF") << "./notes.txt:f" << QByteArray("no program or library");
        QTest::newRow("function") << "kernel_work:descend" << QByteArray("no such function");
        QTest::newRow("bracket") << "kernel_work:f(int" << QByteArray("not closed");
        QTest::newRow("nothing") << "," << QByteArray("names nothing");
    }

    void refusesBeforeTheProgramStarts()
    {
        SKIP_FOR(lackOfTracepoints());
        QFETCH(QString, probe);
        QFETCH(QByteArray, cause);
        TestRecording recording;
        QFile notes(recording.file("notes.txt"));
        QVERIFY(notes.open(QIODevice::WriteOnly) && notes.write("text\n") > 0 && notes.flush());
        QCOMPARE(recording.run({"--probe", probe, "--", recording.program("kernel_work"), "wait", "1"}), 1);
        QVERIFY2(recording.errors.contains(cause), recording.errors);
        QCOMPARE(recording.output, "");
        QVERIFY(!QFile::exists(recording.path()));
    }

    void aLaterMappingReplacesWhatItCovers()
    {
        std::mt19937 random(1);
        tracing::AddressSpace space;
        // Each address's file and offset.
        std::vector<std::optional<std::pair<std::uint64_t, std::uint64_t>>> plain(100);
        for (std::uint64_t inode = 1; inode < 200; ++inode) {
            const std::uint64_t begin = random() % 80;
            const std::uint64_t end = begin + 1 + random() % 19;
            space.add({.begin = begin, .end = end, .offset = 1000, .inode = inode});
            for (std::uint64_t address = begin; address < end; ++address)
                plain[address] = {inode, 1000 + address - begin};
            for (std::uint64_t address = 0; address < plain.size(); ++address) {
                const auto *found = space.mappingAt(address);
                QCOMPARE(found != nullptr, plain[address].has_value());
                if (found != nullptr)
                    QCOMPARE(std::pair(found->inode, found->offset + address - found->begin), *plain[address]);
            }
        }
    }
};

} // namespace wideshot

QTEST_GUILESS_MAIN(wideshot::KernelRecordingTest)
#include "tst_kernel_recording.moc"
