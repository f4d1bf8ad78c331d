#include "model/analysis/derived_table.h"
#include "model/analysis/lazy_table.h"
#include "model/progress.h"
#include "model/text.h"
#include "tests/views/xlsx_reading.h"
#include "views/output/output_file.h"
#include "views/output/table_export.h"
#include "views/output/workbook.h"

#include <QScopeGuard>
#include <QTemporaryDir>
#include <QTest>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <random>

using namespace wideshot;
namespace fs = std::filesystem;

namespace {

QString written(const Table &table, TableFormat format)
{
    return QString::fromStdString(tableText(table, format));
}

StoredTable namesAndCounts(const std::vector<std::pair<QString, std::uint32_t>> &namesAndLevels)
{
    std::vector<TableRow> rows;
    rows.reserve(namesAndLevels.size());
    for (const auto &[name, level] : namesAndLevels)
        rows.push_back({.cells = {name.toStdString(), std::int64_t{1}}, .level = level});
    return {{{"name", "Name"}, {"n", "N", "", CellType::Count}}, rows};
}

// Row n is `padding`, then n.
std::shared_ptr<const Table> countingTable(std::uint64_t rowCount, const std::string &padding = {})
{
    return lazyTable({{"n", "N"}}, rowCount, [padding](auto row, auto last, RowWriter &writer) {
        for (; row < last; ++row) {
            writer.text(padding + std::to_string(row));
            writer.finish({});
        }
    });
}

std::string contentOf(const fs::path &path)
{
    std::ifstream file(path);
    return {std::istreambuf_iterator(file), {}};
}

class Folder
{
public:
    [[nodiscard]] fs::path operator/(const fs::path &name) const { return m_folder.path().toStdString() / name; }
    fs::path add(const fs::path &name) const
    {
        fs::create_directories((*this / name).parent_path());
        std::ofstream(*this / name) << "old";
        return *this / name;
    }
    [[nodiscard]] auto entryCount() const { return std::distance(fs::directory_iterator(*this / ""), {}); }

private:
    QTemporaryDir m_folder;
};

void writeNew(const fs::path &path)
{
    OutputFile file(path);
    file.write("new");
    file.commit();
}

} // namespace

