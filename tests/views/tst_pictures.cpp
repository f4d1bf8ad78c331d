#include "tests/views/counter_runs.h"
#include "views/export/view_pictures.h"
#include "views/output/output_file.h"

#include <QPainter>
#include <QTemporaryDir>
#include <QTest>
#include <QXmlStreamReader>

#include <future>

using namespace wideshot;

class TestPictures : public QObject
{
    Q_OBJECT

    QTemporaryDir m_folder;

    QByteArray written(const Picture &picture, const QString &name, qreal pixelRatio = 1)
    {
        QFile file(m_folder.filePath(name));
        const std::filesystem::path path = file.fileName().toStdString();
        writePicture(picture, path, pictureFormatOf(path).value(), pixelRatio);
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

    // Empty unless the SVG is well formed.
    QStringList textsOf(PictureView view, const ViewState &state, QSize size = {1000, 500},
                        const PictureOptions &options = {})
    {
        QXmlStreamReader svg(written(viewPicture(view, state, size, options), "picture.svg"));
        QStringList texts;
        while (!svg.atEnd()) {
            if (svg.readNext() == QXmlStreamReader::StartElement && svg.name() == u"text")
                texts << svg.readElementText().trimmed();
        }
        return svg.hasError() ? QStringList() : texts;
    }

    static ViewState denseRun(Time count)
    {
        RunWriter run;
        LaneWriter &lane = run.addLane(0);
        CounterWriter &counter = run.addCounter(lane, "load", "");
        const std::array names{run.name("work"), run.name("MPI_Send")};
        for (Time index = 0; index < count; ++index) {
            lane.state(index * 10, index * 10 + 1 + index % 7, names.at(index % 2));
            counter.sample(index * 10, static_cast<double>(index * index % 101));
        }
        return run.finish();
    }

private Q_SLOTS:
    void formatComesFromTheSuffix()
    {
        QCOMPARE(pictureFormatOf("a.b/run.PDF"), PictureFormat::Pdf);
        QVERIFY(!pictureFormatOf("run.jpg") && !pictureFormatOf("png"));
    }

    void timelineHasTitleGraphsAndLegend()
    {
        ViewState state = counterRun(2);
        state.title = "my run";
        const QStringList texts = textsOf(PictureView::Timeline, state);
        for (const char *text : {"my run", "rank 1", "power", "40 W", "6 MB/s", "work"})
            QVERIFY2(texts.contains(text), text);
    }

    void legendGivesTheSharesOfWhatIsVisible()
    {
        ViewState state = smallRun();
        state.visible = {300 * us, 700 * us};
        const QStringList texts = textsOf(PictureView::Timeline, state);
        QVERIFY(texts.contains("communication 25.0%") && texts.contains("computation 75.0%"));
        QVERIFY(!texts.contains("<b>tiny"));
    }

    void countersSayWhatDidNotFit()
    {
        ViewState state = counterRun(30);
        QCOMPARE(textsOf(PictureView::Counters, state).filter("shown").size(), 0);
        state.graphs.front().isApart = true;
        const QStringList texts = textsOf(PictureView::Counters, state);
        const qsizetype plots = texts.filter("rank ").size();
        QVERIFY(plots > 3);
        QVERIFY(texts.contains(QStringLiteral("%1 of 31 counter plots shown").arg(plots)));
    }

    void profileIsInOrderOfExclusiveTime()
    {
        ViewState state = smallRun();
        state.lanes.hidden = {1, 2, 3, 4};
        QVERIFY(textsOf(PictureView::Profile, state)
                    .join('|')
                    .contains("main|600 µs|60.0%|1|compute|300 µs|30.0%|1|MPI_Send|100 µs|10.0%|1"));
        NameSet names(state.trace->names.size());
        names[nameId(state, "compute")] = true;
        const QStringList texts = textsOf(PictureView::Profile, state, {1000, 500}, {.names = names});
        QVERIFY(texts.contains("30.0%") && !texts.contains("main"));
    }

    void oddNamesGiveValidSvg()
    {
        const std::string name = "</text>&\x01\x1b\xef\xbf\xbf]]>";
        RunWriter run;
        LaneWriter &lane = run.addLane(0, name, name);
        run.state(lane, name, 0, 1000);
        CounterWriter &counter = run.addCounter(lane, name, name);
        counter.sample(0, 1);
        counter.sample(1000, 2);
        ViewState state = run.finish();
        state.title = QString::fromStdString(name);
        state.marks = {{{10, 500}, state.title}};
        for (const PictureView view : {PictureView::Timeline, PictureView::Counters, PictureView::Profile})
            QVERIFY(textsOf(view, state).filter("</text>&").size() >= 2);
    }

    void sizeDependsOnThePixelsNotTheTrace()
    {
        const Picture small = viewPicture(PictureView::Timeline, denseRun(10'000), {800, 400});
        const Picture large = viewPicture(PictureView::Timeline, denseRun(300'000), {800, 400});
        for (const char *name : {"picture.svg", "picture.pdf"})
            QVERIFY(written(large, name).size() < written(small, name).size() * 3 / 2);
        const QByteArray pdf = written(large, "picture.pdf");
        QVERIFY(pdf.startsWith("%PDF") && pdf.contains("/ToUnicode"));
    }

    void pngIsTheSameOnAWorkerAndHasThePixelRatio()
    {
        const Picture picture = viewPicture(PictureView::Timeline, counterRun(3), {600, 400}, {.pixelRatio = 2});
        const QImage image = QImage::fromData(written(picture, "picture.png", 2));
        QCOMPARE(image.size(), QSize(1200, 800));
        QImage fromWorker = std::async(std::launch::async, [&] { return renderPicture(picture, 2); }).get();
        fromWorker.setDevicePixelRatio(1);
        QCOMPARE(fromWorker, image);
    }

    void anyViewFitsTheSmallestPicture()
    {
        for (const ViewState &state : {counterRun(3), RunWriter().finish()}) {
            for (const PictureView view : {PictureView::Timeline, PictureView::Counters, PictureView::Profile})
                QVERIFY(!textsOf(view, state, {minPictureSide, minPictureSide}).empty());
        }
    }

    void failureLeavesTheEarlierFile()
    {
        const QTemporaryDir folder;
        const std::filesystem::path path = folder.filePath("picture.png").toStdString();
        const auto fill = [](QPainter &painter) { painter.fillRect(0, 0, 200, 100, Qt::green); };
        writePicture({{200, 100}, fill}, path, PictureFormat::Png);
        QVERIFY_THROWS_EXCEPTION(std::bad_alloc, writePicture({{300, 100}, [](QPainter &) { throw std::bad_alloc(); }},
                                                              path, PictureFormat::Png));
        QVERIFY_THROWS_EXCEPTION(OutputError,
                                 writePicture({{maxPictureSide + 1, 100}, fill}, path, PictureFormat::Png));
        QCOMPARE(QDir(folder.path()).entryList(QDir::Files | QDir::Hidden), QStringList{"picture.png"});
        QCOMPARE(QImage(path.c_str()).size(), QSize(200, 100));
    }
};

QTEST_MAIN(TestPictures)
#include "tst_pictures.moc"
