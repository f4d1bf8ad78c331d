#include "app/commands/running_recordings.h"
#include "app/live/attach_dialog.h"
#include "app/live/counter_picker.h"
#include "app/live/launched_program.h"
#include "app/live/live_bar.h"
#include "app/live/output_pane.h"
#include "app/live/record_dialog.h"
#include "app/window/panel_dock.h"
#include "app/window/panel_layout.h"
#include "app/window/panel_list.h"
#include "tests/app/growing_recording.h"
#include "tests/app/window_driver.h"
#include "views/counters/value_scale.h"
#include "views/details/details.h"
#include "views/find/find_box.h"
#include "views/flame/flame_panel.h"
#include "views/flame/flame_view.h"
#include "views/panel/pattern_edit.h"
#include "views/profile/profile_panel.h"
#include "views/timeline/lane_layer.h"

#include <QCheckBox>
#include <QLabel>
#include <QMenu>
#include <QPlainTextEdit>
#include <QProcess>
#include <QSettings>
#include <QTemporaryDir>
#include <QTreeWidget>

#include <unistd.h>

#include <csignal>

using namespace wideshot;

namespace {

constexpr Time ms = 1'000'000;
// Runs until the file `done` appears in its folder, or that folder goes, or for a minute.
constexpr auto waitingCommand = R"(sh -c 'echo "it began"; touch here; for i in $(seq 1200); do )"
                                R"([ -e here -a ! -e done ] || break; sleep 0.05; done; touch ended; exit 3')";

} // namespace

class TestLive : public QObject
{
    Q_OBJECT

    const Trace &trace() { return *m_user->state().trace; }
    Viewport &viewport() { return m_user->view().viewport(); }
    void awaitDuration(int time)
    {
        WindowDriver::await("the run to grow", [&] { return trace().duration >= time * ms; });
    }
    // One process, in `main` since 0, for 100 ms.
    void openRecording()
    {
        m_recording = std::make_unique<GrowingRecording>(pathOf(m_folder->filePath("far.wsrec")));
        m_recording->enter(20, 0, "main");
        m_recording->call(20, 10, 40, "solve");
        m_recording->call(20, 50, 100, "write");
        m_user->open(pathText(m_recording->path));
    }
    // Each new thing sorts before the old, so lanes, names and call paths are all renumbered.
    void renumber()
    {
        m_recording->enter(30, 110, "begin");
        m_recording->setRank(30, 110, 0, 2);
        m_recording->call(30, 120, 130, "MPI_Barrier");
        m_recording->setRank(20, 110, 1, 2);
        m_recording->call(20, 120, 200, "solve");
    }
    QString selected()
    {
        const auto *state = std::get_if<State>(&m_user->state().selection);
        return state ? QString("%1 %2").arg(m_user->state().palette->label(state->name)).arg(state->begin / ms) : "";
    }
    NameId nameOf(const std::string &text)
    {
        return std::ranges::find(trace().names, text, &Name::text) - trace().names.begin();
    }
    void setField(const QString &name, const QString &text)
    {
        m_user->visible<QLineEdit>([&](const QLineEdit &edit) { return edit.accessibleName() == name; }).setText(text);
    }
    void startFromDialog(const QString &command, const QString &counters = {})
    {
        m_user->press("Ctrl+N");
        setField("Command", command);
        setField("Folder", m_folder->path());
        setField("Counters", counters);
        QTest::keyClick(&m_user->visible<RecordDialog>(), Qt::Key_Return);
        m_user->activate();
    }
    QString output() { return m_user->visible<OutputPane>().findChild<QPlainTextEdit *>()->toPlainText(); }
    QString detail(const QString &key)
    {
        const Details details = detailsOf(m_user->state());
        const auto found = std::ranges::find(details.sections[0].facts, key, &Details::Fact::key);
        return found == details.sections[0].facts.end() ? QString() : found->value;
    }
    void touch(const QString &name) { QVERIFY(QFile(m_folder->filePath(name)).open(QIODevice::WriteOnly)); }
    bool hasCounter(const std::string &name) { return std::ranges::count(trace().counters, name, &Counter::name) > 0; }
    static std::pair<int, QString> attachWithoutDisplay(const QString &argument)
    {
        QProcess process;
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        for (const char *name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
            environment.remove(name);
        process.setProcessEnvironment(environment);
        process.start(WIDESHOT_PROGRAM, {"attach", argument});
        process.waitForFinished();
        return {process.exitCode(), process.readAllStandardError()};
    }

    std::unique_ptr<QTemporaryDir> m_folder;
    std::unique_ptr<GrowingRecording> m_recording;
    std::unique_ptr<WindowDriver> m_user;

private Q_SLOTS:
    void initTestCase() { qputenv("PATH", QFileInfo(WIDESHOT_PROGRAM).path().toUtf8() + ':' + qgetenv("PATH")); }

    void init()
    {
        m_folder = std::make_unique<QTemporaryDir>();
        qputenv("XDG_RUNTIME_DIR", m_folder->path().toUtf8());
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, m_folder->filePath("settings"));
        m_user = std::make_unique<WindowDriver>();
    }

