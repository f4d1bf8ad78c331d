#include "tests/views/counter_runs.h"
#include "views/common/latest_job.h"
#include "views/common/qt_text.h"
#include "views/common/top_names.h"
#include "views/common/viewport.h"

#include <QSemaphore>
#include <QSignalSpy>
#include <QTest>
#include <QTextDocumentFragment>
#include <QThread>
#include <QThreadPool>

#include <random>

using namespace wideshot;

class TestViewCommon : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void axisKeepsNanosecondsLateInALongRun()
    {
        const Time begin = maxTime - 1000;
        const TimeAxis axis({begin, begin + 100}, 50, 1000);
        QCOMPARE(axis.x(begin + 37), 420.0);
        QCOMPARE(axis.time(420), begin + 37);
        QVERIFY(axis.x(0) > -20'000 && axis.x(0) < 0);
        QVERIFY(axis.exactX(0) < -1e18);
        QCOMPARE(axis.columnOf(0), -1);
        QCOMPARE(axis.columnOf(maxTime), 1000);
        QVERIFY(TimeAxis({0, maxTime}, 0, 1).time(1e9) > maxTime);
    }

    void columnsHoldTheirTimesAndSurviveAPan()
    {
        std::mt19937_64 random(1);
        for (int round = 0; round < 200; ++round) {
            const auto length = static_cast<Time>(10 + random() % (Time{1} << (4 + round % 50)));
            const auto begin = static_cast<Time>(random() % (maxTime / 2));
            const double ratio = 1 + (round % 3) * 0.5;
            const TimeAxis axis({begin, begin + length}, 30, 200, ratio);
            const std::vector<Time> edges = axis.columnEdges();
            QCOMPARE(edges.size(), 200 * ratio + 1);
            QVERIFY(std::ranges::is_sorted(edges) && edges.front() <= begin && edges.back() >= begin + length);

            const Time time = begin + static_cast<Time>(random() % length);
            const int column = axis.columnOf(time);
            QVERIFY(edges[column] <= time && time < edges[column + 1]);
            QVERIFY(axis.columnRange(column).contains(time));
            QVERIFY(std::abs(axis.x(time) - axis.columnX(column)) <= 1.51 * axis.columnWidth());

            const Time moved = begin + static_cast<Time>(random() % (length / 2));
            const std::vector<Time> panned = TimeAxis({moved, moved + length}, 30, 200, ratio).columnEdges();
            QVERIFY(std::binary_search(edges.begin(), edges.end(), panned[1]));
            QVERIFY(std::binary_search(edges.begin(), edges.end(), panned[60]));
        }
    }

    void ruler_data()
    {
        QTest::addColumn<Time>("begin");
        QTest::addColumn<Time>("end");
        QTest::addColumn<bool>("hasOffset");
        QTest::addColumn<QString>("labels");
        const Time second = 1'000'000'000;
        QTest::newRow("from the start") << Time{0} << 1600 * us << false << "0, 0.5 ms, 1.0 ms, 1.5 ms";
        QTest::newRow("short labels need no offset") << 11 * second << 14 * second << false << "11 s, 12 s, 13 s, 14 s";
        QTest::newRow("deep in a run") << 12 * second + 1030 * us << 12 * second + 1090 * us << true
                                       << "+40 µs, +60 µs, +80 µs";
        QTest::newRow("nanoseconds") << second + 3 << second + 15 << true << "+5 ns, +10 ns, +15 ns";
    }
    void ruler()
    {
        QFETCH(Time, begin);
        QFETCH(Time, end);
        const Ruler ruler(TimeAxis({begin, end}, 0, 400), 100);
        QStringList labels;
        for (const Ruler::Tick &tick : ruler.ticks)
            labels << QString::fromStdString(tick.label);
        QTEST(labels.join(", "), "labels");
        QTEST(!ruler.offset.empty(), "hasOffset");
        QCOMPARE(ruler.step % ruler.minorStep, 0);
    }

    void visibleRangeStaysInTheRun()
    {
        Viewport viewport(smallRun());
        const TimeRange whole = viewport.trace().range();
        viewport.setVisible({-100, 100});
        QCOMPARE(viewport.state().visible, (TimeRange{0, 200}));
        viewport.pan(std::numeric_limits<Time>::max());
        QCOMPARE(viewport.state().visible, (TimeRange{whole.end - 200, whole.end}));
        viewport.zoom(1e-30, whole.end);
        QCOMPARE(viewport.state().visible.length(), 10);
        viewport.zoom(1.001, whole.end);
        QCOMPARE(viewport.state().visible.length(), 11);
        viewport.zoom(1e30, 0);
        QCOMPARE(viewport.state().visible, whole);
    }

    void zoomKeepsItsCentreInPlace()
    {
        Viewport viewport(smallRun());
        viewport.setVisible({1000, 2000});
        viewport.zoom(0.5, 1200);
        QCOMPARE(viewport.state().visible, (TimeRange{1100, 1600}));
    }

    void historyHasOneStepForEachGesture()
    {
        Viewport viewport(smallRun());
        viewport.setVisible({0, 1000});
        viewport.beginGesture();
        viewport.pan(10);
        viewport.pan(10);
        viewport.endGesture();
        viewport.beginGesture();
        viewport.pan(500);
        viewport.abortGesture();
        QCOMPARE(viewport.state().visible.begin, 20);

        viewport.undoZoom();
        QCOMPARE(viewport.state().visible.begin, 0);
        viewport.undoZoom();
        QCOMPARE(viewport.state().visible, viewport.trace().range());
        QVERIFY(!viewport.canUndoZoom());
        viewport.redoZoom();
        QCOMPARE(viewport.state().visible, (TimeRange{0, 1000}));
        QVERIFY(viewport.canRedoZoom());
        viewport.pan(1);
        QVERIFY(!viewport.canRedoZoom());
    }

    void aScrollEndsAtAnyOtherChange()
    {
        Viewport viewport(smallRun());
        viewport.setVisible({0, 1000});
        viewport.continueScroll();
        viewport.pan(10);
        viewport.pan(100);
        viewport.continueScroll();
        viewport.pan(1000);
        for (const Time begin : {110, 10, 0}) {
            viewport.undoZoom();
            QCOMPARE(viewport.state().visible.begin, begin);
        }
    }

    void aScrollIsOneStep()
    {
        Viewport viewport(smallRun());
        viewport.setVisible({0, 1000});
        for (int notch = 0; notch < 100; ++notch) {
            viewport.continueScroll();
            viewport.pan(10);
        }
        int steps = 0;
        for (; viewport.state().visible.begin > 0; ++steps)
            viewport.undoZoom();
        QVERIFY(steps >= 1 && steps < 10); // one, unless the machine stalled between two notches
    }

    void settingWhatIsSetEmitsNothing()
    {
        Viewport viewport(counterRun(2));
        std::vector<std::unique_ptr<QSignalSpy>> spies;
        const QMetaObject &meta = Viewport::staticMetaObject;
        for (int index = meta.methodOffset(); index < meta.methodCount(); ++index)
            spies.push_back(std::make_unique<QSignalSpy>(&viewport, meta.method(index)));
        const auto signalCount = [&] {
            qsizetype count = 0;
            for (const auto &spy : spies)
                count += spy->size();
            return count;
        };
        LaneArrangement lanes = viewport.state().lanes;
        lanes.hidden = {1};
        const std::vector<std::function<void()>> changes{[&] { viewport.setVisible({5, 500}); },
                                                         [&] { viewport.setSelection(Scope{{1, 2}, {0}}); },
                                                         [&] { viewport.setMarks({{{1, 2}, "mark"}}); },
                                                         [&] { viewport.setLanes(lanes); },
                                                         [&] { viewport.setGraphs({}); },
                                                         [&] { viewport.setShowsMessages(false); },
                                                         [&] { viewport.setShowsInstants(false); },
                                                         [&] { viewport.setTheme(Theme::dark()); },
                                                         [&] { viewport.setNameStyles({{0, {.isHidden = true}}}); },
                                                         [&] { viewport.setHover(7); },
                                                         [&] { viewport.setMargins(1, 2); }};
        for (const auto &change : changes) {
            const qsizetype before = signalCount();
            change();
            const qsizetype after = signalCount();
            QVERIFY(after > before);
            change();
            QCOMPARE(signalCount(), after);
        }
    }

    void revealingDepthsEndsFitting()
    {
        ViewState state = smallRun();
        state.lanes.expanded.clear();
        state.lanes.fitsAll = true;
        Viewport viewport(state);
        viewport.reveal(stateOfEvent(*state.trace, 0, 0));
        QVERIFY(viewport.state().lanes.expanded.contains(0));
        QVERIFY(!viewport.state().lanes.fitsAll);
    }

    void scopeIsTheSelectedAreaOrWhatIsInSight()
    {
        Viewport viewport(smallRun());
        LaneArrangement lanes = viewport.state().lanes;
        lanes.order = {4, 3, 2, 1, 0};
        lanes.hidden = {1};
        lanes.filter = "^a$"; // the host of lanes 0 to 2
        viewport.setLanes(lanes);
        viewport.setVisible({0, 500});
        QCOMPARE(viewport.state().shownLanes(), (std::vector<LaneId>{2, 0}));
        QCOMPARE(viewport.state().scope(), (Scope{{0, 500}, {0, 2}}));

        viewport.setSelection(Scope{{7, 9}, {2}});
        const QSignalSpy changes(&viewport, &Viewport::scopeChanged);
        viewport.pan(100);
        QCOMPARE(viewport.state().scope(), (Scope{{7, 9}, {2}}));
        QCOMPARE(changes.size(), 0);
    }

    void revealMovesOnlyIfItMust()
    {
        Viewport viewport(smallRun());
        const Trace &trace = viewport.trace();
        const State call = *stateAt(trace, trace.lanes[2].firstStack, 550 * us);
        const QSignalSpy revealed(&viewport, &Viewport::laneRevealed);
        viewport.reveal(call);
        QCOMPARE(viewport.state().visible, trace.range());
        QCOMPARE(viewport.selectedRange(), (TimeRange{500 * us, 600 * us}));
        QCOMPARE(revealed.size(), 1);

        viewport.setVisible({0, 200 * us});
        viewport.reveal(call);
        QCOMPARE(viewport.state().visible, (TimeRange{450 * us, 650 * us}));

        viewport.reveal(*stateAt(trace, trace.lanes[4].firstStack, 800 * us));
        QVERIFY(viewport.state().visible.contains(800 * us) && viewport.state().visible.length() < 5 * us);
    }

    void revealShowsTheLaneAndItsDepths()
    {
        ViewState state = smallRun();
        state.lanes.hidden = {1, 3};
        state.lanes.filter = "rank 0";
        state.lanes.foldedHosts = {"b"};
        Viewport viewport(state);
        viewport.reveal(*stateAt(viewport.trace(), viewport.trace().lanes[3].firstStack, 0));
        QCOMPARE(viewport.state().shownLanes(), (std::vector<LaneId>{0, 2, 3, 4}));
        QVERIFY(viewport.state().lanes.foldedHosts.empty());
        QCOMPARE(viewport.state().lanes.expanded, std::set<LaneId>{3});
    }

    void opensToSuitTheRun()
    {
        const ViewState few(counterRun(4).trace, Theme::light());
        QCOMPARE(few.lanes.expanded.size(), 4);
        QCOMPARE(few.graphs, (std::vector<CounterGraph>{{"power", Quantity::Value}, {"sent", Quantity::Rate}}));
        const ViewState many(flatRun(64).trace, Theme::light());
        QVERIFY(many.lanes.expanded.empty());
        QCOMPARE(many.shownLanes().size(), 64);
    }

    void opensWithoutLanesThatShowNoWork()
    {
        for (const bool hasWork : {false, true}) {
            RunWriter run;
            if (hasWork)
                run.state(run.addLane(0), "work", 0, 10);
            LaneWriter &overview = run.addLane(1);
            overview.kind = LaneKind::Overview;
            run.state(overview, "recording", 0, 10);
            QCOMPARE(run.finish().scope().lanes, std::vector<LaneId>{0});
        }
    }

    void theTwoLargestNamesLookUnlike()
    {
        for (int pair = 0; pair < 30; ++pair) {
            RunWriter run;
            LaneWriter &lane = run.addLane(0);
            const std::string other = "f" + std::to_string(pair);
            run.state(lane, "solve", 0, 500 * us);
            run.state(lane, other, 500 * us, 900 * us);
            run.state(lane, "MPI_Wait", 900 * us, 1000 * us);
            const ViewState state = run.finish();
            const auto grey = [&](const std::string &name) {
                return qGray(state.palette->colour(nameId(state, name)));
            };
            QVERIFY(std::abs(grey("solve") - grey(other)) > 20);
        }
    }

    void onlyCommunicationIsRed()
    {
        const auto isRed = [](QColor colour) {
            return colour.hsvSaturationF() > 0.3 && (colour.hsvHue() < 15 || colour.hsvHue() > 345);
        };
        for (const bool hasCategories : {false, true}) {
            RunWriter run;
            LaneWriter &lane = run.addLane(0);
            for (Time index = 0; index < 600; ++index) {
                const std::string name = (hasCategories && index % 2 == 0 ? "MPI_" : "f") + std::to_string(index);
                run.state(lane, name, index, index + 1);
            }
            const auto trace = run.finish().trace;
            for (const Theme &theme : {Theme::light(), Theme::dark()}) {
                const Palette palette(trace, theme);
                std::set<QRgb> colours;
                for (NameId name = 0; name < trace->names.size(); ++name) {
                    QCOMPARE(isRed(palette.colour(name)), trace->names[name].category == Category::Communication);
                    colours.insert(palette.colour(name));
                }
                QVERIFY(colours.size() > 20);
                QVERIFY(qGray(Palette::categoryColour(Category::Computation, theme)) >
                        qGray(Palette::categoryColour(Category::Communication, theme)) + 20);
            }
        }
    }

    void stylesRecolourRenameAndHide()
    {
        ViewState state = smallRun();
        const NameId compute = nameId(state, "compute");
        const NameId main = nameId(state, "main");
        state.palette = std::make_shared<Palette>(
            state.trace, Theme::light(),
            std::map<NameId, NameStyle>{{compute, {.isHidden = true}}, {main, {.colour = 0x123456, .label = "a\nb"}}});
        QCOMPARE(state.palette->colour(main), 0xff123456);
        QCOMPARE(state.palette->label(main), "a\\nb");

        QVERIFY(!state.palette->hasShares(0));
        ColumnShares shares;
        state.palette->shares(0).measure(*state.trace, std::array<Time, 2>{200 * us, 300 * us}, shares);
        QVERIFY(state.palette->hasShares(0));
        QCOMPARE(state.palette->groupColour(shares.stretches.at(0).group), 0xff123456);
        const std::vector<NameTime> names = topNames(state, {state.trace->range(), {0}});
        QCOMPARE(names.size(), 2);
        QCOMPARE(names.front().name, main);
        QCOMPARE(names.front().time, 900 * us);
    }

    void namesStayText()
    {
        const QString name = "<img src=x>&amp; %1";
        QCOMPARE(QTextDocumentFragment::fromHtml(plainToolTip(name)).toPlainText(), name);
        QVERIFY(QTextDocumentFragment::fromHtml(swatchRow(0, name, "1")).toPlainText().contains(name));
        QCOMPARE(menuText("a&b"), "a&&b");
        QVERIFY(htmlText(QString(100'000, u'x')).size() < 400);
    }

    void jobDeliversOnlyTheLatest()
    {
        LatestJob job;
        QSemaphore started;
        std::vector<int> delivered;
        const auto deliver = [&](int result) {
            QCOMPARE(QThread::currentThread(), thread());
            delivered.push_back(result);
        };
        job.start(
            [&](const std::stop_token &stop) {
                started.release();
                while (!stop.stop_requested())
                    QThread::yieldCurrentThread();
                return 1;
            },
            deliver);
        started.acquire();
        job.start([](const std::stop_token &) { return 2; }, deliver);
        job.start([](const std::stop_token &) { return 3; }, deliver);
        QTRY_VERIFY(!job.isRunning());
        QCOMPARE(delivered, std::vector{3});
    }

    void jobReportsFailureAndMayBeOutlived()
    {
        auto job = std::make_unique<LatestJob>();
        const QSignalSpy failures(job.get(), &LatestJob::failed);
        bool isDelivered = false;
        const auto deliver = [&](bool) { isDelivered = true; };
        job->start([](const std::stop_token &) -> bool { throw std::runtime_error("no luck"); }, deliver);
        QTRY_COMPARE(failures.size(), 1);
        QCOMPARE(failures.front().front(), "no luck");

        QSemaphore isGone;
        job->start([&](const std::stop_token &) { return isGone.tryAcquire(1, 60'000); }, deliver);
        job.reset();
        isGone.release();
        QThreadPool::globalInstance()->waitForDone();
        QCoreApplication::processEvents();
        QVERIFY(!isDelivered);
    }

    void aPauseHoldsJobsBack()
    {
        LatestJob kept;
        LatestJob cancelled;
        std::atomic<int> sum = 0;
        const auto add = [&](LatestJob &job, int amount) {
            job.start([&sum, amount](const std::stop_token &) { return sum += amount; }, [](int) {});
        };
        auto first = std::make_unique<JobPause>(nullptr);
        auto second = std::make_unique<JobPause>(nullptr);
        add(kept, 1);
        add(kept, 10);
        add(cancelled, 100);
        cancelled.cancel();
        add(*std::make_unique<LatestJob>(), 1000);
        first.reset();
        QThreadPool::globalInstance()->waitForDone();
        QVERIFY(sum == 0 && kept.isRunning());
        second.reset();
        QTRY_VERIFY(!kept.isRunning());
        QCOMPARE(sum.load(), 10);
    }
};

QTEST_MAIN(TestViewCommon)
#include "tst_view_common.moc"
