#include "app/window/panel_dock.h"
#include "app/window/panel_layout.h"
#include "model/analysis/diagnosis/diagnosis.h"
#include "tests/app/window_driver.h"
#include "views/breakdown/interval_tree.h"
#include "views/facts/facts_panel.h"
#include "views/legend/legend_panel.h"
#include "views/profile/profile_panel.h"
#include "views/summary/summary_panel.h"

#include <QClipboard>
#include <QFile>
#include <QMenu>
#include <QSettings>
#include <QTabBar>
#include <QTemporaryDir>

using namespace wideshot;

namespace {

constexpr auto traceTabs = "Summary Profile Breakdown Causes Steps Flame Histogram Mountain Messages Collectives "
                           "Kernel Events Counters Facts Problems";

QString dataFile(const char *name)
{
    return QStringLiteral(WIDESHOT_TEST_DATA "/") + name;
}

// Of a window that has only the first release's seven panels, with the legend closed and the tabs on top.
QByteArray firstReleasedLayout()
{
    QMainWindow window;
    window.resize(1280, 720);
    window.setCentralWidget(new QWidget);
    QDockWidget *first = nullptr;
    for (const QString name : {"Profile", "Events", "Messages", "Counters", "Problems", "Details", "Legend"}) {
        auto *dock = new QDockWidget(name, &window);
        dock->setObjectName("wideshot::" + name + "Panel");
        const bool isAtSide = name == "Details" || name == "Legend";
        window.addDockWidget(isAtSide ? Qt::RightDockWidgetArea : Qt::TopDockWidgetArea, dock);
        if (!isAtSide && first)
            window.tabifyDockWidget(first, dock);
        first = first ? first : dock;
        dock->setVisible(name != "Legend");
    }
    window.show();
    return window.saveState();
}

} // namespace

class TestPanelLayout : public QObject
{
    Q_OBJECT

    void open(const QString &path = {})
    {
        if (path.isEmpty())
            m_user->window.openDemo();
        else
            m_user->window.open({{pathOf(path)}});
        m_user->settle();
    }
    QTabBar &tabs()
    {
        return m_user->visible<QTabBar>([](const QTabBar &bar) {
            return bar.accessibleName() == "Panels" && !bar.visibleRegion().isEmpty() && bar.tabText(1) != "Notes";
        });
    }
    QString tabTitles()
    {
        QStringList titles;
        for (int index = 0; index < tabs().count(); ++index)
            titles << tabs().tabText(index);
        return titles.join(' ');
    }
    QString frontTab() { return tabs().tabText(tabs().currentIndex()); }
    bool showsTimeline() { return m_user->view().findChild<LaneCanvas *>()->isVisible(); }

