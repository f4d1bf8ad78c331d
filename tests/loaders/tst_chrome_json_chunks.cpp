#include "loaders/chrome_json/chrome_json_format.h"
#include "tests/loaders/loader_testing.h"
#include "tests/loaders/packing.h"
#include "tests/support/trace_listing.h"

#include <QTemporaryDir>
#include <QTest>

#include <fmt/format.h>

#include <array>

using namespace wideshot;
namespace fs = std::filesystem;

namespace {

constexpr std::size_t wholeFile = std::size_t{1} << 20;

// A file whose strings and arguments look like the places between events, and the states that it holds.
struct TrickyFile
{
    // After a cut, reading goes on at any object that has a phase, so a file to be cut must not nest those.
    TrickyFile(unsigned seed, int events, bool nestsPhases = true)
    {
        std::mt19937 random(seed);
        const bool isLines = seed % 3 == 0;
        const bool isObject = seed % 3 == 1;
        const std::string space = seed % 2 == 0 ? "" : "\r\n    ";
        text = isLines ? "" : "[";
        if (isObject)
            text = R"({"samples":[{"ph":"X","ts":1},{"ph":"X","ts":2}],"traceEvents":[)";
        for (int i = 0; i < events; ++i) {
            text += event(i, space, nestsPhases, random);
            ends.push_back(text.size());
            if (isLines || i + 1 < events)
                text += isLines ? "\n" : "," + space;
        }
        if (!isLines)
            text += isObject ? R"(],"more":[{"ph":"X","ts":1},{"ph":"X","ts":2}]})" : "]";
    }

    std::string event(int index, const std::string &space, bool nestsPhases, std::mt19937 &random)
    {
        using Pair = std::pair<std::string_view, std::string_view>; // as written, and as listed
        constexpr std::array names{Pair{"plain", "plain"}, Pair{"},{", "},{"}, Pair{R"(a\\)", R"(a\)"},
                                   Pair{R"(},{\"ph\":\"X\"]})", R"(},{"ph":"X"]})"}, Pair{"é[{", "é[{"}};
        constexpr std::array arguments{Pair{"{}", ""},
                                       Pair{R"({"l":[{"id":1},{"id":2}]})", R"( {l=[{"id":1},{"id":2}]})"},
                                       Pair{R"({"n":-1.5e3})", " {n=-1.5e3}"},
                                       Pair{R"({"l":[{"ph":"X","ts":3},{"ph":"X","ts":4,"dur":1}]})",
                                            R"( {l=[{"ph":"X","ts":3},{"ph":"X","ts":4,"dur":1}]})"}};
        const Pair name = names[random() % names.size()];
        const Pair argument = arguments[random() % (arguments.size() - (nestsPhases ? 0 : 1))];
        std::array members{fmt::format(R"("ph":{}"X")", space), fmt::format(R"("ts":{}.001)", 2 * index),
                           std::string(R"("dur":1)"), fmt::format(R"("name":"{}")", name.first),
                           fmt::format(R"("args":{}{})", space, argument.first)};
        std::ranges::shuffle(members, random);
        states.push_back(
            fmt::format("process 0: {} {}-{}{}", name.second, 2 * index, (2 * index) + 1, argument.second));
        return fmt::format("{{{0}{1}{0}}}", space, fmt::join(members, "," + space));
    }

    [[nodiscard]] std::string firstStates(std::ptrdiff_t count) const
    {
        return fmt::to_string(fmt::join(states.begin(), states.begin() + count, "; "));
    }

    std::string text;
    std::vector<std::string> states;
    std::vector<std::size_t> ends; // of each event in the text
};

std::string repeated(std::string_view piece, std::size_t bytes)
{
    std::string text;
    while (text.size() < bytes)
        text += piece;
    return text;
}

} // namespace

class TestChromeJsonChunks : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void givesTheSameInChunksOfAnySize();
    void repairsTheSameInChunksOfAnySize();
    void keepsAllBeforeACut();
    void losesLittleToChangedBytes();
    void givesTheSameOnAnyNumberOfThreads();
    void passesOverHugeValues_data();
    void passesOverHugeValues();
    void stops();

private:
    [[nodiscard]] fs::path path() const { return m_folder.filePath("trace.json").toStdString(); }

    [[nodiscard]] std::shared_ptr<const Trace> load(std::string_view content, std::size_t chunkSize) const
    {
        writeFile(path(), content);
        const InputFile file(path());
        TraceBuilder builder;
        Progress progress;
        LoadContext context{builder, progress, {}};
        loadChromeJson({&file, 1}, context, chunkSize);
        return builder.finish();
    }

    QTemporaryDir m_folder;
};

void TestChromeJsonChunks::givesTheSameInChunksOfAnySize()
{
    for (unsigned seed = 0; seed < 12; ++seed) {
        const TrickyFile file(seed, 60);
        for (const std::size_t size : {std::size_t{8}, std::size_t{50 + seed}, std::size_t{700}, wholeFile}) {
            const auto trace = load(file.text, size);
            QCOMPARE(listStates(*trace, 1000), file.firstStates(60));
            QCOMPARE(listProblems(*trace), "");
        }
    }
}

void TestChromeJsonChunks::repairsTheSameInChunksOfAnySize()
{
    for (const fs::path &sample : fs::recursive_directory_iterator(WIDESHOT_TEST_DATA "/chrome-json")) {
        if (fs::is_directory(sample))
            continue;
        const auto whole = load(readFile(sample), wholeFile);
        for (const std::size_t size : {16, 90}) {
            const auto pieces = load(readFile(sample), size);
            QCOMPARE(listContents(*pieces), listContents(*whole));
            QCOMPARE(listProblems(*pieces), listProblems(*whole));
        }
    }
}

