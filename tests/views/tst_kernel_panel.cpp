#include "tests/loaders/tau_testing.h"
#include "tests/support/recorded_run.h"
#include "tests/views/shown_panel.h"
#include "views/common/kernel_parts.h"
#include "views/kernel/kernel_canvas.h"
#include "views/kernel/kernel_panel.h"
#include "views/legend/legend_table.h"
#include "views/profile/profile_panel.h"
#include "views/timeline/lane_names.h"
#include "views/timeline/timeline_actions.h"

#include <QAbstractItemView>
#include <QComboBox>

using namespace wideshot;

namespace {

std::string firstRowOf(Panel &panel, const std::vector<std::string_view> &keys)
{
    const std::string rows = listed(Cells(panel.tableMaker()({})), keys);
    return rows.substr(0, rows.find(';'));
}

// From the top, each once.
QStringList toolTipsOf(const KernelCanvas &canvas)
{
    QStringList tips;
    for (int y = 0; y < canvas.height(); ++y)
        tips.append(plain(canvas.toolTipAt({200, y})));
    tips.removeDuplicates();
    tips.removeAll(QString());
    return tips;
}

int pixelsOf(const QImage &image, QRgb colour)
{
    const auto *pixels = reinterpret_cast<const QRgb *>(image.constBits());
    return static_cast<int>(std::count(pixels, pixels + (image.sizeInBytes() / 4), colour));
}

QRgb colourOf(KernelGroup group)
{
    return kernelPartColour(static_cast<std::size_t>(group), Theme::light());
}

// Lanes 0 to 2 are of rank 0, 3 to 5 of rank 1, which was only sampled, and 6 and 7 of rank 2.
ViewState recordedState()
{
    using enum LaneKind;
    RecordedRun run;
    run.write(0, Thread, "0 save 6000 / 6000 solve 10000 /");
    run.write(0, Sampled, "0 loop 10000 /");
    run.write(0, Kernel, "1000 SYSCALL:sys_write 3000 SCHED:sleep 4000 / 5000 / 7000 SCHED:preempted 9000 /");
    run.write(1, Sampled, "0 loop 10000 /");
    run.write(1, Kernel, "500 IRQ:timer 600 /");
    run.write(2, Thread, "0 solve 10000 /");
    run.write(2, Kernel, "500 IRQ:timer 700 /");
    ViewState state(run.finish(), Theme::light());
    state.lanes.expanded.clear();
    return state;
}

struct ShownRecording : Shown<KernelPanel>
{
    ShownRecording() : Shown(recordedState(), {1120, 300}, ShownIn::WindowWithTimeline) {}

    [[nodiscard]] QPointF at(LaneId lane, Time time) const
    {
        const TimelineFrame now = timeline->canvas().frame();
        const Strip band = now.layout->firstBandOf(now.layout->place(*now.layout->rowOf(lane), now.scroll));
        return {now.axis.x(time), now.y(band.top + (band.height / 2))};
    }
    [[nodiscard]] QPointF nameOf(LaneId lane) const { return {60, at(lane, 0).y()}; }
    [[nodiscard]] QString rows() const
    {
        QStringList titles;
        for (const Row &row : timeline->canvas().frame().layout->rows())
            titles << rowTitle(*state.trace, row);
        return titles.join("; ");
    }
};

} // namespace

