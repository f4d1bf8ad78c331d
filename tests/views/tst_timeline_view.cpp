#include "tests/views/timeline_runs.h"
#include "views/common/viewport.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/lane_layer.h"
#include "views/timeline/overlays.h"
#include "views/timeline/timeline_actions.h"
#include "views/timeline/timeline_view.h"

#include <QApplication>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QSignalSpy>
#include <QTest>
#include <QToolTip>
#include <QVBoxLayout>

using namespace wideshot;

namespace {

// A window with a timeline and a list, driven through the window system's events.
struct Bench
{
    Viewport viewport;
    QWidget window;
    TimelineView *view = new TimelineView(viewport);
    QListWidget *list = new QListWidget;
    LaneCanvas &canvas = view->canvas();
    const ViewState &state = viewport.state();

    explicit Bench(ViewState run = smallRun()) : viewport(std::move(run))
    {
        auto *layout = new QVBoxLayout(&window);
        layout->setContentsMargins({});
        layout->addWidget(view);
        layout->addWidget(list);
        list->addItems({"one", "two"});
        list->setFixedHeight(50);
        window.resize(1200, 500);
        window.show();
        view->setFocus();
        QVERIFY(QTest::qWaitForWindowActive(&window));
        settle();
    }

    void settle()
    {
        QVERIFY(QTest::qWaitFor([this] { return canvas.exactLayer() != nullptr; }));
    }

    [[nodiscard]] QPoint at(LaneId lane, Time time) const
    {
        const TimelineFrame frame = canvas.frame();
        const Strip band = frame.layout->firstBandOf(frame.layout->place(*frame.layout->rowOf(lane), frame.scroll));
        return QPointF(frame.axis.x(time), frame.y(band.top + band.height / 2)).toPoint();
    }
    [[nodiscard]] QPoint nameOf(LaneId lane) const { return {60, at(lane, 0).y()}; }
    [[nodiscard]] QString selectedName() const { return state.palette->label(std::get<State>(state.selection).name); }
    [[nodiscard]] std::vector<LaneId> shown() const
    {
        const TimelineFrame frame = canvas.frame();
        return {frame.layout->lanes().begin(), frame.layout->lanes().end()};
    }

    void key(int key, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::keyClick(QApplication::focusWidget(), static_cast<Qt::Key>(key), modifiers);
    }
    void move(QPoint point) { QTest::mouseMove(window.windowHandle(), point); }
    void click(QPoint point, Qt::MouseButton button = Qt::LeftButton)
    {
        QTest::mouseClick(window.windowHandle(), button, {}, point);
    }
    void doubleClick(QPoint point) { QTest::mouseDClick(window.windowHandle(), Qt::LeftButton, {}, point); }
    void drag(QPoint from, QPoint to, Qt::MouseButton button = Qt::LeftButton, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::mousePress(window.windowHandle(), button, modifiers, from);
        move((from + to) / 2);
        move(to);
        QTest::mouseRelease(window.windowHandle(), button, modifiers, to);
    }
    void wheel(QPoint point, int notches, Qt::KeyboardModifiers modifiers = {})
    {
        QWheelEvent event(point, canvas.mapToGlobal(point), {}, {0, 120 * notches}, {}, modifiers, Qt::NoScrollPhase,
                          false);
        QCoreApplication::sendEvent(&canvas, &event);
    }
    void choose(const QString &text)
    {
        auto *menu = qobject_cast<QMenu *>(QApplication::activePopupWidget());
        QVERIFY(menu != nullptr);
        const QList<QAction *> actions = menu->actions();
        const auto entry = std::ranges::find(actions, text, &QAction::text);
        QVERIFY(entry != actions.end());
        menu->setActiveAction(*entry);
        QTest::keyClick(menu, Qt::Key_Return);
    }
};

bool isNear(Time time, Time expected)
{
    return std::abs(time - expected) <= 2 * us;
}

} // namespace

