#include "app/window/compare_dialog.h"
#include "model/analysis/charts/flame_tree.h"
#include "tests/app/report_text.h"
#include "tests/app/training_json.h"
#include "tests/app/window_driver.h"
#include "views/compare/change_panels.h"
#include "views/compare/compare_view.h"
#include "views/compare/scaling_plot.h"
#include "views/compare/scaling_view.h"
#include "views/flame/flame_view.h"
#include "views/report/run_report.h"
#include "views/timeline/timeline_view.h"

#include <QClipboard>
#include <QProcess>
#include <QSettings>
#include <QTemporaryDir>
#include <sys/stat.h>

#include <future>

using namespace wideshot;

namespace {

constexpr Time us = 1000;

// Each rank sets up for 100 µs, shares `work` with the others, and meets them for 50 µs.
QByteArray traceOf(int ranks, int work, int setup = 100)
{
    const int solved = setup + (work / ranks);
    QStringList events;
    for (int rank = 0; rank < ranks; ++rank) {
        for (const auto &[name, begin, end] : {std::tuple{"main", 0, solved + 50},
                                               {"setup", 0, setup},
                                               {"solve", setup, solved},
                                               {"MPI_Barrier", solved, solved + 50}}) {
            events << QStringLiteral(R"({"ph":"X","pid":%1,"tid":1,"name":"%2","ts":%3,"dur":%4})")
                          .arg(rank + 1)
                          .arg(name)
                          .arg(begin)
                          .arg(end - begin);
        }
    }
    return '[' + events.join(",\n").toUtf8() + ']';
}

// Two ranks start up, then take ten steps.
QByteArray stepsAfter(int startup, int step)
{
    QStringList events;
    for (int rank = 0; rank < 2; ++rank) {
        const auto add = [&](const char *name, int begin, int length) {
            events << QStringLiteral(R"({"ph":"X","pid":%1,"tid":1,"name":"%2","ts":%3,"dur":%4})")
                          .arg(rank + 1)
                          .arg(name)
                          .arg(begin)
                          .arg(length);
        };
        add("MPI_Init", 0, startup);
        for (int begin = startup; begin < startup + (10 * step); begin += step) {
            add("solve", begin, step - 10);
            add("MPI_Allreduce", begin + step - 10, 10);
        }
    }
    return '[' + events.join(",\n").toUtf8() + ']';
}

// The same program on one rank, with 600 µs of work, as TAU's flat profile.
constexpr auto tauProfile = R"tau(5 templated_functions_MULTI_TIME
# Name Calls Subrs Excl Incl ProfileCalls #
".TAU application" 1 1 0 750 0 GROUP="TAU_USER"
"int main(int, char **) C [{a.c} {3,1}-{9,1}]" 1 3 0 750 0 GROUP="TAU_USER"
"setup" 1 0 100 100 0 GROUP="TAU_USER"
"solve [{a.c} {12,1}]" 1 0 600 600 0 GROUP="TAU_USER"
"MPI_Barrier()  " 1 0 50 50 0 GROUP="MPI"
0 aggregates
)tau";

} // namespace

class TestCompareApp : public QObject
{
    Q_OBJECT

    struct Outcome
    {
        int status = 0;
        QString out;
        QString errors;
    };

