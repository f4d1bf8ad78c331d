#include "loaders/chrome_json/plain_time.h"
#include "model/collective_names.h"
#include "model/messages.h"
#include "model/missing_ranks.h"
#include "model/states.h"
#include "model/text.h"
#include "tests/loaders/loader_testing.h"
#include "tests/support/kineto_job.h"
#include "tests/support/trace_listing.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>
#include <QTest>

#include <map>

using namespace wideshot;
namespace fs = std::filesystem;

namespace {

constexpr Time microsecond = 1000;

// The tables write ' for ", to be legible.
std::string json(std::string text)
{
    std::ranges::replace(text, '\'', '"');
    return text;
}

QString text(const std::string &bytes)
{
    return QString::fromStdString(bytes);
}

const Name &nameIn(const Trace &trace, std::string_view name)
{
    return trace.names.at(std::ranges::find(trace.names, name, &Name::text) - trace.names.begin());
}

std::map<std::string, Time> exclusiveTimes(const Trace &trace)
{
    std::map<std::string, Time> times;
    for (StackId stack = 0; stack < trace.stacks.size(); ++stack) {
        for (std::size_t position = 0; position < trace.stacks[stack].codes.size(); ++position) {
            const State state = stateOfEvent(trace, stack, position);
            if (state.enter == position)
                times[trace.names[state.name].text] += exclusiveTime(trace, state);
        }
    }
    return times;
}

// Each as its operation, its number of parts, and its last begin in the first file's µs.
QString operationsOf(const Trace &trace)
{
    QStringList items;
    for (const Collective &each : trace.collectives) {
        items << text(fmt::format("{}x{} {}", collectionName(collectionOf(trace.names[each.name.value()].text)),
                                  each.participants, (each.lastBegin + trace.origin) / microsecond));
    }
    return items.join(", ");
}

} // namespace

class TestChromeJson : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void states_data();
    void states();
    void lanes_data();
    void lanes();
    void samples_data();
    void samples();
    void readsPlainTimesLikeAnyOthers();
    void placesAFaultAtItsEvent();
    void addsEachFilesBase();
    void namesCounterSeries();
    void keepsIdsBeyondDoublesApart();
    void takesHintsFromCategories();
    void tellsKindsOfLanes();
    void matchesKernelsByProcessGroup();
    void operationsSayWhatAKernelDoes();
    void matchesWhatRanksHaveInCommon();
    void matchesKernels_data();
    void matchesKernels();
    void leavesAPipelineUnmatched();
    void matchesGlooAcrossWorkers();
    void findsTheHostsArgumentsWithoutFlows();
    void knowsThatRanksAreMissing();
    void readsWhatConvertAdds();

private:
    std::shared_ptr<const Trace> open(const std::string &content) const
    {
        const fs::path path = m_folder.filePath("trace.json").toStdString();
        writeFile(path, json(content));
        return openRun(path);
    }

    // The files are a.json, b.json and so on.
    static std::shared_ptr<const Trace> openFolder(const QStringList &contents)
    {
        const QTemporaryDir folder;
        for (char name = 'a'; const QString &content : contents)
            writeFile(folder.path().toStdString() + '/' + name++ + ".json", json(content.toStdString()));
        return openRun(folder.path().toStdString(), Clocks::Raw);
    }

    static std::shared_ptr<const Trace> openKineto(const std::vector<KinetoFile> &files)
    {
        const QTemporaryDir folder;
        return openRun(writeKinetoFiles(files, folder.path().toStdString()));
    }

    QTemporaryDir m_folder;
};