class TestTimelineView : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void heldKeysZoomAboutThePointerAndPan()
    {
        Bench bench;
        const QPoint point = bench.at(1, 250 * us);
        bench.move(point);
        QTest::keyPress(&bench.canvas, Qt::Key_W);
        QTRY_VERIFY(bench.state.visible.length() < 500 * us);
        QTest::keyRelease(&bench.canvas, Qt::Key_W);
        QVERIFY(isNear(bench.canvas.frame().axis.time(point.x()), 250 * us));

        const TimeRange zoomed = bench.state.visible;
        QTest::qWait(50);
        QCOMPARE(bench.state.visible, zoomed);
        bench.key(Qt::Key_D);
        QVERIFY(bench.state.visible.begin > zoomed.begin);
        bench.key(Qt::Key_A);
        QCOMPARE(bench.state.visible, zoomed);
        bench.key(Qt::Key_S);
        QVERIFY(bench.state.visible.length() > zoomed.length());
    }

    void heldKeysGoByPosition()
    {
        Bench bench;
        const auto tap = [&](Qt::Key key, quint32 scanCode) {
            for (const QEvent::Type type : {QEvent::KeyPress, QEvent::KeyRelease}) {
                QKeyEvent event(type, key, {}, scanCode, 0, 0);
                QCoreApplication::sendEvent(&bench.canvas, &event);
            }
        };
        tap(Qt::Key_W, 52); // where AZERTY has its W
        QCOMPARE(bench.state.visible, bench.state.trace->range());
        tap(Qt::Key_Z, 25);
        QVERIFY(bench.state.visible.length() < 1000 * us);
    }

    void keysZoomPanAndUndo()
    {
        Bench bench;
        bench.key(Qt::Key_Plus);
        const TimeRange zoomed = bench.state.visible;
        QVERIFY(isNear(zoomed.length(), 500 * us));
        bench.key(Qt::Key_Right);
        QVERIFY(isNear(bench.state.visible.begin, zoomed.begin + 100 * us));
        bench.key(Qt::Key_Left);
        QCOMPARE(bench.state.visible, zoomed);
        bench.key(Qt::Key_Home);
        QCOMPARE(bench.state.visible, bench.state.trace->range());
        bench.key(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(bench.state.visible, zoomed);
        bench.key(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
        QCOMPARE(bench.state.visible, bench.state.trace->range());
        bench.key(Qt::Key_Z, Qt::ControlModifier);
        bench.key(Qt::Key_Minus);
        QVERIFY(isNear(bench.state.visible.length(), 1000 * us));
    }

    void textFieldsAndListsKeepTheirKeys()
    {
        Bench bench;
        bench.click(bench.at(1, 250 * us));
        bench.key(Qt::Key_F, Qt::ControlModifier | Qt::ShiftModifier);
        QTest::keyClicks(QApplication::focusWidget(), "wasdfm.+");
        QCOMPARE(bench.canvas.filterField().text(), "wasdfm.+");
        bench.key(Qt::Key_Escape);
        QCOMPARE(bench.state.lanes.filter, "");
        QCOMPARE(bench.state.visible, bench.state.trace->range());
        QCOMPARE(bench.selectedName(), "compute");

        bench.list->setFocus();
        bench.list->setCurrentRow(0);
        bench.key(Qt::Key_Down);
        QCOMPARE(bench.list->currentRow(), 1);
        bench.key(Qt::Key_F);
        QVERIFY(bench.state.visible.length() < 400 * us);
    }

    void wheelScrollsZoomsAndPans()
    {
        Bench bench(flatRun(200));
        const QPoint point = bench.at(3, 500 * us);
        bench.wheel(point, -2);
        QVERIFY(bench.view->scrollPosition() > 0);
        QCOMPARE(bench.state.visible, bench.state.trace->range());
        bench.key(Qt::Key_PageUp);
        QCOMPARE(bench.view->scrollPosition(), 0);

        bench.wheel(point, 1, Qt::ControlModifier);
        QVERIFY(isNear(bench.state.visible.length(), 750 * us));
        const Time begin = bench.state.visible.begin;
        bench.wheel(point, -1, Qt::ShiftModifier);
        QVERIFY(bench.state.visible.begin > begin);
        bench.wheel({point.x(), 20}, 1);
        QVERIFY(bench.state.visible.length() < 600 * us);
        bench.view->commands().action(TimelineCommand::WheelZooms)->setChecked(true);
        bench.wheel(point, 1);
        QVERIFY(bench.state.visible.length() < 450 * us);
    }

    void dragSelectsAndSnaps()
    {
        Bench bench;
        bench.drag(bench.at(1, 103 * us), bench.at(3, 597 * us), Qt::LeftButton, Qt::AltModifier);
        QVERIFY(isNear(std::get<Scope>(bench.state.selection).range.begin, 103 * us));
        QVERIFY(isNear(std::get<Scope>(bench.state.selection).range.end, 597 * us));
        bench.drag(bench.at(3, 597 * us), bench.at(1, 103 * us));
        QCOMPARE(std::get<Scope>(bench.state.selection), (Scope{{100 * us, 600 * us}, {1, 2, 3}}));

        bench.click(zoomButtonRect(bench.state, bench.canvas.frame()).center().toPoint());
        QCOMPARE(bench.state.visible, (TimeRange{75 * us, 625 * us}));
        bench.drag({500, 28}, {700, 28});
        QCOMPARE(std::get<Scope>(bench.state.selection).lanes.size(), 5U);
        bench.key(Qt::Key_Escape);
        QVERIFY(!bench.viewport.selectedRange());
    }

    void escapeAbortsADrag()
    {
        Bench bench;
        bench.click(bench.at(1, 250 * us));
        QTest::mousePress(bench.window.windowHandle(), Qt::LeftButton, {}, bench.at(2, 700 * us));
        bench.move(bench.at(3, 900 * us));
        QVERIFY(std::holds_alternative<Scope>(bench.state.selection));
        bench.key(Qt::Key_Escape);
        QTest::mouseRelease(bench.window.windowHandle(), Qt::LeftButton, {}, bench.at(3, 900 * us));
        QCOMPARE(bench.selectedName(), "compute");
    }

    void dragsZoomAndPan()
    {
        Bench bench;
        bench.drag(bench.at(1, 200 * us), bench.at(1, 600 * us), Qt::MiddleButton);
        QVERIFY(isNear(bench.state.visible.begin, 200 * us) && isNear(bench.state.visible.end, 600 * us));
        bench.drag(bench.at(1, 500 * us), bench.at(1, 400 * us), Qt::RightButton);
        QVERIFY(isNear(bench.state.visible.begin, 300 * us));
        bench.drag(bench.at(1, 500 * us), bench.at(1, 400 * us), Qt::LeftButton, Qt::ShiftModifier);
        QVERIFY(isNear(bench.state.visible.begin, 400 * us));
        bench.key(Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(isNear(bench.state.visible.begin, 300 * us));

        bench.view->commands().action(TimelineCommand::DragZooms)->setChecked(true);
        bench.drag(bench.at(1, 350 * us), bench.at(1, 450 * us));
        QVERIFY(isNear(bench.state.visible.length(), 100 * us));
        QVERIFY(!bench.viewport.selectedRange());
    }

    void clicksSelectAndDoubleClicksZoom()
    {
        Bench bench;
        bench.click((bench.at(0, 520 * us) + bench.at(2, 580 * us)) / 2);
        QCOMPARE(std::get<Message>(bench.state.selection).bytes, 64);
        bench.settle();
        const LaneLayer &layer = *bench.canvas.exactLayer();
        bench.click(layer.frame.fromLanes(layer.instants.at(0).rect).center().toPoint());
        QCOMPARE(std::get<InstantRef>(bench.state.selection).lane, 3U);

        bench.doubleClick(bench.at(1, 250 * us));
        QCOMPARE(bench.state.visible, (TimeRange{85 * us, 415 * us}));
        bench.key(Qt::Key_Home);
        bench.doubleClick(bench.at(4, 800 * us));
        QVERIFY(bench.state.visible.length() < 100 * us && bench.state.visible.contains(800 * us));
    }

    void stepsThroughStatesAndMessages()
    {
        Bench bench;
        bench.key(Qt::Key_Period);
        QCOMPARE(bench.selectedName(), "main");
        bench.key(Qt::Key_Down, Qt::ControlModifier);
        QCOMPARE(bench.selectedName(), "compute");
        bench.key(Qt::Key_Period);
        QCOMPARE(bench.selectedName(), "MPI_Send");
        bench.key(Qt::Key_BracketRight);
        QCOMPARE(bench.selectedName(), "MPI_Recv");
        QCOMPARE(bench.canvas.currentLane(), 2U);
        bench.key(Qt::Key_BracketLeft);
        QCOMPARE(bench.selectedName(), "MPI_Send");
        bench.key(Qt::Key_Comma);
        QCOMPARE(bench.selectedName(), "compute");
        QVERIFY(bench.canvas.accessibleDescription().contains("compute"));
        bench.key(Qt::Key_Up, Qt::ControlModifier);
        QCOMPARE(bench.selectedName(), "main");
    }

    void marksAreTemporaryOrKept()
    {
        Bench bench;
        bench.click(bench.at(1, 250 * us));
        bench.key(Qt::Key_M, Qt::ShiftModifier);
        for (const Time time : {550 * us, 950 * us}) {
            bench.click(bench.at(3, time));
            bench.key(Qt::Key_M);
        }
        const std::vector<Mark> expected{{{100 * us, 400 * us}, "compute", true}, {{0, 1000 * us}, "main", false}};
        QCOMPARE(bench.state.marks, expected);

        const QPoint flag(bench.at(1, 120 * us).x(), 10);
        bench.click(flag);
        QCOMPARE(bench.viewport.selectedRange(), expected[0].range);
        bench.click(flag, Qt::RightButton);
        bench.choose("Remove Mark");
        QCOMPARE(bench.state.marks, std::vector{expected[1]});
    }

    void namesExpandFoldPinAndMove()
    {
        Bench bench;
        bench.click(bench.nameOf(2));
        QCOMPARE(bench.state.lanes.expanded, std::set<LaneId>{2});
        bench.click({60, TimelineFrame::rulerHeight + 5});
        QCOMPARE(bench.state.lanes.foldedHosts, std::set<std::string>{"a"});
        bench.click({60, TimelineFrame::rulerHeight + 5});

        bench.drag(bench.nameOf(4), bench.nameOf(3) - QPoint(0, 10));
        QCOMPARE(bench.shown(), (std::vector<LaneId>{0, 1, 2, 4, 3}));
        bench.click({bench.view->nameWidth() - 12, bench.nameOf(3).y()});
        QCOMPARE(bench.shown(), (std::vector<LaneId>{3, 0, 1, 2, 4}));
        bench.click(bench.nameOf(2), Qt::RightButton);
        bench.choose("Sort by Ran&k");
        QCOMPARE(bench.state.lanes.order, (std::vector<LaneId>{0, 1, 2, 3, 4}));

        const int width = bench.view->nameWidth();
        bench.drag({width - 2, 200}, {width + 58, 200});
        QCOMPARE(bench.viewport.leftMargin(), width + 60);
    }

    void keysArrangeLanes()
    {
        Bench bench;
        bench.key(Qt::Key_Down);
        bench.key(Qt::Key_Down);
        QCOMPARE(bench.canvas.currentLane(), 1U);
        bench.key(Qt::Key_E);
        QCOMPARE(bench.state.lanes.expanded, std::set<LaneId>{1});
        bench.key(Qt::Key_Down, Qt::AltModifier);
        QCOMPARE(bench.shown(), (std::vector<LaneId>{0, 2, 1, 3, 4}));
        bench.key(Qt::Key_P);
        QCOMPARE(bench.shown(), (std::vector<LaneId>{1, 0, 2, 3, 4}));
        bench.key(Qt::Key_H);
        QCOMPARE(bench.shown(), (std::vector<LaneId>{0, 2, 3, 4}));
        bench.key(Qt::Key_H, Qt::ShiftModifier);
        QCOMPARE(bench.shown().size(), 5U);
        bench.key(Qt::Key_E, Qt::ShiftModifier);
        QCOMPARE(bench.state.lanes.expanded.size(), 5U);
        bench.key(Qt::Key_C, Qt::ShiftModifier);
        QVERIFY(bench.state.lanes.expanded.empty());
        QTest::keyClicks(&bench.canvas.filterField(), "rank [23]");
        QCOMPARE(bench.shown(), (std::vector<LaneId>{3, 4}));
    }

    void goesToALaneAndFitsAll()
    {
        Bench bench(flatRun(300));
        bench.key(Qt::Key_P, Qt::ControlModifier);
        auto *field = QApplication::activePopupWidget()->findChild<QLineEdit *>();
        QTest::keyClicks(field, "25");
        QTest::keyClick(field, Qt::Key_Down);
        QTest::keyClick(field, Qt::Key_Return);
        QCOMPARE(bench.canvas.currentLane(), 125U);
        QVERIFY(bench.canvas.rect().contains(bench.nameOf(125)));

        QTest::keyClick(&bench.canvas, Qt::Key_F, Qt::ShiftModifier);
        QVERIFY(bench.canvas.rect().contains(bench.nameOf(0)) && bench.canvas.rect().contains(bench.nameOf(299)));
    }

    void hoveringShowsATipAndKeepsTheLayer()
    {
        Bench bench;
        const qint64 image = bench.canvas.exactLayer()->image.cacheKey();
        const QImage before = bench.canvas.grab().toImage();
        bench.move(bench.at(1, 250 * us));
        QCOMPARE(bench.viewport.hoverName(), nameId(bench.state, "compute"));
        const QImage after = bench.canvas.grab().toImage();
        const QRect otherLane(bench.at(3, 300 * us) - QPoint(0, 40), QSize(50, 80));
        QVERIFY(after.copy(otherLane) != before.copy(otherLane));
        QCOMPARE(bench.canvas.exactLayer()->image.cacheKey(), image);
        QTRY_VERIFY(QToolTip::text().contains("300 µs"));
    }

    void menuActsOnWhatIsUnderThePointer()
    {
        Bench bench;
        const QSignalSpy finds(bench.view, &TimelineView::findRequested);
        bench.click(bench.at(1, 250 * us), Qt::RightButton);
        bench.choose("Find All of This Name");
        QCOMPARE(finds.size(), 1);
        bench.click(bench.at(1, 250 * us), Qt::RightButton);
        bench.choose("Hide This Name");
        QVERIFY(bench.state.palette->isHidden(nameId(bench.state, "compute")));
        bench.click(bench.nameOf(3), Qt::RightButton);
        bench.choose("Hide All Others");
        QCOMPARE(bench.shown(), std::vector<LaneId>{3});
    }
};

QTEST_MAIN(TestTimelineView)
#include "tst_timeline_view.moc"
