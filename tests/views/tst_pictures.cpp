#include "model/analysis/recorded_kernel.h"
#include "model/progress.h"
#include "tests/views/colour_vision.h"
#include "tests/views/counter_runs.h"
#include "views/breakdown/loss_colours.h"
#include "views/common/kernel_parts.h"
#include "views/common/print_colours.h"
#include "views/compare/change_painting.h"
#include "views/counters/plot_painter.h"
#include "views/export/view_pictures.h"
#include "views/matrix/heat_scale.h"
#include "views/output/output_file.h"
#include "views/output/picture_page.h"
#include "views/output/view_kinds.h"

#include <QPainter>
#include <QTemporaryDir>
#include <QTest>
#include <QXmlStreamReader>

#include <future>
#include <random>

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

    static Theme printTheme(bool isDark)
    {
        return PictureStyle{.isDark = isDark, .isPrintSafe = true}.appliedTo(Theme::light());
    }

    template <typename ColourOf>
    static std::vector<QRgb> coloursOf(std::size_t count, ColourOf colourOf)
    {
        std::vector<QRgb> colours;
        colours.reserve(count);
        for (std::size_t index = 0; index < count; ++index)
            colours.push_back(colourOf(index));
        return colours;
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

    void aFigureHasItsSizeOnPaperAndLegibleText()
    {
        const PageLayout page({85, 60, LengthUnit::Millimetres, 600, 7});
        const auto contents = [&](const QString &name) {
            QFile file(m_folder.filePath(name));
            const std::filesystem::path path = file.fileName().toStdString();
            writePicture(viewPicture(PictureView::Profile, smallRun(), page.size), path, *pictureFormatOf(path), page);
            return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
        };
        const QImage image = QImage::fromData(contents("figure.png"));
        QCOMPARE(image.size(), QSize(2008, 1417));
        QCOMPARE(image.dotsPerMeterX(), 23'622);
        QVERIFY(contents("figure.pdf").contains("/MediaBox [0 0 241.000000 170.000000]"));
        const QString svg = contents("figure.svg");
        QVERIFY(svg.contains(R"(width="85mm" height="60mm")"));
        const auto number = [&](const char *pattern) {
            return QRegularExpression(pattern).match(svg).captured(1).toDouble();
        };
        const double points =
            number(R"(<text[^>]* font-size="([\d.]+))") / number(R"(viewBox="0 0 (\d+))") * 85 / 25.4 * 72;
        QVERIFY2(std::abs(points - 7) < 0.1, qPrintable(QString::number(points)));
    }

    void aLayoutCoversItsPageInAnyUnit()
    {
        std::mt19937 random(8);
        const auto between = [&](double least, double most) {
            return std::uniform_real_distribution(least, most)(random);
        };
        for (int round = 0; round < 1000; ++round) {
            const PicturePage page{between(2, 12), between(2, 12), LengthUnit::Inches, between(72, 1200),
                                   between(5, 14)};
            QCOMPARE(page.fault(), "");
            const PageLayout layout(page.in(static_cast<LengthUnit>(round % 3)));
            QCOMPARE(layout.pixels, QSize(qRound(page.width * page.dpi), qRound(page.height * page.dpi)));
            const QSize painted = layout.size * layout.pixelRatio;
            QCOMPARE(painted.width(), layout.pixels.width());
            QVERIFY(painted.height() >= layout.pixels.height() &&
                    painted.height() <= layout.pixels.height() + layout.pixelRatio + 1);
        }
        QCOMPARE(PageLayout(PicturePage::ofScreen(801, 333, 2)).size, QSize(801, 333));
    }

    void everyViewTakesATitleOrNone()
    {
        ViewState state = smallRun();
        state.title = "my run";
        for (const ViewKind &kind : viewKinds()) {
            const QStringList own =
                textsOf(kind.view, PictureStyle{.heading = "<b>Figure 1"}.appliedTo(state), {413, 292});
            QVERIFY2(own.contains("<b>Figure 1") && !own.contains("my run"), kind.name.data());
            QVERIFY(!textsOf(kind.view, PictureStyle{.heading = ""}.appliedTo(state)).contains("my run"));
        }
    }

    void theLegendCanBeLeftOut()
    {
        using enum PictureView;
        for (const auto &[view, entry] : {std::pair{Timeline, "communication "},
                                          {Profile, "communication "},
                                          {Flame, "communication "},
                                          {Mountain, "compute "},
                                          {Counters, "rank 1"}}) {
            const ViewState state = view == Counters ? counterRun(2) : smallRun();
            QVERIFY(!textsOf(view, state).filter(entry).empty());
            QVERIFY(textsOf(view, PictureStyle{.showsLegend = false}.appliedTo(state)).filter(entry).empty());
        }
    }

    void aCancelledPictureStopsItsAnalysisAndIsNotWritten()
    {
        std::stop_source stop;
        stop.request_stop();
        const Picture picture = viewPicture(PictureView::Profile, smallRun(), {400, 300});
        QVERIFY_THROWS_EXCEPTION(Cancelled, std::ignore = renderPicture(picture, 1, stop.get_token()));
        const std::filesystem::path path = m_folder.filePath("cancelled.png").toStdString();
        QVERIFY_THROWS_EXCEPTION(Cancelled, writePicture({picture.size, [](QPainter &) {}}, path, PictureFormat::Png,
                                                         {picture.size, 1}, stop.get_token()));
        QVERIFY(!std::filesystem::exists(path));
    }

    void printColoursDifferForEveryReader()
    {
        const auto categoriesIn = [](const Theme &theme) {
            return coloursOf(categoryCount, [&](std::size_t each) {
                return Palette::categoryColour(static_cast<Category>(each), theme);
            });
        };
        QVERIFY(leastDistance(categoriesIn(Theme::light())) < 5); // so the measure can fail
        for (const Theme &theme : {printTheme(false), printTheme(true)}) {
            const auto hue = [&](std::size_t each) { return printColourOfGroup({.hue = each}, theme); };
            const auto loss = [&](std::size_t each) { return timePartColour(timeParts.at(each), theme); };
            const auto kernel = [&](std::size_t each) { return kernelPartColour(each, theme); };
            const auto series = [&](std::size_t each) { return Palette::seriesColour(each, theme); };
            for (auto [colours, least] : {std::pair{categoriesIn(theme), 6.5},
                                          {coloursOf(hueCount, hue), 6.5},
                                          {coloursOf(timePartCount, loss), 10},
                                          {coloursOf(kernelPartCount, kernel), 5},
                                          {coloursOf(5, series), 10}}) {
                colours.push_back(theme.background.rgb());
                QVERIFY2(
                    leastDistance(colours) >= least,
                    qPrintable(QStringLiteral("%1 for %2 colours").arg(leastDistance(colours)).arg(colours.size())));
            }
            for (std::size_t one = 0; one < mostColouredSeries; ++one) {
                for (std::size_t other = 0; other < one; ++other)
                    QVERIFY(leastDistance({series(one), series(other)}) >= 10 ||
                            seriesDashes(one, theme) != seriesDashes(other, theme));
            }
        }
    }

    void printScalesRunOneWayInLightness()
    {
        for (const Theme &theme : {printTheme(false), printTheme(true)}) {
            const auto heat = [&](std::size_t step) {
                return HeatScale::colourOf(static_cast<int>(step) * (HeatScale::shadeCount - 1) / 4, theme).rgb();
            };
            const auto change = [&](std::size_t step) {
                return differentialColour((static_cast<double>(step) / 4) - 0.5, theme).rgb();
            };
            for (const std::vector<QRgb> &scale : {coloursOf(5, heat), coloursOf(5, change)}) {
                QVERIFY2(leastDistance(scale) >= 7, qPrintable(QString::number(leastDistance(scale))));
                for (const Vision &vision : everyVision)
                    QVERIFY(std::ranges::is_sorted(
                        scale, {}, [&](QRgb colour) { return seenAs(colour, vision)[0] * (theme.isDark ? 1 : -1); }));
            }
        }
    }

    void printShadesKeepToTheirCategoryAndReplaceTheFilesColours()
    {
        RunWriter run;
        LaneWriter &lane = run.addLane(0);
        for (std::size_t index = 0; index < 15 * categoryCount; ++index) {
            const NameId name = run.name(
                "n" + std::to_string(index),
                {.category = static_cast<Category>(index % categoryCount), .colour = 0xff0000, .isExact = true});
            lane.state(static_cast<Time>(index), static_cast<Time>(index) + 1, name);
        }
        const Time length = 1000 * us;
        run.state(lane, "first", length, 2 * length);
        run.state(lane, "second", 2 * length, 3 * length);
        const ViewState state = run.finish();
        for (const bool isDark : {false, true}) {
            const Palette palette(state.trace, printTheme(isDark));
            const std::vector<Name> &names = state.trace->names;
            for (NameId one = 0; one < names.size(); ++one) {
                for (NameId other = 0; other < one; ++other) {
                    const double distance = leastDistance({palette.colour(one), palette.colour(other)});
                    QVERIFY2(names[one].category == names[other].category || distance >= 4,
                             qPrintable(QString::number(distance)));
                }
            }
            QVERIFY(leastDistance({palette.colour(nameId(state, "first")), palette.colour(nameId(state, "second"))}) >=
                    7);
        }
    }

    void dashesBreakFlatLinesButNoSpike()
    {
        const std::vector<QRectF> curve{{0, 50, 20, 1}, {11, 0, 1, 50}};
        QCOMPARE(dashedRects(curve, {5, 2}), std::vector<QRectF>({{0, 50, 10, 1}, {14, 50, 6, 1}, curve[1]}));
        QCOMPARE(dashedRects(curve, {}), curve);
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