    void cleanup()
    {
        m_user.reset();
        m_recording.reset();
    }

    void followsTheEndUntilTheUserLooksElsewhere()
    {
        openRecording();
        QTRY_VERIFY(m_user->visible<LiveBar>().text().contains("no collector on this host  ·  ./solver <b>"));
        QVERIFY(!m_user->menuEntry({"Record", "Stop Recording"}).isEnabled());
        m_recording->call(20, 110, 200, "solve");
        awaitDuration(200);
        QCOMPARE(m_user->state().visible, trace().range());

        m_user->press("+");
        const Time width = m_user->state().visible.length();
        m_recording->call(20, 210, 300, "solve");
        awaitDuration(300);
        QCOMPARE(m_user->state().visible, (TimeRange{trace().range().end - width, trace().range().end}));

        m_user->press("Left");
        const TimeRange paused = m_user->state().visible;
        m_recording->call(20, 310, 400, "solve");
        awaitDuration(400);
        QCOMPARE(m_user->state().visible, paused);
        m_user->clickButton("Follow the End");
        QCOMPARE(m_user->state().visible, (TimeRange{trace().range().end - width, trace().range().end}));

        m_user->press("Home");
        m_user->clickAt(0, 45 * ms);
        QCOMPARE(selected(), "main 0");
        QVERIFY(!viewport().isFollowing());
        QVERIFY(m_user->details().toPlainText().contains("still running"));
        m_recording->leave(20, 500);
        awaitDuration(500);
        QCOMPARE(std::get<State>(m_user->state().selection).end, 500 * ms);
        QTRY_VERIFY(!m_user->details().toPlainText().contains("still running"));
        m_user->press("End");
        QCOMPARE(m_user->state().visible, trace().range());
    }

