#include "app/commands/command.h"
#include "app/commands/run_export.h"
#include "model/build/trace_builder.h"
#include "tests/app/hostile_run.h"
#include "tests/app/report_text.h"
#include "tests/app/traced_program.h"
#include "tests/app/training_json.h"
#include "views/output/view_kinds.h"

#include <QDir>
#include <QImage>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>
#include <QXmlStreamReader>

#include <sys/syscall.h>

#include <cmath>
#include <csignal>
#include <random>

using namespace wideshot;

namespace {

constexpr int manyStates = 40'000;

struct Outcome
{
    int status = 0;
    QString out;
    QString errors;

    [[nodiscard]] QJsonDocument json() const { return QJsonDocument::fromJson(out.toUtf8()); }
};

QByteArray sample(const QString &name)
{
    QFile file(WIDESHOT_TEST_DATA "/command_line/" + name);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

// The values of some keys: "a,1 b,2".
QString valuesOf(const QJsonDocument &json, const QString &keys)
{
    QStringList rows;
    for (const auto &row : json.isArray() ? json.array() : QJsonArray{json.object()}) {
        QStringList values;
        for (const QString &key : keys.split(',')) {
            const QJsonValue value = row.toObject().value(key);
            values << (value.isUndefined() ? "absent"
                       : value.isNull()    ? "null"
                                           : value.toString(QString::number(value.toDouble())));
        }
        rows << values.join(',');
    }
    return rows.join(' ');
}

} // namespace

class TestCommandLine : public QObject
{
    Q_OBJECT

