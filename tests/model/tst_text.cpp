#include "model/category.h"
#include "model/pattern.h"
#include "model/text.h"

#include <QTest>
#include <fmt/format.h>

#include <random>

using namespace wideshot;

class TestText : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void formats_data();
    void formats();
    void durations_data();
    void durations();
    void everySpellingOfATimeParsesExactly();
    void naturalOrder();
    void patterns();
    void classes_data();
    void classes();
};

void TestText::formats_data()
{
    QTest::addColumn<QString>("actual");
    QTest::addColumn<QString>("expected");
    const auto row = [](const char *name, const std::string &actual, const char *expected) {
        QTest::newRow(name) << QString::fromStdString(actual) << expected;
    };
    row("no time", formatDuration(0), "0");
    row("three digits", formatDuration(1254999999), "1.25 s");
    row("rounding into the next unit", formatDuration(999600), "1.000 ms");
    row("negative", formatDuration(-830400), "-830 µs");
    row("hours", formatDuration(7200400000000), "7,200 s");
    row("seconds", formatSeconds(-1000000003), "-1.000000003");
    row("range", formatRange({1200000000, 1200050000}), "1.2000000 s to 1.2000500 s");
    row("count", formatCount(-1204311), "-1,204,311");
    row("one thing", formatCountOf(1, "process", "processes"), "1 process");
    row("things", formatCountOf(1204, "state"), "1,204 states");
    row("bytes", formatBytes(1572864), "1.50 MiB");
    row("a tiny share is not none", formatShare(1e-9), "<0.1%");
    row("quantity", formatQuantity(3.4e8, "B/s"), "340 MB/s");
    row("a unit that takes no prefix", formatQuantity(25000, "ms"), "25k ms");
    row("invalid bytes", validUtf8("a\xFF\xC3\xA9\xE2\x82"), "a\uFFFDé\uFFFD\uFFFD");
    row("controls", printable("a\n\x1b[1m\xC2\x9B\u2028é"), "a\\n\\x1b[1m\\x9b\\u2028é");
}

void TestText::formats()
{
    QFETCH(const QString, actual);
    QTEST(actual, "expected");
}

void TestText::durations_data()
{
    QTest::addColumn<std::optional<Time>>("expected");
    const auto row = [](const char *text, std::optional<Time> expected) { QTest::newRow(text) << expected; };
    row("1.5", 1500000000);
    row("200ms", 200000000);
    row("30 µs", 30000);
    row(".5us", 500);
    row("-2.5ns", -3);
    row("0.49ns", 0);
    row("1.5e1us", 15000);
    row("1e-400", 0);
    row("0e999999999999", 0);
    row("1790000000123456.001us", 1790000000123456001);
    for (const char *text : {"ms", ".", "1e", "1.2.3", "1,5", "nan", "4e9", "9999999999", "99999999999999999999ns"})
        row(text, std::nullopt);
}

void TestText::durations()
{
    QFETCH(const std::optional<Time>, expected);
    QVERIFY(parseDuration(QTest::currentDataTag()) == expected);
}

void TestText::everySpellingOfATimeParsesExactly()
{
    std::mt19937_64 random(1);
    for (int round = 0; round < 2000; ++round) {
        const auto time = static_cast<Time>((random() % maxTime) >> (random() % 60));
        QVERIFY(parseScaled(formatSeconds(time), 9) == time);
        QVERIFY(parseScaled(formatSeconds(-time) + "49", 9) == -time);
        QVERIFY(parseScaled(formatSeconds(time) + "5E+6", 3) == time + 1);
        QVERIFY(parseScaled(fmt::format("{}e-3", time), 3) == time);
    }
}

void TestText::naturalOrder()
{
    const std::vector<std::string_view> sorted{"", "9", "10", "a", "rank 02", "rank 2", "rank 2b", "rank 10"};
    for (std::size_t a = 0; a < sorted.size(); ++a) {
        for (std::size_t b = 0; b < sorted.size(); ++b)
            QCOMPARE(naturalLess(sorted[a], sorted[b]), a < b);
    }
}

void TestText::patterns()
{
    QVERIFY(Pattern("^mpi_\\S+d$").matches("MPI_Send"));
    QVERIFY(!Pattern("Mpi").matches("MPI_Send"));
    QVERIFY(Pattern("main(int, char*)").matches("int main(int, char*)"));
    QVERIFY(Pattern("main(int, char**)").matches("int main(int, char**)"));
    QVERIFY_THROWS_EXCEPTION(PatternError, Pattern("(a"));
}

void TestText::classes_data()
{
    QTest::addColumn<QString>("category");
    QTest::addColumn<bool>("isCollective");
    QTest::newRow("pmpi_allreduce_") << "communication" << true;
    QTest::newRow("MPI_Iallreduce") << "communication" << false;
    QTest::newRow("MPI_Init()") << "communication" << false;
    QTest::newRow("MPI_Waitall() C") << "communication" << false;
    QTest::newRow("MPI_Comm_rank") << "runtime" << false;
    QTest::newRow("MPI_File_write") << "I/O" << false;
    QTest::newRow("MPI_File_write_all") << "I/O" << true;
    QTest::newRow("fwrite") << "I/O" << false;
    QTest::newRow("!$omp implicit barrier @a.c:1") << "synchronization" << false;
    QTest::newRow("pthread_cond_wait") << "synchronization" << false;
    QTest::newRow("cudaStreamSynchronize") << "synchronization" << false;
    QTest::newRow("hipLaunchKernel") << "runtime" << false;
    QTest::newRow("ncclDevKernel_AllGather_RING_LL") << "communication" << true;
    QTest::newRow("nccl:all_reduce") << "communication" << false;
    QTest::newRow("gloo:all_reduce") << "communication" << true;
    QTest::newRow("hippo") << "" << false;
    QTest::newRow("read_mesh") << "" << false;
}

void TestText::classes()
{
    const std::optional<NameClass> found = classifyName(QTest::currentDataTag());
    QTEST(QString::fromUtf8(found ? categoryName(found->category) : ""), "category");
    QTEST(found && found->collective, "isCollective");
}

QTEST_APPLESS_MAIN(TestText)
#include "tst_text.moc"
