#include "app/commands/saved_view/merging.h"
#include "app/commands/saved_view/view_file.h"
#include "app/saved_view/opening.h"
#include "app/saved_view/saved_state.h"
#include "app/saved_view/view_keeper.h"
#include "app/window/panel_dock.h"
#include "app/window/panel_layout.h"
#include "loaders/loader.h"
#include "loaders/open_run.h"
#include "tests/app/window_driver.h"
#include "tests/views/timeline_runs.h"
#include "views/find/find_box.h"
#include "views/panel/pattern_edit.h"

#include <QDirIterator>
#include <QDropEvent>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QProcess>
#include <QScrollBar>
#include <QSettings>
#include <QTemporaryDir>
#include <QTreeWidget>

#include <csignal>
#include <random>

using namespace wideshot;

namespace {

namespace fs = std::filesystem;

constexpr auto firstVersion = WIDESHOT_TEST_DATA "/version-1.wsview";

QByteArray contentsOf(const QString &path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

// Each rank has "main" for `length` µs, with "solve" from 100 µs on for 10 µs times one more than its rank.
QByteArray ranksJson(int ranks, int length = 1000)
{
    QStringList events{R"({"ph":"C","pid":0,"name":"memory","ts":10,"args":{"value":3}})",
                       R"({"ph":"C","pid":0,"name":"memory","ts":200,"args":{"value":5}})"};
    for (int rank = 0; rank < ranks; ++rank) {
        const QString event = R"({"ph":"X","pid":%1,"tid":1,"name":"%2","ts":%3,"dur":%4})";
        events << event.arg(rank).arg("main").arg(0).arg(length)
               << event.arg(rank).arg("solve").arg(100).arg(10 * (rank + 1));
    }
    return '[' + events.join(",\n").toUtf8() + ']';
}

ViewState threadedRun(int ranks, const std::function<int()> &threads, const std::function<int(int)> &nameOf)
{
    RunWriter run;
    for (int rank = 0; rank < ranks; ++rank) {
        for (int thread = 0, count = threads(); thread < count; ++thread) {
            const std::string name = "thread " + std::to_string(nameOf(thread));
            run.state(run.addLane(rank, "node" + std::to_string(rank % 3), name), "work", 0, 1000);
        }
    }
    return run.finish();
}

ViewState throughText(const ViewState &state, std::size_t *size = nullptr)
{
    const std::string text = viewText({.place = savedPlaceOf(state), .annotations = annotationsOf(state, {})});
    if (size != nullptr)
        *size = text.size();
    ViewState again(state.trace, state.theme);
    if (const std::vector<std::string> lacks = applyView(again, parseView(text, "v.wsview")); !lacks.empty())
        throw std::runtime_error(lacks.front());
    return again;
}

// What the program does when it is started to be killed: it types, marks and adds a rule, and says when it has.
int typeAndWait(const QString &run, const QString &folder)
{
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder + "/settings");
    WindowDriver user({}, pathOf(folder + "/state"));
    user.open(run);
    const Trace *before = user.state().trace.get();
    user.window.currentTab()->setRules({.categories = {{"solve", Category::Io}}});
    WindowDriver::await("the rule", [&] { return user.state().trace.get() != before; });
    user.view().viewport().setSelection(Scope{{100 * us, 200 * us}, {0}});
    user.press("Shift+M");
    user.press("Alt+9");
    user.type("last words");
    std::puts("typed");
    std::fflush(stdout);
    return QApplication::exec();
}

} // namespace

class TestSavedViews : public QObject
{
    Q_OBJECT

