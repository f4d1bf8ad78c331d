#include "app/editor/editor_dialog.h"
#include "app/editor/source_files.h"
#include "app/window/category_dialog.h"
#include "app/window/exporter.h"
#include "app/window/picture_dialog.h"
#include "app/window/picture_preview.h"
#include "app/window/ratio_dialog.h"
#include "app/window/run_chooser.h"
#include "app/window/shift_dialog.h"
#include "app/window/start_page.h"
#include "loaders/open_run.h"
#include "model/analysis/lazy_table.h"
#include "model/analysis/profile.h"
#include "model/analysis/source_place.h"
#include "tests/app/mock_editor.h"
#include "tests/app/placed_json.h"
#include "tests/app/window_driver.h"
#include "tests/support/launch_file.h"
#include "tests/support/trace_listing.h"
#include "views/chart/bin_canvas.h"
#include "views/counters/counter_graphs.h"
#include "views/counters/counters_panel.h"
#include "views/events/events_panel.h"
#include "views/find/find_box.h"
#include "views/flame/flame_view.h"
#include "views/legend/legend_panel.h"
#include "views/messages/messages_panel.h"
#include "views/panel/pattern_edit.h"
#include "views/problems/problems_panel.h"
#include "views/profile/profile_panel.h"

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QColorDialog>
#include <QComboBox>
#include <QDropEvent>
#include <QInputDialog>
#include <QLabel>
#include <QMenu>
#include <QMimeData>
#include <QSettings>
#include <QTemporaryDir>
#include <QThreadPool>

#include <malloc.h>

#include <fstream>
#include <latch>
#include <random>

using namespace wideshot;

namespace {

constexpr Time us = 1000;

// Two processes for 1,000 µs, with one message from the first to the second.
constexpr auto events = R"(
{"ph":"X","pid":1,"tid":1,"name":"main","ts":0,"dur":1000},
{"ph":"X","pid":1,"tid":1,"name":"solve","ts":100,"dur":300},
{"ph":"X","pid":1,"tid":1,"name":"MPI_Send","ts":400,"dur":100},
{"ph":"X","pid":1,"tid":1,"name":"solve","ts":600,"dur":100},
{"ph":"X","pid":1,"tid":1,"name":"<img src=x>","ts":800,"dur":90,"args":{"note":"<b>needle</b>"}},
{"ph":"X","pid":2,"tid":1,"name":"main","ts":0,"dur":1000},
{"ph":"X","pid":2,"tid":1,"name":"MPI_Recv","ts":50,"dur":500},
{"ph":"X","pid":2,"tid":1,"name":"solve","ts":560,"dur":400},
{"ph":"s","pid":1,"tid":1,"name":"halo","id":1,"ts":450},
{"ph":"f","pid":2,"tid":1,"name":"halo","id":1,"bp":"e","ts":540},
{"ph":"i","pid":2,"tid":1,"name":"tick","ts":980},
{"ph":"C","pid":1,"name":"memory","ts":10,"args":{"value":3}},
{"ph":"C","pid":1,"name":"memory","ts":990,"args":{"value":5}})";

