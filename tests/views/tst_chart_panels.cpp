#include "tests/support/mpi_run.h"
#include "tests/views/shown_panel.h"
#include "tests/views/timeline_runs.h"
#include "views/chart/bin_canvas.h"
#include "views/collectives/collectives_panel.h"
#include "views/common/viewport.h"
#include "views/flame/flame_panel.h"
#include "views/flame/flame_view.h"
#include "views/histogram/histogram_panel.h"
#include "views/histogram/instance_list.h"
#include "views/histogram/name_chooser.h"
#include "views/matrix/heat_scale.h"
#include "views/matrix/matrix_canvas.h"
#include "views/matrix/matrix_panel.h"
#include "views/messages/messages_panel.h"
#include "views/messages/traffic_panel.h"
#include "views/mountain/mountain_canvas.h"
#include "views/mountain/mountain_panel.h"
#include "views/panel/pattern_edit.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QAction>
#include <QCompleter>
#include <QFile>
#include <QPainter>
#include <QTemporaryDir>
#include <QTest>

using namespace wideshot;

namespace {

std::uint32_t frameOf(const FlameView &view, const QString &label)
{
    const FlameLayout &layout = *view.frames();
    const auto found =
        std::ranges::find(layout.frames(), label, [&](const FlameFrame &frame) { return frameLabel(layout, frame); });
    return layout.indexOf(layout.frames().at(found - layout.frames().begin()));
}

// Clear of its text.
QPointF onFrame(const FlameView &view, const QString &label)
{
    return view.frameGeometry().rectOf(view.frames()->frames()[frameOf(view, label)]).bottomRight() - QPointF(4, 4);
}

// 10,000 calls of "step" that take 10 µs, then one of 2 ms and one of 2.01 ms.
ViewState outlierRun()
{
    RunWriter run;
    LaneWriter &lane = run.addLane(0);
    run.state(lane, "main", 0, 1'000'000 * us);
    for (Time call = 0; call < 10'000; ++call)
        run.state(lane, "step", call * 20 * us, ((call * 20) + 10) * us);
    run.state(lane, "step", 500'000 * us, 502'000 * us);
    run.state(lane, "step", 700'000 * us, 702'010 * us);
    run.state(lane, "write output", 800'000 * us, 900'000 * us);
    return run.finish();
}

// Each of 2,000 ranks sends 1 KiB to the next. Rank 1500 also sends 32 KiB twice to rank 300, the second more slowly.
ViewState ringRun()
{
    RunWriter run;
    std::vector<LaneWriter *> lanes;
    for (int rank = 0; rank < 2000; ++rank)
        run.state(*lanes.emplace_back(&run.addLane(rank)), "main", 0, 1000 * us);
    for (std::size_t rank = 0; rank < lanes.size(); ++rank)
        lanes[rank]->transfer(*lanes[(rank + 1) % lanes.size()], true, 100 * us, 101 * us, 1024);
    lanes[1500]->transfer(*lanes[300], true, 200 * us, 210 * us, 32'768);
    lanes[1500]->transfer(*lanes[300], true, 600 * us, 650 * us, 32'768);
    return run.finish();
}

} // namespace

class TestChartPanels : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void aCollectiveLeadsToEveryRank()
    {
        const MpiRun run({.ranks = 20, .pattern = MpiRunShape::Pattern::Barrier, .slowRank = 6, .slowness = 9});
        Shown<CollectivesPanel> shown({run.trace, Theme::light()}, {1120, 300}, ShownIn::WindowWithTimeline);
        const TablePager &pager = shown.panel.view().pager();
        QCOMPARE(pager.lineCount(), run.collectives.size());
        shown.choose("By Name");
        QCOMPARE(pager.lineCount(), 2);

        // The even ranks wait longest.
        shown.panel.view().setFocus();
        shown.press(Qt::Key_Home);
        QCOMPARE(shown.selectedName(), "MPI_Barrier");
        QCOMPARE(shown.selected().lane, 6);
        const Collective &whole = run.trace->collectives[collectivePartOf(*run.trace, shown.selected())->collective];
        shown.press(Qt::Key_Return);
        QVERIFY(shown.state.visible.contains(whole.firstBegin) && shown.state.visible.contains(whole.lastEnd));
        QVERIFY(shown.state.visible.length() < run.trace->duration / 2);
        QCOMPARE(shown.state.marks.at(0).label, "MPI_Barrier: rank 6 is last");
        QCOMPARE(shown.state.lanes.pinned, (std::vector<LaneId>{0, 2, 4, 6, 8, 10, 12, 14, 16, 18}));

        shown.choose("Operations");
        shown.viewport.undoZoom();
        QCOMPARE(shown.state.visible, run.trace->range());
        shown.viewport.setSelection({});
        QVERIFY(shown.state.lanes.pinned.empty());
        const Collective &last = run.trace->collectives[run.trace->collectives.size() - 1];
        shown.settle();
        shown.viewport.setSelection(*stateAt(*run.trace, run.trace->lanes[last.lastLane].firstStack, last.lastBegin));
        shown.settle();
        QCOMPARE(pager.currentRow()->subject.range, TimeRange(last.firstBegin, last.lastEnd));
    }

    void flameLeadsZoomsAndFollows()
    {
        Shown<FlamePanel> shown(smallRun());
        FlameView &view = shown.panel.view();
        QWidget &canvas = *view.viewport();
        QCOMPARE(colourAt(canvas, onFrame(view, "compute")),
                 QColor(shown.state.palette->colour(nameId(shown.state, "compute"))));
        QCOMPARE(plain(view.toolTipOf(frameOf(view, "<b>tiny"))),
                 "<b>tiny Inclusive 100 µs 2.0% Exclusive 100 µs 2.0% Calls 2,000");

        shown.click(canvas, onFrame(view, "MPI_Send"));
        QCOMPARE(shown.selectedName(), "MPI_Send");
        shown.press(Qt::Key_Left);
        shown.press(Qt::Key_Up);
        QCOMPARE(shown.selectedName(), "main");
        shown.click(canvas, onFrame(view, "MPI_Recv"), 2);
        QCOMPARE(view.frames()->focusFrame(), frameOf(view, "MPI_Recv"));
        shown.press(Qt::Key_Backspace);
        QCOMPARE(view.frames()->focusFrame(), 0U);

        shown.viewport.setSelection(*stateAt(*shown.state.trace, 2, 200 * us));
        QCOMPARE(view.currentFrame(), frameOf(view, "compute"));
        shown.click(canvas, onFrame(view, "<b>tiny"));
        shown.press(Qt::Key_Return);
        QCOMPARE(shown.state.visible.length(), 1000);
        QCOMPARE(view.frames()->tree().total(rootNode).weight, 5000);
    }

    void flameSearchesBottomUp()
    {
        Shown<FlamePanel> shown(smallRun());
        const FlameView &view = shown.panel.view();
        shown.choose("Bottom-Up");
        QCOMPARE(view.frames()->frames()[frameOf(view, "main")].sums.weight, 2900 * us);
        QCOMPARE(shown.panel.tableMaker()({})->rowCount(), 9U);
        QTest::keyClicks(&shown.panel.search(), "mpi_");
        shown.settle();
        QCOMPARE(view.matches()->weight, 500 * us);
        QCOMPARE(colourAt(*view.viewport(), onFrame(view, "MPI_Recv")), shown.state.theme.hit);
    }

    void anOutlierShowsAndLeadsToItsCalls()
    {
        Shown<HistogramPanel> shown(outlierRun());
        BinCanvas &canvas = shown.panel.canvas();
        QCOMPARE(shown.panel.chooser().text(), "step");
        const QPointF outlier(canvas.binGeometry().columnOf(canvas.chart().bins.size() - 1).center().x() + 2,
                              canvas.binGeometry().plot(0).bottom() - 2);
        QCOMPARE(colourAt(canvas, outlier), canvas.chart().colour);
        QVERIFY(plain(canvas.toolTipAt(outlier.toPoint())).endsWith("Calls 2 <0.1% Time 4.01 ms 3.9%"));

        shown.click(canvas, outlier);
        QCOMPARE(shown.panel.list().view().pager().lineCount(), 2U);
        shown.press(Qt::Key_Return);
        QCOMPARE(shown.selected().begin, 700'000 * us);
        QVERIFY(!shown.state.visible.contains(500'000 * us));
        shown.press(Qt::Key_Return);
        QCOMPARE(shown.selected().begin, 500'000 * us);
        QCOMPARE(canvas.chart().total.count, 10'002U);

        shown.press(Qt::Key_Plus);
        QVERIFY(canvas.chart().bins.front().values.low > 1000 * us);
        shown.press(Qt::Key_Home);
        QCOMPARE(canvas.chart().bins.front().count, 10'000U);
        shown.viewport.setVisible({0, 200 * us});
        shown.settle();
        QCOMPARE(canvas.chart().total.count, 10U);
    }

    void theHistogramTakesATypedOrSelectedName()
    {
        Shown<HistogramPanel> shown(outlierRun());
        NameChooser &chooser = shown.panel.chooser();
        shown.click(chooser, {20, 10});
        QTest::keyClicks(&chooser, "OUT");
        shown.settle();
        QCOMPARE(chooser.offers().completionCount(), 1);
        QTest::keyClick(chooser.offers().popup(), Qt::Key_Return);
        shown.settle();
        QCOMPARE(chooser.text(), "write output");
        QCOMPARE(shown.panel.canvas().chart().total.sum, 100'000 * us);

        shown.viewport.setSelection(*stateAt(*shown.state.trace, 0, 400'000 * us));
        shown.viewport.setVisible({100 * us, 200 * us});
        shown.settle();
        QCOMPARE(shown.panel.emptyText(), "No call of main begins in this range.");
    }

    void aHotPairShowsAmongThousandsOfRanks()
    {
        Shown<TrafficPanel> shown(ringRun());
        MatrixPanel &panel = *shown.panel.findChild<MatrixPanel *>();
        MatrixCanvas &canvas = panel.canvas();
        const auto onHot = [&] {
            return canvas.cellGeometry().rectOf(cellOfPair(*canvas.cells(), 1500, 300).value()).center();
        };
        QVERIFY(canvas.cells()->lanesPerCell > 8);
        QCOMPARE(colourAt(canvas, onHot()), HeatScale::colourOf(HeatScale::shadeCount - 1, shown.state.theme).rgb());
        QCOMPARE(plain(canvas.toolTipAt(onHot())),
                 "rank 1500 → rank 300 Messages 2 Size 64.0 KiB Mean size 32.0 KiB Time 60.0 µs Slowest 50.0 µs");

        shown.click(canvas, onHot());
        QCOMPARE(std::get<Message>(shown.state.selection).sendTime, 600 * us);
        QCOMPARE(shown.panel.findChild<MessagesPanel *>()->view().pager().currentRow()->subject.peer, 300U);
        shown.drag(canvas, onHot() - QPoint(8, 8), onHot() + QPoint(8, 8));
        shown.press(Qt::Key_Plus);
        QCOMPARE(canvas.cells()->lanesPerCell, 1);
        QVERIFY(canvas.toolTipAt(onHot()).contains("rank 1500"));
        shown.press(Qt::Key_Right);
        QCOMPARE(std::get<Message>(shown.state.selection).to, 1501U);
        QVERIFY(cellOfPair(*canvas.cells(), 1500, 1501));
        shown.press(Qt::Key_Home);
        QCOMPARE(canvas.cells()->window.size, 2000);

        shown.click(panel.sizes(), panel.sizes().binGeometry().columnOf(6).center());
        QCOMPARE(std::get<Message>(shown.state.selection).sendTime, 600 * us);
    }

    void unknownSizesAreNotZero()
    {
        RunWriter run;
        const std::array lanes{&run.addLane(0), &run.addLane(1)};
        lanes[0]->transfer(*lanes[1], true, 0, 10, std::nullopt);
        lanes[1]->transfer(*lanes[0], true, 20, 30, 0);
        Shown<MatrixPanel> shown(run.finish());
        MatrixCanvas &canvas = shown.panel.canvas();
        const QPoint unknown = canvas.cellGeometry().rectOf({1, 0}).topLeft() + QPoint(3, 3);
        QVERIFY(plain(canvas.toolTipAt(unknown)).contains("Size unknown"));
        QVERIFY(colourAt(canvas, unknown) !=
                colourAt(canvas, canvas.cellGeometry().rectOf({0, 1}).topLeft() + QPoint(3, 3)));
        QVERIFY(colourAt(canvas, unknown) != shown.state.theme.background);
        QVERIFY(shown.panel.tableMaker()({})->rows(1, 1).at(0).cells ==
                (std::vector<Cell>{{}, {}, std::int64_t{1}, {}}));
    }

    void whatIsUnknownIsHatchedWithinItsCell()
    {
        QImage image(40, 40, QImage::Format_RGB32);
        image.fill(Qt::black);
        const QRect cell(8, 8, 24, 24);
        {
            QPainter painter(&image);
            HeatScale::fillUnknown(painter, Theme::light(), std::array{QRectF(cell)});
        }
        std::set<int> greys;
        for (int x = cell.left(); x <= cell.right(); ++x)
            greys.insert(qGray(image.pixel(x, 20)));
        QVERIFY(*greys.rbegin() - *greys.begin() > 40);
        for (int along = 0; along < 40; ++along)
            QVERIFY(image.pixelColor(along, 6) == Qt::black && image.pixelColor(33, along) == Qt::black);
    }

    void theMountainLiesOnTheTimelinesAxis()
    {
        Shown<MountainPanel> shown(smallRun());
        MountainCanvas &canvas = shown.panel.canvas();
        const auto at = [&](int micros, double lanes) {
            return QPointF(100 + micros, canvas.plot().bottom() - (canvas.plot().height() * lanes / 5));
        };
        const auto colourOf = [&](const char *name) {
            return QColor(shown.state.palette->colour(nameId(shown.state, name)));
        };
        QCOMPARE(colourAt(canvas, at(498, 3.5)), colourOf("main"));
        QCOMPARE(colourAt(canvas, at(502, 3.5)), colourOf("MPI_Recv"));
        QCOMPARE(colourAt(canvas, at(502, 4.5)), colourOf("MPI_Send"));
        QVERIFY(plain(canvas.toolTipAt(at(800, 1).toPoint())).contains("<b>tiny 0.50 ■ main 4.50"));

        shown.click(canvas, at(550, 3.5));
        QCOMPARE(shown.selectedName(), "MPI_Recv");
        shown.press(Qt::Key_Up);
        QCOMPARE(shown.selectedName(), "MPI_Send");
        shown.drag(canvas, at(100, 1), at(400, 1));
        QCOMPARE(std::get<Scope>(shown.state.selection).range.length() / us, 300);

        shown.viewport.setNameStyles({{nameId(shown.state, "compute"), {.isHidden = true}}});
        shown.viewport.setVisible({300 * us, 550 * us});
        shown.settle();
        QCOMPARE(colourAt(canvas, at(200, 3.5)), colourOf("main"));
        QCOMPARE(colourAt(canvas, at(802, 3.5)), colourOf("MPI_Recv"));
    }

    void aMessageFromTheFutureHasNoTime()
    {
        RunWriter run;
        const std::array lanes{&run.addLane(0), &run.addLane(1)};
        lanes[0]->transfer(*lanes[1], true, 0, 10, 8);
        lanes[0]->transfer(*lanes[1], true, 50, 20, 8);
        lanes[1]->transfer(*lanes[0], true, 70, 60, 8);
        Shown<MatrixPanel> shown(run.finish());
        const MatrixCanvas &canvas = shown.panel.canvas();
        const auto tipOf = [&](QPoint cell) {
            return plain(canvas.toolTipAt(canvas.cellGeometry().rectOf(cell).center()));
        };
        QVERIFY(tipOf({1, 0}).contains("Time 10 ns Slowest 10 ns The time leaves out 1 message"));
        QVERIFY(tipOf({0, 1}).contains("Time unknown"));
    }

    void tablesHoldTheNumbers()
    {
        using Cells = std::vector<Cell>;
        Viewport viewport(smallRun());
        viewport.setVisible({0, 1000 * us});
        const auto rowOf = [](Panel &&panel, std::uint64_t row) {
            return panel.tableMaker()({})->rows(row, 1).at(0).cells;
        };
        QVERIFY(rowOf(FlamePanel(viewport), 0) == (Cells{Time{0}, "main", Time{5}, 5000 * us, 2900 * us, 1.0}));
        QVERIFY(rowOf(HistogramPanel(viewport), 0) == (Cells{Time{50}, Time{51}, Time{2000}, 100 * us}));
        QVERIFY(rowOf(MountainPanel(viewport), 100) == (Cells{100 * us, 101 * us, "compute", "computation", 5.0}));
    }

    void picturesSayWhatTheyShow_data()
    {
        QTest::addColumn<int>("view");
        QTest::addColumn<QString>("text");
        QTest::newRow("flame") << static_cast<int>(PictureView::Flame) << ">MPI_Recv<";
        QTest::newRow("histogram") << static_cast<int>(PictureView::Histogram)
                                   << "Durations of &lt;b&gt;tiny on 5 lanes";
        QTest::newRow("matrix") << static_cast<int>(PictureView::Matrix) << ">64 B<";
        QTest::newRow("mountain") << static_cast<int>(PictureView::Mountain) << ">compute 30.0%<";
    }

    void picturesSayWhatTheyShow()
    {
        QFETCH(int, view);
        QFETCH(QString, text);
        const QTemporaryDir folder;
        QFile file(folder.filePath("picture.svg"));
        writePicture(viewPicture(static_cast<PictureView>(view), smallRun(), {1200, 600}), file.filesystemFileName(),
                     PictureFormat::Svg);
        QVERIFY(file.open(QIODevice::ReadOnly));
        QVERIFY(QString::fromUtf8(file.readAll()).contains(text));
        for (const ViewState &state : {smallRun(), RunWriter().finish()})
            QCOMPARE(renderPicture(viewPicture(static_cast<PictureView>(view), state, {100, 100})).pixelColor(0, 0),
                     state.theme.background);
    }
};

QTEST_MAIN(TestChartPanels)
#include "tst_chart_panels.moc"
#include "views/table/table_grid.h"
#include "views/table/table_view.h"