    // In the test's folder, with no display.
    void start(QProcess &shell, const QString &script) const
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        for (const char *name :
             {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE"})
            environment.remove(name);
        environment.insert("PATH", QFileInfo(WIDESHOT_PROGRAM).path() + ':' + environment.value("PATH"));
        shell.setProcessEnvironment(environment);
        shell.setWorkingDirectory(m_folder.path());
        shell.start("sh", {"-c", script});
    }

    [[nodiscard]] Outcome run(const QString &script) const
    {
        QProcess shell;
        start(shell, script);
        shell.closeWriteChannel();
        const bool hasExited = shell.waitForFinished(120'000) && shell.exitStatus() == QProcess::NormalExit;
        return {hasExited ? shell.exitCode() : -1, shell.readAllStandardOutput(), shell.readAllStandardError()};
    }

    void write(const QString &name, const QByteArray &content) const
    {
        QFile file(m_folder.filePath(name));
        QVERIFY(file.open(QIODevice::WriteOnly));
        file.write(content);
    }

    [[nodiscard]] QStringList entries() const { return QDir(m_folder.path()).entryList(QDir::Files | QDir::Hidden); }

    QTemporaryDir m_folder;
    // Two processes for a millisecond, with one message, one instant and one counter.
    QByteArray m_smallTrace = sample("small.json");

private Q_SLOTS:
    void initTestCase()
    {
        QVERIFY(QDir(m_folder.path()).mkdir("ranks"));
        write("t.json", m_smallTrace);
        write("ranks/0.json", m_smallTrace);
        QVERIFY(QDir(m_folder.path()).mkdir("damaged"));
        write("damaged/0.json", m_smallTrace);
        write("damaged/1.json", "\x01\x02");
        for (const auto &[name, link] : {std::pair{"dvm/jacobi-p2-nosync.sts.gz+", "sums"},
                                         {"dvm/mixed-p4.sts.gz+", "stamped"},
                                         {"tau/callpath-mpi3", "tau"},
                                         {"tau/ktau/Kprofile", "ktau"}})
            QVERIFY(QFile::link(QStringLiteral(WIDESHOT_TEST_DATA "/") + name, m_folder.filePath(link)));
        QVERIFY(QDir(m_folder.path()).mkdir("training"));
        write("training/0.json", trainingJson(0, 2, 5));
        write("training/1.json", trainingJson(1, 3, 5));
        for (const int number : {1, 2}) {
            write(QStringLiteral("job%1.json").arg(number), trainingJson(0, 2, 5, 100 * number));
            write(QStringLiteral("named%1.json").arg(number),
                  R"([{"ph":"M","pid":1,"name":"process_name","args":{"name":"rank 0"}},
                      {"ph":"M","pid":2,"name":"process_name","args":{"name":"rank 1"}},)" +
                      m_smallTrace.mid(1));
        }
        write("copy", m_smallTrace);
        write("hostile.json", sample("hostile.json"));
        write("perf.csv", "0.002000000,5,,faults,9,100.00,,\n");
        write("cut.json", m_smallTrace.chopped(30));
        write("empty.json", "");
        write("notes.txt", "Nothing like a trace.\n");
        QStringList states;
        for (int state = 0; state < manyStates; ++state) {
            states << QString(R"({"ph":"X","pid":%1,"tid":1,"ts":%2,"dur":%3,"name":"f%4"})")
                          .arg(state % 7)
                          .arg(state / 7 * 10)
                          .arg(state % 9)
                          .arg(state % 50);
        }
        write("many.json", '[' + states.join(",\n").toUtf8() + ']');
    }

    void saysThatTwoConvertedFilesHoldTheSameRanks()
    {
        const Outcome outcome = run("mkdir twice && wideshot convert t.json -o twice/a.json && "
                                    "cp twice/a.json twice/b.json && wideshot info twice --format json");
        QCOMPARE(valuesOf(QJsonDocument(outcome.json()["problems"].toArray()), "kind,count"), "repeated_rank,2");
    }

    void results_data()
    {
        QTest::addColumn<QString>("keys");
        QTest::addColumn<QString>("values");
        const auto row = [](const char *arguments, const char *keys, const char *values) {
            QTest::newRow(arguments) << keys << values;
        };
        const char *counts = "format,processes,lanes,states,instants,messages,counters,counter_samples,duration_s";
        row("info t.json", counts, "chrome-json,2,2,6,1,1,1,2,0.001");
        row("info - <t.json", "states", "6");
        row("info t.json ranks --no-cache --clocks raw --threads 1", "states", "12");
        row("info t.json --from 400us --to 0.0006", counts, "chrome-json,2,2,1,1,0,1,1,0.0002");
        row("info t.json --lanes 1", counts, "chrome-json,1,1,2,0,1,0,0,0.001");
        row("info t.json --name solve", counts, "chrome-json,2,2,2,0,0,0,0,0.001");
        row("info t.json perf.csv", "duration_s", "0.002");
        row("info --shift perf.csv=+1.5ms t.json --shift t.json=-1ms perf.csv", "duration_s", "0.0045");
        row("info --demo", "format", "wsrec");
        row("profile t.json --category 'sol|Send=IO,#102030' --category ^main=idle", "name,category",
            "main,idle MPI_Recv,communication solve,I/O MPI_Send,I/O");
        row("breakdown t.json --category solve=I/O --limit 1 2>/dev/null", "io_s", "0.0004");
        row("waits t.json --category MPI_=synchronization --limit 1", "kind,seconds", "late_sender,0.0005");
        row("counters t.json --ratio 'a/b=memory value / memory value' --name a/b", "name,samples,min,max",
            "a/b,2,1,1");
        row("profile t.json --metric time", "name,calls,exclusive_s",
            "main,2,0.00107 MPI_Recv,1,0.00052 solve,2,0.0004 MPI_Send,1,1e-05");
        row("profile t.json --name '^mpi_'", "name,category", "MPI_Recv,communication MPI_Send,communication");
        row("profile t.json --by lane --name main", "rank,inclusive_s,share", "0,0.001,0.59 1,0.001,0.48");
        row("profile t.json --by path --lanes 1", "level,path", "0,main 1,main > MPI_Recv");
        row("profile t.json --lanes 0 --lanes 1-9 --name main", "calls", "2");
        row("profile t.json --from 200us --to 0.4ms --lanes 0 --limit 1", "name,calls,inclusive_s,max_s",
            "solve,0,0.0002,null");
        row("events t.json --skip 3 --limit 2", "index,time_s,rank,kind,name,duration_s",
            "3,0.0001,0,enter,solve,0.0003 4,0.0002,1,enter,MPI_Recv,0.00052");
        row("events t.json --from 450us --to 500us", "index,kind,name", "6,instant,mark");
        row("events t.json --lanes 1 --name halo", "kind,bytes", "receive,null");
        row("events t.json --skip 999", "index", "");
        row("counters t.json", "rank,samples,min,mean,max,sum,unit", "0,2,10,20,30,null,null");
        row("counters t.json --samples --from 100us", "time_s,value", "0.00052,30");
        row("counters t.json --name cycles", "name", "");
        row("messages t.json", "from_rank,to_rank,count,bytes", "0,1,1,null");
        row("messages t.json --to 700us", "count", "");
        row("convert t.json -o whole.json.gz && gzip -t whole.json.gz && wideshot info whole.json.gz", counts,
            "chrome-json,2,2,6,1,1,1,2,0.001");
        row("convert t.json --from 200us --to 0.4ms --lanes 0 -o part.json 2>/dev/null && wideshot profile part.json "
            "--name solve 2>/dev/null",
            "name,calls,inclusive_s", "solve,0,0.0002");
        row("profile training --steps 3-4 --name ^cuda", "calls,inclusive_s", "4,2e-05");
        row("info training --steps 5- --lanes 1", "duration_s", "0.000101");
        row("steps --demo --steps 3-5 2>/dev/null", "step", "3 4 5");
        row("steps --demo --steps 12 --name ^MPI_Recv --lanes 1 2>/dev/null", "step", "12");
        row("steps training --by rank --steps 3 --name forward 2>/dev/null", "step,rank,seconds",
            "3,0,4e-05 3,1,4e-05");
        row("steps training --by rank --steps 2-3 --name gemm 2>/dev/null", "step,rank,seconds",
            "2,0,2e-06 2,1,null 3,0,3e-06 3,1,3e-06");
        row("convert training --steps 3-4 -o two.wshot 2>/dev/null && wideshot steps two.wshot --by rank 2>/dev/null",
            "step,seconds", "3,0.0001 3,0.0001 4,0.0001 4,0.0001");
        row("info sums", counts, "dvm,2,2,null,null,null,null,null,0.754885");
        row("info tau", "processes,states,instants,duration_s", "3,null,null,0.464238");
    }

    void results()
    {
        QFETCH(QString, keys);
        const Outcome outcome = run(QString("wideshot %1 --format json").arg(QTest::currentDataTag()));
        QCOMPARE(outcome.errors, "");
        QCOMPARE(outcome.status, 0);
        QVERIFY(!outcome.json().isNull());
        QTEST(valuesOf(outcome.json(), keys), "values");
    }

    void texts_data()
    {
        QTest::addColumn<QString>("wanted");
        const auto row = [](const char *script, const char *wanted) { QTest::newRow(script) << wanted; };
        row("wideshot --version", R"(^wideshot \d+\.\d+\.\d+\n$)");
        row("wideshot --help", R"(Commands:\n  info [\s\S]*--from TIME[\s\S]*Examples:)");
        row("wideshot help events", "--skip N");
        row("wideshot help record", "--max-size SIZE");
        row("wideshot record -o r.wsrec -- echo --help me 2>&1; rm -r r.wsrec", "^--help me\nwideshot: wrote r.wsrec");
        for (const QString command : {"info", "diagnose", "profile", "breakdown", "waits", "critical-path", "steps",
                                      "kernel", "events", "counters", "messages", "render"})
            row(qPrintable("wideshot " + command + " --help"), qPrintable("Examples:\n  wideshot " + command));
        row("wideshot info t.json", R"(Duration +1\.00 ms\n[\s\S]*States +6\n[\s\S]*Problems +none)");
        row("wideshot info t.json --format csv", "^format,.*duration_s\nchrome-json,.*,0.001000000\n$");
        row("wideshot profile t.json", R"(\nmain +computation +2 +2\.00 ms +1\.07 ms +53\.5%)");
        row("wideshot profile t.json --by path", "\nmain .*\n  MPI_Recv ");
        row("wideshot profile many.json --by path", "The costliest 30 of 50 rows");
        row("wideshot events many.json", R"(^(.+\n){31}\n30 of 80,000 rows.*--skip 30.*--limit all)");
        row("wideshot events many.json --limit all | wc -l", "^80001\n$");
        row("wideshot events many.json --format csv | wc -l", "^80001\n$");
        row("wideshot diagnose --demo", R"(Efficiency[\s\S]*1\. Straggler[\s\S]*rank 5.* burn)");
        row("wideshot diagnose --demo --name write_file --limit 1", R"(\n {4}.*rank 0.* write_file)");
        row("wideshot breakdown --demo --by process --interval burn", R"(^(.+\n){9}\nNote: )");
        row("wideshot convert t.json --from 200us --to 710us -o part.json 2>&1",
            R"(note: Clipped at an edge: \d states.\n.*note: Without their waits.*: 2 message ends.\n$)");
        row("wideshot steps training", R"(incomplete: step 6[\s\S]*Not every rank recorded step 2)");
        row("wideshot render training --steps 4-5 --format svg -o -", R"(>Step 4<[\s\S]*>Step 5<)");
        row("wideshot steps --demo --limit 3", "3 of 10 rows");
        row("wideshot info sums", R"(sums only[\s\S]*\nDVM version +5\.0)");
        row("wideshot messages many.json", "^No messages in the run.\n$");
        row("wideshot messages t.json -o m.CSV && cat m.CSV",
            "^from,from_rank,to,to_rank,count,bytes,time_s,longest_s\n");
        row("wideshot messages t.json -o m.tsv && cat m.tsv", "^from\tfrom_rank");
        row("wideshot messages t.json -o m.out && cat m.out", "^From ");
        row("wideshot messages t.json -o m.txt --format json && cat m.txt", R"(^\[\n\{"from")");
        row("echo first >log; wideshot messages t.json -o /dev/stdout >>log; cat log", "^first\nFrom ");
        row("mkfifo fifo; wideshot messages t.json -o fifo & cat fifo", "^From ");
        row("wideshot events many.json --format csv | head -1", "^index,time_s,lane,rank,kind,name,.*\n$");
        row("wideshot render training --format svg -o -", ">GPU queue depth<");
        row("wideshot render t.json -o t.svg --expand && cat t.svg", R"(<svg[\s\S]*>solve<)");
        row("wideshot render $PWD/ranks/. --format svg -o -", ">ranks<");
        row("wideshot render t.json --format pdf -o - | head -c 4", "^%PDF$");
    }

    void texts()
    {
        QFETCH(QString, wanted);
        const Outcome outcome = run(QTest::currentDataTag());
        QCOMPARE(outcome.errors, "");
        QCOMPARE(outcome.status, 0);
        QVERIFY2(outcome.out.contains(QRegularExpression(wanted)), qPrintable(outcome.out.left(2000)));
    }

    void reports_data()
    {
        QTest::addColumn<QString>("sections");
        QTest::addColumn<QString>("wanted");
        const auto row = [](const char *arguments, const char *sections, const char *wanted) {
            QTest::newRow(arguments) << sections << wanted;
        };
        const char *ofTrace = "Findings,Timeline,Breakdown,Profile,Counters";
        const char *ofChange = "Change,By name,By interval,Findings,Timelines";
        row("$PWD/t.json", ofTrace, R"(^t.json 0 to 1.00 ms, the whole run 2 lanes .* solve computation 2 400 µs)");
        row("t.json --from 200us --to 0.4ms --lanes 0 --threads 1", "Findings,Timeline,Breakdown,Profile,Counters",
            "200 µs to 400 µs of a run of 1.00 ms 1 of 2 lanes .* solve computation 0 200 µs 200 µs");
        row("t.json --name ^MPI_R", "Findings,Timeline,Breakdown,Profile",
            "Max MPI_Recv communication 1 [^a-z]*(µs [^a-z]*)+Made");
        row("training --steps 3-4", "Findings,Timeline,Breakdown,Profile,Counters,Steps", "2 steps of ProfilerStep");
        row("many.json", "Findings,Timeline,Breakdown,Profile", "The first 20 of 50 rows");
        row("--demo", "Findings,Timeline,Breakdown,Profile,Counters,Steps,Kernel time", "The straggler is rank 5");
        row("tau", "Findings,Breakdown,Profile,Counters", "^tau 3 lanes");
        row("sums", "Findings,Breakdown", "efficiency of 2 processors");
        row("perf.csv", "Counters", "faults");
        row("$PWD/damaged", "Findings,Timeline,Breakdown,Profile,Counters,Problems of the input", "Once: 1.json: ");
        row("t.json perf.csv", ofTrace, "^t.json and 1 other");
        row("training/0.json training/1.json", "Findings,Timeline,Breakdown,Profile,Counters,Steps",
            "^0.json and 1 other");
        row("t.json copy --one-run", ofTrace, "^t.json and 1 other .* 4 lanes");
        row("t.json copy", ofChange, "^t.json → copy .* B takes as long as A");
        row("$PWD/ranks $PWD/training", "Change,By name,By interval,Findings,Timelines", "^ranks → training ");
        row("ranks/0.json damaged/0.json", ofChange, "^ranks/0.json → damaged/0.json");
        row("training/0.json training/1.json --compare", ofChange, "^0.json → 1.json");
        row("job1.json job2.json", ofChange, "^job1.json → job2.json");
        row("named1.json named2.json", ofChange, "^named1.json → named2.json");
        row("tau t.json", ofChange, "^tau → t.json");
    }

    void reports()
    {
        QFETCH(QString, wanted);
        const Outcome outcome = run(QStringLiteral("wideshot report %1 -o -").arg(QTest::currentDataTag()));
        QVERIFY2(outcome.status == 0, qPrintable(outcome.errors));
        const QString text = reportText(outcome.out);
        QVERIFY2(text.contains(QRegularExpression(wanted)), qPrintable(text));
        QTEST(capturesIn(outcome.out, "<h2>(.*)</h2>").join(','), "sections");
        QVERIFY(!outcome.out.contains(m_folder.path()));
        for (const QString &address : capturesIn(outcome.out, "(?:src|srcset|href)=\"([^\"]*)\"")) {
            const QByteArray png = QByteArray::fromBase64(address.section("data:image/png;base64,", 1).toLatin1());
            QVERIFY(address.startsWith('#') ? outcome.out.contains("id=\"" + address.mid(1) + '"')
                                            : !QImage::fromData(png).isNull());
        }
    }

    void aReportComparesConvertedRunsOfTheSameRanks()
    {
        const Outcome outcome = run("wideshot convert training -o cut1.json && cp cut1.json cut2.json && "
                                    "wideshot report cut1.json cut2.json -o -");
        QVERIFY2(reportText(outcome.out).startsWith("cut1.json → cut2.json"), qPrintable(outcome.errors));
    }

    void compareWritesTheSameReport()
    {
        QCOMPARE(run("wideshot report ranks training -o one.html && wideshot compare ranks training -o two.html && "
                     "cmp one.html two.html")
                     .status,
                 0);
        const Outcome scaling = run("wideshot compare $PWD/t.json $PWD/many.json --scaling -o s.html && cat s.html");
        QVERIFY(reportText(scaling.out).contains("From 2 processors to 7 processors"));
        QVERIFY(!scaling.out.contains(m_folder.path()));
    }

    // Whatever a run's names are, its report has the same tags and attributes as with a plain one.
    void aReportKeepsNamesAsText()
    {
        const auto reportWith = [this](const QString &name) {
            QJsonArray events{
                QJsonObject{{"ph", "M"}, {"pid", 1}, {"name", "process_name"}, {"args", QJsonObject{{"name", name}}}},
                QJsonObject{{"ph", "X"}, {"pid", 1}, {"tid", 1}, {"ts", 0}, {"dur", 9}, {"name", name}},
                QJsonObject{{"ph", "E"}, {"pid", 1}, {"tid", 1}, {"ts", 10}, {"name", name}},
                QJsonObject{{"ph", "C"}, {"pid", 1}, {"ts", 1}, {"name", name}, {"args", QJsonObject{{"value", 1}}}}};
            const QString file = QString(name).remove('/') + ".named";
            write(file, QJsonDocument(events).toJson());
            const QString html = run("wideshot report ./*.named -o -").out;
            QFile::remove(m_folder.filePath(file));
            return html;
        };
        const auto tagsOf = [](QString html) {
            return capturesIn(html.remove(QRegularExpression("=\"[^\"<]*\"")), "<([^>]*)>");
        };
        const QString plain = reportWith("plain");
        QVERIFY(plain.contains("<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"));
        QVERIFY(!plain.contains("<script"));
        QStringList pieces{"<img src=x>", "</style>", "</title>", "\" id=\"", "&lt;", "{}", "<!--", "\x1b[2J"};
        std::mt19937 random(8);
        for (int trial = 0; trial < 3; ++trial) {
            std::ranges::shuffle(pieces, random);
            const QString html = reportWith(pieces.join('x'));
            QCOMPARE(tagsOf(html), tagsOf(plain));
            QVERIFY(reportText(html).contains(pieces.join('x').replace("\x1b", "\\x1b")));
            QVERIFY(!html.contains('\x1b'));
        }
    }

    void failures_data()
    {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("advice");
        const auto row = [](const char *script, int status, const char *advice) {
            QTest::newRow(script) << status << advice;
        };
        // Naming a missing file shows that the mistake is found before loading.
        row("wideshot porfile none.json", 2, "Did you mean 'profile'?");
        row("wideshot explain none.json", 2, "The commands are info, ");
        row("wideshot none.json profile", 2, "the command comes first");
        row("wideshot --format json info none.json", 2, "the command comes first");
        row("wideshot info ''", 2, "PATH is empty");
        row("wideshot convert none.json", 2, "needs a file to write");
        row("wideshot convert none.json -o run.otf2", 2, "end the name in .wshot");
        row("wideshot convert none.json -o out.json --name f", 2, "not by --name");
        row("wideshot convert tau -o out.json", 1, "only whole, as .wshot");
        row("wideshot convert stamped --lanes 0 -o out.wshot", 1, "only whole, as .wshot");
        row("wideshot convert t.json -o t.json", 1, "t.json");
        row("wideshot convert many.json --lanes 0 --from 9us --to 10us -o out.json", 1, "holds no events");
        row("wideshot report none.json", 2, "-o report.html");
        row("wideshot report none.json -o r.pdf", 2, "ends in .html");
        row("wideshot report none.json --compare -o r.html", 2, "needs two runs");
        row("wideshot report t.json ranks --compare --one-run -o r.html", 2, "not both");
        row("wideshot report copy -o copy", 1, "read from this file");
        row("ulimit -f 16; wideshot report t.json -o r.html", 1, "r.html: cannot be written");
        row("wideshot profile", 2, "needs the PATH");
        row("wideshot profile none.json --demo", 2, "not both");
        row("wideshot profile none.json --lane 0", 2, "Did you mean --lanes?");
        row("wideshot profile none.json --colour=red", 2, "no option --colour.");
        row("wideshot profile none.json --memory 1000", 2, "such as 500M or 2G");
        row("wideshot profile none.json --memory=0.1G", 2, "at least 128M.");
        row("wideshot render none.json -o p.png --memory 200M", 2, "at least 256M for windows and pictures");
        row("wideshot profile none.json --samples", 2, "an option of counters");
        row("wideshot profile none.json --from", 2, "--from needs a value");
        row("wideshot profile none.json --from soon", 2, "such as 1.5s");
        row("wideshot profile none.json --from -1s", 2, "from the run's start");
        row("wideshot profile none.json --from 2s --to 1s", 2, "must be later");
        row("wideshot profile none.json --lanes 3-1", 2, "as in 1-3");
        row("wideshot profile none.json --lanes one", 2, "such as 0-3,7");
        row("wideshot profile none.json --name '('", 2, "--name '('");
        row("wideshot profile none.json --threads 0", 2, "from 1 to");
        row("wideshot profile none.json --by host", 2, "name, path, lane, sample, part or launch");
        row("wideshot profile t.json --metric cycles", 2, "only metric is time");
        row("wideshot profile none.json --format ods", 2, "text, csv, json, tsv or xlsx");
        row("wideshot profile none.json -o p.gz", 2, ".csv");
        row("wideshot events none.json --limit -1", 2, "from 0 up");
        row("wideshot render none.json", 2, "-o timeline.png");
        row("wideshot render none.json -o p.jpg", 2, ".png, .svg or .pdf");
        row("wideshot render none.json -o p.png --size 800", 2, "1920x1080");
        row("wideshot render none.json -o p.png --size 9000x9000 --scale 2", 2, "16384");
        row("wideshot render none.json -o p.png --size 85x60cm", 2, "85x60mm");
        row("wideshot render none.json -o p.png --size nanxnanmm", 2, "85x60mm");
        row("wideshot render none.json -o p.png --size 85x60mm --scale 2", 2, "--dpi");
        row("wideshot render none.json -o p.png --size 15x15mm", 2, "too small for text of 7 pt");
        row("wideshot compare a.json b.json --title A", 2, "is for a picture");
        row("wideshot render none.json -o p.png --view pie", 2, "timeline, counters, profile");
        row("wideshot profile none.json --steps 5-3", 2, "as in 3-5");
        row("wideshot profile none.json --steps -3", 2, "such as 3-5");
        row("wideshot profile none.json --steps 3 --to 1s", 2, "--steps and --to both");
        row("wideshot profile training --steps 3-9", 2, "no step 9. The steps of ProfilerStep#N are 2-6.");
        row("wideshot profile training --steps 2 --lanes 1", 2, "these ranks have no step 2");
        row("wideshot profile t.json --steps 1", 2, "there are no steps");
        row("wideshot breakdown sums --steps 1", 2, "holds sums");
        row("wideshot profile t.json --lanes 0,7", 2, "no rank 7. Its ranks are 0-1.");
        row("wideshot info t.json perf.csv --shift perf.csv", 2, "such as perf.csv=+1.5ms");
        row("wideshot info t.json perf.csv --shift p.csv=1s", 1, "none of the run's sources");
        row("wideshot profile t.json --from 5", 2, "lasts only 1.00 ms");
        row("wideshot breakdown none.json --interval 0", 2, "needs a --by");
        row("wideshot breakdown t.json --by process --interval absent", 2, "or its row");
        row("wideshot render none.json -o p.png --bottom-up", 2, "an option of --view flame");
        row("wideshot render none.json -o p.png --show all", 2, "waits or critical-path");
        row("wideshot breakdown sums --from 1ms", 2, "without a time axis");
        row("wideshot diagnose stamped --to 1ms", 2, "sums over the whole run");
        row("wideshot counters tau --samples", 2, "Leave out --samples");
        row("wideshot events tau", 1, "no events. These commands work on it: info, diagnose, profile, breakdown");
        row("wideshot profile sums", 1, "work on it: info, diagnose, breakdown");
        row("wideshot critical-path stamped", 1, "no critical path");
        row("wideshot kernel t.json", 1, "no kernel data");
        row("wideshot render tau -o p.png", 1, "no timeline. Choose another --view: profile, breakdown, flame");
        row("wideshot render stamped --show waits -o p.png", 1, "Leave out --show");
        row("wideshot", 2, "no display");
        row("wideshot none.json", 1, "none.json");
        row("wideshot info none.json -o out.txt", 1, "none.json");
        row("wideshot info empty.json", 1, "empty.json");
        row("wideshot info notes.txt", 1, "notes.txt");
        row("wideshot render many.json --view counters -o c.png", 1, "no counters");
        row("wideshot profile none.json -o nowhere/p.csv", 1, "nowhere/p.csv: cannot be written");
        row("wideshot profile t.json -o ./t.json", 1, "read from this file");
        row("wideshot profile - -o t.json <t.json", 1, "read from this file");
        row("wideshot profile ranks -o ranks/0.json", 1, "read from this file");
        row("wideshot profile damaged -o damaged/1.json", 1, "read from this file");
        row("wideshot profile t.json >/dev/full", 1, "standard output: cannot be written");
        row("wideshot profile t.json >&-", 1, "standard output: cannot be written");
        row("wideshot --help >/dev/full", 1, "standard output: cannot be written");
        row("ulimit -f 64; wideshot events many.json -o e.csv", 1, "e.csv: cannot be written");
    }

    void failures()
    {
        QFETCH(QString, advice);
        const QStringList before = entries();
        const Outcome outcome = run(QTest::currentDataTag());
        QVERIFY2(outcome.errors.contains(advice) && outcome.errors.count('\n') == 1, qPrintable(outcome.errors));
        QTEST(outcome.status, "status");
        QCOMPARE(outcome.out, "");
        QCOMPARE(entries(), before);
        QCOMPARE(run("cat t.json ranks/0.json").out, QString(m_smallTrace).repeated(2));
    }

    void aConvertedRecordingKeepsItsKernelTimeAndCounters()
    {
        QCOMPARE(run("wideshot convert --demo -o demo.json").status, 0);
        for (const QString command : {"kernel", "kernel --by symbol", "counters", "breakdown", "messages"}) {
            const Outcome original = run("wideshot " + command + " --demo --format csv");
            QVERIFY(original.out.count('\n') > 1);
            QCOMPARE(run("wideshot " + command + " demo.json --format csv").out, original.out);
        }
    }

    void aFullDiskHarmsNoEarlierConversion()
    {
        for (const QString name : {"full.wshot", "full.json", "full.json.gz"}) {
            for (const QString part : {"", "--from 1ms"}) {
                write(name, "earlier");
                const QStringList before = entries();
                const Outcome outcome = run("ulimit -f 16; wideshot convert many.json " + part + " -o " + name);
                QCOMPARE(outcome.status, 1);
                QVERIFY(outcome.errors.contains(name + ": cannot be written") && outcome.errors.count('\n') == 1);
                QCOMPARE(entries(), before);
                QCOMPARE(run("cat " + name).out, "earlier");
            }
        }
    }

    void aKilledConversionLeavesTheEarlierFileOrAWholeOne_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QByteArray>("earlier");
        QTest::newRow("new") << "killed.wshot" << QByteArray();
        QTest::newRow("replacing") << "killed.wshot" << QByteArray("earlier");
        QTest::newRow("JSON") << "killed.json.gz" << QByteArray("earlier");
    }
    // Before each system call, from just before the first that writes.
    void aKilledConversionLeavesTheEarlierFileOrAWholeOne()
    {
        QFETCH(QString, name);
        QFETCH(QByteArray, earlier);
        struct Remains
        {
            std::vector<std::uint64_t> calls;
            QByteArray contents;
            QStringList others;
        };
        const auto convert = [&](std::size_t fatal) {
            const QTemporaryDir folder;
            QFile file(folder.filePath(name));
            if (!earlier.isEmpty() && file.open(QIODevice::WriteOnly))
                file.write(earlier);
            file.close();
            Remains remains{systemCallsOf({WIDESHOT_PROGRAM, "convert", m_folder.filePath("t.json").toStdString(),
                                           "--threads", "1", "--no-cache", "-o", file.fileName().toStdString()},
                                          fatal)
                                .value_or(std::vector<std::uint64_t>())};
            remains.contents = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
            remains.others = QDir(folder.path()).entryList(QDir::Files | QDir::Hidden);
            if (!remains.contents.isEmpty())
                remains.others.removeOne(name);
            return remains;
        };
        const Remains whole = convert(std::numeric_limits<std::size_t>::max());
        if (whole.calls.empty())
            QSKIP("This machine does not let one process trace another.");
        QVERIFY(whole.contents.size() > 100);
        const auto first = [&](std::uint64_t call) {
            return static_cast<std::size_t>(std::ranges::find(whole.calls, call) - whole.calls.begin());
        };
        if (first(SYS_linkat) == whole.calls.size())
            QSKIP("The temporary folder's file system has no unnamed files.");
        QVERIFY(first(SYS_write) < first(SYS_fdatasync) && first(SYS_fdatasync) < first(SYS_linkat));

        int untouched = 0;
        int drafts = 0;
        for (std::size_t fatal = first(SYS_write) - 10; fatal < whole.calls.size(); ++fatal) {
            const Remains remains = convert(fatal);
            QVERIFY(remains.contents == earlier || remains.contents == whole.contents);
            untouched += remains.contents == earlier ? 1 : 0;
            drafts += remains.others.isEmpty() ? 0 : 1;
            // Linux cannot put an unnamed file in the place of another in one step.
            QVERIFY(remains.others.isEmpty() || (!earlier.isEmpty() && fatal <= first(SYS_linkat) + 8));
        }
        QVERIFY(untouched > 10 && drafts <= 2);
    }

