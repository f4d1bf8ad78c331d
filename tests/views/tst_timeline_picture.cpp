#include "tests/support/random_run.h"
#include "tests/views/timeline_runs.h"
#include "views/export/picture_export.h"
#include "views/timeline/lane_edits.h"
#include "views/timeline/lane_names.h"
#include "views/timeline/shading.h"
#include "views/timeline/timeline_picture.h"
#include "views/timeline/tool_tips.h"

#include <QFile>
#include <QTemporaryDir>
#include <QTest>

using namespace wideshot;

namespace {

constexpr int columns = 1000;

// The lanes start at x = 0, and are `height` logical pixels high.
TimelineFrame frameOf(const ViewState &state, int height, double ratio = 1)
{
    const QRect area(0, 0, columns, height + TimelineFrame::rulerHeight);
    const int deviceHeight = TimelineFrame::lanesHeight(area, ratio);
    return {area, TimeAxis(state.visible, 0, columns, ratio),
            std::make_shared<LaneLayout>(state, deviceHeight, ratio, state.lanes.fitsAll)};
}

LaneLayer layerOf(const ViewState &state, int height, double ratio = 1)
{
    return LaneLayerMaker().make(state, frameOf(state, height, ratio));
}

Strip stripOf(const TimelineFrame &frame, LaneId lane, std::size_t index = 0)
{
    return frame.layout->stripsOf(frame.layout->place(*frame.layout->rowOf(lane), frame.scroll)).at(index);
}

QPointF pointOf(const TimelineFrame &frame, LaneId lane, Time time, std::size_t index = 0)
{
    const Strip strip = stripOf(frame, lane, index);
    return {frame.axis.x(time), frame.y(strip.top + strip.height / 2)};
}

QRgb bottomPixel(const LaneLayer &layer, LaneId lane, Time time, std::size_t index = 0)
{
    return layer.image.pixel(layer.frame.axis.columnOf(time), stripOf(layer.frame, lane, index).bottom() - 1);
}

QString titles(const ViewState &state)
{
    const LaneLayout layout(state, 800, 1, false);
    QStringList all;
    for (const Row &row : layout.rows())
        all << QString(row.indent, u'>') + rowTitle(*state.trace, row) + (row.isHeader ? ":" : "");
    return all.join(", ");
}

int distance(QRgb one, QRgb other)
{
    return std::max({std::abs(qRed(one) - qRed(other)), std::abs(qGreen(one) - qGreen(other)),
                     std::abs(qBlue(one) - qBlue(other))});
}

QRgb colourOf(const ViewState &state, std::string_view name)
{
    return state.palette->colour(nameId(state, name));
}

QRgb groupColourOf(const ViewState &state, std::string_view name)
{
    return state.palette->groupColour(state.palette->grouping().ofName[nameId(state, name)]);
}

void hide(ViewState &state, std::string_view name)
{
    const std::map<NameId, NameStyle> styles{{nameId(state, name), {.isHidden = true}}};
    state.palette = std::make_shared<Palette>(state.trace, Theme::light(), styles);
}

// Each of two lanes sends the other `count` messages in 1000 µs, which take `latency`.
ViewState chattyRun(int count, Time latency)
{
    RunWriter run;
    const std::array lanes{&run.addLane(0), &run.addLane(1)};
    for (std::size_t lane = 0; lane < 2; ++lane) {
        run.state(*lanes[lane], "main", 0, 1000 * us);
        for (Time index = 0; index < count; ++index) {
            const Time time = 100 * us + index * 800 * us / count;
            lanes[lane]->transfer(*lanes[1 - lane], true, time, time + latency, 10);
        }
    }
    return run.finish();
}

} // namespace

