#include "model/analysis/causes/waits.h"
#include "model/messages.h"
#include "tests/collectors/recording_test.h"

#include <QFile>
#include <QTest>

#include <map>

using namespace wideshot;
using namespace Qt::StringLiterals;

namespace {

// Tests name an MPI as Debian's commands do.
QStringList launcherOf(const QString &mpi, int ranks)
{
    const char *options = mpi == "openmpi"
                              ? "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 "
                                "--mca btl self,vader --mca osc sm --mca oob_tcp_if_include lo "
                                "--mca mpi_yield_when_idle 1 --mca io romio321"
                              : "mpiexec.mpich -launcher fork -iface lo -hosts 127.0.0.1 -genv UCX_TLS self,sm";
    return QString(options).split(' ') << "-n" << QString::number(ranks);
}

const char *lackOfProgram(const QString &path)
{
    return QFile::exists(path) ? nullptr : "This MPI, or its compiler, is not installed";
}

QString textOf(const std::string &text)
{
    return QString::fromStdString(text);
}

void listMessages(const Trace &trace, LaneId lane, QStringList &lines)
{
    for (std::size_t position = 0; position < trace.lanes[lane].receives.times.size(); ++position) {
        const Message each = receivedMessage(trace, lane, position);
        lines << QString("rank %1 in %2 from %3 on %4: tag %5, %6 bytes")
                     .arg(trace.rankOf(lane))
                     .arg(textOf(trace.names[receivingState(trace, each).value().name].text))
                     .arg(trace.rankOf(each.from))
                     .arg(textOf(trace.communicators[each.detail.communicator.value()]))
                     .arg(each.tag.value())
                     .arg(each.bytes.value());
    }
}

void listCollectives(const Trace &trace, LaneId lane, QStringList &lines)
{
    for (std::size_t position = 0; position < trace.lanes[lane].collectives.begins.size(); ++position) {
        const CollectivePart part = collectivePart(trace, lane, position);
        const Collective &whole = trace.collectives[part.collective];
        lines << QString("rank %1 in %2 of %3 on %4: root %5, %6 sent, %7 received")
                     .arg(trace.rankOf(lane))
                     .arg(textOf(trace.names[whole.name.value()].text))
                     .arg(whole.participants)
                     .arg(textOf(trace.communicators[whole.communicator.value()]))
                     .arg(whole.root ? trace.processes[*whole.root].rank : -1)
                     .arg(part.bytesSent.value_or(-1))
                     .arg(part.bytesReceived.value_or(-1));
    }
}

QStringList listingOf(const Trace &trace)
{
    QStringList lines;
    std::map<std::pair<std::int64_t, NameId>, int> calls;
    for (const Stack &stack : trace.stacks) {
        for (std::size_t position = 0; position < stack.eventCount(); ++position)
            calls[{trace.rankOf(stack.lane), trace.paths[stack.pathOf(position)].name}] += 1;
    }
    for (const auto &[call, events] : calls)
        lines << QString("rank %1 calls %2 %3")
                     .arg(call.first)
                     .arg(textOf(trace.names[call.second].text))
                     .arg(events / 2);
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        listMessages(trace, lane, lines);
        listCollectives(trace, lane, lines);
    }
    for (const Problem &problem : trace.problems)
        lines << textOf(problem.message);
    return lines;
}

// The lines that only one of the recording and the program's own scripts has.
QByteArray differenceFromScripts(const TestRecording &recording, const Trace &trace, int ranks)
{
    std::map<QString, int> surplus;
    for (const QString &line : listingOf(trace))
        ++surplus[line];
    for (int rank = 0; rank < ranks; ++rank) {
        QFile script(recording.file(QString("script.%1").arg(rank)));
        if (!script.open(QIODevice::ReadOnly) || script.atEnd())
            return "A script is missing";
        while (!script.atEnd())
            --surplus[script.readLine().trimmed()];
    }
    QString difference;
    for (const auto &[line, count] : surplus)
        difference += count == 0 ? QString() : QString("\n%1 x %2").arg(count).arg(line);
    return difference.toUtf8();
}

void addRowsOfMpis()
{
    QTest::addColumn<QString>("mpi");
    for (const char *mpi : {"openmpi", "mpich"})
        QTest::newRow(mpi) << mpi;
}

} // namespace

