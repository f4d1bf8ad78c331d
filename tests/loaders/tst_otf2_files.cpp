#include "loaders/open_run.h"
#include "loaders/otf2/otf2_format.h"
#include "tests/loaders/loader_testing.h"
#include "tests/loaders/test_archive.h"
#include "tests/support/trace_listing.h"

#include <QRegularExpression>
#include <QTest>

#include <array>
#include <functional>
#include <random>

using namespace wideshot;
namespace fs = std::filesystem;

namespace {

constexpr std::size_t chunkSize = TestArchive::chunkSize;
constexpr std::size_t chunkHeaderSize = 18;
constexpr std::size_t plainEventSize = 11; // a time, and an enter or leave of region 0

using Damage = std::function<void(const fs::path &folder)>;

// States of one name, with a time for each event; rank 1 has one state.
void writePlainStates(TestArchive &archive, std::uint64_t count)
{
    const OTF2_RegionRef region = archive.region("work");
    OTF2_EvtWriter *events = archive.events(0);
    for (std::uint64_t i = 0; i < count; ++i) {
        OTF2_EvtWriter_Enter(events, nullptr, 2 * i + 1, region);
        OTF2_EvtWriter_Leave(events, nullptr, 2 * i + 2, region);
    }
    archive.state(1, 1, 2, "work");
    archive.close();
}

// Most kinds of record, and every one that holds a count.
void writeMixture(TestArchive &archive, std::uint32_t ranks, std::uint32_t steps)
{
    OTF2_GlobalDefWriter *definitions = archive.definitions();
    const std::array<OTF2_MetricMemberRef, 2> members{0, 1};
    for (const OTF2_MetricMemberRef member : members) {
        OTF2_GlobalDefWriter_WriteMetricMember(definitions, member, archive.string("load"), 0, 0, 0, OTF2_TYPE_UINT64,
                                               OTF2_BASE_DECIMAL, member, 0);
    }
    OTF2_GlobalDefWriter_WriteMetricClass(definitions, 0, members.size(), members.data(), 0, 0);
    OTF2_GlobalDefWriter_WriteMetricInstance(definitions, 1, 0, 0, OTF2_SCOPE_SYSTEM_TREE_NODE, 0);
    OTF2_GlobalDefWriter_WriteAttribute(definitions, 0, archive.string("step"), 0, OTF2_TYPE_UINT32);
    OTF2_GlobalDefWriter_WriteRmaWin(definitions, 0, archive.string("window"), TestArchive::world, 0);
    OTF2_GlobalDefWriter_WriteCallingContext(definitions, 0, archive.region("main"), 0, OTF2_UNDEFINED_CALLING_CONTEXT);

    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        OTF2_IdMap *map = OTF2_IdMap_Create(rank % 2 == 0 ? OTF2_ID_MAP_DENSE : OTF2_ID_MAP_SPARSE, 1);
        OTF2_IdMap_AddIdPair(map, 0, 0);
        OTF2_DefWriter_WriteMappingTable(archive.localDefinitions(rank), OTF2_MAPPING_REGION, map);
        OTF2_IdMap_Free(map);
        OTF2_DefWriter_WriteClockOffset(archive.localDefinitions(rank), 0, 1, 0);
        OTF2_DefWriter_WriteClockOffset(archive.localDefinitions(rank), 1000, 1, 0);

        OTF2_EvtWriter *events = archive.events(rank);
        const std::array arguments{archive.string("-v"), archive.string("input")};
        OTF2_EvtWriter_ProgramBegin(events, nullptr, 0, archive.string("app"), arguments.size(), arguments.data());
        for (std::uint32_t step = 0; step < steps; ++step) {
            const OTF2_TimeStamp time = 10 * step + 1;
            const std::array<OTF2_Type, 2> types{OTF2_TYPE_UINT64, OTF2_TYPE_UINT64};
            const std::array<OTF2_MetricValue, 2> values{{{.unsigned_int = step}, {.unsigned_int = rank}}};
            OTF2_EvtWriter_Metric(events, nullptr, time, step % 2, types.size(), types.data(), values.data());
            OTF2_AttributeList_AddUint32(archive.attributes, 0, step);
            archive.enter(rank, time, "step");
            OTF2_EvtWriter_MpiIrecvRequest(events, nullptr, time, step);
            OTF2_EvtWriter_MpiSend(events, nullptr, time + 1, (rank + 1) % ranks, TestArchive::world, 1, step);
            OTF2_EvtWriter_MpiIrecv(events, nullptr, time + 2, (rank + ranks - 1) % ranks, TestArchive::world, 1, step,
                                    step);
            OTF2_EvtWriter_RmaPut(events, nullptr, time + 3, 0, 0, 8, step);
            OTF2_EvtWriter_CallingContextSample(events, nullptr, time + 4, 0, 1, 0);
            OTF2_EvtWriter_MpiCollectiveBegin(events, nullptr, time + 5);
            OTF2_EvtWriter_MpiCollectiveEnd(events, nullptr, time + 6, OTF2_COLLECTIVE_OP_BARRIER, TestArchive::world,
                                            OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
            archive.leave(rank, time + 7, "step");
        }
    }
    archive.close();
}

Damage removing(const char *file)
{
    return [=](const fs::path &folder) { fs::remove_all(folder / file); };
}

Damage cutting(const char *file, std::size_t size)
{
    return [=](const fs::path &folder) { fs::resize_file(folder / file, size); };
}

Damage overwriting(const char *file, std::size_t offset, const std::string &bytes)
{
    return [=](const fs::path &folder) {
        writeFile(folder / file, readFile(folder / file).replace(offset, bytes.size(), bytes));
    };
}

} // namespace