class TestTimelinePicture : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void indexesInUseOutlastTheLimit()
    {
        const ViewState state(RandomRun({}).trace, Theme::light());
        const std::size_t events = state.trace->stacks[0].eventCount();
        Shading shading(state, nullptr);
        for (const std::uint32_t depth : {0, 1, 2, 3}) {
            for (int frame = 0; frame < 40; ++frame) {
                std::ignore = shading.shares(0, depth);
                shading.limitMemory(0);
                // That of the depth before was still recent when this one was built.
                QCOMPARE(shading.indexedEvents(), depth == 0 ? events : 2 * events);
            }
        }
    }

    void groupsLanes()
    {
        ViewState state = smallRun();
        QCOMPARE(titles(state), "a:, >rank 0:, >>thread 0, >>thread 1, >rank 1, b:, >rank 2, >rank 3");
        state.lanes.foldedProcesses = {0};
        state.lanes.foldedHosts = {"b"};
        QCOMPARE(titles(state), "a:, >rank 0, >rank 1, b");
    }

    void gathersTheRanksOfAHost()
    {
        RunWriter run;
        for (int rank = 0; rank < 4; ++rank)
            run.state(run.addLane(rank, rank % 2 == 0 ? "z" : "a"), "work", 0, us);
        QCOMPARE(titles(run.finish()), "z:, >rank 0, >rank 2, a:, >rank 1, >rank 3");
    }

    void wastesNoHeaders()
    {
        ViewState state = smallRun();
        state.lanes.hidden = {1, 3, 4};
        QCOMPARE(titles(state), "rank 0 / thread 0, rank 1");
        QCOMPARE(LaneLayout(flatRun(40), 600, 1, false).maxScroll(), 0);
    }

    void rowsUseTheHeight()
    {
        QVERIFY(LaneLayout(flatRun(4), 600, 1, false).rows()[0].height > 40);
        const LaneLayout many(flatRun(500), 600, 1, false);
        QVERIFY(many.rows()[0].height >= 16);
        QVERIFY(many.maxScroll() > 0);
    }

    void pinnedLanesStayPut()
    {
        ViewState state = flatRun(200);
        state.lanes.pinned = {150, 7};
        const LaneLayout layout(state, 400, 1, false);
        const std::vector<PlacedRow> rows = layout.visibleRows(layout.maxScroll());
        QCOMPARE(rows[0].row->lanes.front(), 150U);
        QCOMPARE(rows[0].top, 0);
        QCOMPARE(rows[1].row->lanes.front(), 7U);
        QCOMPARE(rows[2].visibleTop, layout.pinnedHeight());
        QCOMPARE(rows.back().row->lanes.front(), 199U);
    }

    void fitsEveryLane()
    {
        for (const int ranks : {3, 90, 299, 300, 301, 2500}) {
            ViewState state = flatRun(ranks);
            state.lanes = withAllExpanded(state);
            state.lanes.pinned = {2};
            const LaneLayout layout(state, 300, 1.5, true);
            QCOMPARE(layout.maxScroll(), 0);
            std::size_t lanes = 0;
            for (const PlacedRow &placed : layout.visibleRows(0)) {
                QVERIFY(placed.row->height > 0);
                lanes += placed.row->lanes.size();
            }
            QCOMPARE(lanes, static_cast<std::size_t>(ranks));
        }
    }

    void showsInnermostOrDepths()
    {
        ViewState state = smallRun();
        for (const double ratio : {1.0, 1.5, 2.0}) {
            const LaneLayer layer = layerOf(state, 400, ratio);
            QCOMPARE(layer.image.width(), static_cast<int>(columns * ratio));
            QCOMPARE(bottomPixel(layer, 1, 50 * us), colourOf(state, "main"));
            QCOMPARE(bottomPixel(layer, 1, 300 * us), colourOf(state, "compute"));
        }
        state.lanes.expanded = {1};
        const LaneLayer layer = layerOf(state, 400);
        QCOMPARE(bottomPixel(layer, 1, 300 * us, 0), colourOf(state, "main"));
        QCOMPARE(bottomPixel(layer, 1, 300 * us, 1), colourOf(state, "compute"));
        QCOMPARE(bottomPixel(layer, 1, 50 * us, 1), state.theme.background.rgb());
    }

    void showsOverlappingStatesInBothShapes()
    {
        RunWriter run;
        LaneWriter &lane = run.addLane(0);
        run.state(lane, "work", 0, 600 * us);
        run.state(lane, "MPI_Wait", 400 * us, 1000 * us);
        ViewState state = run.finish();
        for (const auto &expanded : {std::set<LaneId>(), std::set<LaneId>{0}}) {
            state.lanes.expanded = expanded;
            const LaneLayer layer = layerOf(state, 100);
            QCOMPARE(bottomPixel(layer, 0, 550 * us, 0), colourOf(state, "work"));
            QCOMPARE(bottomPixel(layer, 0, 550 * us, 1), colourOf(state, "MPI_Wait"));
        }
    }

    // The mean colour of each summarised column is that of the true shares, but for the texture.
    void columnsShowTrueShares()
    {
        const RandomRun run({.seed = 5, .lanes = 1, .statesPerLane = 20'000});
        ViewState state(run.trace, Theme::light());
        state.showsInstants = false;
        state.showsMessages = false;
        const std::vector<Time> edges = frameOf(state, 50).axis.columnEdges();
        // Of the innermost state, and of the state at depth 1.
        for (const bool isExpanded : {false, true}) {
            state.lanes.expanded = isExpanded ? std::set<LaneId>{0} : std::set<LaneId>();
            const QRgb background = state.theme.background.rgb();
            std::vector<double> green(columns, qGreen(background));
            std::vector<int> begins(columns);
            for (const RandomRun::PlainState &plain : run.states) {
                const std::size_t length = plain.path.size();
                if (isExpanded && length != 2)
                    continue;
                const QRgb behind =
                    length > 1 && !isExpanded ? groupColourOf(state, plain.path[length - 2]) : background;
                const int change = qGreen(groupColourOf(state, plain.path.back())) - qGreen(behind);
                auto column =
                    static_cast<std::size_t>(std::ranges::upper_bound(edges, plain.begin) - edges.begin()) - 1;
                for (++begins[column]; column < columns && edges[column] < plain.end; ++column) {
                    const Time covered = std::min(plain.end, edges[column + 1]) - std::max(plain.begin, edges[column]);
                    green[column] +=
                        change * static_cast<double>(covered) / static_cast<double>(edges[column + 1] - edges[column]);
                }
            }
            const LaneLayer layer = layerOf(state, 200);
            const Strip strip = stripOf(layer.frame, 0, isExpanded ? 1 : 0);
            int compared = 0;
            for (int column = 0; column < columns; ++column) {
                const auto isBeside = [&](const Bar &bar) {
                    return bar.rect.top() == strip.top && column >= bar.rect.left() - 1 &&
                           column <= bar.rect.right() + 1;
                };
                const bool isAmongSummaries = column > 0 && column + 1 < columns && begins[column - 1] > 0 &&
                                              begins[column] > 0 && begins[column + 1] > 0;
                if (!isAmongSummaries || std::ranges::any_of(layer.bars, isBeside))
                    continue;
                double sum = 0;
                for (int y = strip.top; y < strip.bottom(); ++y)
                    sum += qGreen(layer.image.pixel(column, y));
                QVERIFY2(std::abs(sum / strip.height - green[column]) < 9, qPrintable(QString::number(column)));
                ++compared;
            }
            QVERIFY(compared > 100);
        }
    }

    void stacksSharesFromTheBottom()
    {
        RunWriter run;
        LaneWriter &lane = run.addLane(0);
        for (Time begin = 0; begin < 1000 * us; begin += 100) {
            run.state(lane, "MPI_Send", begin, begin + 25);
            run.state(lane, "work", begin + 25, begin + 75);
        }
        const ViewState state = run.finish();
        const LaneLayer layer = layerOf(state, 100);
        const Strip strip = stripOf(layer.frame, 0);
        const auto at = [&](double share) {
            return layer.image.pixel(500, strip.bottom() - 1 - static_cast<int>(share * strip.height));
        };
        QVERIFY(distance(at(0.45), groupColourOf(state, "work")) < 32);
        QVERIFY(distance(at(0.55), groupColourOf(state, "MPI_Send")) < 32);
        QCOMPARE(at(0.8), state.theme.background.rgb());
    }

    void neverLeavesAStateBlank_data()
    {
        QTest::addColumn<int>("ranks");
        QTest::addColumn<bool>("isExpanded");
        QTest::newRow("tall rows") << 2 << false;
        QTest::newRow("depths") << 2 << true;
        QTest::newRow("thin rows") << 60 << false;
        QTest::newRow("more lanes than pixels") << 1000 << false;
    }

    void neverLeavesAStateBlank()
    {
        QFETCH(int, ranks);
        QFETCH(bool, isExpanded);
        RunWriter run;
        for (int rank = 0; rank < ranks; ++rank) {
            LaneWriter &lane = run.addLane(rank);
            run.state(lane, "work", 0, 1);
            if (rank == 1) {
                run.state(lane, "work", 300'400, 300'401);
                run.state(lane, "work", 600'400, 600'400);
            }
            run.state(lane, "work", 1000 * us - 1, 1000 * us);
        }
        ViewState state = run.finish();
        state.lanes.fitsAll = true;
        if (isExpanded)
            state.lanes.expanded = {1};
        const LaneLayer layer = layerOf(state, 120);
        QVERIFY(distance(bottomPixel(layer, 1, 300'400), state.theme.background.rgb()) > 20);
        QVERIFY(distance(bottomPixel(layer, 1, 600'400), state.theme.background.rgb()) > 20);
        QCOMPARE(bottomPixel(layer, 1, 450 * us), state.theme.background.rgb());
    }

    void blendsLanesThatShareAPixel()
    {
        ViewState state = flatRun(400, [](int rank) { return rank % 4 == 3 ? "MPI_Wait" : "work"; });
        state.lanes.fitsAll = true;
        const int red = (3 * qRed(groupColourOf(state, "work")) + qRed(groupColourOf(state, "MPI_Wait"))) / 4;
        const LaneLayer layer = layerOf(state, 100);
        for (int y = 0; y < 100; ++y)
            QVERIFY(std::abs(qRed(layer.image.pixel(500, y)) - red) <= 1);
    }

    void foldedRowsShareOutWorkAlone()
    {
        RunWriter run;
        run.state(run.addLane(0), "work", 0, 1000 * us);
        LaneWriter &overview = run.addLane(0);
        overview.kind = LaneKind::Overview;
        run.state(overview, "MPI_Wait", 0, 1000 * us);
        ViewState state = run.finish();
        state.lanes.hidden.clear();
        state.lanes.foldedProcesses = {0};
        QVERIFY(distance(layerOf(state, 100).image.pixel(500, 2), groupColourOf(state, "work")) < 32);
    }

    void doesNotShimmerInAPan()
    {
        const RandomRun run({.seed = 9, .lanes = 3, .statesPerLane = 20'000});
        ViewState state(run.trace, Theme::light());
        state.lanes.expanded.clear();
        state.showsMessages = false;
        const Time length = run.trace->duration / 3;
        state.visible = {length, 2 * length};
        const LaneLayer before = layerOf(state, 90);
        const Time shift = length * 373 / 10'000; // 37.3 columns
        state.visible = {length + shift, 2 * length + shift};
        const LaneLayer after = layerOf(state, 90);
        const Time middle = length * 3 / 2;
        const auto around = [&](const LaneLayer &layer) {
            return layer.image.copy(layer.frame.axis.columnOf(middle) - 400, 0, 800, 90);
        };
        QCOMPARE(around(after), around(before));
    }

    void anIdleStreamLooksIdle()
    {
        RunWriter run;
        const NameId region = run.name("forward", {.group = "user_annotation"});
        run.addLane(0).state(0, 1000 * us, region);
        LaneWriter &stream = run.addLane(0);
        stream.kind = LaneKind::Stream;
        stream.state(0, 1000 * us, region);
        run.state(stream, "gemm", 100 * us, 200 * us);
        const ViewState state = run.finish();
        const LaneLayer layer = layerOf(state, 200);
        QCOMPARE(bottomPixel(layer, 0, 500 * us), colourOf(state, "forward"));
        QCOMPARE(bottomPixel(layer, 1, 150 * us), colourOf(state, "gemm"));
        QCOMPARE(bottomPixel(layer, 1, 500 * us), state.theme.background.rgb());
    }

    void hiddenNamesShowWhatIsAround()
    {
        ViewState state = smallRun();
        hide(state, "compute");
        const LaneLayer layer = layerOf(state, 400);
        QCOMPARE(bottomPixel(layer, 1, 100 * us), colourOf(state, "main"));
        QCOMPARE(bottomPixel(layer, 1, 300 * us), colourOf(state, "main"));
        const Target target = targetAt(state, layer.frame, &layer, pointOf(layer.frame, 1, 300 * us));
        QCOMPARE(std::get<State>(target).name, nameId(state, "main"));
    }

    void findDimsTheRestAndFlagsHits()
    {
        ViewState state = smallRun();
        state.hits = std::make_shared<EventIndex>(*state.trace, EventFilter{.pattern = "compute|tiny", .isFind = true});
        const LaneLayer layer = layerOf(state, 400);
        QCOMPARE(bottomPixel(layer, 1, 300 * us), colourOf(state, "compute"));
        QVERIFY(distance(bottomPixel(layer, 1, 50 * us), state.theme.background.rgb()) < 50);
        QCOMPARE(layer.image.pixel(800, stripOf(layer.frame, 4).top), state.theme.hit.rgb());
    }

    void labelsStayInSight()
    {
        ViewState state = smallRun();
        state.visible = {200 * us, 300 * us};
        const LaneLayer layer = layerOf(state, 400);
        const Strip strip = stripOf(layer.frame, 1);
        const QImage plain = layer.image.copy(500, strip.top, 60, strip.height);
        QCOMPARE(plain.pixel(30, strip.height / 2), colourOf(state, "compute"));
        QVERIFY(layer.image.copy(0, strip.top, 60, strip.height) != plain);
    }

    void repairedStatesAreRagged()
    {
        RunWriter run;
        LaneWriter &lane = run.addLane(0);
        run.state(lane, "cut", 0, std::nullopt);
        lane.touch(500 * us);
        run.state(run.addLane(1), "whole", 0, 1000 * us);
        const ViewState state = run.finish();
        const LaneLayer layer = layerOf(state, 100);
        QCOMPARE(layer.bars.size(), 2U);
        QVERIFY(layer.bars[0].isRepaired);
        QVERIFY(!layer.bars[1].isRepaired);
        QVERIFY(toolTipOf(state, targetAt(state, layer.frame, &layer, pointOf(layer.frame, 0, 9 * us)))
                    .contains("Repaired"));
    }

    // The ink adds up to the shape's area, and none is written outside the image.
    void shapesCoverTheirArea()
    {
        const auto inkOf = [](const std::function<void(const Pixels &)> &draw) {
            std::vector<QRgb> memory(100 * 102, qRgb(0, 0, 0));
            draw({memory.data() + 100, 100, 100});
            double ink = 0;
            for (const QRgb pixel : memory)
                ink += qGreen(pixel) / 255.0;
            return ink;
        };
        const QRgb white = qRgb(255, 255, 255);
        for (const QLineF line : {QLineF(10, 10, 90, 70), QLineF(70, 90, 10, 10), QLineF(50.3, -40, 50.3, 300)}) {
            const double ink = inkOf([&](const Pixels &pixels) { pixels.stroke(line, 1.5, 0, white); });
            QVERIFY2(std::abs(ink - 150) < 2, qPrintable(QString::number(ink)));
        }
        const std::array corners{QPointF(80, 20), QPointF(120, 20), QPointF(80, 60)};
        QVERIFY(std::abs(inkOf([&](const Pixels &pixels) { pixels.fillTriangle(corners, white); }) - 600) < 10);
    }

    void drawsArrowsWithEndsOffScreen()
    {
        ViewState state = smallRun();
        state.visible = {540 * us, 560 * us};
        const Arrows arrows = layerOf(state, 400).arrows;
        QCOMPARE(arrows.arrows.size(), 1U);
        QVERIFY(!arrows.arrows[0].hasHead);
        QCOMPARE(qRound(arrows.arrows[0].line.dx()), columns);
        QCOMPARE(arrows.note(), "");
    }

    void bundlesThenBursts()
    {
        const auto sum = [](const auto &things) {
            std::uint64_t count = 0;
            for (const auto &thing : things)
                count += thing.count;
            return count;
        };
        QCOMPARE(layerOf(chattyRun(20, us), 400).arrows.arrows.size(), 40U);

        const Arrows bundled = layerOf(chattyRun(2000, us), 400).arrows;
        QVERIFY(bundled.arrows.size() < 400);
        QCOMPARE(sum(bundled.arrows), 4000U);
        QCOMPARE(bundled.arrows[0].bytes, static_cast<std::int64_t>(10 * bundled.arrows[0].count));
        QVERIFY(bundled.note().contains("of 4,000 messages shown"));

        ViewState dense = chattyRun(40'000, us);
        const LaneLayer layer = layerOf(dense, 400);
        const Arrows &bursts = layer.arrows;
        QVERIFY(bursts.arrows.empty());
        QCOMPARE(sum(bursts.bursts), 80'000U);
        QVERIFY(bursts.note().startsWith("0 of 80,000 messages shown"));
        QVERIFY(toolTipOf(dense, bursts.bursts[0]).contains(QString::number(bursts.bursts[0].count)));

        dense.selection = *stateAt(*dense.trace, 0, 0);
        const Arrows selected = layerOf(dense, 400).arrows;
        QVERIFY(!selected.arrows.empty());
        QCOMPARE(sum(selected.arrows), selected.arrows.size());
    }

    void flagsBackwardArrows()
    {
        const ViewState state = chattyRun(1, -50 * us);
        const Arrows arrows = layerOf(state, 400).arrows;
        QVERIFY(arrows.arrows.at(0).line.dx() < 0);
        QVERIFY(arrows.note().contains("clock skew"));
        QVERIFY(toolTipOf(state, arrows.arrows[0]).contains("Clock skew"));
    }

    void findsWhatIsUnderThePointer()
    {
        const ViewState state = smallRun();
        const LaneLayer layer = layerOf(state, 400);
        const TimelineFrame &frame = layer.frame;
        const auto at = [&](QPointF point) { return targetAt(state, frame, &layer, point); };
        QCOMPARE(std::get<State>(at(pointOf(frame, 3, 250 * us))).begin, 100 * us);
        QCOMPARE(std::get<InstantMark>(at({frame.axis.x(800 * us), frame.y(stripOf(frame, 3).top + 2)})).lane, 3U);
        const QPointF midway = (pointOf(frame, 0, 520 * us) + pointOf(frame, 2, 580 * us)) / 2;
        QCOMPARE(std::get<Arrow>(at(midway)).first.to, 2U);
        QVERIFY(std::holds_alternative<std::monostate>(at({500, TimelineFrame::rulerHeight + 5})));

        const Target summary = at(pointOf(frame, 4, 800 * us));
        QCOMPARE(std::get<State>(selectionOf(state, summary)).name, nameId(state, "<b>tiny"));
        const QString tip = toolTipOf(state, summary);
        QVERIFY2(tip.contains("10 states") && tip.contains("50.0%") && tip.contains("&lt;b&gt;tiny"), qPrintable(tip));
    }

    void snapsToEdges()
    {
        const ViewState state = smallRun();
        const TimelineFrame frame = frameOf(state, 400);
        QCOMPARE(snappedTime(state, frame, pointOf(frame, 1, 104 * us), true), 100 * us);
        QCOMPARE(snappedTime(state, frame, pointOf(frame, 1, 104 * us), false), 104 * us);
        QCOMPARE(snappedTime(state, frame, pointOf(frame, 1, 120 * us), true), 120 * us);
    }

    void exportFitsLanesAndKeepsText()
    {
        const auto pictureOf = [](const ViewState &state) {
            return Picture{{800, 300},
                           [state](QPainter &painter) { paintTimeline(painter, state, {0, 0, 800, 300}, 120, 0); }};
        };
        const ViewState many = flatRun(200, [](int rank) { return rank == 199 ? "MPI_Wait" : "work"; });
        QCOMPARE(renderPicture(pictureOf(many)).pixel(400, 299), colourOf(many, "MPI_Wait"));

        const QTemporaryDir folder;
        const auto svgOf = [&](const ViewState &state) {
            writePicture(pictureOf(state), folder.filePath("a.svg").toStdString(), PictureFormat::Svg);
            QFile file(folder.filePath("a.svg"));
            return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
        };
        const QByteArray small = svgOf(smallRun());
        QVERIFY(small.contains(">compute</text>"));
        QVERIFY(small.contains(">rank 3</text>"));
        QVERIFY(svgOf(chattyRun(100'000, us)).size() < 2 * svgOf(chattyRun(20'000, us)).size());
    }
};

QTEST_MAIN(TestTimelinePicture)
#include "tst_timeline_picture.moc"