    [[nodiscard]] QString path(const QString &name) const { return m_folder->filePath(name); }
    QString write(const QString &name, const QByteArray &contents)
    {
        QDir().mkpath(QFileInfo(path(name)).path());
        QFile file(path(name));
        if (!file.open(QIODevice::WriteOnly) || file.write(contents) != contents.size())
            throw std::runtime_error("cannot write a test file");
        return file.fileName();
    }
    QString writeView(const QByteArray &fields, const QString &name = "v.wsview")
    {
        return write(name, R"({"wideshot_view": 1, )" + fields + '}');
    }
    // Gives output, errors and status.
    [[nodiscard]] QString command(const QString &arguments) const
    {
        QProcess process;
        process.setWorkingDirectory(m_folder->path());
        process.setProcessChannelMode(QProcess::MergedChannels);
        process.start(WIDESHOT_PROGRAM, arguments.split(' '));
        process.closeWriteChannel();
        process.waitForFinished(120000);
        return process.readAll() + "status " + QString::number(process.exitCode());
    }
    [[nodiscard]] std::unique_ptr<WindowDriver> newWindow() const
    {
        return std::make_unique<WindowDriver>(RunCache(), pathOf(path("state")));
    }
    void open(const QString &name)
    {
        m_user->window.open({{pathOf(path(name))}});
        m_user->settle();
    }
    void restart()
    {
        m_user.reset();
        m_user = newWindow();
    }
    static void typeNotes(WindowDriver &user, const QString &text)
    {
        user.activate();
        user.press("Alt+9");
        user.type(text);
    }
    void save(const QString &name)
    {
        m_user->press("Ctrl+S");
        m_user->chooseFile(path(name));
        m_user->notice("Saved " + path(name));
    }
    [[nodiscard]] Viewport &viewport() const { return m_user->view().viewport(); }
    [[nodiscard]] QStringList stateFiles() const
    {
        std::ignore = RunMemory().readPlace(); // waits for the writes
        QStringList files;
        for (QDirIterator each(path("state"), QDir::Files, QDirIterator::Subdirectories); each.hasNext();)
            files << each.next();
        return files;
    }