    void aConversionNeverReplacesItsSource()
    {
        QCOMPARE(
            run("mkdir own && cp t.json own && wideshot convert own -o own/run.wshot && ln -s run.wshot own/link.wshot")
                .status,
            0);
        const QString contents = "cat own/t.json own/run.wshot | cksum; ls -A own; wideshot profile own";
        const QString before = run(contents).out;
        QVERIFY(before.endsWith(run("wideshot profile t.json").out));
        for (const QString arguments :
             {"own/run.wshot -o own/run.wshot", "own/run.wshot --to 500us -o own/link.wshot",
              "- -o own/run.wshot <own/run.wshot", "own/run.wshot --to 500us -o own/t.json", "own -o own/t.json"}) {
            const Outcome outcome = run("wideshot convert " + arguments);
            QVERIFY2(outcome.status == 1 && outcome.errors.contains("Choose another name"), qPrintable(arguments));
            QCOMPARE(run(contents).out, before);
        }
        QVERIFY(run("cd own && wideshot convert t.json -o run.wshot && cd .. && "
                    "wideshot convert own/run.wshot --to 500us -o own/t.json")
                    .errors.contains("own/t.json: own/run.wshot was made from a file of this name"));
        QVERIFY(run("wideshot convert own -o own/copy.json").errors.contains("will open as a part of"));
    }