// libotf2 3.0 never frees a table of ids whose type it does not know, as some damaged files have.
extern "C" const char *__lsan_default_suppressions() // NOLINT(readability-identifier-naming): the sanitizer's name
{
    return "leak:OTF2_IdMap_Create";
}

class TestOtf2Files : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void opensByAnchorOrFolder();
    void refusals_data();
    void refusals();
    void partlyReadable_data();
    void partlyReadable();
    void cutAtTheEndOfAChunk();
    void unknownRecordsAreSkipped();
    void countsAreNotTrusted_data();
    void countsAreNotTrusted();
    void survivesAnyDamage();
    void threadsDoNotMatter();
    void progressCoversTheEvents();
    void cancel();
};

void TestOtf2Files::opensByAnchorOrFolder()
{
    TestArchive archive(2);
    writePlainStates(archive, 3);
    writeFile(archive.folder() / "scorep.cfg", "SCOREP_ENABLE_TRACING=true\n");
    QCOMPARE(openRun(archive.anchor())->stateCount, 4U);
    QCOMPARE(openRun(archive.folder())->stateCount, 4U);
    QCOMPARE(listProblems(*openRun(archive.folder())), "");
}

void TestOtf2Files::refusals_data()
{
    QTest::addColumn<Damage>("damage");
    QTest::addColumn<QString>("path");
    QTest::addColumn<QString>("message"); // a regular expression

    const Damage none = [](const fs::path &) {};
    const Damage renaming = [](const fs::path &folder) { fs::rename(folder / "run.otf2", folder / "run.bin"); };
    QTest::newRow("global definitions") << none << "run.def" << "only a part.*Open .*/run.otf2 instead";
    QTest::newRow("events") << none << "run/1.evt" << "only a part.*Open .*/run.otf2 instead";
    QTest::newRow("folder of events") << none << "run" << "only a part.*Open .*/run.otf2 instead";
    QTest::newRow("no anchor") << removing("run.otf2") << "." << "anchor, .*/run.otf2, is missing";
    QTest::newRow("no anchor and no definitions")
        << Damage([](const fs::path &folder) { fs::remove(folder / "run.otf2"), fs::remove(folder / "run.def"); })
        << "." << "anchor, .*/run.otf2, is missing";
    QTest::newRow("renamed anchor") << renaming << "run.bin" << "named NAME.otf2";
    QTest::newRow("cut anchor") << cutting("run.otf2", 30) << "run.otf2" << "run.otf2: the anchor .* is cut or damaged";
    QTest::newRow("later format") << overwriting("run.otf2", 8, "\x03") << "run.otf2" << "trace format 3";
    QTest::newRow("SIONlib") << overwriting("run.otf2", 28, "\x02") << "run.otf2" << "SIONlib";
    QTest::newRow("2^31 properties") << overwriting("run.otf2", 52, "\x80") << "run.otf2" << "cut or damaged";
    QTest::newRow("no definitions") << removing("run.def") << "run.otf2" << "run.def: No such file";
    QTest::newRow("cut definitions") << cutting("run.def", 60) << "run.otf2" << R"(run.def, byte \d+: .* cut short)";
    QTest::newRow("no folder of events") << removing("run") << "run.otf2" << "/run: the folder .* is missing";
}

void TestOtf2Files::refusals()
{
    QFETCH(Damage, damage);
    QFETCH(QString, path);
    QFETCH(QString, message);
    TestArchive archive(2);
    writePlainStates(archive, 3);
    damage(archive.folder());
    const QString refusal = QString::fromStdString(refusalOf(archive.folder() / path.toStdString()));
    QVERIFY2(refusal.contains(QRegularExpression(message)), qPrintable(refusal));
}

