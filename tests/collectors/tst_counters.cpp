#include "collectors/counters/counter_list.h"
#include "collectors/counters/event_series.h"
#include "collectors/counters/network_counters.h"
#include "collectors/counters/ratio_counter.h"
#include "collectors/counters/usage_account.h"
#include "collectors/tracefs/tracefs.h"
#include "loaders/open_run.h"
#include "model/trace.h"
#include "tests/collectors/recording_test.h"
#include "tests/support/counter_at.h"

#include <QDir>
#include <QFile>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QTest>

#include <sched.h>

#include <random>

using namespace wideshot;
using User = TestRecording::User;

Q_DECLARE_METATYPE(User)

namespace {

std::vector<const Counter *> seriesOf(const Trace &trace, const std::string &name)
{
    std::vector<const Counter *> series;
    for (const Counter &counter : trace.counters) {
        if (counter.name == name)
            series.push_back(&counter);
    }
    return series;
}

// Ascending.
std::vector<double> growthsOf(const Trace &trace, const std::string &name)
{
    std::vector<double> growths;
    for (const Counter *counter : seriesOf(trace, name))
        growths.push_back(counterStatistics(*counter, {0, maxTime}).sum.value_or(0));
    std::ranges::sort(growths);
    return growths;
}

double sumOf(const Trace &trace, const std::string &name)
{
    const std::vector<double> growths = growthsOf(trace, name);
    return std::accumulate(growths.begin(), growths.end(), 0.0);
}

// Lets the lasting child of `usage family` work once it has a series, and end once that has grown by `growth`.
void leadFamily(TestRecording &recording, const std::string &name, double growth)
{
    QVERIFY2(recording.waitForOutput("\n"), recording.process.readAllStandardError());
    const auto growthOfChild = [&]() -> std::optional<double> {
        const auto trace = recording.trace();
        for (const Counter *counter : seriesOf(*trace, name)) {
            if (counter->owner.ends_with(' ' + recording.output.trimmed().toStdString()))
                return counterStatistics(*counter, {0, maxTime}).sum.value_or(0);
        }
        return std::nullopt;
    };
    QTRY_VERIFY_WITH_TIMEOUT(growthOfChild(), 20'000);
    recording.process.write("\n");
    QTRY_COMPARE_WITH_TIMEOUT(growthOfChild().value_or(0), growth, 20'000);
}

// Its values, with a bar for each break.
QString listed(const Counter &counter)
{
    QStringList words;
    for (std::size_t sample = 0, next = 0; sample < counter.size(); ++sample) {
        if (next < counter.breaks.size() && counter.breaks[next] == static_cast<std::int64_t>(sample)) {
            words << "|";
            ++next;
        }
        words << QString::number(counter.value(sample), 'g', 15);
    }
    return words.join(' ');
}

#define VERIFY_WITHIN(value, low, high)                                                                                \
    QVERIFY2((value) >= (low) && (value) <= (high), QByteArray::number(double(value)))

// A Collector file that the test writes itself.
class OwnFile
{
public:
    OwnFile()
    {
        QDir().mkdir(m_folder.filePath("run.wsrec"));
        const wsrec::FileHeader identity{.collector = 1, .pid = getpid()};
        if (m_writer.create(qPrintable(m_folder.filePath("run.wsrec/host.1.collector")), identity, nullptr) == 0)
            m_writer.write<wsrec::Record::Host>(clockTime(), clockTime(CLOCK_REALTIME), "host", "boot");
    }

    [[nodiscard]] QString file(const QString &name) const { return m_folder.filePath(name); }

    std::shared_ptr<const Trace> trace()
    {
        m_writer.close();
        return openRun(m_folder.filePath("run.wsrec").toStdString());
    }

    CounterLog log{&m_writer};
    CounterSelection selection;

private:
    QTemporaryDir m_folder;
    wsrec::RecordWriter m_writer;
};

// A file like /proc/net/dev, in which column n of an interface holds its number plus n.
void writeInterfaces(const QString &path, const std::vector<std::pair<QString, qulonglong>> &interfaces)
{
    QString text = "Inter-|   Receive  |  Transmit\n face |bytes    packets|bytes    packets\n";
    for (const auto &[name, number] : interfaces) {
        text += name.rightJustified(6) + ':' + QString::number(number);
        for (int column = 1; column < 16; ++column)
            text += "  " + QString::number(number + column);
        text += '\n';
    }
    QFile file(path);
    QVERIFY(file.open(QIODevice::WriteOnly) && file.write(text.toUtf8()) > 0);
}

void spinFor(std::uint64_t nanoseconds)
{
    for (const std::uint64_t end = clockTime(CLOCK_THREAD_CPUTIME_ID) + nanoseconds;
         clockTime(CLOCK_THREAD_CPUTIME_ID) < end;) {
    }
}

const char *lackOfTracepoints()
{
    return lackOfRoot() != nullptr                         ? lackOfRoot()
           : lackOfPerfEvents() != nullptr                 ? lackOfPerfEvents()
           : !tracefs::idOf("syscalls:sys_enter_pwrite64") ? "The tracepoints of system calls cannot be read"
                                                           : nullptr;
}

} // namespace

class CountersTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void initTestCase()
    {
        // So that libpfm4 encodes the events of processors that are not here.
        qputenv("LIBPFM_ENCODE_INACTIVE", "1");
        QCOMPARE(encodeEvent("task-clock").attributes.config, PERF_COUNT_SW_TASK_CLOCK);
        qunsetenv("LIBPFM_ENCODE_INACTIVE");
    }

    void encodesHardwareEvents_data()
    {
        QTest::addColumn<int>("type");
        QTest::addColumn<int>("config");
#if defined(__x86_64__)
        QTest::newRow("skl::INST_RETIRED:ANY_P") << 4 << 0xc0;
        QTest::newRow("skl::MEM_LOAD_RETIRED:L1_MISS") << 4 << 0x8d1;
        QTest::newRow("icl::BR_MISP_RETIRED:ALL_BRANCHES") << 4 << 0xc5;
        QTest::newRow("amd64_fam19h_zen3::RETIRED_INSTRUCTIONS:u") << 4 << 0xc0;
#endif
        QTest::newRow("PAPI_TOT_CYC") << 0 << 0;
        QTest::newRow("papi_tot_ins:u") << 0 << 1;
        QTest::newRow("PAPI_REF_CYC") << 0 << 9;
        QTest::newRow("PAPI_BR_MSP") << 0 << 5;
        QTest::newRow("PAPI_L1_DCM") << 3 << 0x10000;
        QTest::newRow("PAPI_TLB_IM") << 3 << 0x10004;
    }

    void encodesHardwareEvents()
    {
        const QString name = QTest::currentDataTag();
        const CountedEvent event = encodeEvent(name.toStdString());
        QTEST(static_cast<int>(event.attributes.type), "type");
        QTEST(static_cast<int>(event.attributes.config), "config");
        QCOMPARE(event.attributes.exclude_kernel != 0, name.endsWith(":u"));
        QCOMPARE(event.choosesModes, name.endsWith(":u"));
        QCOMPARE(event.description.find("approximated") != std::string::npos,
                 name.contains(QRegularExpression("PAPI_(BR|L1|TLB)")));
    }

    void parsesLists()
    {
        const std::vector<CounterItem> expected{{{"a:u"}}, {{"b", "c"}, true, true},      {{"d"}, false, true},
                                                {{"e"}},   {{"net:::eth0.100:rx:bytes"}}, {{"net:::a.rx.b:tx:*"}}};
        QVERIFY(parseCounterList("a:u,{b, c}@thread,, d@thread,e@process,eth0.100.rx.bytes,net:::a.rx.b:tx:*,") ==
                expected);
        for (const char *wrong : {"{a,b", "a}", "{}", "{a,{b}}", "a@core", "@thread"})
            QVERIFY_THROWS_EXCEPTION(RecordError, (void)parseCounterList(wrong));
    }

    void refusesBeforeStarting_data()
    {
        QTest::addColumn<QString>("advice");
        QTest::newRow("page-fualts") << "Did you mean page-faults?";
        QTest::newRow("PAPI_TOT_CYK") << "Did you mean PAPI_TOT_CYC?";
        QTest::newRow("net:::lo:rx:byte") << "Did you mean net:::lo:rx:bytes?";
        QTest::newRow("net:::*:rx:nothing") << "no network interface";
        QTest::newRow("nothing-of-the-kind") << "wideshot list-counters";
        QTest::newRow("context-switches:u") << "always be 0";
        QTest::newRow("{task-clock,page-faults") << "{NAME,NAME}";
        QTest::newRow("cpu-time@thread") << "task-clock";
    }

    void refusesBeforeStarting()
    {
        QFETCH(const QString, advice);
        TestRecording recording;
        QCOMPARE(recording.run({"-e", QTest::currentDataTag(), "--", "echo", "started"}), 1);
        QVERIFY2(recording.errors.contains(advice.toUtf8()) && recording.errors.count('\n') == 1, recording.errors);
        QVERIFY(recording.output.isEmpty() && !QFile::exists(recording.path()));
    }

    void recordsWhatItListsAsAvailable_data()
    {
        QTest::addColumn<User>("user");
        QTest::newRow("this user") << User::Current;
        QTest::newRow("an ordinary user") << User::Ordinary;
    }

    void recordsWhatItListsAsAvailable()
    {
        QFETCH(const User, user);
        TestRecording listing(user);
        listing.startCommand({listing.collector(), "--list-counters"});
        QCOMPARE(listing.finish(), 0);
        for (const QByteArray name : {"cycles", "PAPI_TOT_INS", "task-clock", "cpu-migrations", "net:::lo:tx:colls"}) {
            const qsizetype place = listing.output.indexOf('\n' + name + '\t');
            QVERIFY2(place > 0, name);
            const QByteArray reason = listing.output.mid(place, 1000).split('\t')[2];
            TestRecording recording(user);
            QCOMPARE(recording.run({"-e", name, "--", "true"}), reason.isEmpty() ? 0 : 1);
            QVERIFY2(recording.errors.contains(reason), recording.errors);
            if (reason.isEmpty())
                QVERIFY2(!seriesOf(*recording.trace(), name.toStdString()).empty(), name);
        }
    }

    void defaultsAddUpOverThreadsAndChildren_data()
    {
        QTest::addColumn<User>("user");
        QTest::addColumn<bool>("hasPerf");
        QTest::newRow("this user") << User::Current << true;
        QTest::newRow("an ordinary user") << User::Ordinary << true;
        QTest::newRow("without perf_event_open") << User::Ordinary << false;
    }

    void defaultsAddUpOverThreadsAndChildren()
    {
        QFETCH(const User, user);
        QFETCH(const bool, hasPerf);
        TestRecording recording(user);
        if (!hasPerf)
            recording.launcher = {recording.program("usage"), "without-perf"};
        recording.start({"-I", "10ms", "--", recording.program("usage"), "family", "3000"});
        leadFamily(recording, "io:written", 3000 * 1000);
        QVERIFY2(recording.finish() == 0, recording.errors);
        const auto trace = recording.trace();
        QCOMPARE(sumOf(*trace, "io:written"), 5 * 3000 * 1000.0);
        VERIFY_WITHIN(sumOf(*trace, "page-faults"), 5 * 3000, 5 * 3000 + 1000);
        QVERIFY(sumOf(*trace, "context-switches") >= 5 * 30);
        QVERIFY(std::ranges::count(growthsOf(*trace, "io:written"), 3000 * 1000.0) >= 1);
        QVERIFY(std::abs(sumOf(*trace, "cpu-time:user") + sumOf(*trace, "cpu-time:system") -
                         sumOf(*trace, "cpu-time")) < 1e-6);
        const auto holdsPages = [](const Counter *memory) {
            return counterStatistics(*memory, {0, maxTime}).max >= 2500.0 * getpagesize();
        };
        QVERIFY(std::ranges::any_of(seriesOf(*trace, "memory:resident"), holdsPages));
        QVERIFY(trace->problems.empty());
    }

    void leavesAChildItsLastMoments()
    {
        TestRecording recording;
        QCOMPARE(recording.run({"--", "sh", "-c", "\"$0\" late 500; true", recording.program("usage")}), 0);
        QCOMPARE(growthsOf(*recording.trace(), "io:written"), (std::vector<double>{0, 500 * 1000}));
    }

    void followsADaemonButNoStranger()
    {
        // The stranger starts later, and has the same adopter.
        TestRecording recording;
        const QString script = R"(mkfifo begun ended
            "$0" -- sh -c 'echo >begun; ("$0" late 500 &) | cat; read line <ended' "$1" &
            read line <begun; ("$1" late 70 &) | cat; echo >ended; wait)";
        recording.startCommand({"sh", "-c", script, recording.collector(), recording.program("usage")});
        QCOMPARE(recording.finish(), 0);
        std::vector<double> written = growthsOf(*recording.trace(), "io:written");
        std::erase_if(written, [](double bytes) { return bytes < 1000; });
        QCOMPARE(written, std::vector<double>{500 * 1000});
    }

