#include "collectors/control/protocol.h"
#include "collectors/recording/layout.h"
#include "model/analysis/profile.h"
#include "tests/collectors/recording_test.h"
#include "tests/support/trace_listing.h"

#include <QDir>
#include <QStandardPaths>
#include <QTest>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <csignal>

using namespace wideshot;

namespace {

constexpr int subjectStatus = 7;

// In the script, $C is the collector and $S the program of subject.c.
void startScript(TestRecording &recording, const QString &script)
{
    recording.environment.insert("C", recording.collector());
    recording.environment.insert("S", recording.program("subject"));
    recording.startCommand({"bash", "-c", script});
}

int runScript(TestRecording &recording, const QString &script)
{
    startScript(recording, script);
    return recording.finish();
}

QStringList entriesOf(const QString &folder, const QString &pattern = "*")
{
    return QDir(folder).entryList({pattern}, QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
}

std::uint64_t callsOfWork(const Trace &trace)
{
    std::uint64_t calls = 0;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        for (const auto &[path, totals] : profileOfLane(trace, lane, trace.range()))
            calls += trace.nameOfPath(path).text == "work" ? totals.whole.calls : 0;
    }
    return calls;
}

std::string factOf(const Trace &trace, std::string_view name)
{
    const auto fact = std::ranges::find(trace.facts, name, &Fact::name);
    return fact != trace.facts.end() ? fact->value : "none";
}

struct FileTotals
{
    qint64 size = 0;
    qint64 length = 0;
    std::uint64_t dropped = 0;
};

FileTotals totalsOf(const QString &folder)
{
    FileTotals totals;
    for (const QFileInfo &entry : QDir(folder).entryInfoList(QDir::Files | QDir::Hidden)) {
        QFile file(entry.filePath());
        wsrec::FileHeader header;
        if (file.open(QIODevice::ReadOnly))
            file.read(reinterpret_cast<char *>(&header), sizeof header);
        totals.size += entry.size();
        totals.length += header.length;
        totals.dropped += header.dropped;
    }
    return totals;
}

char stateOf(pid_t process)
{
    QFile file(QString("/proc/%1/stat").arg(process));
    const QByteArray line = file.open(QIODevice::ReadOnly) ? file.readAll() : ") X";
    return line[line.lastIndexOf(')') + 2];
}

UniqueDescriptor connectTo(const control::CollectorStatus &collector)
{
    const std::filesystem::path path = collector.socket;
    const UniqueDescriptor folder = control::openPrivateFolder(path.parent_path());
    const sockaddr_un address = control::addressIn(folder, path.filename());
    UniqueDescriptor client(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (connect(client.get(), reinterpret_cast<const sockaddr *>(&address), sizeof address) != 0)
        return {};
    return client;
}

const char *lackOfProgram(const QString &name)
{
    return QStandardPaths::findExecutable(name).isEmpty() ? "a program that it needs is not installed" : nullptr;
}

} // namespace

class CollectTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    // $R is nothing in one run, and the collector in the other.
    void behavesAsAlone_data()
    {
        QTest::addColumn<int>("unused");
        for (const char *script : {
                 "printf 'a\\0b' | $R cat",
                 "$R printf '<%s>' '' 'a b' -o --help",
                 "$R sh -c 'exit 42'; echo $?",
                 "exec $R sh -c 'kill -TERM $$'",
                 "exec $R sh -c 'kill -KILL $$'",
                 "$R yes | head -1; echo ${PIPESTATUS[0]}",
                 "env --ignore-signal=CHLD,HUP,PIPE --block-signal=USR1 $R grep '^Sig[BI]' /proc/self/status; echo $?",
                 "ulimit -Sn 99; umask 027; $R sh -c 'umask; cat /proc/self/limits'",
                 "$R ls /proc/self/fd 9</dev/null",
                 "$R ls /proc/self/fd <&- 2>&-",
                 "mkfifo f; $R sh -c 'exec >&- 5>&-; read x <f' 5>&1 | { cat; echo closed; : >f; }",
                 "echo 'echo no first line' >s; chmod +x s; $R ./s",
                 "LD_PRELOAD=libm.so.6 $R grep -c -m1 libm.so /proc/self/maps",
                 "ASAN_OPTIONS=detect_leaks=0 $R \"${S%subject}sanitized_subject\"",
                 "ulimit -f 0; $R echo runs",
             })
            QTest::newRow(script) << 0;
    }