void TestChromeJson::states_data()
{
    QTest::addColumn<QByteArray>("content"); // <A> and <B> stand for two good events
    QTest::addColumn<QString>("states");
    QTest::addColumn<QString>("problems");
    const auto row = [](const char *name, QByteArray content, const QString &states, const QString &problems) {
        content.replace("<A>", "{'ph':'X','name':'a','ts':0,'dur':1}")
            .replace("<B>", "{'ph':'X','name':'b','ts':8,'dur':1}");
        QTest::newRow(name) << content << states << problems;
    };
    // An event between the two good ones.
    const auto between = [&](const char *name, const QByteArray &members, const QString &state,
                             const QString &problems) {
        row(name, "[<A>,\n{'ph':'X','ts':2,'dur':3," + members + "},\n<B>]",
            state.isEmpty() ? "a 0-1; b 8-9" : "a 0-1; " + state + "; b 8-9", problems);
    };
    const QString both = "a 0-1; b 8-9";

    row("array", "[<A>,<B>]", both, "");
    row("array left open", "[<A>,<B>,\n", both, "");
    row("commas missing and extra", "[,<A> <B>,,{},]", both, "");
    row("lines", "<A>\r\n\r\n<B>\r\n", both, "");
    row("line that is cut after its arguments", "<A>\n{'ph':'X','args':{}\n<B>\n", both, "malformed_json 1");
    row("line end within a name", "<A>\n{'ph':'X','ts':2,'dur':3,'name':'}\n{'}\n<B>", "a 0-1; }\n{ 2-5; b 8-9",
        "bad_bytes 1");
    row("lines after an empty object", "{}\n<A>\n<B>", both, "");
    row("byte order mark", "\xEF\xBB\xBF \n[<A>,<B>]", both, "");
    row("sections around the events", "{'name':'x','s':[{'ph':'X','ts':1}],'traceEvents':[<A>,<B>],'z':{'a':[1]}}",
        both, "");
    row("object left open", "{'traceEvents':[<A>,<B>]", both, "cut_json 1");
    row("cut in an event", "{'traceEvents':[<A>,<B>,{'ph':'X','args':{'name':'x'},'ts':1", both, "cut_json 1");
    row("cut in a number", "[<A>,<B>,{'ph':'X','name':'c','ts':1,'dur':12", both, "cut_json 1");
    row("cut in a section", "{'traceEvents':[<A>,<B>],'traceName':'ab", both, "cut_json 1");
    row("junk between events", "[<A>,oops,\n<B>]", both, "malformed_json 1");
    row("event written over a cut one", "[<A>,{'ph':'X','ts':3<B>]", both, "malformed_json 1");
    row("stray bracket", "{'traceEvents':[<A>],<B>]}", both, "malformed_json 1");
    row("damaged section", "{'otherData':{'a' 1},'traceEvents':[<A>,<B>]}", both, "malformed_json 1");
    row("backslashes in a section", "{'traceName':'C:\\x\\','traceEvents':[<A>,<B>]}", both, "invalid_escape 1");
    row("backslash ends the last string", "[<A>,{'ph':'X','ts':8,'dur':1,'name':'b\\'}]", "a 0-1; b\\ 8-9",
        "invalid_escape 1");
    row("two files in one", "[<A>]\n[<B>]", both, "text_after_end 1");
    row("no phase", "[<A>,{'name':'c','ts':2},<B>]", both, "missing_phase 1");
    row("no time", "[<A>,{'ph':'B'},{'ph':'X','ts':'soon'},{'ph':'i','ts':1e99},<B>]", both, "missing_time 3");
    row("no id", "[<A>,{'ph':'b','ts':1},{'ph':'s','ts':1},<B>]", both, "missing_id 2");
    row("ignored phases", "[<A>,{'ph':'P'},{'ph':'O','ts':-5},{'ph':'Xx','ts':1},<B>]", both, "");
    row("times as strings and exponents", "[{'ph':'X','name':'a','ts':'0','dur':'0.1e1'},<B>]", both, "");
    row("arguments of both ends", "[{'ph':'B','name':'a','ts':0,'args':{'x':1}},{'ph':'E','ts':4,'args':{'y':'z'}}]",
        "a 0-4 {x=1, y=z}", "");

    between("escapes", R"('name':'\'c\' \u00e9\ud835\udf0b')", "\"c\" é𝜋 2-5", "");
    between("number as a name", "'name':12", "12 2-5", "");
    between("null is absent", "'name':'c','pid':null,'args':null", "c 2-5", "");
    between("nested arguments", "'name':'c','args' : {'a':{'b':[1,2]},'k\\u00e9':1e999} ",
            "c 2-5 {a.b=[1,2], ké=1e999}", "");
    between("quotes in a name", "'name':'f('x', 'y')','cat':'k'", "f(\"x\", \"y\") 2-5", "unescaped_quote 1");
    between("one quote in the last value", "'name':'5' disk'", "5\" disk 2-5", "unescaped_quote 1");
    between("quotes in an argument", "'name':'c','args':{'k':'a 'b' c'}", "c 2-5 {k=a \"b\" c}", "unescaped_quote 1");
    between("backslashes", R"('name':'D:\tools\util')", R"(D:\tools\util 2-5)", "invalid_escape 1");
    between("backslash at the end", R"('name':'D:\new\','cat':'k')", R"(D:\new\ 2-5)", "invalid_escape 1");
    between("backslash in an argument", R"('name':'c','args':{'k':['\q']})", R"(c 2-5 {k=["\\q"]})",
            "invalid_escape 1");
    between("half a surrogate pair", R"('name':'\udc80')", R"(\udc80 2-5)", "invalid_escape 1");
    between("line end and bad byte", "'name':'c\n\xff'", "c\n\uFFFD 2-5", "bad_bytes 1");
    between("bare words", "'name':'c','args':{'r': N/A ,'s':[-inf]}", "c 2-5 {r=N/A, s=[\"-inf\"]}", "bare_word 1");
    between("unknown key in a repaired event", "'name':'c','x':'y','z':nan", "c 2-5", "bare_word 1");
    between("missing colon", "'name' 'c','args':{'name':'d'}", "", "malformed_json 1");
    between("nested too deeply", "'args':{'a':" + QByteArray(5000, '[') + QByteArray(5000, ']') + "}", "",
            "malformed_json 1");
}

