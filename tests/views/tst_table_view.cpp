#include "model/analysis/lazy_table.h"
#include "tests/support/random_run.h"
#include "views/legend/legend_table.h"
#include "views/table/table_grid.h"
#include "views/table/table_model.h"
#include "views/table/table_view.h"

#include <QAbstractItemModelTester>
#include <QHeaderView>
#include <QScrollBar>
#include <QTest>

#include <random>

using namespace wideshot;

namespace {

// Rows are "name=count", after a dot for each level; "?" is unknown.
std::shared_ptr<const Table> tableOf(const QString &text)
{
    std::vector<TableRow> rows;
    for (const QString &word : text.split(' ', Qt::SkipEmptyParts)) {
        const QString count = word.section('=', 1);
        rows.push_back({{word.section('=', 0, 0).remove('.').toStdString(),
                         count == "?" ? Cell() : Cell(std::int64_t{count.toLongLong()}), std::string("for scripts")},
                        static_cast<std::uint32_t>(word.count('.'))});
    }
    return std::make_shared<StoredTable>(std::vector<TableColumn>{{"name", "Name", "What it is.", CellType::Name},
                                                                  {"count", "Count", "<How> many.", CellType::Count},
                                                                  {"path", "Path", "", CellType::Name, true}},
                                         std::move(rows));
}

std::shared_ptr<const Table> numberedTable(std::uint64_t count)
{
    return lazyTable({{"index", "Index", "", CellType::Id}}, count, RowSource([](auto first, auto last, auto visit) {
                         for (; first < last; ++first)
                             visit({{static_cast<std::int64_t>(first)}});
                     }));
}

struct ShownTable
{
    explicit ShownTable(TableContent content)
    {
        view.resize(500, 400);
        view.show();
        view.pager().setContent(std::move(content));
    }

    const QAbstractItemModel &model()
    {
        if (!QTest::qWaitFor([&] { return !view.pager().isBusy(); }))
            QTest::qFail("the table stays busy", __FILE__, __LINE__);
        return *view.grid().model();
    }
    QString names()
    {
        QStringList found;
        for (int row = 0; row < model().rowCount(); ++row)
            found.append(model().index(row, 0).data().toString());
        return found.join(' ');
    }
    QString current()
    {
        model();
        return view.grid().currentIndex().data().toString();
    }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {})
    {
        model();
        QTest::keyClick(&view.grid(), key, modifiers);
    }
    void click(int row, int x = 200)
    {
        model();
        QTest::mouseClick(view.grid().viewport(), Qt::LeftButton, {}, {x, view.grid().rowViewportPosition(row) + 8});
    }
    void clickHeader(int column)
    {
        model();
        QHeaderView &header = *view.grid().horizontalHeader();
        QTest::mouseClick(header.viewport(), Qt::LeftButton, {}, {header.sectionViewportPosition(column) + 20, 8});
    }

    TableView view;
    QAbstractItemModelTester tester{view.grid().model()};
};

constexpr auto tree = "main=9 .solve=2 ..dot2=1 ..dot10=1 .io=5 ..write=4 exit=?";

} // namespace