    void behavesAsAlone()
    {
        TestRecording alone;
        TestRecording recorded;
        alone.environment.remove("R");
        recorded.environment.insert("R", "./collect --");
        QVERIFY(QFile::link(recorded.collector(), recorded.file("collect")));
        const int status = runScript(alone, QTest::currentDataTag());
        QVERIFY(status >= 0);
        QCOMPARE(runScript(recorded, QTest::currentDataTag()), status);
        QCOMPARE(recorded.process.exitStatus(), alone.process.exitStatus());
        QCOMPARE(recorded.output, alone.output);
        QVERIFY2(!alone.errors.contains("not found"), alone.errors);
    }

    void refusals_data()
    {
        QTest::addColumn<int>("status");
        QTest::addColumn<QByteArray>("advice");
        const auto row = [](const char *arguments, int status, const QByteArray &advice) {
            QTest::newRow(arguments) << status << advice;
        };
        row("", 2, "give one of");
        row("-a -- echo ran", 2, "only one of");
        row("--kernal -- echo ran", 2, "no option --kernal. Did you mean --kernel?");
        row("-o", 2, "-o needs a value");
        row("-o -- echo ran", 2, "-o needs a value");
        row("-I 0 -- echo ran", 2, "such as 10ms");
        row("-I nan -- echo ran", 2, "such as 10ms");
        row("--max-size 2X -- echo ran", 2, "such as 500M");
        row("--sample fast -- echo ran", 2, "samples a second");
        row("-p 99999999", 1, "no process 99999999");
        row("-e no-such-counter -- echo ran", 1, "no-such-counter");
        row("--metric no-such-counter -- echo ran", 1, "no-such-counter");
        row("-o text -- echo ran", 1, "text exists");
        row("-o folder/ -- echo ran", 1, "exists");
        row("-o dangling -- echo ran", 1, "dangling exists");
        row("-o missing/run.wsrec -- echo ran", 1, "No such file");
        row("-- no-such-command", 127, "command not found");
        row("-- orphan", 127, "give ./orphan");
        row("-- ./orphan", 127, "interpreter");
        row("-- ./text", 126, "Permission denied");
        row("-- ./folder", 126, "Is a directory");
    }

    void refusals()
    {
        QFETCH(QByteArray, advice);
        TestRecording recording;
        const QString setUp = "echo kept >text; mkdir folder; ln -s nowhere dangling; echo '#!./none' >orphan; "
                              "chmod +x orphan; PATH=/usr/bin:/bin \"$C\" ";
        QTEST(runScript(recording, setUp + QTest::currentDataTag()), "status");
        QVERIFY2(recording.errors.contains(advice) && recording.errors.count('\n') == 1, recording.errors);
        QCOMPARE(recording.output, "");
        QCOMPARE(entriesOf(recording.file(".")), (QStringList{"folder", "orphan", "text"}));
        QCOMPARE(entriesOf(recording.file("folder")), QStringList());
    }