    // So large that it is verified as it is read, with the damage in its last samples.
    void damageThatIsFoundWhileWritingLeavesNothing()
    {
        TraceBuilder builder;
        CounterWriter &counter = builder.addSource({"samples", "otf2"}, {}).addCounter();
        for (Time time = 0; time < 1'500'000; ++time)
            counter.sample(time * 1000, std::sin(time));
        const auto trace = builder.finish();
        const QString large = m_folder.filePath("large.wshot");
        Progress progress;
        QVERIFY(
            exportRun(*trace, trace->wholeScope(), {0}, RunFormat::Wshot, large.toStdString(), {}, progress).empty());
        QFile file(large);
        QVERIFY(file.open(QIODevice::ReadWrite) && file.size() > 16 << 20 && file.seek(file.size() / 10 * 9));
        file.write("damage");
        file.close();

        write("out.wshot", "earlier");
        const QStringList before = entries();
        for (const QString arguments : {"-o out.wshot", "--from 1s -o out.wshot", "--from 1s -o out.json.gz"}) {
            const Outcome outcome = run("wideshot convert large.wshot " + arguments);
            QCOMPARE(outcome.status, 1);
            QVERIFY2(outcome.errors.contains("damaged") && outcome.errors.count('\n') == 1, qPrintable(outcome.errors));
            QCOMPARE(entries(), before);
            QCOMPARE(run("cat out.wshot").out, "earlier");
        }
        // A cut reads only what it holds.
        const Outcome early =
            run("wideshot convert large.wshot --to 1ms -o out.wshot && wideshot info out.wshot --format json");
        QCOMPARE(valuesOf(early.json(), "counter_samples"), "1000");
        QVERIFY(file.remove());
    }

