#include "tests/support/random_run.h"
#include "tests/views/counter_runs.h"
#include "tests/views/shown_panel.h"
#include "views/common/viewport.h"
#include "views/counters/counter_chooser.h"
#include "views/counters/counter_graphs.h"
#include "views/counters/counters_panel.h"
#include "views/counters/graph_canvas.h"
#include "views/overview/overview_strip.h"
#include "views/overview/run_shares.h"

#include <QApplication>
#include <QBoxLayout>
#include <QListView>
#include <QMenu>
#include <QScrollBar>
#include <QTest>
#include <QToolButton>

using namespace wideshot;

namespace {

// The overview above the graphs, with time axes from x = 100 to 1100: a pixel is a microsecond of the small runs.
struct Bench
{
    Viewport viewport;
    const ViewState &state = viewport.state();
    QWidget window;
    OverviewStrip *overview = new OverviewStrip(viewport);
    CounterGraphs *graphs = new CounterGraphs(viewport);
    GraphCanvas *canvas = graphs->findChild<GraphCanvas *>();

    explicit Bench(ViewState run) : viewport(std::move(run))
    {
        viewport.setMargins(100, 20);
        auto *layout = new QVBoxLayout(&window);
        layout->setContentsMargins({});
        layout->addWidget(overview);
        layout->addWidget(graphs);
        layout->addStretch();
        window.resize(1120, 500);
        window.show();
        QVERIFY(QTest::qWaitForWindowActive(&window));
    }

    // Once no worker is left.
    QImage settled(QWidget *widget) const
    {
        const auto isIdle = [this] { return !overview->isBusy() && (canvas == nullptr || !canvas->isBusy()); };
        QImage image;
        do {
            std::ignore = QTest::qWaitFor(isIdle);
            image = widget->grab().toImage();
        } while (!isIdle());
        return image;
    }

    [[nodiscard]] QPoint onOverview(int micros) const { return overview->mapTo(&window, QPoint(100 + micros, 20)); }
    [[nodiscard]] const GraphLayout::Row &row(std::size_t index) const
    {
        return canvas->scene().layout.rows().at(index);
    }
    [[nodiscard]] QPoint onPlot(std::size_t index, int micros, double height = 0.5) const
    {
        const int y = row(index).curveTop() + qRound((1 - height) * row(index).curveHeight());
        return canvas->mapTo(&window, QPoint(100 + micros, y));
    }
    [[nodiscard]] QString readout(std::size_t index, int micros, double height = 0.5)
    {
        move(onPlot(index, micros, height));
        settled(canvas);
        return canvas->readoutText(index);
    }
    // To the nearest microsecond.
    [[nodiscard]] TimeRange visibleMicros() const
    {
        return {(state.visible.begin + 500) / us, (state.visible.end + 500) / us};
    }

    void move(QPoint point) { QTest::mouseMove(window.windowHandle(), point); }
    void click(QPoint point, Qt::MouseButton button = Qt::LeftButton)
    {
        QTest::mouseClick(window.windowHandle(), button, {}, point);
    }
    void drag(QPoint from, QPoint to, Qt::MouseButton button = Qt::LeftButton, Qt::KeyboardModifiers modifiers = {},
              bool escapes = false)
    {
        QTest::mousePress(window.windowHandle(), button, modifiers, from);
        for (const QPoint point : {(from + to) / 2, to})
            move(point);
        if (escapes)
            QTest::keyClick(window.windowHandle(), Qt::Key_Escape);
        QTest::mouseRelease(window.windowHandle(), button, modifiers, to);
    }
    void wheel(QPoint point, QPoint notches, Qt::KeyboardModifiers modifiers = {})
    {
        QWidget *target = window.childAt(point);
        QWheelEvent event(target->mapFrom(&window, point), window.mapToGlobal(point), {}, notches * 120, {}, modifiers,
                          Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(target, &event);
    }
    void clickControl(std::size_t heading, const QString &label)
    {
        const std::vector<GraphControl> controls = canvas->controlsOf(heading);
        const auto control = std::ranges::find(controls, label, &GraphControl::label);
        QVERIFY(control != controls.end());
        click(canvas->mapTo(&window, control->area.center()));
    }
};

// The rows of an image's column that differ from the colours of an empty plot.
std::vector<int> inkAt(const QImage &image, const GraphLayout::Row &row, int x)
{
    std::vector<int> rows;
    for (int y = row.top + 1; y < row.bottom(); ++y) {
        if (image.pixelColor(x, y).hsvSaturationF() > 0.3)
            rows.push_back(y);
    }
    return rows;
}

} // namespace

class TestGraphs : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void runSharesAgreeWithAPlainLoop()
    {
        const RandomRun run({.seed = 5});
        ViewState state(run.trace, Theme::light());
        state.lanes.hidden = {1};
        const std::vector<Time> edges = TimeAxis(run.trace->range(), 0, 300).columnEdges();
        const RunShares shares = measureRunShares(state, edges);

