#include "tests/support/lockstep_run.h"
#include "tests/views/shown_panel.h"
#include "views/breakdown/process_canvas.h"
#include "views/common/viewport.h"
#include "views/histogram/name_chooser.h"
#include "views/panel/busy_veil.h"
#include "views/steps/steps_canvas.h"
#include "views/steps/steps_panel.h"
#include "views/summary/summary_canvas.h"
#include "views/summary/summary_panel.h"

#include <QApplication>
#include <QClipboard>
#include <QTest>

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
            const QImage image = renderPicture(shown.panel.pictureMaker()(size, 1));
            QVERIFY(hasColour(image, image.rect(), Palette::categoryColour(Category::Synchronization, false)));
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