class TestTableExport : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void xlsxHasNumbersUnitsAndNotes()
    {
        using enum CellType;
        const StoredTable table(
            {{"name", "Name"},
             {"time_s", "Time", "", Seconds},
             {"share", "Share", "", Share},
             {"bytes", "Size", "", Bytes},
             {"mean", "", "", Number}},
            {{{"a", std::int64_t{1'250'000'003}, 0.125, std::int64_t{4096}, -2.5}},
             {{Cell(), Cell(), std::nan(""), std::int64_t{0}, HUGE_VAL}},
             {{"c", std::int64_t{-9'007'199'254'740'993}, 1.0, std::int64_t{9'007'199'254'740'993}, Cell()}}},
            {"Partial."});
        const ReadWorkbook book(tableText(table, TableFormat::Xlsx));
        QCOMPARE(book.sheets, QStringList({"Table", "Notes"}));
        const QMap<QString, QString> expected{{"A1", "'Name"},
                                              {"B1", "'Time (s)"},
                                              {"C1", "'Share (%)"},
                                              {"D1", "'Size (bytes)"},
                                              {"E1", "'mean"},
                                              {"A2", "'a"},
                                              {"B2", "1.250000003"},
                                              {"C2", "0.125"},
                                              {"D2", "4096"},
                                              {"E2", "-2.5"},
                                              {"D3", "0"},
                                              {"A4", "'c"},
                                              {"B4", "'-9007199.254740993"},
                                              {"C4", "1"},
                                              {"D4", "'9007199254740993"}};
        QCOMPARE(book.cellsOf("Table"), expected);
        QVERIFY(book.xmlOf("Table").contains(
            R"(<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>)"));
        QVERIFY(book.parts["xl/styles.xml"].contains(R"(formatCode="0.0%")"));
        QCOMPARE(book.cellsOf("Notes")["A2"], "'Partial.");
        QVERIFY(book.cellsOf("Notes")["A3"].contains("15 digits"));
    }

    void xlsxKeepsNamesAsText()
    {
        const std::vector<std::string> pieces{
            "=1+1", "<img src=x>", "\x1b[31m",        "_x0041_", "_x0041", "x0042_",
            "<r>",  "</r>",        "<r><t>a</t></r>", "&amp;",   "]]>",    " ",
            "\n",   "\xff",        "\xef\xbf\xbf",    "é😀",     "007",    std::string(1, '\0')};
        std::mt19937 random(8);
        std::vector<TableRow> rows;
        for (std::size_t row = 0; row < 500; ++row) {
            std::string name = pieces[row % pieces.size()];
            for (std::size_t more = row < pieces.size() ? 0 : random() % 5; more > 0; --more)
                name += pieces[random() % pieces.size()];
            rows.push_back({{name}});
        }
        const auto cells =
            ReadWorkbook(tableText(StoredTable({{"name", "Name"}}, rows), TableFormat::Xlsx)).cellsOf("Table");
        for (std::size_t row = 0; row < rows.size(); ++row) {
            QCOMPARE(cells['A' + QString::number(row + 2)],
                     '\'' + QString::fromStdString(printable(std::get<std::string>(rows[row].cells[0]))));
        }
    }

    void xlsxCutsWhatNoCellHoldsAndSaysSo()
    {
        const QString fitting(32'767, 'a');
        const ReadWorkbook book(
            tableText(namesAndCounts({{fitting, 0}, {fitting + 'b', 0}, {QString("😀").repeated(20'000), 0}}),
                      TableFormat::Xlsx));
        const auto cells = book.cellsOf("Table");
        QCOMPARE(cells["A2"], '\'' + fitting);
        QCOMPARE(cells["A3"], '\'' + fitting.chopped(1) + "…");
        QCOMPARE(cells["A4"], '\'' + QString("😀").repeated(16'383) + "…");
        QVERIFY(book.cellsOf("Notes")["A2"].contains("is cut"));
    }

    void xlsxGoesOnToTheNextSheet()
    {
        for (const int rows : {0, 1, 3, 4, 6, 7}) {
            const auto table = countingTable(rows);
            std::string bytes;
            Workbook{.sheets = {{"n", table.get()}}, .rowsPerSheet = 4}.writeTo(
                [&](std::string_view piece) { bytes += piece; });
            const ReadWorkbook book(bytes);
            QCOMPARE(book.sheets, QStringList({"n", "n 2", "n 3"}).first(std::max(1, (rows + 2) / 3)));
            int next = 0;
            for (const QString &sheet : book.sheets) {
                const QStringList cells = book.cellsOf(sheet).values();
                QCOMPARE(cells.front(), "'N");
                for (const QString &cell : cells.sliced(1))
                    QCOMPARE(cell, '\'' + QString::number(next++));
            }
            QCOMPARE(next, rows);
        }
    }

    void cancelledXlsxLeavesNothing()
    {
        const Folder folder;
        const fs::path path = folder.add("table.xlsx");
        const std::string before = contentOf(path);
        const auto openFiles = [] { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); };
        const auto wereOpen = openFiles();
        for (const std::uint64_t rows :
             {std::uint64_t{1} << 40, std::uint64_t{1}}) { // while rows are written, and after
            std::stop_source stop;
            const auto table = lazyTable({{"n", "N"}}, rows, [&](auto row, auto last, RowWriter &writer) {
                stop.request_stop();
                for (; row < last; ++row) {
                    writer.text("a");
                    writer.finish({});
                }
            });
            QVERIFY_THROWS_EXCEPTION(Cancelled, exportTable(*table, TableFormat::Xlsx, path, stop.get_token()));
        }
        QCOMPARE(contentOf(path), before);
        QCOMPARE(openFiles(), wereOpen);
    }

    void detailsSentencesAndNotes()
    {
        const std::string words = QString("word ").repeated(30).trimmed().toStdString();
        const auto table =
            std::make_shared<StoredTable>(std::vector<TableColumn>{{"name", "Name"},
                                                                   {"text", "Text", "", CellType::Sentence},
                                                                   {.key = "file", .title = "File", .isDetail = true},
                                                                   {"change_s", "Change", "", CellType::Change}},
                                          std::vector<TableRow>{{{"a", words, "a.c", std::int64_t{1500}}},
                                                                {{"b", Cell(), "b.c", std::int64_t{-2000}}}},
                                          std::vector<std::string>{"Partial\x1b."});
        const auto sorted = slicedTable(sortedTable(table, 3, SortOrder::Ascending), 0, 2);
        const auto line = [](int count) { return "    " + QString("word ").repeated(count).trimmed() + '\n'; };
        QCOMPARE(written(*sorted, TableFormat::Text),
                 "Name    Change\nb     -2.00 µs\na     +1.50 µs\n" + line(23) + line(7) + "\nNote: Partial\\x1b.\n");
        QCOMPARE(written(*sorted, TableFormat::Csv).toStdString(),
                 "name,text,file,change_s\nb,,b.c,-0.000002000\na," + words + ",a.c,0.000001500\n");
    }

    void everyTypeInEveryFormat()
    {
        using enum CellType;
        const StoredTable table({{"name", "Name"},
                                 {"rank", "Rank", "", Id, true},
                                 {"calls", "Calls", "", Count},
                                 {"time_s", "Time", "", Seconds},
                                 {"bytes", "Size", "", Bytes},
                                 {"share", "Share", "", Share},
                                 {"sum", "Sum", "", Number}},
                                {{.cells = {"a", 1234L, 1234L, 2'999'999'999'999'999'999L, 2048L, 0.125, Cell()}},
                                 {.cells = {"longer", Cell(), 0L, -5L, Cell(), std::nan(""), Cell()}}});
        const QString csv = "name,rank,calls,time_s,bytes,share,sum\n"
                            "a,1234,1234,2999999999.999999999,2048,0.125,\n"
                            "longer,,0,-0.000000005,,,\n";
        QCOMPARE(written(table, TableFormat::Csv), csv);
        QCOMPARE(written(table, TableFormat::Tabs), QString(csv).replace(',', '\t'));
        QCOMPARE(written(table, TableFormat::Json), R"([
{"name":"a","rank":1234,"calls":1234,"time_s":2999999999.999999999,"bytes":2048,"share":0.125,"sum":null},
{"name":"longer","rank":null,"calls":0,"time_s":-0.000000005,"bytes":null,"share":null,"sum":null}
]
)");
        QCOMPARE(written(table, TableFormat::Text), "Name    Calls             Time      Size  Share\n"
                                                    "a       1,234  3,000,000,000 s  2.00 KiB  12.5%\n"
                                                    "longer      0            -5 ns\n");
    }

    void emptyTableKeepsItsShape()
    {
        QCOMPARE(written(namesAndCounts({}), TableFormat::Csv), "name,n\n");
        QCOMPARE(written(namesAndCounts({}), TableFormat::Json), "[]\n");
    }

    void cellsForPeople()
    {
        QCOMPARE(cellText(12345L, CellType::Id), "12345");
        QCOMPARE(cellText(1'000'000'007L, CellType::Moment), "1.000000007 s");
        QCOMPARE(cellText(123456789012.0, CellType::Number), "123,456,789,012");
        QCOMPARE(cellText(1.0 / 3, CellType::Number), "0.3333");
        QCOMPARE(cellText(-1e300, CellType::Number), "-1e+300");
        QCOMPARE(cellText({}, CellType::Count), "");
    }

    void namesStayText_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("csv");
        QTest::addColumn<QString>("json");
        QTest::addColumn<QString>("text");
        QTest::newRow("comma") << "f(a, b)" << "\"f(a, b)\"" << "f(a, b)" << "f(a, b)";
        QTest::newRow("quote") << "a\"b" << "\"a\"\"b\"" << "a\\\"b" << "a\"b";
        QTest::newRow("backslash") << "a\\b" << "a\\b" << "a\\\\b" << "a\\b";
        QTest::newRow("escape") << "\x1b[2J" << "\\x1b[2J" << "\\u001b[2J" << "\\x1b[2J";
        QTest::newRow("C1") << "\u009b" << "\\x9b" << "\\u009b" << "\\x9b";
        QTest::newRow("override") << QString(QChar(0x202e)) << "\\u202e" << "\\u202e" << "\\u202e";
        QTest::newRow("tab before a formula") << "\t=1\n" << "\\t=1\\n" << "\\u0009=1\\u000a" << "\\t=1\\n";
        QTest::newRow("semicolon") << "a;=1" << "\"a;=1\"" << "a;=1" << "a;=1";
        for (const QString formula : {"=1+1", "+1", "-1", "@SUM(A1)", " =1"})
            QTest::newRow(qPrintable(formula)) << formula << "\"'" + formula + '"' << formula << formula;
    }

    void namesStayText()
    {
        QFETCH(QString, name);
        QFETCH(QString, csv);
        QFETCH(QString, json);
        QFETCH(QString, text);
        const StoredTable table = namesAndCounts({{name, 0}});
        QCOMPARE(written(table, TableFormat::Csv), "name,n\n" + csv + ",1\n");
        QCOMPARE(written(table, TableFormat::Json), "[\n{\"name\":\"" + json + "\",\"n\":1}\n]\n");
        QCOMPARE(written(table, TableFormat::Text).section('\n', 1), text.leftJustified(4) + "  1\n");
    }

    void textAlignsByDisplayWidth()
    {
        QCOMPARE(written(namesAndCounts({{"計算中", 0}, {"e\u0301", 1}}), TableFormat::Text),
                 "Name    N\n計算中  1\n  e\u0301     1\n");
    }

    void textBoundsLongNamesAndDeepLevels()
    {
        const QString name = "begin" + QString("計").repeated(500) + "end";
        const QStringList lines = written(namesAndCounts({{name, 0}, {"f", 9999}}), TableFormat::Text).split('\n');
        QVERIFY(lines[1].startsWith("begin計") && lines[1].contains("計…計") && lines[1].endsWith("計end  1"));
        QCOMPARE(lines[1].size() + lines[1].count("計"), lines[0].size());
        QVERIFY(lines[0].size() < 60);
        QCOMPARE(lines[2].simplified(), "[9999] f 1");
    }

    void longTableIsWholeAndInOrder_data()
    {
        QTest::addColumn<int>("rowCount");
        QTest::addColumn<int>("nameLength");
        QTest::newRow("many pages") << 100'000 << 0;
        QTest::newRow("rows that overfill a page") << 40 << (1 << 20);
    }

    void longTableIsWholeAndInOrder()
    {
        QFETCH(int, rowCount);
        QFETCH(int, nameLength);
        const std::string padding(nameLength, 'x');
        std::string expected = "n\n";
        for (int row = 0; row < rowCount; ++row)
            expected += padding + std::to_string(row) + '\n';
        std::string text;
        Progress progress;
        const auto append = [&](std::string_view piece) { text += piece; };
        writeTable(*countingTable(rowCount, padding), TableFormat::Csv, append, {}, &progress);
        QVERIFY(text == expected);
        QCOMPARE(progress.done(), rowCount);
    }

    void formatFollowsSuffix()
    {
        QVERIFY(tableFormatOf("a.b/T.CSV") == TableFormat::Csv);
        QVERIFY(tableFormatOf("t.json") == TableFormat::Json);
        QVERIFY(!tableFormatOf("csv"));
    }

    void fileAppearsOnlyOnCommit()
    {
        const Folder folder;
        const fs::path path = folder.add("t.csv");
        const fs::perms permissions = fs::perms::owner_read | fs::perms::owner_write;
        fs::permissions(path, permissions);
        OutputFile file(path);
        file.write("new");
        QCOMPARE(contentOf(path), "old");
        file.commit();
        QCOMPARE(contentOf(path), "new");
        QVERIFY(fs::status(path).permissions() == permissions);
        QCOMPARE(folder.entryCount(), 1);
    }

    void cancelledExportLeavesNothing()
    {
        const Folder folder;
        std::stop_source stop;
        const auto endless =
            lazyTable({{"n", "N"}}, std::uint64_t{1} << 60, [&](auto first, auto last, RowWriter &writer) {
                if (first > 100'000)
                    stop.request_stop();
                for (; first < last; ++first) {
                    writer.count(first);
                    writer.finish({});
                }
            });
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 exportTable(*endless, TableFormat::Csv, folder / "t.csv", stop.get_token()));
        QCOMPARE(folder.entryCount(), 0);
    }

    void failedExportKeepsTheEarlierFile()
    {
        const Folder folder;
        const fs::path path = folder.add("t.csv");
        rlimit before{};
        getrlimit(RLIMIT_FSIZE, &before);
        const rlimit small{1 << 20, before.rlim_max};
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &small);
        const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_FSIZE, &before); });
        QVERIFY_THROWS_EXCEPTION(OutputError, exportTable(*countingTable(1'000'000), TableFormat::Csv, path));
        QCOMPARE(contentOf(path), "old");
        QCOMPARE(folder.entryCount(), 1);
    }

    void unusablePathsAreRefused()
    {
        const Folder folder;
        fs::create_symlink("loop", folder / "loop");
        for (const char *name : {"missing/t.csv", ".", "loop"})
            QVERIFY_THROWS_EXCEPTION(OutputError, writeNew(folder / name));
    }

    void linkIsFollowed()
    {
        const Folder folder;
        fs::create_symlink("real.csv", folder / "link.csv");
        writeNew(folder / "link.csv");
        QVERIFY(fs::is_symlink(folder / "link.csv"));
        QCOMPARE(contentOf(folder / "real.csv"), "new");
    }

    void fifoAndDescriptorAreWrittenDirectly()
    {
        const Folder folder;
        QCOMPARE(mkfifo((folder / "fifo").c_str(), S_IRWXU), 0);
        const int reader = open((folder / "fifo").c_str(), O_RDONLY | O_NONBLOCK);
        writeNew(folder / "fifo");
        std::string received(8, '\0');
        received.resize(read(reader, received.data(), received.size()));
        close(reader);
        QCOMPARE(received, "new");

        const int log = open(folder.add("log").c_str(), O_WRONLY | O_APPEND);
        writeNew("/dev/fd/" + std::to_string(log));
        close(log);
        QCOMPARE(contentOf(folder / "log"), "oldnew");
    }

    void inputsAreNotReplaced()
    {
        const Folder folder;
        Trace trace;
        trace.sources = {{folder.add("ranks/0.json"), "chrome-json"}, {folder.add("run/traces.otf2"), "otf2"}};
        fs::create_symlink("ranks/0.json", folder / "link");
        fs::create_hard_link(folder / "ranks/0.json", folder / "twin");
        for (const fs::path &input :
             {folder / "run/../ranks/0.json", folder / "link", folder / "twin", folder / "run/traces.otf2",
              folder.add("run/traces.def"), folder.add("run/traces/0.evt")})
            QVERIFY_THROWS_EXCEPTION(OutputError, refuseToReplace(input, trace));
        for (const fs::path &other :
             {folder / "ranks/new.csv", folder.add("ranks/old.csv"), folder.add("run/traces.csv")})
            QVERIFY_THROWS_NO_EXCEPTION(refuseToReplace(other, trace));
    }
};

QTEST_APPLESS_MAIN(TestTableExport)
#include "tst_table_export.moc"