    void knowsCpuTimeOfABriefProgram()
    {
        TestRecording recording;
        QCOMPARE(recording.run({"-I", "1s", "--", recording.program("usage"), "spin", "13"}), 0);
        const auto trace = recording.trace();
        const Counter &time = *seriesOf(*trace, "cpu-time").at(0);
        // Its exit takes a little more.
        VERIFY_WITHIN(time.value(time.size() - 1) - recording.output.toDouble(), 0, 0.005);
    }

    // Children end at random, and are reaped before or after their parent is read.
    void accountsHoldEverythingOnce()
    {
        std::mt19937 random(4);
        UsageAccount parent;
        std::uint64_t reaped = 0;
        std::uint64_t ofChildren = 0;
        std::uint64_t shown = 0;
        for (int sample = 0; sample < 1000; ++sample) {
            const bool isLate = random() % 2 == 0;
            const std::uint64_t seen = sample < 998 && random() % 3 == 0 ? random() % 1000 : 0;
            const std::uint64_t whole = seen + (sample < 998 ? random() % 50 : 0);
            parent.setReaped(Usage::Faults, reaped + (isLate ? 0 : whole));
            reaped += whole;
            if (UsageAccount child; seen > 0) {
                child.setOwn(Usage::Faults, seen);
                ofChildren += child.settle()[Usage::Faults].value();
                parent.credit(child);
            }
            const std::uint64_t before = std::exchange(shown, parent.settle()[Usage::Faults].value());
            QVERIFY(shown >= before && shown + ofChildren <= reaped);
        }
        QCOMPARE(shown + ofChildren, reaped);
    }