void TestChromeJson::states()
{
    QFETCH(QByteArray, content);
    const auto trace = open(content.toStdString());
    QTEST(text(listStates(*trace, microsecond)).remove("process 0: "), "states");
    QTEST(text(listProblems(*trace)), "problems");
}

void TestChromeJson::lanes_data()
{
    QTest::addColumn<QStringList>("files");
    QTest::addColumn<QString>("lanes");
    const auto on = [](const char *pid, const char *tid, const char *cat = "", const char *name = "f") {
        return QString("{'ph':'X','ts':0,'dur':1,'pid':%1,'tid':%2,'cat':'%3','name':'%4'},").arg(pid, tid, cat, name);
    };
    const auto meta = [](const char *name, const char *pid, const char *tid, const char *arguments) {
        return QString("{'ph':'M','name':'%1','pid':%2,'tid':%3,'args':{%4}},").arg(name, pid, tid, arguments);
    };
    const auto ofRank = [](int rank, const QString &events) {
        return QString("{'schemaVersion':1,'traceEvents':[%1],'distributedInfo':{'rank':%2},'host_name':'n%2'}")
            .arg(events)
            .arg(rank);
    };
    const auto row = [](const char *name, const QStringList &files, const char *lanes) {
        QTest::newRow(name) << files << lanes;
    };

    row("ids compare as text and sort as numbers",
        {"[" + on("10", "1") + on("9", "'12'") + on("'9'", "12") + on("9", "2")},
        "process 9 / thread 2; process 9 / thread 12; process 10");
    row("the last name wins",
        {"[" + meta("thread_name", "1", "2", "'name':'old'") + on("1", "1") + on("1", "2") +
         meta("thread_name", "1", "2", "'name':'new'") + meta("process_name", "1", "0", "'name':'app'") +
         meta("process_labels", "1", "0", "'labels':'tab'")},
        "app (tab) / thread 1; app (tab) / new");
    row("sort indexes",
        {"[" + on("1", "1") + on("2", "1") + on("2", "2") + meta("process_sort_index", "2", "0", "'sort_index':-1") +
         meta("thread_sort_index", "2", "1", "'sort_index':'5'")},
        "process 2 / thread 2; process 2 / thread 1; process 1");
    row("ranks from names",
        {"[" + on("1", "1") + on("2", "1") + meta("process_name", "1", "0", "'name':'Rank 10'") +
         meta("process_name", "2", "0", "'name':'MPI rank 9'")},
        "MPI rank 9; Rank 10");
    row("uftrace's thread names", {"[" + on("5", "5") + on("5", "6") + meta("thread_name", "6", "6", "'name':'work'")},
        "process 5 / thread 5; process 5 / work");
    row("a PyTorch file is one process",
        {ofRank(3, on("'Spans'", "'PyTorch Profiler'") + on("0", "'stream 7'", "Kernel") + on("50", "40") +
                       on("50", "50"))},
        "rank 3 / main thread on n3; rank 3 / thread 40 on n3; rank 3 / GPU 0 stream 7 on n3; rank 3 / recording on "
        "n3");
    row("files go by rank", {ofRank(1, on("5", "5")), ofRank(0, on("5", "5"))}, "rank 0 on n0; rank 1 on n1");
    row("two recordings of a rank", {ofRank(1, on("5", "5")), ofRank(1, on("5", "6"))},
        "rank 1 / main thread on n1; rank 1 / thread 6 on n1");
    row("files without ranks", {"[" + on("1", "1"), "[" + on("1", "1") + on("2", "1")},
        "a; b / process 1; b / process 2");
}