    void keepsThePlaceThroughNewNumbersAndTheEnd()
    {
        openRecording();
        auto &profile = m_user->visible<ProfilePanel>();
        const QPointer<RunView> view = &m_user->view();
        m_user->clickAt(0, 20 * ms);
        for (const char *keys : {"Shift+M", "P", "E"})
            m_user->press(keys);
        viewport().setNameStyles({{nameOf("write"), {.colour = 0x123456}}});
        view->findBox().edit().setText("solve");
        m_user->clickButton("Call Tree");
        profile.view().setSorting(Sorting{"name", SortOrder::Descending});
        QCOMPARE(m_user->currentCells(profile, {"name"}), "solve");
        viewport().setVisible({5 * ms, 95 * ms});
        QTRY_COMPARE(view->findBox().status(), "1 of 1");
        const NameId earlierId = nameOf("solve");

        renumber();
        const auto check = [&] {
            QCOMPARE(&m_user->view(), view.get());
            QCOMPARE(trace().lanes.at(1).label, "rank 1");
            QVERIFY(nameOf("solve") != earlierId);
            const ViewState &state = m_user->state();
            QCOMPARE(selected(), "solve 10");
            QCOMPARE(std::get<State>(state.selection).lane, 1U);
            QCOMPARE(state.visible, (TimeRange{5 * ms, 95 * ms}));
            QCOMPARE(state.marks.at(0).range, (TimeRange{10 * ms, 40 * ms}));
            QCOMPARE(state.lanes.pinned, std::vector<LaneId>{1});
            QCOMPARE(state.lanes.expanded, std::set<LaneId>{1});
            QCOMPARE(m_user->visible<LaneCanvas>().currentLane(), 1U);
            QCOMPARE(state.palette->colour(nameOf("write")), 0xff123456);
            QTRY_COMPARE(view->findBox().status(), "1 of 2");
            QTRY_VERIFY(profile.caption().contains("2 lanes"));
            QCOMPARE(m_user->cells(profile, {"name"}), "main; write; solve");
            QCOMPARE(m_user->currentCells(profile, {"name"}), "solve");
        };
        WindowDriver::await("the ranks", [&] { return trace().duration >= 200 * ms && trace().lanes.size() == 2; });
        check();

        m_recording->end();
        QTRY_VERIFY(!trace().isGrowing);
        check();
        QVERIFY(m_user->visible<LiveBar>().text().startsWith("Recorded"));
    }

    void keepsThePlaceWhenTimeZeroMoves()
    {
        m_recording = std::make_unique<GrowingRecording>(pathOf(m_folder->filePath("far.wsrec")));
        m_recording->call(20, 30, 60, "solve");
        m_recording->call(20, 70, 130, "write");
        m_user->open(pathText(m_recording->path));
        viewport().setSelection(Scope{{10 * ms, 50 * ms}, {0}});
        m_user->press("M");
        viewport().setVisible({5 * ms, 95 * ms});
        const QRgb colour = m_user->state().palette->colour(nameOf("solve"));

        m_recording->call(21, 10, 20, "late");
        awaitDuration(120);
        QCOMPARE(m_user->state().visible, (TimeRange{25 * ms, 115 * ms}));
        QCOMPARE(std::get<Scope>(m_user->state().selection), (Scope{{30 * ms, 70 * ms}, {0}}));
        QCOMPARE(m_user->state().marks.at(0).range, (TimeRange{30 * ms, 70 * ms}));
        QCOMPARE(m_user->state().palette->colour(nameOf("solve")), colour);
    }

    // Those of expanded lanes, of find and of hidden names are carried on from snapshot to snapshot.
    void drawsWhatAFreshWindowDraws()
    {
        openRecording();
        m_user->press("Shift+E");
        m_user->view().findBox().edit().setText("solve");
        viewport().setNameStyles({{nameOf("write"), {.isHidden = true}}});
        for (int time = 100; time < 12'100;) {
            for (const int end = time + 4000; time < end; time += 4)
                m_recording->call(20, time + 1, time + 3 + (time / 1000 % 2), time % 12 == 0 ? "write" : "solve");
            awaitDuration(time - 1);
        }
        const LaneCanvas &canvas = m_user->visible<LaneCanvas>();
        QTRY_VERIFY(canvas.exactLayer() != nullptr);
        ViewState fresh = m_user->state();
        auto palette = std::make_shared<Palette>(fresh.trace, Theme::light(), fresh.palette->styles());
        for (NameId name = 0; name < trace().names.size(); ++name)
            palette->setShade(name, fresh.palette->colour(name));
        fresh.palette = palette;
        QVERIFY(fresh.hits && fresh.hits->size() > 1024);
        QCOMPARE(canvas.exactLayer()->image, LaneLayerMaker().make(fresh, canvas.frame()).image);
    }