    std::unique_ptr<QTemporaryDir> m_folder;
    std::unique_ptr<WindowDriver> m_user;

private Q_SLOTS:
    void init()
    {
        QApplication::clipboard()->clear();
        m_folder = std::make_unique<QTemporaryDir>();
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, m_folder->path());
        m_user = std::make_unique<WindowDriver>();
    }
    void cleanup() { m_user.reset(); }

    void offersThePanelsThatApply_data()
    {
        QTest::addColumn<QString>("path");
        QTest::addColumn<QString>("titles");
        QTest::addColumn<bool>("hasTimeline");
        QTest::newRow("trace") << "" << traceTabs << true;
        QTest::newRow("sums") << dataFile("dvm/jacobi-p2-nosync.sts.gz+") << "Summary Breakdown Facts Problems"
                              << false;
        QTest::newRow("sums and stamps") << dataFile("dvm/mixed-p4.sts.gz+")
                                         << "Summary Profile Breakdown Flame Histogram Mountain Events Facts Problems"
                                         << true;
        QTest::newRow("profile") << dataFile("tau/callpath-mpi3")
                                 << "Summary Profile Breakdown Flame Messages Counters Facts Problems" << false;
    }
    void offersThePanelsThatApply()
    {
        QFETCH(QString, path);
        QFETCH(bool, hasTimeline);
        open(path);
        QTEST(tabTitles(), "titles");
        QVERIFY(m_user->view().isAncestorOf(QApplication::focusWidget()));
        QVERIFY(tabs().tabRect(tabs().count() - 1).right() < tabs().width());
        QCOMPARE(m_user->view().findChild<LaneCanvas *>() != nullptr, hasTimeline);
        QCOMPARE(m_user->visible<SummaryPanel>().height() > 550, !hasTimeline);
        QCOMPARE(m_user->menuEntry({"Edit"}).menu()->actions().front()->iconText() == "Find", hasTimeline);

        for (int index = 1; index <= tabs().count(); ++index) {
            m_user->press("Ctrl+PgDown");
            m_user->settle();
            QCOMPARE(tabs().currentIndex(), index % tabs().count());
            QCOMPARE(m_user->window.size(), QSize(1280, 720));
        }
    }

    void copiesWhatEveryPanelOffers_data() { offersThePanelsThatApply_data(); }
    void copiesWhatEveryPanelOffers()
    {
        QFETCH(QString, path);
        open(path);
        QClipboard &clipboard = *QApplication::clipboard();
        for (const QString menu : {"Copy Picture", "Copy Table"}) {
            for (QAction *entry : m_user->menuEntry({"File", menu}).menu()->actions()) {
                if (entry->isSeparator())
                    continue;
                clipboard.clear();
                entry->trigger();
                const auto isCopied = [&] {
                    return menu == "Copy Table" ? clipboard.text().contains('\t') : !clipboard.image().isNull();
                };
                QVERIFY2(QTest::qWaitFor(isCopied, 30'000), qPrintable(menu + ": " + entry->text()));
            }
        }
    }

    void theFileMenuHasEachPicture()
    {
        open();
        QStringList entries;
        for (const QAction *entry : m_user->menuEntry({"File", "Copy Picture"}).menu()->actions())
            entries << entry->text();
        QCOMPARE(entries.join(','), "Timeline,Counters,Current Panel,,"
                                    "Summary,Profile,Breakdown,Causes,Steps,Flame,Histogram,Mountain,Messages,Kernel");
    }

    void enlargesAndShrinks()
    {
        open();
        m_user->press("Ctrl+1");
        auto &profile = m_user->visible<ProfilePanel>();
        const QSize before = profile.size();
        const auto doubleClickTab = [&] {
            QTest::mouseDClick(&tabs(), Qt::LeftButton, {}, tabs().tabRect(1).center());
        };

        m_user->clickButton("Enlarge Panel", &tabs());
        QTRY_VERIFY(profile.width() > 1270 && profile.height() > 600);
        QVERIFY(!showsTimeline());
        m_user->press("Ctrl+M");
        QTRY_COMPARE(profile.size(), before);

        doubleClickTab();
        QTRY_VERIFY(!showsTimeline());
        doubleClickTab();
        QTRY_COMPARE(profile.size(), before);

        m_user->press("Ctrl+M");
        QTRY_VERIFY(profile.height() > 600);
        m_user->clickRow(profile, "name", "burn");
        QVERIFY(!showsTimeline());
        m_user->press("Return");
        QTRY_VERIFY(showsTimeline());
        QCOMPARE(frontTab(), "Profile");
    }

    void aClickedTabIsTheCurrentPanel()
    {
        open();
        m_user->press("Ctrl+6");
        QTest::mouseClick(&tabs(), Qt::LeftButton, {}, tabs().tabRect(1).center());
        m_user->settle();
        m_user->press("Ctrl+M");
        QTRY_VERIFY(m_user->view().findChild<ProfilePanel *>()->height() > 600);
    }

    void isNeverStoredEnlarged()
    {
        open();
        m_user->press("Ctrl+7");
        m_user->press("Ctrl+M");
        QTRY_VERIFY(m_user->visible<LegendPanel>().width() > 1270);
        m_user->press("Ctrl+Q");
        m_user = std::make_unique<WindowDriver>();
        open();
        QVERIFY(showsTimeline());
        QCOMPARE(tabTitles(), traceTabs);
    }

    void takesUpTheFirstReleasedLayout()
    {
        setSetting("panels", firstReleasedLayout());
        m_user->activate();
        open();
        QCOMPARE(tabTitles(), traceTabs);
        QCOMPARE(frontTab(), "Summary");
        RunView &view = m_user->view();
        QCOMPARE(view.dockWidgetArea(view.panels().dock("Flame")), Qt::TopDockWidgetArea);
        QVERIFY(view.panels().dock("Legend")->isHidden());
    }

    void keepsTheOrderAcrossKindsOfRun()
    {
        open(dataFile("dvm/mixed-p4.sts.gz+"));
        const QString ofStamps = tabTitles();
        open(dataFile("dvm/jacobi-p2-nosync.sts.gz+"));
        open(dataFile("tau/ktau/Kprofile"));
        QVERIFY2(tabTitles().startsWith("Summary Profile Breakdown Flame Kernel"), qPrintable(tabTitles()));
        open();
        QCOMPARE(tabTitles(), traceTabs);
        m_user->press("Ctrl+Tab");
        QTRY_COMPARE(std::ranges::count_if(m_user->view().findChildren<QTabBar *>(Qt::FindDirectChildrenOnly),
                                           &QWidget::isVisible),
                     2);
        QCOMPARE(tabTitles(), ofStamps);
    }

    void hiddenPanelsStayHiddenForAnotherRun()
    {
        QFile instants(m_folder->filePath("instants.json"));
        QVERIFY(instants.open(QIODevice::WriteOnly));
        instants.write(
            R"([{"ph":"i","name":"a","pid":0,"tid":0,"ts":1},{"ph":"i","name":"a","pid":0,"tid":0,"ts":9}])");
        instants.close();
        open(instants.fileName());
        QVERIFY(m_user->view().panels().dock("Summary") == nullptr);
        m_user->press("Ctrl+B");
        open();
        QVERIFY(std::ranges::none_of(m_user->view().panels().docks(), &QWidget::isVisible));
        m_user->press("Ctrl+B");
        QTRY_COMPARE(tabTitles(), traceTabs);
    }

    void findingsOfSumsLeadToTheirInterval_data()
    {
        QTest::addColumn<QString>("path");
        QTest::newRow("statistics") << dataFile("dvm/mixed-p4.sts.gz+");
        QTest::newRow("profile") << dataFile("tau/callpath-mpi3");
    }
    void findingsOfSumsLeadToTheirInterval()
    {
        QFETCH(QString, path);
        open(path);
        const std::string name = m_user->visible<SummaryPanel>().diagnosis()->findings.front().name;
        m_user->press("Ctrl+8");
        m_user->press("Return");
        m_user->settle();
        QCOMPARE(frontTab(), "Breakdown");
        QCOMPARE(m_user->visible<IntervalTree>().chosen().interval()->name, name);
    }

    void homeReturnsFromAFinding()
    {
        open();
        const Viewport &viewport = m_user->view().findChild<LaneCanvas *>()->viewport();
        m_user->press("Ctrl+8");
        m_user->press("Return");
        QVERIFY(viewport.state().visible != viewport.trace().range());
        m_user->press("Home");
        QVERIFY(viewport.state().visible == viewport.trace().range());
    }

    void filtersTheLanesOfSums()
    {
        open(dataFile("dvm/jacobi-p2-nosync.sts.gz+"));
        m_user->menuEntry({"Window", "Facts"}).trigger();
        auto &facts = m_user->visible<FactsPanel>();
        QVERIFY(m_user->cells(facts, {"lane"}).contains("rank 0"));
        m_user->press("Ctrl+F");
        m_user->type("rank 1");
        const QString lanes = m_user->cells(facts, {"lane"});
        QVERIFY2(lanes.contains("rank 1") && !lanes.contains("rank 0"), qPrintable(lanes));
    }
};

QTEST_MAIN(TestPanelLayout)
#include "tst_panel_layout.moc"
