#include "loaders/dvm/dvm_format.h"
#include "loaders/dvm/inflated_bytes.h"
#include "model/analysis/breakdown/breakdown.h"
#include "model/analysis/diagnosis/division.h"
#include "tests/loaders/dvm_file.h"
#include "tests/loaders/loader_testing.h"
#include "tests/loaders/packing.h"
#include "tests/support/trace_listing.h"

#include <QRegularExpression>
#include <QTemporaryDir>
#include <QTest>
#include <fmt/format.h>

#include <cmath>

using namespace wideshot;
namespace fs = std::filesystem;

namespace {

using DvmRun = std::vector<dvm_file::Processor>;
// Every known figure of a breakdown, in seconds, by a key such as "interval 1/member 0/figure 3".
using FigureMap = std::map<std::string, double>;

constexpr Time dvmSecond = 1'000'000'000;
const fs::path dvmSamples = WIDESHOT_TEST_DATA "/dvm";

enum class Container : std::uint8_t { Frames, Gzip, Plain };

std::vector<std::string> dvmParts(const DvmRun &run, const dvm_file::Layout &layout, bool areFrames)
{
    std::vector<std::string> parts{areFrames ? dvm_file::heading(layout.bufferSize, run.size()) : ""};
    for (const dvm_file::Processor &processor : run) {
        const std::string buffer = dvm_file::Writer(layout).buffer(processor, run.size());
        parts.push_back(areFrames ? dvm_file::frame(buffer) : buffer);
    }
    return parts;
}

std::string dvmBytes(const DvmRun &run, const dvm_file::Layout &layout = {}, Container container = Container::Frames)
{
    const std::string bytes = fmt::format("{}", fmt::join(dvmParts(run, layout, container == Container::Frames), ""));
    return container == Container::Gzip ? gzipped(bytes) : bytes;
}

// Processor p works for p + 1 seconds in a loop, and meets the others in a reduction that it started at time p.
DvmRun unevenRun(std::size_t count)
{
    DvmRun run;
    for (std::size_t p = 0; p < count; ++p) {
        const auto team = static_cast<std::int64_t>(count);
        const double share = 1 / static_cast<double>(count);
        const auto at = static_cast<double>(p);
        run.push_back({{{.team = team, .entries = share, .cells = {{{0, 0}, {0, 1, 0.5}}}},
                        {.type = 22,
                         .line = 7,
                         .team = team,
                         .entries = 4 * share,
                         .cells = {{{0, 0}, {0, at + 1, 0}}, {{0, 3}, {share, 0, 0}}, {{3, 1}, {1, 0, 0.25}}}}},
                       {{26, 1, at}, {7, 1, 10 + at}, {27, 1, 20}}});
    }
    return run;
}

// A chain of intervals, so that each includes all the later ones.
DvmRun randomChain(std::mt19937 &random)
{
    constexpr std::array<std::size_t, 12> groups{0, 1, 2, 3, 5, 6, 9, 11, 13, 14, 16, 27};
    const auto sixteenths = [&] { return static_cast<double>(random() % 64) / 16; };
    DvmRun run(1 + random() % 4);
    const std::size_t depth = 1 + random() % 4;
    for (dvm_file::Processor &processor : run) {
        for (std::size_t level = 0; level < depth; ++level) {
            dvm_file::Record record{level - 1, level == 0 ? 21 : 23};
            record.team = static_cast<std::int64_t>(run.size());
            for (int cell = 0; cell < 30; ++cell)
                record.cells[{groups[random() % 12], groups[random() % 12]}] = {1, sixteenths(), sixteenths()};
            processor.records.push_back(record);
        }
        for (double time = 0; time < 400; time += 0.5 + sixteenths()) {
            constexpr std::array codes{1, 21, 26, 7, 27, 30, 11, 31};
            processor.stamps.push_back(
                {codes[random() % 8], random() % depth, time, static_cast<std::int64_t>(random() % 3)});
        }
    }
    return run;
}

std::map<Characteristic, double> plainOwnFigures(const dvm_file::Record &record)
{
    using enum Characteristic;
    constexpr int any = -1;
    const auto sum = [&](double dvm_file::Cell::*field, int row, int column) {
        double total = 0;
        for (const auto &[place, cell] : record.cells) {
            if ((row == any || std::cmp_equal(place.first, row)) &&
                (column == any || std::cmp_equal(place.second, column)))
                total += cell.*field;
        }
        return total;
    };
    const auto p = [&](int row, int column) { return sum(&dvm_file::Cell::productive, row, column); };
    const auto x = [&](int row, int column) { return sum(&dvm_file::Cell::lost, row, column); };
    return {{Communication, x(any, 1)},
            {RealSynchronization, p(any, 1)},
            {UserCpu, p(0, any)},
            {Io, p(13, any)},
            {SystemCpu, std::max(0.0, p(any, any) - p(0, any) - p(13, any) - p(any, 1))},
            {InsufficientUser, x(0, any)},
            {InsufficientSystem, x(any, any) - x(0, any) - x(any, 1)},
            {Execution, p(any, any) + x(any, any) - p(any, 1)}};
}

void addPlainStampFigures(const DvmRun &run, std::size_t own, std::size_t record, std::int64_t code,
                          std::map<Characteristic, double> &figures)
{
    for (std::size_t k = 0;; ++k) {
        std::vector<double> times;
        std::optional<double> started;
        for (const dvm_file::Processor &processor : run) {
            std::size_t seen = 0;
            const auto stamp = std::ranges::find_if(processor.stamps, [&](const dvm_file::Stamp &each) {
                return each.code == code && each.record == record && seen++ == k;
            });
            if (stamp == processor.stamps.end())
                return;
            times.push_back(stamp->time);
            for (const dvm_file::Stamp &earlier : std::span(processor.stamps.begin(), stamp)) {
                if (code % 4 == 3 && earlier.code == code + 19 && earlier.object == stamp->object)
                    started = std::max(started, std::optional(earlier.time));
            }
        }
        figures[code < 20 ? Characteristic::Synchronization : Characteristic::Variation] +=
            std::ranges::max(times) - times[own];
        figures[Characteristic::Overlap] += std::max(0.0, times[own] - started.value_or(times[own]));
    }
}

FigureMap figuresByKey(const Breakdown &breakdown)
{
    FigureMap all;
    const auto addTime = [&](const std::string &key, std::optional<Time> time) {
        if (time)
            all[key] = static_cast<double>(*time) / dvmSecond;
    };
    const auto addFigures = [&](const std::string &of, const Figures &figures, const auto &operations) {
        for (std::size_t which = 0; which < characteristicCount; ++which)
            addTime(fmt::format("{}/figure {}", of, which), figures[static_cast<Characteristic>(which)]);
        for (std::size_t kind = 0; kind < operationKindCount; ++kind) {
            if (operations[kind].calls)
                all[fmt::format("{}/kind {}/calls", of, kind)] = *operations[kind].calls;
            for (const auto &[which, time] : operationTimes)
                addTime(fmt::format("{}/kind {}/{}", of, kind, static_cast<int>(which)), operations[kind].*time);
        }
    };
    for (IntervalId id = 0; id < breakdown.intervals().size(); ++id) {
        const Interval &interval = breakdown.intervals()[id];
        const std::string name =
            fmt::format("{} {} {} x{}", id, interval.level, interval.name, interval.entries.value_or(-1));
        addFigures(name, interval.figures, breakdown.details(id, {}).operations);
        for (const Member &member : breakdown.members(id, {})) {
            const std::string of = fmt::format("{}/rank {}", name, breakdown.processors().at(member.processor).rank);
            addFigures(of, member.figures, member.operations);
            for (const GroupFigures &group : member.groups)
                addTime(fmt::format("{}/{}", of, group.name), group.lost);
            for (std::size_t thread = 0; thread < member.threads.size(); ++thread)
                addTime(fmt::format("{}/thread {}", of, thread), member.threads[thread].user);
            for (std::size_t place = 0; const GpuFigures &gpu : member.gpus)
                addTime(fmt::format("{}/{} {} x{} {}", of, place++, gpu.metric, gpu.count, gpu.unit), gpu.productive);
        }
    }
    return all;
}

std::string listIntervals(const Breakdown &breakdown)
{
    std::vector<std::string> items;
    for (const Interval &each : breakdown.intervals())
        items.push_back(fmt::format("{} {} on {} x{}", each.level, each.name, each.memberCount, each.entries.value()));
    return fmt::format("{}", fmt::join(items, "; "));
}

bool isNoted(const Trace &trace, std::string_view words)
{
    return fmt::format("{}", fmt::join(trace.storedBreakdown->notes(), " ")).find(words) != std::string::npos;
}

std::string withoutMatches(const std::string &text, const char *pattern)
{
    return QString::fromStdString(text).remove(QRegularExpression(pattern)).toStdString();
}

} // namespace