    void writesPrivateFilesUnderFreshNames()
    {
        TestRecording recording(TestRecording::User::Ordinary);
        recording.environment.insert("TOKEN", "a secret in the environment");
        runScript(recording, R"(umask 0; "$C" -- "$S" calls 3; "$C" "$S" calls 5;
            find run* -perm /077; grep -rl 'a secret' run*)");
        QCOMPARE(recording.output, "done\ndone\n");
        QVERIFY2(recording.errors.endsWith("Open it with: wideshot run-2.wsrec\n"), recording.errors);
        const auto trace = recording.trace();
        QCOMPARE(callsOfWork(*trace), 3);
        QCOMPARE(listProblems(*trace), "");
        QCOMPARE(factOf(*trace, "Exit status"), "7");
        QVERIFY(factOf(*trace, "Command").ends_with(" calls 3"));
    }

    void worksFromAnyPlace()
    {
        TestRecording recording;
        recording.environment.insert("XDG_RUNTIME_DIR", recording.file("."));
        runScript(recording, R"(mkdir -p 'a b:c/bin' && cp "$C" 'a b:c/bin' && cp -r "$(dirname "$C")/../lib" 'a b:c' &&
            'a b:c/bin/wideshot-collect' -o 'my run' -- sh -c 'cd /; "$S" calls 4'; mv 'my run' run.wsrec)");
        QVERIFY2(recording.errors.endsWith("wideshot 'my run'\n") && recording.errors.count('\n') == 1,
                 recording.errors);
        QCOMPARE(callsOfWork(*recording.trace()), 4);
    }

    void givesANestedCommandToTheInnerCollector()
    {
        TestRecording recording;
        QCOMPARE(runScript(recording, R"("$C" -o outer -- "$C" -- "$S" calls 6)"), subjectStatus);
        QCOMPARE(callsOfWork(*recording.trace()), 6);
    }

    void saysWhatAStaticProgramLacks()
    {
        TestRecording recording;
        SKIP_FOR(lackOfProgram(recording.program("static_subject")));
        QCOMPARE(recording.run({recording.program("static_subject")}), subjectStatus);
        QVERIFY2(recording.errors.contains("statically linked"), recording.errors);
        QVERIFY(!recording.trace()->counters.empty());
    }

    void passesEachSignalOnce()
    {
        TestRecording recording;
        recording.start({recording.program("subject"), "signals"});
        QVERIFY(recording.waitForOutput("listening"));
        const auto collector = static_cast<pid_t>(recording.process.processId());
        QByteArray expected = recording.output;
        // Real-time signals queue, so a second one would show.
        for (const auto &[target, signal] : std::initializer_list<std::pair<pid_t, int>>{{collector, SIGINT},
                                                                                         {collector, SIGTERM},
                                                                                         {-collector, SIGHUP},
                                                                                         {-collector, SIGRTMIN},
                                                                                         {collector, SIGRTMIN}}) {
            kill(target, signal);
            expected += "got " + QByteArray::number(signal) + '\n';
            QVERIFY2(recording.waitForOutput(expected), recording.output);
        }
        kill(collector, SIGRTMAX);
        QCOMPARE(recording.finish(), subjectStatus);
        QCOMPARE(recording.output, expected + "done\n");
    }