    std::unique_ptr<QTemporaryDir> m_folder;
    std::unique_ptr<WindowDriver> m_user;

private Q_SLOTS:
    void init()
    {
        m_folder = std::make_unique<QTemporaryDir>();
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, path("settings"));
        write("run.json", ranksJson(4));
        m_user = newWindow();
    }
    void cleanup()
    {
        m_user.reset();
        std::ignore = stateFiles();
    }

    void opensTheFirstVersion()
    {
        m_user->window.open({{firstVersion}});
        m_user->settle();
        const ViewState &state = m_user->state();
        QCOMPARE(state.notes, "Rank 1 waits for the halo.\n\nAsk <b>Zoë</b> about \"solve\".");
        QCOMPARE(m_user->visible<QPlainTextEdit>().toPlainText(), state.notes);
        QVERIFY((state.marks == std::vector<Mark>{{{700 * us, 720 * us}, "halo", true}, {{450 * us, 450 * us}}}));
        QVERIFY((state.visible == TimeRange{50 * us, 900001}));
        QVERIFY((state.selection == Selection(Scope{{200 * us, 550 * us}, {0}})));
        QVERIFY((state.lanes == LaneArrangement{{1, 0}, {0}, {1}, {}, {0}, {1}, {}, ".", true}));
        const auto solve = std::ranges::find(state.trace->names, "solve", &Name::text);
        QCOMPARE(solve->category, Category::Io);
        QCOMPARE(state.palette->colour(solve - state.trace->names.begin()), 0xffd55e00);
        QCOMPARE(state.palette->label(solve - state.trace->names.begin()), "Solver");
        QVERIFY((state.graphs == std::vector<CounterGraph>{{"memory value", Quantity::Rate, true}}));
        QVERIFY(!state.showsMessages && !state.showsInstants && state.showsWaits && state.showsCriticalPath);
        QTRY_COMPARE(m_user->view().findBox().status(), "1 hit");
        QCOMPARE(m_user->window.currentTab()->request().clocks, Clocks::Raw);
        QCOMPARE(m_user->window.currentTab()->request().rules.ratios.at(0).name, "one");
    }

    void orderMarkAndLineEndsChangeNothing()
    {
        const QByteArray tidy = contentsOf(firstVersion);
        const QString untidy = write("untidy", "\xef\xbb\xbf" + QByteArray(tidy).replace("\n", "\r\n"));
        QVERIFY(isViewFile(pathOf(untidy)));
        const std::string text = viewText(readView(pathOf(write("tidy", tidy))));
        QCOMPARE(viewText(readView(pathOf(untidy))), text);
        QCOMPARE(viewText(parseView(text, {})), text);
    }

    void namesTheFault_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("message");
        const auto row = [](const char *name, const QByteArray &rest, const char *message) {
            QTest::newRow(name) << "{\n\"wideshot_view\": 1,\n" + rest << message;
        };
        QTest::newRow("later") << QByteArray(R"({"wideshot_view": 2, "range": 7})")
                               << "line 1: it is a view of version 2";
        QTest::newRow("empty") << QByteArray() << "line 1: it is empty";
        row("cut", "\"run\": [\n\"run.json\"", "line 4: it ends too early");
        row("quote", "\"find\": \"a,\n\"run\": []}", "line 3: a quote is missing");
        row("comma", "\"find\": \"a\"\n\"run\": []\n}", "line 4: this is not JSON");
        row("more", "\"run\": []}\n{}", "line 4: it goes on after");
        row("deep", "\"run\": " + QByteArray(5000, '[') + '}', "line 3: its brackets nest too deeply");
        row("time", "\"range\": {\n\"from\": \"soon\"}}", "line 4: in \"from\", expected a time");
        row("backwards", R"("range": {"from": 2, "to": 1}})", "line 3: in \"range\", expected \"to\" to be later");
        row("pattern", R"("categories": [{"pattern": "*"}]})", "line 3: in \"pattern\",");
        row("ranks", R"("lanes": {"hidden": [{"ranks": "3-1"}]}})", "line 3: in \"ranks\", expected the lower rank");
        row("missing run", R"("run": "gone.json"})", "its run cannot be opened: gone.json: No such file");
        row("standard input", R"("run": "-"})", "its run cannot be opened: ./-");
        row("no run", R"("find": "a"})", "the view names no run");
    }
    void namesTheFault()
    {
        QFETCH(QByteArray, text);
        QFETCH(QString, message);
        write("v.wsview", text);
        const QString said = command("info v.wsview");
        QVERIFY2(said.startsWith("wideshot: v.wsview") && said.contains(message) && said.endsWith("status 1"),
                 qPrintable(said));
    }

    void aDamagedViewIsReadOrRefused()
    {
        const std::string whole = contentsOf(firstVersion).toStdString();
        const ViewState opened = smallRun();
        std::mt19937 random(1);
        int refused = 0;
        for (int trial = 0; trial < 3000; ++trial) {
            std::string text = whole;
            const std::size_t place = random() % text.size();
            text.replace(place, trial % 2 == 0 ? 1 : random() % 40, 1, "{}[],:\"\\9-e\xff"[random() % 13]);
            try {
                ViewState state = opened;
                applyView(state, parseView(text, "v"));
                QVERIFY(state.visible.end <= state.trace->range().end && !state.shownLanes().empty());
            } catch (const LoadError &error) {
                QVERIFY2(std::string_view(error.what()).starts_with("v, line "), error.what());
                ++refused;
            }
        }
        QVERIFY(refused > 1500 && refused < 3000);
    }

    void anyArrangementComesBack()
    {
        for (unsigned seed = 0; seed < 60; ++seed) {
            std::mt19937 random(seed);
            ViewState state = threadedRun(
                1 + (seed % 7), [&] { return 1 + (random() % (seed % 2 == 0 ? 4 : 50)); },
                [&](int thread) { return random() % 8 == 0 ? 0 : thread; });
            const auto some = [&] {
                std::set<LaneId> lanes;
                bool isIn = random() % 2 == 0;
                for (LaneId lane = 0, stretch = 1 + (random() % 30); lane < state.trace->lanes.size(); ++lane) {
                    isIn = isIn != (random() % stretch == 0);
                    if (isIn)
                        lanes.insert(lane);
                }
                return lanes;
            };
            LaneArrangement &lanes = state.lanes;
            std::ranges::rotate(lanes.order, lanes.order.begin() + (random() % lanes.order.size()));
            std::shuffle(lanes.order.begin(), lanes.order.begin() + (random() % lanes.order.size()), random);
            lanes.hidden = some();
            lanes.hidden.erase(0);
            lanes.expanded = some();
            std::ranges::copy(some(), std::back_inserter(lanes.pinned));
            std::ranges::shuffle(lanes.pinned, random);
            lanes.foldedProcesses = {static_cast<ProcessId>(random() % state.trace->processes.size())};
            lanes.foldedHosts = {"node0"};
            std::set<LaneId> area = some();
            area.insert(0);
            state.selection = Scope{{seed, 500 + seed}, {area.begin(), area.end()}};
            state.visible = {seed * 3, 999};
            state.marks = {{{seed, seed * 2}, "a \"b\"\t\\", seed % 2 == 0}};
            state.notes = "\n\x1b[1m\r\n\n";
            const ViewState again = throughText(state);
            QVERIFY2(again.lanes == lanes && again.selection == state.selection && again.visible == state.visible &&
                         again.marks == state.marks && again.notes == state.notes,
                     qPrintable(QString::number(seed)));
        }
    }

    void staysSmallForManyLanes()
    {
        for (const int ranks : {1, 2500, 20000}) {
            ViewState state = threadedRun(ranks, [ranks] { return 20000 / ranks; }, std::identity());
            for (LaneId lane = 0; lane < 20000; ++lane) {
                state.lanes.expanded.insert(lane);
                if (ranks == 2500 ? lane % 8 > 2 : lane > 7000)
                    state.lanes.hidden.insert(lane);
            }
            std::size_t size = 0;
            QVERIFY(throughText(state, &size).lanes == state.lanes);
            QVERIFY2(size < 500, qPrintable(QString::number(size)));
        }
    }

    // Two writers add, change and remove lines of their own, in any order.
    void mergingKeepsTheLinesOfBoth()
    {
        for (unsigned seed = 0; seed < 200; ++seed) {
            std::mt19937 random(seed);
            std::array<QStringList, 2> lines;
            std::array<Annotations, 2> bases;
            Annotations disk;
            for (int step = 0; step < 12; ++step) {
                const std::size_t writer = random() % 2;
                QStringList &own = lines[writer];
                if (!own.isEmpty() && random() % 2 == 0)
                    own.removeAt(random() % own.size());
                if (random() % 4 > 0)
                    own.insert(random() % (own.size() + 1), QString("line %1.").arg(step));
                const Annotations ours{own.join('\n').toStdString()};
                disk = merged(ours, disk, std::exchange(bases[writer], ours));
                QStringList kept = QString::fromStdString(disk.notes).split('\n', Qt::SkipEmptyParts);
                QStringList all = lines[0] + lines[1];
                kept.sort();
                all.sort();
                QCOMPARE(kept, all);
            }
        }
    }

    void choosesThePartForCommands()
    {
        writeView(R"("run": "run.json", "range": {"from": "105us", "to": "125us"},)"
                  R"("lanes": {"hidden": {"ranks": "0-1"}}, "categories": {"pattern": "solve", "category": "I/O"})");
        const QString profile = "profile --format csv --name solve ";
        // Ranks 2 and 3 solve through all 20 µs; rank 0 only until 110 µs.
        QVERIFY(command(profile + "v.wsview").contains("solve,I/O,0,0.000040000,"));
        QVERIFY(command(profile + "v.wsview --lanes 0").contains("solve,I/O,0,0.000005000,"));
        QVERIFY(command(profile + "v.wsview --from 0").contains("solve,I/O,2,0.000070000,"));
        QVERIFY(command(profile + "v.wsview --category solve=idle").contains("solve,idle,"));
        QCOMPARE(command("events --format csv v.wsview"),
                 command("events --format csv run.json --from 105us --to 125us --lanes 2-3"));
        QVERIFY(command("info --format json v.wsview").contains("\"processes\": 2"));

        write("next.json", ranksJson(5));
        QVERIFY(command(profile + "next.json --saved-view v.wsview").contains("solve,I/O,0,0.000060000,"));
        QVERIFY(command("compare run.json next.json --format csv --saved-view v.wsview")
                    .contains("solve,0.000020000,0.000020000,"));
        QCOMPARE(command("profile --saved-view v.wsview"), command("profile v.wsview"));
    }

    void reportsItsNotes()
    {
        writeView(R"("run": "run.json", "notes": "<b>Late", "marks": {"from": "100us", "label": "the worst"})");
        writeView(R"("run": "run.json", "range": {"to": "105us"})", "w.wsview");
        QCOMPARE(command("report v.wsview -o a.html"), "status 0");
        QVERIFY(contentsOf(path("a.html")).contains("&lt;b&gt;Late"));
        QVERIFY(contentsOf(path("a.html")).contains("the worst"));
        QCOMPARE(command("report v.wsview w.wsview -o a.html"), "status 0");
        QVERIFY(contentsOf(path("a.html")).contains("105 µs"));
    }

    void rulesCountForAllRunsAndStayOutOfFiles()
    {
        writeView(R"("run": "run.json", "notes": "mine", "categories": {"pattern": "solve", "category": "idle"})");
        QCOMPARE(command("compare v.wsview run.json --format csv"), command("compare v.wsview v.wsview --format csv"));
        QCOMPARE(command("report v.wsview run.json -o a.html"), "status 0");
        QVERIFY(contentsOf(path("a.html")).contains("measured against run A"));
        QCOMPARE(command("compare v.wsview v.wsview run.json -o a.html"), "status 0");
        QCOMPARE(contentsOf(path("a.html")).count("mine"), 1);
        QVERIFY(command("convert v.wsview -o a.wshot").contains("not in the file"));
        QCOMPARE(command("profile a.wshot"), command("profile run.json"));
    }

    void profilesOfOneShapeAreToldApart()
    {
        std::set<std::string> prints;
        for (const char *stacks : {"main;a 100\nmain;b 50\n", "main;a 100\nmain;b 51\n", "main;x 100\nmain;y 50\n"})
            prints.insert(fingerprintOf(*openRun(pathOf(write("p.folded", stacks)))));
        QCOMPARE(prints.size(), 3U);
    }

    void saysWhatAnotherRunLacks()
    {
        writeView(R"("range": {"from": 5, "to": 6}, "lanes": {"hidden": ["nobody"], "pinned": {"ranks": "2-9"}},)"
                  R"("legend": {"name": "gone"}, "graphs": ["heat"], "metric": "cycles", "marks": {"from": 5},)"
                  R"("shifts": {"source": "perf.csv", "by": "1ms"}, "colors": [])");
        const QString said = command("render run.json --saved-view v.wsview -o a.png");
        for (const char *part :
             {"the range of 5", "no lane “nobody”", "no lane “ranks 4-9”", "no name “gone”", "no counter “heat”",
              "no metric “cycles”", "1 mark outside", "shifts", "\"colors\"", "status 0"})
            QVERIFY2(said.count(part) == 1, qPrintable(part + (" in " + said)));
    }

    void noOutputReplacesAnInput()
    {
        const QByteArray view = contentsOf(writeView(R"("run": "run.json")", "v.json"));
        for (const char *arguments : {"profile v.json -o v.json", "convert run.json --saved-view v.json -o ./v.json",
                                      "compare run.json v.json -o v.json", "profile v.json -o run.json"})
            QVERIFY2(command(arguments).endsWith("Choose another name.\nstatus 1"), arguments);
        QCOMPARE(contentsOf(path("v.json")), view);

        QVERIFY(QFile::link(path("run.json"), path("link.wsview")));
        open("run.json");
        m_user->press("Ctrl+S");
        m_user->visible<QFileDialog>().setOption(QFileDialog::DontConfirmOverwrite);
        m_user->chooseFile(path("link.wsview"));
        m_user->notice("the run is read from this file");
        QCOMPARE(contentsOf(path("run.json")), ranksJson(4));
    }

    void rendersWhatTheWindowShowed()
    {
        write("job/ranks/0.json", ranksJson(6));
        open("job/ranks");
        m_user->press("Shift+C"); // so that the first row has the innermost state
        m_user->settle();
        m_user->clickAt(2, 115 * us);
        m_user->press("Shift+M");
        m_user->press("F");
        m_user->press("-");
        m_user->press("/");
        m_user->type("solve");
        LaneArrangement lanes = m_user->state().lanes;
        lanes.order = {5, 4, 0, 1, 2, 3};
        lanes.pinned = {3};
        lanes.hidden = {1};
        lanes.expanded = {2};
        viewport().setLanes(lanes);
        viewport().setNameStyles({{0, {.colour = 0x123456, .label = "outer"}}});
        viewport().setGraphs({{"memory value", Quantity::Rate}});
        viewport().setShowsCriticalPath(true);
        viewport().setNotes(QString(100000, 'x')); // longer than what detection reads of the files in a folder
        QTRY_COMPARE(m_user->view().findBox().status().right(4), "of 5");

        for (const bool selectsArea : {false, true}) {
            if (selectsArea)
                viewport().setSelection(Scope{{105 * us, 120 * us}, {0, 2}});
            const QString name = selectsArea ? "area.wsview" : "state.wsview";
            save("job/ranks/" + name);
            QVERIFY(QDir().rename(path("job"), path("moved")));
            QCOMPARE(command("render -o a.png --size 900x500 moved/ranks/" + name), "status 0");
            const QImage shown = renderPicture(viewPicture(PictureView::Timeline, m_user->state(), {900, 500}));
            QCOMPARE(QImage(path("a.png")).convertToFormat(shown.format()), shown);
            QCOMPARE(command("render -o b.png --size 900x500 moved/ranks"), "status 0");
            QVERIFY(contentsOf(path("a.png")) != contentsOf(path("b.png")));
            QVERIFY(QDir().rename(path("moved"), path("job")));
        }
    }

    void appliesToTheNextRunAndKeepsItsNotes()
    {
        const QString view = writeView(
            R"("run": "run.json", "notes": "theirs", "range": {"to": "300us"},)"
            R"("clocks": "raw", "lanes": {"only": {"ranks": "1,7"}}, "categories": {"pattern": "solve", "category": "io"})");
        write("next.json", ranksJson(6));
        open("next.json");
        typeNotes(*m_user, "mine");
        m_user->menuEntry({"File", "Apply View…"}).trigger();
        m_user->chooseFile(view);
        m_user->notice("Applied v.wsview\nThe run has no lane “rank 7”");
        QCOMPARE(m_user->state().notes, "mine\ntheirs");
        QCOMPARE(m_user->state().shownLanes(), std::vector<LaneId>{1});
        QCOMPARE(m_user->state().visible.end, 300 * us);
        QCOMPARE(m_user->state().trace->names.at(1).category, Category::Io);

        m_user->press("Ctrl+Alt+R");
        QTRY_COMPARE(m_user->state().shownLanes().size(), 6U);
        QVERIFY(m_user->state().visible == m_user->state().trace->range());
        QCOMPARE(m_user->window.currentTab()->request().clocks, Clocks::Aligned);
        QCOMPARE(m_user->state().notes, "mine\ntheirs");
        QCOMPARE(m_user->state().trace->names.at(1).category, Category::Io);
    }

    void opensByDropAndFromTheRecentRuns()
    {
        QMimeData files;
        files.setUrls({QUrl::fromLocalFile(writeView(R"("run": "run.json", "range": {"to": "300us"})", "view"))});
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QDropEvent drop({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QApplication::sendEvent(&m_user->window, &enter);
        QApplication::sendEvent(&m_user->window, &drop);
        QCOMPARE(m_user->state().visible.end, 300 * us);
        m_user->press("Home");
        m_user->menuEntry({"File", "Open Recent", "view"}).trigger();
        QCOMPARE(m_user->state().visible.end, 300 * us);
        QCOMPARE(m_user->window.runTabs().size(), 1U);

        m_user->window.open({{pathOf(write("later.wsview", R"({"wideshot_view": 9})"))}});
        m_user->notice("later.wsview, line 1: it is a view of version 9");
    }

    void listsLabelsAndRemovesMarks()
    {
        open("run.json");
        viewport().setMarks({{{600 * us, 610 * us}, "<b>late"}, {{200 * us, 210 * us}, "early", true}});
        m_user->press("Alt+9");
        auto &list = m_user->visible<QTreeWidget>();
        QCOMPARE(list.topLevelItem(1)->text(1), "<b>late");
        for (int tabs = 0; tabs < 5 && !list.hasFocus(); ++tabs)
            m_user->press("Tab");
        m_user->press("Down");
        m_user->press("Return");
        QVERIFY((m_user->state().visible == TimeRange{590 * us, 620 * us}));
        m_user->press("F2");
        m_user->type("wait");
        m_user->press("Return");
        QTRY_VERIFY((m_user->state().marks.at(0) == Mark{{600 * us, 610 * us}, "wait", true}));
        m_user->settle();
        m_user->press("Up");
        m_user->press("Del");
        QCOMPARE(m_user->state().marks.size(), 1U);
        QCOMPARE(m_user->state().marks.at(0).label, "wait");
    }

    void returnsToWhereTheUserWas()
    {
        write("tall.json", ranksJson(80));
        open("tall.json");
        m_user->press("Ctrl+W");
        QCOMPARE(stateFiles(), QStringList());

        open("tall.json");
        m_user->clickButton("Taller Rows");
        viewport().setVisible({100 * us, 200 * us});
        viewport().revealTime(150 * us, 60);
        const std::optional<LaneId> top = m_user->view().widgetPlace().topLane;
        QVERIFY(top > 30U);
        restart();
        open("./tall.json");
        m_user->notice("Back where you left off");
        QVERIFY((m_user->state().visible == TimeRange{100 * us, 200 * us}));
        QCOMPARE(m_user->view().widgetPlace().topLane, top);
        for (const fs::path &each : {pathOf(path("state")), pathOf(stateFiles().at(0))})
            QCOMPARE(fs::status(each).permissions() & (fs::perms::group_all | fs::perms::others_all), fs::perms::none);

        restart();
        m_user->window.open({.paths = {pathOf(path("tall.json"))}, .namePattern = "solve"});
        QVERIFY(m_user->state().visible == m_user->state().trace->range());
    }

    void aChangedRunKeepsOnlyWhatWasWritten()
    {
        open("run.json");
        viewport().setVisible({100 * us, 200 * us});
        viewport().setMarks({{{100 * us, 200 * us}, "slow", true}});
        typeNotes(*m_user, "why?");
        m_user->press("Ctrl+R");
        m_user->notice("Read again");
        restart();
        write("run.json", ranksJson(4, 900));
        open("run.json");
        m_user->notice("Your notes are about the earlier run");
        QVERIFY(m_user->state().visible == m_user->state().trace->range());
        QVERIFY(m_user->state().marks.empty());
        QCOMPARE(m_user->state().notes, "why?\nMark in an earlier run, 100 µs to 200 µs: slow");
    }

    void twoWindowsAndAViewAddUp()
    {
        QVERIFY(QFile::link(WIDESHOT_TEST_DATA "/tau/callpath-mpi3", path("sums")));
        open("sums");
        std::unique_ptr<WindowDriver> other = newWindow();
        other->window.open({{pathOf(path("sums"))}});
        other->settle();
        typeNotes(*m_user, "one");
        m_user->window.currentTab()->keeper().remember();
        typeNotes(*other, "two");
        other.reset();
        typeNotes(*m_user, " more");
        restart();
        writeView(R"("run": "sums", "notes": "three")");
        open("v.wsview");
        QCOMPARE(m_user->visible<QPlainTextEdit>().toPlainText(), "one more\ntwo\nthree");
        open("run.json");
        QVERIFY(m_user->view().panels().dock("Legend")->panel().isVisible());
    }

    void unreadableNotesAreNotWrittenOver()
    {
        open("run.json");
        typeNotes(*m_user, "one");
        restart();
        write(QDir(m_folder->path()).relativeFilePath(stateFiles().at(0)), "precious");
        open("run.json");
        m_user->notice("cannot be read");
        typeNotes(*m_user, "two");
        restart();
        QStringList files = stateFiles();
        files.sort();
        QVERIFY(contentsOf(files.at(0)).contains("two"));
        QCOMPARE(contentsOf(files.at(1)), "precious");
    }

    void saysWhenNotesCannotBeKept()
    {
        write("state", "in the way");
        open("run.json");
        typeNotes(*m_user, "one");
        m_user->notice("Your notes, marks and rules are not being kept");
        QVERIFY(QFile::remove(path("state")));
        restart();
        open("run.json");
        QCOMPARE(m_user->state().notes, "one");
    }

    void notesSurviveAKill()
    {
        QProcess victim;
        victim.start(QCoreApplication::applicationFilePath(), {"--type", path("run.json"), m_folder->path()});
        QVERIFY(victim.waitForReadyRead(120000));
        QTRY_VERIFY_WITH_TIMEOUT(contentsOf(stateFiles().filter("/notes/").filter(QRegularExpression("view$")).value(0))
                                     .contains("last words"),
                                 5000);
        QCOMPARE(::kill(static_cast<pid_t>(victim.processId()), SIGKILL), 0);
        QVERIFY(victim.waitForFinished());
        open("run.json");
        QCOMPARE(m_user->state().notes, "last words");
        QVERIFY((m_user->state().marks.at(0).range == TimeRange{100 * us, 200 * us}));
        QCOMPARE(m_user->state().trace->names.at(1).category, Category::Io);
    }
};

int main(int argc, char **argv)
try {
    const QApplication application(argc, argv);
    if (const QStringList arguments = QApplication::arguments(); arguments.value(1) == "--type")
        return typeAndWait(arguments.value(2), arguments.value(3));
    TestSavedViews test;
    return QTest::qExec(&test, argc, argv);
} catch (const std::exception &error) {
    qCritical("%s", error.what());
    return 1;
}

#include "tst_saved_views.moc"