        std::vector<double> expected(shares.shares.size());
        const auto groupOf = [&](const std::string &name) {
            return state.palette->grouping().ofName[nameId(state, name)];
        };
        for (const RandomRun::PlainState &plain : run.states) {
            for (std::size_t column = 0; column < 300 && plain.lane != 1; ++column) {
                const Time overlap = std::min(plain.end, edges[column + 1]) - std::max(plain.begin, edges[column]);
                const double share = std::max<double>(overlap, 0) / (edges[column + 1] - edges[column]) / 3;
                expected[column * shares.groupCount + groupOf(plain.path.back())] += share;
                if (plain.path.size() > 1)
                    expected[column * shares.groupCount + groupOf(plain.path.end()[-2])] -= share;
            }
        }
        for (std::size_t entry = 0; entry < expected.size(); ++entry)
            QVERIFY(std::abs(shares.shares[entry] - expected[entry]) < 1e-9);
    }

    void overviewStacksTheShownLanes()
    {
        Bench bench(flatRun(4, [](int rank) { return rank == 0 ? "MPI_Wait" : "work"; }));
        const auto pixelsOf = [&](Category category) {
            const QImage image = bench.settled(bench.overview);
            int count = 0;
            for (int y = 0; y < image.height(); ++y)
                count += image.pixel(600, y) == Palette::categoryColour(category, Theme::light()) ? 1 : 0;
            return count;
        };
        QVERIFY(pixelsOf(Category::Communication) > 5);
        QVERIFY(std::abs(pixelsOf(Category::Computation) - 3 * pixelsOf(Category::Communication)) <= 3);
        LaneArrangement lanes = bench.state.lanes;
        lanes.hidden = {0};
        bench.viewport.setLanes(lanes);
        QCOMPARE(pixelsOf(Category::Communication), 0);
    }

    void overviewOfCountersAloneShowsTheFirstGraph()
    {
        RunWriter run;
        CounterWriter &power = run.addCounter(run.addLane(0), "power", "W");
        power.sample(0, 10);
        power.sample(500 * us, 40);
        power.sample(1000 * us, 40);
        Bench bench(run.finish());
        const QImage image = bench.settled(bench.overview);
        const auto heightAt = [&](int x) {
            int height = 0;
            for (int y = 7; y < image.height() - 7; ++y)
                height += image.pixelColor(x, y) != bench.state.theme.background ? 1 : 0;
            return height;
        };
        QCOMPARE(heightAt(900), image.height() - 14);
        QVERIFY(std::abs(heightAt(300) - (heightAt(900) / 4)) <= 2);
    }

    void tableGivesTheMeanRateOfATotalWithoutItsGaps()
    {
        RunWriter run;
        LaneWriter &lane = run.addLane(0);
        run.state(lane, "work", 0, 1000 * us);
        CounterWriter &sent = run.addCounter(lane, "sent", "B");
        sent.kind = CounterKind::Total;
        sent.sample(0, 0);
        sent.sample(100 * us, 300);
        sent.interrupt();
        sent.sample(800 * us, 0);
        sent.sample(900 * us, 100);
        Shown<CountersPanel> shown(run.finish());
        QCOMPARE(std::get<double>(shown.panel.tableMaker()({})->rows(0, 1)[0].cells.back()), 400 / 200e-6);
    }

    void overviewShowsHitsMarksAndTheSelection()
    {
        Bench bench(smallRun());
        bench.viewport.setHits(
            std::make_shared<EventIndex>(*bench.state.trace, EventFilter{.pattern = "tick", .isFind = true}));
        bench.viewport.setMarks({{{100 * us, 200 * us}, {}, true}});
        bench.viewport.setSelection(Scope{{300 * us, 400 * us}, {0}});
        const QImage image = bench.settled(bench.overview);
        QCOMPARE(image.pixelColor(900, 1), bench.state.theme.hit);
        QCOMPARE(image.pixelColor(800, 1), bench.state.theme.gutter);
        QCOMPARE(image.pixelColor(250, image.height() - 3), bench.state.theme.mark);
        QCOMPARE(image.pixelColor(450, image.height() - 3), bench.state.theme.accent);
    }