#define VERIFY_SCRIPTS(recording, trace, ranks)                                                                        \
    const QByteArray difference = differenceFromScripts(recording, trace, ranks);                                      \
    QVERIFY2(difference.isEmpty(), difference)

class TestMpi : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void recordsWhatProgramsDo_data()
    {
        QTest::addColumn<QString>("mpi");
        QTest::addColumn<QString>("name");
        QTest::addColumn<int>("ranks");
        for (const char *mpi : {"openmpi", "mpich"}) {
            for (const char *name :
                 {"messages", "collectives", "threads", "mpif_h", "use_mpi", "mpi_f08", "tool_inside", "tool_beside"})
                QTest::addRow("%s %s", mpi, name) << mpi << name << (name == "collectives"_L1 ? 3 : 2);
        }
    }

    void recordsWhatProgramsDo()
    {
        QFETCH(QString, mpi);
        QFETCH(QString, name);
        QFETCH(int, ranks);
        TestRecording recording;
        const QString program = recording.program(mpi + '/' + name);
        SKIP_FOR(lackOfProgram(program));
        QVERIFY2(recording.run(QStringList("--") << launcherOf(mpi, ranks) << program) == 0, recording.errors);
        VERIFY_SCRIPTS(recording, *recording.trace(), ranks);
        QCOMPARE(recording.output.count("the tool saw 1 barrier"), name.startsWith("tool") ? ranks : 0);
    }

    void findsLateSenderWithCollectorForEachRank_data() { addRowsOfMpis(); }

    void findsLateSenderWithCollectorForEachRank()
    {
        QFETCH(QString, mpi);
        TestRecording recording;
        const QString program = recording.program(mpi + "/late");
        SKIP_FOR(lackOfProgram(program));
        recording.launcher = launcherOf(mpi, 2);
        QVERIFY2(recording.run({"--", program}) == 0, recording.errors);
        const auto trace = recording.trace();
        VERIFY_SCRIPTS(recording, *trace, 2);

        const Waits &waits = waitsOf(*trace);
        QVERIFY2(waits.notes.empty(), waits.notes.empty() ? "" : waits.notes[0].c_str());
        std::vector<WaitTotal> totals = waitTotals(*trace, trace->wholeScope());
        std::erase_if(totals, [](const WaitTotal &total) { return total.kind != WaitKind::LateSender; });
        QCOMPARE(totals.size(), 1U);
        QCOMPARE(trace->rankOf(totals[0].lane), 0);
        QCOMPARE(trace->nameOfPath(totals[0].path).text, "MPI_Wait");
    }

    void givesEachLoadedLibraryItsOwnMpi_data() { addRowsOfMpis(); }

    void givesEachLoadedLibraryItsOwnMpi()
    {
        QFETCH(QString, mpi);
        TestRecording recording;
        const QString library = recording.program(mpi + "/late.so");
        SKIP_FOR(lackOfProgram(library));
        const QStringList command{recording.program("mpi_host"), library, recording.program("mpi_stubs.so")};
        QVERIFY2(recording.run(QStringList("--") << launcherOf(mpi, 2) << command) == 0, recording.errors);
        VERIFY_SCRIPTS(recording, *recording.trace(), 2);
        QCOMPARE(recording.output.count("the stub gave 42"), 2);
    }

    void leavesOtherProgramsAlone_data()
    {
        QTest::addColumn<QString>("library");
        QTest::addColumn<QStringList>("listing");
        QTest::newRow("stubs") << "mpi_stubs.so" << QStringList();
        QTest::newRow("unknown MPI")
            << "mpi_unknown.so"
            << QStringList("MPI calls were not recorded: the program's MPI is not compatible with Open MPI or MPICH.");
    }

    void leavesOtherProgramsAlone()
    {
        QFETCH(QString, library);
        TestRecording recording;
        QVERIFY2(recording.run({"--", recording.program("mpi_host"), recording.program(library)}) == 0,
                 recording.errors);
        QCOMPARE(recording.output, "weak 0, dlsym 0\nthe stub gave 42, weak 0\n");
        QTEST(listingOf(*recording.trace()), "listing");
    }
};

QTEST_GUILESS_MAIN(TestMpi)
#include "tst_mpi.moc"
