#include "tests/support/lockstep_run.h"
#include "tests/views/shown_panel.h"
#include "views/breakdown/process_canvas.h"
#include "views/common/viewport.h"
#include "views/histogram/name_chooser.h"
#include "views/panel/busy_veil.h"
#include "views/steps/step_map_canvas.h"
#include "views/steps/step_map_panel.h"
#include "views/steps/steps_canvas.h"
#include "views/steps/steps_panel.h"
#include "views/summary/summary_canvas.h"
#include "views/summary/summary_panel.h"
#include "views/timeline/ruler_steps.h"
#include "views/timeline/timeline_actions.h"

#include <QApplication>
#include <QClipboard>
#include <QRegularExpression>
#include <QTest>

#include <random>

using namespace wideshot;

namespace {

constexpr Time ms = 1'000'000;

// MPI_Init, then steps in which the last rank takes twice as long as the others, and in one of them ten times.
ViewState slowRun(LaneId ranks, int steps, int slowStep)
{
    LockstepRun run(ranks);
    run.work("MPI_Init", 20 * ms);
    for (int step = 0; step < steps; ++step) {
        run.within("step", [&] {
            run.work("<b>solve", [&](LaneId rank) {
                return rank + 1 < ranks ? 10 * ms : step == slowStep ? 100 * ms : 20 * ms;
            });
            run.meet();
        });
    }
    return {run.finish(), Theme::light()};
}

template <typename Kind, typename Canvas>
struct ShownCanvas : Shown<Kind>
{
    Canvas *canvas = this->panel.template findChild<Canvas *>();

    explicit ShownCanvas(ViewState run) : Shown<Kind>(std::move(run), {1000, 250}) {}
};
using ShownSummary = ShownCanvas<SummaryPanel, SummaryCanvas>;
using ShownMap = ShownCanvas<StepMapPanel, StepMapCanvas>;
using ShownSteps = ShownCanvas<StepsPanel, StepsCanvas>;

bool hasColour(const QImage &image, const QRect &area, const QColor &colour)
{
    for (int y = area.top(); y <= area.bottom(); ++y) {
        for (int x = area.left(); x <= area.right(); ++x) {
            if (image.pixel(x, y) == colour.rgb())
                return true;
        }
    }
    return false;
}

} // namespace

class SummaryTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void findingLeadsToItsMoment()
    {
        ShownSummary shown(slowRun(3, 20, 6));
        const Diagnosis *before = shown.panel.diagnosis();
        QCOMPARE(before->findings.size(), 2);
        QTest::mouseClick(shown.canvas->viewport(), Qt::LeftButton, {}, shown.canvas->findingRect(0).center());
        QCOMPARE(shown.selectedName(), "<b>solve");
        QCOMPARE(std::get<State>(shown.state.selection).duration(), 100 * ms);
        QVERIFY(shown.state.visible.length() < shown.state.trace->duration);
        shown.settle();
        QCOMPARE(shown.panel.diagnosis(), before);
        QVERIFY(shown.panel.caption().startsWith("Whole run"));

        QTest::keyClick(shown.canvas, Qt::Key_Down);
        QTest::keyClick(shown.canvas, Qt::Key_Return);
        QCOMPARE(shown.selectedName(), "MPI_Init");
    }

    void keepsSelectedAreaWhileLeading()
    {
        ShownSummary shown(slowRun(3, 20, 0));
        shown.viewport.setSelection(Scope{{200 * ms, 400 * ms}, {0, 1, 2}});
        shown.settle();
        const Diagnosis *ofArea = shown.panel.diagnosis();
        QCOMPARE(ofArea->findings.size(), 1);
        QCOMPARE(ofArea->division->total(), 3 * 200 * ms);
        QTest::keyClick(shown.canvas, Qt::Key_Return);
        shown.settle();
        QCOMPARE(shown.selectedName(), "<b>solve");
        QCOMPARE(shown.panel.diagnosis(), ofArea);
        QVERIFY(shown.panel.caption().startsWith("Selection: 200 ms to 400 ms"));

        shown.viewport.setSelection({});
        shown.settle();
        QCOMPARE(shown.panel.diagnosis()->findings.size(), 2);
    }

    void spareRoomHasABarForEachRank()
    {
        ShownSummary shown(slowRun(3, 20, 6));
        QVERIFY(!shown.canvas->chart().isVisible());
        shown.panel.resize(1000, 600);
        QTRY_VERIFY(shown.canvas->chart().isVisible());
        QCOMPARE(shown.canvas->chart().bars()->keyOf(2).value_or(0) / ms, (19 * 20) + 100);
        QVERIFY(shown.canvas->chart().y() > shown.canvas->findingRect(1).bottom());
        shown.panel.resize(1900, 250);
        QTRY_VERIFY(shown.canvas->chart().x() > shown.canvas->findingRect(0).right());
        QVERIFY(shown.canvas->chart().isVisible());
    }

    void slowWorkFadesWhatIsOutOfDate()
    {
        QWidget covered;
        bool isBusy = true;
        auto *veil = new BusyVeil(covered, [&] { return isBusy; });
        covered.show();
        veil->watch();
        QVERIFY(!veil->isVisible());
        QTRY_VERIFY(veil->isVisible());
        QCOMPARE(veil->size(), covered.size());
        isBusy = false;
        QTRY_VERIFY(!veil->isVisible());
    }

    void summaryIsCopiedAndExported()
    {
        ShownSummary shown(slowRun(3, 20, 6));
        shown.canvas->setFocus();
        QTest::keyClick(shown.canvas, Qt::Key_C, Qt::ControlModifier);
        QVERIFY(QApplication::clipboard()->text().contains("The straggler is rank 2"));
        QCOMPARE(shown.panel.tableMaker()({})->rowCount(), 2);
        for (const QSize size : {QSize(1600, 900), QSize(500, 300)}) {
            const QImage image = renderPicture(shown.panel.pictureMaker()(size, 1, {}));
            QVERIFY(hasColour(image, image.rect(), Palette::categoryColour(Category::Synchronization, Theme::light())));
        }
    }

    void slowStepStandsOutAmongMany()
    {
        ShownSteps shown(slowRun(2, 100'000, 61'234));
        const StepChart::Bar &bar = *shown.canvas->chart()->barOf(61'234);
        const QImage image = shown.canvas->grab().toImage();
        const int x = static_cast<int>(bar.left);
        const QColor warning = shown.state.theme.warning;
        QVERIFY(hasColour(image, {x, image.height() / 2, 1, 1}, warning));
        QVERIFY(!hasColour(image, {0, 30, x - 6, image.height() - 30}, warning));

        QTest::mouseClick(shown.canvas, Qt::LeftButton, {}, {x + 2, image.height() / 2});
        QCOMPARE(shown.selectedName(), "step");
        QCOMPARE(std::get<State>(shown.state.selection).duration() / ms, 100);
        shown.settle();
        QCOMPARE(shown.panel.steps()->steps.size(), 100'000);

        QTest::keyClick(shown.canvas, Qt::Key_Plus);
        QCOMPARE(shown.canvas->shown().size(), 50'000);
        QVERIFY(shown.canvas->shown().contains(61'234));
        QTest::keyClick(shown.canvas, Qt::Key_Home);
        QCOMPARE(shown.canvas->shown().size(), 100'000);
    }

    void stepsAreWalkedByKeys()
    {
        ShownSteps shown(slowRun(3, 20, 6));
        shown.canvas->setFocus();
        QTest::keyClick(shown.canvas, Qt::Key_PageDown);
        QCOMPARE(std::get<State>(shown.state.selection).begin, shown.panel.steps()->steps[6].range.begin);
        QTest::keyClick(shown.canvas, Qt::Key_Left);
        QCOMPARE(std::get<State>(shown.state.selection).begin, shown.panel.steps()->steps[5].range.begin);
    }

    void mapLeadsToTheOneSlowCellAmongMany()
    {
        ShownMap shown(slowRun(150, 600, 345));
        auto *chooser = shown.panel.findChild<NameChooser *>();
        QTest::keyClicks(chooser, "solve");
        QTest::keyClick(chooser, Qt::Key_Return);
        QTRY_VERIFY(chooser->name());
        shown.settle();
        const QPoint slow(345, 149);
        const QPoint point = shown.canvas->grid()->rectOf(slow).center();
        QCOMPARE(colourAt(*shown.canvas, point), HeatScale::colourOf(HeatScale::shadeCount - 1, Theme::light()).rgb());
        const QString tip = plain(shown.canvas->toolTipAt(point));
        QVERIFY2(tip.contains(QRegularExpression("Step 346 on rank 149.*<b>solve 100 ms.*10.0 ms")), qPrintable(tip));
        shown.click(*shown.canvas, point);
        QCOMPARE(shown.selected().lane, 149);
        QCOMPARE(shown.selected().duration() / ms, 100);
        shown.press(Qt::Key_Up);
        QCOMPARE(shown.selected().lane, 148);

        shown.drag(*shown.canvas, point - QPoint(20, 20), point + QPoint(20, 0));
        QVERIFY(shown.canvas->grid()->window().contains(slow) && shown.canvas->grid()->window().width() < 50);
        shown.press(Qt::Key_Home);
        QCOMPARE(shown.canvas->grid()->window(), QRect(0, 0, 600, 150));
    }

    void theMapFollowsASelectedStateButNotItsOwnCells()
    {
        ShownMap shown(slowRun(2, 4, 1));
        const auto *chooser = shown.panel.findChild<NameChooser *>();
        shown.viewport.revealRange({22 * ms, 24 * ms}, 1);
        shown.settle();
        QCOMPARE(chooser->text(), "<b>solve");
        const QPoint point = shown.canvas->grid()->rectOf(QPoint(2, 0)).center();
        QVERIFY(plain(shown.canvas->toolTipAt(point)).contains("<b>solve 10.0 ms"));
        shown.click(*shown.canvas, point);
        QCOMPARE(shown.selected().lane, 0);
        QCOMPARE(chooser->text(), "<b>solve");
    }

    void keysGoFromStepToStep()
    {
        Shown<StepsPanel> shown(slowRun(2, 3, 1), {1000, 200}, ShownIn::WindowWithTimeline);
        QTRY_VERIFY(shown.timeline->commands().action(TimelineCommand::NextStep)->isEnabled());
        const auto stepsInSight = [&] {
            QString numbers;
            for (const StepTimes &step : shown.panel.steps()->steps) {
                if (shown.state.visible.begin <= step.range.begin && step.range.end <= shown.state.visible.end)
                    numbers += QString::number(step.number);
            }
            return numbers;
        };
        QString visited;
        for (const auto modifier :
             {Qt::NoModifier, Qt::NoModifier, Qt::NoModifier, Qt::NoModifier, Qt::ShiftModifier}) {
            shown.press(Qt::Key_N, modifier);
            visited += stepsInSight();
        }
        QCOMPARE(visited, "12332");
        shown.viewport.zoom(0.1, std::midpoint(shown.state.visible.begin, shown.state.visible.end));
        shown.press(Qt::Key_N, Qt::ShiftModifier);
        QCOMPARE(stepsInSight(), "1");
    }

    void rulerIsTrueToItsSteps()
    {
        std::mt19937_64 random(1);
        StepIndex index;
        for (Time end = 0; index.steps.size() < 1'000'000;) {
            const Time begin = end + (random() % 100'000 == 0 ? 1'000'000 : 0);
            end = begin + 1 + static_cast<Time>(random() % (random() % 1000 == 0 ? 10'000 : 100));
            index.bands.push_back({{begin, end}, index.steps.size()});
            index.steps.push_back({.number = std::ssize(index.steps) + 1, .range = {begin, end}});
        }
        for (int round = 0; round < 100; ++round) {
            const Time length = index.steps.back().range.end >> (round % 20);
            const auto begin = static_cast<Time>(random() % (index.steps.back().range.end - length + 1));
            const TimeAxis axis({begin, begin + length}, 100, 1000);
            const RulerSteps ruler(index, axis, 70);
            QVERIFY(ruler.bars.size() <= 1000);
            double free = 100;
            for (const RulerSteps::Label &label : ruler.labels) {
                const TimeRange step = index.steps[label.number - 1].range;
                QVERIFY(label.isAtBegin ? std::abs(axis.x(step.begin) - label.left) <= 1
                                        : step.contains(axis.time(label.left + 1)));
                QVERIFY(label.left + 1 + (1 / axis.timePerPixel()) >= std::exchange(free, label.left + 70) &&
                        free <= 1101);
            }
            for (int x = 103; x < 1097; x += 7) {
                const auto next = std::ranges::upper_bound(index.steps, axis.time(x - 2), {},
                                                           [](const RunStep &step) { return step.range.end; });
                const bool hasBar =
                    std::ranges::any_of(ruler.bars, [&](const auto &bar) { return bar.left <= x && x < bar.right; });
                if (next->range.begin > axis.time(x + 3))
                    QVERIFY(!hasBar);
                else if (next->range.begin <= axis.time(x - 2) && next->range.end > axis.time(x + 3))
                    QVERIFY(hasBar);
            }
            QVERIFY(round % 20 > 3 || ruler.labels.size() >= 3);
        }
    }

    void userChoosesTheStep()
    {
        ShownSteps shown(slowRun(3, 20, 6));
        auto *chooser = shown.panel.findChild<NameChooser *>();
        QTest::keyClicks(chooser, "allred");
        QTest::keyClick(chooser, Qt::Key_Return);
        QTRY_VERIFY(shown.panel.steps()->overview.starts_with("20 steps of MPI_Allreduce"));
        QCOMPARE(shown.panel.tableMaker()({})->rowCount(), 20);
    }
};

QTEST_MAIN(SummaryTest)
#include "tst_summary.moc"