QByteArray contentsOf(const QString &path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

class TestWindow : public QObject
{
    Q_OBJECT

    QString write(const QString &name, const QByteArray &contents)
    {
        QFile file(m_folder->filePath(name));
        if (!file.open(QIODevice::WriteOnly) || file.write(contents) != contents.size())
            throw std::runtime_error("cannot write a test file");
        return file.fileName();
    }
    QString writeRun(const QString &name = "run.json", const QByteArray &first = {})
    {
        return write(name, '[' + first + events + ']');
    }
    // "solve 100".
    QString selected()
    {
        const auto *state = std::get_if<State>(&m_user->state().selection);
        return state ? m_user->state().palette->label(state->name) + ' ' + QString::number(state->begin / us) : "";
    }
    LaneId laneOf(LaneKind kind)
    {
        const std::vector<Lane> &lanes = m_user->state().trace->lanes;
        return std::ranges::find(lanes, kind, &Lane::kind) - lanes.begin();
    }
    NameId nameOf(const std::string &text)
    {
        const std::vector<Name> &names = m_user->state().trace->names;
        return std::ranges::find(names, text, &Name::text) - names.begin();
    }

    std::unique_ptr<QTemporaryDir> m_folder;
    std::unique_ptr<WindowDriver> m_user;

private Q_SLOTS:
    void init()
    {
        QApplication::clipboard()->clear();
        m_folder = std::make_unique<QTemporaryDir>();
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, m_folder->filePath("settings"));
        m_user = std::make_unique<WindowDriver>();
    }
    void cleanup() { m_user.reset(); }

    void opensByDialogAndRemembersTheRun()
    {
        m_user->clickButton("Open File…");
        m_user->chooseFile(writeRun("a&b.json"));
        QCOMPARE(m_user->state().trace->stateCount, 8U);
        QCOMPARE(m_user->window.windowTitle(), "a&b.json – Wideshot");
        QVERIFY(m_user->details().toPlainText().contains("States\n8\n"));
        m_user->press("Ctrl+W");
        m_user->clickButton("a&b.json");
        QCOMPARE(m_user->state().trace->stateCount, 8U);
        QCOMPARE(m_user->menuEntry({"File", "Open Recent"}).menu()->actions().front()->text(), "a&&b.json");
    }

    void keepsNoMemoryOfClosedRuns()
    {
        const QString run = writeRun();
        const auto heapAfter = [&](int rounds) {
            for (int round = 0; round < rounds; ++round) {
                m_user->window.open({{pathOf(run)}});
                m_user->settle();
                m_user->press("Ctrl+PgDown");
                m_user->settle();
                const std::weak_ptr<const Trace> trace = m_user->state().trace;
                m_user->press("Ctrl+W");
                WindowDriver::await("the run's end", [&] { return trace.expired(); });
            }
            QThreadPool::globalInstance()->waitForDone();
            QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
            const struct mallinfo2 heap = ::mallinfo2();
            return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
        };
        const std::int64_t warm = heapAfter(20); // every panel has filled Qt's caches
        // An open run takes 8 MB. Qt's style sheets keep about 3 kB of it, by the addresses of widgets that are gone.
        const std::int64_t growth = heapAfter(100) - warm;
        QVERIFY2(growth < 1'000'000, QByteArray::number(qint64{growth}));
    }

    void appliesTheUsersCategories()
    {
        m_user->open(writeRun());
        m_user->clickAt(0, 200 * us);
        m_user->press("Ctrl+G");
        auto &dialog = m_user->visible<CategoryDialog>();
        auto *pattern = dialog.findChild<QLineEdit *>();
        QCOMPARE(pattern->text(), "^solve$");
        m_user->visible<QLabel>([](const QLabel &label) { return label.text() == "1 name"; });
        QTest::keyClick(pattern, Qt::Key_End);
        QTest::keyClicks(pattern, "(");
        QTest::keyClick(pattern, Qt::Key_Return);
        QVERIFY(dialog.isVisible());
        QTest::keyClick(pattern, Qt::Key_Backspace);
        QTest::keyClicks(dialog.findChild<QComboBox *>(), "idle");
        QTest::keyClick(pattern, Qt::Key_Return);
        m_user->activate();
        QTRY_COMPARE(m_user->state().trace->names[nameOf("solve")].category, Category::Idle);
        QCOMPARE(selected(), "solve 100");
        QVERIFY(m_user->details().toPlainText().contains("Category\nidle"));

        m_user->press("Ctrl+R");
        m_user->notice("Read again");
        QCOMPARE(m_user->state().trace->names[nameOf("solve")].category, Category::Idle);
        m_user->press("Ctrl+G");
        m_user->clickButton("Remove");
        m_user->clickButton("&Apply");
        QTRY_COMPARE(m_user->state().trace->names[nameOf("solve")].category, Category::Computation);
    }

    void addsARatioOfCounters()
    {
        m_user->open(writeRun("run.json", R"({"ph":"C","pid":1,"name":"limit","ts":0,"args":{"value":10}},
            {"ph":"C","pid":1,"name":"limit","ts":990,"args":{"value":10}},)"));
        m_user->press("Ctrl+Shift+G");
        const QList<QComboBox *> boxes = m_user->visible<RatioDialog>().findChildren<QComboBox *>();
        QTest::keyClicks(boxes[0], "memory");
        QTest::keyClicks(boxes[1], "limit");
        m_user->clickButton("&Apply");
        m_user->activate();
        QTRY_COMPARE(m_user->state().graphs.front().name, "memory value per limit value");
        m_user->press("Ctrl+4");
        QVERIFY(m_user->cells(m_user->visible<CountersPanel>(), {"name", "min", "max"})
                    .contains("memory value per limit value 0.3 0.5"));
    }

    void asksWhichOfSeveralRuns()
    {
        write("a.log", "-3 0 0 1 0 0\n1 0 0 0 0 5\n");
        writeRun("b.json");
        m_user->window.open({{pathOf(m_folder->path())}});
        m_user->visible<RunChooser>();
        m_user->press("Down");
        m_user->press("Return");
        QCOMPARE(m_user->state().trace->stateCount, 8U);
        QCOMPARE(m_user->window.windowTitle(), "b.json – Wideshot");

        m_user->window.open({{pathOf(m_folder->path())}});
        m_user->clickButton("Open", &m_user->visible<RunChooser>());
        QCOMPARE(m_user->state().trace->format(), "alog");
        QTRY_COMPARE(m_user->window.findChildren<RunTab *>().size(), 2);
    }

    void opensTheDemo()
    {
        m_user->clickButton("Try the Demo");
        QVERIFY(m_user->state().trace->messageCount > 0);
        QCOMPARE(m_user->state().graphs.at(0).name, "burning cells");
        QCOMPARE(m_user->state().graphs.at(1).name, "cpu-time");
        m_user->press("Ctrl+1");
        QVERIFY(m_user->cells(m_user->visible<ProfilePanel>(), {"name"}).contains("MPI_"));
    }

    void aChartTakesTheKeysOnceItIsDrawn()
    {
        m_user->open(writeRun("ring.json"));
        m_user->press("Alt+4");
        QTRY_COMPARE(QApplication::focusWidget(), &m_user->visible<BinCanvas>());
    }

    void aLowWindowGivesItsHeightToTheLanes()
    {
        m_user->clickButton("Try the Demo");
        m_user->settle();
        const CounterGraphs &graphs = m_user->view().graphs();
        QTRY_VERIFY(graphs.height() * 5 < m_user->visible<LaneCanvas>().height() * 2);
        const int low = graphs.height();
        m_user->window.resize(1280, 1100);
        QTRY_VERIFY(graphs.height() > low * 3 / 2);
    }

    void opensWithEveryRankInSight()
    {
        QByteArray ranks;
        for (int rank = 3; rank <= 64; ++rank)
            ranks += R"({"ph":"X","tid":1,"name":"main","ts":0,"dur":1000,"pid":)" + QByteArray::number(rank) + "},";
        m_user->window.open({{pathOf(writeRun("run.json", ranks))}});
        m_user->settle();
        auto &canvas = m_user->visible<LaneCanvas>();
        const auto scrolls = [&] { return canvas.frame().layout->maxScroll() > 0; };
        QVERIFY(!scrolls());
        m_user->clickButton("Taller Rows");
        QVERIFY(scrolls());
        m_user->clickButton("Fit All Lanes");
        QVERIFY(!scrolls());

        QTest::mouseClick(&canvas, Qt::LeftButton, {}, {30, m_user->pointAt(50, 0).y()});
        QVERIFY(canvas.frame().scroll > 0);
        m_user->press("Shift+F");

        m_user->view().viewport().revealTime(0, 63);
        m_user->press("E");
        QVERIFY(scrolls());
        QVERIFY(canvas.frame().layout->rowOf(63)->top < canvas.frame().scroll + canvas.frame().layout->height());
        m_user->press("H");
        m_user->clickButton("Show All Lanes");
        QCOMPARE(m_user->state().shownLanes().size(), 64U);
    }

    void softensOnlyTheFilesPureColours()
    {
        m_user->open(write("run.alog", "-3 0 0 1 0 0\n-13 0 1 2 0 0 blue:gray3 work\n1 0 0 0 0 10\n2 0 0 0 0 90\n"));
        const QColor shown(m_user->state().palette->colour(nameOf("work")));
        QCOMPARE(shown.hsvHue(), 240);
        QVERIFY(shown.hsvSaturation() > 150 && shown.hsvSaturation() < 220);
        const Palette chosen(m_user->state().trace, Theme::light(), {{nameOf("work"), {.colour = 0x0000ff}}});
        QCOMPARE(chosen.colour(nameOf("work")), 0xff0000ff);
    }

    void confirmsWithoutAButton()
    {
        m_user->open(writeRun());
        m_user->press("Ctrl+Shift+C");
        const Notice &notice = m_user->notice("Copied");
        QVERIFY(notice.findChild<QAbstractButton *>()->isHidden());
        QVERIFY(notice.width() < 300);
    }

    void opensDroppedFilesAsOneRun()
    {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(writeRun("0.json")), QUrl::fromLocalFile(writeRun("1.json"))});
        QDragEnterEvent enter({300, 300}, Qt::MoveAction | Qt::CopyAction, &data, Qt::LeftButton, Qt::ShiftModifier);
        QApplication::sendEvent(m_user->window.windowHandle(), &enter);
        QDropEvent drop({300, 300}, Qt::MoveAction | Qt::CopyAction, &data, Qt::LeftButton, Qt::ShiftModifier);
        QApplication::sendEvent(m_user->window.windowHandle(), &drop);
        QCOMPARE(drop.dropAction(), Qt::CopyAction);
        QCOMPARE(m_user->state().trace->stateCount, 16U);
    }

    void showsWhatTheCommandLineAsksFor()
    {
        m_user->window.open({.paths = {pathOf(writeRun())},
                             .scope = [](const Trace &) { return Scope{{500 * us, 700 * us}, {1}}; },
                             .namePattern = "solve"});
        m_user->settle();
        m_user->press("Ctrl+1");
        QCOMPARE(m_user->cells(m_user->visible<ProfilePanel>(), {"name", "exclusive_s"}),
                 "solve 140 µs; MPI_Recv 50.0 µs; main 10.0 µs");
        QTRY_COMPARE(m_user->view().findBox().status(), "1 hit");
    }

    void explainsABadFile()
    {
        const QString path = write("<img src=x>.txt", "no trace at all\n");
        m_user->window.open({{pathOf(path)}});
        QCOMPARE(m_user->notice("<img src=x>.txt:").findChild<QLabel *>()->textFormat(), Qt::PlainText);
        QVERIFY(recentRuns().empty());
        m_user->clickButton("Close");
        QVERIFY(m_user->visible<StartPage>().isVisible());
    }

    void cancelsALoad()
    {
        const auto gate = std::make_shared<std::latch>(1);
        const auto release = qScopeGuard([gate] { gate->count_down(); });
        m_user->window.open({.paths = {pathOf(writeRun())}, .scope = [gate](const Trace &trace) {
                                 gate->wait();
                                 return trace.wholeScope();
                             }});
        m_user->clickButton("Cancel");
        QVERIFY(m_user->window.findChild<StartPage *>()->isVisible());
        QCOMPARE(m_user->window.currentTab(), nullptr);
    }

    void profileFollowsZoomAndSelection()
    {
        m_user->open(writeRun());
        auto &profile = m_user->visible<ProfilePanel>();
        const QAbstractItemModelTester tester(profile.view().grid().model());
        QCOMPARE(m_user->cells(profile, {"name", "calls", "exclusive_s"}),
                 "solve 3 800 µs; main 2 510 µs; MPI_Recv 1 500 µs; MPI_Send 1 100 µs; <img src=x> 1 90.0 µs");
        QVERIFY(profile.caption().startsWith("Whole run"));

        m_user->drag(m_user->pointAt(0, 100 * us), m_user->pointAt(0, 500 * us));
        QCOMPARE(m_user->cells(profile, {"name", "exclusive_s"}), "solve 300 µs; MPI_Send 100 µs; main 0");
        QVERIFY(profile.caption().startsWith("Selection"));
        QVERIFY(m_user->details().toPlainText().contains("communication\n100 µs (25.0%)"));

        m_user->press("F");
        m_user->press("Esc");
        QCOMPARE(m_user->state().visible, (TimeRange{80 * us, 520 * us}));
        QCOMPARE(m_user->cells(profile, {"name", "exclusive_s"}),
                 "MPI_Recv 440 µs; solve 300 µs; MPI_Send 100 µs; main 40.0 µs");
        QVERIFY(profile.caption().startsWith("Visible"));
    }

    void hiddenPanelsComputeNothing()
    {
        m_user->open(writeRun());
        m_user->press("+");
        m_user->clickAt(0, 250 * us);
        QVERIFY(!m_user->view().findChild<EventsPanel *>()->view().pager().content().table);
    }

    void aRowLeadsToTheTimelineAndBack()
    {
        m_user->open(writeRun());
        auto &profile = m_user->visible<ProfilePanel>();
        m_user->view().viewport().setVisible({0, 150 * us});
        m_user->clickRow(profile, "name", "solve");
        QCOMPARE(selected(), "solve 100");
        m_user->view().viewport().setVisible({0, 570 * us});
        m_user->settle();
        m_user->press("Return");
        QTRY_COMPARE(selected(), "solve 560");
        QVERIFY(m_user->state().visible.contains(950 * us));

        m_user->press("Ctrl+0");
        m_user->press("Home");
        m_user->clickAt(0, 420 * us);
        QCOMPARE(m_user->currentCells(profile, {"name"}), "MPI_Send");
        m_user->clickButton("Call Tree");
        m_user->clickAt(0, 650 * us);
        QCOMPARE(m_user->currentCells(profile, {"name", "calls"}), "solve 3");
        m_user->clickButton("By Lane");
        QCOMPARE(m_user->currentCells(profile, {"name", "calls"}), "solve 2");
    }

    void eventsLeadToTheTimelineAndBack()
    {
        m_user->open(writeRun());
        m_user->clickAt(0, 650 * us);
        m_user->press("Ctrl+2");
        auto &panel = m_user->visible<EventsPanel>();
        const QAbstractItemModelTester tester(panel.view().grid().model());
        QCOMPARE(m_user->currentCells(panel, {"kind", "name", "duration_s"}), "enter solve 100 µs");
        QCOMPARE(panel.view().pager().lineCount(), 8U * 2 + 2 + 1 + 2);
        m_user->press("Up");
        QTRY_COMPARE(selected(), "solve 560");

        panel.filter().setFocus();
        m_user->type("tick");
        QCOMPARE(m_user->cells(panel, {"kind", "name"}), "instant tick");
        m_user->clickRow(panel, "name", "tick");
        QVERIFY(m_user->details().toPlainText().startsWith("■ Instant\ntick"));
        panel.filter().setText("absent");
        QCOMPARE(m_user->cells(panel, {"name"}), "");
        QVERIFY(panel.view().grid().emptyText().contains("filter"));
    }

    void followsAMessage()
    {
        m_user->open(writeRun());
        m_user->clickAt(0, 420 * us);
        m_user->press("]");
        QCOMPARE(selected(), "MPI_Recv 50");
        m_user->press("[");
        QCOMPARE(selected(), "MPI_Send 400");

        m_user->details().setFocus();
        m_user->press("Tab");
        m_user->press("Return");
        QVERIFY(m_user->details().toPlainText().contains("Duration\n90.0 µs"));
        m_user->press("Esc");
        m_user->press("Ctrl+3");
        m_user->clickRow(m_user->visible<MessagesPanel>(), "count", "1");
        QCOMPARE(std::get<Message>(m_user->state().selection).receiveTime, 540 * us);
    }

    void aCounterLeadsToItsGraph()
    {
        m_user->open(writeRun());
        m_user->view().viewport().setGraphs({});
        m_user->press("Ctrl+4");
        m_user->clickRow(m_user->visible<CountersPanel>(), "mean", "4");
        m_user->press("Return");
        QCOMPARE(m_user->state().graphs.size(), 1U);
    }

    void aProblemLeadsToItsPlace()
    {
        m_user->open(writeRun("cut.json", R"({"ph":"B","pid":3,"tid":1,"name":"unclosed","ts":700},)"));
        m_user->view().viewport().setVisible({0, 100 * us});
        m_user->clickButton("1 problem");
        m_user->clickRow(m_user->visible<ProblemsPanel>(), "count", "1");
        QCOMPARE(selected(), "unclosed 700");
        QVERIFY(m_user->state().visible.contains(700 * us));
        QVERIFY(m_user->details().toPlainText().contains("Repaired"));
        const QString message = QString::fromStdString(m_user->state().trace->problems.front().message);
        QVERIFY(
            m_user->visible<QLabel>([&](const QLabel &label) { return label.text().startsWith(message); }).wordWrap());
    }

    void findsAndSteps()
    {
        m_user->open(writeRun());
        const FindBox &find = m_user->view().findBox();
        m_user->press("/");
        m_user->type("s.lve");
        QTRY_COMPARE(find.status(), "3 hits");
        QCOMPARE(m_user->state().visible, m_user->state().trace->range());
        m_user->press("Return");
        m_user->press("Return");
        QTRY_COMPARE(selected(), "solve 560");
        QCOMPARE(find.status(), "2 of 3");
        m_user->press("Shift+Return");
        m_user->press("Shift+Return");
        QTRY_COMPARE(selected(), "solve 600");

        m_user->clickAt(0, 420 * us);
        QTRY_COMPARE(find.status(), "3 hits");
        m_user->press("F3");
        QTRY_COMPARE(selected(), "solve 560");

        m_user->press("Ctrl+F");
        m_user->type("needle");
        QTRY_COMPARE(find.status(), "No hits");
        m_user->press("Ctrl+Shift+A");
        QTRY_COMPARE(find.status(), "1 hit");
        m_user->type("(");
        QVERIFY2(find.status().contains("missing )"), qPrintable(find.status()));
        m_user->press("Esc");
        QCOMPARE(find.status(), "");
        QVERIFY(!m_user->state().hits);
        QVERIFY(m_user->visible<LaneCanvas>().hasFocus());
    }

    void markupInNamesStaysText()
    {
        m_user->open(writeRun());
        m_user->clickAt(0, 850 * us);
        const QString text = m_user->details().toPlainText();
        QVERIFY2(text.contains("<img src=x>") && text.contains("note\n<b>needle</b>"), qPrintable(text));
    }

    void legendRestylesEveryView()
    {
        m_user->open(writeRun());
        auto &legend = m_user->visible<LegendPanel>();
        const QAbstractItemModelTester tester(legend.view().grid().model());
        QCOMPARE(m_user->cells(legend, {"name", "share"}),
                 "computation 70.0%; solve 40.0%; main 25.5%; <img src=x> 4.5%; "
                 "communication 30.0%; MPI_Recv 25.0%; MPI_Send 5.0%; instants –; tick –");
        m_user->clickRow(legend, "name", "communication");
        m_user->press("Space");
        QTRY_VERIFY(m_user->state().palette->isHidden(nameOf("MPI_Recv")));
        QCOMPARE(m_user->state().palette->styles().size(), 2U);

        m_user->clickRow(legend, "name", "solve");
        m_user->press("F2");
        auto *field = m_user->visible<QInputDialog>().findChild<QLineEdit *>();
        QTest::keyClicks(field, "<i>step");
        QTest::keyClick(field, Qt::Key_Return);
        m_user->activate();
        m_user->settle();
        m_user->clickButton("Recolour…");
        m_user->visible<QColorDialog>().setCurrentColor(QColor(0x123456));
        m_user->visible<QColorDialog>().accept();
        m_user->activate();
        auto &profile = m_user->visible<ProfilePanel>();
        QVERIFY(m_user->cells(profile, {"name"}).startsWith("<i>step;"));
        QCOMPARE(profile.view().grid().model()->index(0, 0).data(TableModel::SwatchRole), QColor(0x123456));

        m_user->clickButton("Reset All Names");
        QTRY_VERIFY(m_user->state().palette->styles().empty());
    }

    void exports_data()
    {
        QTest::addColumn<QByteArray>("keys");
        QTest::addColumn<QString>("file");
        QTest::addColumn<QByteArray>("part");
        QTest::newRow("png") << QByteArray("Ctrl+E") << "out.png" << QByteArray("\x89PNG");
        QTest::newRow("svg") << QByteArray("Ctrl+E") << "out.svg" << QByteArray("&lt;img src=x&gt;");
        QTest::newRow("pdf") << QByteArray("Ctrl+E") << "out.pdf" << QByteArray("%PDF");
        QTest::newRow("csv") << QByteArray("Ctrl+Shift+E") << "out.csv" << QByteArray("solve,computation,3,0.0008");
        QTest::newRow("xlsx") << QByteArray("Ctrl+Shift+E") << "out.xlsx" << QByteArray("xl/workbook.xml");
        QTest::newRow("json") << QByteArray("Ctrl+Shift+E") << "out.json" << QByteArray("\"MPI_Recv\"");
    }
    void exports()
    {
        QFETCH(QByteArray, keys);
        QFETCH(QString, file);
        QFETCH(QByteArray, part);
        m_user->open(writeRun());
        m_user->press(keys);
        if (keys == "Ctrl+E")
            m_user->clickButton("Export…");
        m_user->chooseFile(m_folder->filePath(file));
        m_user->notice("Saved");
        QVERIFY(contentsOf(m_folder->filePath(file)).contains(part));
    }

    void thePictureDialogPreviewsWritesAndRemembers()
    {
        const auto field = [&](const QString &name) {
            return &m_user->visible<QWidget>([&](const QWidget &each) { return each.accessibleName() == name; });
        };
        const auto preview = [&] {
            const auto &shown = m_user->visible<PicturePreview>();
            WindowDriver::await("the preview", [&] { return !shown.isBusy(); });
            return shown.image();
        };
        m_user->open(writeRun());
        m_user->press("Ctrl+E");
        QVERIFY(QRect(0, 0, 1280, 680).contains(m_user->visible<PictureDialog>().rect()));
        const QImage first = preview();
        QTest::keyClick(field("Size"), Qt::Key_Down);
        QTest::keyClick(field("Theme"), Qt::Key_End);
        QTest::keyClick(field("Palette"), Qt::Key_End);
        QTest::keyClicks(field("Text of the title"), "Figure 1");
        const QImage figure = preview();
        QVERIFY(!first.isNull() && first.pixelColor(1, 1).lightness() > 200 &&
                figure.pixelColor(1, 1).lightness() < 50);
        QVERIFY(std::abs((figure.width() * 60.0 / 85) - figure.height()) < 2);
        QTest::keyClick(field("Text of the title"), Qt::Key_Return);
        m_user->chooseFile(m_folder->filePath("figure.svg"));
        m_user->notice("Saved");
        const QByteArray svg = contentsOf(m_folder->filePath("figure.svg"));
        QVERIFY(svg.contains(R"(width="85mm" height="60mm")") && svg.contains("Figure 1"));
        QVERIFY(!m_user->state().theme.isDark);

        m_user->press("Ctrl+E");
        const PictureChoices remembered = m_user->visible<PictureDialog>().choices();
        QVERIFY(remembered.page == PicturePage({85, 60, LengthUnit::Millimetres, 300, 7}));
        QVERIFY(remembered.style.heading == "Figure 1" && remembered.style.isDark == true &&
                remembered.style.isPrintSafe == true);
        QTest::keySequence(field("Width"), QKeySequence::SelectAll);
        QTest::keyClicks(field("Width"), "1");
        QVERIFY(preview().isNull());
        QTest::keyClick(field("Width"), Qt::Key_Return);
        QTest::keyClick(&m_user->visible<PictureDialog>(), Qt::Key_Escape);
        QVERIFY(std::ranges::none_of(m_user->window.findChildren<QDialog *>(), &QDialog::isVisible));
    }

    void theThemeMenuOffersPrintColours()
    {
        m_user->open(writeRun());
        const QRgb usual = m_user->state().palette->colour(nameOf("solve"));
        m_user->menuEntry({"View", "Theme", "Colour-Blind and Print Safe"}).trigger();
        QVERIFY(m_user->state().theme.isPrintSafe && m_user->state().palette->colour(nameOf("solve")) != usual);
        m_user->menuEntry({"View", "Theme", "Dark"}).trigger();
        QVERIFY(m_user->state().theme.isPrintSafe && m_user->state().theme.isDark);
    }

    void exportsTheSelection()
    {
        m_user->open(writeRun());
        const auto exported = [&](const QString &name) {
            m_user->press("Alt+F");
            QTest::keyClick(&m_user->visible<QMenu>(), Qt::Key_X);
            m_user->chooseFile(m_folder->filePath(name));
            m_user->notice(name + (name.startsWith("part") ? "\nClipped" : ""));
            WindowDriver::await("the file", [&] { return QFile::exists(m_folder->filePath(name)); });
            return openRun(pathOf(m_folder->filePath(name)));
        };
        QCOMPARE(listContents(*exported("all.json")), listContents(*m_user->state().trace));

        m_user->drag(m_user->pointAt(0, 200 * us), m_user->pointAt(0, 450 * us));
        const Time length = std::get<Scope>(m_user->state().selection).range.length();
        const auto part = exported("part.wshot");
        QCOMPARE(part->lanes.size(), 1);
        QCOMPARE(part->stateCount, 3);
        QCOMPARE(part->range().length(), length);
    }

    void knowsTheSourceOfAState()
    {
        const auto trace = openRun(pathOf(write("placed.json", placedEvents)));
        const std::map<std::string, std::string> expected{
            {"train.py(42): step", "train.py:42"},
            {"torch/nn/linear.py(114): forward", "torch/nn/linear.py:114"},
            {"<string>(1): made", "train.py:42, a caller"},
            {"aten::mm", "train.py:42, a caller"},
            {"gemm", "train.py:42, a caller"},
            {"aten::add", "old.py:54"},
            {"cudaMalloc", "old.py:54, a caller"},
            {"task", "../../ipc/a.cc"},
            {"script", "/a.js:3"},
            {"fetched", ""},
            {"read", ""},
            {"timer [{t.c} {12,1}-{40,1}]", "t.c:12"},
            {"far", "/nowhere/job/src/far.c:7"}};
        for (const auto &[name, text] : expected) {
            const auto state = longestState(*trace, trace->wholeScope(),
                                            [&](PathId path) { return trace->nameOfPath(path).text == name; });
            QVERIFY(state);
            const std::optional<SourcePlace> place = sourcePlaceOf(*trace, {.state = state});
            QCOMPARE(name + (place ? place->text() + (place->caller ? ", a caller" : "") : ""), name + text);
        }
    }

    void anOperatorsSourceIsItsNearestFrame()
    {
        std::mt19937 random(8);
        QStringList written;
        std::vector<std::pair<QString, QString>> open{{}}; // the nearest of the user's frames, and of any
        std::map<Time, QString> expected;
        for (int time = 0; time < 2000 || open.size() > 1; ++time) {
            if (open.size() > 1 && (time >= 2000 || random() % 20 < 8 + open.size() / 2)) {
                written << QString(R"({"ph":"E","pid":1,"tid":1,"ts":%1})").arg(time);
                open.pop_back();
                continue;
            }
            const auto kind = random() % 4;
            const QString file = kind == 0 ? "mine.py" : "torch/nn.py";
            const QString place = file + ':' + QString::number(time + 1);
            const auto [users, any] = open.back();
            open.emplace_back(kind == 0 ? place : users, kind < 2 ? place : any);
            expected[time * us] = kind < 2 ? place : users.isEmpty() ? any : users;
            written << QString(R"({"ph":"B","pid":1,"tid":1,"ts":%1,"cat":"%2","name":"%3"})")
                           .arg(time)
                           .arg(kind < 2 ? "python_function" : "cpu_op",
                                kind < 2 ? QString("%1(%2): f").arg(file).arg(time + 1) : "aten::mm");
        }
        const auto trace = openRun(pathOf(write("random.json", '[' + written.join(',').toUtf8() + ']')));
        for (const auto &[time, text] : expected) {
            const auto place = sourcePlaceOf(*trace, {.state = stateAt(*trace, 0, time)});
            QCOMPARE(QString::fromStdString(place.value_or(SourcePlace()).text()), text);
        }
    }

    void opensSourcesFromEveryView()
    {
        MockEditor editor(m_folder->path(), "code");
        qputenv("VISUAL", "code --wait");
        const QString opened = "--wait|--goto|" + QFileInfo(write("train.py", "")).canonicalFilePath() + ":42";
        m_user->open(write("placed.json", placedEvents));
        m_user->press("Ctrl+U");
        m_user->notice("Select a state");
        m_user->clickAt(laneOf(LaneKind::Stream), 750 * us);
        m_user->press("Ctrl+U");
        QCOMPARE(editor.nextArguments(), opened);
        m_user->notice("train.py:42\nThis is the source of a caller.");

        const auto chooseInMenuOf = [&](QWidget &widget) {
            QContextMenuEvent event(QContextMenuEvent::Keyboard, {}, {});
            QCoreApplication::sendEvent(&widget, &event);
            QTest::keyClick(&m_user->visible<QMenu>(), Qt::Key_N);
            QCoreApplication::processEvents();
            m_user->activate();
            return editor.nextArguments();
        };
        QCOMPARE(chooseInMenuOf(m_user->visible<LaneCanvas>()), opened);
        QVERIFY(m_user->details().toPlainText().contains("Caller's source\ntrain.py:42"));
        for (const char *key : {"Ctrl+6", "Tab", "Return"})
            m_user->press(key);
        QCOMPARE(editor.nextArguments(), opened);

        m_user->clickRow(m_user->visible<ProfilePanel>(), "name", "aten::mm");
        QCOMPARE(chooseInMenuOf(m_user->visible<ProfilePanel>().view().grid()), opened);
        m_user->press("Alt+3");
        m_user->settle();
        m_user->visible<FlameView>().setFocus();
        m_user->press("Down");
        m_user->settle();
        QCOMPARE(chooseInMenuOf(m_user->visible<FlameView>()), opened);

        // Its first intervals begin in the lines 16 and 18.
        const QString source = QFileInfo(write("jacobi.cdv", "")).canonicalFilePath();
        m_user->window.open({{pathOf(write("sums", contentsOf(WIDESHOT_TEST_DATA "/dvm/jacobi-p2-even.sts.gz+")))}});
        WindowDriver::await("the sums", [&] { return m_user->window.currentTab()->view() != nullptr; });
        for (const char *key : {"Ctrl+9", "Home", "Down", "Ctrl+U"}) {
            m_user->settle();
            m_user->press(key);
        }
        QCOMPARE(editor.nextArguments(), "--wait|--goto|" + source + ":18");
    }

    void asksOnceForTheEditorAndForMovedSources()
    {
        MockEditor editor(m_folder->path(), "mine");
        QVERIFY(QDir(m_folder->path()).mkpath("project/src") && QDir(m_folder->path()).mkpath("project/lib"));
        const auto made = [&](const QString &name) { return QFileInfo(write(name, "")).canonicalFilePath(); };
        const auto openAt = [&](Time time) {
            m_user->clickAt(laneOf(LaneKind::Thread), time * us);
            m_user->press("Ctrl+U");
        };
        m_user->open(write("placed.json", placedEvents));
        const QString far = made("project/src/far.c");
        openAt(650);
        QCOMPARE(m_user->visible<QFileDialog>().windowTitle(), "Where Is /nowhere/job/src/far.c?");
        auto *field = m_user->visible<QFileDialog>().findChild<QLineEdit *>("fileNameEdit");
        field->setText(far);
        QTest::keyClick(field, Qt::Key_Return);
        auto &dialog = m_user->visible<EditorDialog>();
        for (const char *command :
             {"absent {file}", "mine", "{file}", "mine -c \"vi {file}\"", "mine \"-l {line}\" {file}"}) {
            QVERIFY2(dialog.isVisible(), command);
            dialog.findChild<QLineEdit *>()->setText(command);
            QTest::keyClick(&dialog, Qt::Key_Return);
        }
        QCOMPARE(editor.nextArguments(), "-l 7|" + far);
        m_user->activate();

        const QString next = made("project/lib/next.c");
        openAt(750);
        QCOMPARE(editor.nextArguments(), "-l 8|" + next);
        const QString odd = made("+!touch x $(touch x) {line}");
        openAt(850);
        QCOMPARE(editor.nextArguments(), "-l 9|" + odd);
        openAt(950);
        QCOMPARE(m_user->visible<QFileDialog>().windowTitle(), "Where Is project?");
    }

    void theDefaultEditorIsTheUsers()
    {
        const MockEditor editor(m_folder->path(), "vim");
        const auto command = [](const char *visual, const char *plain) {
            qputenv("VISUAL", visual);
            qputenv("EDITOR", plain);
            return defaultEditor().value_or(Editor()).command;
        };
        QCOMPARE(command("", "vim"), ""); // it has no terminal
        for (const char *program : {"xterm", "emacs", "kate", "xdg-open", "rare"})
            editor.install(program);
        QCOMPARE(command("", ""), "kate --line {line} {file}");
        QCOMPARE(command("absent", "vim"), "xterm -e vim +{line} {file}");
        QCOMPARE(command("emacs", "vim"), "emacs +{line} {file}");
        QCOMPARE(command("emacs -nw", ""), "xterm -e emacs -nw +{line} {file}");
        QCOMPARE(command("xdg-open", "rare"), "xterm -e rare +{line} {file}");
    }

    void findsSourcesBesideTheRun()
    {
        const std::filesystem::path top = std::filesystem::canonical(pathOf(m_folder->path()));
        QVERIFY(QDir(m_folder->path()).mkpath("a/runs") && QDir(m_folder->path()).mkpath("a/src"));
        for (const char *name : {"a/src/main.c", "a/main.c", "a/utils.py"})
            write(name, "");
        const auto found = [&](const std::string &recorded, const char *run = "a/runs",
                               const std::vector<FolderMove> &moves = {}) {
            return findSourceFile(recorded, top / run, moves).value_or(top).lexically_relative(top).string();
        };
        QCOMPARE(found("/nowhere/job/src/main.c"), "a/src/main.c");
        QCOMPARE(found("../../../src/main.c"), "a/src/main.c");
        QCOMPARE(found("utils.py"), "a/utils.py");
        QCOMPARE(found("torch/utils.py"), ".");
        QCOMPARE(found("src"), ".");
        QCOMPARE(found(std::string("utils.py\0.c", 11)), ".");
        const FolderMove move = moveBetween("utils.py", top / "b/c", top / "a/utils.py");
        QCOMPARE(found("src/main.c", "b/c", {move}), "a/src/main.c");
        QCOMPARE(found("src/main.c", "b/other", {move}), ".");
    }

    void theNameOfACutFollowsItsFormat()
    {
        m_user->open(writeRun("ring.json"));
        m_user->view().exportSelection();
        auto &dialog = m_user->visible<QFileDialog>();
        auto *formats = dialog.findChild<QComboBox *>("fileTypeCombo");
        formats->setFocus();
        QStringList names;
        for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Down, Qt::Key_Up, Qt::Key_Up}) {
            QTest::keyClick(formats, key);
            names << QFileInfo(dialog.selectedFiles().at(0)).fileName();
        }
        QCOMPARE(names.join(' '), "ring-cut.json.gz ring-cut.json ring-cut.json.gz ring-cut.wshot");
    }

    void anExportOfSomeLanesLeavesOutOtherProcesses()
    {
        const QString source = m_folder->filePath("monitored.json");
        std::ofstream(pathOf(source)) << R"([{"ph":"X","pid":1,"tid":1,"ts":0,"dur":900,"name":"a"},
                                             {"ph":"X","pid":2,"tid":1,"ts":0,"dur":900,"name":"b"},
                                             {"ph":"C","pid":1,"ts":300,"name":"own","args":{"value":1}},
                                             {"ph":"C","pid":3,"ts":300,"name":"other","args":{"value":1}}])";
        m_user->open(source);
        m_user->drag(m_user->pointAt(0, 200 * us), m_user->pointAt(0, 450 * us));
        m_user->view().exportSelection();
        m_user->chooseFile(m_folder->filePath("part.wshot"));
        m_user->notice("Saved");
        const auto part = openRun(pathOf(m_folder->filePath("part.wshot")));
        QCOMPARE(part->processes.size(), 1);
        QCOMPARE(part->counters.size(), 1);
    }

    void theCountersOfALargeGpuRunFollowAndAreNotExported()
    {
        LaunchFile file;
        for (int call = 1; call <= 51'000; ++call) {
            file.launch(call, 10 * call, (10 * call) + 2);
            file.kernel(call, "gemm", (10 * call) + 15, (10 * call) + 20);
        }
        file.write(m_folder->filePath("gpu.json").toStdString());
        m_user->open(m_folder->filePath("gpu.json"));
        WindowDriver::await("the graph", [&] { return !m_user->state().graphs.empty(); });
        QCOMPARE(m_user->state().graphs.front().name, "GPU queue depth");
        m_user->view().exportSelection();
        m_user->chooseFile(m_folder->filePath("gpu.wshot"));
        m_user->notice("Saved");
        QVERIFY(openRun(pathOf(m_folder->filePath("gpu.wshot")))->counters.empty());
    }

    void neverOverwritesAnInput()
    {
        const QString input = writeRun("first.json");
        const QByteArray before = contentsOf(input);
        m_user->open(input);
        m_user->open(writeRun());
        m_user->menuEntry({"File", "Export Table", "Events…"}).trigger();
        m_user->visible<QFileDialog>().setOption(QFileDialog::DontConfirmOverwrite);
        m_user->chooseFile(input);
        m_user->notice("first.json:");
        QCOMPARE(contentsOf(input), before);
    }

    void aCancelledExportLeavesNoFile()
    {
        auto endless = lazyTable({{"index", "Index", "", CellType::Id}}, std::uint64_t{1} << 60,
                                 RowSource([](auto first, auto last, auto visit) {
                                     QThread::msleep(20);
                                     for (; first < last; ++first)
                                         visit({{std::int64_t{1}}});
                                 }));
        m_user->window.findChild<Exporter *>()->exportTable([endless](const std::stop_token &) { return endless; }, "");
        m_user->chooseFile(m_folder->filePath("endless.csv"));
        m_user->notice("Writing endless.csv");
        m_user->clickButton("Cancel");
        QTRY_COMPARE(QThreadPool::globalInstance()->activeThreadCount(), 0);
        QCOMPARE(QDir(m_folder->path()).entryList(QDir::Files | QDir::Hidden), QStringList());
    }

    void copiesPicturesAndTables()
    {
        m_user->open(writeRun());
        m_user->press("Ctrl+Shift+C");
        QTRY_VERIFY(QApplication::clipboard()->image().width() >= 1280);
        m_user->visible<ProfilePanel>().filter().setText("MPI");
        m_user->press("Ctrl+Shift+T");
        m_user->notice("Copied 2 rows");
        QVERIFY(QApplication::clipboard()->text().contains("\nMPI_Recv\tcommunication\t1\t"));
    }

    void reloadKeepsThePlace()
    {
        m_user->open(writeRun());
        m_user->clickAt(1, 700 * us);
        m_user->press("F");
        m_user->press("Shift+M");
        m_user->view().viewport().setNameStyles({{nameOf("solve"), {.label = "step"}}});
        m_user->view().findBox().edit().setText("solve");
        const TimeRange visible = m_user->state().visible;

        writeRun("run.json", R"({"ph":"X","pid":1,"tid":1,"name":"a_solve","ts":1000,"dur":500},)");
        m_user->press("Ctrl+R");
        QTRY_COMPARE(m_user->state().trace->stateCount, 9U);
        QCOMPARE(m_user->state().visible, visible);
        QCOMPARE(selected(), "step 560");
        QCOMPARE(m_user->state().marks.size(), 1U);
        QTRY_COMPARE(m_user->view().findBox().status(), "2 of 4");

        m_user->menuEntry({"View", "Align Clocks"}).trigger();
        QTRY_VERIFY(!m_user->menuEntry({"View", "Align Clocks"}).isChecked());
        QCOMPARE(m_user->window.currentTab()->request().clocks, Clocks::Raw);

        write("run.json", "");
        m_user->press("F5");
        m_user->notice("run.json:");
        QCOMPARE(selected(), "step 560");
    }

    void shiftsASource()
    {
        writeRun();
        write("perf.csv", "0.002000000,5,,faults,9,100.00,,\n");
        m_user->open(m_folder->path());
        m_user->notice("perf.csv starts with run.json");
        const auto shiftBy = [&](const char *text) {
            m_user->menuEntry({"View", "Shift a Source…"}).trigger();
            auto &dialog = m_user->visible<ShiftDialog>();
            QTest::keyClicks(dialog.focusWidget(), text);
            QTest::keyClick(dialog.focusWidget(), Qt::Key_Return);
        };
        shiftBy("soon");
        QTest::keyClick(&m_user->visible<ShiftDialog>(), Qt::Key_Escape);
        shiftBy("+1.5ms");
        QTRY_COMPARE(m_user->state().trace->duration, 3500 * us);
        QCOMPARE(m_user->state().trace->counters.front().times.front(), 1500 * us);
        shiftBy("-1ms");
        QTRY_COMPARE(m_user->state().trace->duration, 2000 * us);

        const Trace *shifted = m_user->state().trace.get();
        m_user->activate();
        m_user->press("Ctrl+R");
        QTRY_VERIFY(m_user->state().trace.get() != shifted);
        QCOMPARE(m_user->state().trace->stacks.front().times.front(), 1000 * us);
    }

    void keysReachOnlyTheRunInFront()
    {
        m_user->open(writeRun("a.json"));
        m_user->open(writeRun("b.json"));
        m_user->press("+");
        QVERIFY(m_user->state().visible != m_user->state().trace->range());
        m_user->press("Ctrl+Tab");
        QCOMPARE(m_user->state().title, "a.json");
        QCOMPARE(m_user->state().visible, m_user->state().trace->range());
        m_user->press("Ctrl+W");
        QCOMPARE(m_user->state().title, "b.json");
    }

    void remembersLayoutAndPreferences()
    {
        m_user->open(writeRun());
        m_user->menuEntry({"Window", "Move Tabbed Panels"}).trigger();
        m_user->clickButton("Close Legend");
        m_user->menuEntry({"View", "Wheel Zooms"}).trigger();
        m_user->menuEntry({"View", "Theme", "Dark"}).trigger();
        QVERIFY(m_user->state().theme.isDark);
        QCOMPARE(m_user->view().palette().color(QPalette::Base), Theme::dark().background);
        m_user->press("Ctrl+Q");

        m_user = std::make_unique<WindowDriver>();
        m_user->open(writeRun());
        QVERIFY(m_user->state().theme.isDark);
        QVERIFY(m_user->view().viewport().pointerPreferences().wheelZooms);
        QVERIFY(!m_user->view().findChild<LegendPanel *>()->isVisible());
        m_user->press("Ctrl+Shift+B");
        QTRY_VERIFY(m_user->view().findChild<LegendPanel *>()->isVisible());
    }

    void listsTheKeysAndBindsNoneTwice()
    {
        m_user->open(writeRun());
        std::set<QKeySequence> keys;
        for (const QAction *action : m_user->window.findChildren<QAction *>()) {
            const bool isLive = action->shortcutContext() == Qt::WindowShortcut && !action->associatedObjects().empty();
            for (const QKeySequence &key : isLive ? action->shortcuts() : QList<QKeySequence>())
                QVERIFY2(keys.insert(key).second, qPrintable(key.toString()));
        }
        m_user->press("?");
        const QString list = m_user->visible<QDialog>().findChild<QTextBrowser *>()->toPlainText();
        for (const QKeySequence &key : keys)
            QVERIFY2(list.contains(key.toString(QKeySequence::NativeText)), qPrintable(key.toString()));
    }
};

QTEST_MAIN(TestWindow)
#include "tst_window.moc"