    void countsAsPerfStatDoes()
    {
        SKIP_FOR(lackOfTracepoints());
        SKIP_FOR(lackOfNamespaces({"--mount"}));
        if (QStandardPaths::findExecutable("perf").isEmpty())
            QSKIP("perf is not installed");
        const QString events = "syscalls:sys_enter_pwrite64,page-faults";
        TestRecording peer;
        // perf mounts tracefs, and leaves it so.
        peer.startCommand(
            {"unshare", "--mount", "perf", "stat", "-x,", "-e", events, peer.program("usage"), "family", "3000"});
        if (peer.finish() != 0)
            QSKIP("perf does not work here");
        const QList<QByteArray> lines = peer.errors.trimmed().split('\n');
        const auto countOfPeer = [&](int line) {
            return lines.value(lines.size() - 2 + line).split(',').front().toDouble();
        };

        TestRecording recording;
        recording.start({"-I", "10ms", "-e", '{' + events + '}', "--", recording.program("usage"), "family", "3000"});
        leadFamily(recording, "syscalls:sys_enter_pwrite64", 3000);
        QCOMPARE(recording.finish(), 0);
        const auto trace = recording.trace();
        QCOMPARE(countOfPeer(0), 5 * 3000.0);
        QCOMPARE(sumOf(*trace, "syscalls:sys_enter_pwrite64"), countOfPeer(0));
        QVERIFY(std::ranges::count(growthsOf(*trace, "syscalls:sys_enter_pwrite64"), 3000.0) >= 1);
        // Loading the probe takes some.
        VERIFY_WITHIN(sumOf(*trace, "page-faults") - countOfPeer(1), -20, 100);
    }