    void problemsAreToldAndAreNoFailure()
    {
        const Outcome info = run("wideshot info cut.json --format json");
        QCOMPARE(info.status, 0);
        const QJsonObject problem = info.json()["problems"][0].toObject();
        QCOMPARE(problem.keys(), (QStringList{"count", "first", "kind", "message"}));
        const QString message = problem["message"].toString();
        QVERIFY(run("wideshot info cut.json").out.simplified().contains(message));
        const Outcome profile = run("wideshot profile cut.json");
        QVERIFY(profile.errors.contains(message) && !profile.out.contains(message));
    }

    void notesGoWithEveryFormat()
    {
        const Outcome text = run("wideshot breakdown --demo");
        QVERIFY(text.out.contains("\nNote: Insufficient parallelism is unknown"));
        QCOMPARE(text.errors, "");
        const Outcome json = run("wideshot breakdown --demo --format json --skip 1 --limit 1");
        QCOMPARE(valuesOf(json.json(), "level,insufficient_user_s"), "1,null");
        QVERIFY(json.errors.contains("note: Insufficient parallelism is unknown"));
    }

    void waitsOfSumsAreUnknown()
    {
        const Outcome outcome = run("wideshot waits sums --format json");
        QCOMPARE(outcome.status, 0);
        QCOMPARE(valuesOf(outcome.json(), "seconds"), "null null null null null null");
        QVERIFY(outcome.errors.contains("These commands work on it"));
        QCOMPARE(run("wideshot waits sums").out.count(" unknown\n"), 6);
    }

