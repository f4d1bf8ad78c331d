#include "model/analysis/causes/critical_path.h"
#include "model/analysis/causes/waits.h"
#include "tests/support/mpi_run.h"
#include "tests/views/shown_panel.h"
#include "tests/views/timeline_runs.h"
#include "views/breakdown/breakdown_panel.h"
#include "views/breakdown/interval_tables.h"
#include "views/breakdown/interval_tree.h"
#include "views/breakdown/key_line.h"
#include "views/breakdown/process_canvas.h"
#include "views/breakdown/process_chart.h"
#include "views/causes/causes_panel.h"
#include "views/common/viewport.h"
#include "views/details/details_panel.h"
#include "views/table/table_grid.h"
#include "views/table/table_view.h"
#include "views/timeline/covered_shares.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/lane_layer.h"
#include "views/timeline/shown_causes.h"
#include "views/timeline/timeline_view.h"
#include "views/timeline/tool_tips.h"

#include <QApplication>
#include <QComboBox>
#include <QHeaderView>
#include <QScrollBar>
#include <QSignalSpy>
#include <QTabBar>
#include <QTest>
#include <QTextBrowser>
#include <QToolTip>

#include <random>

using namespace wideshot;

namespace {

constexpr Time ms = 1000 * us;

// In ms. Rank 1 waits from 20 to 40 for rank 0's send; ranks 0 and 2 wait until 80 for rank 1 in the reduction.
// The critical path is on rank 0 until 40, on rank 1 until 80, and then on rank 0 again.
ViewState threeRanks()
{
    RunWriter run;
    const std::array lanes{&run.addLane(0), &run.addLane(1), &run.addLane(2)};
    const auto add = [&](int rank, const char *name, Time begin, Time end) {
        run.state(*lanes.at(rank), name, begin * ms, end * ms);
    };
    add(0, "main", 0, 100);
    add(0, "work", 0, 40);
    add(0, "MPI_Send", 40, 42);
    add(0, "work", 42, 60);
    add(0, "MPI_Allreduce", 60, 84);
    add(0, "write", 84, 100);
    add(1, "main", 0, 90);
    add(1, "work", 0, 20);
    add(1, "MPI_Recv", 20, 44);
    add(1, "work", 44, 80);
    add(1, "MPI_Allreduce", 80, 85);
    add(2, "main", 0, 86);
    add(2, "work", 0, 50);
    add(2, "MPI_Allreduce", 50, 86);
    lanes[0]->transfer(*lanes[1], true, 41 * ms, 43 * ms, 8);
    return run.finish();
}

QStringList firstTexts(const TableView &view)
{
    QStringList texts;
    for (int row = 0; row < view.grid().model()->rowCount(); ++row)
        texts << view.grid().model()->index(row, 0).data().toString();
    return texts;
}

// The timeline over one panel.
template <typename Kind>
struct Desk : Shown<Kind>
{
    explicit Desk(ViewState run = threeRanks(), int panelHeight = 250)
        : Shown<Kind>(std::move(run), {1300, panelHeight}, ShownIn::WindowWithTimeline)
    {
    }