void TestChromeJson::lanes()
{
    QFETCH(QStringList, files);
    QTEST(text(listLanes(*openFolder(files))), "lanes");
}

void TestChromeJson::samples_data()
{
    QTest::addColumn<QJsonObject>("expected");
    const std::string answers = readFile(WIDESHOT_TEST_DATA "/chrome-json.expected.json");
    const QJsonObject samples = QJsonDocument::fromJson(QByteArray::fromStdString(answers)).object();
    QVERIFY(!samples.isEmpty());
    for (const QString &name : samples.keys())
        QTest::newRow(qPrintable(name)) << samples[name].toObject();
}

void TestChromeJson::samples()
{
    QFETCH(const QJsonObject, expected);
    const auto trace = openRun(fs::path(WIDESHOT_TEST_DATA "/chrome-json") / QTest::currentDataTag());
    QCOMPARE(trace->stateCount, expected["states"].toInteger());
    QCOMPARE(trace->instantCount, expected["instants"].toInteger());
    QCOMPARE(trace->messageCount, expected["messages"].toInteger());
    QCOMPARE(trace->sampleCount, expected["counter_samples"].toInteger());
    if (expected.contains("problems"))
        QCOMPARE(!trace->problems.empty(), expected["problems"].toBool());
    const std::map<std::string, Time> times = exclusiveTimes(*trace);
    const QJsonObject expectedTimes = expected["exclusive_ns"].toObject();
    for (const QString &name : expectedTimes.keys())
        QCOMPARE(times.at(name.toStdString()), expectedTimes[name].toInteger());
}

void TestChromeJson::readsPlainTimesLikeAnyOthers()
{
    std::mt19937 random(1);
    int plain = 0;
    for (int round = 0; round < 20'000; ++round) {
        std::string token(1 + (random() % 21), '0');
        for (char &c : token)
            c = static_cast<char>('0' + (random() % 10));
        for (unsigned others = random() % 3; others > 0; --others)
            token[token.size() - 1 - (random() % std::min<std::size_t>(token.size(), 6))] = "...-e/:\xff"[random() % 8];
        const std::string padded = token + ",12345678";
        const Time time = chrome::plainTime({padded.data(), token.size()});
        plain += time != chrome::noTime ? 1 : 0;
        QVERIFY2(time == chrome::noTime || time == parseScaled(token, 3), token.c_str());
    }
    QVERIFY(plain > 5000);
}

