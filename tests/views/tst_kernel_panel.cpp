#include "tests/loaders/tau_testing.h"
#include "tests/views/shown_panel.h"
#include "views/kernel/kernel_canvas.h"
#include "views/kernel/kernel_panel.h"
#include "views/profile/profile_panel.h"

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
            return pixelsOf(image, Palette::seriesColour(3, false));
        };
        // 92.4% against 2.1% of a bar of the same length.
        QVERIFY(pixelsOfScheduler("MPI_Recv()") > 20 * pixelsOfScheduler("smooth()"));
        QVERIFY(pixelsOfScheduler("smooth()") > 0);
        QCOMPARE(pixelsOfScheduler("MPI_Send()"), 0);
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