    void overviewWindowIsDrawnMovedAndResized()
    {
        Bench bench(smallRun());
        bench.drag(bench.onOverview(400), bench.onOverview(200));
        QCOMPARE(bench.visibleMicros(), (TimeRange{200, 400}));
        bench.drag(bench.onOverview(300), bench.onOverview(350));
        QCOMPARE(bench.visibleMicros(), (TimeRange{250, 450}));
        bench.drag(bench.onOverview(450), bench.onOverview(550));
        QCOMPARE(bench.visibleMicros(), (TimeRange{250, 550}));
        bench.drag(bench.onOverview(250), bench.onOverview(100), Qt::LeftButton, {}, true);
        QCOMPARE(bench.visibleMicros(), (TimeRange{250, 550}));
        bench.viewport.undoZoom();
        QCOMPARE(bench.visibleMicros(), (TimeRange{250, 450}));
        bench.click(bench.onOverview(800));
        QCOMPARE(bench.visibleMicros(), (TimeRange{700, 900}));
        bench.wheel(bench.onOverview(800), {0, 1});
        QCOMPARE(bench.visibleMicros(), (TimeRange{725, 875}));
        QTest::mouseDClick(bench.window.windowHandle(), Qt::LeftButton, {}, bench.onOverview(100));
        QCOMPARE(bench.state.visible, bench.state.trace->range());
    }

    void pointerNavigatesOverTheGraphs()
    {
        Bench bench(counterRun(1));
        bench.wheel(bench.onPlot(1, 400), {0, 1});
        QCOMPARE(bench.visibleMicros(), (TimeRange{0, 1000}));
        bench.wheel(bench.onPlot(1, 400), {0, 1}, Qt::ControlModifier);
        QCOMPARE(bench.visibleMicros(), (TimeRange{100, 850}));
        bench.wheel(bench.onPlot(1, 400), {0, -1}, Qt::ShiftModifier);
        QCOMPARE(bench.visibleMicros(), (TimeRange{175, 925}));
        bench.wheel(bench.onPlot(1, 400), {1, 0});
        QCOMPARE(bench.visibleMicros(), (TimeRange{100, 850}));
        bench.drag(bench.onPlot(1, 400), bench.onPlot(1, 480), Qt::RightButton);
        QCOMPARE(bench.visibleMicros(), (TimeRange{40, 790}));
        QVERIFY(QApplication::activePopupWidget() == nullptr);
        bench.drag(bench.onPlot(1, 480), bench.onPlot(1, 400), Qt::LeftButton, Qt::ShiftModifier);
        QCOMPARE(bench.visibleMicros(), (TimeRange{100, 850}));
        bench.drag(bench.onPlot(1, 400), bench.onPlot(1, 800), Qt::MiddleButton);
        QCOMPARE(bench.visibleMicros(), (TimeRange{400, 700}));

        bench.viewport.setPointerPreferences({.wheelZooms = true});
        bench.wheel(bench.onPlot(1, 0), {0, 1});
        QCOMPARE(bench.visibleMicros(), (TimeRange{400, 625}));
        QNativeGestureEvent pinch(Qt::ZoomNativeGesture, QPointingDevice::primaryPointingDevice(), 2, {100, 40}, {}, {},
                                  std::log(9.0), {});
        QCoreApplication::sendEvent(bench.canvas, &pinch);
        QCOMPARE(bench.visibleMicros(), (TimeRange{400, 425}));
    }

    void dragOnAGraphSelectsTime()
    {
        Bench bench(counterRun(2));
        bench.drag(bench.onPlot(1, 100), bench.onPlot(1, 300), Qt::LeftButton, {}, true);
        QVERIFY(!bench.viewport.selectedRange());
        bench.drag(bench.onPlot(1, 100), bench.onPlot(1, 300));
        QCOMPARE(std::get<Scope>(bench.state.selection), (Scope{{100 * us, 300 * us}, {0, 1}}));
    }