void TestChromeJsonChunks::keepsAllBeforeACut()
{
    for (unsigned seed = 0; seed < 200; ++seed) {
        const TrickyFile file(seed, 12, false);
        std::mt19937 random(seed);
        const std::size_t cut = file.ends[0] + (random() % (file.text.size() - file.ends[0]));
        const auto trace = load(file.text.substr(0, cut), seed % 5 == 0 ? wholeFile : 100);
        const auto next = std::ranges::upper_bound(file.ends, cut);
        const std::string whole = file.firstStates(next - file.ends.begin());
        const bool isInEvent = next != file.ends.end() && file.text.find('{', next[-1]) < cut;
        QCOMPARE(listStates(*trace, 1000), whole);
        if (isInEvent || seed % 3 == 1)
            QCOMPARE(listProblems(*trace), "cut_json 1");
        else
            QCOMPARE(listProblems(*trace), "");
    }
}

void TestChromeJsonChunks::losesLittleToChangedBytes()
{
    constexpr int events = 40;
    constexpr int mostLost = 4 * 3; // each change may cost its event and the neighbours
    for (unsigned seed = 0; seed < 300; ++seed) {
        std::mt19937 random(seed);
        std::string text = TrickyFile(seed, events).text;
        for (int change = 0; change < 4; ++change) {
            constexpr std::string_view telling = "\"\\{}[],:\n\xff";
            text[random() % text.size()] =
                random() % 4 == 0 ? static_cast<char>(random()) : telling[random() % telling.size()];
        }
        const auto trace = load(text, seed % 5 == 0 ? wholeFile : 200);
        QVERIFY2(trace->stateCount >= events - mostLost, text.c_str());
        // Decodes all arguments, which must be valid whatever was repaired.
        QVERIFY(!listContents(*trace).empty());
    }
}

void TestChromeJsonChunks::givesTheSameOnAnyNumberOfThreads()
{
    const QTemporaryDir folder;
    std::mt19937 random(1);
    for (const int events : {9000, 20, 300, 5000}) {
        std::string text = "[";
        for (int i = 0; i < events; ++i) {
            text += fmt::format(
                R"({{"ph":"{}","name":"n{}","pid":{},"tid":{},"id":{},"ts":{},"dur":9,"args":{{"v":{}}}}},)",
                "XXBEibenstfCM"[random() % 13], random() % 9, random() % 3, random() % 4, random() % 50,
                random() % 5000, i);
        }
        writeFile(fmt::format("{}/{}.json", folder.path().toStdString(), events),
                  events == 5000 ? gzipped(text) : text);
    }
    const auto alone = openWithThreads(folder.path().toStdString(), 1);
    QCOMPARE(alone->processes.size(), 4);
    for (const int threads : {2, 7}) {
        const auto together = openWithThreads(folder.path().toStdString(), threads);
        QCOMPARE(listContents(*together), listContents(*alone));
        QCOMPARE(listProblems(*together), listProblems(*alone));
    }
}

// Any of these would take hours if the time were quadratic.
void TestChromeJsonChunks::passesOverHugeValues_data()
{
    QTest::addColumn<QByteArray>("before");
    QTest::addColumn<QByteArray>("piece");
    QTest::addColumn<QByteArray>("after");
    QTest::addColumn<bool>("isDamaged");
    const auto row = [](const char *name, const char *before, const char *piece, const char *after, bool isDamaged) {
        QTest::newRow(name) << QByteArray(before) << QByteArray(piece) << QByteArray(after) << isDamaged;
    };
    row("a string", R"({"systemTraceEvents":")", R"(a \" }] \\)", R"(","traceEvents":[)", false);
    row("a list of objects", R"({"samples":[)", R"({"ph":"X","ts":1},)", R"({}],"traceEvents":[)", false);
    row("an ignored event", R"({"traceEvents":[{"ph":"v","args":{"l":[)", R"({"a":1},)", "1]}},", false);
    row("white space", R"({"traceEvents":[)", " \n", "", false);
    row("opening brackets", R"({"traceEvents":[)", R"({"args":[)", "\n!", true);
    row("strings that never end", R"({"traceEvents":[)", R"({"name":"x)", R"(","ph":"P"},)", true);
    row("closed lists", R"({"traceEvents":[]})", "[]", R"({"traceEvents":[)", true);
}

void TestChromeJsonChunks::passesOverHugeValues()
{
    QFETCH(QByteArray, before);
    QFETCH(QByteArray, piece);
    QFETCH(QByteArray, after);
    writeFile(path(), before.toStdString() + repeated(piece.toStdString(), 5'000'000) + after.toStdString() +
                          R"({"ph":"X","name":"a","ts":0,"dur":1}]})");
    const auto trace = openRun(path());
    QCOMPARE(listStates(*trace), "process 0: a 0-1000");
    QTEST(!trace->problems.empty(), "isDamaged");
}

void TestChromeJsonChunks::stops()
{
    writeFile(path(), TrickyFile(1, 10).text);
    QVERIFY(stopsWhenAsked(chromeJsonFormat, path()));
}

QTEST_APPLESS_MAIN(TestChromeJsonChunks)
#include "tst_chrome_json_chunks.moc"