    void countsByThread()
    {
        SKIP_FOR(lackOfPerfEvents());
        TestRecording recording(User::Ordinary);
        const int status = recording.run(
            {"-e", "{task-clock,minor-faults}@thread", "--", recording.program("usage"), "family", "3000"});
        if (recording.errors.contains("perf_event_paranoid"))
            QSKIP("Only root may use perf_event_open");
        QCOMPARE(status, 0);
        const auto trace = recording.trace();
        const std::vector<double> faults = growthsOf(*trace, "minor-faults");
        QCOMPARE(faults.size(), 5U);
        for (const double ofThread : faults)
            VERIFY_WITHIN(ofThread, 3000, 3400);
        QVERIFY(growthsOf(*trace, "task-clock").at(0) > 0);
        QVERIFY(std::ranges::all_of(seriesOf(*trace, "minor-faults"),
                                    [](const Counter *each) { return each->lane.has_value(); }));
    }

    void addsAndRemovesWhileRunning()
    {
        SKIP_FOR(lackOfPerfEvents());
        TestRecording recording;
        recording.start({"--", recording.program("usage"), "serve", "1000"});
        const auto work = [&] {
            recording.output.clear();
            recording.process.write("\n");
            return recording.waitForOutput("ready");
        };
        QVERIFY(recording.waitForOutput("ready") && work());
        control::CollectorStatus collector = recording.waitForCollector().value();
        QVERIFY(control::addCounter(collector, "task-clock,nothing").has_value());
        QVERIFY(control::removeCounter(collector, "task-clock").has_value());
        QCOMPARE(control::addCounter(collector, "minor-faults"), std::nullopt);
        QCOMPARE(control::removeCounter(collector, "io:written,net:::*:rx:*"), std::nullopt);
        QCOMPARE(control::refresh(collector), std::nullopt);
        for (const auto &[name, count] :
             {std::pair("minor-faults", 1), {"net:::lo:tx:bytes", 1}, {"io:written", 0}, {"net:::lo:rx:bytes", 0}})
            QCOMPARE(std::ranges::count(collector.counters, name), count);
        QVERIFY(work() && work());
        QCOMPARE(control::removeCounter(collector, "minor-faults"), std::nullopt);
        QVERIFY(work());
        QCOMPARE(control::addCounter(collector, "minor-faults"), std::nullopt);
        QVERIFY(work());
        QCOMPARE(recording.finish(), 0);
        const auto trace = recording.trace();
        VERIFY_WITHIN(sumOf(*trace, "minor-faults"), 3000, 3030);
        QCOMPARE(seriesOf(*trace, "minor-faults").at(0)->breaks.size(), 1U);
        VERIFY_WITHIN(sumOf(*trace, "io:written"), 1'000'000, 1'000'100);
    }