void TestOtf2Files::partlyReadable_data()
{
    QTest::addColumn<Damage>("damage");
    QTest::addColumn<int>("states"); // of rank 0, out of 30,000 in three chunks
    QTest::addColumn<QString>("problems");
    QTest::addColumn<QString>("place");

    const auto after = [](std::size_t events) { return chunkHeaderSize + events * plainEventSize; };
    const Damage noDefinitions = [](const fs::path &folder) {
        fs::remove(folder / "run/0.def");
        fs::remove(folder / "run/1.def");
    };
    const Damage addLineEnds = [](const fs::path &folder) {
        for (const char *name : {"run.otf2", "run.def", "run/0.def", "run/0.evt"})
            writeFile(folder / name, readFile(folder / name) + '\n');
    };
    QTest::newRow("no events") << removing("run/0.evt") << 0 << "missing_events 1" << "0.evt, rank 0: No such file";
    QTest::newRow("empty events") << cutting("run/0.evt", 0) << 0 << "missing_events 1" << "the file is empty";
    QTest::newRow("cut in the header") << cutting("run/0.evt", 9) << 0 << "cut_events 1" << "0.evt, byte 0";
    QTest::newRow("cut between events") << cutting("run/0.evt", after(10)) << 5 << "cut_events 1" << "0.evt, byte 128";
    QTest::newRow("cut in an event") << cutting("run/0.evt", after(12) - 1) << 6 << "cut_events 1; unfinished_state 1"
                                     << "0.evt, byte 139";
    QTest::newRow("damaged type") << overwriting("run/0.evt", after(10) + 9, "\x04") << 5 << "damaged_events 1"
                                  << "0.evt, byte 128";
    QTest::newRow("a hole of zeros") << overwriting("run/0.evt", after(10), std::string(4096, '\0')) << 5
                                     << "damaged_events 1" << "0.evt, byte 128";
    QTest::newRow("absurd time") << overwriting("run/0.evt", after(11) + 8, "\x70") << 30'000 << "absurd_time 1"
                                 << "rank 0, at";
    QTest::newRow("time goes back") << overwriting("run/0.evt", after(10) + 1, "\x09") << 30'000 << "backward_time 1"
                                    << "rank 0, at";
    QTest::newRow("no definitions of its own") << removing("run/0.def") << 30'000 << "lost_definitions 1" << "0.def";
    QTest::newRow("cut definitions") << cutting("run/0.def", 10) << 30'000 << "lost_definitions 1" << "0.def, byte 0";
    QTest::newRow("a line end added") << addLineEnds << 30'000 << "" << "";
    QTest::newRow("no lane has definitions") << noDefinitions << 30'000 << "" << "";
}