    void textFitsTheLine()
    {
        const QByteArray name = QByteArray("long::").repeated(40);
        QByteArray states;
        for (int depth = 0; depth < 25; ++depth) {
            states += QString(R"({"ph":"X","pid":1,"tid":1,"name":"%1%2","ts":%2,"dur":%3},)")
                          .arg(name)
                          .arg(depth)
                          .arg(100 - (2 * depth))
                          .toUtf8();
        }
        write("long.json", '[' + states);
        for (const QString command :
             {"profile", "profile --by path", "profile --by lane", "events", "breakdown", "breakdown --by process",
              "breakdown --by extremes", "collectives", "critical-path", "diagnose"}) {
            for (const QString input : {"long.json", "stamped", "--demo"}) {
                for (const QString &line : run("wideshot " + command + ' ' + input).out.split('\n'))
                    QVERIFY2(line.size() <= 120, qPrintable(command + ": " + line));
            }
        }
        QVERIFY(run("wideshot profile long.json --by path").out.contains("::24 "));
    }

    void namesStayText()
    {
        for (const QString command : {"info", "profile --by lane", "events", "", "info \x1b[2J", "info --\x1b[2J"}) {
            const Outcome outcome = run("wideshot " + command + " hostile.json");
            QVERIFY2(!outcome.errors.isEmpty() && !(outcome.out + outcome.errors).contains('\x1b'),
                     qPrintable(command));
        }
        QCOMPARE(run("wideshot profile hostile.json --format json").json()[0]["name"], "=1+1\x1b[2J\n\"</text>");
        QVERIFY(run("wideshot profile hostile.json --format csv").out.contains("\n\"'=1+1\\x1b[2J\\n\"\"</text>\","));
    }