void TestChromeJson::placesAFaultAtItsEvent()
{
    std::string content = "\xEF\xBB\xBF[";
    while (content.size() < 600'000)
        content += "{'ph':'i','ts':1},";
    const std::size_t bareAt = content.size();
    content += "{'ph':'i','ts':1,'s':t},";
    const std::size_t timelessAt = content.size();
    const auto trace = open(content + "{'ph':'i'},{'ph':'i'}]");
    QCOMPARE(text(listProblems(*trace)), "bare_word 1; missing_time 2");
    QCOMPARE(text(trace->problems[0].first), QString("trace.json, byte %1").arg(bareAt));
    QCOMPARE(text(trace->problems[1].first), QString("trace.json, byte %1").arg(timelessAt));
}

void TestChromeJson::addsEachFilesBase()
{
    // The base follows a damaged last event.
    const auto trace = openFolder({"{'beginningOfTime':1790000000000000,'traceEvents':[{'ph':'i','name':'x','ts':0}]}",
                                   "{'traceEvents':[{'ph':'i','name':'y','ts':0.002},{'ph' 1}],"
                                   "'baseTimeNanoseconds':1790000000000000001}"});
    QCOMPARE(text(listInstants(*trace)), "a: x 0; b: y 3");
}

void TestChromeJson::namesCounterSeries()
{
    const auto trace =
        open("[{'ph':'C','name':'mem','ts':0,'args':{'':1,'free':'2.5','bad':'x','worse':[1],'big':1e999}},"
             "{'ph':'C','name':'mem','id':7,'pid':3,'ts':1,'args':{'free':-4}}]");
    QStringList series;
    for (const Counter &counter : trace->counters)
        series << text(counter.owner + ": " + counter.name) + QString(" = %1").arg(counter.value(0));
    QCOMPARE(series.join("; "), "process 0: mem = 1; process 0: mem free = 2.5; process 3: mem[7] free = -4");
    QCOMPARE(text(listProblems(*trace)), "counter_not_number 3");
}

void TestChromeJson::keepsIdsBeyondDoublesApart()
{
    const auto trace = open("[{'ph':'s','ts':0,'pid':1,'id':9007199254740993},"
                            "{'ph':'f','ts':1,'pid':2,'id':9007199254740992},"
                            "{'ph':'f','ts':2,'pid':3,'id2':{'global':'9007199254740993'}}]");
    QCOMPARE(text(listMessages(*trace, microsecond)), "process 1 0 > process 3 2");
    QVERIFY(message(*trace, 0, 0).detail.endsAtNextState);
}

void TestChromeJson::takesHintsFromCategories()
{
    const auto trace = open("[{'ph':'X','ts':0,'dur':1,'name':'gemm','cat':'kernel'},"
                            "{'ph':'X','ts':1,'dur':1,'name':'step','cat':'gpu_user_annotation'},"
                            "{'ph':'X','ts':2,'dur':1,'name':'step','cat':'user_annotation'},"
                            "{'ph':'X','ts':3,'dur':1,'name':'a (1)/b.py(12): run','cat':'python_function'},"
                            "{'ph':'X','ts':4,'dur':1,'name':'run (c.py:7)','cat':'FEE'}]");
    QCOMPARE(nameIn(*trace, "gemm").category, Category::Gpu);
    QCOMPARE(nameIn(*trace, "step").category, Category::Computation);
    QCOMPARE(text(nameIn(*trace, "step").group), "user_annotation");
    QCOMPARE(text(nameIn(*trace, "a (1)/b.py(12): run").file), "a (1)/b.py");
    QCOMPARE(nameIn(*trace, "a (1)/b.py(12): run").line, 12);
    QCOMPARE(text(nameIn(*trace, "run (c.py:7)").file), "c.py");
}

void TestChromeJson::tellsKindsOfLanes()
{
    const auto trace =
        open("{'beginningOfTime':5,'traceEvents':[{'ph':'X','ts':0,'dur':1,'tid':1,'name':'Total Parse'},"
             "{'ph':'X','ts':0,'dur':1,'tid':2,'name':'k','cat':'kernel'},"
             "{'ph':'X','ts':0,'dur':1,'tid':3,'name':'Total recall'},"
             "{'ph':'X','ts':2,'dur':1,'tid':3,'name':'Parse'}]}");
    QCOMPARE(text(listLanes(*trace)).remove("process 0 / "), "thread 3; stream 2; Total Parse");
    QCOMPARE(trace->lanes[0].kind, LaneKind::Thread);
    QCOMPARE(trace->lanes[1].kind, LaneKind::Stream);
    QCOMPARE(trace->lanes[2].kind, LaneKind::Overview);
}

void TestChromeJson::matchesKernelsByProcessGroup()
{
    QStringList files;
    for (int rank = 0; rank < 4; ++rank) {
        files << QString("{'distributedInfo':{'rank':%1},'traceEvents':[{'ph':'X','cat':'kernel','ts':%1,'dur':9,"
                         "'name':'ncclDevKernel_AllReduce','args':{'Collective name':'allreduce','dtype':'BFloat16',"
                         "'In msg nelems':10,'Out msg nelems':30,'Process Group Name':'%2'}}]}")
                     .arg(rank)
                     .arg(rank % 2);
    }
    const auto trace = openFolder(files);
    QCOMPARE(trace->collectives.size(), 2);
    const CollectivePart part = collectivePart(*trace, 3, 0);
    const Collective &collective = trace->collectives[part.collective];
    QCOMPARE(collective.participants, 2);
    QCOMPARE(collective.firstBegin, 1 * microsecond);
    QCOMPARE(text(trace->communicators[collective.communicator.value()]), "process group 1");
    QCOMPARE(part.bytesSent, 20);
    QCOMPARE(part.bytesReceived, 60);
}

void TestChromeJson::operationsSayWhatAKernelDoes()
{
    using enum CollectiveKind;
    for (const auto &[operation, kind] : {std::pair("broadcast", OneToAll),
                                          {"scatter", OneToAll},
                                          {"gather", AllToOne},
                                          {"_reduce_scatter_base", AllToAll},
                                          {"unheard_of", Other}}) {
        const QString file =
            "{'distributedInfo':{'rank':%1},'traceEvents':[{'ph':'X','cat':'kernel','ts':%1e2,'dur':9,"
            "'name':'ncclDevKernel_Generic','args':{'Collective name':'%2','Process Group Name':'0'}}]}";
        const auto trace = openFolder({file.arg("1", operation), file.arg("2", operation)});
        QVERIFY(!trace->collectives.empty());
        QCOMPARE(trace->collectives[0].kind, kind);
        QCOMPARE(trace->problems.size(), kind == AllToAll ? 1 : 0); // a clock violation
    }
}

void TestChromeJson::matchesWhatRanksHaveInCommon()
{
    for (unsigned seed = 0; seed < 60; ++seed) {
        const KinetoJob job(seed);
        const auto trace = openKineto(job.files);
        const int ofPairs = job.hasGroups ? job.commonSteps(0, 2) + job.commonSteps(2, 4) : 0;
        QCOMPARE(std::pair(seed, std::ssize(trace->collectives)),
                 std::pair(seed, std::ptrdiff_t{(2 * job.commonSteps(0, 4)) + ofPairs}));
        for (ProcessId rank = 0; rank < KinetoJob::ranks; ++rank)
            QCOMPARE(trace->processes[rank].clockOffset, -job.skews[rank] * microsecond);
        for (const Collective &each : trace->collectives) {
            const Collection collection = collectionOf(trace->names[each.name.value()].text);
            QCOMPARE(each.firstEnd, each.lastEnd);
            QCOMPARE(each.kind, CollectiveKind::AllToAll);
            QCOMPARE(each.participants, collection == Collection::AllGather ? 2 : 4);
            QCOMPARE(each.communicator.has_value(), job.hasGroups);
            QCOMPARE(collectivePart(*trace, each.lastLane, 0).bytesSent.has_value(), job.hasGroups);
        }
        QCOMPARE(missingRanks(*trace), 0);
    }
}

void TestChromeJson::matchesKernels_data()
{
    QTest::addColumn<QString>("name");
    QTest::addColumn<QString>("devices"); // their kernels' begins and ends; after a + it is of the same rank
    QTest::addColumn<QString>("operations");
    QTest::addColumn<int>("shift"); // of the last rank

    const QString reduce = "ncclKernel_AllReduce_RING_LL_Sum_float(ncclDevComm*)";
    const QString exchange = "ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t";
    QTest::newRow("in order") << reduce << "0 100 900 1000|50 100 990 1000" << "AllReducex2 50, AllReducex2 990" << 0;
    QTest::newRow("on other clocks") << reduce << "0 100 900 1000|5050 5100 5990 6000"
                                     << "AllReducex2 50, AllReducex2 990" << -5000;
    QTest::newRow("equally many, of other times") << reduce << "0 100 1000 1100 2000 2100|1050 1100 2050 2100 3050 3100"
                                                  << "AllReducex2 1050, AllReducex2 2050" << 0;
    QTest::newRow("unequally many") << reduce << "0 100 1000 1100|1050 1100" << "AllReducex2 1050" << 0;
    QTest::newRow("never together") << reduce << "0 10 1000 1010 1500 1510|7000 7010 7100 7110 9900 9910" << "" << 0;
    QTest::newRow("two devices of a rank")
        << reduce << "0 100 900 1000|+50 100 990 1000" << "AllReducex2 50, AllReducex2 990" << 0;
    QTest::newRow("one rank") << reduce << "0 100" << "AllReducex1 0" << 0;
    QTest::newRow("an exchange") << exchange << "0 900|500 901|880 899" << "x3 880" << 0;
    QTest::newRow("a generic kernel") << "ncclDevKernel_Generic(ncclDevComm*)" << "0 900|500 901" << "x2 500" << 0;
    QTest::newRow("sends that end apart") << exchange << "0 300|100 600|200 900" << "" << 0;
    QTest::newRow("sends of unequal number") << exchange << "0 100|50 100 200 300" << "" << 0;
    QTest::newRow("sends of one rank") << exchange << "0 100" << "" << 0;
}

void TestChromeJson::matchesKernels()
{
    QFETCH(QString, name);
    QFETCH(QString, devices);
    QFETCH(int, shift);
    std::vector<KinetoFile> files;
    for (const QString &device : devices.split('|')) {
        const bool isSecond = device.startsWith('+');
        if (!isSecond)
            files.emplace_back();
        const QStringList times = device.split(' ');
        for (qsizetype index = 0; index < times.size(); index += 2) {
            files.back().kernel({.name = name.toStdString(),
                                 .begin = times[index].toInt(),
                                 .end = times[index + 1].toInt(),
                                 .device = isSecond ? 1 : 0});
        }
    }
    const auto trace = openKineto(files);
    QTEST(operationsOf(*trace), "operations");
    QCOMPARE(trace->processes.back().clockOffset, shift * microsecond);
}

void TestChromeJson::leavesAPipelineUnmatched()
{
    std::vector<KinetoFile> files(2);
    files[0].kernel({"ncclDevKernel_SendRecv", 100, 200, {}, 10, "nccl:send 0->1"});
    files[1].kernel({"ncclDevKernel_SendRecv", 50, 200, {}, 10, "nccl:recv 1<-0"});
    for (KinetoFile &file : files)
        file.kernel({"ncclDevKernel_SendRecv", 300, 400, "'Process Group Name':'0'", 20, "nccl:coalesced"});
    const auto trace = openKineto(files);
    QCOMPARE(operationsOf(*trace), "");
    QCOMPARE(text(listProblems(*trace)), "");
}

void TestChromeJson::matchesGlooAcrossWorkers()
{
    std::vector<KinetoFile> files(2);
    for (int rank = 0; rank < 2; ++rank) {
        for (int step = 3 + rank; step < 6 + rank; ++step) {
            const int start = step * 1000;
            files[rank].state(fmt::format("ProfilerStep#{}", step), start, start + 1000);
            files[rank].state("gloo:all_reduce", start + 100 + (rank * 500), start + 900,
                              "'Input type': ['float', 'c10::Half'], 'Input Dims': [[10, 3], []]", 200 + (step % 2));
        }
    }
    const auto trace = openKineto(files);
    QCOMPARE(operationsOf(*trace), "AllReducex2 4600, AllReducex2 5600");
    QCOMPARE(collectivePart(*trace, trace->collectives[0].lastLane, 0).bytesSent, (10 * 3 * 4) + 2);
    QCOMPARE(text(listProblems(*trace)), "unmatched_collective 2");
}

void TestChromeJson::findsTheHostsArgumentsWithoutFlows()
{
    std::vector<KinetoFile> files(1);
    files[0].state("record_param_comms", 0, 5, "'External id':7,'Collective name':'broadcast'");
    files[0].state("record_param_comms", 6, 9, "'External id':8,'Collective name':'_reduce_scatter_base'");
    files[0].kernel({"ncclDevKernel_Generic", 20, 30, "'External id':8"});
    QCOMPARE(operationsOf(*openKineto(files)), "ReduceScatterx1 20");
}

void TestChromeJson::knowsThatRanksAreMissing()
{
    std::vector<KinetoFile> files = KinetoJob(1).files;
    files.pop_back();
    const auto trace = openKineto(files);
    QCOMPARE(missingRanks(*trace), 1);
    QCOMPARE(sizesOfPartialGroups(*trace), (std::vector<std::int64_t>{4, 0, 2}));

    KinetoFile unranked;
    unranked.kernel({"ncclKernel_AllReduce", 0, 9, "'Process Group Name':'0','Group size':8"});
    QCOMPARE(missingRanks(*openKineto({unranked})), 7);
}

void TestChromeJson::readsWhatConvertAdds()
{
    const std::string events = R"(,'traceEvents':[
        {'ph':'M','pid':1,'name':'wideshot_process','args':{'name':'solver','rank':7,'host':'n1'}},
        {'ph':'M','pid':1,'tid':2,'name':'wideshot_lane','args':{'label':'solver','kind':'thread'}},
        {'ph':'M','pid':1,'tid':3,'name':'wideshot_lane','args':{'kind':'kernel','thread':99}},
        {'ph':'M','pid':1,'tid':2,'name':'wideshot_collective','args':{'begin':5,'end':1,'kind':'barrier'}},
        {'ph':'X','pid':1,'tid':2,'ts':0,'dur':9,'name':'MPI_Send','cat':'kernel*,SYSCALL'},
        {'ph':'s','pid':1,'tid':2,'ts':1,'cat':'message','id':1,'args':{'to':2,'flight':3000,'bytes':64,'tag':5}},
        {'ph':'s','pid':1,'tid':2,'ts':2,'cat':'message','id':2,'args':{'to':99,'flight':1}}]})";
    const auto trace = open("{'wideshotVersion':1" + events);
    QCOMPARE(text(listLanes(*trace)), "solver on n1");
    QCOMPARE(trace->rankOf(0), 7);
    QCOMPARE(nameIn(*trace, "MPI_Send").category, Category::Kernel);
    QCOMPARE(text(listMessages(*trace, microsecond)), "solver 1 > solver 4, 64 B");
    QCOMPARE(text(listProblems(*trace)), "malformed_record 3");

    const auto later = open("{'wideshotVersion':2" + events);
    QCOMPARE(later->stateCount, 1);
    QCOMPARE(text(listProblems(*later)), "later_version 1");
}

QTEST_APPLESS_MAIN(TestChromeJson)
#include "tst_chrome_json.moc"