void TestOtf2Files::partlyReadable()
{
    QFETCH(Damage, damage);
    QFETCH(QString, place);
    TestArchive archive(2);
    writePlainStates(archive, 30'000);
    damage(archive.folder());

    const auto trace = openRun(archive.anchor());
    QCOMPARE(trace->lanes.size(), 2U);
    QTEST(static_cast<int>(trace->stateCount) - 1, "states");
    QTEST(QString::fromStdString(listProblems(*trace)), "problems");
    const QString first = trace->problems.empty() ? "" : QString::fromStdString(trace->problems.front().first);
    QVERIFY2(first.contains(place), qPrintable(first));
}

// Left to itself, libotf2 stops without a word at a chunk's end, and never returns from a cut in a later chunk.
void TestOtf2Files::cutAtTheEndOfAChunk()
{
    TestArchive archive(2);
    writePlainStates(archive, 30'000);
    const fs::path file = archive.folder() / "run/0.evt";
    std::uint64_t inTwoChunks = 0; // the second chunk's header has the number of its last event
    std::memcpy(&inTwoChunks, readFile(file).data() + chunkSize + 10, sizeof inTwoChunks);

    for (const std::size_t events : {1000, 0}) {
        fs::resize_file(file, 2 * chunkSize + (events == 0 ? 0 : chunkHeaderSize + events * plainEventSize + 4));
        const auto trace = openRun(archive.anchor());
        QCOMPARE(trace->stateCount - 1, (inTwoChunks + events + 1) / 2);
        QVERIFY(listProblems(*trace).starts_with("cut_events 1"));
    }
}

void TestOtf2Files::unknownRecordsAreSkipped()
{
    TestArchive archive(2);
    writePlainStates(archive, 3);
    const fs::path file = archive.folder() / "run/0.evt";
    writeFile(file, readFile(file).insert(chunkHeaderSize + plainEventSize, "\xc8\x03xyz"));
    const auto trace = openRun(archive.anchor());
    QCOMPARE(trace->stateCount, 4U);
    QCOMPARE(listProblems(*trace), "unknown_record 1");
}

void TestOtf2Files::countsAreNotTrusted_data()
{
    QTest::addColumn<QString>("file");
    QTest::addColumn<QByteArray>("record"); // in hexadecimal, to go first
    QTest::addColumn<QString>("problems");

    QTest::newRow("program arguments") << "0.evt" << QByteArray("53 06 00 04ffffff7f") << "damaged_events 1";
    QTest::newRow("metric values") << "0.evt" << QByteArray("1f 02 00 ff") << "damaged_events 1";
    QTest::newRow("attributes") << "0.evt" << QByteArray("06 05 04ffffff7f") << "damaged_events 1";
    QTest::newRow("length") << "0.evt" << QByteArray("0e ff ffffffffffffff7f") << "damaged_events 1";
    QTest::newRow("mapped ids") << "0.def" << QByteArray("05 0b 03 08ffffffffffffff0f 00") << "lost_definitions 1";
}

void TestOtf2Files::countsAreNotTrusted()
{
    QFETCH(QString, file);
    QFETCH(QByteArray, record);
    TestArchive archive(2);
    writePlainStates(archive, 3);
    const fs::path path = archive.folder() / "run" / file.toStdString();
    writeFile(path, readFile(path).insert(chunkHeaderSize, QByteArray::fromHex(record).toStdString()));
    QTEST(QString::fromStdString(listProblems(*openRun(archive.anchor()))), "problems");
}

// Whatever is cut or changed, the archive opens or is refused, and a cut never goes unnoticed.
void TestOtf2Files::survivesAnyDamage()
{
    constexpr std::uint32_t steps = 4;
    TestArchive archive(2);
    writeMixture(archive, 2, steps);
    QCOMPARE(listProblems(*openRun(archive.anchor())), "");

    std::mt19937 random(1);
    for (const char *name : {"run.otf2", "run.def", "run/0.def", "run/1.def", "run/0.evt", "run/1.evt"}) {
        const fs::path file = archive.folder() / name;
        const std::string sound = readFile(file);
        for (int round = 0; round < 150; ++round) {
            const bool isCut = round % 3 == 0;
            constexpr std::size_t unusedAtEnd = 2;
            writeFile(file, isCut ? sound.substr(0, random() % (sound.size() - unusedAtEnd))
                                  : withChangedBytes(sound, random));
            if (!refusalOf(archive.anchor()).empty()) {
                QVERIFY2(file.parent_path() == archive.folder(), "one lane's files must not cost the others");
                continue;
            }
            const auto trace = openRun(archive.anchor());
            QVERIFY(!isCut || !trace->problems.empty());
            QVERIFY(file.parent_path() == archive.folder() || trace->stateCount >= steps);
            QVERIFY(!listContents(*trace).empty());
        }
        writeFile(file, sound);
    }
}

void TestOtf2Files::threadsDoNotMatter()
{
    constexpr std::uint32_t ranks = 300; // more than one reader takes
    TestArchive archive(ranks);
    writeMixture(archive, ranks, 4);
    const auto alone = openWithThreads(archive.anchor(), 1);
    QCOMPARE(alone->stateCount, 4 * ranks);
    QCOMPARE(alone->messageCount, 2 * 4 * ranks);
    QCOMPARE(alone->sampleCount, 2 * 4 * ranks);
    QVERIFY(listContents(*openWithThreads(archive.anchor(), 4)) == listContents(*alone));
}

void TestOtf2Files::progressCoversTheEvents()
{
    TestArchive archive(2);
    writePlainStates(archive, 30'000);
    const InputFile anchor(archive.anchor());
    TraceBuilder builder;
    Progress progress;
    LoadContext context{builder, progress, {}};
    otf2Format.load({&anchor, 1}, context);

    const std::uint64_t size =
        fs::file_size(archive.folder() / "run/0.evt") + fs::file_size(archive.folder() / "run/1.evt");
    QCOMPARE(otf2Format.sizeOnDisk(anchor), size);
    QCOMPARE(progress.done(), size);
}

void TestOtf2Files::cancel()
{
    TestArchive archive(2);
    writePlainStates(archive, 3);
    QVERIFY(stopsWhenAsked(otf2Format, archive.anchor()));
}

QTEST_APPLESS_MAIN(TestOtf2Files)
#include "tst_otf2_files.moc"