    void stepsLieOnTheTimeAxisWithGapsAround()
    {
        Bench bench(counterRun(1));
        const QImage image = bench.settled(bench.canvas);
        const GraphLayout::Row &row = bench.row(1);
        const int half = row.curveTop() + row.curveHeight() / 2;
        const TimeAxis axis = bench.canvas->scene().axis;
        const int first = 100 + axis.columnOf(200 * us);
        const int last = 100 + axis.columnOf(800 * us);
        QCOMPARE(inkAt(image, row, first - 1).size(), 0);
        QCOMPARE(inkAt(image, row, first).size(), 1);
        QVERIFY(std::abs(inkAt(image, row, first).front() - half) <= 1);
        QVERIFY(std::ssize(inkAt(image, row, 100 + axis.columnOf(500 * us))) >= row.curveHeight() / 2);
        QCOMPARE(inkAt(image, row, last), std::vector{row.curveTop()});
        QCOMPARE(inkAt(image, row, last + 1).size(), 0);
    }

    void oneSpikeSurvivesEveryZoom_data()
    {
        QTest::addColumn<int>("ranks");
        QTest::newRow("one series") << 1;
        QTest::newRow("overlaid") << 4;
        QTest::newRow("in a crowd") << 24;
    }
    void oneSpikeSurvivesEveryZoom()
    {
        QFETCH(int, ranks);
        constexpr Time spike = 12'345 * us;
        RunWriter run;
        for (int rank = 0; rank < ranks; ++rank) {
            LaneWriter &lane = run.addLane(rank);
            run.state(lane, "work", 0, 20'000 * us);
            CounterWriter &counter = run.addCounter(lane, "load", "");
            for (Time time = 0; time <= 20'000 * us; time += us)
                counter.sample(time + 1, 10);
            counter.sample(spike, rank == 0 ? 100 : 10);
        }
        Bench bench(run.finish());
        while (bench.state.visible.length() > 10) {
            const QImage image = bench.settled(bench.canvas);
            const int x = 100 + bench.canvas->scene().axis.columnOf(spike);
            QCOMPARE(inkAt(image, bench.row(1), x).at(0), bench.row(1).curveTop());
            QCOMPARE(inkAt(image, bench.row(1), x - 2).size(), 1);
            bench.viewport.zoom(0.13, spike);
        }
    }

    void readoutGivesThePlottedQuantityWithItsUnit()
    {
        Bench bench(counterRun(2));
        QCOMPARE(bench.readout(1, 100), "");
        QCOMPARE(bench.readout(1, 300), "10 W, 20 W");
        QCOMPARE(bench.readout(3, 700), "6 MB/s, 6 MB/s");
        bench.clickControl(2, "Value");
        QCOMPARE(bench.readout(3, 701), "1000 B, 1000 B");
        bench.viewport.setHover(600 * us); // as the timeline does
        QCOMPARE(bench.canvas->readoutText(1), "20 W, 40 W");
    }

    void readoutNamesTheNearestOfACrowd()
    {
        Bench bench(counterRun(20));
        QCOMPARE(bench.readout(1, 600, 1), "rank 19: 400 W, all: 20 W to 400 W");
        QCOMPARE(bench.readout(1, 600, 0.5), "rank 9: 200 W, all: 20 W to 400 W");
    }

    void seriesGoApartAndFollowTheLanes()
    {
        Bench bench(counterRun(30));
        QVERIFY(!bench.canvas->findChild<QScrollBar *>()->isVisible());
        bench.clickControl(0, "Apart");
        QCOMPARE(bench.canvas->scene().layout.plotCount(), 31);
        QCOMPARE(bench.readout(2, 300), "20 W");
        bench.wheel(bench.onPlot(1, 300), {0, -1});
        QVERIFY(bench.canvas->scene().scroll > 0);

        LaneArrangement lanes = bench.state.lanes;
        lanes.filter = "rank 2[12]";
        lanes.hidden = {21};
        bench.viewport.setLanes(lanes);
        QCOMPARE(bench.canvas->scene().layout.plotCount(), 2);
        QCOMPARE(bench.readout(1, 301), "230 W");
    }

    void menuMovesAndControlHidesAGraph()
    {
        Bench bench(counterRun(1));
        bench.click(bench.onPlot(1, 300), Qt::RightButton);
        auto *menu = qobject_cast<QMenu *>(QApplication::activePopupWidget());
        QVERIFY(menu != nullptr);
        const QList<QAction *> actions = menu->actions();
        QTest::mouseClick(menu, Qt::LeftButton, {},
                          menu->actionGeometry(*std::ranges::find(actions, "Move Down", &QAction::text)).center());
        QCOMPARE(bench.state.graphs.front().name, "sent");
        bench.clickControl(0, "×");
        QCOMPARE(bench.state.graphs, std::vector<CounterGraph>{{"power"}});
    }

    void chooserFindsOneOfTenThousand()
    {
        RunWriter run;
        LaneWriter &lane = run.addLane(0);
        for (int index = 0; index < 10'000; ++index)
            run.addCounter(lane, "event " + std::to_string(index), "").sample(index, index);
        Bench bench(run.finish());
        bench.viewport.setGraphs({});
        QTest::mouseClick(bench.graphs->findChild<QToolButton *>(), Qt::LeftButton);
        auto *chooser = qobject_cast<CounterChooser *>(QApplication::activePopupWidget());
        QVERIFY(chooser != nullptr);
        QTest::keyClicks(chooser->focusWidget(), "NT 777");
        auto *list = chooser->findChild<QListView *>();
        QCOMPARE(list->model()->rowCount(), 11);
        QTest::keyClick(chooser->focusWidget(), Qt::Key_Down);
        QTest::keyClick(chooser->focusWidget(), Qt::Key_Return);
        QCOMPARE(bench.state.graphs, std::vector<CounterGraph>{{"event 7770"}});
        QTest::keyClick(chooser->focusWidget(), Qt::Key_Return);
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualRect(list->model()->index(0, 0)).center());
        QCOMPARE(bench.state.graphs, std::vector<CounterGraph>{{"event 777"}});
    }

    void theEdgeCutsThroughNoGraph()
    {
        const ViewState state = counterRun(2);
        GraphLayout layout(state);
        QCOMPARE(layout.plotCount(), 2U);
        for (int height = 80; height < 300; ++height) {
            layout.stretchTo(height);
            const GraphLayout::Row &last = layout.rows().at(layout.rowAt(height - 1));
            QVERIFY(!last.isHeading && last.curveHeight() > 15);
            QCOMPARE(last.bottom(), height);
        }
    }

    void takesNoRoomWithoutCounters()
    {
        const Bench bench(smallRun());
        QVERIFY(!bench.graphs->isVisible());
    }

    void valueAxis_data()
    {
        QTest::addColumn<double>("min");
        QTest::addColumn<double>("max");
        QTest::addColumn<QString>("labels");
        QTest::newRow("starts at 0") << 31.0 << 97.0 << "0 W, 100 W";
        QTest::newRow("unless that flattens it") << 91.0 << 97.0 << "91 W, 97 W";
        QTest::newRow("ends that read the same") << 5e9 << 5e9 + 40 << "5 GW, +40 W";
        QTest::newRow("ends that just differ") << 2.06e9 << 2.11e9 << "2.06 GW, 2.11 GW";
        QTest::newRow("constant") << 8.0 << 8.0 << "0 W, 8 W";
        QTest::newRow("all 0") << 0.0 << 0.0 << "0 W, 1 W";
        QTest::newRow("negative") << -18.0 << 19.0 << "-20 W, 0 W, 20 W";
    }
    void valueAxis()
    {
        QFETCH(double, min);
        QFETCH(double, max);
        QStringList labels;
        for (const ValueScale::Tick &tick : ValueScale({min, max}).ticks(min < 0 ? 3 : 2, "W"))
            labels << QString::fromStdString(tick.label);
        QTEST(labels.join(", "), "labels");
    }

    void valueAxisTakesAnyDouble()
    {
        using Limits = std::numeric_limits<double>;
        const std::array values{
            -Limits::infinity(), Limits::lowest(),  -1.0, 0.0, Limits::denorm_min(), 1e-289, 1.0, 1 + Limits::epsilon(),
            Limits::max(),       Limits::infinity()};
        for (const double min : values) {
            for (const double max : values) {
                const ValueScale scale({min, max});
                QVERIFY(scale.low() < scale.high() && std::isfinite(scale.fraction(min) + scale.fraction(max)));
                QVERIFY(scale.ticks(5, "").size() >= 2);
            }
        }
    }
};

QTEST_MAIN(TestGraphs)
#include "tst_graphs.moc"