    void aPanelThatIsBehindLeadsToTheRightState()
    {
        openRecording();
        m_user->press("Alt+3");
        m_user->settle();
        FlameView &flame = m_user->visible<FlamePanel>().view();
        flame.setFocusOn({{nameOf("main"), nameOf("write")}});
        m_user->press("Ctrl+1");
        auto &profile = m_user->visible<ProfilePanel>();
        const auto row = static_cast<int>(m_user->cells(profile, {"name"}).split("; ").indexOf("write"));
        QVERIFY(row >= 0);
        // In the very turn in which the numbers change, before any panel can have caught up.
        connect(&viewport(), &Viewport::traceChanged, &profile, [&] {
            TableGrid &grid = profile.view().grid();
            if (trace().lanes.size() == 2 && selected().isEmpty())
                QTest::mouseClick(grid.viewport(), Qt::LeftButton, {},
                                  {grid.columnWidth(0) - 4, grid.rowViewportPosition(row) + 2});
        });
        renumber();
        QTRY_COMPARE(selected(), "write 50");
        disconnect(&viewport(), &Viewport::traceChanged, &profile, nullptr);

        m_user->press("Alt+3");
        m_user->settle();
        QCOMPARE(flame.focus().labels, (std::vector<LabelId>{nameOf("main"), nameOf("write")}));
    }

    void aDragAndAMenuOutlastNewNumbers()
    {
        openRecording();
        QWidget *canvas = &m_user->visible<LaneCanvas>();
        const QPoint offset = canvas->mapTo(&m_user->window, QPoint());
        const QPoint end = m_user->pointAt(0, 50 * ms) + offset;
        QTest::mousePress(m_user->window.windowHandle(), Qt::LeftButton, {}, m_user->pointAt(0, 10 * ms) + offset);
        m_recording->call(20, 101, 105, "solve");
        awaitDuration(105);
        QTest::mouseMove(m_user->window.windowHandle(), end);
        QTest::mouseRelease(m_user->window.windowHandle(), Qt::LeftButton, {}, end);
        QCOMPARE(std::get<Scope>(m_user->state().selection).range, (TimeRange{10 * ms, 50 * ms}));

        QTest::mouseClick(canvas, Qt::RightButton, {}, m_user->pointAt(0, 70 * ms));
        auto &menu = m_user->visible<QMenu>();
        renumber();
        QTest::qWait(400);
        const QList<QAction *> entries = menu.actions();
        (*std::ranges::find(entries, "Hide This Name", &QAction::text))->trigger();
        menu.close();
        awaitDuration(200);
        QVERIFY(m_user->state().palette->isHidden(nameOf("write")));
        QCOMPARE(m_user->state().palette->styles().size(), 1U);
    }

    void gainsPanelsAndGraphsAsTheRunTakesShape()
    {
        m_recording = std::make_unique<GrowingRecording>(pathOf(m_folder->filePath("far.wsrec")));
        const auto sample = [&](int time, double sent) {
            m_recording->sample(time, "cpu-time", "s", time * 0.002);
            m_recording->sample(time, "net:::eth0:rx:bytes", "B", 5);
            m_recording->sample(time, "net:::eth0:tx:bytes", "B", sent);
        };
        const auto graphs = [&] {
            QStringList names;
            for (const CounterGraph &graph : m_user->state().graphs)
                names << QString::fromStdString(graph.name);
            return names.join(' ');
        };
        sample(0, 0);
        sample(10, 0);
        m_user->window.open({{m_recording->path}});
        QCOMPARE(graphs(), "cpu-time");
        QCOMPARE(plottedUnit(trace(), std::array{0U}, m_user->state().graphs[0].quantity), "cores");
        QVERIFY(m_user->view().panels().dock("Summary") == nullptr);
        QVERIFY(m_user->view().panels().dock("Legend") == nullptr);

        sample(20, 1000);
        m_recording->enter(20, 20, "main");
        m_recording->call(20, 30, 40, "solve");
        awaitDuration(40);
        QCOMPARE(graphs(), "cpu-time net:::eth0:tx:bytes");
        QTRY_VERIFY(m_user->view().panels().dock("Summary")->panel().isVisible());
        QTRY_VERIFY(m_user->view().panels().dock("Legend")->panel().isVisible());

        // Each panel, with a snapshot of other numbers arriving while it is in front.
        int time = 40;
        for (PanelDock *dock : std::vector(m_user->view().panels().docks())) {
            m_user->press(dock->kind().shortcut);
            QVERIFY(dock->panel().isVisible());
            m_recording->call(20, time + 1, time + 10, std::to_string(1000 - time));
            awaitDuration(time += 10);
            QVERIFY(!m_user->window.grab().isNull());
        }
    }