class TestDvm : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void sumsAnExample()
    {
        using enum Characteristic;
        const auto trace = open(dvmBytes(unevenRun(3)));
        const Breakdown &breakdown = *trace->storedBreakdown;
        QCOMPARE(trace->format(), "dvm");
        QCOMPARE(listProblems(*trace), "");
        QCOMPARE(listIntervals(breakdown), "0 (program) on 3 x1; 1 parallel loop at main.cdv:7 on 3 x4");
        const Interval &root = breakdown.intervals()[0];
        QCOMPARE(root.figures[Execution], 4'750'000'000);
        QCOMPARE(root.figures[Productive], 9 * dvmSecond);
        QCOMPARE(root.figures[Lost], 5'250'000'000);
        QCOMPARE(root.figures[Idle], 3 * dvmSecond);
        QCOMPARE(root.figures[Synchronization], 3 * dvmSecond);
        QCOMPARE(root.figures[Overlap], 27 * dvmSecond);
        QCOMPARE(root.endLine, 6);
        const IntervalDetails details = breakdown.details(0, {});
        QCOMPARE(details.operations[static_cast<std::size_t>(OperationKind::Reduction)].calls, 1.0);
        QVERIFY(!details.sends.count);
        QVERIFY(isNoted(*trace, "IsSynchrTime") && isNoted(*trace, "SendRecvTime"));
        QVERIFY(std::ranges::count(trace->facts, "3*1", &Fact::value) == 1);
    }

    void showsStampsOnLanes()
    {
        const auto trace = open(dvmBytes(unevenRun(2)));
        QCOMPARE(listLanes(*trace), "rank 0 on node; rank 1 on node");
        QCOMPARE(listStates(*trace, dvmSecond), "rank 0: reduction wait 10-20 {in=parallel loop at main.cdv:7}; "
                                                "rank 1: reduction wait 11-20 {in=parallel loop at main.cdv:7}");
        QCOMPARE(trace->instantCount, 2U);
        QCOMPARE(trace->collectives.size(), 1U);
    }

    void agreesWithThePlainFormulas()
    {
        for (unsigned seed = 0; seed < 12; ++seed) {
            std::mt19937 random(seed);
            const DvmRun run = randomChain(random);
            const auto trace = open(dvmBytes(run));
            for (std::size_t processor = 0; processor < run.size(); ++processor) {
                std::map<Characteristic, double> expected;
                for (std::size_t level = run[0].records.size(); level-- > 0;) {
                    for (const auto &[which, seconds] : plainOwnFigures(run[processor].records[level]))
                        expected[which] += seconds;
                    for (const std::int64_t code : {1, 21, 7, 27, 11, 31})
                        addPlainStampFigures(run, processor, level, code, expected);
                    const Figures figures = trace->storedBreakdown->members(level, {})[processor].figures;
                    for (const auto &[which, seconds] : expected)
                        QCOMPARE(figures[which].value(), std::llround(seconds * dvmSecond));
                }
            }
        }
    }

    void readsEveryContainerAndLayoutAlike()
    {
        std::mt19937 random(5);
        const DvmRun run = randomChain(random);
        for (const bool isOld : {false, true}) {
            const FigureMap expected = figuresByKey(*open(dvmBytes(run, {.isBeforeDvmh = isOld}))->storedBreakdown);
            for (unsigned bits = 0; bits < 8; ++bits) {
                const dvm_file::Layout layout{(bits & 1) != 0, (bits & 2) != 0 ? 4U : 8U, (bits & 4) != 0 ? 4U : 8U,
                                              isOld};
                const auto trace = open(dvmBytes(run, layout, static_cast<Container>(bits % 3)));
                QCOMPARE(listProblems(*trace), "");
                QVERIFY(figuresByKey(*trace->storedBreakdown) == expected);
                QCOMPARE(!trace->storedBreakdown->intervals()[0].figures[Characteristic::GpuLost], isOld);
            }
        }
    }

    void mergesTreesByPath()
    {
        const auto user = [](std::size_t parent, std::int64_t line, std::int64_t number, std::int64_t team) {
            return dvm_file::Record{parent, 23, line, number, team, 1 / static_cast<double>(team)};
        };
        const dvm_file::Record root{.team = 2, .entries = 0.5};
        const auto trace = open(dvmBytes({{{root, user(0, 10, 1, 2), user(0, 20, 2, 2), user(1, 12, -3, 1)}},
                                          {{root, user(0, 30, 2, 1), user(0, 20, 2, 2), user(0, 10, 1, 2)}}}));
        QCOMPARE(listIntervals(*trace->storedBreakdown),
                 "0 (program) on 2 x1; 1 interval 1 in main.cdv on 2 x1; 2 interval -3 in main.cdv on 1 x1; "
                 "1 interval 2 at main.cdv:20 on 2 x1; 1 interval 2 at main.cdv:30 on 1 x1");
        QCOMPARE(trace->storedBreakdown->restrictedTo(std::array{1U})->intervals().size(), 4U);
    }

    void comparesChosenProcessorsWithEachOther()
    {
        const auto part = open(dvmBytes(unevenRun(4)))->storedBreakdown->restrictedTo(std::array{0U, 2U});
        QCOMPARE(part->processors().back().rank, 2);
        QCOMPARE(part->intervals()[1].figures[Characteristic::Execution], 3'250'000'000);
        QCOMPARE(part->intervals()[1].figures[Characteristic::Idle], 2 * dvmSecond);
        QCOMPARE(part->details(1, {}).extremes[0]->maxProcessor, 1U);
    }

    void saysWhatIsUnknown()
    {
        using enum Characteristic;
        DvmRun run = unevenRun(2);
        run[1].stamps.resize(1);
        QVERIFY(isNoted(*open(dvmBytes(run)), "different numbers"));
        run[1].hasOverflowed = true;
        QCOMPARE(listProblems(*open(dvmBytes(run))), "dropped_stamps 1");
        QVERIFY(isNoted(*open(dvmBytes(run)), "lower bounds"));

        run[0].stamps = run[1].stamps = {};
        run[0].records[1].team = 0;
        run[0].records[1].sendCount = 3;
        run[0].records[1].longestSend = 0.5;
        const auto trace = open(dvmBytes(run));
        const std::vector<Interval> &intervals = trace->storedBreakdown->intervals();
        QVERIFY(!trace->hasTimeAxis() && !intervals[0].figures[Overlap] && isNoted(*trace, "IsTimeVariation"));
        QVERIFY(intervals[0].figures[Lost] && !intervals[1].figures[Lost] && isNoted(*trace, "not defined"));
        const TransferFigures sends = trace->storedBreakdown->details(0, {}).sends;
        QVERIFY(sends.count == 3 && sends.longest == dvmSecond / 2 && !sends.shortest);
    }

    void namesGpuMetricsByLayout()
    {
        DvmRun run = unevenRun(1);
        run[0].records[0].metrics[{2, 20}] = {4, 1.5, -1};
        run[0].records[0].threadTimes = {1, 0, 2, 0.5};
        for (const auto &[count, name] : {std::pair(21U, "GPU Runtime compilation"), std::pair(25U, "Loop execution"),
                                          std::pair(23U, "metric 20")}) {
            for (const std::size_t longSize : {4, 8}) {
                const auto trace = open(dvmBytes(run, {.longSize = longSize, .metricCount = count, .threadCount = 2}));
                const Member member = trace->storedBreakdown->members(0, {}).at(0);
                QCOMPARE(member.gpus.at(0).gpu + ": " + member.gpus[0].metric, std::string("GPU 3 (Card): ") + name);
                QCOMPARE(member.figures[Characteristic::GpuProductive], 1'500'000'000);
                QCOMPARE(member.figures[Characteristic::ThreadsUser], 3 * dvmSecond);
            }
        }
    }

    void inflatesAsZlibDoes()
    {
        for (unsigned seed = 0; seed < 20; ++seed) {
            std::mt19937 random(seed);
            std::string content;
            for (int part = 0; part < 4; ++part) {
                content.append(random() % 1'500'000, part == 2 ? 'a' : '\0');
                content += content.substr(0, random() % 50) + std::to_string(random());
            }
            const std::string packed = dvm_file::zlibPacked(content, std::array{0, 1, 6, 9}[seed % 4]);
            dvm::InflatedBytes bytes(packed, {});
            while (bytes.position() < content.size()) {
                const std::string_view rest = std::string_view(content).substr(bytes.position());
                const std::size_t size = std::min<std::size_t>(random() % 300'000, rest.size());
                QVERIFY(random() % 2 == 0 || bytes.peek(size).substr(0, size) == rest.substr(0, size));
                QVERIFY(bytes.skip(size));
            }
            bytes.checkEnd();
        }
    }

    void losesOnlyTheDamagedProcessor_data()
    {
        QTest::addColumn<bool>("areFrames");
        QTest::addColumn<int>("rank");
        QTest::addColumn<int>("at"); // below 0, from the end
        QTest::addColumn<int>("removed");
        QTest::addColumn<QByteArray>("inserted");
        QTest::newRow("size of a frame") << true << 1 << 3 << 1 << QByteArray("x");
        QTest::newRow("data") << true << 0 << 100 << 4 << QByteArray("oops");
        QTest::newRow("checksum") << true << 2 << -2 << 2 << QByteArray("no");
        QTest::newRow("bytes lost") << true << 1 << 200 << 50 << QByteArray();
        QTest::newRow("file cut") << true << 3 << 300 << 1'000'000 << QByteArray();
        QTest::newRow("last frame missing") << true << 3 << 0 << 1'000'000 << QByteArray();
        QTest::newRow("plain: byte order") << false << 2 << 0 << 2 << QByteArray("no");
        QTest::newRow("plain: huge count") << false << 0 << 42 << 8 << QByteArray(8, '\x7f');
        QTest::newRow("plain: huge buffer") << false << 0 << 50 << 8 << QByteArray(8, '\x7f');
        QTest::newRow("plain: no records") << false << 1 << 58 << 8 << QByteArray(8, '\0');
        QTest::newRow("plain: huge stamps") << false << 1 << 66 << 8 << QByteArray(8, '\x7f');
        QTest::newRow("plain: not a number") << false << 2 << 2000 << 16 << QByteArray(16, '\xff');
    }

    void losesOnlyTheDamagedProcessor()
    {
        QFETCH(bool, areFrames);
        QFETCH(int, rank);
        QFETCH(int, at);
        QFETCH(int, removed);
        QFETCH(QByteArray, inserted);
        std::vector<std::string> parts = dvmParts(unevenRun(4), {}, areFrames);
        std::string &part = parts[rank + 1];
        part.replace(at < 0 ? part.size() + at : at, removed, inserted.toStdString());
        const auto trace = open(fmt::format("{}", fmt::join(parts, "")));
        QCOMPARE(listProblems(*trace), "damaged_buffer 1");
        QVERIFY2(trace->problems[0].first.find(fmt::format("rank {}", rank)) != std::string::npos,
                 trace->problems[0].first.c_str());
        QVERIFY(isNoted(*trace, "only the other 3"));
        const Breakdown &breakdown = *trace->storedBreakdown;
        QCOMPARE(listIntervals(breakdown), "0 (program) on 3 x1; 1 parallel loop at main.cdv:7 on 3 x4");
        for (const Member &member : breakdown.members(1, {})) {
            QCOMPARE(member.figures[Characteristic::UserCpu],
                     (breakdown.processors()[member.processor].rank + 1) * dvmSecond);
            QVERIFY(member.figures[Characteristic::Idle]);
        }
    }

    void survivesAnyDamage_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        const dvm_file::Layout small{.isBeforeDvmh = true, .bufferSize = 16'400};
        QTest::newRow("plain") << QByteArray::fromStdString(dvmBytes(unevenRun(2), small, Container::Plain));
        QTest::newRow("plain with devices") << QByteArray::fromStdString(
            dvmBytes(unevenRun(2), {.metricCount = 1, .bufferSize = 40'000}, Container::Plain));
        QTest::newRow("gzip") << QByteArray::fromStdString(dvmBytes(unevenRun(2), small, Container::Gzip));
        for (const char *name : {"device-p2.sts.gz+", "device-p2.report.txt", "device-p2.export.json",
                                 "tasks-p4.report.txt", "jacobi-p2-even.report.txt"})
            QTest::newRow(name) << QByteArray::fromStdString(readFile(dvmSamples / name));
    }

    void survivesAnyDamage()
    {
        QFETCH(QByteArray, bytes);
        std::mt19937 random(1);
        int noticed = 0;
        for (int round = 0; round < 120; ++round) {
            std::string damaged = bytes.toStdString();
            const std::size_t front = round % 2 == 0 ? std::min<std::size_t>(1000, damaged.size()) : damaged.size();
            if (round % 4 == 3)
                damaged.resize(random() % damaged.size());
            else
                damaged.replace(0, front, withChangedBytes(damaged.substr(0, front), random));
            try {
                const auto trace = open(damaged);
                noticed += trace->problems.empty() ? 0 : 1;
                if (trace->storedBreakdown)
                    QVERIFY(!figuresByKey(*trace->storedBreakdown->restrictedTo(std::array{0U})).empty() ||
                            !figuresByKey(*trace->storedBreakdown).empty());
            } catch (const LoadError &error) {
                QVERIFY(std::string_view(error.what()).starts_with(m_folder.path().toStdString()));
                ++noticed;
            }
        }
        QVERIFY(noticed >= 30);
    }

    // The analyser made the reports and exports from the statistics beside them.
    void agreesWithTheAnalyser_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("sign"); // of a kind of figure that must be among them
        QTest::newRow("kinds") << "mixed-p4.report.txt" << "rank 3/kind 4/13";
        QTest::newRow("groups") << "jacobi-p2-even.report.txt" << "WaitShdGrp (calling)";
        QTest::newRow("tasks") << "tasks-p4.report.txt" << "interval 12 in tasks.cdv x3/rank 3/figure 0";
        QTest::newRow("no stamps") << "jacobi-p2-nosync.report.txt" << "rank 1/figure 9";
        QTest::newRow("GPUs") << "device-p2.report.txt" << "Copy GPU to CPU x4 bytes";
        QTest::newRow("export") << "mixed-p4.export.json" << "rank 2/figure 15";
        QTest::newRow("exported threads") << "device-p2.export.json" << "rank 1/thread 1";
    }

    void agreesWithTheAnalyser()
    {
        QFETCH(QString, name);
        QFETCH(QString, sign);
        const auto trace = openRun(dvmSamples / name.toStdString());
        const auto source = openRun(dvmSamples / (name.section('.', 0, 0) + ".sts.gz+").toStdString());
        QCOMPARE(listProblems(*trace), "");
        QCOMPARE(listLanes(*trace), listLanes(*source));
        const FigureMap expected = figuresByKey(*source->storedBreakdown);
        const double tolerance = name.endsWith(".json") ? 2e-8 : 2e-4;
        bool hasSign = false;
        for (const auto &[key, seconds] : figuresByKey(*trace->storedBreakdown)) {
            QVERIFY2(expected.contains(key) && std::abs(expected.at(key) - seconds) < tolerance, key.c_str());
            hasSign = hasSign || key.ends_with(sign.toStdString());
        }
        QVERIFY(hasSign);
    }

    void readsTextAsPeopleSaveIt()
    {
        for (const char *name : {"device-p2.report.txt", "device-p2.export.json"}) {
            const std::string text = readFile(dvmSamples / name);
            const FigureMap expected = figuresByKey(*open(text)->storedBreakdown);
            const auto with = [&](const char *lineEnd) {
                return QString::fromStdString(text).replace("\n", lineEnd).toStdString();
            };
            for (const std::string &variant : {gzipped(text), "\xEF\xBB\xBF" + with("\r\n"), with(" \n\n"),
                                               "Job 17\n\n" + text, text.substr(0, text.size() - 1)}) {
                const auto trace = open(variant);
                QCOMPARE(listProblems(*trace), "");
                QVERIFY(figuresByKey(*trace->storedBreakdown) == expected);
            }
        }
    }

    void readsAReportWithPartsLeftOut()
    {
        const std::string text = readFile(dvmSamples / "mixed-p4.report.txt");
        const auto whole = open(text)->storedBreakdown;
        const auto compareWith = [&](const char *removed, std::size_t listed) {
            const auto trace = open(withoutMatches(text, removed));
            QCOMPARE(listProblems(*trace), "");
            QCOMPARE(trace->lanes.size(), 4U);
            QVERIFY(trace->storedBreakdown->intervals()[1].figures == whole->intervals()[1].figures);
            QCOMPARE(trace->storedBreakdown->members(1, {}).size(), listed);
            QCOMPARE(trace->storedBreakdown->details(1, {}).operations[1].communication, 172'300'000);
            QCOMPARE(isNoted(*trace, "leaves out processors"), listed < 4);
        };
        compareWith(R"((?s)--- The comparative.*?\n\n)", 0);
        compareWith(R"((?s)--- The execution.*?\n\n)", 0);
        compareWith(R"((?s)INTERVAL [^\n]*LEVEL=2.*?\n\n)", 4);
        compareWith(R"((?s)-+\nName.*)", 4);
        // The last column of each section that a blank line ends.
        compareWith(R"((?m) +[\d.]+ $(?=(?:\n(?!---)[^\n]+)*\n\n))", 3);
    }

    void keepsWhatComesBeforeACut()
    {
        const std::string report = readFile(dvmSamples / "mixed-p4.report.txt");
        const auto trace = open(report.substr(0, report.find("Lost  time", report.find("EXPR=30"))));
        QCOMPARE(listProblems(*trace), "cut_report 1; incomplete_interval 1");
        QCOMPARE(trace->storedBreakdown->intervals().size(), 3U);

        const std::string json = readFile(dvmSamples / "mixed-p4.export.json");
        const auto exported = open(json.substr(0, json.find("\"expr\":30")));
        QCOMPARE(listProblems(*exported), "damaged_export 1");
        QCOMPARE(exported->storedBreakdown->intervals().size(), 3U);
    }

    void leavesOutAnIntervalThatDoesNotAddUp()
    {
        const auto trace = open(withoutMatches(readFile(dvmSamples / "mixed-p4.report.txt"), "Lost  time +0.3931"));
        QCOMPARE(listProblems(*trace), "");
        QVERIFY(!trace->storedBreakdown->intervals()[1].figures[Characteristic::Lost]);

        const auto damaged = open(withoutMatches(readFile(dvmSamples / "mixed-p4.report.txt"), "Total time +0.6786"));
        QCOMPARE(listProblems(*damaged), "incomplete_interval 1");
        QCOMPARE(damaged->storedBreakdown->intervals().size(), 7U);
    }

    void readsAnOldReportOfALongRun()
    {
        const auto trace = open("Processor system=1\n"
                                "INTERVAL ( NLINE=3 SOURCE=my (old) code.fdv ) LEVEL=0  EXE_COUNT=1\n"
                                "--- The main characteristics ---\n"
                                "Execution time              30000.0000\n"
                                "Processors                           1\n"
                                "Total time                  30000.0000\n"
                                "Productive time             10000.0000 ( CPU= 10000.0000  Sys= 0.0000 I/O= 0.0000 )\n"
                                "Lost  time                  20000.0000\n"
                                "   Communication            20000.0000 ( Real_sync= 0.0000 Starts= 0.0000 )\n"
                                "--- The comparative characteristics ---\n"
                                "                      Communic\n"
                                "Shadow          Tmin20000.0000     1\n"
                                "Shadow          Tmax20000.0000     1\n"
                                "Shadow          Tmid20000.0000\n");
        QCOMPARE(listProblems(*trace), "");
        const Breakdown &breakdown = *trace->storedBreakdown;
        QCOMPARE(breakdown.intervals()[0].file, "my (old) code.fdv");
        QCOMPARE(breakdown.details(0, {}).operations[2].communication, 20'000 * dvmSecond);
        QVERIFY(!breakdown.intervals()[0].figures[Characteristic::GpuLost]);
    }

    void readsAnEarlyExport()
    {
        const auto trace = open(R"({"nproc": 2, "proc": null, "inter": [{"id": {"nlev": 0, "t": 21, "nenter": 1},
            "times": {"exec_time": 2, "nproc": 2, "prod_cpu": 3, "prod_sys": 0, "prod_io": 0, "synch": 0}}]})");
        const Figures &figures = trace->storedBreakdown->intervals()[0].figures;
        QCOMPARE(figures[Characteristic::Productive], 3 * dvmSecond);
        QVERIFY(!figures[Characteristic::Synchronization] && !figures[Characteristic::Idle]);
    }

    // The report says 0.5012, of a run in which productive and lost time exceed the total.
    void dividesTimeAsTheAnalyserDoes()
    {
        const auto trace = openRun(dvmSamples / "mixed-p4.sts.gz+");
        QVERIFY(std::abs(divisionOf(trace->storedBreakdown->intervals()[0]).efficiency() - 0.5012) < 1e-4);
    }

    void neverSumsSeveralRuns()
    {
        QVERIFY(refusalOf(dvmSamples).find("several runs") != std::string::npos);
        Progress progress;
        const std::array paths{dvmSamples / "mixed-p4.export.json", dvmSamples / "mixed-p4.report.txt"};
        QVERIFY_THROWS_EXCEPTION(LoadError, static_cast<void>(openRun(paths, Clocks::Aligned, progress, {})));
        const std::string report = readFile(paths[1]);
        QVERIFY_THROWS_EXCEPTION(LoadError, open(report + report));
    }

    void fullestAccountOfFolderOpens()
    {
        const QTemporaryDir temporary;
        const std::filesystem::path folder = temporary.path().toStdString();
        for (const char *name : {"mixed-p4.sts.gz+", "mixed-p4.report.txt", "mixed-p4.export.json"})
            std::filesystem::copy(dvmSamples / name, folder);
        std::filesystem::copy(folder / "mixed-p4.sts.gz+", folder / "mixed-p4.sts.gz+.bak");
        const auto statistics = openRun(folder);
        QVERIFY(statistics->hasTimeAxis()); // which only the statistics have
        QVERIFY(statistics->problems.empty());

        writeFile(folder / "trace.json", R"([{"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":1}])");
        QCOMPARE(openRun(folder)->format(), "chrome-json");
        Progress progress;
        const auto named =
            openRun(std::array{folder / "trace.json", folder / "mixed-p4.sts.gz+"}, Clocks::Aligned, progress, {});
        QVERIFY(!named->storedBreakdown);
        QCOMPARE(named->problems.at(0).kind, "unusable_file");
    }

    void stopsWhenAsked() { QVERIFY(wideshot::stopsWhenAsked(dvmFormat, dvmSamples / "mixed-p4.sts.gz+")); }

private:
    std::shared_ptr<const Trace> open(const std::string &bytes)
    {
        const fs::path path = m_folder.filePath("run").toStdString();
        writeFile(path, bytes);
        return openRun(path);
    }

    QTemporaryDir m_folder;
};

QTEST_GUILESS_MAIN(TestDvm)
#include "tst_dvm.moc"