    [[nodiscard]] QString path(const QString &name) const { return m_folder->filePath(name); }
    void write(const QString &name, const QByteArray &contents) const
    {
        QDir().mkpath(QFileInfo(path(name)).path());
        QFile file(path(name));
        if (!file.open(QIODevice::WriteOnly) || file.write(contents) != contents.size())
            throw std::runtime_error("cannot write a test file");
    }
    [[nodiscard]] QByteArray read(const QString &name) const
    {
        QFile file(path(name));
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

    [[nodiscard]] Outcome compare(const QString &arguments) const
    {
        QProcess program;
        program.setWorkingDirectory(m_folder->path());
        program.start(WIDESHOT_PROGRAM, QStringList("compare") + arguments.split(' '));
        const bool hasExited = program.waitForFinished(120'000) && program.exitStatus() == QProcess::NormalExit;
        return {hasExited ? program.exitCode() : -1, program.readAllStandardOutput(), program.readAllStandardError()};
    }

    void settle()
    {
        QCoreApplication::processEvents();
        WindowDriver::await("the comparison", [this] {
            const QWidget &page = *m_user->window.currentPage();
            return !page.findChildren<Panel *>().isEmpty() &&
                   std::ranges::none_of(page.findChildren<Panel *>(), &Panel::isBusy) &&
                   std::ranges::none_of(page.findChildren<CompareView *>(), &CompareView::isBusy);
        });
    }
    CompareView &openComparison(const QString &a, const QString &b)
    {
        m_user->open(path(a));
        m_user->press("Ctrl+D");
        m_user->chooseFile(path(b));
        auto &view = m_user->visible<CompareView>();
        settle();
        return view;
    }
    QString headline()
    {
        settle();
        return m_user->visible<QWidget>([](const QWidget &each) { return each.accessibleName() == "Headline"; })
            .accessibleDescription();
    }
    // The first cells of the rows on screen.
    QString rows(const TablePanel &panel, int columns)
    {
        settle();
        const QAbstractItemModel &model = *panel.view().grid().model();
        QStringList cells;
        for (int cell = 0; cell < model.rowCount() * columns; ++cell)
            cells << model.index(cell / columns, cell % columns).data().toString();
        return cells.join('|');
    }
    void click(QWidget &widget, QPoint point)
    {
        QTest::mouseClick(m_user->window.windowHandle(), Qt::LeftButton, {}, widget.mapTo(&m_user->window, point));
        settle();
    }
    void clickRow(const TablePanel &panel, int row)
    {
        const TableGrid &grid = panel.view().grid();
        click(*grid.viewport(), {grid.columnWidth(0) - 4, grid.rowViewportPosition(row) + 2});
    }

    std::unique_ptr<QTemporaryDir> m_folder;
    std::unique_ptr<WindowDriver> m_user;

private Q_SLOTS:
    void init()
    {
        m_folder = std::make_unique<QTemporaryDir>();
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, path("settings"));
        write("a.json", traceOf(2, 800));
        write("b.json", traceOf(2, 1200, 300));
        write("cut.json", traceOf(2, 800).chopped(30));
        write("p1/run.json", traceOf(1, 800));
        write("p4/run.json", traceOf(4, 800));
        write("four.json", trainingJson(0, 1, 4));
        write("eight.json", trainingJson(0, 3, 10));
        write("slow.json", trainingJson(0, 1, 2, 120));
        write("steps.json", stepsAfter(1000, 100));
        write("slow-steps.json", stepsAfter(900, 110));
        write("tau/profile.0.0.0", tauProfile);
        write("other.json", R"([{"ph":"X","pid":1,"tid":1,"name":"paint","ts":0,"dur":5}])");
        m_user = std::make_unique<WindowDriver>();
    }
    void cleanup() { m_user.reset(); }

    void runsTheCommand_data()
    {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("said");
        const auto row = [](const char *arguments, int status, const char *said) {
            QTest::newRow(arguments) << arguments << status << said;
        };
        row("a.json b.json", 0,
            "A: a.json, 550 µs on 2 processors\nB: b.json, 950 µs on 2 processors\n"
            "B is 400 µs slower than A (+72.7%): computation +400 µs, waiting 0, transfer 0.");
        row("a.json b.json --format csv", 0, "\nsolve,0.000400000,0.000600000,0.000200000,0.5,");
        row("a.json b.json --by interval --format json --name solve", 0, "(program) > main > solve");
        row("a.json b.json --to 200us --lanes 1", 0, "200 µs on 1 processor\nB takes as long as A.");
        row("tau a.json --format csv", 0, "\nsolve,0.000600000,0.000400000,-0.000200000,");
        row("tau a.json --format csv --name MPI_", 0, "\nMPI_Barrier,0.000050000,0.000050000,0.000000000,");
        row("tau a.json --by interval --format csv", 0, "\nmain,0.000750000,0.000550000,");
        row("a.json other.json", 0, "no name or interval in common");
        row("p4 a.json p1", 0, "From 1 processor to 4 processors, the speed-up is 2.71 and the efficiency 67.9%");

        row("a.json b.json --fail-above 5%", 3, "from 550 µs to 950 µs (+400 µs, +72.7%), which is above");
        row("a.json b.json --fail-above 1ms", 0, "within the limit of 1.00 ms");
        row("b.json a.json --fail-above 0%", 0, "within");
        row("a.json b.json --fail-above 5% --name MPI_", 0, "within");
        row("a.json b.json --fail-above 5% --name solve -o change.svg", 3, "above");
        row("a.json tau --fail-above 30% --name main", 3, "from 550 µs to 750 µs");
        row("a.json b.json --fail-above 5% --name slove", 1, "no name in either run matches 'slove'");
        row("a.json other.json --fail-above 5%", 1, "nothing in common");
        row("a.json cut.json --fail-above 5%", 1, "a part of B is missing (cut_json)");
        row("steps.json slow-steps.json --fail-above 5%", 0,
            "within the limit of 5%.\nwideshot: note: the time per step went from 100 µs to 110 µs");
        row("steps.json slow-steps.json --fail-above 5% --per step", 3, "from 100 µs to 110 µs");
        row("a.json missing.json --fail-above 5%", 1, "missing.json");

        row("four.json eight.json", 0, "in steps 3 to 10\nB takes as long per step as A");
        row("four.json eight.json --format csv --name Step", 0,
            "\nProfilerStep#N,0.000060000,0.000060000,0.000000000,");
        row("four.json eight.json --fail-above 1%", 0, "the time per step went from 100 µs to 100 µs");
        row("four.json eight.json --fail-above 50% --per run", 3, "the run's time went");
        row("four.json eight.json --steps 4 --format json", 0, R"("per":"step")");
        row("eight.json slow.json --fail-above 10us", 3, "from 100 µs to 120 µs");
        row("four.json eight.json --steps 2", 2, "eight.json: --steps");
        row("four.json a.json --per step", 2, "a.json has no whole step");

        row("a.json", 2, "needs two runs");
        row("- -", 2, "only one");
        row("a.json b.json --fail-above 5", 2, "such as 5%");
        row("a.json b.json p1 --fail-above 5%", 2, "for comparing two runs");
        row("a.json b.json --view flame", 2, "is for a picture");
        row("p4 a.json --lanes 3", 2, "a.json: --lanes");
        row("a.json tau --from 1us", 2, "tau: ");
        row("tau tau --view timeline -o t.png", 1, "neither run has a time axis");
    }
    void runsTheCommand()
    {
        QFETCH(QString, arguments);
        QFETCH(QString, said);
        const Outcome outcome = compare(arguments);
        QVERIFY2((outcome.out + outcome.errors).contains(said), qPrintable(outcome.out + outcome.errors));
        QTEST(outcome.status, "status");
    }

    void replacesNoInput()
    {
        for (const char *input : {"a.json", "p4/run.json"}) {
            const QByteArray contents = read(input);
            QCOMPARE(compare(QStringLiteral("a.json p4 -o ") + input).status, 1);
            QCOMPARE(read(input), contents);
        }
    }

    void drawsEachPicture()
    {
        for (const auto &[arguments, text] : {std::pair{"a.json b.json", "+200 µs"},
                                              {"a.json b.json --view change", ">MPI_Barrier<"},
                                              {"p1/run.json p4/run.json --view timeline", "B: p4/run.json"},
                                              {"p1 a.json p4", ">Ideal<"}}) {
            QCOMPARE(compare(arguments + QStringLiteral(" -o picture.svg")).status, 0);
            QVERIFY2(read("picture.svg").contains(text), arguments);
        }
    }

    void reportsTheSelectionWithNotesAndMarks()
    {
        m_user->window.appearance().setMode(Appearance::Mode::Dark);
        m_user->open(path("b.json"));
        Viewport &viewport = m_user->view().viewport();
        viewport.setNotes("Mail <b>this</b>\n</style>\x1b[2J");
        viewport.setMarks({{{300 * us, 400 * us}, "<img src=x>", true},
                           {{350 * us, 400 * us}, "passing", false},
                           {{10 * us, 20 * us}, "elsewhere", true}});
        viewport.setSelection(Scope{{250 * us, 500 * us}, {0, 1}});
        m_user->press("Ctrl+Shift+R");
        m_user->chooseFile(path("r.html"));
        m_user->notice("Saved");
        const QString html = read("r.html");
        const QString text = reportText(html);
        QVERIFY2(text.startsWith("b.json 250 µs to 500 µs of a run of 950 µs 2 lanes"), qPrintable(text));
        QVERIFY2(text.contains("Notes Mail <b>this</b> </style>\\x1b[2J Mark Time Length <img src=x> 300 µs to 400 µs "
                               "100 µs Timeline"),
                 qPrintable(text));
        QVERIFY2(text.contains("solve computation 2 400 µs 400 µs 80.0%"), qPrintable(text));
        QCOMPARE(html.count("</style>"), 1);
        const QStringList pictures = capturesIn(html, "<img .*base64,(.*)\"");
        QCOMPARE(pictures.size(), 2);
        QCOMPARE(QImage::fromData(QByteArray::fromBase64(pictures.front().toLatin1())).pixelColor(1, 1), Qt::white);
    }

    void followingAFindingLeavesTheReportWhole()
    {
        const auto reported = [this](const QString &name) {
            m_user->press("Ctrl+Shift+R");
            m_user->chooseFile(path(name));
            m_user->notice("Saved " + path(name));
            return reportText(read(name));
        };
        m_user->clickButton("Try the Demo");
        m_user->settle();
        const QString whole = reported("whole.html");
        QVERIFY2(whole.contains("the whole run") && whole.contains("The straggler is rank 5"), qPrintable(whole));
        for (const char *key : {"Ctrl+8", "Down", "Return"})
            m_user->press(key);
        QTRY_VERIFY(m_user->state().visible.length() < m_user->state().trace->duration / 2);
        QCOMPARE(reported("followed.html"), whole);

        m_user->view().viewport().setVisible({0, 100'000 * us});
        QString zoomed = reported("zoomed.html");
        QVERIFY(zoomed.contains("A closer view "));
        QCOMPARE(zoomed.remove("A closer view "), whole);
    }

    void reportsTheProfileOfTheShownLanes()
    {
        m_user->open(path("a.json"));
        ViewState state = m_user->state();
        state.lanes.hidden = {1};
        auto worker = std::async(std::launch::async, [&] {
            runReport({state, state.trace->wholeScope()}, {}).write(pathOf(path("r.html")), {});
        });
        QTRY_COMPARE(worker.wait_for(std::chrono::seconds(0)), std::future_status::ready);
        const QString text = reportText(read("r.html"));
        QVERIFY2(text.contains("solve computation 1 400 µs") && text.contains("Of the 1 lane that"), qPrintable(text));
    }

    void choosesARecordingAsAFile()
    {
        for (const char *name : {"a.wsrec", "b.wsrec"})
            std::filesystem::copy(WIDESHOT_TEST_DATA "/wsrec/version-1.wsrec", pathOf(path(name)));
        m_user->press("Ctrl+O");
        m_user->chooseFile(path("a.wsrec"));
        QCOMPARE(m_user->state().title, "a.wsrec");
        m_user->press("Ctrl+D");
        QCOMPARE(m_user->visible<QFileDialog>().directory(), QDir(m_folder->path()));
        m_user->chooseFile("b.wsrec");
        m_user->visible<CompareView>();
        QCOMPARE(m_user->window.windowTitle(), "a.wsrec → b.wsrec – Wideshot");
    }

    void reportsAComparison()
    {
        openComparison("a.json", "b.json");
        m_user->press("Ctrl+Shift+R");
        m_user->chooseFile(path("r.html"));
        m_user->notice("Saved");
        const QString text = reportText(read("r.html"));
        QVERIFY2(text.contains("B is 400 µs slower than A (+72.7%)"), qPrintable(text));
        QVERIFY2(text.contains("solve 400 µs 600 µs +200 µs"), qPrintable(text));
    }

    // Its charts need the GUI thread, which here runs no events until the worker has given up.
    void aCancelledReportLeavesNoFile()
    {
        m_user->open(path("a.json"));
        std::stop_source stop;
        auto worker = std::async(std::launch::async, [&, state = m_user->state()] {
            runReport({state, state.scope()}, stop.get_token()).write(pathOf(path("r.html")), stop.get_token());
        });
        QCOMPARE(worker.wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
        stop.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, worker.get());
        QVERIFY(!QFile::exists(path("r.html")));
    }

    void comparesWithAnOpenRunAndSwaps()
    {
        m_user->open(path("b.json"));
        m_user->open(path("a.json"));
        m_user->menuEntry({"File", "Compare With", "b.json"}).trigger();
        QVERIFY(headline().startsWith("B is 400 µs slower than A (+72.7%)\ncomputation +400 µs"));
        QVERIFY(rows(m_user->visible<ChangeTablePanel>(), 4).startsWith("solve|400 µs|600 µs|+200 µs|setup|"));
        m_user->clickButton("By Interval");
        m_user->press("X");
        QTRY_COMPARE(m_user->window.windowTitle(), "b.json → a.json – Wideshot");
        QVERIFY(rows(m_user->visible<ChangeTablePanel>(), 4).startsWith("(program)|950 µs|550 µs|-400 µs"));

        m_user->press("Ctrl+Shift+T");
        QTRY_VERIFY(QApplication::clipboard()->text().contains("(program)\t0.000950000\t0.000550000"));
        m_user->menuEntry({"File", "Export Table", "By Name…"}).trigger();
        m_user->chooseFile(path("change.csv"));
        m_user->notice("Saved");
        QVERIFY(read("change.csv").contains("\nsolve,0.000600000,0.000400000"));
        m_user->press("Ctrl+W");
        QCOMPARE(m_user->window.windowTitle(), "a.json – Wideshot");
    }

    void switchesBetweenStepsAndTotals()
    {
        const CompareView &view = openComparison("four.json", "eight.json");
        QVERIFY(headline().startsWith("B takes as long per step as A") && view.perStepAction()->isChecked());
        m_user->clickButton("Per Step");
        QVERIFY2(headline().startsWith("B is 40"), qPrintable(headline()));
        QVERIFY(!view.perStepAction()->isChecked());
    }

    void linksTheTimelines()
    {
        CompareView &view = openComparison("a.json", "b.json");
        const auto visible = [&](std::size_t run) { return view.states()[run].visible; };
        QCOMPARE(visible(runA), TimeRange(0, 950 * us + 1));
        for (const std::size_t run : bothRuns) {
            const TimeRange before = visible(run);
            view.timelines()->timeline(run)->setFocus();
            m_user->press("+");
            QVERIFY(visible(run).length() < before.length() * 2 / 3);
            m_user->press("Right");
            QCOMPARE(visible(runA), visible(runB));
        }
        const TimeRange linked = visible(runA);
        m_user->clickButton("Link Axes");
        view.timelines()->timeline(runB)->setFocus();
        m_user->press("W");
        QVERIFY(visible(runB).length() < linked.length());
        QCOMPARE(visible(runA).length(), linked.length());
        m_user->press("L");
        QCOMPARE(visible(runA).length(), visible(runB).length());
        m_user->press("Home");
        QCOMPARE(visible(runA), TimeRange(0, 950 * us + 1));
    }

    void leadsToANameInBothTimelines()
    {
        CompareView &view = openComparison("a.json", "b.json");
        clickRow(m_user->visible<ChangeTablePanel>(), 2);
        m_user->press("Return");
        settle();
        const auto [a, b] = view.states();
        QCOMPARE(std::get<State>(a.selection).begin, 500 * us);
        QCOMPARE(std::get<State>(b.selection).begin, 900 * us);
        QCOMPARE(a.hits->size() + b.hits->size(), 4U);
        QVERIFY(a.visible.contains(500 * us) && b.visible.contains(900 * us));
        QCOMPARE(a.visible.length(), b.visible.length());
        QVERIFY(a.visible.length() <= 100 * us);

        LaneCanvas &lanes = view.timelines()->timeline(runB)->canvas();
        click(lanes, {static_cast<int>(lanes.frame().axis.x(890 * us)), TimelineFrame::rulerHeight + 6});
        QCOMPARE(m_user->visible<ChangeTablePanel>().view().pager().currentRow()->cells[0],
                 Cell(view.states()[runB].trace->names[std::get<State>(view.states()[runB].selection).name].text));
        QVERIFY(view.states()[runA].hits == nullptr);

        m_user->clickButton("Flame Graph");
        settle();
        auto &flame = m_user->visible<FlameView>();
        click(*flame.viewport(), flame.frameGeometry().rectOf(flame.frames()->row(2).front()).center().toPoint());
        QCOMPARE(std::get<State>(view.states()[runA].selection).duration(), 400 * us);
        QCOMPARE(std::get<State>(view.states()[runB].selection).duration(), 600 * us);
    }

    void givesANameOneColourInBothThemes()
    {
        write("spelled.json", traceOf(2, 800).replace("solve", "void solve()").replace("setup", "SETUP"));
        CompareView &view = openComparison("a.json", "spelled.json");
        const auto colourOf = [&](std::size_t run, const char *text) {
            const ViewState state = view.states()[run];
            return state.palette->colour(std::ranges::find(state.trace->names, text, &Name::text) -
                                         state.trace->names.begin());
        };
        for (const char *theme : {"Dark", "Light"}) {
            m_user->menuEntry({"View", "Theme", theme}).trigger();
            settle();
            QCOMPARE(colourOf(runA, "solve"), colourOf(runB, "void solve()"));
            QCOMPARE(colourOf(runA, "setup"), colourOf(runB, "SETUP"));
        }
    }

    void comparesASelectedArea()
    {
        CompareView &view = openComparison("a.json", "b.json");
        view.timelines()->timeline(runB)->canvas().viewport().setSelection(Scope{{0, 550 * us}, {0}});
        QVERIFY(headline().startsWith("B takes as long as A"));
        QVERIFY(headline().contains("550 µs on 1 processor, from 0 to 550 µs"));
    }

    void showsNoTimelineForAProfile()
    {
        const CompareView &mixed = openComparison("tau", "a.json");
        QVERIFY(mixed.timelines()->timeline(runA) == nullptr && mixed.timelines()->timeline(runB) != nullptr);
        QVERIFY(!mixed.timelines()->linkAction()->isEnabled());
        QVERIFY(openComparison("tau", "tau/profile.0.0.0").timelines() == nullptr);
        QCOMPARE(m_user->visible<FlameView>().frames()->tree().total(rootNode).weight, 750.0 * us);
    }

    void showsALoadErrorAndReloads()
    {
        write("bad.json", "not a run");
        m_user->open(path("a.json"));
        m_user->press("Ctrl+D");
        m_user->chooseFile(path("bad.json"));
        m_user->notice("bad.json: ");
        write("bad.json", traceOf(2, 600));
        m_user->press("F5");
        QVERIFY(headline().startsWith("B is 100 µs faster"));
    }

    void cancelsALoad()
    {
        const std::filesystem::path pipe = pathOf(path("pipe"));
        QCOMPARE(mkfifo(pipe.c_str(), S_IRUSR | S_IWUSR), 0);
        QFile silentWriter(path("pipe"));
        QVERIFY(silentWriter.open(QIODevice::ReadWrite));
        m_user->open(path("a.json"));
        m_user->window.compare(CompareMode::Change, {{{.paths = {pathOf(path("a.json"))}}}, {{.paths = {pipe}}}});
        m_user->notice("Reading pipe");
        m_user->clickButton("Cancel");
        QCOMPARE(m_user->window.windowTitle(), "a.json – Wideshot");
    }

    void plotsTheScaling()
    {
        m_user->open(path("a.json"));
        m_user->press("Ctrl+L");
        for (const char *name : {"p4/run.json", "p1/run.json"}) {
            m_user->clickButton("Add &Files…");
            auto *field = m_user->visible<QFileDialog>().findChild<QLineEdit *>("fileNameEdit");
            field->setText(path(name));
            QTest::keyClick(field, Qt::Key_Return);
        }
        m_user->clickButton("C&ompare");
        m_user->activate();
        const auto &table =
            m_user->visible<TablePanel>([](const TablePanel &each) { return each.windowTitle() == "Intervals"; });
        QCOMPARE(m_user->visible<ScalingView>().scaling().runs.front().title, "p1/run.json");
        QVERIFY(rows(table, 8).contains("solve|800 µs|400 µs|2|100.0%|200 µs|4|100.0%"));

        auto &plot = m_user->visible<ScalingPlot>();
        const auto chosenName = [&] {
            const RunTimes &run = plot.curves().scaling->smallest();
            return run.names[run.intervals[plot.curves().chosen.value()].name];
        };
        clickRow(table, 1);
        QCOMPARE(chosenName(), "main");
        click(plot, plot.positionOf(3, 2).value().toPoint());
        QCOMPARE(chosenName(), "solve");
        QCOMPARE(table.view().pager().currentRow()->subject.interval, 3U);
    }
};

QTEST_MAIN(TestCompareApp)
#include "tst_compare_app.moc"