    void obeysTheTerminal()
    {
        const UniqueDescriptor terminal(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
        if (!terminal || unlockpt(terminal.get()) != 0)
            QSKIP("there are no terminals here");
        TestRecording recording;
        recording.environment.insert("T", ptsname(terminal.get()));
        startScript(recording, R"(exec <$T 2>$T; set -m; "$C" -- "$S" wait signals; echo suspended $?; read; fg >&2)");
        const auto type = [&](const char *key, const QByteArray &answer) {
            return write(terminal.get(), key, 1) == 1 && recording.waitForOutput(answer);
        };
        QVERIFY(type("\n", "listening"));
        const std::optional<control::CollectorStatus> collector = recording.waitForCollector();
        QVERIFY(collector);
        const auto endJob = qScopeGuard([&] { kill(-collector->pid, SIGKILL); });
        QVERIFY(type("\x03", "got 2\n"));
        QVERIFY(type("\x1a", "suspended 148\n"));
        QCOMPARE(stateOf(collector->programPid), 'T');
        QVERIFY(type("\n", "got 18\n"));
        kill(collector->pid, SIGRTMAX);
        QCOMPARE(recording.finish(), subjectStatus);
        QCOMPARE(recording.output, "waiting\nlistening\ngot 2\nsuspended 148\ngot 18\ndone\n");
    }

    void keepsAndTrimsWhatAKilledProgramWrote()
    {
        TestRecording recording;
        QCOMPARE(recording.run({recording.program("subject"), "calls", "5000", "die"}), 128 + SIGKILL);
        QCOMPARE(callsOfWork(*recording.trace()), 5000);
        const FileTotals totals = totalsOf(recording.path());
        QCOMPARE(totals.size, totals.length);
    }

    void letsTheProgramOutliveIt()
    {
        TestRecording recording;
        startScript(recording, R"("$C" -- "$S" calls 10 wait calls 20000 | cat)");
        QVERIFY(recording.waitForOutput("waiting"));
        const std::optional<control::CollectorStatus> collector = recording.waitForCollector();
        QVERIFY(collector);
        kill(collector->pid, SIGKILL);
        QTRY_VERIFY(std::ranges::count(control::listCollectors(control::Timeout(100)), collector->pid,
                                       &control::CollectorStatus::pid) == 0 &&
                    !std::filesystem::exists(collector->socket));
        recording.finish();
        QCOMPARE(recording.output, "waiting\ndone\n");
        QCOMPARE(callsOfWork(*recording.trace()), 20010);
    }

    void leavesAloneAChildThatOutlivesTheCommand()
    {
        TestRecording recording;
        runScript(recording, R"(mkfifo in out; exec 3<>in
            { "$C" -- sh -c '"$S" calls 9 wait calls 20000 <in >out & exec 4<out; read line <&4; cat <&4 &'
              echo >in; } | cat)");
        QCOMPARE(recording.output, "done\n");
        QVERIFY2(recording.errors.contains("left 1 process running"), recording.errors);
        QCOMPARE(callsOfWork(*recording.trace()), 20009);
    }

    void keepsToOneSizeLimit_data()
    {
        QTest::addColumn<int>("ranks");
        QTest::newRow("alone") << 1;
        QTest::newRow("three ranks") << 3;
    }

    void keepsToOneSizeLimit()
    {
        QFETCH(int, ranks);
        constexpr qint64 limit = 512 * 1024;
        TestRecording recording;
        recording.environment.insert("PMI_SIZE", QString::number(ranks));
        runScript(recording, R"(for rank in $(seq 0 $((PMI_SIZE - 1))); do
            PMI_RANK=$rank "$C" --no-throttle --max-size 512K -- "$S" calls 300000 & done; wait)");
        QCOMPARE(recording.output, QByteArray("done\n").repeated(ranks));
        QVERIFY2(recording.errors.count("--max-size 512.0 KiB was reached") == 1, recording.errors);
        const FileTotals totals = totalsOf(recording.path());
        QVERIFY2(totals.size <= limit && totals.size > limit / 4, QByteArray::number(totals.size));
        QVERIFY(totals.dropped / 2 + callsOfWork(*recording.trace()) >= 300'000U * ranks);
    }

    void makesNoFilesPastTheSizeLimit()
    {
        // The first leaves no room even for the collector's counters.
        for (const long pages : {1, 12}) {
            TestRecording recording;
            recording.environment.insert("LIMIT", QString::number(pages * sysconf(_SC_PAGESIZE)));
            runScript(recording, R"("$C" --max-size $LIMIT -- sh -c 'for n in $(seq 30); do "$S" calls 1; done')");
            QVERIFY(entriesOf(recording.path()).size() <= pages);
            const auto trace = recording.trace();
            const QString problems = QString::fromStdString(listProblems(*trace));
            QVERIFY2(problems.contains(QString("lost_records %1").arg(30 - callsOfWork(*trace))), qPrintable(problems));
            QCOMPARE(factOf(*trace, "Exit status"), "7");
        }
    }

    void saysThatItWasMoved()
    {
        TestRecording recording;
        runScript(recording, R"("$C" -o first -- sh -c 'mv first run.wsrec; "$S" calls 1')");
        QVERIFY2(recording.errors.endsWith("/run.wsrec\n"), recording.errors);
        QCOMPARE(listProblems(*recording.trace()), "incomplete_recording 1");
    }

    void refusesTheProcOfAnotherNamespace()
    {
        SKIP_FOR(lackOfNamespaces({"--pid", "--fork"}));
        TestRecording recording;
        recording.launcher = {"unshare", "--pid", "--fork"};
        QCOMPARE(recording.run({"echo", "ran"}), 1);
        QCOMPARE(recording.output, "");
        QVERIFY2(recording.errors.contains("another PID namespace"), recording.errors);
    }

    void survivesAFullDisk()
    {
        SKIP_FOR(lackOfNamespaces({"--mount"}));
        TestRecording recording;
        recording.environment.insert("SCRIPT", R"(mkdir disk; mount -t tmpfs -o size=1m none disk || exit
            "$C" -o disk/run.wsrec --no-throttle -- sh -c '
                { head -c 700k /dev/zero >disk/filler; echo; } | "$S" wait calls 500000'
            echo $?; cp -r disk/run.wsrec .; cat /dev/zero >>disk/filler; "$C" -o disk/second -- "$S"; echo $?; ls disk)");
        runScript(recording, R"(unshare --mount sh -c "$SCRIPT")");
        QCOMPARE(recording.output, "waiting\ndone\n7\ndone\n7\nfiller\nrun.wsrec\n");
        QVERIFY2(recording.errors.contains("records because writing failed: No space left"), recording.errors);
        QVERIFY2(recording.errors.contains("runs without being recorded"), recording.errors);
        QVERIFY(callsOfWork(*recording.trace()) > 0);
    }

    void answersRequestsPastClientsThatMisbehave()
    {
        TestRecording recording;
        recording.start({recording.program("subject"), "calls", "8", "wait", "calls", "100"});
        QVERIFY(recording.waitForOutput("waiting"));
        std::optional<control::CollectorStatus> collector = recording.waitForCollector();
        QVERIFY(collector);
        QCOMPARE(collector->pid, recording.process.processId());
        QVERIFY(collector->command.ends_with(" calls 8 wait calls 100"));
        QCOMPARE(std::filesystem::status(collector->socket).permissions(), std::filesystem::perms(0600));

        std::vector<UniqueDescriptor> silent;
        for (int count = 0; count < 100; ++count)
            QVERIFY(silent.emplace_back(connectTo(*collector)));
        const std::string noise(100'000, 'x');
        for (const std::size_t size : {std::size_t{3}, noise.size()})
            send(connectTo(*collector).get(), noise.data(), size, MSG_NOSIGNAL);

        QCOMPARE(control::setMark(*collector, "phase two").value_or(""), "");
        QVERIFY(control::addCounter(*collector, "no-such").value_or("").find("no-such") != std::string::npos);
        const std::string counter = collector->counters.at(0);
        QCOMPARE(control::removeCounter(*collector, counter).value_or(""), "");
        QVERIFY(!control::refresh(*collector) && std::ranges::count(collector->counters, counter) == 0);
        QCOMPARE(control::addCounter(*collector, counter).value_or(""), "");
        QVERIFY(!control::refresh(*collector) && std::ranges::count(collector->counters, counter) == 1);

        kill(collector->pid, SIGSTOP);
        QTRY_COMPARE(stateOf(collector->pid), 'T');
        QVERIFY(control::setMark(*collector, "too late", control::Timeout(20)));
        kill(collector->pid, SIGCONT);

        QCOMPARE(control::stopRecording(*collector).value_or(""), "");
        QVERIFY(control::refresh(*collector));
        QCOMPARE(recording.finish(), subjectStatus);
        QVERIFY2(recording.errors.count('\n') == 1, recording.errors);
        const auto trace = recording.trace();
        QCOMPARE(callsOfWork(*trace), 8);
        QVERIFY(listInstants(*trace).find("phase two") != std::string::npos);
        QVERIFY(listInstants(*trace).find("too late") == std::string::npos);
    }

    void watchesAProcessUntilItEnds()
    {
        TestRecording subject;
        subject.startCommand({subject.program("subject"), "wait"});
        TestRecording recording;
        recording.start({"-p", QString::number(subject.process.processId())});
        QVERIFY(recording.waitForCollector());
        QCOMPARE(subject.finish(), subjectStatus);
        QCOMPARE(recording.finish(), 0);
        QVERIFY(factOf(*recording.trace(), "Command").ends_with(" wait"));
    }

    void watchesTheHostUntilInterrupted()
    {
        TestRecording recording;
        recording.start({"-a"});
        const std::optional<control::CollectorStatus> collector = recording.waitForCollector();
        QVERIFY(collector);
        kill(collector->pid, SIGINT);
        QCOMPARE(recording.finish(), 0);
        QVERIFY(!recording.trace()->counters.empty());
    }

    // Each defines launch(), which runs its arguments on three ranks.
    void joinsTheRanksOfOneLaunch_data()
    {
        QTest::addColumn<QString>("script");
        QTest::newRow("mpirun.openmpi") << R"(launch() { mpirun.openmpi --allow-run-as-root --oversubscribe \
            --bind-to none --mca oob_tcp_if_include lo --mca odls_base_sigkill_timeout 0 -n 3 "$@"; })";
        QTest::newRow("mpiexec.mpich")
            << R"(launch() { mpiexec.mpich -launcher fork -iface lo -hosts 127.0.0.1 -n 3 "$@"; })";
        QTest::newRow("bash") << R"(launch() { for rank in 0 1 2; do
            SLURM_JOB_ID=5 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=3 SLURM_PROCID=$rank "$@" & done; wait; })";
    }

    void joinsTheRanksOfOneLaunch()
    {
        SKIP_FOR(lackOfProgram(QTest::currentDataTag()));
        QFETCH(QString, script);
        TestRecording recording;
        runScript(recording, script + R"(
            launch "$C" -o run.wsrec -- sh -c '"$S" calls 10; true'
            launch "$C" -o run.wsrec -- echo ran
            launch "$C" -- true)");
        QCOMPARE(recording.output.count("done"), 3);
        QCOMPARE(recording.output.count("ran\n"), 0);
        QVERIFY2(recording.errors.contains("run.wsrec exists"), recording.errors);
        QVERIFY2(recording.errors.count("wrote") == 2, recording.errors);
        QCOMPARE(entriesOf(recording.file(".")), (QStringList{"run-2.wsrec", "run.wsrec"}));
        QCOMPARE(entriesOf(recording.file("run-2.wsrec"), "*.collector").size(), 3);
        QCOMPARE(callsOfWork(*recording.trace()), 30);
    }

    // The second host's clock is a day ahead, and each host has two ranks that run at the same time.
    void joinsHostsAndSamplesEachOnce()
    {
        SKIP_FOR(lackOfNamespaces({"--net", "--uts", "--time", "--fork"}));
        TestRecording recording;
        recording.environment.insert("HOST", R"(echo $0 >/proc/sys/kernel/hostname
            for rank; do PMI_SIZE=4 PMI_RANK=$rank "$C" -e 'net:::lo:rx:bytes' -- sh -c '
                : >up$PMI_RANK; until [ $(ls up* | wc -l) = 4 ]; do sleep 0.01; done; "$S" calls 10' & done; wait)");
        runScript(recording, R"(unshare --net --uts sh -c "$HOST" north 0 1 &
            unshare --net --uts --time --monotonic 86400 --fork sh -c "$HOST" south 2 3; wait)");
        QVERIFY2(recording.errors.count('\n') == 1, recording.errors);
        const auto trace = recording.trace();
        QCOMPARE(callsOfWork(*trace), 40);
        QCOMPARE(std::ranges::count(trace->counters, "net:::lo:rx:bytes", &Counter::name), 2);
        QVERIFY(trace->duration < 3600'000'000'000);
    }

    void recordsTheKernelInATimeNamespace()
    {
        TestRecording recording;
        const QStringList options{"--time", "--monotonic", "86400", "--fork"};
        SKIP_FOR(lackOfNamespaces(options));
        SKIP_FOR(lackOfPerfEvents());
        recording.launcher = QStringList{"unshare"} + options;
        QCOMPARE(recording.run({"--kernel", "--", recording.program("subject")}), subjectStatus);
        const auto trace = recording.trace();
        QVERIFY(listStates(*trace).find("page fault") != std::string::npos);
        QVERIFY(trace->duration < 3600'000'000'000);
    }

    // The first is read by the program, and the second is defined with root's access to tracefs.
    void dividesPrivilegeUnderSudo()
    {
        SKIP_FOR(lackOfRoot());
        SKIP_FOR(lackOfPerfEvents());
        TestRecording user(TestRecording::User::Ordinary);
        TestRecording root;
        const QString subject = user.program("subject");
        const QStringList arguments{"--metric", "page-faults", "--probe", subject + ":work", subject, "calls", "5"};
        if (root.run(arguments) != subjectStatus)
            QSKIP("uprobes are not available here");
        root.environment.insert("SUDO_UID", "65534");
        root.environment.insert("XDG_RUNTIME_DIR", user.file("."));
        root.startCommand(QStringList{user.collector(), "-o", user.path()} + arguments);
        QVERIFY2(root.finish() == subjectStatus, root.errors);
        const auto trace = user.trace();
        QCOMPARE(listProblems(*trace), "");
        QVERIFY(std::ranges::any_of(trace->counters, &Counter::isMetric));
        QCOMPARE(trace->kernelCoverage.probes.size(), 1);
    }

    void actsForTheCallerOfSudo()
    {
        SKIP_FOR(lackOfRoot());
        TestRecording user(TestRecording::User::Ordinary);
        TestRecording root;
        root.environment.insert("SUDO_UID", "65534");
        root.environment.insert("SUDO_GID", "65534");
        root.environment.insert("XDG_RUNTIME_DIR", user.file("."));
        root.startCommand({user.collector(), "-o", user.path(), "--", "sh", "-c", "id -u; id -G; \"$0\" calls 5 wait",
                           user.program("subject")});
        QVERIFY(root.waitForOutput("waiting"));
        QTRY_COMPARE(runScript(user, "find wideshot -name '*.socket' -user 65534 | grep -q ."), 0);
        QCOMPARE(root.finish(), subjectStatus);
        QCOMPARE(root.output, "65534\n65534\nwaiting\ndone\n");
        QCOMPARE(callsOfWork(*user.trace()), 5);
        QCOMPARE(runScript(user, "find run.wsrec ! -user 65534 -o ! -group 65534"), 0);
        QCOMPARE(user.output, "");

        // A link to a folder that only root may write to.
        QCOMPARE(chmod(qPrintable(root.file(".")), 0755), 0);
        QVERIFY(QFile::link(root.file("."), user.file("link")));
        root.startCommand({user.collector(), "-o", user.file("link/run.wsrec"), "--", "true"});
        QCOMPARE(root.finish(), 1);
        QCOMPARE(entriesOf(root.file(".")), QStringList());
    }
};

QTEST_GUILESS_MAIN(CollectTest)
#include "tst_collect.moc"