    void clickRow(const TableView &view, const QString &text)
    {
        const auto row = static_cast<int>(firstTexts(view).indexOf(text));
        QVERIFY(row >= 0);
        this->click(*view.grid().viewport(), view.grid().visualRect(view.grid().model()->index(row, 1)).center());
    }
    [[nodiscard]] State stateOf(LaneId lane, Time time) const
    {
        const Trace &trace = *this->state.trace;
        return stateAt(trace, trace.lanes[lane].firstStack, time).value();
    }
};

QString toolTipAt(QWidget &widget, QPoint point)
{
    QHelpEvent event(QEvent::ToolTip, point, widget.mapToGlobal(point));
    QCoreApplication::sendEvent(&widget, &event);
    return QToolTip::text();
}

LaneLayer causesLayer(const ViewState &state, int width, int height)
{
    findShownCauses(state);
    const QRect area(0, 0, width, height + TimelineFrame::rulerHeight);
    return LaneLayerMaker().make(state, {area, TimeAxis(state.visible, 0, width),
                                         std::make_shared<LaneLayout>(state, height, 1, state.lanes.fitsAll)});
}

Strip stripOf(const LaneLayer &layer, LaneId lane, std::size_t index = 0)
{
    const LaneLayout &layout = *layer.frame.layout;
    return layout.stripsOf(layout.place(*layout.rowOf(lane), 0)).at(index);
}

bool isAlike(QRgb one, QRgb other, int tolerance)
{
    return std::max({std::abs(qRed(one) - qRed(other)), std::abs(qGreen(one) - qGreen(other)),
                     std::abs(qBlue(one) - qBlue(other))}) <= tolerance;
}

// The texture of summaries lightens some pixels.
double shareOfColour(const QImage &image, const QRect &area, QRgb colour)
{
    int count = 0;
    for (int y = area.top(); y <= area.bottom(); ++y) {
        for (int x = area.left(); x <= area.right(); ++x)
            count += isAlike(image.pixel(x, y), colour, 26) ? 1 : 0;
    }
    return 1.0 * count / (area.width() * area.height());
}

const QRgb amber = timePartColour(TimePart::Waiting, Theme::light());

} // namespace