class TestTableView : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void cellsAreTyped()
    {
        ShownTable table({tableOf("<b>=2000 b=500 c=?")});
        const QAbstractItemModel &model = table.model();
        QCOMPARE(model.columnCount(), 2);
        QCOMPARE(model.index(0, 1).data().toString(), "2,000");
        QCOMPARE(model.index(2, 1).data().toString(), "–");
        QCOMPARE(model.index(1, 1).data(TableModel::BarRole).toDouble(), 0.25);
        QVERIFY(!model.index(2, 1).data(TableModel::BarRole).isValid());
        QVERIFY(model.index(0, 1).data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight);
        QVERIFY(model.index(0, 0).data(Qt::ToolTipRole).toString().contains("&lt;b&gt;"));
        QVERIFY(model.headerData(1, Qt::Horizontal, Qt::ToolTipRole).toString().contains("&lt;How&gt; many."));
    }

    void longNamesGiveWayToNumbers()
    {
        ShownTable table({tableOf(QString(300, 'x') + "=123456789012")});
        const QString number = table.model().index(0, 1).data().toString();
        const TableGrid &grid = table.view.grid();
        QVERIFY(grid.columnWidth(1) > grid.fontMetrics().horizontalAdvance(number));
        QCOMPARE(grid.horizontalHeader()->length(), grid.viewport()->width());
    }

    void headerSortsAmongSiblings()
    {
        ShownTable table({tableOf(tree)});
        table.clickHeader(1);
        QCOMPARE(table.names(), "main io write solve dot2 dot10 exit");
        table.clickHeader(1);
        QCOMPARE(table.names(), "main solve dot2 dot10 io write exit");
        table.clickHeader(0);
        QCOMPARE(table.names(), "exit main io write solve dot2 dot10");
    }

    void filterKeepsAncestors_data()
    {
        QTest::addColumn<QString>("pattern");
        QTest::addColumn<QString>("names");
        QTest::newRow("leaves") << "dot" << "main solve dot2 dot10";
        QTest::newRow("two branches") << "10|write" << "main solve dot10 io write";
        QTest::newRow("a branch without its children") << "^io" << "main io";
        QTest::newRow("not in columns for scripts") << "scripts" << "";
    }
    void filterKeepsAncestors()
    {
        QFETCH(QString, pattern);
        ShownTable table({tableOf(tree)});
        table.view.pager().setOpenLevels(0);
        table.view.setFilter(Pattern(pattern.toStdString()));
        QTEST(table.names(), "names");
        table.view.setFilter({});
        QCOMPARE(table.names(), "main exit");
    }

    void keysAndArrowsWalkTheTree()
    {
        ShownTable table({tableOf(tree)});
        table.click(2);
        table.press(Qt::Key_Left);
        QCOMPARE(table.current(), "solve");
        table.press(Qt::Key_Left);
        QCOMPARE(table.names(), "main solve io write exit");
        table.press(Qt::Key_Right);
        table.press(Qt::Key_Right);
        QCOMPARE(table.current(), "dot2");
        table.click(0, 12);
        QCOMPARE(table.names(), "main exit");
        QCOMPARE(table.current(), "main");
    }

    void updatesKeepSortExpansionAndRow()
    {
        ShownTable table({tableOf(tree)});
        table.clickHeader(1);
        table.click(3);
        table.press(Qt::Key_Left);
        table.view.pager().setContent({tableOf("other=1")});
        QCOMPARE(table.current(), "");
        table.view.pager().setContent({tableOf("main=9 .io=1 ..write=1 .solve=7 ..dot2=1")});
        QCOMPARE(table.names(), "main solve io write");
        QCOMPARE(table.current(), "solve");
    }

    void copiesTheSelectedLines()
    {
        ShownTable table({tableOf(tree)});
        std::vector<TableRow> copied;
        connect(&table.view, &TableView::copyRequested,
                [&](const std::shared_ptr<const Table> &rows) { copied = rows->rows(0, 99); });
        table.click(1);
        table.press(Qt::Key_Left);
        table.press(Qt::Key_Down, Qt::ShiftModifier);
        table.press(Qt::Key_C, Qt::ControlModifier);
        QCOMPARE(copied.size(), 2U);
        QCOMPARE(std::get<std::string>(copied[0].cells[0]), "solve");
        QCOMPARE(std::get<std::string>(copied[1].cells[0]), "io");
    }

    void reachesEveryRowOfAHugeTable()
    {
        ShownTable table({.table = numberedTable(10'000'000'000'001), .isLong = true, .currentRow = 5'000'000'000});
        QCOMPARE(table.current(), "5000000000");
        table.press(Qt::Key_Down);
        QCOMPARE(table.current(), "5000000001");
        table.press(Qt::Key_End);
        QCOMPARE(table.current(), "10000000000000");
        table.press(Qt::Key_Home);
        QCOMPARE(table.current(), "0");

        auto &bar = *table.view.findChild<QScrollBar *>({}, Qt::FindDirectChildrenOnly);
        QTest::keyClick(&bar, Qt::Key_End);
        QVERIFY(table.names().endsWith(" 10000000000000"));
        bar.setValue(bar.maximum() / 2);
        QVERIFY(std::abs(table.model().index(0, 0).data().toDouble() / 5e12 - 1) < 1e-6);
    }

    void linesAgreeWithAPlainLoop()
    {
        for (unsigned seed = 0; seed < 50; ++seed) {
            std::mt19937 random(seed);
            auto rows = std::make_shared<TableArrangement>(numberedTable(60));
            Expansion expansion{seed % 4};
            for (std::uint32_t row = 0; row < 60; ++row) {
                rows->keys.push_back(row);
                rows->levels.push_back(row == 0 ? 0 : random() % (rows->levels.back() + 2));
                if (random() % 3 == 0)
                    expansion.exceptions[row] = random() % 2 == 0;
            }
            const std::uint64_t uncovered = random() % 60;
            expansion.uncover(*rows, uncovered);
            const TableLines lines(rows, expansion);
            QCOMPARE(lines.rowOf(lines.lineOf(uncovered)), uncovered);
            for (std::uint64_t row = 0; row < 60; ++row) {
                std::uint64_t standIn = row; // the outermost closed ancestor
                for (std::uint64_t above = row, level = rows->levels[row]; above-- > 0;) {
                    if (rows->levels[above] < level && !expansion.isOpen(above, rows->levels[above]))
                        standIn = above;
                    level = std::min<std::uint64_t>(level, rows->levels[above]);
                }
                QCOMPARE(lines.rowOf(lines.lineOf(row)), standIn);
            }
        }
    }

    void legendSharesAgreeWithAPlainLoop()
    {
        const RandomRun run({.seed = 7});
        std::map<std::string, double> times;
        double total = 0;
        for (const RandomRun::PlainState &state : run.states) {
            times[state.path.back()] += static_cast<double>(state.end - state.begin - state.childTime);
            total += static_cast<double>(state.end - state.begin - state.childTime);
        }
        double ofCategories = 0;
        for (const TableRow &row : legendTable(run.trace, run.trace->wholeScope())->rows(0, 999)) {
            const std::optional<double> share = amountOf(row.cells[1]);
            const auto &name = std::get<std::string>(row.cells[0]);
            if (row.level == 0) {
                ofCategories += share.value_or(0);
            } else if (share && row.subject.name) {
                QCOMPARE(*share, times.at(name) / total);
                times.erase(name);
            }
        }
        QVERIFY(times.empty());
        QCOMPARE(ofCategories, 1.0);
    }
};

QTEST_MAIN(TestTableView)
#include "tst_table_view.moc"