    void everyCommandKeepsNamesText()
    {
        QVERIFY(QDir(m_folder.path()).mkdir("tagged"));
        writeHostileRun(m_folder.filePath("tagged").toStdString());
        QStringList asked{"info",
                          "compare tagged/*",
                          "compare --by interval tagged/*",
                          "profile --by path",
                          "profile --by lane",

                          "breakdown --by process",
                          "waits --by cause",
                          "counters --samples --limit 9"};
        for (const Command &command : commands()) {
            if (command.rows)
                asked << QString::fromUtf8(command.name);
        }
        for (const QString &command : asked) {
            for (const QString format : {"text", "csv", "json"}) {
                const Outcome outcome = run(QString("wideshot %1 tagged/* --format %2").arg(command, format));
                const QString what = command + " as " + format + ": ";
                QVERIFY2(outcome.errors.contains(shownTag), qPrintable(what + outcome.errors));
                QString out = outcome.out;
                if (format == "json")
                    out.replace("\\u001b\\u009b", "\\x1b\\x9b").replace("\\\\", "\\");
                QCOMPARE(what + faultsOfShown(out + outcome.errors).join(", "), what);
                QVERIFY2(format != "csv" || !out.contains(QRegularExpression("(^|[,\n])\"?[-=+@]«")), qPrintable(what));
            }
        }
        QVERIFY(run("wideshot events tagged/* --format json")
                    .json()[0]["lane"]
                    .toString()
                    .contains(QString::fromUtf8(hostileTag)));

        for (const ViewKind &kind : viewKinds()) {
            const QString view = QString::fromUtf8(kind.name);
            const Outcome outcome = run("wideshot render tagged/* -o tagged.svg --view " + view + " && cat tagged.svg");
            QXmlStreamReader svg(outcome.out);
            svg.readNextStartElement();
            const QString text = svg.readElementText(QXmlStreamReader::IncludeChildElements);
            QCOMPARE(view + svg.errorString() + faultsOfShown(text + outcome.errors).join(", "), view);
            QVERIFY2(text.contains(shownTag), qPrintable(view));
        }
        QVERIFY(!QFile::exists(m_folder.filePath("x")));
    }

    void threadsDoNotChangeResults()
    {
        for (const QString command :
             {"info", "profile", "profile --by path", "profile --by lane", "events", "counters --samples", "messages",
              "breakdown", "waits --by cause", "collectives", "critical-path", "diagnose", "steps"}) {
            for (const QString input : {"--demo", "many.json t.json"}) {
                const QString script = QString("wideshot %1 %2 --format csv --threads ").arg(command, input);
                const Outcome alone = run(script + '1');
                QCOMPARE(alone.status, 0);
                QVERIFY2(alone.out == run(script + '4').out, qPrintable(script));
            }
        }
    }