class TestKernelPanel : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void barsAndPages()
    {
        Shown<KernelPanel> shown({openRun(tauSamples / "ktau"), Theme::light()});
        const auto &canvas = *shown.panel.findChild<KernelCanvas *>();
        QStringList tips = toolTipsOf(canvas);
        QCOMPARE(tips.size(), 6);
        QVERIFY2(tips[0].startsWith("MPI_Recv() 87.1 ms") && tips[0].contains("waiting to run 80.5 ms 92.4%"),
                 qPrintable(tips[0]));

        shown.choose("With children");
        tips = toolTipsOf(canvas);
        QVERIFY2(tips[0].startsWith("main() 1.01 s") && tips[0].contains("User mode 887 ms"), qPrintable(tips[0]));
        QCOMPARE(tips.back(), "exchange() 93.7 ms");
        QCOMPARE(shown.panel.page().notes().size(), 1);

        shown.choose("Symbols");
        QCOMPARE(firstRowOf(shown.panel.page(), {"symbol", "calls"}), "schedule 108");
    }

    void picture()
    {
        const ViewState state(openRun(tauSamples / "ktau"), Theme::light());
        const auto pixelsOfScheduler = [&](const char *function) {
            NameSet names;
            for (const Name &name : state.trace->names)
                names.push_back(name.text == function);
            const QImage image = renderPicture(viewPicture(PictureView::Kernel, state, {900, 300}, {.names = names}));
            return pixelsOf(image, colourOf(KernelGroup::Scheduler));
        };
        // 92.4% against 2.1% of a bar of the same length.
        QVERIFY(pixelsOfScheduler("MPI_Recv()") > 20 * pixelsOfScheduler("smooth()"));
        QVERIFY(pixelsOfScheduler("smooth()") > 0);
        QCOMPARE(pixelsOfScheduler("MPI_Send()"), 0);
    }

    void stripsBelongToTheirThread()
    {
        ShownRecording shown;
        LaneCanvas &canvas = shown.timeline->canvas();
        QCOMPARE(shown.rows(), "rank 0; sampled; kernel; rank 1 (sampled); kernel; rank 2; kernel");
        QVERIFY(canvas.frame().layout->rowOf(2)->height < canvas.frame().layout->rowOf(0)->height);
        QCOMPARE(colourAt(canvas, shown.at(2, 2800)).rgb(), colourOf(KernelGroup::Syscall));
        QCOMPARE(colourAt(canvas, shown.at(2, 8800)).rgb(), kernelPartColour(preemptedPart, Theme::light()));

        shown.drag(canvas, shown.at(2, 200), shown.at(2, 5500));
        QCOMPARE(std::get<Scope>(shown.state.selection).lanes, (std::vector<LaneId>{0, 1, 2}));
        shown.drag(canvas, shown.nameOf(2), shown.nameOf(7));
        QCOMPARE(shown.rows(), "rank 1 (sampled); kernel; rank 2; kernel; rank 0; sampled; kernel");
        shown.click(canvas, shown.at(7, 5000));
        shown.timeline->commands().action(TimelineCommand::PinLane)->trigger();
        QCOMPARE(shown.rows(), "rank 2; kernel; rank 1 (sampled); kernel; rank 0; sampled; kernel");
        shown.settle();
        shown.click(canvas, shown.at(0, 5000));
        shown.timeline->commands().action(TimelineCommand::HideLane)->trigger();
        QCOMPARE(shown.rows(), "rank 2; kernel; rank 1 (sampled); kernel");
    }

    void threadsThatOnlySleepStartOutHidden()
    {
        RecordedRun run;
        run.write(0, LaneKind::Thread, "0 nap 100 /");
        run.write(0, LaneKind::Kernel, "0 SCHED:sleep 100 /");
        run.write(1, LaneKind::Kernel, "0 SCHED:sleep 95 / 95 SYSCALL:sys_exit 100 /");
        run.write(2, LaneKind::Kernel, "0 SCHED:preempted 100 /");
        QCOMPARE(ViewState(run.finish(), Theme::light()).shownLanes(), (std::vector<LaneId>{0, 1, 4, 5}));
    }

    void everyLaneHasARowAtEveryHeight()
    {
        const ViewState state = recordedState();
        for (int height = 2; height < 200; ++height) {
            const LaneLayout layout(state, height, 1, true);
            QVERIFY(layout.rows().back().bottom() <= height);
            for (LaneId lane = 0; lane < state.trace->lanes.size(); ++lane)
                QVERIFY(layout.rowOf(lane) != nullptr && layout.rowOf(lane)->height > 0);
        }
    }

    void rowsLeadToTheTimeline()
    {
        ShownRecording shown;
        auto &canvas = *shown.panel.findChild<KernelCanvas *>();
        const QStringList tips = toolTipsOf(canvas);
        QVERIFY2(tips[0].startsWith("save 6.00 µs") && tips[1].contains("without a CPU 2.00 µs"),
                 qPrintable(tips.join('|')));
        int y = 0;
        while (!plain(canvas.toolTipAt({200, y})).startsWith("solve"))
            ++y;
        shown.click(*canvas.viewport(), QPoint(200, y));
        QCOMPARE(shown.selectedName(), "preempted");
        shown.press(Qt::Key_Up);
        QCOMPARE(shown.selectedName(), "sys_write");
        QVERIFY(canvas.accessibleDescription().startsWith("save 6.00 µs"));
        shown.press(Qt::Key_Down);
        QCOMPARE(shown.selectedName(), "preempted");

        shown.choose("Symbols");
        QCOMPARE(firstRowOf(shown.panel.page(), {"name", "symbol"}), "save sys_write");
        QWidget &grid = *shown.panel.page().findChild<QAbstractItemView *>()->viewport();
        shown.click(grid, QPoint(100, 8));
        QCOMPARE(shown.selectedName(), "sys_write");
    }

    void legendHasTheStripsNames()
    {
        const ViewState state = recordedState();
        QCOMPARE(
            listed(Cells(legendTable(state.trace, {{0, 5000}, {0, 1, 2}})), {"name", "share"}, {.showsLevels = true}),
            "computation 1; >save 1; SYSCALL 0.6; >sys_write 0.6; SCHED 0.2; >sleep 0.2; sampled 1; >loop 1");
    }

    void metricAndSamples()
    {
        const std::string times = tauRow("f", 1, 0, 5, 5) + tauRow("[SAMPLE] loop", 2, 0, 4, 4);
        const TauFolder folder({{"MULTI__TIME/profile.0.0.0", tauProfile(times)},
                                {"MULTI__CYCLES/profile.0.0.0", tauProfile(tauRow("f", 1, 0, 77, 77), "CYCLES")}});
        Shown<ProfilePanel> shown({folder.open(), Theme::light()});
        shown.choose("Samples");
        QCOMPARE(firstRowOf(shown.panel, {"name", "exclusive_s"}), "loop 4000");
        shown.choose("Flat");
        QTest::keyClick(shown.panel.findChild<QComboBox *>(), Qt::Key_Down);
        shown.settle();
        QCOMPARE(shown.state.metric, 1U);
        QCOMPARE(firstRowOf(shown.panel, {"name", "exclusive"}), "f 77");
        QVERIFY(shown.panel.notes().at(0).contains("CYCLES"));
    }
};

QTEST_MAIN(TestKernelPanel)
#include "tst_kernel_panel.moc"