    void watchesTheHost()
    {
        TestRecording recording;
        recording.start({"-a"});
        const control::CollectorStatus collector = recording.waitForCollector().value();
        spinFor(100'000'000);
        QCOMPARE(control::stopRecording(collector), std::nullopt);
        QCOMPARE(recording.finish(), 0);
        const auto trace = recording.trace();
        QVERIFY(sumOf(*trace, "cpu-time") >= 0.05);
        QVERIFY(seriesOf(*trace, "memory:resident").at(0)->value(0) > 1e6);
    }

    void countsBytesOverLoopback()
    {
        const QStringList options =
            lackOfRoot() != nullptr ? QStringList{"--net", "--map-root-user"} : QStringList{"--net"};
        SKIP_FOR(lackOfNamespaces(options));
        if (QStandardPaths::findExecutable("ip").isEmpty())
            QSKIP("ip is not installed");
        TestRecording recording;
        recording.launcher =
            QStringList{"unshare"} + options + QStringList{"sh", "-c", "ip link set lo up && exec \"$@\"", "sh"};
        QVERIFY2(recording.run({"-e", "net:::lo:*", "--", recording.program("usage"), "loopback", "100"}) == 0,
                 recording.errors);
        const auto trace = recording.trace();
        // The headers of IP and UDP have 28 bytes.
        QCOMPARE(sumOf(*trace, "net:::lo:rx:bytes"), 102'800.0);
        QCOMPARE(sumOf(*trace, "net:::lo:tx:bytes"), 102'800.0);
        QCOMPARE(sumOf(*trace, "net:::lo:tx:packets"), 100.0);
        QCOMPARE(std::ranges::count_if(trace->counters,
                                       [](const Counter &each) { return each.name.starts_with("net:::lo:"); }),
                 16);
        QVERIFY(!seriesOf(*trace, "net:::lo:rx:bytes").at(0)->process);
    }

    void followsInterfacesThatComeAndGo()
    {
        OwnFile own;
        NetworkCounters network(own.log, own.selection, own.file("dev").toStdString());
        const auto sample = [&](const std::vector<std::pair<QString, qulonglong>> &interfaces) {
            writeInterfaces(own.file("dev"), interfaces);
            network.sample();
        };
        sample({{"eth10", 5'000'000'000'000}, {"eth1", 100}});
        sample({{"eth10", 5'000'000'000'700}, {"eth1", 200}, {"a.rx.long-name", 7}});
        sample({{"eth10", 30}, {"a.rx.long-name", 8}});
        sample({{"eth10", 40}, {"eth1", 900}});
        const auto trace = own.trace();
        QCOMPARE(trace->counters.size(), 3 * 16U);
        QCOMPARE(listed(*seriesOf(*trace, "net:::eth10:rx:bytes").at(0)), "5000000000000 5000000000700 | 30 40");
        QCOMPARE(sumOf(*trace, "net:::eth10:rx:bytes"), 710.0);
        QCOMPARE(listed(*seriesOf(*trace, "net:::eth1:tx:colls").at(0)), "113 213 | 913");
        QCOMPARE(listed(*seriesOf(*trace, "net:::a.rx.long-name:tx:compressed").at(0)), "22 23");
    }

    // Among so many, those that rest are written less often, and must still show when they changed.
    void followsHundredsOfInterfaces()
    {
        OwnFile own;
        NetworkCounters network(own.log, own.selection, own.file("dev").toStdString());
        std::vector<std::pair<QString, qulonglong>> interfaces;
        interfaces.reserve(300);
        for (int index = 0; index < 300; ++index)
            interfaces.emplace_back("veth" + QString::number(index), index);
        for (int sample = 0; sample < 8; ++sample) {
            interfaces[0].second = sample;
            interfaces[299].second = sample < 5 ? 299 : 1299;
            writeInterfaces(own.file("dev"), interfaces);
            network.sample();
        }
        network.flush();
        const auto trace = own.trace();
        QCOMPARE(trace->counters.size(), 300 * 16U);
        const Counter &busy = *seriesOf(*trace, "net:::veth0:rx:bytes").at(0);
        const Counter &quiet = *seriesOf(*trace, "net:::veth299:rx:bytes").at(0);
        QCOMPARE(listed(busy), "0 1 2 3 4 5 6 7");
        QCOMPARE(counterStatistics(quiet, {busy.times[5], busy.times[5] + 1}).sum, 1000.0);
        QCOMPARE(counterAt(quiet, Quantity::Rate, busy.times[4] - 1), 0.0);
        QCOMPARE(quiet.times[quiet.size() - 1], busy.times[7]);
    }

    // An event that counts on one CPU only is in the place of one that shares its hardware.
    void scalesWhatRanForPartOfTheTime()
    {
        SKIP_FOR(lackOfPerfEvents());
        cpu_set_t allowed;
        sched_getaffinity(0, sizeof allowed, &allowed);
        std::vector<int> cpus = perf::onlineCpus();
        std::erase_if(cpus, [&](int cpu) { return !CPU_ISSET(cpu, &allowed); });
        if (cpus.size() < 2)
            QSKIP("There is only one CPU");
        const auto spinOn = [](int cpu) {
            cpu_set_t one{};
            CPU_SET(cpu, &one);
            sched_setaffinity(0, sizeof one, &one);
            spinFor(20'000'000);
        };
        const std::array events{resolveEvent("task-clock")};
        OpenGroup partial(events);
        OpenGroup whole(events);
        spinOn(cpus[1]);
        QVERIFY(whole.open({.tid = 0}, Heirs::None) == 0 && partial.open({0, cpus[0]}, Heirs::None) == 0);
        spinOn(cpus[0]);
        spinOn(cpus[1]);
        const auto scaled = partial.read();
        whole.read();
        spinOn(cpus[1]);
        const auto starved = partial.read();
        sched_setaffinity(0, sizeof allowed, &allowed);
        QVERIFY(scaled == OpenGroup::Progress::Counted && starved == OpenGroup::Progress::Starved);
        VERIFY_WITHIN(1.0 * partial.totals()[0] / whole.totals()[0], 0.9, 1.1);
        QCOMPARE(scaledCount(std::uint64_t{1} << 60, 3'000'000'000, 1'000'000'000), std::uint64_t{3} << 60);
    }

    void showsNoValueWhereAnEventDidNotRun()
    {
        using Progress = OpenGroup::Progress;
        OwnFile own;
        const std::array counters{CounterInfo{"shared"}, CounterInfo{"never"}};
        std::uint64_t time = clockTime();
        EventSeries shared(own.log, {}, std::span(counters).first(1), own.selection, time, true);
        EventSeries never(own.log, {}, std::span(counters).last(1), own.selection, time, true);
        for (const auto &[progress, total] : std::vector<std::pair<Progress, std::uint64_t>>{{Progress::Idle, 0},
                                                                                             {Progress::Counted, 10},
                                                                                             {Progress::Idle, 10},
                                                                                             {Progress::Starved, 10},
                                                                                             {Progress::Counted, 25}}) {
            shared.write(++time, progress, {&total, 1});
            never.write(time, progress == Progress::Idle ? progress : Progress::Starved,
                        std::array<std::uint64_t, 1>{});
        }
        const auto trace = own.trace();
        QCOMPARE(trace->counters.size(), 1U);
        QCOMPARE(listed(trace->counters[0]), "0 10 10 | 10 25");
    }

    // Two clocks are in the place of instructions and cycles.
    void dividesTwoEvents()
    {
        SKIP_FOR(lackOfPerfEvents());
        OwnFile own;
        const std::array<CounterOwner, 1> threads{{{getpid(), getpid()}}};
        RatioCounter ratio(RatioCounter::instructionsPerCycle(),
                           {resolveEvent("task-clock"), resolveEvent("cpu-clock")}, {Target::Kind::Process, getpid()},
                           threads, false, own.log);
        for (const bool isLast : {false, true}) {
            spinFor(20'000'000);
            ratio.sample({}, isLast);
        }
        const auto trace = own.trace();
        const Counter &series = *seriesOf(*trace, "ipc").at(0);
        QCOMPARE(series.size(), 3U);
        for (std::size_t sample = 0; sample < series.size(); ++sample)
            VERIFY_WITHIN(series.value(sample), 0.9, 1.1);
    }
};

QTEST_GUILESS_MAIN(CountersTest)
#include "tst_counters.moc"