    void runLargerThanItsBudget()
    {
#ifdef __SANITIZE_ADDRESS__
        QSKIP("The sanitizer has its own operator new.");
#endif
        QString shuffled;
        for (qint64 number = 0; number < 200'000; ++number) {
            shuffled += QString(R"({"ph":"X","pid":%1,"tid":0,"name":"f%2","ts":%3,"dur":5})")
                            .arg(number % 200)
                            .arg(number)
                            .arg(number * 7919 % 200'000 * 10) +
                        '\n';
        }
        write("names", shuffled.toUtf8());
        const QString diagnose = "wideshot diagnose names.gz --format csv --no-cache";
        const Outcome free = run("gzip -1 names && ulimit -f 1 && " + diagnose);
        QCOMPARE(free.status, 0);
        const Outcome bounded = run(diagnose + " --memory 128M");
        QCOMPARE(bounded.status, 0);
        QCOMPARE(bounded.out + bounded.errors, free.out + free.errors);

        const Outcome withoutDisk = run("ulimit -f 1 && " + diagnose + " --memory 128M");
        QVERIFY(QFile::remove(m_folder.filePath("names.gz")));
        QCOMPARE(withoutDisk.status, 1);
        QCOMPARE(withoutDisk.errors.count('\n'), 1);
        QVERIFY2(withoutDisk.errors.contains("cannot grow: File too large. Set TMPDIR"),
                 qPrintable(withoutDisk.errors));
    }

    void summaryStandsInForTheWindow_data()
    {
        QTest::addColumn<QString>("environment");
        QTest::newRow("no display") << "";
        QTest::newRow("unusable display") << "DISPLAY=nonsense";
        QTest::newRow("unknown platform") << "QT_QPA_PLATFORM=nonsense";
    }

    void summaryStandsInForTheWindow()
    {
        QFETCH(QString, environment);
        const Outcome outcome = run(environment + " wideshot t.json");
        QCOMPARE(outcome.status, 0);
        QVERIFY2(outcome.errors.contains("no display") && outcome.errors.count('\n') == 1, qPrintable(outcome.errors));
        for (const char *wanted : {"States", "MPI_Recv", "Efficiency", "wideshot render t.json -o"})
            QVERIFY2(outcome.out.contains(wanted), wanted);
    }

    void figuresHaveTheirSizeOnPaper()
    {
        for (const QString command :
             {"render t.json", "compare t.json t.json --view timeline", "compare t.json t.json --scaling"}) {
            QCOMPARE(run("wideshot " + command + " --size 3.5x2in --palette print --title '<Mine>' -o p.svg").status,
                     0);
            QCOMPARE(run(R"(grep -c -e 'width="88.9mm" height="50.8mm"' -e '&lt;Mine&gt;' p.svg)").out, "2\n");
        }
        QCOMPARE(run("wideshot render t.json --size 3.5x2in -o p.png").status, 0);
        QCOMPARE(QImage(m_folder.filePath("p.png")).size(), QSize(1050, 600));
    }

    void xlsxGoesToFilesAndPipesButNoTerminal()
    {
        for (const QString command : {"info t.json", "profile t.json", "compare t.json t.json"}) {
            QCOMPARE(run("wideshot " + command + " -o t.xlsx && grep -ac xl/workbook.xml t.xlsx").status, 0);
            QCOMPARE(run("wideshot " + command + " --format xlsx | grep -ac xl/workbook.xml").status, 0);
            const Outcome onTerminal = run("script -qec 'wideshot " + command + " --format xlsx' /dev/null");
            QCOMPARE(onTerminal.status, 2);
            QVERIFY(onTerminal.out.contains("-o table.xlsx"));
        }
    }

    void everyOptionChangesThePicture()
    {
        QList<QImage> pictures;
        for (const QString options :
             {"", "--theme dark", "many.json", "many.json --expand", "--lanes 1", "--to 500us", "--name solve",
              "--view counters", "--view profile", "--view profile --name MPI", "--scale 2", "--palette print",
              "--title Mine", "--title ''", "--no-legend", "--dpi 200", "--text-size 12"}) {
            const Outcome outcome = run("DISPLAY=nonsense wideshot render t.json --size 640x400 -o p.png " + options);
            QCOMPARE(outcome.out + outcome.errors, "");
            QCOMPARE(outcome.status, 0);
            const QImage picture(m_folder.filePath("p.png"));
            QCOMPARE(picture.size(), QSize(640, 400) * (options == "--scale 2" ? 2 : 1));
            QVERIFY2(!pictures.contains(picture), qPrintable(options));
            pictures << picture;
        }
    }

    void everyViewHasItsOwnPicture()
    {
        QList<QImage> pictures;
        for (const QString options : {"--demo",
                                      "--demo --show waits",
                                      "--demo --show waits,critical-path",
                                      "--demo --view summary",
                                      "--demo --view steps",
                                      "--demo --view step-map",
                                      "--demo --view step-map --name burn",
                                      "--demo --view breakdown",
                                      "--demo --view breakdown --interval burn",
                                      "--demo --view flame",
                                      "--demo --view flame --bottom-up",
                                      "--demo --view histogram",
                                      "--demo --view histogram --name MPI_Send",
                                      "--demo --view matrix",
                                      "--demo --view matrix --amount time",
                                      "--demo --view mountain",
                                      "--demo --view kernel",
                                      "sums --view breakdown",
                                      "tau --view profile",
                                      "ktau --view kernel",
                                      "ktau --view kernel --with-children"}) {
            const Outcome outcome = run("wideshot render --size 800x500 -o p.png " + options);
            QVERIFY2(outcome.status == 0, qPrintable(options + ": " + outcome.errors));
            const QImage picture(m_folder.filePath("p.png"));
            QVERIFY2(picture.size() == QSize(800, 500) && !pictures.contains(picture), qPrintable(options));
            pictures << picture;
        }
    }

    void signalEndsItAndLeavesNoFile()
    {
        const QStringList before = entries();
        QProcess program;
        start(program, "exec wideshot events - -o e.csv");
        // More than a pipe holds, so the program is reading once it has all been written.
        program.write("[" + QByteArray(R"({"ph":"i","pid":1,"tid":1,"ts":0,"name":"a"},)").repeated(10'000));
        while (program.bytesToWrite() > 0)
            QVERIFY(program.waitForBytesWritten());
        kill(static_cast<pid_t>(program.processId()), SIGTERM);
        QVERIFY(program.waitForFinished());
        QCOMPARE(program.exitStatus(), QProcess::CrashExit);
        QCOMPARE(entries(), before);
    }

    void listsTheRunsOfAnArchive()
    {
        QCOMPARE(run("mkdir -p two/a 'two/b c' && for d in two/*; do cp tau/profile.* \"$d\"; done && "
                     "tar czf two/all.tgz two/a 'two/b c' && cp two/all.tgz two/copy")
                     .status,
                 0);
        const Outcome listed = run("wideshot info two/all.tgz");
        QCOMPARE(listed.status, 1);
        QCOMPARE(listed.errors, "wideshot: two/all.tgz/two: the folder holds several runs. Open one of them:\n"
                                "  two/all.tgz/two/a  # tau-profile\n  'two/all.tgz/two/b c'  # tau-profile\n");
        QCOMPARE(run("wideshot info " + listed.errors.split('\n').at(2)).status, 0);
        QCOMPARE(
            run("cat two/all.tgz | wideshot info $(wideshot info - <two/all.tgz 2>&1 | sed -n '2s/#.*//p')").status, 0);
        QCOMPARE(run("wideshot profile two/all.tgz/two/a -o two/all.tgz").status, 1);
        QCOMPARE(run("cmp two/all.tgz two/copy").status, 0);
    }

    void leavesNothingUnpacked()
    {
        // The archive never ends, so the signal comes while it is unpacked.
        const Outcome stopped = run(R"sh(mkdir unpacking; cd unpacking; mkdir tmp; mkfifo pipe; export TMPDIR=$PWD/tmp
            for signal in TERM KILL; do
                exec 3<>pipe; wideshot info pipe 3>&- & tar cf - -b 2000 -C .. t.json >&3
                until [ -n "$(ls tmp)" ]; do sleep 0.01; done; sleep 0.1; kill -$signal $!; wait; exec 3>&-
                for try in $(seq 500); do [ -z "$(ls tmp)" ] && break; sleep 0.01; done; ls tmp
            done
            mkdir -p tmp/wideshot-unpacked-$(uname -n).left/0 tmp/other/0
            tar cf - -C .. t.json | wideshot info - >/dev/null; ls tmp)sh");
        QCOMPARE(stopped.out, "other\n");
    }

    void refusesWhatIsPastALimit_data()
    {
        QTest::addColumn<QString>("writer");
        QTest::addColumn<QString>("limit");
        const QString log = "echo -3 0 0 1 0 0; echo 1 0 0 0 0 5; ";
        QTest::newRow("line") << log + "yes x | tr -d '\\n'" << "limit of 4.00 MiB";
        QTest::newRow("name") << R"(printf '[{"ph":"i","ts":0,"name":"%01100000d"}]' 0)" << "limit of 1.00 MiB";
        QTest::newRow("depth") << R"(echo '[{"ph":"i","ts":9},'; yes '{"ph":"B","ts":0,"name":"a"},' | head -n 1000001)"
                               << "limit of 1,000,000 levels";
        QTest::newRow("lanes") << log + "seq -f '1 %.0f 0 0 0 5' 3000000" << "limit of 1,000,000 lanes";
        QTest::newRow("growth")
            << R"(head -c 4000000 /dev/zero | tr '\0' ' ' | gzip >limits/piece; echo '[{"ph":"i","ts":0},' | gzip; while cat limits/piece; do :; done)"
            << "limit of 500 times";
        QTest::newRow("a sparse file") << "truncate -s 100G limits/holes; tar cSf - limits/holes; rm limits/holes"
                                       << "limit of 500 times";
    }
    void refusesWhatIsPastALimit()
    {
        QFETCH(QString, writer);
        QFETCH(QString, limit);
#ifdef __SANITIZE_ADDRESS__
        const QString caps = "ulimit -t 100";
#else
        const QString caps = "ulimit -t 15; ulimit -d 2000000";
#endif
        const Outcome refused =
            run("mkdir -p limits; (" + writer + ") 2>/dev/null | (" + caps + "; wideshot info --threads 2 -)");
        QVERIFY2(refused.errors.contains(limit) && refused.errors.count('\n') == 1, qPrintable(refused.errors));
        QCOMPARE(refused.status, 1);
    }
};

QTEST_GUILESS_MAIN(TestCommandLine)
#include "tst_command_line.moc"