    void aHelperIsHiddenWhileItOnlySleeps()
    {
        const auto shown = [&] {
            QStringList labels;
            for (const LaneId lane : m_user->state().shownLanes())
                labels << QString::fromStdString(trace().lanes[lane].label);
            return labels.join(", ");
        };
        openRecording();
        m_recording->setAsleep(20, 21, 100, true);
        m_recording->setAsleep(20, 21, 200, false);
        m_recording->call(20, 110, 200, "solve");
        awaitDuration(200);
        QTRY_COMPARE(trace().lanes.size(), 3U);
        QTRY_COMPARE(shown(), "solver 20");

        m_recording->setAsleep(20, 21, 300, true);
        m_recording->setAsleep(20, 21, 310, false);
        QTRY_COMPARE(shown(), "solver 20, solver 20 / thread 1, solver 20 / thread 1 / kernel");

        m_recording->setAsleep(20, 21, 310, true);
        m_recording->setAsleep(20, 21, 5000, false);
        QTRY_COMPARE(shown(), "solver 20");
    }

    void doesNothingOutOfSightOrDetached()
    {
        openRecording();
        const QPointer<Viewport> watched = &viewport();
        m_user->press("Ctrl+Shift+W");
        m_recording->call(20, 110, 200, "solve");
        QTest::qWait(300);
        QCOMPARE(trace().duration, 100 * ms);
        m_user->clickButton("Attach Again");
        awaitDuration(200);

        m_user->window.openDemo();
        m_user->settle();
        m_recording->call(20, 210, 300, "solve");
        QTest::qWait(300);
        QCOMPARE(watched->trace().duration, 200 * ms);
        m_user->press("Ctrl+Tab");
        QTRY_COMPARE(watched->trace().duration, 300 * ms);
    }

    void attachesToARealCollectorAndSteersIt()
    {
        const std::filesystem::path path = pathOf(QDir(m_folder->path()).canonicalPath() + "/real.wsrec");
        const LaunchedProgram program(QString("wideshot-collect -o real.wsrec -I 10ms -- ") + waitingCommand,
                                      path.parent_path(), path);
        m_user->clickButton("Attach to a Recording…");
        auto &list = m_user->visible<QTreeWidget>();
        QTRY_COMPARE(list.findItems(pathText(path), Qt::MatchExactly, 3).size(), 1);
        QTreeWidgetItem *item = list.findItems(pathText(path), Qt::MatchExactly, 3).front();
        const auto [status, advice] = attachWithoutDisplay(item->text(1));
        QCOMPARE(status, 1);
        QVERIFY2(advice.contains("no display") && advice.contains(pathText(path)), qPrintable(advice));
        list.setCurrentItem(item);
        QTest::keyClick(&list, Qt::Key_Return);
        m_user->activate();
        awaitDuration(static_cast<int>(trace().duration / ms) + 100);
        QVERIFY(trace().isGrowing);

        QTRY_VERIFY(m_user->menuEntry({"Record", "Set a Mark"}).isEnabled());
        m_user->press("Ctrl+Shift+M");
        QTRY_COMPARE(trace().instantCount, 1U);
        QCOMPARE(m_user->state().marks.size(), 1U);
        QCOMPARE(m_user->state().marks[0].label, "Mark 1");
        QCOMPARE(detail("Processes").toULongLong(), trace().processes.size() - 1); // the marks are none
        QCOMPARE(detail("Counters").toULongLong(), allGraphs(trace()).size());

        m_user->press("Ctrl+Alt+K");
        auto &picker = m_user->visible<CounterPicker>();
        auto *search = picker.findChild<QLineEdit *>();
        search->setText("no-such-counter");
        QTest::keyClick(search, Qt::Key_Return);
        m_user->notice("no-such-counter was not added");
        search->setText("memory:resident");
        QTest::keyClick(search, Qt::Key_Return);
        m_user->notice("No longer recording memory:resident");
        QTest::keyClick(search, Qt::Key_Escape);
        m_user->activate();

        m_user->clickButton("Stop");
        QTRY_VERIFY(!trace().isGrowing);
        QVERIFY(!program.waitStatus());
        touch("done");
        QTRY_VERIFY(program.waitStatus());
    }