class TestBreakdownViews : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void coveredSharesAreExact()
    {
        std::mt19937 random(7);
        for (int round = 0; round < 300; ++round) {
            const Time longest = 1 + (random() % 200);
            Stretches stretches;
            std::vector<bool> isCovered;
            while (isCovered.size() < 3000) {
                isCovered.resize(isCovered.size() + (random() % longest), false);
                const Time begin = std::ssize(isCovered);
                isCovered.resize(isCovered.size() + 1 + (random() % longest), true);
                stretches.append({begin, std::ssize(isCovered)});
            }
            const Time begin = random() % 1000;
            const std::vector<Time> edges = TimeAxis({begin, begin + 60 + Time(random() % 1500)}, 0, 50).columnEdges();
            std::vector<float> shares(50);
            addCoveredShares(stretches, edges, 1, shares);
            for (std::size_t column = 0; column < shares.size(); ++column) {
                double covered = 0;
                for (Time time = std::max<Time>(0, edges[column]); time < edges[column + 1]; ++time)
                    covered += isCovered[time] ? 1 : 0;
                QVERIFY(std::abs(shares[column] - (covered / double(edges[column + 1] - edges[column]))) < 1e-5);
            }
        }
    }

    void waitsAreShadedAtTheirCallsDepth()
    {
        ViewState state = threeRanks();
        state.showsMessages = false;
        const auto isShaded = [&](LaneId lane, Time time, std::size_t depth = 0) {
            const LaneLayer layer = causesLayer(state, 1000, 200);
            return layer.image.pixel(layer.frame.axis.columnOf(time), stripOf(layer, lane, depth).top + 3) == amber;
        };
        QVERIFY(!isShaded(1, 38 * ms));
        state.showsWaits = true;
        QVERIFY(isShaded(1, 38 * ms) && isShaded(0, 79 * ms) && isShaded(2, 79 * ms));
        QVERIFY(!isShaded(1, 19 * ms) && !isShaded(1, 41 * ms) && !isShaded(0, 81 * ms) && !isShaded(1, 82 * ms));
        state.lanes.expanded = {1};
        QVERIFY(isShaded(1, 38 * ms, 1) && !isShaded(1, 38 * ms, 0));
    }

    void summariesShowTheShareOfWaiting_data()
    {
        QTest::addColumn<bool>("isFolded");
        QTest::newRow("one lane") << false;
        QTest::newRow("a folded host") << true;
    }
    void summariesShowTheShareOfWaiting()
    {
        QFETCH(const bool, isFolded);
        const MpiRun run({.steps = 3000, .pattern = MpiRunShape::Pattern::Allreduce, .slowRank = 1});
        ViewState state(run.trace, Theme::light());
        state.lanes.expanded.clear();
        if (isFolded)
            state.lanes.foldedHosts = {run.trace->processes[0].host};
        state.showsWaits = true;
        const LaneLayer layer = causesLayer(state, 300, 400);
        const Strip strip = stripOf(layer, 0);
        QCOMPARE(strip.laneCount, isFolded ? 4U : 1U);
        double waited = 0;
        for (const WaitTotal &total : waitTotals(*run.trace, run.trace->wholeScope()))
            waited += total.lane < strip.laneCount
                          ? double(total.time) / double(run.trace->duration) / double(strip.laneCount)
                          : 0;
        QVERIFY(waited > 0.15);
        QVERIFY(std::abs(shareOfColour(layer.image, {0, strip.top, 300, strip.height}, amber) - waited) < 0.025);
    }

    void thinRowsBlendWaitingInPlaceOfCommunication()
    {
        ViewState state = threeRanks();
        state.showsMessages = false;
        state.showsWaits = true;
        state.lanes.fitsAll = true;
        const LaneLayer layer = causesLayer(state, 1000, 2); // ranks 1 and 2 share a row; at 70 ms one of them waits
        QCOMPARE(stripOf(layer, 2).laneCount, 2U);
        const QRgb half = mix(Palette::categoryColour(Category::Computation, Theme::light()), amber, 128);
        QVERIFY(isAlike(layer.image.pixel(layer.frame.axis.columnOf(70 * ms), 1), half, 2));
    }

    void criticalPathRunsAlongItsLanesAndJumps()
    {
        ViewState state = threeRanks();
        state.showsMessages = false;
        state.showsCriticalPath = true;
        const LaneLayer layer = causesLayer(state, 1000, 200);
        const auto isInk = [&](Time time, int y) {
            return layer.image.pixel(layer.frame.axis.columnOf(time), y) == state.theme.text.rgb();
        };
        for (const auto &[time, on] : {std::pair{30 * ms, 0U}, {70 * ms, 1U}, {83 * ms, 0U}}) {
            for (LaneId lane = 0; lane < 3; ++lane)
                QCOMPARE(isInk(time, stripOf(layer, lane).bottom() - 2), lane == on);
        }
        QVERIFY(isInk(40 * ms, stripOf(layer, 1).top + 2) && isInk(80 * ms, stripOf(layer, 1).top + 2));
    }

    void crowdedCriticalPathIsStrongestOnTheSlowLane()
    {
        const MpiRun run({.steps = 3000, .pattern = MpiRunShape::Pattern::Ring, .slowRank = 2, .slowness = 1.5});
        ViewState state(run.trace, Theme::light());
        state.lanes.expanded.clear();
        state.showsMessages = false;
        state.showsCriticalPath = true;
        const LaneLayer layer = causesLayer(state, 100, 200);
        std::array<Time, 4> times{};
        for (const CriticalPiece &piece : criticalPathOf(*run.trace).pieces)
            times.at(piece.lane) += piece.range.length();
        QCOMPARE(std::ranges::max_element(times) - times.begin(), 2);
        std::array<int, 4> lightness{};
        for (LaneId lane = 0; lane < 4; ++lane) {
            for (int x = 0; x < 100; ++x)
                lightness.at(lane) += qGray(layer.image.pixel(x, stripOf(layer, lane).bottom() - 2));
        }
        QCOMPARE(std::ranges::min_element(lightness) - lightness.begin(), 2);
    }

    void keysAndSwitchesShowTheOverlaysOnceTheyAreFound()
    {
        Desk<CausesPanel> desk;
        desk.timeline->setFocus();
        desk.press(Qt::Key_P, Qt::ShiftModifier);
        QVERIFY(desk.state.showsCriticalPath);
        desk.choose("Shade waits");
        QVERIFY(desk.state.showsWaits);
        const LaneCanvas &canvas = desk.timeline->canvas();
        QTRY_VERIFY(canvas.exactLayer() &&
                    canvas.exactLayer()->causesNote == "amber: waiting · black line: critical path");
        desk.choose("Draw path");
        desk.press(Qt::Key_W, Qt::ShiftModifier);
        QVERIFY(!desk.state.showsWaits && !desk.state.showsCriticalPath);
        QCOMPARE(canvas.exactLayer()->causesNote, QString());
    }

    void detailsLeadToTheLatePartner()
    {
        Desk<DetailsPanel> desk(threeRanks(), 500);
        desk.viewport.setSelection(desk.stateOf(1, 30 * ms));
        desk.settle();
        QTextBrowser &browser = *desk.panel.findChild<QTextBrowser *>();
        const QString text = browser.toPlainText();
        QVERIFY2(text.contains("late sender") && text.contains("MPI_Send on rank 0"), qPrintable(text));
        QVERIFY(text.contains("20.0 ms (83.3%)"));
        desk.click(*browser.viewport(), browser.cursorRect(browser.document()->find("MPI_Send")).center());
        QVERIFY(desk.state.selection == Selection(desk.stateOf(0, 41 * ms)));
        const QString tip = toolTipOf(desk.state, desk.stateOf(2, 60 * ms));
        QVERIFY2(tip.contains("30.0 ms, ") && tip.contains("rank 1"), qPrintable(tip));
        QVERIFY(!toolTipOf(desk.state, desk.stateOf(1, 82 * ms)).contains("Waited"));
    }

    void causesLeadToTheirWorstInstance()
    {
        Desk<CausesPanel> desk;
        QCOMPARE(desk.panel.view().pager().lineCount(), 6U);
        desk.choose("By Lane");
        desk.clickRow(desk.panel.view(), "rank 2");
        QCOMPARE(desk.selectedRange(), TimeRange(50 * ms, 86 * ms));
        desk.viewport.setSelection(desk.stateOf(1, 30 * ms));
        desk.settle();
        QCOMPARE(desk.panel.view().pager().currentRow()->subject.lane, 1U);
        desk.press(Qt::Key_Return);
        QVERIFY(desk.state.visible.length() <= 60 * ms && desk.state.visible.contains(20 * ms));
        const QImage picture = renderPicture(desk.panel.pictureMaker()({800, 400}, 1, {}));
        QVERIFY(shareOfColour(picture, picture.rect(), amber) > 0.01);
        desk.choose("Critical Path");
        QCOMPARE(firstTexts(desk.panel.view()).value(0), "work");
    }

    // The stretch in which rank 1 falls behind is mostly another name.
    void delayCostsLeadToTheirOwnName()
    {
        RunWriter run;
        for (const int rank : {0, 1}) {
            auto &lane = run.addLane(rank);
            const Time done = (rank == 0 ? 62 : 80) * ms;
            run.state(lane, "common", 0, 60 * ms);
            run.state(lane, "work", 60 * ms, done);
            run.state(lane, "MPI_Barrier", done, 81 * ms);
        }
        Desk<CausesPanel> desk(run.finish());
        desk.choose("Delay Costs");
        desk.clickRow(desk.panel.view(), "work");
        QCOMPARE(desk.selectedRange(), TimeRange(60 * ms, 80 * ms));
        desk.viewport.setSelection({});
        desk.press(Qt::Key_Return);
        QCOMPARE(desk.selectedRange(), TimeRange(60 * ms, 80 * ms));
    }

    void choosingAProcessorDoesNotAskForTheTimeline()
    {
        Desk<BreakdownPanel> desk;
        const QSignalSpy revealed(&desk.viewport, &Viewport::revealed);
        desk.clickRow(desk.panel.tree().view(), "work");
        ProcessCanvas &chart = desk.panel.chart().canvas();
        desk.click(chart, chart.arrangement().columnOf({2, 1}).center().toPoint());
        QCOMPARE(desk.selectedRange(), TimeRange(0, 50 * ms));
        QCOMPARE(revealed.count(), 0);
        desk.press(Qt::Key_Return);
        QCOMPARE(revealed.count(), 1);
    }

    void treeHasBarsAndLeadsBothWays()
    {
        Desk<BreakdownPanel> desk;
        const TableView &tree = desk.panel.tree().view();
        QCOMPARE(firstTexts(tree).mid(0, 3), QStringList({"(program)", "main", "work"}));
        QCOMPARE(desk.panel.findChild<KeyLine *>()->accessibleDescription(),
                 "Load balance 83.3%, Communication efficiency 74.0%, Serialisation 80.4%, Transfer 92.0%");

        // Of 300 ms, 185 are productive and 70 waiting.
        const QRect cell = tree.grid().visualRect(tree.grid().model()->index(0, 1));
        const QImage image = tree.grid().viewport()->grab().toImage();
        const QRect line(cell.left(), cell.center().y(), cell.width() - 50, 1);
        const double productive = shareOfColour(image, line, timePartColour(TimePart::Productive, Theme::light()));
        QVERIFY(std::abs((shareOfColour(image, line, amber) / productive) - (70.0 / 185)) < 0.03);
        QVERIFY(toolTipAt(*tree.grid().viewport(), cell.center()).contains("70.0 ms (23.3%)"));

        // Rank 0 is the slowest in it, though rank 2 has the longest visit.
        desk.clickRow(tree, "work");
        QCOMPARE(desk.selectedRange(), TimeRange(0, 40 * ms));
        QVERIFY(desk.panel.chart().caption() == "work");
        desk.viewport.setSelection(desk.stateOf(1, 30 * ms));
        desk.settle();
        QCOMPARE(desk.panel.tree().chosen().interval()->name, "MPI_Recv");
        desk.press(Qt::Key_Home);
        desk.press(Qt::Key_Return);
        QVERIFY(desk.state.selection == Selection(desk.stateOf(2, 60 * ms)));
    }

    void choiceAndSortOutlastTheRange()
    {
        Desk<BreakdownPanel> desk(threeRanks(), 600);
        const TableView &tree = desk.panel.tree().view();
        QHeaderView &header = *tree.grid().horizontalHeader();
        desk.click(*header.viewport(), QPoint(header.sectionViewportPosition(3) + 20, 8)); // lost time
        QCOMPARE(firstTexts(tree).mid(2, 2), QStringList({"MPI_Allreduce", "MPI_Recv"}));
        desk.clickRow(tree, "MPI_Allreduce");
        const auto chosenIn = [&](TimeRange range) {
            desk.viewport.setVisible(range);
            desk.settle();
            return desk.panel.tree().chosen().interval()->name;
        };
        QCOMPARE(chosenIn({0, 30 * ms}), "(program)");
        QCOMPARE(chosenIn({55 * ms, 90 * ms}), "MPI_Allreduce");
        QCOMPARE(firstTexts(tree).value(2), "MPI_Allreduce");
        QCOMPARE(desk.panel.chart().canvas().bars()->keyName(), "Communication");
    }

    void namesStayInSightOfTheLastColumns()
    {
        Desk<BreakdownPanel> desk;
        TableGrid &grid = desk.panel.tree().view().grid();
        const QRect names(0, 0, grid.columnWidth(0) - 1, grid.horizontalHeader()->height() + 80);
        const QImage before = grid.grab(names).toImage();
        grid.horizontalScrollBar()->triggerAction(QScrollBar::SliderToMaximum);
        QVERIFY(grid.columnViewportPosition(1) < 0);
        QCOMPARE(grid.grab(names).toImage(), before);
        desk.click(*grid.horizontalHeader()->viewport(), {30, 8});
        QCOMPARE(desk.panel.tree().view().pager().options().sorting.value_or(Sorting()).key, "name");
        desk.click(*grid.viewport(), {12, 10}); // the first row's arrow
        QCOMPARE(firstTexts(desk.panel.tree().view()), QStringList({"(program)"}));
    }

    void tabsShowTheTablesOfTheChosenInterval()
    {
        Desk<BreakdownPanel> desk;
        QTabBar &tabs = desk.panel.tabs();
        const TableView &view = desk.panel.tables().view();
        QVERIFY(desk.panel.chart().isVisible() && !view.isVisible());
        desk.click(tabs, tabs.tabRect(1).center());
        QVERIFY(!desk.panel.chart().isVisible());
        QVERIFY(view.grid().model()->index(0, 0).data(Qt::ToolTipRole).toString().contains("slowest"));
        desk.click(tabs, tabs.tabRect(3).center());
        QCOMPARE(firstTexts(view), QStringList({"I/O", "reduction", "shadow"}));
        desk.clickRow(desk.panel.tree().view(), "MPI_Send");
        QCOMPARE(firstTexts(view), QStringList({"shadow"}));
        QCOMPARE(desk.panel.tables().tableMaker()({})->rowCount(), 1U);

        desk.panel.setFixedHeight(600);
        QTRY_VERIFY(desk.panel.chart().isVisible() && view.isVisible() && !tabs.isTabVisible(0));
    }

    void oneOf4096ProcessorsStandsOut()
    {
        const MpiRun run(
            {.ranks = 4096, .steps = 2, .pattern = MpiRunShape::Pattern::Allreduce, .noise = 0.02, .slowRank = 2731});
        Desk<BreakdownPanel> desk({run.trace, Theme::light()});
        ProcessCanvas &chart = desk.panel.chart().canvas();
        const QRect area = chart.arrangement().area;
        const QPoint slow(static_cast<int>(chart.arrangement().x(2720 + 8)), area.center().y());
        QVERIFY(chart.arrangement().bins.size() < 400);
        const QImage image = chart.grab().toImage();
        const QRgb ink = desk.state.theme.text.rgb();
        QVERIFY(shareOfColour(image, {slow.x() - 3, area.top(), 7, area.height() / 4}, ink) > 0.05);
        QCOMPARE(shareOfColour(image, {area.left(), area.top(), area.width() / 2, area.height() / 4}, ink), 0.0);
        QVERIFY(toolTipAt(chart, slow).contains("rank 2731"));
        desk.click(chart, slow);
        QCOMPARE(desk.timeline->canvas().currentLane(), 2731U);
        QCOMPARE(std::get<State>(desk.state.selection).lane, 2731U);

        for (int step = 0; step < 8; ++step)
            desk.press(Qt::Key_Plus);
        QVERIFY(chart.span().count == 16 && chart.span().contains(2731));
        QCOMPARE(desk.state.visible, run.trace->range());
        desk.press(Qt::Key_Right);
        QCOMPARE(desk.timeline->canvas().currentLane(), 2732U);
        desk.choose("Sort");
        QCOMPARE(chart.bars()->bars().front().processor.label, "rank 2731");
        QVERIFY(!chart.isZoomed());
    }

    void unknownCharacteristicIsSaidToBe()
    {
        Desk<BreakdownPanel> desk;
        auto *choice = desk.panel.chart().findChild<QComboBox *>();
        QTest::keyClicks(choice, "Ins");
        desk.settle();
        QVERIFY(desk.panel.chart().emptyText().contains("is unknown"));
    }

    void pictureOfUnshownPanelLeavesTheWorkToItsPainting()
    {
        Viewport viewport(threeRanks());
        BreakdownPanel panel(viewport);
        const Picture picture = panel.pictureMaker()({900, 600}, 1, {});
        QVERIFY(finishedWaitsOf(viewport.trace()) == nullptr);
        QVERIFY(shareOfColour(renderPicture(picture), {0, 0, 900, 200}, amber) > 0.005);
    }

    void pictureHasTreeAndChart()
    {
        Desk<BreakdownPanel> desk;
        const QSize size(900, 600);
        for (const Picture &picture :
             {desk.panel.pictureMaker()(size, 1, {}), viewPicture(PictureView::Breakdown, desk.state, size)}) {
            const QImage image = renderPicture(picture);
            QVERIFY(shareOfColour(image, {0, 0, 900, 200}, amber) > 0.005);
            QVERIFY(shareOfColour(image, {0, 300, 900, 200}, amber) > 0.02);
        }
        QCOMPARE(renderPicture(viewPicture(PictureView::Breakdown, desk.state, {100, 100})).size(), QSize(100, 100));
    }
};

QTEST_MAIN(TestBreakdownViews)
#include "tst_breakdown_views.moc"