    void aDeadCollectorGivesANotice()
    {
        // The test's own writers keep the recording growing once the collector is gone.
        startFromDialog(waitingCommand);
        QVERIFY(trace().isGrowing);
        QTRY_VERIFY(m_user->menuEntry({"Record", "Set a Mark"}).isEnabled());
        const std::filesystem::path path = m_user->window.currentTab()->request().paths.front();
        m_recording = std::make_unique<GrowingRecording>(path);
        for (const RunningRecording &recording : runningRecordings()) {
            if (std::error_code gone; std::filesystem::equivalent(recording.path, path, gone))
                QCOMPARE(::kill(recording.collectors.front().pid, SIGKILL), 0);
        }
        m_user->press("Ctrl+Shift+M");
        m_user->notice("No mark was set");
    }

    void attachSaysWhatIsWrongWithItsArgument()
    {
        QCOMPARE(attachWithoutDisplay("run.wsrec").first, 2);
        const auto [status, message] = attachWithoutDisplay(QString::number(QCoreApplication::applicationPid()));
        QCOMPARE(status, 1);
        QVERIFY2(message.contains("wideshot record"), qPrintable(message));
    }

    void recordsANewProgramAndShowsHowItEnds()
    {
        startFromDialog(waitingCommand);
        QVERIFY(trace().isGrowing);
        QTRY_VERIFY(output().contains("it began"));
        touch("done");
        QTRY_COMPARE(m_user->visible<OutputPane>().status(), "Ended with status 3");
        QTRY_VERIFY(!trace().isGrowing);
        QVERIFY(hasCounter("cpu-time"));

        m_user->press("Ctrl+N");
        const QString line = m_user->visible<RecordDialog>().commandLine();
        QVERIFY2(line.endsWith(QString("wideshot record -o run-2.wsrec -- ") + waitingCommand), qPrintable(line));
    }

    void theDialogSaysWhatItsChoicesLeaveOut()
    {
        m_user->press("Ctrl+N");
        auto &dialog = m_user->visible<RecordDialog>();
        const auto says = [&](const QString &words) {
            return std::ranges::any_of(dialog.findChildren<QLabel *>(),
                                       [&](const QLabel *label) { return label->text().contains(words); });
        };
        QVERIFY(says("only counters"));
        QTest::keyClick(dialog.findChild<QCheckBox *>(), Qt::Key_Space);
        QVERIFY(dialog.commandLine().contains("--kernel") && !says("only counters"));
        QCOMPARE(says("Without root"), ::geteuid() != 0);
        QCOMPARE(says("sample the functions too"), ::geteuid() == 0);
        QTest::keyClick(&dialog, Qt::Key_Escape);
    }

    void showsTheCollectorsRefusal()
    {
        startFromDialog("true", "no-such-counter");
        m_user->notice("Nothing was recorded");
        QTRY_VERIFY(output().contains("no-such-counter"));
    }

    void theProgramOutlivesTheWindow()
    {
        startFromDialog(waitingCommand);
        QTRY_VERIFY(output().contains("it began"));
        m_user.reset();
        touch("done");
        QTRY_VERIFY(QFile::exists(m_folder->filePath("ended")));
    }
};

QTEST_MAIN(TestLive)
#include "tst_live.moc"
